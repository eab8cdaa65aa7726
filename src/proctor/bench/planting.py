"""What the planters share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import TypeVar

from proctor.bench.specimen import Inapplicable, Specimen
from proctor.study.study import Study

T = TypeVar("T")


def fails(study: Study) -> bool:
    return study.verdict.status == "fail"


@dataclass(frozen=True)
class Planted:
    what: str
    blame: set[str] = field(default_factory=set)
    """The units that it would be right to blame. Empty, where none is at fault."""
    recorded: bool = True
    """It was there from the start, and was sealed and approved with the rest."""
    noticed: Callable[[Study], bool] = fails


Planter = Callable[[Specimen, Random], Planted]


def one_of(draw: Random, things: Sequence[T], lacking: str) -> T:
    if not things:
        raise Inapplicable(f"the study has no {lacking}")
    return draw.choice(things)
