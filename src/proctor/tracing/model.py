"""What was found out about one number."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from proctor.manuscript.numbers import Printed

Status = Literal[
    "bound", "derived", "matched", "mismatch", "unsupported", "waived", "setting", "ignored"
]
STATUSES: tuple[Status, ...] = get_args(Status)
SOUND = ("bound", "derived", "matched")
FLAGGED = ("mismatch", "unsupported")


@dataclass(eq=False)
class Trace:
    number: Printed
    status: Status
    fact: int | None = None
    """The fact that it is, or in a mismatch the one that it should have been."""
    source: str | None = None
    expected: float | None = None
    """The value at `source`, scaled as the number is printed."""
    chance: float | None = None
    why: str = ""
    nearest: list[tuple[str, float]] = field(default_factory=list)
    twins: list[int] = field(default_factory=list)
    """Other facts that it could be just as well."""
