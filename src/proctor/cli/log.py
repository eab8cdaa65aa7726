import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from proctor.cli.common import Directory, Format, FormatOption
from proctor.errors import UsageError
from proctor.render.terminal import Terminal


def log(
    event: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="The start of an event's id.")
    ] = None,
    output: FormatOption = Format.text,
    directory: Directory = None,
) -> None:
    """Tell the history, or show one event with its transcript.

    \b
    Examples:
      proctor log
      proctor log 3fa9c1d2
    """
    from proctor.history.history import History
    from proctor.ledger.read import find_event, read_ledger
    from proctor.render.as_json import dumps
    from proctor.render.events import describe, show_event, show_log
    from proctor.render.findings import show_findings
    from proctor.render.verdict import show_notice
    from proctor.study.artifacts import read_brief
    from proctor.study.study import find_root

    root = find_root(Path.cwd())
    ledger = read_ledger(root)
    history = History(ledger.events.values())
    with suppress(UsageError):
        if output is Format.text:
            show_notice(Terminal(), read_brief(root))
    chosen = [find_event(ledger, event)] if event else list(ledger.events.values())
    if output is Format.json:
        events = [{"id": e.id, "summary": describe(e, history), **e.model_dump()} for e in chosen]
        typer.echo(dumps({"format": 1, "events": events}))
    elif event:
        show_event(Terminal(), chosen[0], history, root)
    else:
        show_log(Terminal(), history)
    show_findings(Terminal(sys.stderr), ledger.problems)
