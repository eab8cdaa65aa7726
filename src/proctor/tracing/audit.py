"""audit(manuscript, results) -> Audit: the one engine behind `proctor audit` and `numbers`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from proctor.errors import UsageError
from proctor.findings import Finding, listed
from proctor.manuscript.model import Manuscript, Passage
from proctor.manuscript.numbers import Printed, find_numbers
from proctor.tracing.binder import Binder
from proctor.tracing.directives import Directives, add_alias
from proctor.tracing.facts import Facts
from proctor.tracing.formulas import Formulas
from proctor.tracing.model import FLAGGED, Trace
from proctor.tracing.names import Names
from proctor.tracing.paper import Paper
from proctor.tracing.prose import trace_sentence
from proctor.tracing.report import Audit, as_finding, as_number
from proctor.tracing.reported_tests import recompute_tests
from proctor.tracing.results import Results
from proctor.tracing.roles import zone_of
from proctor.tracing.sentence import Sentence, sentences
from proctor.tracing.spreads import Spreads
from proctor.tracing.tables import trace_table
from proctor.tracing.words import WEAK, stems

_PHRASE = (
    r"(?:(?!(?:the|an?|and|or|with|of|to|for|in|on|by|from|our|than|as|is|are|we|that|vs)\b)"
    r"[\w-]+ ){1,5}"
)
_DEFINED = re.compile(rf"(?i)\b({_PHRASE})\(([^()]{{2,40}})\)")


def audit(
    manuscript: Manuscript, results: Results, aliases: Mapping[str, str], *, strict: bool = False
) -> Audit:
    binder = Binder(Facts(results))
    paper = Paper(binder, Spreads(binder))
    cells = [
        cell.passage for table in manuscript.tables for row in table.rows for cell in row.cells
    ]
    numbers = {passage: find_numbers(passage) for passage in (*manuscript.passages, *cells)}
    ordered = sorted(
        (number for found in numbers.values() for number in found), key=lambda n: n.span
    )
    for label, name in aliases.items():
        if problem := add_alias(binder.names, label, name):
            raise UsageError(f'the alias "{label}" cannot be used: {problem}')
    directives = Directives(manuscript, ordered, binder.names, Formulas(results)).read()
    _learn_definitions(manuscript, binder.names)
    binder.medians = any(
        re.search(r"(?i)\bmedians?\b", passage.text) for passage in manuscript.passages
    )
    for trace in directives.bindings:
        paper.keep(trace)
    _trace_all(paper, manuscript, numbers)
    findings = [*directives.findings, *_waive(paper, directives, manuscript)]

    traces = [paper.traces[number] for number in ordered]
    listing = [as_number(trace, manuscript.sources) for trace in traces]
    found = (
        as_finding(trace, number, strict=strict)
        for trace, number in zip(traces, listing, strict=True)
    )
    unread = [*manuscript.sources.unread, *results.unread.values()]
    findings += [*filter(None, found), *manuscript.findings]
    findings += [replace(finding, severity="error") for finding in unread] if strict else unread
    report = Audit(
        listing,
        list(dict.fromkeys(findings)),
        binder.facts.recorded,
        binder.facts.files,
        manuscript,
        results,
        ordered,
    )
    if not report.checked and not report.counts["waived"]:
        message = "no number in the manuscript reads as a result, so nothing was checked"
        name = manuscript.sources.files[0].name
        report.findings.append(
            Finding("nothing-checked", message, "", "error" if strict else "warning", file=name)
        )
    texts = {file.name: file.text.split("\n") for file in manuscript.sources.files}
    report.lines = {
        (f.file, f.line): texts[f.file][f.line - 1]
        for f in report.findings
        if f.file in texts and f.line
    }
    return report


def _learn_definitions(manuscript: Manuscript, names: Names) -> None:
    """A phrase such as "our method (run 4)" tells what the paper calls `run_4`."""
    for passage in manuscript.passages:
        for phrase, inside in _DEFINED.findall(passage.text):
            for label, name in ((phrase, inside), (inside, phrase)):
                segments = names.exactly(name)
                if (
                    len(segments) == 1
                    and not names.exactly(label)
                    and not re.search(r"\d", label)
                    and set(stems(label)) - WEAK
                ):
                    names.alias(label, segments[0], firm=name is inside)


def _trace_all(paper: Paper, manuscript: Manuscript, numbers: dict[Passage, list[Printed]]) -> None:
    """Tables go first: they teach the paper's names, and prose mostly repeats them."""
    passages = list(manuscript.passages)
    for table in manuscript.tables:
        passages += trace_table(paper, table, numbers)
    passages = [passage for passage in passages if numbers[passage]]
    for passage in passages:
        pointing = [
            Trace(number, "ignored")
            for number in numbers[passage]
            if passage.kind == "heading" and number.digits < 3 and not number.percent
        ]
        for trace in (*pointing, *recompute_tests(numbers[passage])):
            paper.traces.setdefault(trace.number, trace)
    found: list[Sentence] = []
    row_of = {
        cell.passage: row for table in manuscript.tables for row in table.rows for cell in row.cells
    }
    for passage in passages:
        # Operands may also stand in the item before, or in the same row of a table.
        previous = found[-1] if found and found[-1].passage.section == passage.section else None
        if row := row_of.get(passage):
            beside = [
                number
                for cell in row.cells
                if cell.passage is not passage
                for number in numbers[cell.passage]
            ]
            previous = Sentence(paper, passage, 0, 0, beside, None)
        found += sentences(paper, passage, numbers[passage], previous)
    for sentence in found:
        in_setup = zone_of(sentence.passage.section) == "setup"
        settings = (
            number
            for number, role in sentence.roles().items()
            if role == "setting" or (role == "doubtful" and in_setup)
        )
        paper.settings.update((number.value, number.percent) for number in settings)
    for sentence in sorted(found, key=lambda sentence: bool(sentence.changes)):
        trace_sentence(sentence)


def _waive(paper: Paper, directives: Directives, manuscript: Manuscript) -> Iterator[Finding]:
    """A waiver covers only what would have been flagged, so it cannot hide how much was traced."""
    for numbers, reason, comment in directives.waivers:
        wanted = {*numbers}
        covered = [
            t.number
            for t in paper.traces.values()
            if t.status in (*FLAGGED, "matched") and wanted & {t.number, t.number.spread_of}
        ]
        for number in covered:
            paper.traces[number] = Trace(number, "waived", why=reason)
        if covered:
            which = listed((number.text for number in sorted(covered, key=lambda n: n.span)), 1000)
            yield manuscript.sources.finding(comment.at, "waiver", f"waived {which}: {reason}", "")
