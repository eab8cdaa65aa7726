"""`numbers`: every number in a manuscript, traced to the results."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pydantic import Field

from proctor.checks.base import Check, Evidence
from proctor.checks.reading import manuscripts
from proctor.contract.base import Name, Names, Text
from proctor.contract.gates import CheckOptions
from proctor.errors import Unreadable, UsageError
from proctor.files.layout import GATES
from proctor.findings import Finding, counted, listed

if TYPE_CHECKING:
    from proctor.tracing.report import Audit


class Options(CheckOptions):
    manuscript: Name
    results: Names = Field(min_length=1)
    file: Text | None = Field(default=None, description="The main file, in a folder of several.")
    aliases: dict[Text, Text] = {}
    strict: bool = False

    def artifacts(self) -> list[str]:
        return [self.manuscript, *self.results]


def audits(options: Options, evidence: Evidence) -> Iterator["Audit"]:
    from proctor.tracing.audit import audit
    from proctor.tracing.results import Results

    results = Results(
        {n: p for artifact in options.results for n, p in evidence.files(artifact).items()}
    )
    for manuscript in manuscripts(evidence, options.manuscript, options.file):
        try:
            yield audit(manuscript, results, options.aliases, strict=options.strict)
        except UsageError as error:
            raise Unreadable(
                GATES, error.message, "Correct it under `aliases:`.", None, "invalid-value"
            ) from None


def run(options: Options, evidence: Evidence) -> Iterator[Finding]:
    name = next(iter(evidence.files(options.manuscript)))
    for report in audits(options, evidence):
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
