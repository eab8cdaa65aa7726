"""The built-in statistics, held against SciPy's."""

import json
import random

import numpy as np
import pytest
from scipy import stats

from proctor.stats.comparisons import holm

DRAW = random.Random(7)
VALUES = {
    (arm, size): [DRAW.lognormvariate(shift, 0.3) for _ in range(9)]
    for arm, shift in (("a", 0.4), ("b", 0))
    for size in (10, 20)
}
ROWS = "arm,size,seed,y\n" + "".join(
    f"{arm},{size},{seed},{y!r}\n"
    for (arm, size), ys in VALUES.items()
    for seed, y in enumerate(ys)
)
GRID = {"seeds": list(range(9)), "arms": ["a", "b"], "conditions": {"size": [10, 20]}}


def estimate(folder, comparisons, rows=ROWS, grid=GRID, metric="y", name="rows.csv", code=0):
    folder.write(name, rows)
    listed = [
        {"id": f"c{i}", "metric": metric, "arm": "a", "baseline": "b", **c}
        for i, c in enumerate(comparisons)
    ]
    folder.write(
        "p.json",
        {
            "grid": grid,
            "outcomes": {metric: "higher"},
            "comparisons": listed,
            "stopping_rule": "Once.",
        },
    )
    artifacts = {
        "p": {"path": "p.json", "live": True},
        "r": {"path": name, "live": True},
        "e": {"path": "e.json"},
    }
    folder.define(
        artifacts,
        {
            "s": {
                "use": {"statistics": {"protocol": "p", "results": "r"}},
                "needs": ["p", "r"],
                "produces": ["e"],
            }
        },
    ).expect(0)
    result = folder("next", "--execute").expect(code)
    return result if code else json.loads(folder.read("e.json"))["comparisons"]


@pytest.mark.parametrize("paired", [True, False])
def test_estimates_intervals_and_p_values_are_scipys(folder, paired):
    scales = [
        ({}, lambda y: y, lambda d: d),
        ({"scale": "ratio"}, np.log, np.exp),
        ({"scale": "log_ratio", "log": "log2"}, np.log2, lambda d: d),
    ]
    cases = [(sizes, *scale) for sizes in ([10], [10, 20]) for scale in scales]
    found = estimate(
        folder,
        [
            {"where": {"size": sizes}, "paired": paired, "level": 0.9, **options}
            for sizes, options, _, _ in cases
        ],
    )
    for ours, (sizes, _, there, back) in zip(found, cases, strict=True):
        a, b = (
            np.mean([there(np.array(VALUES[arm, size])) for size in sizes], axis=0) for arm in "ab"
        )
        test = stats.ttest_rel(a, b) if paired else stats.ttest_ind(a, b, equal_var=False)
        expected = [
            *map(back, (a.mean() - b.mean(), *test.confidence_interval(0.9))),
            test.pvalue,
            9,
        ]
        assert [ours[key] for key in ("estimate", "ci_low", "ci_high", "p", "n")] == pytest.approx(
            expected, rel=1e-9
        )
    assert [e["p_adjusted"] for e in found] == pytest.approx(holm([e["p"] for e in found]))


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.5]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.5])


def test_the_smallest_effect_and_the_direction_name_the_result(folder):
    found = estimate(
        folder, [{}, {"arm": "b", "baseline": "a"}, {"smallest_effect": 5}, {"level": 0.999999999}]
    )
    assert [e["result"] for e in found] == ["better", "worse", "equivalent", "inconclusive"]


@pytest.mark.parametrize(
    ("seeds", "step", "why"), [(9, 0, "do not vary"), (3, 0.1, "fewer than 5")]
)
def test_constant_or_too_few_cases_are_not_tested(folder, seeds, step, why):
    rows = "arm,seed,y\n" + "".join(
        f"a,{s},{5.1 + s + step * s}\nb,{s},{s}\n" for s in range(seeds)
    )
    [found] = estimate(folder, [{}], rows, {"seeds": list(range(seeds)), "arms": ["a", "b"]})
    assert (found["p"], found["result"]) == (1, "inconclusive")
    assert why in found["note"]


def test_a_ratio_of_values_that_are_not_positive_is_rejected(folder):
    estimate(folder, [{"scale": "ratio"}], ROWS.replace("a,10,0,", "a,10,0,-"), code=1).expect(
        1, "rows.csv"
    )
