from pathlib import Path
from typing import Annotated

import typer

from proctor.cli.common import Directory, Format, FormatOption
from proctor.errors import UsageError
from proctor.findings import errors
from proctor.render.terminal import Terminal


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
    output: FormatOption = Format.text,
    directory: Directory = None,
) -> None:
    """Trace every number in a manuscript to the results.

    Needs no study and no config. Exits 1 on a mismatch or an unsupported number, and 0 otherwise.

    \b
    Examples:
      proctor audit paper.tex --results results/
      proctor audit paper.md --results "run_*" --alias "Ours=run_4" --strict
    """
    from proctor.manuscript.read import read_manuscript
    from proctor.render.as_json import dumps
    from proctor.render.audit import audit_json, show_audit
    from proctor.tracing.audit import audit as trace
    from proctor.tracing.results import SUFFIXES, Results, find_results

    pairs = [text.rpartition("=") for text in alias or ()]
    if not all(label.strip() and name.strip() for label, _, name in pairs):
        raise UsageError("--alias takes LABEL=NAME", 'For example, --alias "Ours=run_4".')
    root = Path.cwd()
    paper, files = read_manuscript(root / manuscript, root), Results(find_results(results, root))
    report = trace(
        paper, files, {label.strip(): name.strip() for label, _, name in pairs}, strict=strict
    )
    if len(files.unread) == len(files.names):
        fix = f"Results are read from files that end in {', '.join(SUFFIXES)}."
        raise UsageError("--results names no file that can be read", fix, files.unread.values())
    if output is Format.json:
        typer.echo(dumps(audit_json(report)))
    else:
        show_audit(Terminal(), report, verbose=verbose)
    raise typer.Exit(1 if errors(report.findings) else 0)
