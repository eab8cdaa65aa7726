from typing import Annotated, Literal

import typer

from proctor.cli.common import AnyGate, As, Directory, Key, Route, actor, current_study, finish


def decide(
    context: typer.Context,
    gate: AnyGate = None,
    name: As = None,
    outcome: Annotated[
        Literal["release", "null-result", "revise", "narrow", "stop"] | None,
        typer.Option(
            metavar="OUTCOME",
            help="At a release gate: release, null-result, revise, narrow or stop.",
        ),
    ] = None,
    route: Route = None,
    key: Key = None,
    directory: Directory = None,
) -> None:
    """Decide a human or release gate.

    Shows the inputs, what changed and the findings, then asks each question. A no is a revise;
    stopping records nothing. Exits 0 if the gate then holds, 3 if it only lacks signatures,
    and 1 otherwise.

    \b
    Examples:
      proctor decide
      proctor decide release --outcome null-result --key ~/.ssh/id_ed25519
    """
    from proctor.actions import decide as action
    from proctor.cli.person import PersonAtTerminal
    from proctor.cli.sign import add_signature
    from proctor.contract.contract import known
    from proctor.files.ssh import signing_key
    from proctor.render.events import describe

    who, study = actor(name, terminal_for="a decision"), current_study()
    key = key and signing_key(key)
    gate = known("gate", gate, study.contract.gates) if gate else action.choose_gate(study, outcome)
    event = action.decide(study, gate, who, PersonAtTerminal(), outcome, route)
    if key:
        add_signature(study, event, key, who)
    finish(context, study, describe(event, study.history), gate)
