"""The process that a unit or a review would start, with its prompt."""

from proctor.actions.attempt import Call
from proctor.actions.rulings import known_caveats
from proctor.actions.session import Actor
from proctor.findings import counted
from proctor.history.failures import OUTSIDE, Failure, failures
from proctor.runner.inline import written_out
from proctor.runner.launch import Launch
from proctor.runner.prompts import review_prompt, unit_prompt
from proctor.study.study import Study
from proctor.verdict.planned import review_start, unit_start

REMEMBERED = 10


def _earlier(past: list[Failure]) -> list[str]:
    """One line for each way in which earlier attempts failed."""
    ways: dict[tuple[str | None, str | None], list[Failure]] = {}
    for failure in past:
        if not any(finding.code in OUTSIDE for finding in failure.rejected.findings):
            way = failure.started.unit, failure.rejected.fingerprint
            ways.setdefault(way, []).append(failure)
    return [
        f"{f'`{unit}`' if unit else 'The review'} failed {counted(len(alike), 'time')} with "
        f"[{fingerprint}]: {alike[-1].rejected.findings[0].message}"
        for (unit, fingerprint), alike in ways.items()
    ][-REMEMBERED:]


def prompt_for(study: Study, name: str, *, by_hand: bool = False) -> str:
    contract = study.contract
    previous = [output for output in contract.units[name].produces if study.evidence.files(output)]
    findings = [f for f in study.verdict.units[name].to_repair if f.code not in OUTSIDE]
    units = [name, *(unit for unit in contract.units if contract.scripter(unit) == name)]
    earlier = _earlier([one for unit in units for one in failures(study.history, unit=unit)])
    return unit_prompt(
        contract, name, previous, findings, earlier, study.verdict.ceiling, by_hand=by_hand
    )


def review_prompt_for(study: Study, name: str, *, inline: bool) -> str:
    last = study.verdict.gates[name].history.ruling
    asked = last.decision.findings if last and not last.passed else ()
    earlier = _earlier(failures(study.history, gate=name))
    scans = map(study.evidence.scan, study.contract.gates[name].inputs)
    files = (
        written_out({n: p for found in scans for n, p in found.paths.items()}) if inline else None
    )
    return review_prompt(study.contract, name, known_caveats(study), asked, earlier, files)


def plan_call(study: Study, name: str, actor: Actor, reason: str | None = None) -> Call:
    contract, unit = study.contract, study.contract.units[name]
    started = unit_start(contract, name, study.verdict.units[name].inputs)
    started = started.model_copy(update={"by": actor.name, "reason": reason})
    if not unit.role:
        venv = study.root / ".venv"
        return Call(started, Launch(started.argv, unit.timeout, started.launcher, venv=venv))
    agent = contract.staff.agent(unit.role)
    timeout = unit.timeout or contract.limits.provider_timeout
    prompt = prompt_for(study, name)
    return Call(started, Launch(started.argv, timeout, started.launcher, prompt, agent))


def plan_review(study: Study, name: str, actor: Actor, reason: str | None = None) -> Call:
    contract = study.contract
    started = review_start(contract, name, study.verdict.gates[name].inputs)
    started = started.model_copy(update={"by": actor.name, "reason": reason})
    agent = contract.staff.agent(contract.gates[name].role)
    timeout = contract.limits.provider_timeout
    prompt = review_prompt_for(study, name, inline=agent.spec.review.inline)
    return Call(started, Launch(started.argv, timeout, started.launcher, prompt, agent, "review"))
