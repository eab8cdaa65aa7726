"""evaluate(contract, history, evidence) -> Verdict."""

from collections.abc import Iterator
from dataclasses import replace

from proctor.contract.compare import changed_files
from proctor.contract.contract import Contract, Node
from proctor.findings import Finding
from proctor.history.history import History
from proctor.history.spend import spending
from proctor.verdict.artifacts import Provenance
from proctor.verdict.disclosures import disclosures
from proctor.verdict.evidence import StudyEvidence
from proctor.verdict.gates import judge_gate
from proctor.verdict.model import GateVerdict, Verdict
from proctor.verdict.next_step import next_step
from proctor.verdict.schedule import schedule
from proctor.verdict.trust import trust_findings, unvouched


def evaluate(contract: Contract, history: History, evidence: StudyEvidence) -> Verdict:
    changed = [changed_files(pinned, contract.files, evidence.copy) for pinned in history.rules]
    chain = Provenance(contract, history, evidence).walk()
    gates: dict[str, GateVerdict] = {}
    for node in contract.order:
        if node.kind == "gate":
            gates[node.id] = judge_gate(node.id, chain, gates)
    for unit in chain.units.values():
        schedule(unit, chain, gates)
    stops = (g.id for g in gates.values() if g.history.block and g.history.block.outcome == "stop")
    uncovered = unvouched(history, evidence.signatures)
    verdict = Verdict(
        artifacts={name: chain.artifacts[name] for name in contract.artifacts},
        units=chain.units,
        gates=gates,
        findings=[
            *evidence.integrity.findings,
            *trust_findings(history, evidence.signatures, gates.values(), uncovered),
            *_rules_findings(changed, history),
            *chain.findings,
            *(finding for gate in gates.values() for finding in gate.findings),
            *evidence.standing.findings,
            *disclosures(contract, history, evidence.signatures),
            *contract.warnings,
        ],
        integrity=evidence.integrity,
        changed_rules=sorted({name for names in changed for name in names}),
        closed_by=next(stops, None),
        brief=evidence.brief,
        spend=spending(history.attempts.values(), evidence.today),
        standing=evidence.standing,
        signatures=evidence.signatures,
        unvouched=uncovered,
    )
    if ceiling := verdict.ceiling:
        message = (
            "the claim ceiling is "
            f"`{ceiling.level or 'none'}`{f'; {ceiling.unlock}' if ceiling.unlock else ''}"
        )
        verdict.findings.append(Finding("ceiling", message, severity="note"))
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
