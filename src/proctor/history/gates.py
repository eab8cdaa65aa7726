"""One gate's decisions replayed: what stands, what was spent, and whether it is blocked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from proctor.ledger.events import BLOCKING, PASSING, Amended, Decided
from proctor.ledger.order import Order


@dataclass(frozen=True)
class Ruling:
    decision: Decided
    inputs: Mapping[str, str]
    """What it holds for: the decision's own inputs, or those that `amend --keep` carried it to."""
    retired: bool

    @property
    def passed(self) -> bool:
        return self.decision.outcome in PASSING


@dataclass(frozen=True)
class GateHistory:
    rulings: list[Ruling]
    """The newest ruling of a person or reviewer: more than one after a merge."""
    repairs: list[Decided]
    """The newest `revise` for failed checks."""
    block: Decided | None
    spent: int
    granted: int | None
    """The budget that the last reopening gave in place of the gate's own."""

    @property
    def disputed(self) -> bool:
        stands = [(r.decision.outcome, r.inputs) for r in self.rulings if not r.retired]
        return any(stand != stands[0] for stand in stands)

    @property
    def ruling(self) -> Ruling | None:
        return min(reversed(self.rulings), key=lambda ruling: ruling.retired, default=None)


def replay_gate(
    gate: str, decisions: Sequence[Decided], amendments: Sequence[Amended], order: Order
) -> GateHistory:
    reopenings = [event for event in amendments if event.reopens == gate]
    budgets = [event.budget for event in order.newest(reopenings) if event.budget is not None]
    # A decision made on another branch, which a reopening never saw, still counts.
    open_ = [d for d in decisions if not any(order.follows(event, d) for event in reopenings)]
    spent, block = 0, None
    for decision in open_:
        if decision.send_back:
            spent += 1
            if spent > decision.send_back.budget:
                block = block or decision
        if decision.outcome in BLOCKING:
            block = decision

    by_id = {decision.id: decision for decision in decisions}
    standing = {decision.id for decision in open_}
    keeps = [event for event in amendments if event.keeps == gate and event.kept in by_id]
    said: list[Decided | Amended] = [
        *(d for d in decisions if d.source in ("person", "reviewer")),
        *keeps,
    ]
    retirements = [event for event in amendments if gate in event.retires]
    rulings = []
    for event in order.newest(sorted(said, key=lambda event: event.file_name)):
        decision = event if isinstance(event, Decided) else by_id[event.kept or ""]
        if decision.outcome in PASSING:  # it must have been given under the amended rules
            retired = not all(order.follows(event, amendment) for amendment in retirements)
        else:
            retired = decision.id not in standing
        rulings.append(Ruling(decision, event.inputs, retired))
    repairs = [d for d in order.newest(open_) if d.source == "checks"]
    return GateHistory(rulings, repairs, block, spent, min(budgets, default=None))
