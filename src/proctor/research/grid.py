"""The rows that were observed, laid over the grid that was planned."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import Any

from proctor.errors import past_limit
from proctor.files.documents import Document
from proctor.files.text import label
from proctor.findings import Finding, counted, listed
from proctor.research.documents import Protocol

CELL_LIMIT = 5_000_000
Cell = tuple[str, ...]
_FINE = (
    "ok",
    "success",
    "succeeded",
    "done",
    "complete",
    "completed",
    "pass",
    "passed",
    "finished",
    "true",
    "0",
    "none",
    "",
)


def spelled(value: Any) -> str:
    """The protocol's `10` is a table's `10.0`, and its `Ridge` the table's `ridge`."""
    try:
        return f"{float(value):.15g}" if not isinstance(value, bool) else str(value).lower()
    except (TypeError, ValueError, OverflowError):
        return label(str(value))


class Observed:
    def __init__(self, protocol: Protocol, rows: Document) -> None:
        self.protocol, self.rows, grid = protocol, rows, protocol.grid
        axes: dict[str, Any] = {
            grid.arm_column: grid.arms,
            grid.seed_column: grid.seeds,
            **grid.conditions,
        }
        self.axes = {
            column: [spelled(value) for value in values] for column, values in axes.items()
        }
        if math.prod(map(len, self.axes.values())) > CELL_LIMIT:
            raise past_limit(rows.name, f"{CELL_LIMIT:,} planned runs")
        self.cells: dict[Cell, list[int]] = defaultdict(list)
        self._rows: list[dict[str, Any]] = []
        for index, row in enumerate(rows.value if isinstance(rows.value, list) else ()):
            self._rows.append(
                {key.casefold(): v for key, v in row.items()} if isinstance(row, dict) else {}
            )
            self.cells[tuple(spelled(self._rows[-1].get(c.casefold())) for c in self.axes)].append(
                index
            )

    def value(self, index: int, metric: str) -> float | None:
        """None for a run that failed, whatever number it left."""
        row = self._rows[index]
        value = row.get(metric.casefold())
        usable = isinstance(value, int | float) and spelled(row.get("status")) in _FINE
        return float(value) if usable and value is not None else None

    def faults(self) -> Iterator[Finding]:
        planned = dict.fromkeys(product(*self.axes.values()))
        failed = [
            c
            for c, rows in self.cells.items()
            if any(self.value(rows[0], m) is None for m in self.protocol.outcomes)
        ]
        kinds = {
            "no row": [cell for cell in planned if cell not in self.cells],
            "more than one row": [cell for cell, rows in self.cells.items() if len(rows) > 1],
            "a row, but no place in the protocol": [
                cell for cell in self.cells if cell not in planned
            ],
            "a row that lacks an outcome, or failed by a `status` other than ok": failed,
        }
        for what, cells in kinds.items():
            if cells:
                names = (
                    "(" + ", ".join(map("=".join, zip(self.axes, cell, strict=True))) + ")"
                    for cell in cells
                )
                allowed = cells is failed and len(failed) <= self.protocol.grid.allowed_failures
                yield Finding(
                    "grid-mismatch",
                    f"{counted(len(cells), 'cell')} with {what}, of {len(planned):,} planned: "
                    f"{listed(names, 12)}",
                    "" if allowed else "Make the code run every cell of the protocol's grid, once.",
                    "warning" if allowed else "error",
                    file=self.rows.name,
                    line=self.rows.line(self.cells[cells[0]][-1:])
                    if cells[0] in self.cells
                    else None,
                )
