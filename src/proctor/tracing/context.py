"""What the words around a number say about where it comes from."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from proctor.tracing.names import Mention
from proctor.tracing.units import Unit


@dataclass
class Context:
    named: dict[int, Mention] = field(default_factory=dict)
    """All that speaks for a fact."""
    weights: dict[int, float] = field(default_factory=dict)
    against: list[Mention] = field(default_factory=list)
    """What the number is said to be of. A fact that is of something else is contradicted."""
    shield: dict[int, Mention] = field(default_factory=dict)
    """What it could be of all the same."""
    stems: frozenset[str] = frozenset()
    scales: tuple[float, ...] = (1.0,)
    metrics: list[Mention] = field(default_factory=list)
    """Metrics named right beside it, as in "F1 = 0.8". They outweigh any other."""
    unit: Unit | None = None
    end: str = ""
    """`low` or `high`, for an end of an interval."""
    in_table: bool = False
    tolerated: int = 0
    """A value that another is compared with differs from the subject in one respect."""
    picked: bool = False
    """It speaks of a single run or step, and not of their summary."""

    def add(self, mentions: Iterable[Mention], share: float = 1.0) -> None:
        for mention in mentions:
            if mention.weight * share > self.weights.get(mention.segment, 0):
                self.weights[mention.segment] = mention.weight * share
                self.named[mention.segment] = mention


def strongest(mentions: Iterable[Mention]) -> dict[int, Mention]:
    return {m.segment: m for m in sorted(mentions, key=lambda mention: mention.weight)}
