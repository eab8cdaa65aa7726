from typing import Annotated

import typer

from proctor.cli.common import As, Directory, Reason, actor, completing, current_study, finish


def seal(
    context: typer.Context,
    unit: Annotated[str, typer.Argument(metavar="UNIT", autocompletion=completing("units"))],
    name: As = None,
    reason: Reason = None,
    directory: Directory = None,
) -> None:
    """Record work done by hand or by an outside agent.

    Validates first. Sealing again needs a reason. Sealing unchanged outputs over changed inputs is
    a carry: it needs a terminal, and stays listed.

    \b
    Examples:
      proctor seal plan
      proctor seal study --reason "narrowed the scope"
    """
    from proctor.actions.seal import seal as record
    from proctor.contract.contract import known
    from proctor.render.events import describe

    who, study = actor(name), current_study()
    unit = unit if unit in study.contract.units else study.contract.producer.get(unit, unit)
    event = record(study, known("unit", unit, study.contract.units), who, reason)
    finish(context, study, describe(event, study.history))
