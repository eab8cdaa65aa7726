"""What a table's other cells say about where one cell comes from.

Cells of one row share a record, and cells of one column a key. So a cell's fact follows by analogy
from any three that complete a rectangle with it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from proctor.tracing.binder import Match
from proctor.tracing.facts import Facts
from proctor.tracing.grid import Entry

REACH = 5  # neighbours that are asked, in each direction


@dataclass(frozen=True)
class Forecast:
    fact: int
    scale: float
    columns: int
    """How many other columns lead to it."""
    votes: int


class Structure:
    def __init__(self, facts: Facts, matches: Mapping[Entry, Sequence[Match]]) -> None:
        self.facts, self.matches = facts, matches
        self.chosen = {entry: found[0] for entry, found in matches.items() if found}
        self.at = {(entry.row, entry.column): entry for entry in matches}
        self.rows: dict[int, list[Entry]] = defaultdict(list)
        self.columns: dict[tuple[int, int], list[Entry]] = defaultdict(list)
        for entry in self.chosen:
            self.rows[entry.row].append(entry)
            self.columns[entry.column].append(entry)
        self._addresses: dict[int, frozenset[int]] = {}
        for _ in range(3):
            self._agree()

    def address(self, fact: int) -> frozenset[int]:
        if fact not in self._addresses:
            self._addresses[fact] = self.facts.address(fact)
        return self._addresses[fact]

    def _agree(self) -> None:
        """Where a value is recorded in several places, take the one most like its neighbours'."""
        support: dict[object, Counter[int]] = defaultdict(Counter)
        offers: dict[Entry, Counter[int]] = {}
        for entry, match in self.chosen.items():
            # A cell vouches for its choice, and half as much for whatever else it could be.
            offer = Counter(
                {s: 1 for other in self.matches[entry] for s in self.address(other.fact)}
            )
            offer.update(self.address(match.fact))
            offers[entry] = offer
            support[entry.row].update(offer)
            support[entry.column].update(offer)
        for entry, offer in offers.items():
            lines = [
                (support[entry.row], len(self.rows[entry.row])),
                (support[entry.column], len(self.columns[entry.column])),
            ]

            def likeness(
                match: Match,
                lines: list[tuple[Counter[int], int]] = lines,
                offer: Counter[int] = offer,
            ) -> float:
                shares = [
                    max((line[s] - offer[s]) / max(2 * size - 2, 1) for line, size in lines)
                    for s in self.address(match.fact)
                ]
                return match.score + sum(share - 1 for share in shares)

            self.chosen[entry] = max(self.matches[entry], key=likeness)

    def _rectangles(self, entry: Entry) -> Iterator[tuple[Entry, Entry, Entry]]:
        beside = sorted(
            (e for e in self.rows[entry.row] if e is not entry),
            key=lambda e: abs(e.column[0] - entry.column[0]),
        )
        column = self.columns[entry.column]
        middle = next((i for i, other in enumerate(column) if other.row >= entry.row), len(column))
        above = [
            other for other in column[max(0, middle - REACH) : middle + REACH] if other is not entry
        ]
        for a in beside[:REACH]:
            for c in above:
                if (b := self.at.get((c.row, a.column))) in self.chosen and b:
                    yield a, b, c

    def forecasts(self, entry: Entry) -> list[Forecast]:
        """Most supported first."""
        votes: dict[tuple[int, float], list[Entry]] = defaultdict(list)
        looked_up: dict[frozenset[int], int | None] = {}
        for a, b, c in self._rectangles(entry):
            beside, corner, above = (self.address(self.chosen[e].fact) for e in (a, b, c))
            if (
                corner - above <= beside
                and corner - beside <= above
                and corner not in (above, beside)
            ):
                address = (beside - (corner - above)) | (above - corner)
                if address not in looked_up:
                    looked_up[address] = self.facts.at(address)
                if (fact := looked_up[address]) is not None:
                    scales = [self.chosen[e].scale for e in (a, b, c)]
                    votes[fact, scales[0] * scales[2] / scales[1]].append(a)
        found = [Forecast(*key, len(set(voters)), len(voters)) for key, voters in votes.items()]
        return sorted(found, key=lambda forecast: (-forecast.columns, -forecast.votes))

    def in_line(self, entry: Entry) -> bool:
        """With no rectangle to go by: whether most of its column or row is of its kind."""
        own = self.address(self.chosen[entry].fact)
        for line in (self.columns[entry.column], self.rows[entry.row]):
            others = [self.address(self.chosen[e].fact) for e in line[:20] if e is not entry]
            if len(others) > 1 and sum(len(own - other) == 1 for other in others) * 2 > len(others):
                return True
        return False
