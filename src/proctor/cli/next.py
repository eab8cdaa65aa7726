from contextlib import suppress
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
    from proctor.actions.calls import plan_call, plan_review, prompt_for
    from proctor.actions.session import Actor
    from proctor.findings import errors
    from proctor.render.findings import show_findings
    from proctor.render.preview import show_preview, warnings_before
    from proctor.render.verdict import show_next, show_notice
    from proctor.verdict.model import Step

    out, step, can, nobody = Terminal(), study.verdict.next, study.obstacles, Actor("", False)
    show_notice(out, study.brief)
    call, obstacle = None, None
    if unit := unit or step.unit:
        spec, verdict = study.contract.units[unit], study.verdict.units[unit]
        with suppress(UsageError):  # the obstacle says why
            call = plan_call(study, unit, nobody) if spec.kind != "hand" else None
        prompt = call.launch.prompt if call else prompt_for(study, unit, by_hand=True)
        show_preview(out, study, call, prompt, unit=unit)
        obstacle = can.execute(unit) if spec.kind != "hand" else None
        if (
            not (call or spec.command)
            and (verdict.state == "due" or step.unit == unit)
            and (step.unit != unit or step.argv[0] == "next")
        ):
            why = ("--reason", "reworked by hand") if verdict.record else ()
            verb = ("amend",) if can.frozen_outputs(unit) else ("seal", unit)
            step = Step((*verb, *why), "write its outputs yourself, or with any agent, and then")
        elif call and not obstacle and verdict.state == "due" and step.unit != unit:
            step = Step(("next", "--execute", "--unit", unit), f"run `{unit}`")
    elif step.gate:
        gate = study.contract.gates[step.gate]
        if gate.kind == "challenge":
            with suppress(UsageError):
                call = plan_review(study, step.gate, nobody)
            obstacle = can.challenge(step.gate)
        show_preview(out, study, call, call.launch.prompt if call else None, gate=step.gate)
        show_findings(out, errors(study.verdict.gates[step.gate].findings))
        if gate.kind == "challenge" and not call and not can.review(step.gate):
            argv = ("challenge", step.gate, "--export", "prompt.md")
            step = Step(argv, "assign a reviewer, or carry the prompt to a model yourself")
    else:
        out.line("No unit is due.")
    if call or obstacle:
        out.line()
    for warning in warnings_before(study, call) if call else ():
        out.line(("warning", "bold yellow"), f": {warning}")
    if obstacle:
        out.line(("proctor cannot start this: ", "bold"), obstacle.message)
        show_findings(out, [f for f in obstacle.findings if not f.gate])
        out.line(obstacle.fix, indent=2)
    show_next(
        out, Step(("status",), "once that is done") if step.argv == ("next",) else step, start
    )
