"""The memory of failures: those since a unit or review last succeeded."""

from dataclasses import dataclass

from proctor.history.history import History
from proctor.ledger.events import Rejected, Started

REPEATS = 3
# What no change to the work could have avoided.
OUTSIDE = {"process-interrupted", "provider-login", "provider-rate-limit"}


@dataclass(frozen=True)
class Failure:
    started: Started
    rejected: Rejected


def failures(
    history: History, *, unit: str | None = None, gate: str | None = None
) -> list[Failure]:
    """Oldest first."""
    ends = history.records.get(unit, []) if unit else history.decisions.get(gate or "", [])
    return [
        Failure(attempt.started, attempt.ended)
        for attempt in history.attempts_at(unit=unit, gate=gate)
        if isinstance(attempt.ended, Rejected) and attempt.ended.fingerprint
        if not (ends and history.order.follows(ends[-1], attempt.ended))
    ]


def repeated(history: History, planned: Started) -> Rejected | None:
    """The last failure of just this call, if it has come three times under these rules."""

    def same(started: Started) -> bool:
        keys = ("inputs", "argv", "launcher", "producer")
        return all(getattr(started, key) == getattr(planned, key) for key in keys)

    alike = [
        failure.rejected
        for failure in failures(history, unit=planned.unit, gate=planned.gate)
        if same(failure.started) and not history.order.follows(history.pins[-1], failure.started)
    ]
    times = sum(rejected.fingerprint == alike[-1].fingerprint for rejected in alike)
    return alike[-1] if times >= REPEATS else None
