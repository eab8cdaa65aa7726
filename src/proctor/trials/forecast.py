"""Before a trial runs: how often noise would pass its criterion, and the power of its test."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from proctor.history.search import Search, Trial
from proctor.ledger.events import Measured
from proctor.stats.mean_test import FEWEST, Vector, cosines, mean_test
from proctor.stats.power import power, shrinkage
from proctor.stats.resampling import block_length, resamples
from proctor.trials.criteria import Criterion
from proctor.trials.judging import RECOMPUTED, recomputed

DRAWS, CASES, EFFECT = 1000, 100, 0.3
MOST_CASES = 20_000  # in one simulated run


@dataclass(frozen=True)
class Forecast:
    level: float
    """Also how often noise would be a discovery."""
    n: int
    effect: float
    """In standard deviations."""
    basis: str
    noise_pass: float
    effect_pass: float
    assumed: list[str]
    """Metrics that do not follow from the scores, and are taken to meet the criterion."""
    power: float
    cases_needed: int | None
    """For a power of 80%."""


def forecast(
    search: Search,
    criterion: Criterion,
    parent: Trial | None,
    scores: Sequence[float],
    n: int | None,
    effect: float | None,
) -> Forecast:
    """`scores` are the parent's. Without them the cases are drawn as standard normal."""
    assert search.plan
    cases, level = search.plan.cases, search.next_level
    tests = [t.judgement.scores for t in search.trials.values() if t.judgement]
    names = _aliases(search.plan.score, parent)
    usual = len(scores) or next((test.n for test in reversed(tests) if test.n), CASES)
    n = n or _enough(criterion, names, usual)
    model = mean_test(scores, cases)
    spread, efficiency, basis = 1.0, 1.0, "as assumed, on normal scores of standard deviation 1"
    if parent and model.error and model.sharpe is not None:
        spread = float(np.std(scores, ddof=1))
        efficiency = (spread / model.error) ** 2 / model.n
        factor = shrinkage([(test.mean or 0) / test.error for test in tests if test.error])
        shrunk = f"shrunk to {factor:.0%}" if factor < 1 else "unshrunk"
        basis = f"{'as assumed' if effect else shrunk}, on the scores of `{parent.id}`"
        effect = effect or factor * model.sharpe
    size = EFFECT if effect is None else effect

    def power_at(count: int) -> float:
        freedom = cosines(count) if cases == "ordered" else count - 1
        if model.freedom and count == model.n:
            return power(size * math.sqrt(count * efficiency), model.freedom, level)
        testable = count >= FEWEST[cases]
        return power(size * math.sqrt(count * efficiency), freedom, level) if testable else 0.0

    noise = _noise(np.asarray(scores if model.error else (), float), min(n, MOST_CASES), cases)
    # Beyond the cases that are simulated, the noise is scaled down as more of them would.
    calm = math.sqrt(min(n, MOST_CASES) / n)

    def passes(sample: Vector) -> bool:
        known = recomputed(Measured(**mean_test(sample, cases)._asdict())) | {"scores.n": n}
        known |= {name: known[meant] for name, meant in names.items() if meant in known}
        return criterion.value(known) is not False

    rates = [
        float(np.mean([passes(draw * calm + shift) for draw in noise]))
        for shift in (0, size * spread)
    ]
    steps = sorted({math.ceil(FEWEST[cases] * 1.03**step) for step in range(400)})
    simulated = {*names, *(f"scores.{key}" for key in RECOMPUTED)}
    return Forecast(
        level,
        n,
        size,
        basis,
        rates[0],
        rates[1],
        [name for name in criterion.metrics if name not in simulated],
        power_at(n),
        next((count for count in steps if power_at(count) >= 0.8), None),
    )


def _enough(criterion: Criterion, names: dict[str, str], usual: int) -> int:
    """Where the criterion asks for more cases than is usual, as many as it asks for."""
    counts = ["scores.n", *(name for name, meant in names.items() if meant == "scores.n")]
    asked = sorted(
        int(c) + more for c in criterion.constants if usual <= c < 1e9 for more in (0, 1)
    )
    fitting = (n for n in (usual, *asked) if criterion.value(dict.fromkeys(counts, n)) is not False)
    return next(fitting, usual)


def _aliases(score: str, parent: Trial | None) -> dict[str, str]:
    """The metrics that stand for a statistic of the scores: by name, or by the parent's value."""
    names = {key: f"scores.{key}" for key in RECOMPUTED} | {score: "scores.mean"}
    if parent and parent.judgement:
        statistics = recomputed(parent.judgement.scores)
        for name, value in parent.judgement.metrics.items():
            equal = (k for k, v in statistics.items() if v and math.isclose(v, value, rel_tol=1e-3))
            names.pop(name, None)
            if meant := next(equal, None):
                names[name] = meant
    return names


def _noise(scores: Vector, n: int, cases: str) -> list[Vector]:
    if not len(scores):
        return list(np.random.default_rng(0).standard_normal((DRAWS, n)))
    block = block_length(scores) if cases == "ordered" else 1
    centred = np.tile(scores - scores.mean(), -(-n // len(scores)))
    return [centred[rows[:n]] for rows in resamples(len(centred), block, DRAWS)]
