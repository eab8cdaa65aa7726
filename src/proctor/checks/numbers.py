"""`numbers`: every number in a manuscript, traced to the results."""

from collections.abc import Iterator

from pydantic import Field

from proctor.checks.base import Check, Evidence
from proctor.contract.base import Name, Names, Text
from proctor.contract.gates import CheckOptions
from proctor.errors import Unreadable, UsageError
from proctor.files.layout import GATES
from proctor.findings import Finding, counted, listed


class Options(CheckOptions):
    manuscript: Name
    results: Names = Field(min_length=1)
    file: Text | None = Field(default=None, description="The main file, in a folder of several.")
    aliases: dict[Text, Text] = {}
    strict: bool = False

    def artifacts(self) -> list[str]:
        return [self.manuscript, *self.results]


def run(options: Options, evidence: Evidence) -> Iterator[Finding]:
    from proctor.manuscript.read import main_files, read_manuscript
    from proctor.tracing.audit import audit
    from proctor.tracing.results import Results

    own = evidence.files(options.manuscript)
    mains = [name for name in own if name == options.file or name.endswith(f"/{options.file}")]
    mains = mains if options.file else main_files(own, evidence.root)
    if not mains:
        fix = "Give it a Markdown, Quarto or LaTeX file, or name one with `file:`."
        raise Unreadable(next(iter(own), GATES), f"`{options.manuscript}` holds no manuscript", fix)
    results = Results(
        {n: p for artifact in options.results for n, p in evidence.files(artifact).items()}
    )
    for name in mains:
        manuscript = read_manuscript(evidence.root / name, evidence.root, confined=True)
        try:
            report = audit(manuscript, results, options.aliases, strict=options.strict)
        except UsageError as error:
            yield Finding("invalid-value", error.message, "Correct it under `aliases:`.", file=name)
            return
        yield from report.findings
        matched = [number for number in report.numbers if number.status == "matched"]
        if matched and not options.strict:
            message = (
                f"{counted(len(matched), 'number')} only matched by value, with nothing to tie "
                "it there: "
            )
            message += listed(f"{number.text} (line {number.line})" for number in matched)
            fix = "Name the run and the metric, add an alias, or bind it in a `proctor:` comment."
            yield Finding(
                "number-matched",
                message,
                fix,
                "warning",
                file=matched[0].file,
                line=matched[0].line,
            )
        counts = ", ".join(f"{count:,} {status}" for status, count in report.counts.items())
        yield Finding(
            "numbers-checked",
            f"checked {counted(report.checked, 'number')}: {counts}",
            severity="note",
            file=name,
        )


CHECK = Check(Options, run)
