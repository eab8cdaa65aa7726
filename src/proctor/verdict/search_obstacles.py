"""What stands in the way of each command of a search."""

from dataclasses import dataclass

from proctor.errors import NotYet, ProctorError, Refused, UsageError
from proctor.findings import Finding, counted, errors, nearest
from proctor.history.search import Search, Trial
from proctor.trials.standing import Standing
from proctor.verdict.obstacles import Obstacles

SETUP = "Run `proctor trial setup --score COLUMN --cases ordered|independent`."


def find_trial(search: Search, name: str) -> Trial:
    if name not in search.trials:
        raise UsageError(f"no trial is named `{name}`", nearest(name, search.trials))
    return search.trials[name]


@dataclass(frozen=True)
class SearchObstacles:
    study: Obstacles
    standing: Standing

    @property
    def search(self) -> Search:
        return self.standing.search

    def setup(self) -> ProctorError | None:
        if self.search.count:
            return Refused("the terms of the search were fixed by its first trial")
        return self.study.writing()

    def reading(self) -> ProctorError | None:
        unset = None if self.search.plan else UsageError("this study has no search", SETUP)
        return self.study.broken_ledger() or unset

    def writing(self) -> ProctorError | None:
        return self.study.writing() or self.reading()

    def exploring(self) -> ProctorError | None:
        if closed := self.search.closed:
            return Refused(f"{closed.by} closed the search: {closed.reason}")
        return self.writing()

    def register(self, name: str) -> ProctorError | None:
        if taken := next((t for t in self.search.trials if t.casefold() == name.casefold()), None):
            message = (
                f"`{taken}` is registered, and its criterion, expectation and command are fixed"
            )
            return Refused(message, f"Register another id, with `--parent {taken}`.")
        return self.exploring()

    def run(self, name: str) -> ProctorError | None:
        trial, plan = find_trial(self.search, name), self.search.plan
        if trial.tried:
            fix = f"Register another trial with `--parent {name}`, or `proctor reproduce {name}`."
            return Refused(f"`{name}` has its result, which is final", fix)
        if plan and plan.budget and self.search.count >= plan.budget:
            message = f"the budget of {counted(plan.budget, 'trial')} is spent"
            return Refused(message, "Run `proctor trial best`, or `proctor trial close`.")
        return self.exploring()

    def result(self, name: str) -> ProctorError | None:
        """What keeps anything from being built on the trial's result."""
        if not find_trial(self.search, name).tried:
            return NotYet(f"`{name}` has no result", f"Run `proctor trial run {name}`.")
        if name in self.standing.damaged:
            found = self.standing.about(name)
            return Refused(f"the files of `{name}` are not as recorded", findings=found)
        return self.writing()

    def review(self, name: str) -> ProctorError | None:
        if find_trial(self.search, name).review:
            return Refused(f"`{name}` has had its review", f"See `proctor trial show {name}`.")
        return self.result(name)

    def title(self) -> ProctorError | None:
        standing, search = self.standing, self.search
        if obstacle := self.writing():
            return obstacle
        if search.best or (search.titles and search.holdout and search.holdout.looks):
            return Refused("the title was granted, and is granted only once")
        if broken := [f for f in errors(standing.findings) if f.code != "holdout-spoiled"]:
            return Refused("the trials are not as recorded", findings=broken)
        lacking = [(trial, standing.lacks(trial)) for trial in standing.ranked()]
        if all(lacks for _, lacks in lacking):
            closest = sorted(lacking, key=lambda pair: len(pair[1]))[:3]
            found = [
                Finding("trial-ineligible", f"`{trial.id}` needs {'; '.join(lacks)}")
                for trial, lacks in closest
            ]
            fix = "A trial must pass, be a discovery, hold up for the count, and pass its review."
            message = f"none of {counted(search.count, 'trial')} is eligible, so there is no best"
            return Refused(message, fix, found)
        return None

    def protect(self) -> ProctorError | None:
        holdout = self.search.holdout
        if holdout and holdout.looks:
            return Refused("this search has had its one look at a holdout")
        if holdout and self.standing.holdout_state != "spoiled":
            return Refused(f"{holdout.protected.path} is already the holdout")
        return self.study.writing()

    def open(self, name: str) -> ProctorError | None:
        trial, holdout = find_trial(self.search, name), self.search.holdout
        if not holdout:
            return UsageError("no holdout is protected", "Run `proctor holdout protect PATH`.")
        if holdout.looks:
            return Refused(f"the one look was spent on `{holdout.looks[0].trial}`")
        if self.standing.holdout_state == "spoiled":
            found = [f for f in self.standing.findings if f.code == "holdout-spoiled"]
            return Refused("a spoiled holdout cannot be opened", findings=found)
        if trial is not self.search.best:
            fix = "" if self.search.titles else "Run `proctor trial best`."
            return Refused(f"only the best trial gets the look, and `{name}` is not it", fix)
        return self.result(name)
