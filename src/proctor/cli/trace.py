from typing import Annotated

import typer

from proctor.cli.common import Directory, Format, FormatOption, current_study
from proctor.render.terminal import Terminal


def trace(
    target: Annotated[str, typer.Argument(metavar="CLAIM|FILE:LINE|ARTIFACT")],
    output: FormatOption = Format.text,
    directory: Directory = None,
) -> None:
    """Follow a claim, a line or an artifact down to its evidence.

    Shows the estimate, rows, run, code, data and approvals, each with its state. Exits 1 if any
    link is broken.

    \b
    Examples:
      proctor trace c1
      proctor trace paper.md:12
      proctor trace results
    """
    from proctor.render.as_json import dumps, trace_json
    from proctor.render.trace import show_trace
    from proctor.render.verdict import show_notice
    from proctor.study.trace import Tracer

    study = current_study()
    link = Tracer(study).trace(target)
    if output is Format.json:
        typer.echo(dumps(trace_json(link, study.brief)))
    else:
        show_notice(Terminal(), study.brief)
        show_trace(Terminal(), link)
    raise typer.Exit(0 if link.holds else 1)
