from typing import TYPE_CHECKING, Annotated

import typer

from proctor.cli.common import As, Directory, Reason, actor, completing, current_study, prefix
from proctor.errors import UsageError
from proctor.render.terminal import Terminal

if TYPE_CHECKING:
    from proctor.study.study import Study


def next_(
    context: typer.Context,
    execute: Annotated[bool, typer.Option("--execute", help="Run it: one process, once.")] = False,
    unit: Annotated[
        str | None,
        typer.Option(
            metavar="ID", help="This unit, not the first due.", autocompletion=completing("units")
        ),
    ] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Run a current unit again, as a counted attempt.")
    ] = False,
    reason: Reason = None,
    name: As = None,
    directory: Directory = None,
) -> None:
    """Preview the next unit, or run it with --execute.

    It runs in a fresh workspace that holds only its declared inputs. Exits 0 when its outputs are
    accepted, 1 when they are rejected, and 3 when a gate or a by-hand unit is in the way, a
    limit on spend is reached, or the same failure has come three times.

    \b
    Examples:
      proctor next
      proctor next --execute
      proctor next --execute --unit experiment --again --reason "new machine"
    """
    from proctor.actions import execute as action
    from proctor.cli.running import report_attempt, running
    from proctor.contract.contract import known

    if again and not (unit and reason):
        raise UsageError("--again needs --unit and --reason", "Every attempt is counted, with why.")
    who = actor(name) if execute else None
    study = current_study()
    if unit:
        known("unit", unit, study.contract.units)
    if not who:
        _preview(study, unit, prefix(context))
        return
    unit = unit or action.choose_unit(study)
    with running(study) as watch:
        ended, displaced = action.execute(study, unit, who, watch, again=again, reason=reason)
    report_attempt(context, study, ended, displaced)


def _preview(study: "Study", unit: str | None, start: list[str]) -> None:
    from proctor.actions.upcoming import upcoming
    from proctor.render.preview import show_preview
    from proctor.render.verdict import show_next, show_notice

    out, due = Terminal(), upcoming(study, unit)
    show_notice(out, study.brief)
    show_preview(out, study, due)
    show_next(out, due.step, start)
