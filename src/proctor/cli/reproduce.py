from typing import Annotated

import typer

from proctor.cli.common import As, Directory, actor, completing, current_study


def reproduce(
    context: typer.Context,
    unit: Annotated[str, typer.Argument(metavar="UNIT", autocompletion=completing("units"))],
    without: Annotated[
        str | None,
        typer.Option(
            metavar="ARTIFACT",
            help="Withhold this input: the run must then fail.",
            autocompletion=completing("artifacts"),
        ),
    ] = None,
    name: As = None,
    directory: Directory = None,
) -> None:
    """Run a `run` unit again in a fresh workspace, and compare.

    The result is recorded, and no output enters the study. Exits 0 if the outputs are the same,
    within the unit's tolerance; with --without, if the run fails. Otherwise it exits 1.

    \b
    Examples:
      proctor reproduce experiment
      proctor reproduce experiment --without data
    """
    from proctor.actions.reproduce import reproduce as run_again
    from proctor.cli.running import report_attempt, running
    from proctor.contract.contract import known

    who, study = actor(name), current_study()
    known("unit", unit, study.contract.units)
    with running(study) as watch:
        ended = run_again(study, unit, without, who, watch)
    report_attempt(context, study, ended)
