"""The protocol's comparisons, computed from raw rows."""

import math
from collections import defaultdict
from statistics import fmean
from typing import Any

from proctor.errors import Unreadable
from proctor.research.documents import Comparison, Estimate, Result
from proctor.research.grid import Observed, spelled
from proctor.stats.comparisons import Difference, difference, holm

_LOGS = {
    "natural": 1.0,
    "log2": 1 / math.log(2),
    "log10": 1 / math.log(10),
    "decibel": 10 / math.log(10),
}


def rows_of(observed: Observed, comparison: Comparison, arm: str) -> dict[str, list[int]]:
    """For each seed, the rows of one arm that pass the comparison's filter and did not fail."""
    wanted = {
        c: [spelled(v) for v in (values if isinstance(values, list) else [values])]
        for c, values in comparison.where.items()
    }
    found: dict[str, list[int]] = defaultdict(list)
    for cell, rows in observed.cells.items():
        named = dict(zip(observed.axes, cell, strict=True))
        if cell[0] == spelled(arm) and all(named.get(c) in values for c, values in wanted.items()):
            found[cell[1]] += [
                row for row in rows if observed.value(row, comparison.metric) is not None
            ]
    # A seed that lost some of its conditions is no longer a case like the others.
    whole = max(map(len, found.values()), default=0)
    return {seed: rows for seed, rows in found.items() if len(rows) == whole > 0}


def _cases(observed: Observed, comparison: Comparison, arm: str) -> dict[str, float]:
    cases = {}
    for seed, rows in rows_of(observed, comparison, arm).items():
        values = [observed.value(row, comparison.metric) or 0.0 for row in rows]
        if comparison.scale != "difference" and min(values) <= 0:
            message = (
                f"`{comparison.id}` is a ratio, and `{comparison.metric}` is {min(values):g} here"
            )
            raise Unreadable(
                observed.rows.name,
                message,
                "Use a difference.",
                observed.rows.line(rows[:1]),
                "not-computable",
            )
        cases[seed] = fmean(values if comparison.scale == "difference" else map(math.log, values))
    return cases


def _compare(observed: Observed, comparison: Comparison) -> tuple[int, Difference]:
    arm, baseline = (
        _cases(observed, comparison, name) for name in (comparison.arm, comparison.baseline)
    )
    if comparison.paired:
        arm = {seed: value for seed, value in arm.items() if seed in baseline}
        baseline = {seed: baseline[seed] for seed in arm}
    if not arm or not baseline:
        message = f"no rows hold `{comparison.metric}` for both arms of `{comparison.id}`"
        raise Unreadable(
            observed.rows.name, message, "Run the protocol's grid.", None, "not-computable"
        )
    found = difference(
        list(arm.values()),
        list(baseline.values()),
        paired=comparison.paired,
        level=comparison.level,
    )

    def scaled(value: float) -> float:
        if comparison.scale == "ratio":
            return math.exp(min(value, 700))
        return value * (_LOGS[comparison.log] if comparison.scale == "log_ratio" else 1)

    low, high = (None if end is None else scaled(end) for end in (found.low, found.high))
    return min(len(arm), len(baseline)), found._replace(
        estimate=scaled(found.estimate), low=low, high=high
    )


def _result(
    comparison: Comparison, found: Difference, p: float, *, higher_is_better: bool
) -> Result:
    none, least = float(comparison.scale == "ratio"), comparison.smallest_effect or 0.0
    if found.note or found.low is None or found.high is None:
        return "inconclusive"
    if none - least < found.low and found.high < none + least:
        return "equivalent"
    if p > 1 - comparison.level:
        return "inconclusive"
    if abs(found.estimate - none) < least:
        return "negligible"
    return "better" if (found.estimate > none) == higher_is_better else "worse"


def compute_estimates(observed: Observed) -> list[Estimate]:
    protocol = observed.protocol
    compared = [_compare(observed, comparison) for comparison in protocol.comparisons]
    raw = [found.p for _, found in compared]
    adjusted = holm(raw) if protocol.correction == "holm" else raw
    return [
        Estimate(
            id=comparison.id,
            n=n,
            estimate=found.estimate,
            ci_low=found.low,
            ci_high=found.high,
            p=found.p,
            p_adjusted=p,
            result=_result(
                comparison,
                found,
                p,
                higher_is_better=protocol.outcomes.get(comparison.metric) == "higher",
            ),
            note=found.note,
        )
        for comparison, (n, found), p in zip(protocol.comparisons, compared, adjusted, strict=True)
    ]


def estimates_document(observed: Observed) -> dict[str, Any]:
    """Rounded to 12 digits, so that another platform's last bit makes no other file."""
    rows = (estimate.model_dump() for estimate in compute_estimates(observed))
    return {
        "comparisons": [
            {k: float(f"{v:.12g}") if isinstance(v, float) else v for k, v in row.items()}
            for row in rows
        ]
    }
