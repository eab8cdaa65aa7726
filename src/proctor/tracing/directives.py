"""`proctor:` comments: bindings, aliases and waivers."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from proctor.findings import Finding, nearest
from proctor.manuscript.model import Comment, Manuscript, Passage
from proctor.manuscript.numbers import Printed
from proctor.tracing.formulas import FormulaError, Formulas
from proctor.tracing.model import Trace
from proctor.tracing.names import Names

_TARGET = r"(?P<target>[-−+]?[\d.,]*\d(?:[eE][-+]?\d+)?\s?\\?%?)?"
_BINDING = re.compile(rf"{_TARGET}\s*=\s*(?P<formula>.+)", re.S)
_WAIVER = re.compile(
    rf"waive\b\s*(?:(?P<scope>table|paragraph)\b|{_TARGET})\s*(?::\s*(?P<reason>.*))?", re.I | re.S
)
_ALIAS = re.compile(
    r"""alias\s+(?P<quote>["']?)(?P<label>.+?)(?P=quote)\s*[:=]\s*(?P<name>\S.*)""", re.I
)
USAGE = (
    "Write `proctor: [NUMBER] = FORMULA`, `proctor: waive [NUMBER]: REASON` or `proctor: alias "
    '"LABEL": NAME`.'
)


def add_alias(names: Names, label: str, name: str) -> str | None:
    """What is wrong, if the results hold nothing of that name."""
    segments = names.exactly(name) or names.written(name)
    for segment in segments:
        names.alias(label, segment)
    known = {segment.name for segment in names.segments.all[:5000] if segment.name}
    return (
        None
        if segments
        else f"no folder, file, key or row is named `{name}`. {nearest(name, known)}"
    )


@dataclass
class Directives:
    manuscript: Manuscript
    numbers: Sequence[Printed]
    """In the order of the sources."""
    names: Names
    formulas: Formulas
    findings: list[Finding] = field(default_factory=list)
    bindings: list[Trace] = field(default_factory=list)
    waivers: list[tuple[list[Printed], str, Comment]] = field(default_factory=list)

    def read(self) -> "Directives":
        self._starts = [number.span[0] for number in self.numbers]
        for comment in self.manuscript.comments:
            try:
                self._read(comment)
            except FormulaError as error:
                finding = self.manuscript.sources.finding(
                    comment.at, "invalid-comment", f"this comment cannot be used: {error}", USAGE
                )
                self.findings.append(replace(finding, severity="error"))
        return self

    def _read(self, comment: Comment) -> None:
        if alias := _ALIAS.fullmatch(comment.text):
            if problem := add_alias(self.names, alias["label"], alias["name"].strip("\"' ")):
                raise FormulaError(problem)
        elif waiver := _WAIVER.fullmatch(comment.text):
            if not (reason := " ".join((waiver["reason"] or "").split())):
                raise FormulaError("a waiver needs a reason")
            scope = (waiver["scope"] or "").lower()
            numbers = (
                self._scope(comment, scope) if scope else [self._target(comment, waiver["target"])]
            )
            self.waivers.append((numbers, reason, comment))
        elif binding := _BINDING.fullmatch(comment.text):
            self._bind(
                comment, self._target(comment, binding["target"]), binding["formula"].strip()
            )
        else:
            raise FormulaError("it is no binding, waiver or alias")

    def _bind(self, comment: Comment, number: Printed, formula: str) -> None:
        result = self.formulas.evaluate(formula)
        values = (
            [result.value, result.value * 100]
            if number.percent or number.passage.kind == "cell"
            else [result.value]
        )
        value = min(values, key=lambda value: abs(value - number.value))
        plain = result.references == 1 and not re.search(
            r"[-+*/]", re.sub(r"\[.*\]|^[^[]*#.*", "", formula)
        )
        trace = Trace(number, "mismatch", source=formula, expected=value, why="its comment says so")
        if number.fits(value):
            trace.status, trace.why = "bound" if plain else "derived", ""
            if result.odd_constants:
                trace.status = "unsupported"
                self.waivers.append(
                    (
                        [number],
                        f"it rests on the constant {result.odd_constants[0]:g} in {formula}",
                        comment,
                    )
                )
        self.bindings.append(trace)

    def _target(self, comment: Comment, text: str | None) -> Printed:
        """The nearest such number before the comment in its paragraph, or else the next one."""
        sources, index = self.manuscript.sources, bisect_left(self._starts, comment.at)
        file = sources.file_at(comment.at)

        def reachable(number: Printed) -> bool:
            start, end = sorted((number.span[0], comment.at))
            return sources.file_at(number.span[0]) is file and not re.search(
                r"\n\s*\n", sources.between(start, end)
            )

        def plain(written: str) -> str:
            return re.sub(r"[^\d.]", "", written)

        nearby = [
            *reversed(self.numbers[max(0, index - 200) : index]),
            *self.numbers[index : index + 200],
        ]
        for number in nearby:
            if (not text or plain(number.text) == plain(text)) and reachable(number):
                return number
        raise FormulaError(f"{text or 'a number'} does not stand in its paragraph")

    def _scope(self, comment: Comment, scope: str) -> list[Printed]:
        """The table or paragraph that holds the comment, or else the nearest in its file."""
        sources = self.manuscript.sources
        spans: list[tuple[int, int, set[Passage]]] = [
            (p.starts[0], p.ends[-1], {p}) for p in self.manuscript.passages
        ]
        if scope == "table":
            spans = [
                (t.start, t.end, {c.passage for row in t.rows for c in row.cells})
                for t in self.manuscript.tables
            ]
        spans = [span for span in spans if sources.file_at(span[0]) is sources.file_at(comment.at)]
        if not spans:
            raise FormulaError(f"there is no {scope} in this file")
        *_, passages = min(
            spans,
            key=lambda span: max(
                span[0] - comment.at - len(comment.text) - 14, comment.at - span[1], 0
            ),
        )
        return [number for number in self.numbers if number.passage in passages]
