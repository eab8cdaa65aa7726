"""What the provider calls of a study have used. What is unknown is counted apart, never as 0."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from proctor.findings import counted
from proctor.history.attempts import Attempt


@dataclass(frozen=True)
class Spend:
    calls: int = 0
    seconds: float = 0.0
    tokens: int | None = 0
    """The sum over the calls that gave theirs. None if there were calls, and none did."""
    usd: float | None = 0.0
    calls_without_tokens: int = 0
    calls_without_usd: int = 0

    def __str__(self) -> str:
        tokens = _amount(self.tokens, "{:,} tokens".format, "tokens", self.calls_without_tokens)
        usd = _amount(self.usd, dollars, "cost", self.calls_without_usd)
        return f"{counted(self.calls, 'call')}, {duration(self.seconds)}, {tokens}, {usd}"


@dataclass(frozen=True)
class Spending:
    study: Spend = Spend()
    day: Spend = Spend()
    """Of the calls that started today, by UTC."""


def dollars(usd: float) -> str:
    return f"${usd:,.4f}" if 0 < usd < 0.1 else f"${usd:,.2f}"


def duration(seconds: float) -> str:
    size, unit = next(
        (s, u) for s, u in ((3600, "h"), (60, "min"), (1, "s")) if seconds >= s or s == 1
    )
    return f"{seconds / size:.3g} {unit}"


def _amount(known: float | None, show: Callable[[float], str], noun: str, without: int) -> str:
    if known is None:
        return f"{noun} unknown"
    more = f" ({noun} unknown for {counted(without, 'call')})" if without else ""
    return f"{'at least ' * bool(without)}{show(known)}{more}"


def spend(attempts: Iterable[Attempt]) -> Spend:
    calls = [attempt for attempt in attempts if attempt.is_call]
    runs = [call.ended.run for call in calls if call.ended and call.ended.run]
    used = [run.usage for run in runs if run.usage]
    tokens = [usage.tokens for usage in used if usage.tokens is not None]
    usd = [usage.usd for usage in used if usage.usd is not None]
    return Spend(
        calls=len(calls),
        seconds=round(math.fsum(run.seconds for run in runs), 2),
        tokens=sum(tokens) if tokens or not calls else None,
        usd=round(math.fsum(usd), 9) if usd or not calls else None,
        calls_without_tokens=len(calls) - len(tokens),
        calls_without_usd=len(calls) - len(usd),
    )


def spending(attempts: Iterable[Attempt], today: str) -> Spending:
    attempts = list(attempts)
    return Spending(spend(attempts), spend(a for a in attempts if a.started.at.startswith(today)))
