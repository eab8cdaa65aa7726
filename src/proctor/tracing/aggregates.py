"""Plain aggregates of groups of records that have one shape and differ in some segments."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

GROUP_LIMIT = 300_000
"""Groups times their keys, for one shape. The coarsest groupings come first."""


@dataclass(frozen=True)
class Grouping:
    addresses: Integers
    """One row for each group: the address of its first member."""
    across: tuple[int, ...]
    """The positions in which the members differ."""
    stats: Floats
    """Group by key by statistic, in the order of `segments.STATS` without the first."""


def groupings(addresses: Integers, values: Floats, varying: list[int]) -> Iterator[Grouping]:
    """`values` has a row for each address and a column for each key; NaN is a gap."""
    sizes = sorted({0, 1, 2, 3, len(varying) - 2, len(varying) - 1} & set(range(len(varying))))
    budget = GROUP_LIMIT
    kept_sets = [kept for size in sizes for kept in combinations(varying[:8], size)][:64]
    for kept in kept_sets:
        group = np.zeros(len(addresses), dtype=np.int64)
        for position in kept:
            group = np.unique(
                group * (addresses[:, position].max() + 1) + addresses[:, position],
                return_inverse=True,
            )[1]
        counts = np.bincount(group)
        cost = int((counts > 1).sum()) * values.shape[1]
        if 0 < cost <= budget:
            budget -= cost
            across = tuple(position for position in varying if position not in kept)
            order = np.argsort(group, kind="stable")
            starts = np.cumsum(counts) - counts
            for size in np.unique(counts[counts > 1]):
                members = order[starts[counts == size][:, None] + np.arange(size)]
                yield Grouping(addresses[members[:, 0]], across, _statistics(values[members]))


def extremes(
    addresses: Integers, values: Floats, along: int
) -> Iterator[tuple[str, Integers, Floats]]:
    """The highest and lowest value of each series that runs along one position."""
    series, group = np.unique(np.delete(addresses, along, axis=1), axis=0, return_inverse=True)
    if 1 < len(series) <= len(addresses) // 3:
        for name, pick in (("max", np.fmax), ("min", np.fmin)):
            found = np.full((len(series), values.shape[1]), np.nan)
            pick.at(found, group.ravel(), values)
            yield name, series, found


def _statistics(values: Floats) -> Floats:
    """From group by member by key. A missing value is left out, and is never zero."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        count = (~np.isnan(values)).sum(axis=1)
        middle = np.stack([(count - 1) // 2, count // 2], axis=1).clip(0)
        median = np.take_along_axis(np.sort(values, axis=1), middle, axis=1).mean(axis=1)
        sd0 = np.nanstd(values, axis=1)
        sd, root = sd0 * np.sqrt(count / (count - 1)), np.sqrt(count)
        stats = np.stack(
            [np.nanmean(values, axis=1), median, count, sd, sd / root, sd0, sd0 / root], axis=2
        )
    stats[count < 2] = np.nan
    return stats
