"""Differences, ratios and relative changes of two values, and which way they point."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Literal, NamedTuple

from proctor.manuscript.numbers import Printed
from proctor.tracing import wording
from proctor.tracing.model import SOUND, Trace
from proctor.tracing.segments import STEPS
from proctor.tracing.words import HIGHER_IS_BETTER, LOWER_IS_BETTER

Operation = Literal["relative", "points", "difference", "ratio", "inverse", "share", "errors"]
FORMULAS: dict[Operation, str] = {
    "relative": "({new} - {old}) / {old}",
    "points": "100 * ({new} - {old})",
    "difference": "{new} - {old}",
    "ratio": "{new} / {old}",
    "inverse": "{old} / {new}",
    "share": "{new} / {old}",
    "errors": "({old} - {new}) / (1 - {old})",
}


class Operand(NamedTuple):
    text: str
    values: tuple[float, ...]
    """As printed and as recorded: papers compute from either."""
    right: float | None = None
    """What it should have been, where it is itself a mismatch."""


def operand(trace: Trace) -> Operand:
    number = trace.number
    recorded = (trace.expected,) if trace.expected is not None and trace.status in SOUND else ()
    right = trace.expected if trace.status == "mismatch" else None
    return Operand(number.text.rstrip("% "), (number.value, *recorded), right)


def compute(operation: Operation, old: float, new: float) -> float | None:
    top = 1 if max(old, new) <= 1 else 100
    match operation:
        case "difference":
            return new - old
        case "points" if max(abs(old), abs(new)) <= 1:
            return 100 * (new - old)
        case "relative" if old:
            return 100 * (new - old) / abs(old)
        case "ratio" if old:
            return new / old
        case "share" if old:
            return 100 * new / old
        case "inverse" if new:
            return old / new
        case "errors" if 0 <= old < top:
            return 100 * (old - new) / (top - old)
    return None


@dataclass(frozen=True)
class Claim:
    """A printed number, read as a comparison of two values."""

    number: Printed
    operations: tuple[Operation, ...]
    direction: str = ""
    references: frozenset[int] = frozenset()
    """Segments that the text compares with, which so belong to the old value."""

    def value(self, operation: Operation, old: float, new: float) -> float | None:
        """Signed only where the number is; an unsigned one leaves the sign to its words."""
        value = compute(operation, old, new)
        return abs(value) if value is not None and not self.number.signed else value

    def explanations(self, old: Operand, new: Operand) -> Iterator[tuple[Operation, float]]:
        for operation, (a, b) in product(
            self.operations, ((old.values[0], new.values[0]), (old.values[-1], new.values[-1]))
        ):
            value = self.value(operation, a, b)
            if value is not None and a != b and self.number.fits(value):
                yield operation, value

    def points_right(
        self, operation: Operation, old: float, new: float, metric: Collection[str]
    ) -> bool:
        if operation not in ("relative", "points", "difference"):
            return True
        lower, higher = (
            not (LOWER_IS_BETTER | STEPS).isdisjoint(metric),
            not HIGHER_IS_BETTER.isdisjoint(metric),
        )
        rises = {"up": True, "down": False}
        if lower != higher:
            rises |= {"better": higher, "worse": lower}
        return rises.get(self.direction, new > old) == (new > old)


def read_claim(number: Printed, clause_start: int, *, about_errors: bool = False) -> Claim:
    last = (
        number.range_with
        if number.range_with and number.range_with.start > number.start
        else number
    )
    after = last.after(40)
    operations: tuple[Operation, ...] = ("difference", "points")
    if wording.TIMES.match(after) or "factor of" in number.before(24):
        operations = ("ratio", "inverse")
    elif number.percent and not wording.POINTS.match(after):
        operations = ("relative", "points", "difference")
        operations += ("share",) if after.startswith(" of ") else ()
        operations += ("errors",) if about_errors else ()
    noun = wording.CHANGE_AFTER.match(after)
    text = noun[0] if noun else number.passage.text[clause_start : number.start]
    cues = [
        (m.start(), way)
        for way, pattern in wording.DIRECTIONS.items()
        for m in pattern.finditer(text.replace("more than", "").replace("less than", ""))
    ]
    return Claim(number, operations, max(cues)[1] if cues and not number.signed else "")
