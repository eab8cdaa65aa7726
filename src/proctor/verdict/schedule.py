"""Whether each unit is done, due or waiting, and what its next attempt must repair."""

from collections.abc import Iterator
from dataclasses import replace

from proctor.contract.contract import Node
from proctor.findings import Finding, errors
from proctor.ledger.events import Decided, Rejected
from proctor.verdict.artifacts import Provenance
from proctor.verdict.model import GateVerdict, UnitVerdict

_NOT_THE_SCRIPTS = ("process-interrupted", "rules-changed", "ledger-edited", "frozen-changed")


def schedule(unit: UnitVerdict, chain: Provenance, gates: dict[str, GateVerdict]) -> None:
    """Units come in order, so those upstream are settled."""
    unit.sent_back = list(_sent_back(unit, chain, gates))
    unit.waits_for = list(_waits_for(unit, chain, gates))
    outputs = [chain.artifacts[name] for name in chain.contract.units[unit.id].produces]
    invalid = errors(problem for output in outputs for problem in output.problems)
    intact = all(o.state in ("current", "unavailable") and not o.spoiled for o in outputs)
    if intact and not unit.sent_back and not invalid:
        unit.state = "done" if unit.current else "unavailable"
    else:
        unit.state = "waiting" if unit.waits_for else "due"
    findings = (
        *(finding for no in unit.sent_back for finding in no.findings),
        *(f for gate in gates.values() for f in gate.failed_checks if f.unit == unit.id),
        *invalid,
        *_last_failure(unit, chain),
    )
    unit.to_repair = list(dict.fromkeys(findings))


def _sent_back(
    unit: UnitVerdict, chain: Provenance, gates: dict[str, GateVerdict]
) -> Iterator[Decided]:
    for gate in gates.values():
        no = gate.objection
        if no and no.send_back and no.send_back.unit == unit.id and gate.state != "blocked":
            # A command that gave the same bytes again has nothing more to give.
            rerun = unit.record and chain.history.order.follows(unit.record, no)
            if not (rerun and chain.contract.units[unit.id].command):
                yield no


def _waits_for(
    unit: UnitVerdict, chain: Provenance, gates: dict[str, GateVerdict]
) -> Iterator[str]:
    contract, node = chain.contract, Node("unit", unit.id)
    yield from (f"gate `{g}`" for g in contract.upstream(node, "gate") if not gates[g].holds)
    for name in contract.units[unit.id].needs:
        need = chain.artifacts[name]
        if need.spoiled or need.digest is None or need.state == "unrecorded":
            yield f"`{name}`, which is {need.state}"
        elif errors(need.problems):
            yield f"`{name}`, which is not valid"
    upstream = contract.upstream(node, "unit")
    yield from (f"the rework of `{name}`" for name in upstream if chain.units[name].sent_back)


def _last_failure(unit: UnitVerdict, chain: Provenance) -> tuple[Finding, ...]:
    """A command cannot repair itself, so its failure also goes to whoever made its script."""
    last = next(reversed(chain.history.attempts_at(unit=unit.id)), None)
    if not last or not isinstance(last.ended, Rejected):
        return ()
    if unit.record and chain.history.order.follows(unit.record, last.ended):
        return ()
    findings = [finding for finding in last.ended.findings if finding.code not in _NOT_THE_SCRIPTS]
    maker = chain.units.get(chain.contract.scripter(unit.id) or "")
    if maker and findings and last.started.inputs == unit.inputs and unit.state == "due":
        unit.blames = maker.id
        maker.to_repair += [
            replace(f, message=f"when `{unit.id}` ran it, {f.message}") for f in findings
        ]
    return last.ended.findings
