from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from proctor.cli.common import Directory, actor, completing, current_study, prefix
from proctor.errors import UsageError
from proctor.findings import counted, listed
from proctor.render.terminal import Terminal

if TYPE_CHECKING:
    from proctor.actions.restore import Restored


def show_restored(done: "Restored", *, names: bool = True) -> None:
    out = Terminal()
    which = f": {listed(done.files)}" if done.files and names else ""
    out.line(f"Restored {counted(len(done.files), 'file')}{which}")
    if done.displaced:
        out.line(f"Moved aside: {listed(done.displaced)}")


def restore(
    context: typer.Context,
    artifact: Annotated[
        str | None, typer.Argument(metavar="[ARTIFACT]", autocompletion=completing("artifacts"))
    ] = None,
    to: Annotated[
        str | None, typer.Option(metavar="EVENT", help="The version that this event recorded.")
    ] = None,
    ledger: Annotated[
        bool, typer.Option("--ledger", help="Bring back events and objects from git.")
    ] = False,
    rules: Annotated[bool, typer.Option("--rules", help="Bring back the pinned rules.")] = False,
    directory: Directory = None,
) -> None:
    """Bring back a recorded artifact, the rules or the ledger.

    Whatever is in the way goes to .proctor/displaced/. No record changes.

    \b
    Examples:
      proctor restore results
      proctor restore paper --to 3fa9c1d2
      proctor restore --ledger
    """
    from proctor.actions import restore as action
    from proctor.actions.session import refuse
    from proctor.contract.contract import known
    from proctor.render.verdict import show_next
    from proctor.study.study import find_root

    if bool(artifact) + ledger + rules != 1 or (to and not artifact):
        raise UsageError(
            "name one thing to restore", "Give ARTIFACT [--to EVENT], --ledger or --rules."
        )
    actor(None)
    if artifact:
        study = current_study()
        done = action.restore_artifact(
            study, known("artifact", artifact, study.contract.artifacts), to
        )
    else:
        done = (action.restore_ledger if ledger else action.restore_rules)(find_root(Path.cwd()))
    show_restored(done, names=not ledger)
    study = current_study()
    refuse(study.obstacles.broken_ledger() if ledger else None)
    show_next(Terminal(), study.verdict.next, prefix(context))
