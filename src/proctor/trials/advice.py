"""What to try next, with no branch taking more than half of the runs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from proctor.findings import counted
from proctor.history.failures import REPEATS
from proctor.history.search import Search, Trial
from proctor.ledger.events import Rejected
from proctor.trials.standing import Standing

PLACEHOLDERS = ("--criterion", "CRITERION", "--expect", "TEXT", "--", "COMMAND")


@dataclass(frozen=True)
class Advice:
    action: str
    trial: str | None
    reason: str
    argv: tuple[str, ...]
    held: str | None = None
    """Why it must wait."""


def suggested(search: Search, trial: Trial) -> list[str]:
    """The discrepancies of its review. Each child registered since has taken up one."""
    if not (review := trial.review):
        return []
    children = (t.registered for t in search.trials.values() if t.registered.parent == trial.id)
    taken = sum(child.depth > review.depth for child in children)
    return [f"{f.message}{f' Try: {f.fix}' if f.fix else ''}" for f in review.findings][taken:]


def advise(standing: Standing) -> list[Advice]:
    """The most useful first, and what must wait last."""
    search, closing = standing.search, list(_closing(standing))
    budget = search.plan.budget if search.plan else None
    if search.closed or search.titles or (budget and search.count >= budget):
        end = Advice(
            "close", None, "no further run can count", ("trial", "close", "--reason", "TEXT")
        )
        return closing or [end] * (not search.closed)
    branch = {name: [*search.lineage(trial)][-1].id for name, trial in search.trials.items()}
    runs = Counter(branch[t.id] for t in search.trials.values() for _ in t.attempts)

    def weighed(advice: Advice) -> Advice:
        root = branch.get(advice.trial or "", "")
        if runs[root] < max(2, (runs.total() + 1) // 2):
            return advice
        return replace(
            advice, held=f"the branch of `{root}` has {runs[root]} of {runs.total()} runs"
        )

    options = [weighed(advice) for advice in _within_branches(standing)]
    held = [advice for advice in options if advice.held]
    why = held[0].held if held else "no branch has a lead" if runs else "nothing has been tried"
    why = "a new branch keeps the search wide" if len(held) < len(options) else why
    fresh = Advice("fresh", None, why or "", ("trial", "register", "NEW", *PLACEHOLDERS))
    return [*closing, *(advice for advice in options if not advice.held), fresh, *held]


def _closing(standing: Standing) -> Iterator[Advice]:
    """What takes no run of the budget."""
    search = standing.search
    if search.best and standing.holdout_state == "protected":
        why = "the best trial has not had its look at the holdout"
        yield Advice("open", search.best.id, why, ("holdout", "open", search.best.id))
    for trial in () if search.titles else standing.ranked():
        if not standing.lacks(trial):
            why = f"`{trial.id}` is eligible; the title is granted once, so finish exploring first"
            yield Advice("best", trial.id, why, ("trial", "best"))
            return
        if trial.verdict == "pass" and trial.discovery and not trial.review:
            why = f"`{trial.id}` passed and is a discovery, and nobody has reviewed it"
            yield Advice("review", trial.id, why, ("trial", "review", trial.id))


def _within_branches(standing: Standing) -> Iterator[Advice]:
    search = standing.search
    parents = {trial.registered.parent for trial in search.trials.values()}
    for trial in search.trials.values():
        run = ("trial", "run", trial.id)
        ended = trial.attempts[-1].ended if trial.attempts and not trial.tried else None
        if not trial.attempts:
            yield Advice("run", trial.id, f"`{trial.id}` is registered, and has not run", run)
        elif (
            isinstance(ended, Rejected)
            and len(trial.attempts) < REPEATS
            and trial.id not in parents
        ):
            why = f"`{trial.id}` crashed: {ended.findings[0].message}"
            yield Advice("debug", trial.id, f"{why} (`proctor log {ended.short}`)", run)
    for trial in standing.ranked():
        child = ("trial", "register", "NEW", "--parent", trial.id, *PLACEHOLDERS)
        for idea in suggested(search, trial):
            yield Advice("improve", trial.id, f"the review of `{trial.id}` found: {idea}", child)
        scores = trial.judgement.scores if trial.judgement else None
        if scores and trial.id not in parents and (trial.verdict == "pass" or trial.p <= 0.2):
            why = (
                f"`{trial.id}` is a {trial.verdict} with p = {trial.p:.3g} on "
                f"{counted(scores.n, 'case')}"
            )
            yield Advice("improve", trial.id, f"{why}, and nothing builds on it", child)
