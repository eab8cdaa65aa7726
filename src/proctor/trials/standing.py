"""How far each trial has come: what it lacks for the title, and the most that it may claim."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from proctor.contract.brief import Ceiling
from proctor.findings import Finding, counted
from proctor.history.search import Search, Trial


@dataclass
class Standing:
    """A search, beside what is on disk."""

    search: Search = field(default_factory=Search)
    findings: list[Finding] = field(default_factory=list)
    damaged: set[str] = field(default_factory=set)
    """The trials whose files are not as recorded."""
    unavailable: bool = False
    found_spoiled: str | None = None
    """What is wrong with the holdout now, and is not yet in the ledger."""

    @property
    def holdout_state(self) -> str | None:
        if not (holdout := self.search.holdout):
            return None
        return "spoiled" if self.found_spoiled else holdout.state

    def about(self, trial: str) -> list[Finding]:
        return [f for f in self.findings if f.severity != "note" and f"`{trial}`" in f.message]

    def _unsound(self, trial: Trial) -> Iterator[str]:
        if not trial.judgement:
            yield "a finished run"
        if trial.disputed:
            yield "one registration and one result, which merged branches did not give it"
        if trial.id in self.damaged:
            yield "its files as they were recorded"

    def _unfound(self, trial: Trial) -> Iterator[str]:
        if not trial.judgement or trial.judgement.unmet:
            yield "to meet its criterion"
        if not trial.discovery:
            yield f"a p within its level of {trial.level or 0:.3g}, and has {trial.p:.3g}"
        if "looks-ahead" in trial.reruns:
            yield "not to look ahead"
        if "uncut" in trial.reruns:
            yield "to read its data from its workspace"
        if "different" in trial.reruns:
            yield "to give the same results when it is run again"

    def _unconvincing(self, trial: Trial) -> Iterator[str]:
        search, deflated = self.search, self.search.deflated(trial)
        bar = 1 - search.plan.alpha if search.plan else 1
        if (deflated or 0) < bar:
            has = "none" if deflated is None else f"{int(deflated * 1000) / 1000:.3f}"
            yield (
                f"a deflated Sharpe ratio of {bar:g} for {counted(search.count, 'trial')}, "
                f"and has {has}"
            )

    def lacks(self, trial: Trial) -> list[str]:
        """What keeps it from being eligible for the title."""
        if not trial.judgement:
            return list(self._unsound(trial))
        lacking = [*self._unsound(trial), *self._unfound(trial), *self._unconvincing(trial)]
        if not trial.review:
            lacking.append(f"a review (`proctor trial review {trial.id}`)")
        elif trial.review.outcome != "pass":
            lacking.append(f"its reviewer's pass, and had `{trial.review.outcome}`")
        if self.rank(trial) is None and self.search.plan and self.search.plan.best_by:
            lacking.append(f"the metric `{self.search.plan.best_by}`")
        return lacking

    def rank(self, trial: Trial) -> float | None:
        """Higher is better."""
        plan, judgement = self.search.plan, trial.judgement
        if not (plan and judgement):
            return None
        if not plan.best_by:
            return judgement.scores.lower_bound
        value = judgement.metrics.get(plan.best_by)
        return -value if value and plan.minimize else value

    def ranked(self) -> list[Trial]:
        """The trials that have a result, the best first. Of equals, the earlier."""
        ranks = {name: self.rank(t) for name, t in self.search.trials.items() if t.judgement}
        order = sorted(ranks, key=lambda name: (ranks[name] is None, -(ranks[name] or 0)))
        return [self.search.trials[name] for name in order]

    def ceiling(self, trial: Trial) -> Ceiling:
        """A passed holdout is unseen data, so the count of trials no longer weighs on it."""
        search = self.search
        holdout = self.holdout_state if search.best is trial else None
        after = f"after {counted(search.count, 'trial')}"
        if needs := list(self._unsound(trial)):
            return Ceiling(None, f"`descriptive` needs {' and '.join(needs)}")
        if needs := [
            *self._unfound(trial),
            *["a holdout that it did not fail"] * (holdout == "failed"),
        ]:
            return Ceiling("descriptive", f"{after}, `comparative` needs {' and '.join(needs)}")
        if holdout == "passed":
            return Ceiling("validated", None)
        title = ["the title (`proctor trial best`)"] * (search.best is not trial)
        if needs := [*self._unconvincing(trial), *title]:
            return Ceiling("comparative", f"{after}, `confirmatory` needs {' and '.join(needs)}")
        how = (
            f"`proctor holdout open {trial.id}`"
            if holdout == "protected"
            else "no sound one is protected"
        )
        unlock = f"{after}, `validated` needs a passed holdout ({how})"
        return Ceiling("reproduced" if "same" in trial.reruns else "confirmatory", unlock)
