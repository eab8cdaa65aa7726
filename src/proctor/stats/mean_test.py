"""Is the mean of some scores above 0? One-sided, with Hall's (1992) correction for a left skew.

Ordered scores are prewhitened by AR(1), and their variance is then estimated from cosine
projections (Lazarus, Lewis, Stock and Watson 2018).
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from proctor.stats.distributions import t_probability, t_quantile

Vector = NDArray[np.float64]
FEWEST = {"ordered": 20, "independent": 5}


class MeanTest(NamedTuple):
    n: int
    mean: float | None = None
    p: float = 1.0
    lower_bound: float | None = None
    """One-sided, at 95%."""
    error: float | None = None
    freedom: float | None = None
    sharpe: float | None = None
    skewness: float | None = None
    kurtosis: float | None = None
    """3 for normal scores."""
    effective_n: float | None = None
    note: str | None = None


def moment(values: Vector, order: int) -> float:
    """The standardised central moment."""
    centred = values - values.mean()
    variance = float(np.mean(centred**2))
    return float(np.mean((centred / math.sqrt(variance)) ** order)) if variance else 0.0


def cosines(n: int) -> int:
    """The largest whole number up to 0.4 n^(2/3), free of rounding."""
    guess: int = round(0.4 * n ** (2 / 3))
    return guess - (125 * guess**3 > 8 * n**2)


def _ordered(scores: Vector) -> tuple[float, float, float]:
    """The standard error, its degrees of freedom, and the skewness of the shocks."""
    n, centred = len(scores), scores - scores.mean()
    lag_one = float(centred[1:] @ centred[:-1] / (centred @ centred))
    rho = min(max(lag_one + (1 + 4 * lag_one) / n, 0.0), 0.99)
    shocks, m, terms = centred[1:] - rho * centred[:-1], n - 1, cosines(n)
    turns = np.exp(-0.5j * np.pi * np.arange(1, terms + 1) / m)
    projections = (np.fft.rfft(shocks, 2 * m)[1 : terms + 1] * turns).real * math.sqrt(2 / m)
    error = math.sqrt(float(np.mean(projections**2)) / n) / (1 - rho)
    return error, 1 / (1 / terms + (1 + rho) / (n * (1 - rho))), moment(shocks, 3)


def mean_test(values: Sequence[float] | Vector, cases: str) -> MeanTest:
    n = len(values)
    scale = float(np.max(np.abs(values), initial=0.0)) or 1.0
    scores = np.asarray(values, dtype=float) / scale  # so that no power of a score overflows
    mean = float(scores.mean()) if n else 0.0
    untested = MeanTest(n, mean * scale if n else None)
    if n < FEWEST[cases]:
        return untested._replace(note=f"fewer than {FEWEST[cases]} {cases} cases")
    spread, skewness = float(scores.std(ddof=1)), moment(scores, 3)
    if spread <= 1e-12:
        return untested._replace(note="the scores do not vary")
    error, freedom, lean = (
        _ordered(scores) if cases == "ordered" else (spread / math.sqrt(n), n - 1, skewness)
    )
    if error <= 1e-15:
        return untested._replace(note="the scores repeat exactly, so they have no standard error")
    t, a, q = mean / error, min(lean, 0.0) / math.sqrt(n), t_quantile(0.95, freedom)
    corrected = t + a * t**2 / 3 + a**2 * t**3 / 27 + a / 6
    width = 3 / a * (math.cbrt(1 + a * (q - a / 6)) - 1) if a < -1e-8 else q
    return MeanTest(
        n,
        mean * scale,
        p=t_probability(-corrected, freedom),
        lower_bound=(mean - error * width) * scale,
        error=error * scale,
        freedom=freedom,
        sharpe=mean / spread,
        skewness=skewness,
        kurtosis=moment(scores, 4),
        effective_n=min(max((spread / error) ** 2, 2.0), n),
        note="with so few cases, p assumes roughly symmetric scores" if n < 20 else None,
    )
