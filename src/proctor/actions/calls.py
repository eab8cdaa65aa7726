"""The process that a unit would start, with its prompt."""

from proctor.actions.attempt import Call
from proctor.actions.session import Actor
from proctor.ledger.events import Producer, Started
from proctor.runner.prompts import unit_prompt
from proctor.study.study import Study
from proctor.verdict.separation import as_producer


def prompt_for(study: Study, name: str, *, by_hand: bool = False) -> str:
    outputs = study.contract.units[name].produces
    previous = [output for output in outputs if study.evidence.files(output)]
    findings = study.verdict.units[name].to_repair
    return unit_prompt(
        study.contract, name, previous, findings, study.verdict.ceiling, by_hand=by_hand
    )


def plan_call(study: Study, name: str, actor: Actor, reason: str | None = None) -> Call:
    unit, inputs = study.contract.units[name], study.verdict.units[name].inputs
    agent = study.contract.staff.agent(unit.role) if unit.role else None
    started = Started(
        by=actor.name,
        unit=name,
        argv=agent.argv if agent else unit.command or (),
        inputs=inputs,
        producer=as_producer(agent) if agent else Producer(kind="command"),
        reason=reason,
    )
    if not agent:
        return Call(started, None, unit.timeout, venv=study.root / ".venv")
    return Call(
        started, prompt_for(study, name), unit.timeout or study.contract.limits.provider_timeout
    )
