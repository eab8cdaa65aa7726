from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from proctor.cli.common import Directory
from proctor.cli.output import FORMAT, Output, OutputFile
from proctor.errors import UsageError
from proctor.findings import errors

if TYPE_CHECKING:
    from proctor.tracing.report import Audit


def audit(
    manuscript: Annotated[
        Path, typer.Argument(metavar="MANUSCRIPT", help="Markdown, Quarto or LaTeX.")
    ],
    results: Annotated[
        list[str],
        typer.Option(metavar="PATH", help="A result file, a folder or a quoted glob. Repeatable."),
    ],
    alias: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LABEL=NAME", help="What the paper calls a run or metric. Repeatable."
        ),
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Also fail on what is only matched, or was not read.")
    ] = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="List every number with its status.")
    ] = False,
    format_: Annotated[
        Literal["text", "json", "sarif", "junit", "github", "markdown", "html"], FORMAT
    ] = "text",
    file: OutputFile = None,
    directory: Directory = None,
) -> None:
    """Trace every number in a manuscript to the results.

    Needs no study and no config. Exits 1 on a mismatch or an unsupported number, and 0 otherwise.

    \b
    Examples:
      proctor audit paper.tex --results results/
      proctor audit paper.md --results "run_*" --alias "Ours=run_4" --strict
      proctor audit paper.md --results results/ --format html --output audit.html
    """
    from proctor.render.audit import audit_json, show_audit
    from proctor.render.summary import of_audit
    from proctor.tracing.standalone import audit_files, is_input

    output = Output("audit", format_, file)
    if file and is_input(file, manuscript, results):
        raise UsageError(f"--output {file} is a manuscript or a result", "Write it elsewhere.")
    with output.errors_too():
        pairs = [text.rpartition("=") for text in alias or ()]
        if not all(label.strip() and name.strip() for label, _, name in pairs):
            raise UsageError("--alias takes LABEL=NAME", 'For example, --alias "Ours=run_4".')
        aliases = {label.strip(): name.strip() for label, _, name in pairs}
        report = audit_files(manuscript, results, aliases, Path.cwd(), strict=strict)
    output.show(
        lambda out: show_audit(out, report, verbose=verbose),
        lambda: audit_json(report),
        lambda: of_audit(report, manuscript.as_posix()),
        lambda: _page(report),
    )
    raise typer.Exit(1 if errors(report.findings) else 0)


def _page(report: "Audit") -> str:
    from proctor.pages.desk import audit_page

    return audit_page(report)
