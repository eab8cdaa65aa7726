"""The most that a study may claim, derived from its ledger."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from proctor.contract.brief import LEVELS, Brief, Ceiling, Level
from proctor.contract.contract import Contract
from proctor.findings import errors, listed
from proctor.history.history import History
from proctor.ledger.events import Amended, Decided, Recorded
from proctor.research.documents import Estimate
from proctor.research.grid import Observed
from proctor.stats.comparisons import ENOUGH


@dataclass(frozen=True)
class Grounds:
    contract: Contract
    history: History
    brief: Brief | None
    protocol: str
    protocol_digest: str
    results: str
    observed: Observed

    def ceiling(self, estimates: Sequence[Estimate]) -> Ceiling:
        """For a claim that rests on all of `estimates`."""
        lacks = (
            self._descriptive(),
            self._comparative(estimates),
            self._confirmatory(),
            self._reproduced(),
        )
        reached: Level | None = None
        unlock = None
        for level, lacking in zip(LEVELS, lacks, strict=False):  # only a trial can be validated
            if needs := list(lacking):
                unlock = f"`{level}` needs {' and '.join(needs)}"
                break
            reached = level
        return Ceiling(reached, unlock).within(self.brief)

    @property
    def _unit(self) -> str:
        return self.contract.producer.get(self.results, "")

    @property
    def _tolerance(self) -> tuple[float, float]:
        unit = self.contract.units.get(self._unit)
        return unit.tolerance.declared if unit else (0.0, 0.0)

    def _descriptive(self) -> Iterator[str]:
        if errors(self.observed.faults()):
            yield "results that fill the protocol's grid"

    def _comparative(self, estimates: Sequence[Estimate]) -> Iterator[str]:
        least = max(ENOUGH, self.brief.least_cases if self.brief else 0)
        if not estimates:
            yield "a registered comparison with a baseline"
        if "looks-ahead" in self.history.reruns(self._unit, self._tolerance):
            yield "results that do not look ahead"
        if thin := [e.id for e in estimates if e.n < least or e.ci_low is None]:
            yield (
                f"an interval from at least {least} independent cases that vary, for {listed(thin)}"
            )

    def _confirmatory(self) -> Iterator[str]:
        history, protocol = self.history, self.observed.protocol
        runs = [
            a.started
            for a in history.attempts_at(unit=self._unit)
            if a.started.producer.kind == "command"
        ]
        records = history.records.get(self._unit, [])
        if not runs or not records or not all(record.command for record in records):
            yield "results that proctor ran itself, from the first"
            return
        freezes = [
            e for events in history.decisions.values() for e in events if self.protocol in e.freezes
        ]
        if not all(any(history.order.follows(run, freeze) for freeze in freezes) for run in runs):
            yield f"`{self.protocol}` to have been frozen before the first run"
        elif changed := self._changed(records):
            yield (
                f"a person to declare the change to {listed(changed)} after the first results a "
                "repair (`proctor amend --repair`)"
            )
        if protocol.correction == "none" and len(protocol.comparisons) > 1:
            yield "a correction for multiple comparisons in the protocol"

    def _changed(self, records: Sequence[Recorded]) -> list[str]:
        first, last, order = records[0], records[-1], self.history.order
        fixing: tuple[Amended | Decided, ...] = (
            *self.history.amendments,
            *(e for events in self.history.decisions.values() for e in events),
        )
        before = [e for e in fixing if self.protocol in e.freezes and order.follows(first, e)]
        then = {
            self.protocol: max(before, key=lambda e: e.depth).freezes[self.protocol],
            **first.inputs,
        }
        now = {self.protocol: self.protocol_digest, **last.inputs}
        changed = [f"`{name}`" for name in {**then, **now} if then.get(name) != now.get(name)]
        changed += ["the command"] * (first.command != last.command)
        if not changed and any(record.digests != first.digests for record in records):
            changed = ["what the same code gives"]
        for amendment in self.history.amendments:
            # One declaration covers what came before it, and one run after it.
            runs_since = {record.id for record in records if not order.follows(amendment, record)}
            if (
                now.items() <= amendment.repairs.get(self._unit, {}).items()
                and len(runs_since) <= 1
            ):
                return []
        return changed

    def _reproduced(self) -> Iterator[str]:
        results = self.history.reruns(self._unit, self._tolerance)
        if "different" in results or not {"same", "close"} & set(results):
            yield f"proctor to run it again with the same result (`proctor reproduce {self._unit}`)"
