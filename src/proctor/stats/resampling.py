"""The stationary bootstrap, with the block length of Politis and White (2004; corrected 2009)."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from proctor.stats.mean_test import Vector


def block_length(scores: Vector) -> float:
    n, centred = len(scores), scores - scores.mean()
    cap = min(math.ceil(math.sqrt(n)) + 5, n - 1)
    covariances = np.array([centred[: n - lag] @ centred[lag:] / n for lag in range(cap + 1)])
    if n < 11 or not covariances[0]:
        return 1.0
    small = np.abs(covariances / covariances[0]) < 2 * math.sqrt(math.log10(n) / n)
    quiet = next((lag for lag in range(1, cap - 3) if small[lag : lag + 5].all()), cap)
    lags = np.arange(1, min(2 * quiet, cap) + 1)
    weighted = np.minimum(1, 2 * (1 - lags / lags[-1])) * covariances[lags]
    slope, variance = 2 * float(lags @ weighted), float(covariances[0] + 2 * weighted.sum())
    longest = math.ceil(min(3 * math.sqrt(n), n / 3))
    return min(max(math.cbrt(n * (slope / variance) ** 2), 1.0), longest) if variance else longest


def resamples(n: int, block: float, draws: int) -> Iterator[NDArray[np.int64]]:
    """The rows of each draw. They are seeded, so a report comes out the same each time."""
    random, steps = np.random.default_rng(0), np.arange(n)
    for _ in range(draws):
        jumped_at = np.maximum.accumulate(np.where(random.random(n) < 1 / block, steps, 0))
        yield (random.integers(n, size=n)[jumped_at] + steps - jumped_at) % n
