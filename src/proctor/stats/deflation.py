"""A Sharpe ratio, held against the best of many noise trials (Bailey and López de Prado 2014)."""

import math
from statistics import NormalDist
from typing import NamedTuple

from proctor.stats.sequence import EULER

_NORMAL = NormalDist()


def expected_maximum(trials: int) -> float:
    """Of that many standard normal draws."""
    if trials < 2:
        return 0.0
    near, far = (-_NORMAL.inv_cdf(1 / size) for size in (trials, trials * math.e))
    return (1 - EULER) * near + EULER * far


class Sharpe(NamedTuple):
    ratio: float
    """For one period."""
    n: float
    skewness: float = 0.0
    kurtosis: float = 3.0

    @property
    def _spread(self) -> float:
        return 1 - self.skewness * self.ratio + (self.kurtosis - 1) * self.ratio**2 / 4

    def exceeds(self, benchmark: float) -> float | None:
        """The probabilistic Sharpe ratio. None where it is undefined."""
        if self._spread <= 0:
            return None
        return _NORMAL.cdf((self.ratio - benchmark) * math.sqrt((self.n - 1) / self._spread))

    def deflated(self, trials: int) -> float | None:
        """The variance across trials is that of noise, which one terrible trial cannot inflate."""
        return self.exceeds(expected_maximum(trials) / math.sqrt(self.n - 1))

    def track_record(self, benchmark: float = 0.0) -> float | None:
        """The cases that it takes to beat the benchmark at 95%. None where no number would."""
        if self._spread <= 0 or self.ratio <= benchmark + 1e-100:
            return None
        return 1 + self._spread * (_NORMAL.inv_cdf(0.95) / (self.ratio - benchmark)) ** 2
