from pathlib import Path
from typing import Annotated, Literal

import typer

from proctor.cli.common import Directory, hashing, prefix
from proctor.cli.output import FORMAT, Output
from proctor.render.terminal import Terminal


def status(
    context: typer.Context,
    output: Annotated[Literal["text", "json", "mermaid"], FORMAT] = "text",
    directory: Directory = None,
) -> None:
    """Show the pipeline at a glance, and the next command.

    Exits 0 on any study that it can read.

    \b
    Examples:
      proctor status
      proctor -C path/to/study status --format json
      proctor status --format mermaid
    """
    from proctor.render.as_json import dumps, verdict_json
    from proctor.render.verdict import show_status
    from proctor.study.quick import open_quickly
    from proctor.study.study import find_root

    with Output("status", "json" if output == "json" else "text").errors_too():
        root = find_root(Path.cwd())
        with hashing() as hasher:
            study = open_quickly(root, hasher)
    if output == "mermaid":
        from proctor.render.workflow import diagram, mermaid

        typer.echo(mermaid(diagram(study.verdict, study.contract)))
    elif output == "json":
        typer.echo(dumps(verdict_json(study.verdict, prefix(context))))
    else:
        title = " ".join(study.brief.question.split()) if study.brief else root.name
        show_status(Terminal(), study.verdict, study.contract, title, prefix(context))
