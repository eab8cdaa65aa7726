from typing import Annotated, Literal

import typer

from proctor.cli.common import AnyGate, As, Directory, Route, actor, current_study, finish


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
    directory: Directory = None,
) -> None:
    """Decide a human or release gate.

    Shows the inputs, what changed and the findings, then asks each question. A no is a revise;
    stopping records nothing. Exits 0 if the gate then holds, and 1 if not.

    \b
    Examples:
      proctor decide
      proctor decide release --outcome null-result
    """
    from proctor.actions import decide as action
    from proctor.cli.person import PersonAtTerminal
    from proctor.contract.contract import known
    from proctor.render.events import describe

    who, study = actor(name, terminal_for="a decision"), current_study()
    gate = known("gate", gate, study.contract.gates) if gate else action.choose_gate(study, outcome)
    event = action.decide(study, gate, who, PersonAtTerminal(), outcome, route)
    finish(context, study, describe(event, study.history), gate)
