"""What `next` shows before anything is started."""

import shlex
from collections.abc import Iterable, Iterator

from proctor.actions.attempt import Call
from proctor.contract.contract import Contract
from proctor.render.terminal import Terminal
from proctor.study.study import Study


def duration(seconds: float) -> str:
    size, unit = next(
        (s, u) for s, u in ((3600, "h"), (60, "min"), (1, "s")) if seconds >= s or s == 1
    )
    return f"{seconds / size:.3g} {unit}"


def _paths(contract: Contract, names: Iterable[str]) -> str:
    return ", ".join(f"{name} ({contract.artifacts[name].where})" for name in names) or "none"


def _facts(
    study: Study, unit: str | None, gate: str | None, call: Call | None
) -> Iterator[tuple[str, str]]:
    contract = study.contract
    if call:
        if call.started.producer.kind == "model":
            yield "provider", str(call.started.producer)
        yield "argv", shlex.join(call.started.argv)
        yield "timeout", duration(call.timeout) if call.timeout else "none"
    if unit:
        yield "inputs", _paths(contract, contract.units[unit].needs)
        yield "outputs", _paths(contract, contract.units[unit].produces)
    elif gate:
        yield "inputs", _paths(contract, contract.gates[gate].inputs)


def show_preview(
    out: Terminal,
    study: Study,
    call: Call | None,
    prompt: str | None,
    unit: str | None = None,
    gate: str | None = None,
) -> None:
    out.line((f"Unit {unit}" if unit else f"Gate {gate}", "bold"))
    for label, value in _facts(study, unit, gate, call):
        out.line((f"{label:<9}", "dim"), value, indent=2, wrap=False)
    if prompt:
        out.heading("Prompt" if call else "What to do")
        out.quoted(prompt.splitlines())


def warnings_before(study: Study, call: Call) -> Iterator[str]:
    limit = study.contract.limits.usd_per_day
    if limit is not None and call.started.producer.kind == "model":
        yield f"{call.started.producer} reports no cost, so usd_per_day cannot be enforced"
    if call.started.gate and (weak := study.obstacles.weak_reviewer(call.started.gate)):
        yield weak
