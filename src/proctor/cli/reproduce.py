from typing import Annotated

import typer

from proctor.cli.common import As, Directory, actor, completing, current_study
from proctor.errors import UsageError


def reproduce(
    context: typer.Context,
    unit: Annotated[str, typer.Argument(metavar="UNIT|TRIAL", autocompletion=completing("units"))],
    without: Annotated[
        str | None,
        typer.Option(
            metavar="ARTIFACT",
            help="Withhold this input: the run must then fail.",
            autocompletion=completing("artifacts"),
        ),
    ] = None,
    table: Annotated[
        str | None,
        typer.Option("--cut", metavar="TABLE", help="Cut this input, to prove no look-ahead."),
    ] = None,
    at: Annotated[
        str | None, typer.Option(metavar="TIME", help="With --cut: rows from this time on go.")
    ] = None,
    time_column: Annotated[
        str, typer.Option(metavar="NAME", help="With --cut, where it is not `time` or `date`.")
    ] = "",
    name: As = None,
    directory: Directory = None,
) -> None:
    """Run a `run` unit or a trial again, and compare.

    The result is recorded, and no output enters the study. Exits 0 if the outputs are the same,
    within the unit's tolerance; with --without, if the run fails; with --cut, if every output row
    before that time is the same. Otherwise it exits 1.

    \b
    Examples:
      proctor reproduce experiment
      proctor reproduce experiment --without data
      proctor reproduce momentum --cut data/prices.csv --at 2024-07-01
    """
    from proctor.actions.reproduce import reproduce as run_again
    from proctor.cli.running import report_attempt, running
    from proctor.contract.contract import known
    from proctor.ledger.events import Cut

    if bool(table) != bool(at) or (table and without) or (time_column and not table):
        raise UsageError("--cut goes with --at, and not with --without")
    who, study = actor(name), current_study()
    if not study.history.search.trials:
        known("unit", unit, study.contract.units)
    cut = Cut(file=table, column=time_column, at=at) if table and at else None
    with running(study) as watch:
        ended = run_again(study, unit, without, who, watch, cut)
    report_attempt(context, study, ended)
