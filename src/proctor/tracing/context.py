"""What the words around a number say about where it comes from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from proctor.manuscript.numbers import Printed
from proctor.tracing.names import Mention

_TIME = {
    "ms": 1e-3,
    "millisecond": 1e-3,
    "µs": 1e-6,
    "μs": 1e-6,
    "s": 1,
    "sec": 1,
    "second": 1,
    "min": 60,
    "minute": 60,
    "h": 3600,
    "hour": 3600,
}
_SIZE = {"kb": 1, "kib": 1, "mb": 2, "mib": 2, "gb": 3, "gib": 3}
_MULTIPLES = {"k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9}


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


def scales_for(number: Printed, header: str = "") -> tuple[float, ...]:
    """What a recorded value may have been multiplied by on its way into print."""
    scales = [1.0]
    if number.percent or "%" in header or (1 < abs(number.value) <= 100 and not number.whole):
        scales.append(100.0)
    unit = re.match(r"\s?([^\W\d]+)\b(?!/)", number.after(16)) or re.search(
        r"[(\[]([^\W\d]+)(?:/\w+)?[)\]]", header
    )
    word = unit[1] if unit else ""
    if seconds := _TIME.get(word) or _TIME.get(
        word.lower().removesuffix("s") if len(word) > 3 else ""
    ):
        scales += [1 / seconds, 1e-3 / seconds]
    elif power := _SIZE.get(word.lower()):
        scales += [float(base) ** -step for base in (1000, 1024) for step in range(1, power + 1)]
    elif word in _MULTIPLES:
        scales.append(1 / _MULTIPLES[word])
    if factor := re.search(r"(?:10\^\{?|1e)([-−]?\d{1,2})", header):
        exponent = int(factor[1].replace("−", "-"))
        scales += [10.0**exponent, 10.0**-exponent]
    return tuple(dict.fromkeys(scales))
