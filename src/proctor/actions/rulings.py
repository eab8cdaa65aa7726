"""The one way in which a person, a reviewer or a failed check rules on a gate."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from proctor.actions.store import pin_artifacts
from proctor.findings import Finding
from proctor.ledger.events import PASSING, Decided, Outcome, SendBack
from proctor.study.study import Study


def known_caveats(study: Study) -> list[Finding]:
    """What whoever decides should know, though it fails nothing."""
    reviews = [
        Finding(
            "separation",
            f"the review of `{gate.id}` has the separation `{gate.separation}`",
            severity="note",
        )
        for gate in study.verdict.gates.values()
        if gate.separation
    ]
    return [*(f for f in study.verdict.findings if f.severity != "error"), *reviews]


def ruling(
    study: Study,
    name: str,
    outcome: Outcome,
    route: str | None,
    findings: Iterable[Finding],
    **details: Any,
) -> Decided:
    """The event, bound to the gate's inputs as `study` saw them."""
    gate, verdict = study.contract.gates[name], study.verdict.gates[name]
    here = [n for n in verdict.inputs if study.verdict.artifacts[n].state == "current"]
    pin_artifacts(study, [n for n in here if study.contract.artifacts[n].live])  # for later diffs
    send_back = None
    if outcome in ("revise", "narrow") and gate.revise and verdict.budget is not None:
        route = gate.revise.route(route)
        unit = gate.revise.to[route]
        outputs = {
            n: study.verdict.artifacts[n].digest for n in study.contract.units[unit].produces
        }
        digests = {artifact: digest for artifact, digest in outputs.items() if digest}
        send_back = SendBack(route=route, unit=unit, outputs=digests, budget=verdict.budget)
    unit_to_repair = send_back.unit if send_back else None
    return Decided(
        gate=name,
        outcome=outcome,
        inputs=verdict.inputs,
        send_back=send_back,
        freezes={n: verdict.inputs[n] for n in gate.freezes}
        if outcome in PASSING and details["source"] != "waivers"
        else {},
        findings=tuple(replace(f, gate=name, unit=f.unit or unit_to_repair) for f in findings)[
            :200
        ],
        **details,
    )
