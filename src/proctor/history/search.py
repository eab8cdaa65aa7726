"""The search replayed: its trials, each test's level, the title and the holdout."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from proctor.files.layout import TRIALS
from proctor.history.attempts import Attempt
from proctor.ledger.events import (
    Closed,
    Explored,
    Judgement,
    Plan,
    Planned,
    Protected,
    Registered,
    Reproduced,
    Reviewed,
    SearchEvent,
    Started,
    Titled,
    Tried,
    Unsealed,
)
from proctor.ledger.order import Order
from proctor.stats import sequence
from proctor.stats.deflation import Sharpe


@dataclass
class Trial:
    registered: Registered
    attempts: list[Attempt] = field(default_factory=list)
    results: list[Tried] = field(default_factory=list)
    """One at the most, but for merged branches."""
    level: float | None = None
    """That of its last attempt."""
    reviews: list[Reviewed] = field(default_factory=list)
    reruns: list[str] = field(default_factory=list)
    disputed: bool = False
    """Merged branches gave it other terms, or ran it twice. It counts, and proves nothing."""

    @property
    def id(self) -> str:
        return self.registered.trial

    @property
    def folder(self) -> str:
        return f"{TRIALS}/{self.id}"

    @property
    def tried(self) -> Tried | None:
        return self.results[0] if self.results else None

    @property
    def judgement(self) -> Judgement | None:
        return self.tried.judgement if self.tried else None

    @property
    def verdict(self) -> str:
        if self.judgement:
            return "disputed" if self.disputed else "fail" if self.judgement.unmet else "pass"
        if not self.attempts:
            return "registered"
        return "crashed" if self.attempts[-1].ended else "unfinished"

    @property
    def p(self) -> float:
        return self.judgement.scores.p if self.judgement and not self.disputed else 1.0

    @property
    def discovery(self) -> bool:
        return bool(self.level) and self.p <= (self.level or 0)

    @property
    def review(self) -> Reviewed | None:
        """After a merge, an objection wins."""
        return min(self.reviews, key=lambda review: review.outcome == "pass", default=None)

    @property
    def sharpe(self) -> Sharpe | None:
        scores = self.judgement and self.judgement.scores
        if not scores or scores.sharpe is None or not scores.effective_n:
            return None
        return Sharpe(scores.sharpe, scores.effective_n, scores.skewness or 0, scores.kurtosis or 3)


@dataclass
class Holdout:
    protected: Protected
    trials_before: int
    looks: list[Unsealed] = field(default_factory=list)
    spoiled: str | None = None
    result: Tried | None = None

    @property
    def state(self) -> str:
        if self.spoiled or len(self.looks) > 1:
            return "spoiled"
        if not self.looks:
            return "protected"
        return "passed" if self.result and not self.result.judgement.unmet else "failed"


@dataclass
class Search:
    plan: Plan | None = None
    trials: dict[str, Trial] = field(default_factory=dict)
    explored: list[Explored] = field(default_factory=list)
    count: int = 0
    """Every attempt, and every analysis made outside."""
    titles: list[Titled] = field(default_factory=list)
    closed: Closed | None = None
    holdouts: list[Holdout] = field(default_factory=list)

    @property
    def best(self) -> Trial | None:
        """None, too, where merged branches named different ones."""
        named = {title.trial for title in self.titles}
        return self.trials.get(named.pop()) if len(named) == 1 else None

    @property
    def holdout(self) -> Holdout | None:
        opened = (holdout for holdout in self.holdouts if holdout.looks)
        return next(opened, self.holdouts[-1] if self.holdouts else None)

    @property
    def next_level(self) -> float:
        return self.level(self.count + 1, sum(t.discovery for t in self.trials.values()))

    def level(self, turn: int, discoveries: int) -> float:
        plan = self.plan
        return sequence.level(plan.rule, plan.alpha, plan.budget, turn, discoveries) if plan else 0

    def deflated(self, trial: Trial) -> float | None:
        return trial.sharpe.deflated(self.count) if trial.sharpe else None

    def lineage(self, trial: Trial) -> Iterator[Trial]:
        """From the trial up to the root of its branch."""
        yield trial
        while parent := self.trials.get(trial.registered.parent or ""):
            if parent.registered.depth >= trial.registered.depth:
                return
            yield (trial := parent)


def replay_search(
    events: Sequence[SearchEvent], attempts: Iterable[Attempt], order: Order
) -> Search:
    search, by_start = Search(), {a.started.id: a for a in attempts if a.started.trial}
    plans = [event for event in events if isinstance(event, Planned)]
    found: list[Tried] = []
    reruns: dict[tuple[object, ...], list[str]] = {}
    holdouts: dict[str, Holdout] = {}
    timeline: list[SearchEvent | Started] = [*events, *(a.started for a in by_start.values())]
    for event in sorted(timeline, key=lambda event: event.file_name):
        trial = search.trials.get(getattr(event, "trial", None) or "")
        match event:
            case Planned() if not search.count:
                search.plan = event.plan
            case Registered() if trial:
                terms = ("criterion", "expectation", "argv")
                trial.disputed |= any(
                    getattr(event, k) != getattr(trial.registered, k) for k in terms
                )
            case Registered():
                search.trials[event.trial] = Trial(event)
            case Explored():
                search.explored.append(event)
                search.count += event.count
            case Started(again=True) if trial:
                if isinstance(ended := by_start[event.id].ended, Reproduced):
                    reruns.setdefault(_work(event), []).append(ended.result)
            case Started(level=float(recorded)) if trial:
                search.count += 1
                trial.attempts.append(by_start[event.id])
                # A merge gives a test a later turn than it started with. The lower level counts.
                known = sum(order.follows(event, earlier) for earlier in found)
                if not trial.results:
                    trial.level = min(recorded, search.level(search.count, known))
                seen = [planned.plan for planned in plans if order.follows(event, planned)]
                trial.disputed |= seen[-1:] != [search.plan]
            case Tried(holdout=True) if search.holdout:
                search.holdout.result = event
            case Tried(holdout=False) if trial:
                trial.results.append(event)
                started = [attempt.started.id for attempt in trial.attempts]
                trial.disputed |= len(trial.results) > 1 or event.run.attempt not in started
                found += [event] * trial.discovery
            case Reviewed() if trial:
                trial.reviews.append(event)
            case Titled():
                search.titles.append(event)
            case Closed():
                search.closed = search.closed or event
            case Protected():
                search.holdouts.append(holdouts.setdefault(event.id, Holdout(event, search.count)))
            case Unsealed() if holdout := holdouts.get(event.holdout):
                holdout.spoiled = holdout.spoiled or event.spoiled
                holdout.looks += [event] * bool(event.trial)
    for trial in search.trials.values():  # another id for the same work sheds nothing
        trial.reruns = (
            reruns.get(_work(trial.attempts[-1].started), [])
            if trial.tried and trial.attempts
            else []
        )
    search.titles = order.newest(search.titles)
    return search


def _work(started: Started) -> tuple[object, ...]:
    return started.argv, *sorted(started.inputs.items())
