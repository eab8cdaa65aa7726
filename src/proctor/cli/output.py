"""One result in the format that was asked for, on stdout or in a file."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from proctor.cli.common import study_root
from proctor.cli.overwrite import spare_the_study
from proctor.errors import ProctorError
from proctor.files import atomic
from proctor.findings import Finding
from proctor.render import summary
from proctor.render.terminal import Terminal

if TYPE_CHECKING:
    from proctor.contract.contract import Contract
    from proctor.verdict.model import Verdict

FORMAT = typer.Option("--format", case_sensitive=False, help="How to print the result.")
CiFormat = Annotated[Literal["text", "json", "sarif", "junit", "github", "markdown"], FORMAT]
OutputFile = Annotated[
    Path | None,
    typer.Option("--output", metavar="FILE", help="Write it there, and print the text."),
]


@dataclass(frozen=True)
class Output:
    command: str
    format: str
    file: Path | None = None

    def __post_init__(self) -> None:
        if self.file:
            spare_the_study(self.file)

    def show(
        self,
        text: Callable[[Terminal], None],
        json: Callable[[], Any],
        brief: Callable[[], summary.Summary] | None = None,
        html: Callable[[], str] | None = None,
    ) -> None:
        from proctor.render.as_json import dumps

        if self.file or self.format == "text":
            text(Terminal())
        if self.format == "json":
            self.write(dumps(json()))
        elif self.format == "html" and brief:
            self.write(html() if html else f"<!doctype html><p>{escape(brief().headline)}</p>")
        elif self.format != "text" and brief:
            from proctor.render.ci import RENDERERS

            self.write(RENDERERS[self.format](brief()))
        elif self.file:
            text(Terminal(plain := io.StringIO()))
            self.write(plain.getvalue().rstrip())

    def write(self, document: str) -> None:
        data = f"{document}\n".encode(errors="replace")  # UTF-8, whatever the code page is
        if not self.file:
            typer.echo(data, nl=False)
        elif self.file.exists() and not self.file.is_file():  # a pipe, or /dev/stdout
            self.file.write_bytes(data)
        else:
            atomic.write_bytes(self.file, data)

    def verdict(
        self, verdict: "Verdict", contract: "Contract", root: Path, prefix: Sequence[str] | None
    ) -> None:
        from proctor.render.as_json import verdict_json
        from proctor.render.verdict import show_check

        self.show(
            lambda out: show_check(out, verdict, contract, prefix),
            lambda: verdict_json(verdict, prefix),
            lambda: summary.of_verdict(verdict, contract, root, prefix),
        )

    def no_verdict(self, said: str, findings: Sequence[Finding] = ()) -> None:
        """Findings here are those of an error, which `main` prints as text."""
        from proctor.render.as_json import findings_json

        self.show(
            lambda out: None if findings else out.line(said),
            lambda: findings_json("fail" if findings else "pass", findings),
            lambda: summary.of_findings(self.command, said, findings, study_root()),
        )

    @contextmanager
    def errors_too(self) -> Iterator[None]:
        """A program gets its format even where the rules do not load, and never an old report."""
        try:
            yield
        except ProctorError as error:
            findings = error.findings or [Finding("usage", error.message, error.fix)]
            self.no_verdict(error.message, findings)
            raise
