"""Rows and columns that a table computes from its own cells. One formula must serve the line."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice, permutations, product
from statistics import fmean
from typing import NamedTuple

from proctor.tracing.arithmetic import FORMULAS, Operation, compute, operand
from proctor.tracing.grid import Entry
from proctor.tracing.model import Trace

NEAR = 12  # lines that may hold operands
Position = tuple[int, int]
_POOLS: dict[str, Callable[[list[float]], float]] = {"mean": fmean, "sum": sum}
_OPERATIONS: tuple[Operation, ...] = ("difference", "relative", "points", "ratio", "share")


class _Cell(NamedTuple):
    """An operand: its line, and where in that line it stands for a given cell."""

    line: Position
    at: Position | str = "level"
    """A fixed position; or `level` with the cell, `previous` to it, or `first` of its group."""


class _Formula(NamedTuple):
    operation: str
    cells: tuple[_Cell, ...]
    sign: int = 1


class Lines:
    """The columns of a table; or its rows, read as the columns of the table turned over."""

    def __init__(
        self, entries: Sequence[Entry], traces: Mapping[Entry, Trace], *, turned: bool
    ) -> None:
        self.turned = turned
        self.operands = {self._place(entry): operand(traces[entry]) for entry in entries}
        self.positions = sorted({along for along, _ in self.operands})
        self.previous = dict(zip(self.positions[1:], self.positions, strict=False))
        self.first: dict[object, Position] = {}
        for entry in entries:
            self.first.setdefault(self._group(entry), self._place(entry)[0])

    def _place(self, entry: Entry) -> tuple[Position, Position]:
        """Its position along its line, and that line."""
        row = (entry.row, 0)
        return (entry.column, row) if self.turned else (row, entry.column)

    def _group(self, entry: Entry) -> object:
        return (
            (*entry.column_labels[:-1],) if self.turned else (entry.block, *entry.row_labels[:-1])
        )

    def explain(self, line: Sequence[Entry]) -> Iterator[Trace]:
        sample = line[:12]
        best, most = None, (len(sample) - (line[0].number.digits > 2)) // 2
        for formula in self._formulas(self._place(line[0])[1]):
            misses = (e for e in sample if _fitting(e, self._apply(formula, e)[1]) is None)
            count = len(sample) - len(list(islice(misses, len(sample) - most)))
            if count > most:
                best, most = formula, count
                if count == len(sample):
                    break
        for entry in line:
            text, values = self._apply(best, entry) if best else ("", [])
            if (value := _fitting(entry, values)) is not None:
                yield Trace(entry.number, "derived", source=text, expected=value)
            elif values:
                yield Trace(entry.number, "mismatch", source=text, expected=values[0])

    def _formulas(self, own: Position) -> Iterator[_Formula]:
        lines = {line for _, line in self.operands} - {own}
        others = sorted(sorted(lines, key=lambda line: abs(line[0] - own[0]))[:NEAR])
        before = [line for line in others if line < own]
        groups = [before[start::step] for start in range(len(before)) for step in (1, 2, 3)]
        for group, pool in product((*groups, others[len(before) :]), _POOLS):
            if len(group) > 1:
                yield _Formula(pool, tuple(map(_Cell, group)))
        references: list[Position | str] = [
            *self.positions[:NEAR],
            self.positions[-1],
            "previous",
            "first",
        ]
        pairs = [(_Cell(old), _Cell(new)) for old, new in permutations(others, 2)]
        for line, reference in product(others, references):
            pairs += [(_Cell(line, reference), _Cell(line)), (_Cell(line), _Cell(line, reference))]
        for operation, sign, pair in product(_OPERATIONS, (1, -1), pairs):
            if sign > 0 or operation == "relative":
                yield _Formula(operation, pair, sign)

    def _apply(self, formula: _Formula, entry: Entry) -> tuple[str, list[float]]:
        """As text, and its value from the printed and from the recorded operands."""
        along = self._place(entry)[0]
        named = {
            "level": along,
            "previous": self.previous.get(along, along),
            "first": self.first[self._group(entry)],
        }
        places = ((named[at] if isinstance(at, str) else at, line) for line, at in formula.cells)
        operands = [self.operands[place] for place in places if place in self.operands]
        if len(operands) < 2:
            return "", []
        if pool := _POOLS.get(formula.operation):
            text = f"{formula.operation}({', '.join(o.text for o in operands)})"
            return text, [pool([o.values[i] for o in operands]) for i in (0, -1)]
        operation, (old, new) = _OPERATIONS[_OPERATIONS.index(formula.operation)], operands
        values = (compute(operation, old.values[i], new.values[i]) for i in (0, -1))
        text = FORMULAS[operation].format(old=old.text, new=new.text)
        return "-" * (formula.sign < 0) + text, [formula.sign * v for v in values if v is not None]


def _fitting(entry: Entry, values: list[float]) -> float | None:
    """An arrow beside an unsigned number stands for its sign."""
    number = entry.number
    arrow = not number.signed and any(sign in number.passage.text for sign in "↑↓▲▼")
    return next((value for value in values if number.fits(abs(value) if arrow else value)), None)
