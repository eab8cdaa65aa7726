"""Geometry for the templates: the workflow's arrows, and intervals on a shared scale."""

import math
from dataclasses import dataclass

from proctor.render.workflow import Diagram, lanes

ROW, HEIGHT, WIDTH, LANE = 54, 40, 268, 12


class Layout:
    """A row for each unit and gate. Work skips ahead on the left, and returns on the right."""

    row, box_height, box_width = ROW, HEIGHT, WIDTH

    def __init__(self, drawn: Diagram) -> None:
        self.boxes = drawn.boxes
        skips = [(start, end) for start, end in drawn.edges if end > start + 1]
        left = lanes(skips)
        right = lanes([(min(back.routes), back.row) for back in drawn.returns])
        self.x = 6 + LANE * max(left, default=0)
        edge, middle = self.x + WIDTH, self.x + WIDTH // 2
        self.width, self.height = (
            edge + 36 + LANE * max(right, default=0),
            ROW * len(self.boxes) - 10,
        )
        self.forward = [
            f"M{middle} {self.y(start) + HEIGHT}V{self.y(end)}"
            for start, end in drawn.edges
            if end == start + 1
        ] + [
            f"M{self.x} {self.y(start) + 26}H{self.x - LANE * lane}V{self.y(end) + 14}H{self.x}"
            for (start, end), lane in zip(skips, left, strict=True)
        ]
        self.back = [
            (
                back,
                [
                    f"M{edge} "
                    f"{self.y(back.row) + 26}H{edge + 20 + LANE * lane}V{self.y(row) + 20}H{edge}"
                    for row in back.routes
                ],
            )
            for back, lane in zip(drawn.returns, right, strict=True)
        ]

    def y(self, row: int) -> int:
        return 2 + ROW * row


@dataclass(frozen=True)
class Scale:
    low: float
    high: float

    @classmethod
    def over(cls, *values: float | None) -> "Scale":
        known = [value for value in values if value is not None and math.isfinite(value)]
        margin = (max(known) - min(known)) * 0.08 or 1
        return cls(min(known) - margin, max(known) + margin)

    def at(self, value: float) -> str:
        return f"{100 * (value - self.low) / (self.high - self.low):.2f}%"

    @property
    def ticks(self) -> list[float]:
        rough = (self.high - self.low) / 5
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
        inner = (self.high - self.low) * 0.04
        first, last = math.ceil((self.low + inner) / step), math.floor((self.high - inner) / step)
        return [index * step for index in range(first, last + 1)]
