"""Comparing two arms by Student's t, paired or after Welch, and Holm's correction."""

import math
from collections.abc import Sequence
from statistics import fmean, variance
from typing import NamedTuple

from proctor.stats.distributions import p_value, t_quantile

ENOUGH = 5  # independent cases, below which nothing is tested


class Difference(NamedTuple):
    estimate: float
    low: float | None
    high: float | None
    p: float
    note: str | None = None


def difference(
    arm: Sequence[float], baseline: Sequence[float], *, paired: bool, level: float
) -> Difference:
    """The mean of `arm` less that of `baseline`. p is two-sided."""
    estimate = fmean(arm) - fmean(baseline)
    samples = [[a - b for a, b in zip(arm, baseline, strict=True)]] if paired else [arm, baseline]
    cases = min(map(len, samples))
    if cases < 2:
        return Difference(estimate, None, None, 1.0, "one case gives no interval")
    parts = [variance(sample) / len(sample) for sample in samples]
    error = math.sqrt(sum(parts))
    if error <= 1e-12 * max(map(abs, (*arm, *baseline))):
        return Difference(estimate, None, None, 1.0, "the cases do not vary")
    shares = (part / sum(parts) for part in parts)
    freedom = 1 / sum(
        share**2 / (len(sample) - 1) for share, sample in zip(shares, samples, strict=True)
    )
    half = t_quantile((1 + level) / 2, freedom) * error
    if cases < ENOUGH:
        return Difference(
            estimate, estimate - half, estimate + half, 1.0, f"fewer than {ENOUGH} cases"
        )
    return Difference(
        estimate, estimate - half, estimate + half, p_value("t", estimate / error, [freedom])
    )


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, floor = [0.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = floor = min(1.0, max(floor, (len(p_values) - rank) * p_values[index]))
    return adjusted
