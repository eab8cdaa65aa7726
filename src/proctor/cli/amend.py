from typing import Annotated

import typer

from proctor.cli.common import As, Directory, Key, Reason, actor, completing, current_study, finish
from proctor.errors import UsageError


def amend(
    context: typer.Context,
    reason: Reason = None,
    name: As = None,
    reopen: Annotated[
        str | None,
        typer.Option(
            metavar="GATE",
            help="Go past a block or a spent budget.",
            autocompletion=completing("gates"),
        ),
    ] = None,
    budget: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="With --reopen: the reworks to allow from now on."),
    ] = None,
    keep: Annotated[
        str | None,
        typer.Option(
            metavar="GATE",
            help="Carry a reviewer's pass over a small edit.",
            autocompletion=completing("gates"),
        ),
    ] = None,
    repair: Annotated[
        bool, typer.Option("--repair", help="Declare the changes since the first results a repair.")
    ] = False,
    key: Key = None,
    directory: Directory = None,
) -> None:
    """Accept changed rules or a changed frozen artifact, on the record.

    Shows a diff and asks. Every later verdict lists the amendment, and whether results existed.

    \b
    Examples:
      proctor amend --reason "seed 4 crashes the solver"
      proctor amend --reopen claims --budget 1 --reason "the reviewer misread it"
      proctor amend --keep claims --reason "typo in the abstract"
    """
    from proctor.actions import amend as action
    from proctor.cli.person import PersonAtTerminal
    from proctor.cli.sign import add_signature
    from proctor.contract.contract import known
    from proctor.files.ssh import signing_key
    from proctor.render.events import describe

    if not reason:
        raise UsageError("an amendment needs a reason", "Add --reason TEXT.")
    if bool(reopen) + bool(keep) + repair > 1 or (budget is not None and not reopen):
        raise UsageError("give one of --reopen, --keep and --repair; --budget goes with --reopen")
    who, study = actor(name, terminal_for="an amendment"), current_study()
    key = key and signing_key(key)
    if gate := reopen or keep:
        known("gate", gate, study.contract.gates)
    event = action.amend(
        study, action.Request(reason, reopen, budget, keep, repair), who, PersonAtTerminal()
    )
    if key:
        add_signature(study, event, key, who)
    finish(context, study, describe(event, study.history))
