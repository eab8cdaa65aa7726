"""What `next` shows before anything is started."""

import shlex
from collections.abc import Iterable, Iterator

from proctor.actions.attempt import Call
from proctor.actions.upcoming import Upcoming
from proctor.contract.contract import Contract
from proctor.files.secrets import credentials
from proctor.findings import counted, errors, listed
from proctor.history.spend import duration
from proctor.render.findings import show_findings
from proctor.render.terminal import Terminal
from proctor.study.study import Study
from proctor.verdict.planned import limits_set, masked
from proctor.verdict.separation import as_producer, expected_separation, too_weak


def _paths(contract: Contract, names: Iterable[str]) -> str:
    return ", ".join(f"{name} ({contract.artifacts[name].where})" for name in names) or "none"


def facts(study: Study, due: Upcoming) -> Iterator[tuple[str, str]]:
    contract, unit, gate, call = study.contract, due.unit, due.gate, due.call
    if call:
        launch, started = call.launch, masked(call.started)
        if launch.agent:
            yield "provider", str(launch.agent)
        if started.launcher:
            yield "launcher", shlex.join(started.launcher)
        yield "argv", shlex.join(started.argv)
        if not (unit and contract.units[unit].use):
            allows = launch.agent and launch.agent.form(launch.job).allows
            bound = "what its launcher allows" if started.launcher else "anything that you can"
            yield "may", allows or f"do {bound}"
            yield "will see", listed(credentials(launch.variables), 50) or "no credential variable"
        yield "timeout", duration(launch.timeout) if launch.timeout else "none"
    if unit:
        yield "inputs", _paths(contract, contract.units[unit].needs)
        yield "outputs", _paths(contract, contract.units[unit].produces)
    elif gate:
        yield "inputs", _paths(contract, contract.gates[gate].inputs)


def show_preview(out: Terminal, study: Study, due: Upcoming) -> None:
    if not (due.unit or due.gate):
        out.line("No unit is due.")
        return
    out.line((f"Unit {due.unit}" if due.unit else f"Gate {due.gate}", "bold"))
    for label, value in facts(study, due):
        out.line((f"{label:<10}", "dim"), value, indent=2, wrap=label == "may")
    if due.prompt:
        out.heading("Prompt" if due.call else "What to do")
        out.quoted(due.prompt.splitlines())
    show_findings(out, errors(study.verdict.gates[due.gate].findings) if due.gate else [])
    if due.call or due.obstacle:
        out.line()
    for warning in warnings_before(study, due.call) if due.call else ():
        out.line(("warning", "bold yellow"), f": {warning}")
    if obstacle := due.obstacle:
        out.line(("proctor cannot start this: ", "bold"), obstacle.message)
        show_findings(out, [f for f in obstacle.findings if not f.gate])
        out.line(obstacle.fix, indent=2)


def warnings_before(study: Study, call: Call) -> Iterator[str]:
    if not (agent := call.launch.agent):
        return
    for key, _, spend in limits_set(study.contract.limits, study.verdict.spend):
        if blind := agent.escapes(key):
            yield blind
        elif unknown := getattr(spend, f"calls_without_{key.split('_')[0]}", 0):
            yield f"`{key}` leaves out {counted(unknown, 'call')}, whose use is unknown"
    if call.started.unit:
        yield from _weak_reviewers(study, call.started.unit)
    if call.started.gate and (weak := study.obstacles.weak_reviewer(call.started.gate)):
        yield weak


def _weak_reviewers(study: Study, unit: str) -> Iterator[str]:
    """The reviews of this unit's outputs that would not count, once it is done as assigned."""
    contract = study.contract
    outputs = set(contract.units[unit].produces)
    others = {name: other for name, other in study.verdict.units.items() if name != unit}
    for name, gate in contract.gates.items():
        assigned = contract.staff.agents.get(gate.role)
        if assigned and gate.kind == "challenge" and outputs.intersection(gate.inputs):
            reviewer = as_producer(assigned)
            level, why = expected_separation(contract, others, name, reviewer)
            if weak := too_weak(gate, reviewer, level, why):
                yield f"at `{name}`, {weak}"
