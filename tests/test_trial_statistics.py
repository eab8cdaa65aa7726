"""The statistics of trials, against published and independently computed values."""

import math

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import signal, special, stats

from proctor.stats import sequence
from proctor.stats.deflation import Sharpe, expected_maximum
from proctor.stats.mean_test import mean_test
from proctor.stats.power import power, shrinkage
from proctor.stats.resampling import block_length, resamples
from proctor.stats.selection import confidence_p, overfitting


def autoregress(shocks, rho):
    return signal.lfilter([1], [1, -rho], shocks)


M = 2147483647
Z = special.ndtri([12345 * pow(48271, t, M) % M / M for t in range(1, 1251)])
A, B = Z[:250] + 0.2, autoregress(Z[:250], 0.5) + 0.3
C = autoregress(1 - Z[:250] ** 2, 0.9) + 1
X = Z.reshape(5, 250).T
Y = X + np.array([0, 0, 0, 0, 0.3])
P = [0.001, 0.2, 0.004, 0.008, 0.03, 0.0001]


@pytest.mark.parametrize(
    ("scores", "mean", "error", "freedom", "p", "bound", "block"),
    [
        (A, 0.225161, 0.044384, 14.1509, 8.22162e-5, 0.147046, 2.262927),
        (B, 0.350513, 0.088827, 12.9720, 8.40356e-4, 0.193180, 6.269599),
        (C, 1.390442, 0.888990, 7.1430, 0.101252, -0.538334, 15.255994),
    ],
)
def test_ordered_scores(scores, mean, error, freedom, p, bound, block):
    found = mean_test(scores, "ordered")
    assert (found.mean, found.error, found.lower_bound) == approx((mean, error, bound), abs=5e-7)
    assert (found.freedom, found.p) == (approx(freedom, abs=5e-5), approx(p, rel=5e-6))
    assert block_length(scores) == approx(block, abs=5e-7)
    assert mean_test(scores * 1e200, "ordered").p == approx(found.p)


def test_independent_scores():
    found = mean_test([0.8, 1.1, -0.3, 0.6, 1.4, 0.2, 0.9, 0.5], "independent")
    assert (found.mean / found.error, found.skewness, found.p, found.lower_bound) == approx(
        (3.456804, -0.426380, 0.012065, 0.247233), abs=5e-7
    )
    assert "symmetric" in found.note


@pytest.mark.parametrize(
    ("scores", "cases", "why"),
    [
        ([0.1] * 50, "independent", "do not vary"),
        ([0.3, 0.1 + 0.2] * 25, "ordered", "do not vary"),
        ([1, 2, 3, 4], "independent", "fewer than 5"),
        (range(1, 20), "ordered", "fewer than 20"),
        ([], "ordered", "fewer than 20"),
    ],
)
def test_what_cannot_be_tested_has_a_p_of_one(scores, cases, why):
    found = mean_test(list(scores), cases)
    assert (found.p, found.lower_bound, why in found.note) == (1, None, True)


@pytest.mark.parametrize("rho", [0, 0.5, 0.9])
def test_noise_is_rejected_about_one_time_in_twenty(rho, thorough):
    series, low, high = (4000, 0.033, 0.06) if thorough else (1000, 0.025, 0.07)
    noise = autoregress(np.random.default_rng(1).standard_normal((series, 350)), rho)[:, 100:]
    assert low < np.mean([mean_test(row, "ordered").p <= 0.05 for row in noise]) < high


def test_the_bootstrap_has_the_variance_that_theory_gives():
    assert np.std([B[rows].mean() for rows in resamples(250, 6, 8000)]) == approx(
        0.093733, abs=0.002
    )


def test_deflation():
    assert [expected_maximum(n) for n in (1, 2, 10, 100)] == approx(
        [0, 0.519755, 1.574598, 2.530603], abs=5e-7
    )
    # The examples of Bailey and López de Prado (2014, 2012).
    for trials, skewness, kurtosis, wanted in (
        (100, -3, 10, 0.9004),
        (46, -3, 10, 0.9505),
        (88, 0, 3, 0.9505),
    ):
        benchmark = math.sqrt(0.5 / 250) * expected_maximum(trials)
        assert Sharpe(2.5 / 250**0.5, 1250, skewness, kurtosis).exceeds(benchmark) == approx(
            wanted, abs=5e-5
        )
    assert Sharpe(0.458, 24, -2.448, 10.164).exceeds(0) == approx(0.913, abs=5e-4)
    years = [Sharpe(2 / f**0.5, 0).track_record(1 / f**0.5) / f for f in (252, 52, 12)]
    assert years == approx([2.73, 2.83, 3.24], abs=0.005)
    assert Sharpe(2 / 12**0.5, 0, -0.72, 5.78).track_record(1 / 12**0.5) == approx(
        59.8951, abs=5e-5
    )
    a, b = (mean_test(scores, "ordered") for scores in (A, B))
    assert (a.sharpe, b.sharpe) == approx((0.231184, 0.325003), abs=5e-7)
    assert b.effective_n == approx(147.4153, abs=5e-5)
    deflated = [
        Sharpe(t.sharpe, n, t.skewness, t.kurtosis).deflated(10)
        for t, n in ((a, 250), (b, 250), (b, b.effective_n))
    ]
    assert deflated == approx([0.980777, 0.999809, 0.990778], abs=5e-7)


def test_levels():
    levels = []
    for turn in range(1, 7):
        found = sum(p <= level for p, level in zip(P, levels, strict=False))
        levels.append(sequence.level("lond", 0.05, 10, turn, found))
    assert levels == approx(
        [0.005, 0.00666667, 0.00545455, 0.0072, 0.00656934, 0.00612245], abs=5e-9
    )
    for budget in (None, 7):
        assert (
            0.0499
            < sum(sequence.level("spending", 0.05, budget, t, 3) for t in range(1, 999))
            < 0.05 + 1e-12
        )


def test_benjamini_yekutieli():
    assert sequence.benjamini_yekutieli(P, 6) == approx(
        [0.00735, 0.49, 0.0196, 0.0294, 0.0882, 0.00147]
    )
    padded = stats.false_discovery_control([*P, *[1] * 294], method="by")[:6]
    assert sequence.benjamini_yekutieli(P, 300) == approx(padded)


def test_choosing_among_runs():
    assert (overfitting(X), overfitting(Y)) == approx((0.476190, 0), abs=5e-7)
    assert confidence_p(X, ordered=False, draws=20000) == approx(
        [0.83, 1, 0.31, 0.83, 0.86], abs=0.015
    )
    twice = np.column_stack([Y, Y[:, 4]])
    assert [p >= 0.05 for p in confidence_p(twice, ordered=True)] == [False] * 4 + [True] * 2


def test_power():
    shrunk = shrinkage([2.5, -0.5, 1, 3, 0.2])
    assert (shrunk, power(3 * shrunk, 14, 0.05), power(3 * shrunk, 14, 0.001)) == approx(
        (0.818622, 0.754816, 0.151064), abs=5e-7
    )
