"""Tail probabilities of the usual test statistics.

They are computed here because importing SciPy would take a quarter of the time of a `check`. The
tests hold them against SciPy.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import count, islice

_TINY, _CLOSE, _MOST_TERMS = 1e-300, 2e-16, 200_000
_NORMAL = 1e12  # degrees of freedom past which more change no printed digit


def _fraction(terms: Iterable[tuple[float, float]]) -> float:
    """a1 / (b1 + a2 / (b2 + …)) for pairs (a, b), by Lentz's method."""
    value, above, below = _TINY, _TINY, 0.0
    for a, b in islice(terms, _MOST_TERMS):
        above, below = (b + a / above) or _TINY, 1 / ((b + a * below) or _TINY)
        value *= above * below
        if abs(above * below - 1) <= _CLOSE:
            break
    return value


def _log_beta(a: float, b: float) -> float:
    small, large = sorted((a, b))
    if large < 200:
        return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    # Stirling's series for the two large terms, whose difference would lose most of its digits.
    rest = sum(sign * (1 / (12 * x) - 1 / (360 * x**3)) for sign, x in ((1, large), (-1, a + b)))
    ratio = small - small * math.log(a + b) - (large - 0.5) * math.log1p(small / large)
    return math.lgamma(small) + ratio + rest


def _beta(a: float, b: float, odds: float) -> float:
    """The regularised incomplete beta function, at x = 1 / (1 + odds)."""
    if not 0 < odds < math.inf:
        return float(odds == 0)
    x = 1 / (1 + odds)
    flipped = x > (a + 1) / (a + b + 2)  # the fraction converges below the mean
    if flipped:
        a, b, x, odds = b, a, odds / (1 + odds), 1 / odds

    def terms() -> Iterator[tuple[float, float]]:
        yield 1, 1
        for m in count():
            yield -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)), 1
            yield (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2)), 1

    front = math.exp(-a * math.log1p(odds) - b * math.log1p(1 / odds) - _log_beta(a, b))
    tail = front * _fraction(terms()) / a
    return 1 - tail if flipped else tail


def _upper_gamma(a: float, x: float) -> float:
    if not 0 < x < math.inf:
        return float(x == 0)
    front = math.exp(a * math.log(x) - x - math.lgamma(a))
    if x > a + 1:
        terms = ((-n * (n - a) if n else 1, x + 2 * n + 1 - a) for n in count())
        return front * _fraction(terms)
    term = total = 1 / a
    for n in range(1, _MOST_TERMS):
        total += (term := term * x / (a + n))
        if term < total * _CLOSE:
            break
    return 1 - front * total


def p_value(test: str, statistic: float, freedom: Sequence[float]) -> float:
    """Two-sided for t, r and z; the upper tail for F and chi2. NaN where it is not defined."""
    statistic, freedom = abs(statistic), [min(degrees, _NORMAL) for degrees in freedom]
    if math.isnan(statistic) or not all(degrees > 0 for degrees in freedom):
        return math.nan
    match test:
        case "z":
            return math.erfc(statistic / math.sqrt(2))
        case "t":
            return _beta(freedom[0] / 2, 0.5, statistic * statistic / freedom[0])
        case "r":
            return (
                _beta(freedom[0] / 2, 0.5, statistic**2 / (1 - statistic**2))
                if statistic < 1
                else 0
            )
        case "F":
            return _beta(freedom[1] / 2, freedom[0] / 2, statistic * freedom[0] / freedom[1])
    return _upper_gamma(freedom[0] / 2, statistic / 2)


def t_probability(statistic: float, freedom: float) -> float:
    tail = p_value("t", statistic, [freedom]) / 2
    return tail if statistic < 0 else 1 - tail


@lru_cache(1024)
def t_quantile(probability: float, freedom: float) -> float:
    """By halving an interval of its logarithm, to the last digit."""
    if not (freedom > 0 and 0 <= probability <= 1):
        return math.nan
    tails = 2 * min(probability, 1 - probability)
    if tails in (0, 1):
        return math.copysign(0 if tails else math.inf, probability - 0.5)
    low, high = 1e-30, 1e150
    while low < (middle := math.sqrt(low * high)) < high:
        low, high = (middle, high) if p_value("t", middle, [freedom]) > tails else (low, middle)
    return math.copysign(middle, probability - 0.5)


def noncentral_t_probability(statistic: float, freedom: float, shift: float) -> float:
    """The normal probability, averaged over the logarithm of the variance's estimate."""
    half = min(freedom, _NORMAL) / 2
    reach = math.sqrt(80 / half)
    step = min(reach / 200, 0.05, 0.5 / (abs(shift) + 1))
    low, high = -reach - 40 / half, min(reach, math.log(2 + 80 / half))
    step = max(step, (high - low) / 100_000)
    total = weights = 0.0
    for index in range(int((high - low) / step) + 1):
        log = low + index * step
        weights += (weight := math.exp(half * (log - math.expm1(log))))
        total += weight * math.erfc((shift - statistic * math.exp(log / 2)) / math.sqrt(2)) / 2
    return total / weights
