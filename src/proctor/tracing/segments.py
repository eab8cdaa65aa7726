"""The parts of a recorded value's address: folders, the file, keys, and a row's own fields."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from proctor.files import pointer
from proctor.tracing.words import WEAK, stems

Kind = Literal["folder", "file", "stem", "serial", "key", "field", "index", "item", "leaf", "stat"]
ANY = "*"
EXTREME = "extreme"
"""The slot of `max` and `min`, which stand for a series' highest and lowest value."""
PLAIN, MEAN, MEDIAN, COUNT, SD, SE, SD0, SE0 = range(8)
STATS = ("", "mean", "median", "count", "sd", "se", "sd0", "se0")
"""The first segments of every index. `sd0` and `se0` divide by n, as NumPy does by default."""

REPLICATES = frozenset(
    ["seed", "fold", "trial", "rep", "repeat", "repetition", "replicate", "replication"]
)
STEPS = frozenset(["epoch", "step", "iteration", "round", "episode"])


class Slot(NamedTuple):
    """Segments of one slot are alternatives to each other."""

    kind: Kind
    name: str = ""


@dataclass(eq=False)
class Segment:
    slot: Slot
    text: str

    @cached_property
    def name(self) -> str:
        """How a manuscript might call it."""
        kind, text = self.slot.kind, self.text
        if text == ANY or kind in ("index", "item", "serial", "stat"):
            return ""
        if kind == "file":
            return text.rpartition(".")[0]
        return f"{self.slot.name} {text}" if kind == "field" and _is_number(text) else text

    @cached_property
    def telling(self) -> frozenset[str]:
        return frozenset(stems(self.name)) - WEAK

    @cached_property
    def is_repeat(self) -> bool:
        """One of several repeats or steps, which a paper reports by a summary."""
        if self.slot.kind in ("index", "item", "serial"):
            return not self.slot.name.startswith(("named", EXTREME))
        named = stems(self.slot.name if self.slot.kind == "field" else self.text)
        if self.slot.kind == "field":
            return bool((REPLICATES | STEPS | {"run", "id"}).intersection(named)) and (
                self.text == ANY or _is_number(self.text)
            )
        return self.slot.kind != "leaf" and len(named) == 2 and named[0] in REPLICATES

    @property
    def is_step(self) -> bool:
        named = self.slot.kind == "field" and not STEPS.isdisjoint(stems(self.slot.name))
        return self.is_repeat and (named or self.slot.kind in ("index", "item"))

    @property
    def written(self) -> str:
        """Its piece of an address, as a `proctor:` comment takes it."""
        match self.slot.kind:
            case "folder":
                return f"{self.text}/"
            case "file" | "serial":
                return self.text + {"folder": "/", "key": ""}.get(self.slot.name, "#")
            case "stem":
                return pointer.join([self.text]) if self.slot.name.startswith("key") else self.text
            case "field":
                return "" if self.text == ANY else pointer.join([f"{self.slot.name}={self.text}"])
        return pointer.join([self.text])


def _is_number(text: str) -> bool:
    return text.lstrip("-")[:1].isdigit() and len(stems(text)) == 1


@dataclass
class Segments:
    """Each distinct segment, by number."""

    all: list[Segment] = field(default_factory=list)
    other_names: dict[int, set[str]] = field(default_factory=lambda: defaultdict(set))
    _numbers: dict[tuple[Slot, str], int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for stat in STATS:
            self.number(Slot("stat"), stat)

    def __getitem__(self, number: int) -> Segment:
        return self.all[number]

    def find(self, slot: Slot, text: str) -> int | None:
        return self._numbers.get((slot, text))

    def number(self, slot: Slot, text: str) -> int:
        number = self._numbers.setdefault((slot, text), len(self.all))
        if number == len(self.all):
            self.all.append(Segment(slot, text))
        return number
