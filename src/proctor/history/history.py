"""Everything that the ledger says about a study, derived by replaying it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any, TypeVar, get_args

from proctor.history.attempts import Attempt
from proctor.history.gates import GateHistory, replay_gate
from proctor.history.search import Search, replay_search
from proctor.ledger.events import (
    PASSING,
    Amended,
    AnyEvent,
    Decided,
    End,
    Pinned,
    Recorded,
    Rejected,
    Reproduced,
    SearchEvent,
    Signed,
    Started,
)
from proctor.ledger.order import Order

E = TypeVar("E")


@dataclass(frozen=True)
class Freeze:
    digests: frozenset[str | None]
    """One digest, or None for leave to rework once. More than one after a merge that disagrees."""

    @property
    def thawed(self) -> bool:
        return self.digests == {None}

    def allows(self, digest: str | None) -> bool:
        return self.thawed or self.digests == {digest}


class History:
    def __init__(self, events: Iterable[AnyEvent]) -> None:
        self.events = {event.id: event for event in events}
        self.order = Order(self.events.values())
        self._by_type: dict[type, list[Any]] = defaultdict(list)
        for event in self.events.values():
            self._by_type[type(event)].append(event)
        self.disowned = {forged for event in self.every(Rejected) for forged in event.disowns}
        self.pins: list[Pinned | Amended] = [
            event for event in self._standing(Pinned, Amended) if event.rules is not None
        ]
        self.amendments: list[Amended] = self._standing(Amended)
        self.signings: list[Signed] = self._standing(Signed)
        self._reruns: list[Reproduced] = self._standing(Reproduced)
        self.records: dict[str, list[Recorded]] = defaultdict(list)
        for record in self._standing(Recorded):
            self.records[record.unit].append(record)
        self.decisions: dict[str, list[Decided]] = defaultdict(list)
        for decision in self._standing(Decided):
            self.decisions[decision.gate].append(decision)
        self.attempts = {started.id: Attempt(started) for started in self._standing(Started)}
        for end in self._standing(*get_args(End)):
            if end.run and (attempt := self.attempts.get(end.run.attempt)):
                attempt.ended = end
        self._freezes: dict[str, list[Recorded | Decided | Amended]] = defaultdict(list)
        for event in self._standing(Recorded, Decided, Amended):
            for artifact in (*event.freezes, *(event.thaws if event.type == "amended" else ())):
                self._freezes[artifact].append(event)

    def every(self, kind: type[E]) -> list[E]:
        """Disowned ones too."""
        return self._by_type.get(kind, [])

    def _standing(self, *kinds: type) -> list[Any]:
        """The events of these types that count, in replay order. Disowning must not shed a no."""
        events: list[Any] = [
            event
            for kind in kinds
            for event in self._by_type.get(kind, ())
            if event.id not in self.disowned or (kind is Decided and event.outcome not in PASSING)
        ]
        return sorted(events, key=attrgetter("depth", "id")) if len(kinds) > 1 else events

    @cached_property
    def attempts_by_subject(self) -> dict[tuple[str | None, str | None], list[Attempt]]:
        """By unit and gate, one of which is None. Reproductions and trials are left out."""
        groups: dict[tuple[str | None, str | None], list[Attempt]] = defaultdict(list)
        for attempt in self.attempts.values():
            if not (attempt.started.again or attempt.started.trial):
                groups[attempt.started.unit, attempt.started.gate].append(attempt)
        return groups

    @cached_property
    def search(self) -> Search:
        return replay_search(
            self._standing(*get_args(SearchEvent)), self.attempts.values(), self.order
        )

    @property
    def begun(self) -> bool:
        """Whether anything was run or decided. Until then the rules may change freely."""
        return bool(self.attempts or self.amendments or any(self.decisions.values()))

    @property
    def rules(self) -> list[dict[str, str]]:
        """The pinned rules: one set, or more where merged branches each pinned their own."""
        return [pin.rules for pin in self.order.newest(self.pins) if pin.rules is not None]

    @property
    def frozen(self) -> dict[str, Freeze]:
        return {
            artifact: Freeze(frozenset(e.freezes.get(artifact) for e in self.order.newest(events)))
            for artifact, events in self._freezes.items()
        }

    @property
    def accepted_waivers(self) -> set[str]:
        return {
            waiver for events in self.decisions.values() for e in events for waiver in e.waivers
        }

    def newest_records(self, unit: str) -> list[Recorded]:
        return self.order.newest(self.records.get(unit, []))

    def reruns(
        self, unit: str, tolerance: tuple[float, float] | None, without: str | None = None
    ) -> list[str]:
        """How the reproductions of the unit's newest record came out."""
        record = next(reversed(self.newest_records(unit)), None)
        wanted = record and (unit, record.inputs, record.digests, record.command, without)
        return [
            e.result
            for e in self._reruns
            if (e.unit, e.inputs, e.digests, e.command, e.without) == wanted
            if tolerance in (None, e.tolerance)
            or e.result not in ("close", "different", "looks-ahead")
        ]

    def gate(self, gate: str) -> GateHistory:
        return replay_gate(gate, self.decisions.get(gate, []), self.amendments, self.order)

    def attempts_at(self, *, unit: str | None = None, gate: str | None = None) -> list[Attempt]:
        return self.attempts_by_subject.get((unit, gate), [])
