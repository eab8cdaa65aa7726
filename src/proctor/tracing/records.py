"""Result files flattened into records: an address, and the numbers kept under it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from proctor.files.cells import read_number
from proctor.files.text import label
from proctor.tracing.segments import REPLICATES, STEPS, Segments, Slot
from proctor.tracing.words import MEASURES, WEAK, stems

Address = tuple[int, ...]
Record = tuple[Address, dict[int, float]]

_SERIAL = re.compile(r"(.*(?:[_-]|seed|fold|[_-]s))(\d{1,4}\.\w+)", re.I)
_SEEDED = re.compile(
    r"(.+[_-](?=s\d|seed|fold|rep|trial))((?:s|seed|fold|rep|trial)[_=-]?\d{1,10})", re.I
)
_QUANTITY = re.compile(
    r"([^\s%±]+)\s?%?\s?(?:m?s|[kMG]i?B|dB|x)?(?:\s*(?:±|\+/-)\s*([^\s%]+)\s?%?)?"
)
_NAMING = frozenset(
    [
        "name",
        "model",
        "method",
        "algorithm",
        "approach",
        "variant",
        "arm",
        "dataset",
        "task",
        "label",
        "condition",
    ]
)
_LEAF = Slot("leaf")


def _split(slot: Slot, name: str) -> list[tuple[Slot, str]]:
    """`adamw_seed2` is one repeat of `adamw`."""
    if seeded := _SEEDED.fullmatch(name):
        return [
            (Slot("stem", f"{slot.kind} {slot.name}"), seeded[1]),
            (Slot("serial", slot.kind), seeded[2]),
        ]
    return [(slot, name)]


def as_number(value: Any) -> float | None:
    """Numbers are also saved as text, with a percent sign or a unit."""
    if type(value) in (int, float):
        return float(value) if abs(value) < 1e300 else None
    if (
        isinstance(value, str)
        and len(value) < 60
        and (quantity := _QUANTITY.fullmatch(value.strip()))
    ):
        number = read_number(quantity[1], ".")
        return as_number(read_number(quantity[1], ",") if number is None else number)
    return None


@dataclass
class Flattener:
    segments: Segments
    _leaves: dict[str, int] = field(default_factory=dict)
    _named: list[tuple[Address, str]] = field(default_factory=list)

    def file(self, name: str, value: Any) -> Iterator[Record]:
        *folders, base = name.split("/")
        parts = [
            part
            for depth, folder in enumerate(folders)
            for part in _split(Slot("folder", str(depth)), folder)
        ]
        if serial := _SERIAL.fullmatch(base):  # scores_seed3.json is one of several repeats
            parts += [(Slot("stem"), serial[1]), (Slot("serial"), serial[2])]
        else:
            parts.append((Slot("file"), base))
        address = tuple(self.segments.number(*part) for part in parts)
        yield from self._value(address, value if isinstance(value, dict | list) else {"": value}, 0)

    def name_places(self) -> None:
        """`{"model": "ridge"}` in a file gives that name to the file, or else to its folder."""
        users = Counter(segment for address in {a for a, _ in self._named} for segment in address)
        for address, name in self._named:
            if (own := next((s for s in reversed(address) if users[s] == 1), None)) is not None:
                self.segments.other_names[own].add(name)

    def _value(self, address: Address, value: Any, depth: int) -> Iterator[Record]:
        if isinstance(value, dict):
            self._named += [
                (address, text)
                for key, text in value.items()
                if isinstance(text, str)
                and len(text) < 80
                and _NAMING.intersection(stems(key)[-1:])
            ]
            yield from self._mapping(address, value, depth)
        elif isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
            yield from self._rows(address, value, depth)
        elif isinstance(value, list):
            yield from self._series(address, {"": value}, depth)
            for index, item in enumerate(value):
                if isinstance(item, dict | list):
                    place = self.segments.number(Slot("index", str(depth)), str(index))
                    yield from self._value((*address, place), item, depth + 1)

    def _mapping(
        self, address: Address, mapping: dict[str, Any], depth: int, skip: Sequence[str] = ()
    ) -> Iterator[Record]:
        number, leaves, series, nested = self.segments.number, {}, {}, []
        for key, value in mapping.items():
            if key in skip:
                continue
            if type(value) is float:
                leaves[
                    self._leaves.get(key) or self._leaves.setdefault(key, number(_LEAF, key))
                ] = value
            elif isinstance(value, list) and not any(
                isinstance(item, dict | list) for item in value
            ):
                series[key] = value
            elif isinstance(value, dict | list):
                nested.append(key)
            elif (read := as_number(value)) is not None:
                leaves[number(_LEAF, key)] = read
                if (
                    isinstance(value, str)
                    and (spread := as_number(re.split(r"±|\+/-|$", value)[1])) is not None
                ):
                    leaves[number(_LEAF, f"{key} ± spread")] = spread
        if leaves:
            yield address, leaves
        yield from self._series(address, series, depth)
        for key in nested:
            place = (number(*part) for part in _split(Slot("key", str(depth)), key))
            yield from self._value((*address, *place), mapping[key], depth + 1)

    def _series(
        self, address: Address, lists: dict[str, list[Any]], depth: int
    ) -> Iterator[Record]:
        """Lists of numbers that stand side by side. A list of text beside them names the items."""
        if not lists:
            return
        number = self.segments.number
        texts = (
            v
            for v in lists.values()
            if v and all(isinstance(x, str) and as_number(x) is None for x in v)
        )
        labels = next(
            (text for text in texts if sum(len(v) == len(text) for v in lists.values()) > 1), []
        )
        slot = Slot("item", f"named {labels}" if labels else "")
        keys = [number(_LEAF, key) for key in lists]
        for index, items in enumerate(zip_longest(*lists.values())):
            read = ((key, as_number(item)) for key, item in zip(keys, items, strict=True))
            if leaves := {key: value for key, value in read if value is not None}:
                item = number(slot, str(index))
                if index < len(labels):
                    self.segments.other_names[item].add(labels[index])
                yield (*address, item), leaves

    def _rows(self, address: Address, rows: list[dict[str, Any]], depth: int) -> Iterator[Record]:
        number = self.segments.number
        factors, twins, distinct = _factors(rows)
        slots = [(column, Slot("field", column)) for column in factors]
        seen: Counter[Address] = Counter()
        for row in rows:
            own = tuple(number(slot, field_text(row.get(column))) for column, slot in slots)
            for twin, column in twins.items():
                self.segments.other_names[own[factors.index(column)]].add(field_text(row.get(twin)))
            if not distinct:
                seen[own] += 1
                own = (*own, number(Slot("index", str(depth)), str(seen[own] - 1)))
            yield from self._mapping((*address, *own), row, depth + 1, skip=factors)


def field_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    return " ".join(text.split())


def _factors(rows: list[dict[str, Any]]) -> tuple[list[str], dict[str, str], bool]:
    """The columns that tell rows apart, others that only rename one, and whether they suffice."""
    ranked: list[tuple[int, int, str, list[Any]]] = []
    for position, column in enumerate(dict.fromkeys(key for row in rows[:1000] for key in row)):
        cells = [row.get(column) for row in rows]
        if not any(isinstance(cell, dict | list) for cell in cells):
            if any(isinstance(cell, str) for cell in cells[:1000]):
                _unify_spellings(rows, column, cells)
            kinds = len(set(cells))
            if (rank := _rank(column, cells, kinds, position)) is not None:
                ranked.append((rank, kinds, column, cells))
    factors: list[str] = []
    twins: dict[str, str] = {}
    groups, count, alone = [0] * len(rows), 1, dict[int, str]()
    for rank, kinds, column, cells in sorted(ranked, key=lambda entry: entry[:2]):
        numbering: dict[tuple[int, Any], int] = {}
        finer = [
            numbering.setdefault(pair, len(numbering)) for pair in zip(groups, cells, strict=True)
        ]
        if len(numbering) > count or (rank == 0 and (not factors or kinds < count)):
            factors.append(column)
            groups, count, alone[kinds] = finer, len(numbering), column
        elif rank in (0, 2) and isinstance(cells[0], str) and kinds == count and kinds in alone:
            twins[column] = alone[kinds]
    return factors, twins, count == len(rows)


def _unify_spellings(rows: list[dict[str, Any]], column: str, cells: list[Any]) -> None:
    """`Ridge ` in one row is the `ridge` of the others."""
    first: dict[str, str] = {}
    texts = (cell for cell, _ in Counter(cells).most_common() if isinstance(cell, str))
    spelled = {text: first.setdefault(label(text), text) for text in texts}
    if len(first) < len(spelled):
        for index, (row, cell) in enumerate(zip(rows, cells, strict=True)):
            row[column] = cells[index] = spelled.get(cell, cell)


def _rank(column: str, cells: list[Any], kinds: int, position: int) -> int | None:
    """Text first, then numbers that were set and not measured, then what differs in every row."""
    present = [cell for cell in cells[:1000] if cell is not None]
    if len(present) * 2 < min(len(cells), 1000):  # remarks on a few rows tell no rows apart
        return None
    named = set(stems(column))
    if sum(as_number(cell) is None for cell in present) * 2 > len(present):
        if any(len(str(cell)) > 120 for cell in present) or (
            isinstance(present[0], bool) and kinds == 1
        ):
            return None
        unique = kinds == len(cells) > 1
        return 3 if isinstance(present[0], bool) else 2 if unique else 0
    if kinds > 1 and named - {"id", "index"} <= REPLICATES | STEPS | {"run", "random"}:
        return 1
    if named & (WEAK - {"data", "model", "per", "of"}) or MEASURES & named:
        return None
    counts = set(Counter(cells).values())
    tidy = all(
        len(f"{as_number(cell) or 0:.6g}".strip("-0.").replace(".", "")) <= 4 for cell in present
    )
    balanced = 1 < kinds < len(cells) and len(counts) == 1
    return 1 if tidy and (balanced or (position == 0 and 1 < kinds <= 1000)) else None
