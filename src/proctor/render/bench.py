"""A bench's result as text."""

from proctor.bench.scores import Rate, Result
from proctor.findings import counted
from proctor.history.spend import Spend, dollars, duration
from proctor.render.findings import show_findings
from proctor.render.terminal import Terminal
from proctor.render.verdict import LOOKS


def _share(rate: Rate) -> str:
    if not rate.interval:
        return "no case yet"
    low, high = rate.interval
    return f"{rate.count}/{rate.of} ({rate.points:.0f}%, {100 * low:.0f} to {100 * high:.0f})"


def _show_kinds(out: Terminal, result: Result) -> None:
    faults, controls = (
        [("Fault", "Caught", "Right unit", "First finding")],
        [("Control", "False alarms")],
    )
    for kind in dict.fromkeys(case.kind for case in result.cases):
        cases = [case for case in result.cases if case.kind == kind]
        flagged = f"{sum(case.flagged for case in cases)}/{len(cases)}"
        blames = [case.rightly for case in cases if case.rightly is not None]
        codes = ", ".join(dict.fromkeys(case.finding for case in cases if case.finding))
        if cases[0].faulty:
            faults.append((kind, flagged, f"{sum(blames)}/{len(blames)}" if blames else "-", codes))
        else:
            controls.append((kind, flagged))
    for title, rows in (("Planted faults", faults), ("Clean controls", controls)):
        if rows[1:]:
            out.table(title, rows)
    if result.skipped:
        out.table("Not planted", list(result.skipped.items()))


def _show_reviewers(out: Terminal, result: Result) -> None:
    rows = [("Reviewer", "Caught", "False alarms", "No verdict", "Cost", "Time", "Open")]
    for score in result.reviewers:
        spend = Spend(**score.spend or {})
        cost = (
            "unknown"
            if spend.usd is None
            else dollars(spend.usd) + "+" * bool(spend.calls_without_usd)
        )
        shares = _share(score.caught), _share(score.false_alarms)
        rows.append(
            (
                score.name,
                *shares,
                str(score.no_verdict),
                cost,
                duration(spend.seconds),
                str(score.open),
            )
        )
    out.table(
        "Reviewers, with 95% intervals. Any objection to a faulty case counts as a catch.", rows
    )


def show_bench(out: Terminal, result: Result, *, kinds: bool) -> None:
    out.line((" ".join(result.study.split()), "bold"), f" (seed {result.seed})")
    if kinds:
        _show_kinds(out, result)
    if result.reviewers:
        _show_reviewers(out, result)
    out.line()
    show_findings(out, result.findings)
    caught, alarms, blamed = result.gates.caught, result.gates.false_alarms, result.blamed_rightly
    out.line(
        (result.status.upper(), f"bold {LOOKS[result.status][1]}"),
        f": the gates let {caught.of - caught.count} of {counted(caught.of, 'fault')} pass, failed "
        f"{alarms.count} of {counted(alarms.of, 'clean control')}, and blamed the right unit in "
        f"{blamed.count} of {blamed.of}.",
    )
