"""proctor's tail probabilities, held against SciPy's."""

import itertools
import math

import pytest
from scipy import stats

from proctor.stats.distributions import noncentral_t_probability, p_value, t_probability, t_quantile

FREEDOM = (0.7, 1, 2, 3.7, 11, 99, 399, 401, 5000, 1e6)
STATISTICS = (0, 1e-9, 0.01, 0.5, 1, 1.7, 1.96, 3, 8, 30, 400, 5100, 1e6, math.inf)


def close(value, digits=9):
    return pytest.approx(value, rel=10**-digits, abs=1e-290)


def test_tails():
    for x, a in itertools.product(STATISTICS, FREEDOM):
        assert t_probability(-x, a) == close(stats.t.cdf(-x, a))
        assert t_probability(x, a) == close(stats.t.cdf(x, a))
        assert p_value("chi2", x, [a]) == close(stats.chi2.sf(x, a), 8)
        for b in FREEDOM:
            assert p_value("F", x, [a, b]) == close(stats.f.sf(x, a, b), 8)


def test_quantiles():
    for p, freedom in itertools.product((1e-12, 0.001, 0.3, 0.5, 0.9, 0.975, 0.999999), FREEDOM):
        assert t_quantile(p, freedom) == close(stats.t.ppf(p, freedom))


def test_the_noncentral_t():
    for x, freedom, shift in itertools.product((-1, 1.7, 4, 30), FREEDOM, (-2, 0, 2.5, 28)):
        if not math.isnan(true := stats.nct.cdf(x, freedom, shift)):
            assert noncentral_t_probability(x, freedom, shift) == pytest.approx(true, abs=1e-7)


def test_what_is_not_defined_is_nan():
    assert all(
        map(math.isnan, (p_value("t", 1, [0]), p_value("F", math.nan, [1, 2]), t_quantile(0.9, 0)))
    )
