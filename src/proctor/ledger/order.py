"""Which event came after which. Across a merge, neither of two may have."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from proctor.ledger.events import Event

E = TypeVar("E", bound=Event)


class Order:
    """Events are cut into unbranched lanes. A lane notes how far it has seen into the others."""

    def __init__(self, events: Iterable[Event]) -> None:
        self._lane: dict[str, int] = {}
        self._seen: dict[str, dict[int, int]] = {}
        depth: dict[str, int] = {}
        tips: dict[str, int] = {}
        for event in events:
            if len(event.parents) == 1 and (parent := event.parents[0]) in tips:
                tips[event.id] = self._lane[event.id] = tips.pop(parent)
                depth[event.id], self._seen[event.id] = event.depth, self._seen[parent]
                continue
            parents = [parent for parent in event.parents if parent in depth]
            lane = next((tips.pop(p) for p in parents if p in tips), len(depth))
            seen: dict[int, int] = {}
            for parent in parents:
                own = (self._lane[parent], depth[parent])
                for other, reached in (*self._seen[parent].items(), own):
                    seen[other] = max(reached, seen.get(other, -1))
            depth[event.id], tips[event.id] = event.depth, lane
            self._lane[event.id], self._seen[event.id] = lane, seen
        self._lanes = len(set(self._lane.values()))

    def follows(self, later: Event, earlier: Event) -> bool:
        lane = self._lane[earlier.id]
        if self._lane[later.id] == lane:
            return later.depth > earlier.depth
        return self._seen[later.id].get(lane, -1) >= earlier.depth

    def newest(self, events: Sequence[E]) -> list[E]:
        """Those of `events`, given in replay order, that none of the others follows."""
        newest: list[E] = []
        if self._lanes == 1:
            return list(events[-1:])
        for event in reversed(events):
            if not any(self.follows(later, event) for later in newest):
                newest.append(event)
        return newest[::-1]
