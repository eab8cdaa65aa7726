"""evaluate(contract, history, evidence) -> Verdict."""

from collections.abc import Iterator
from dataclasses import replace

from proctor.contract.compare import changed_files
from proctor.contract.contract import Contract, Node
from proctor.findings import Finding, errors
from proctor.history.history import History
from proctor.ledger.events import Rejected
from proctor.verdict.artifacts import Provenance
from proctor.verdict.disclosures import disclosures
from proctor.verdict.evidence import StudyEvidence
from proctor.verdict.gates import judge_gate
from proctor.verdict.model import GateVerdict, UnitVerdict, Verdict
from proctor.verdict.next_step import next_step


def evaluate(contract: Contract, history: History, evidence: StudyEvidence) -> Verdict:
    changed = [changed_files(pinned, contract.files, evidence.copy) for pinned in history.rules]
    chain = Provenance(contract, history, evidence).walk()
    gates: dict[str, GateVerdict] = {}
    for node in contract.order:
        if node.kind == "gate":
            gates[node.id] = judge_gate(node.id, chain, gates)
    for unit in chain.units.values():
        _schedule(unit, chain, gates)
    stops = (g.id for g in gates.values() if g.history.block and g.history.block.outcome == "stop")
    verdict = Verdict(
        artifacts={name: chain.artifacts[name] for name in contract.artifacts},
        units=chain.units,
        gates=gates,
        findings=[
            *evidence.integrity.findings,
            *_rules_findings(changed, history),
            *chain.findings,
            *(finding for gate in gates.values() for finding in gate.findings),
            *disclosures(history),
            *contract.warnings,
        ],
        integrity=evidence.integrity,
        changed_rules=sorted({name for names in changed for name in names}),
        closed_by=next(stops, None),
    )
    verdict.next = next_step(contract, history, verdict)
    return verdict


def narrowed(verdict: Verdict, contract: Contract, gate: str) -> Verdict:
    """The part of a verdict that one gate rests on. The ledger and the rules always count."""
    node = Node("gate", gate)
    gates = {gate, *contract.upstream(node, "gate"), verdict.closed_by}
    units = set(contract.upstream(node, "unit"))
    artifacts = {name for unit in units for name in contract.units[unit].produces}
    artifacts.update(name for other in gates if other for name in contract.reads(other))
    return replace(
        verdict,
        gates={name: value for name, value in verdict.gates.items() if name in gates},
        units={name: value for name, value in verdict.units.items() if name in units},
        artifacts={name: value for name, value in verdict.artifacts.items() if name in artifacts},
        findings=[
            finding
            for finding in verdict.findings
            if (finding.gate in gates if finding.gate else finding.unit in {*units, None})
        ],
    )


def _rules_findings(changed: list[list[str]], history: History) -> Iterator[Finding]:
    accept = "`proctor amend --reason TEXT`" if history.begun else "`proctor init`"
    fix = f"Accept the change with {accept}, or undo it with `proctor restore --rules`."
    for name in sorted({name for names in changed for name in names}):
        if all(name in names for names in changed):
            yield Finding(
                "rules-changed", f"{name} changed since the rules were pinned", fix, file=name
            )
        else:
            message = f"{name} was pinned differently on merged branches"
            yield Finding("merge-conflict", message, f"Settle it with {accept}.", file=name)


def _schedule(unit: UnitVerdict, chain: Provenance, gates: dict[str, GateVerdict]) -> None:
    """Whether the unit is done, due or waiting, and what its next attempt must repair."""
    contract, node = chain.contract, Node("unit", unit.id)
    spec = contract.units[unit.id]
    for gate in gates.values():
        no = gate.objection
        if no and no.send_back and no.send_back.unit == unit.id and gate.state != "blocked":
            # A command that gave the same bytes again has nothing more to give.
            rerun = spec.run and unit.record and chain.history.order.follows(unit.record, no)
            if not rerun:
                unit.sent_back.append(no)
    unit.waits_for = [f"gate `{g}`" for g in contract.upstream(node, "gate") if not gates[g].holds]
    for name in spec.needs:
        need = chain.artifacts[name]
        if need.spoiled or need.digest is None or need.state == "unrecorded":
            unit.waits_for.append(f"`{name}`, which is {need.state}")
        elif errors(need.problems):
            unit.waits_for.append(f"`{name}`, which is not valid")
    unit.waits_for += [
        f"the rework of `{u}`" for u in contract.upstream(node, "unit") if chain.units[u].sent_back
    ]
    outputs = [chain.artifacts[name] for name in spec.produces]
    invalid = errors(problem for output in outputs for problem in output.problems)
    if unit.current and not unit.sent_back and not invalid:
        unit.state = "done"
    elif all(o.state in ("current", "unavailable") and not o.spoiled for o in outputs) and not (
        unit.sent_back or invalid
    ):
        unit.state = "unavailable"
    else:
        unit.state = "waiting" if unit.waits_for else "due"

    ends = [attempt.ended for attempt in chain.history.attempts_at(unit=unit.id)]
    last = ends[-1] if ends else None
    failed = isinstance(last, Rejected) and not (
        unit.record and chain.history.order.follows(unit.record, last)
    )
    unit.to_repair = list(
        dict.fromkeys(
            (
                *(finding for no in unit.sent_back for finding in no.findings),
                *(f for gate in gates.values() for f in gate.failed_checks if f.unit == unit.id),
                *invalid,
                *(last.findings if failed and isinstance(last, Rejected) else ()),
            )
        )
    )
