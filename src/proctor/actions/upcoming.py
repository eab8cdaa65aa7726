"""The unit or review that is due, as `next` and the web page preview it."""

from contextlib import suppress
from dataclasses import dataclass

from proctor.actions.attempt import Call
from proctor.actions.calls import plan_call, plan_review, prompt_for
from proctor.actions.session import Actor
from proctor.errors import ProctorError, UsageError
from proctor.study.study import Study
from proctor.verdict.model import Step

_NOBODY = Actor("", at_terminal=False)


@dataclass
class Upcoming:
    step: Step
    """The command that goes on from the preview."""
    unit: str | None = None
    gate: str | None = None
    call: Call | None = None
    prompt: str | None = None
    obstacle: ProctorError | None = None


def upcoming(study: Study, unit: str | None = None) -> Upcoming:
    step = study.verdict.next
    due = Upcoming(step)
    if unit := unit or step.unit:
        due = _unit(study, unit, step)
    elif step.gate:
        due = _gate(study, step.gate, step)
    if due.step.argv == ("next",):
        due.step = Step(("status",), "once that is done")
    return due


def _unit(study: Study, name: str, step: Step) -> Upcoming:
    spec, verdict, can = study.contract.units[name], study.verdict.units[name], study.obstacles
    due = Upcoming(step, unit=name)
    if spec.kind != "hand":
        with suppress(UsageError):  # the obstacle says why
            due.call = plan_call(study, name, _NOBODY)
        due.obstacle = can.execute(name)
    due.prompt = due.call.launch.prompt if due.call else prompt_for(study, name, by_hand=True)
    wanted = step.argv[0] == "next" if step.unit == name else verdict.state == "due"
    if wanted and not (due.call or spec.command):
        why = ("--reason", "reworked by hand") if verdict.record else ()
        verb = ("amend",) if can.frozen_outputs(name) else ("seal", name)
        due.step = Step((*verb, *why), "write its outputs yourself, or with any agent, and then")
    elif wanted and due.call and not due.obstacle and step.unit != name:
        due.step = Step(("next", "--execute", "--unit", name), f"run `{name}`")
    return due


def _gate(study: Study, name: str, step: Step) -> Upcoming:
    due = Upcoming(step, gate=name)
    if study.contract.gates[name].kind == "challenge":
        with suppress(UsageError):
            due.call = plan_review(study, name, _NOBODY)
            due.prompt = due.call.launch.prompt
        due.obstacle = study.obstacles.challenge(name)
        if not due.call and not study.obstacles.review(name):
            argv = ("challenge", name, "--export", "prompt.md")
            due.step = Step(argv, "assign a reviewer, or carry the prompt to a model yourself")
    return due
