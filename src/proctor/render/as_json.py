"""A Verdict as JSON. Keys are added, never renamed or removed."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from proctor.contract.brief import Brief
from proctor.findings import Finding
from proctor.render.trials import search_json
from proctor.render.verdict import command
from proctor.verdict.model import DISCLAIMER, GateVerdict, Verdict

if TYPE_CHECKING:
    from proctor.study.trace import Link


def dumps(value: Any) -> str:
    """ASCII only, so that no control code or encoding can reach a terminal or a log."""
    return json.dumps(value, indent=2).replace("##[", "#\\u0023[")


def findings_json(status: str, findings: Iterable[Finding]) -> dict[str, Any]:
    """The same shape as a verdict, where no study was judged."""
    listed = [asdict(finding) for finding in findings]
    return {
        "format": 1,
        "status": status,
        "gates": [],
        "artifacts": [],
        "findings": listed,
        "next": None,
    }


def _signed_by(gate: GateVerdict, verdict: Verdict) -> list[str]:
    ruling = gate.history.ruling
    return verdict.signatures.names(ruling.decision.id) if ruling else []


def verdict_json(verdict: Verdict, prefix: Sequence[str] | None) -> dict[str, Any]:
    """With no `prefix`, the study is one that the user cannot go on with."""
    step, brief = verdict.next, verdict.brief
    return findings_json(verdict.status, verdict.findings) | {
        "gates": [
            {
                "id": gate.id,
                "state": gate.state,
                "outcome": gate.history.ruling.decision.outcome if gate.history.ruling else None,
                "signed_by": _signed_by(gate, verdict),
                "separation": gate.separation,
                "budget": gate.budget,
                "spent": gate.history.spent,
            }
            for gate in verdict.gates.values()
        ],
        "artifacts": [
            {"id": a.id, "state": a.state, "sha256": a.digest} for a in verdict.artifacts.values()
        ],
        "units": [
            {"id": u.id, "state": u.state, "attempts": u.attempts} for u in verdict.units.values()
        ],
        "next": {
            "command": command(step, prefix),
            "why": step.why,
            "unit": step.unit,
            "gate": step.gate,
        }
        if prefix
        else None,
        "spend": asdict(verdict.spend),
        "ceiling": asdict(verdict.ceiling) if verdict.ceiling else None,
        "search": search_json(verdict.standing),
        "brief": {"grade": brief.grade, "missing": brief.missing} if brief else None,
        "notice": brief.notice if brief else None,
        "disclaimer": DISCLAIMER,
    }


def trace_json(link: "Link", brief: Brief | None) -> dict[str, Any]:
    notice = brief.notice if brief else None
    return {"format": 1, "holds": link.holds, "notice": notice, "trace": asdict(link)}
