"""Every recorded value and plain aggregate, findable by its value and by its address.

A fact is a number into the arrays here. Its address is the segments of its record, its key, and
its statistic.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from proctor.tracing.aggregates import Flags, Floats, Integers, extremes, groupings
from proctor.tracing.records import Address, Flattener, Record
from proctor.tracing.results import Results
from proctor.tracing.segments import ANY, EXTREME, MEAN, PLAIN, STATS, Segments, Slot

DEEPEST = 16  # segments of a record that count towards its score
CANDIDATES = 50_000


class Facts:
    def __init__(self, results: Results) -> None:
        self.segments = Segments()
        self.records: list[Address] = []
        self.files = 0
        self._varying: list[frozenset[int]] = []
        self._parts: list[tuple[Integers, Integers, Integers, Floats]] = []
        shapes = self._read(results)
        self.recorded = sum(len(leaves) for rows in shapes.values() for _, leaves in rows)
        while shapes:
            self._add_shape(shapes.popitem()[1])
        empty = (np.zeros(0, np.int64),) * 3 + (np.zeros(0),)
        self.record, self.key, self.stat, self.value = map(
            np.concatenate, zip(empty, *self._parts, strict=True)
        )
        del self._parts
        self._starts = np.searchsorted(self.record, np.arange(len(self.records) + 1))
        self._by_value = np.argsort(self.value)
        self._sorted = self.value[self._by_value]
        self._numbers = {tuple(sorted(address)): n for n, address in enumerate(self.records)}
        self._weights = np.zeros(len(self.segments.all))
        width = min(DEEPEST, max(map(len, self.records), default=1))
        padded = (address[-width:] + (PLAIN,) * (width - len(address)) for address in self.records)
        self.matrix = np.fromiter(chain.from_iterable(padded), np.int32).reshape(-1, width)

    def _read(self, results: Results) -> dict[object, list[Record]]:
        """Records have one shape if they have the same slots, and begin with the same key."""
        flattener, segments = Flattener(self.segments), self.segments.all
        shapes: dict[object, list[Record]] = defaultdict(list)
        for name in results.names:
            used = False
            for address, leaves in flattener.file(name, results.read(name)):
                slots = tuple(segments[segment].slot for segment in address)
                in_table = next((i for i, s in enumerate(slots) if s.kind == "field"), None)
                shapes[slots, next(iter(leaves)) if in_table is None else None].append(
                    (address, leaves)
                )
                used = True
            self.files += used
        flattener.name_places()
        return dict(shapes)

    def _add_shape(self, rows: list[Record]) -> None:
        addresses = np.array([address for address, _ in rows], dtype=np.int64)
        varying = [int(i) for i in np.flatnonzero((addresses != addresses[0]).any(axis=0))]
        sizes = [len(leaves) for _, leaves in rows]
        keys = np.fromiter(chain.from_iterable(leaves for _, leaves in rows), np.int64)
        values = np.fromiter(chain.from_iterable(leaves.values() for _, leaves in rows), float)
        owners = np.repeat(np.arange(len(rows)), sizes)
        self._add(
            [address for address, _ in rows],
            varying,
            owners,
            keys,
            np.full(len(keys), PLAIN),
            values,
        )
        distinct, columns = np.unique(keys, return_inverse=True)
        if not varying or len(distinct) * len(rows) > 20 * len(values):  # the keys are not shared
            return
        table = np.full((len(rows), len(distinct)), np.nan)
        table[owners, columns] = values
        self._add_groups(addresses, table, distinct, varying)
        first = [self.segments[int(segment)] for segment in addresses[0]]
        steps = [position for position in varying if first[position].is_step]
        if steps and sum(first[position].is_repeat for position in varying) > 1:
            for name, series, best in extremes(addresses, table, steps[-1]):  # the mean best epoch
                mark = np.full((len(series), 1), self.segments.number(Slot("item", EXTREME), name))
                rest = [
                    position - (position > steps[-1])
                    for position in varying
                    if position != steps[-1]
                ]
                self._add_groups(np.hstack([series, mark]), best, distinct, rest)

    def _add_groups(
        self, addresses: Integers, table: Floats, distinct: Integers, varying: list[int]
    ) -> None:
        for grouping in groupings(addresses, table, varying):
            for position in grouping.across:
                member = self.segments[int(grouping.addresses[0, position])]
                slot = Slot(member.slot.kind, member.slot.name)
                grouping.addresses[:, position] = wildcard = self.segments.number(slot, ANY)
                self.segments[wildcard].is_repeat = member.is_repeat
            group, column, stat = np.nonzero(np.isfinite(grouping.stats))
            named = list(map(tuple, grouping.addresses.tolist()))
            self._add(
                named,
                varying,
                group,
                distinct[column],
                stat + MEAN,
                grouping.stats[group, column, stat],
            )

    def _add(self, addresses: list[Address], varying: list[int], *columns: NDArray[Any]) -> None:
        owners, keys, stats, values = columns
        self._parts.append((owners + len(self.records), keys, stats, values))
        self.records += addresses
        self._varying += [frozenset(varying)] * len(addresses)

    def address(self, fact: int) -> frozenset[int]:
        return frozenset(
            (*self.records[self.record[fact]], int(self.key[fact]), int(self.stat[fact]))
        )

    def path(self, fact: int) -> Address:
        """Its record's segments in order, and then its key."""
        return (*self.records[self.record[fact]], int(self.key[fact]))

    def choices(self, fact: int) -> list[int]:
        """The segments of its record that could have been others."""
        record = self.record[fact]
        return [self.records[record][position] for position in sorted(self._varying[record])]

    def neighbours(self, fact: int) -> range:
        """The facts of the same record."""
        record = self.record[fact]
        return range(self._starts[record], self._starts[record + 1])

    def at(self, address: Collection[int]) -> int | None:
        stats = [s for s in address if s < len(STATS)]
        keys = [s for s in address if self.segments[s].slot.kind == "leaf"]
        record = self._numbers.get(
            tuple(sorted(s for s in address if s not in stats and s not in keys))
        )
        if record is None or len(stats) != 1 or len(keys) != 1:
            return None
        start, end = self._starts[record : record + 2]
        found = np.flatnonzero(
            (self.key[start:end] == keys[0]) & (self.stat[start:end] == stats[0])
        )
        return int(start + found[0]) if len(found) else None

    def swapped(self, fact: int, old: Collection[int], new: Collection[int]) -> int | None:
        return self.at(self.address(fact).difference(old).union(new))

    def between(self, low: float, high: float) -> Integers:
        start, end = (
            np.searchsorted(self._sorted, low, "left"),
            np.searchsorted(self._sorted, high, "right"),
        )
        return self._by_value[start:end]

    def around(self, value: float, reach: int) -> Integers:
        middle = int(np.searchsorted(self._sorted, value))
        return self._by_value[max(0, middle - reach) : middle + reach]

    @cached_property
    def _usual(self) -> Floats:
        return np.sort(self.value[self.stat <= MEAN])

    def occupied(self, lows: Floats, highs: Floats) -> Flags:
        """For each interval, whether a recorded value or a mean lies in it."""
        return np.searchsorted(self._usual, highs, "right") > np.searchsorted(self._usual, lows)

    def scores(self, facts: Integers, weights: Mapping[int, float]) -> Floats:
        """For each fact, the sum of the weights of its segments."""
        chosen, table = list(weights), self._weights
        table[chosen] = list(weights.values())
        plain, table[PLAIN] = table[self.stat[facts]], 0.0  # PLAIN also pads the matrix
        total: Floats = (
            table[self.matrix[self.record[facts]]].sum(axis=1) + table[self.key[facts]] + plain
        )
        table[chosen] = 0.0
        return total

    @cached_property
    def _postings(self) -> tuple[Integers, Integers, Integers, Integers]:
        flat = self.matrix.ravel()
        by_segment, by_key = np.argsort(flat, kind="stable"), np.argsort(self.key, kind="stable")
        every = np.arange(len(self.segments.all) + 1)
        return (
            by_segment // self.matrix.shape[1],
            np.searchsorted(flat[by_segment], every),
            by_key,
            np.searchsorted(self.key[by_key], every),
        )

    def holding(self, segments: Collection[int]) -> Integers:
        """Facts that have one of these segments, the rarest first, up to a bounded number."""
        records, record_starts, keyed, key_starts = self._postings
        per_record = len(self.value) / max(len(self.records), 1)

        def size(s: int) -> float:
            return float(
                (record_starts[s + 1] - record_starts[s]) * per_record
                + key_starts[s + 1]
                - key_starts[s]
            )

        found, room = [np.zeros(0, np.int64)], float(CANDIDATES)
        for segment in sorted(segments, key=size):
            if size(segment) > room and len(found) > 1:
                break
            room -= size(segment)
            own = records[record_starts[segment] : record_starts[segment + 1]][-CANDIDATES:]
            counts = self._starts[own + 1] - self._starts[own]
            found.append(
                np.repeat(self._starts[own] - np.cumsum(counts) + counts, counts)
                + np.arange(counts.sum())
            )
            found.append(keyed[key_starts[segment] : key_starts[segment + 1]][-CANDIDATES:])
        return np.concatenate(found)

    def source(self, fact: int) -> str:
        """Its place, written as a `proctor:` comment takes it."""
        *record, key = (self.segments[segment] for segment in self.path(fact))
        items = [segment for segment in record if segment.slot.kind == "item"]
        parts = [
            *(s for s in record if s.slot.kind != "item"),
            *([key] if key.text else []),
            *items,
        ]
        place = "".join(segment.written for segment in parts)
        return f"{STATS[self.stat[fact]]}([{place}])" if self.stat[fact] else place
