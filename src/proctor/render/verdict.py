"""A Verdict as text: in full for `check`, at a glance for `status`."""

import shlex
from collections import Counter
from collections.abc import Sequence

from rich.cells import cell_len

from proctor.contract.brief import Brief
from proctor.contract.contract import Contract
from proctor.contract.gates import Limits
from proctor.findings import counted, errors, listed
from proctor.history.spend import Spending
from proctor.render.findings import show_findings
from proctor.render.terminal import Terminal
from proctor.verdict.model import DISCLAIMER, GateVerdict, Step, UnitVerdict, Verdict
from proctor.verdict.planned import limits_set
from proctor.verdict.trust import standing

_GOOD, _BAD, _OPEN, _LATER = ("✓", "green"), ("✗", "red"), ("●", "yellow"), ("○", "dim")
LOOKS = {
    **dict.fromkeys(("pass", "done"), _GOOD),
    "caveat": ("✓", "yellow"),
    **dict.fromkeys(
        ("fail", "stale", "blocked", "changed", "missing", "invalid", "sent back"), _BAD
    ),
    **dict.fromkeys(("awaiting", "due", "unavailable", "incomplete"), _OPEN),
    **dict.fromkeys(("pending", "waiting"), _LATER),
}


def command(step: Step, prefix: Sequence[str]) -> str:
    """`prefix` is `proctor`, with whatever it takes to reach the study from where the user is."""
    return shlex.join((*prefix, *step.argv))


def show_notice(out: Terminal, brief: Brief | None) -> None:
    if brief and brief.notice:
        out.line((" ".join(brief.notice.split()), "bold yellow"))


def show_next(out: Terminal, step: Step, prefix: Sequence[str]) -> None:
    out.line()
    out.line(("Next: ", "bold"), step.why)
    out.line((command(step, prefix), "bold cyan"), indent=2, wrap=False)


def _row(out: Terminal, kind: str, name: str, width: int, state: str, detail: str) -> None:
    symbol, style = LOOKS[state]
    padded = name + " " * (width - cell_len(name))
    room = out.console.width - width - 24
    if out.live and len(detail) > room:
        detail = detail[: max(room - 1, 0)] + "…"
    out.line(
        (f"{symbol} " if out.live else "", style),
        (f"{kind} ", "dim"),
        (f"{padded}  ", "bold" if kind == "gate" else ""),
        (f"{state:<11}  " if detail else state, style),
        (detail, "dim"),
        indent=2,
        wrap=False,
    )


def gate_detail(gate: GateVerdict, verdict: Verdict, contract: Contract) -> str:
    parts, ruling = [], gate.history.ruling
    if gate.holds and ruling and contract.gates[gate.id].kind != "auto":
        decision = ruling.decision
        parts.append(f"{decision.outcome} by {decision.reviewer or decision.by}")
        parts += [] if decision.reviewer else [standing(decision, verdict.signatures)]
        parts += ["relayed"] if decision.reviewer and decision.reviewer.relayed else []
        parts += [f"separation: {gate.separation}"] if gate.separation else []
    elif gate.unsigned:
        parts.append("signatures")
    elif gate.state == "awaiting":
        parts.append(
            "a person" if contract.gates[gate.id].by_person or gate.open_waivers else "a review"
        )
    elif gate.failed_checks:
        parts.append(counted(len(gate.failed_checks), "error"))
    elif gate.waits_for and gate.state != "blocked":
        parts.append(f"needs {gate.waits_for[0].replace('`', '')}")
    if gate.history.spent and gate.budget is not None:
        parts.append(f"{min(gate.history.spent, gate.budget)} of {gate.budget} reworks")
    return ", ".join(parts)


def unit_row(unit: UnitVerdict, verdict: Verdict, contract: Contract) -> tuple[str, str]:
    spec = contract.units[unit.id]
    outputs = [verdict.artifacts[name] for name in spec.produces]
    attempts = f", {counted(unit.attempts, 'attempt')}" if unit.attempts > 1 else ""
    where = listed(contract.artifacts[name].where for name in spec.produces)
    if spoiled := next((output for output in outputs if output.spoiled), None):
        return spoiled.state.replace("current", "changed").replace("unrecorded", "changed"), where
    if unit.sent_back:
        return "sent back", f"by gate {unit.sent_back[0].gate}{attempts}"
    if unit.record and any(errors(output.problems) for output in outputs):
        return "invalid", where
    how = {"run": "a command", "role": f"role {spec.role}", "hand": "by hand"}[spec.kind]
    return unit.state, (where if unit.state in ("done", "unavailable") else how) + attempts


def headline(verdict: Verdict) -> str:
    holding = sum(gate.holds for gate in verdict.gates.values())
    severities = Counter(finding.severity for finding in verdict.findings)
    counts = [counted(severities[s], s) for s in ("error", "warning", "note") if s in severities]
    return "; ".join(
        [f"{holding} of {len(verdict.gates)} gates hold", *([listed(counts)] if counts else [])]
    )


def _summary(out: Terminal, verdict: Verdict) -> None:
    out.line()
    out.line((verdict.status.upper(), f"bold {LOOKS[verdict.status][1]}"), f": {headline(verdict)}")
    out.line((DISCLAIMER, "dim"))


def show_check(
    out: Terminal, verdict: Verdict, contract: Contract, prefix: Sequence[str] | None
) -> None:
    """With no `prefix`, the study is one that the user cannot go on with."""
    show_notice(out, verdict.brief)
    show_findings(out, verdict.findings)
    if verdict.findings:
        out.line()
    width = max(map(cell_len, verdict.gates))
    for gate in verdict.gates.values():
        _row(out, "gate", gate.id, width, gate.state, gate_detail(gate, verdict, contract))
    if brief := verdict.brief:
        lacks = f"; it could add {listed(brief.missing)}" if brief.missing else ""
        out.line((f"The brief is {brief.grade}{lacks}.", "dim"), indent=2)
    _summary(out, verdict)
    if verdict.status != "pass" and prefix:
        show_next(out, verdict.next, prefix)


def _show_spend(out: Terminal, spending: Spending, limits: Limits) -> None:
    if not spending.study.calls:
        return
    out.line()
    out.line(("Spent:  ", "bold"), str(spending.study))
    if spending.day.calls and spending.day != spending.study:
        out.line(("Today:  ", "bold"), str(spending.day))
    if named := [f"{key} {limit:,.10g}" for key, limit, _ in limits_set(limits, spending)]:
        out.line(("Limits: ", "bold"), listed(named))


def show_status(
    out: Terminal, verdict: Verdict, contract: Contract, title: str, prefix: Sequence[str]
) -> None:
    out.line((title, "bold"))
    show_notice(out, verdict.brief)
    out.line()
    width = max(cell_len(node.id) for node in contract.order)
    for kind, name in contract.order:
        if kind == "gate":
            gate = verdict.gates[name]
            _row(out, kind, name, width, gate.state, gate_detail(gate, verdict, contract))
        else:
            _row(out, kind, name, width, *unit_row(verdict.units[name], verdict, contract))
    _show_spend(out, verdict.spend, contract.limits)
    shown = errors(verdict.findings)[:3]
    shown += [
        finding
        for finding in verdict.findings
        if finding.code in ("amendment", "carry", "ceiling", "trials")
    ]
    if shown:
        out.line()
        show_findings(out, shown)
    _summary(out, verdict)
    show_next(out, verdict.next, prefix)
