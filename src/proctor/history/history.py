"""Everything that the ledger says about a study, derived by replaying it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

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
        self.pins: list[Pinned | Amended] = []
        self.records: dict[str, list[Recorded]] = defaultdict(list)
        self.decisions: dict[str, list[Decided]] = defaultdict(list)
        self.amendments: list[Amended] = []
        self.signings: list[Signed] = []
        self._searched: list[SearchEvent] = []
        self._reruns: list[Reproduced] = []
        self.attempts: dict[str, Attempt] = {}
        self._freezes: dict[str, list[Recorded | Decided | Amended]] = defaultdict(list)
        rejections = (event for event in self.events.values() if isinstance(event, Rejected))
        self.disowned = {forged for event in rejections for forged in event.disowns}
        for event in self.events.values():
            objects = isinstance(event, Decided) and event.outcome not in PASSING
            if event.id not in self.disowned or objects:  # disowning must not shed a no
                self._replay(event)

    def _replay(self, event: AnyEvent) -> None:
        match event:
            case Pinned():
                self.pins.append(event)
            case Started():
                self.attempts[event.id] = Attempt(event)
            case Recorded():
                self.records[event.unit].append(event)
            case Reproduced():
                self._reruns.append(event)
            case Decided():
                self.decisions[event.gate].append(event)
            case Amended():
                self.amendments.append(event)
                if event.rules is not None:
                    self.pins.append(event)
            case Signed():
                self.signings.append(event)
            case Rejected():
                pass
            case _:
                self._searched.append(event)
        if isinstance(event, End) and event.run and event.run.attempt in self.attempts:
            self.attempts[event.run.attempt].ended = event
        if isinstance(event, Recorded | Decided | Amended):
            for artifact in (*event.freezes, *getattr(event, "thaws", ())):
                self._freezes[artifact].append(event)

    @cached_property
    def search(self) -> Search:
        return replay_search(self._searched, self.attempts.values(), self.order)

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
        return [
            a
            for a in self.attempts.values()
            if (a.started.unit, a.started.gate) == (unit, gate)
            if not (a.started.again or a.started.trial)
        ]
