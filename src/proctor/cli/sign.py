from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from proctor.cli.common import As, Directory, actor, current_study, finish
from proctor.errors import NotYet
from proctor.render.terminal import Terminal

if TYPE_CHECKING:
    from proctor.actions.session import Actor
    from proctor.ledger.events import AnyEvent
    from proctor.study.study import Study


def sign(
    context: typer.Context,
    event: Annotated[
        str, typer.Argument(metavar="EVENT", help="The start of an event's id, or a gate.")
    ],
    key: Annotated[
        Path | None,
        typer.Option(
            "--key", metavar="KEY", help="Default: git's user.signingkey, or your key in ~/.ssh."
        ),
    ] = None,
    name: As = None,
    directory: Directory = None,
) -> None:
    """Sign an event with your SSH key, later or from another clone.

    Shows the event and asks. The signature also covers every event before it.

    \b
    Examples:
      proctor sign release
      proctor sign 3fa9c1d2 --key ~/.ssh/id_ed25519
    """
    from proctor.actions.session import refuse
    from proctor.actions.sign import find_target
    from proctor.cli.person import PersonAtTerminal
    from proctor.files.ssh import signing_key
    from proctor.findings import errors
    from proctor.render.events import describe, show_event

    who, study, key = actor(name, terminal_for="a signature"), current_study(), signing_key(key)
    refuse(study.obstacles.broken_ledger())
    target, person = find_target(study, event), PersonAtTerminal()
    show_event(person.out, target, study.history, study.root)
    if faults := errors(study.verdict.findings):
        person.heading("The study fails as it stands")
        person.show_findings(faults)
    if not person.confirm(f"Sign this, and the history before it, with {key}"):
        raise NotYet("nothing was recorded")
    finish(context, study, describe(add_signature(study, target, key, who), study.history))


def add_signature(study: "Study", event: "AnyEvent", key: Path, who: "Actor") -> "AnyEvent":
    from proctor.actions import sign as action

    signed = action.sign(study, event, key, who)
    made = study.reread().verdict.signatures.of.get(event.id, [])[-1:]
    for signature in (signature for signature in made if not signature.signer):
        Terminal().line(
            ("warning", "bold yellow"),
            f": gates.yaml lists no signer with the key {signature.key}, so it counts for no gate."
            " `check --signers` can still trust it.",
        )
    return signed
