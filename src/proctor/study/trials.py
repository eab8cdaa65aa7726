"""The trials on disk, held against the ledger and judged again."""

import glob
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from unicodedata import normalize

from proctor.errors import UsageError
from proctor.files.documents import CONFIG_LIMIT, read_limited
from proctor.files.layout import METRICS, SCORES, TRIALS
from proctor.files.text import ENCODING
from proctor.findings import Finding, Severity, counted, listed
from proctor.history.search import Holdout, Search, Trial
from proctor.ledger.events import Judgement, Pin, Tried
from proctor.study.holdout import spoilage
from proctor.trials.judging import differences, judge, read_scores
from proctor.trials.standing import Standing

if TYPE_CHECKING:
    from proctor.study.evidence import DiskEvidence
    from proctor.trials.field import Field

_judged: dict[tuple[object, ...], Judgement] = {}  # a command reads its study several times


def result_folder(trial: str, *, holdout: bool = False) -> str:
    return f"{TRIALS}/{trial}/{'holdout/' * holdout}"


def result_paths(folder: str) -> dict[str, tuple[str, ...]]:
    return {folder: (f"{folder}{METRICS}", f"{folder}{SCORES}")}


def need_paths(needs: Iterable[str]) -> dict[str, tuple[str, ...]]:
    return {need: (glob.escape(need.removeprefix("./")),) for need in needs}


def scores_of(evidence: "DiskEvidence", trial: Trial) -> list[float]:
    name, plan = f"{result_folder(trial.id)}{SCORES}", evidence.history.search.plan
    usable = trial.tried and trial.id not in evidence.standing.damaged
    path = evidence.root / name
    return read_scores(str(path), name, plan.score) if usable and plan and path.is_file() else []


def field_around(evidence: "DiskEvidence", best: Trial) -> "Field | None":
    from proctor.trials.field import MOST_TRIALS, field_of

    plan, own = evidence.history.search.plan, scores_of(evidence, best)
    judged = ((t, t.judgement) for t in evidence.standing.ranked() if t is not best)
    peers = [t for t, judgement in judged if judgement and judgement.scores.n == len(own)]
    scores = {best.id: own} | {t.id: scores_of(evidence, t) for t in peers[: MOST_TRIALS - 1]}
    return field_of(plan, {n: s for n, s in scores.items() if s}) if plan and own else None


def expectation_in(text: bytes) -> str:
    return "\n".join(text.decode(ENCODING, "replace").strip().splitlines())


def inspect_search(evidence: "DiskEvidence") -> Standing:
    search = evidence.history.search
    inspector = _Inspector(evidence, search, Standing(search))
    if search.plan:
        inspector.results()
        inspector.needs()
        inspector.expectations()
    for holdout in search.holdouts:
        inspector.holdout(holdout)
    inspector.standing.findings += _disclosures(search)
    return inspector.standing


@dataclass
class _Inspector:
    evidence: "DiskEvidence"
    search: Search
    standing: Standing
    accounted: set[str] = field(default_factory=set)

    def say(
        self, code: str, message: str, fix: str, file: str, severity: Severity = "error"
    ) -> None:
        self.standing.findings.append(Finding(code, message, fix, severity, file=file))

    def compare(self, view: "DiskEvidence", name: str, pin: Pin, trial: str, what: str) -> bool:
        """Whether these files of a trial are here, and as recorded."""
        seen = view.observe(name, pin)
        if seen.digest == pin.sha256 and not seen.problems:
            return True
        self.standing.damaged.add(trial)
        changes = {"edited": seen.edited, "added": seen.added, "removed": seen.removed}
        files = [*seen.edited, *seen.added, *seen.removed]
        if seen.unavailable and not files:
            self.standing.unavailable = True
            message = f"`{trial}` was not checked, for want of {listed(seen.unavailable)}"
            fix = (
                "Fetch or copy the data: git ignores it, LFS, git-annex or DVC holds it, or a "
                "bundle left it out."
            )
            self.say("artifact-unavailable", message, fix, seen.unavailable[0], "warning")
            return False
        how = "; ".join(f"{verb} {listed(names)}" for verb, names in changes.items() if names)
        how += ". Only line endings differ" * seen.only_line_endings
        source = f"`proctor trial restore {trial}`" if seen.restorable else "git or a backup"
        message = f"{what} `{trial}` changed since it ran: {how or name}"
        self.say("trial-changed", message, f"Bring it back with {source}.", [*files, name][0])
        return False

    def results(self) -> None:
        for trial in self.search.trials.values():
            looks = (
                h.result for h in self.search.holdouts if h.result and h.result.trial == trial.id
            )
            for tried in (*trial.results, *looks):
                self._result(trial, tried)
        for name in (METRICS, SCORES):
            for file in glob.glob(
                f"{TRIALS}/**/{name}", root_dir=self.evidence.root, recursive=True
            ):
                if (file := normalize("NFC", file.replace(os.sep, "/"))) not in self.accounted:
                    fix = (
                        "Remove it, and count it with `proctor trial explore`; or run it as a "
                        "trial."
                    )
                    self.say("trial-unrecorded", f"no trial produced {file}", fix, file)

    def _result(self, trial: Trial, tried: Tried) -> None:
        folder, plan = result_folder(trial.id, holdout=tried.holdout), self.search.plan
        self.accounted.update(result_paths(folder)[folder])
        view = self.evidence.over(result_paths(folder))
        if trial.disputed or not self.compare(
            view, folder, tried.outputs, trial.id, "the result of"
        ):
            return
        assert plan
        criterion = trial.registered.criterion
        try:
            if (key := (tried.outputs.sha256, plan, criterion)) not in _judged:
                _judged[key] = judge(
                    plan, criterion, view.files(folder), folder, holdout=tried.holdout
                )
            true = _judged[key]
            if tried.holdout:  # a look can also fail for what only its run could show
                true = true.model_copy(update={"unmet": (*true.unmet, *tried.judgement.unmet)})
            wrong = next(differences(tried.judgement, true), None)
        except UsageError as error:
            wrong = error.message
        if wrong:
            self.standing.damaged.add(trial.id)
            message = f"event {tried.short} misjudges `{trial.id}`: {wrong}"
            self.say("trial-misjudged", message, "Register it again under another id.", folder)

    def needs(self) -> None:
        """Code moves on between trials. Only that of the best is frozen."""
        pins = [
            (t, n, pin)
            for t in self.search.trials.values()
            if t.tried
            for n, pin in t.tried.needs.items()
        ]
        pins.sort(key=lambda entry: entry[0] is not self.search.best)
        view = self.evidence.over(need_paths(need for _, need, _ in pins))
        moved: dict[str, list[str]] = {}
        early: dict[str, list[str]] = {}
        for trial, need, pin in pins:
            if trial.registered.needs.get(need) not in (None, pin.sha256):
                early.setdefault(need, []).append(trial.id)
            if trial is self.search.best:
                self.compare(view, need, pin, trial.id, "the frozen code or data of the best trial")
            elif (
                found := view.scan(need, view.recorded(pin))
            ).paths and found.content.sha256 != pin.sha256:
                moved.setdefault(need, []).append(trial.id)
        for told, when in (
            (early, "between the registration and the run of"),
            (moved, "after the run of"),
        ):
            for need, trials in told.items():
                file, fix = need.removeprefix("./"), "Each result stands for the version that ran."
                self.say(
                    "trial-needs-edited",
                    f"{file} was edited {when} {listed(f'`{t}`' for t in trials)}",
                    fix,
                    file,
                    "warning",
                )

    def expectations(self) -> None:
        """A file may serve several trials in turn, and must then hold what the last one expects."""
        last = {t.registered.expectation_file: t for t in self.search.trials.values()}
        for file, trial in last.items():
            path = self.evidence.root / (file or "")
            if not (file and self.evidence.reaches(file) and path.is_file()):
                continue
            small = path.stat().st_size <= CONFIG_LIMIT
            if (
                not small
                or expectation_in(read_limited(path, file, CONFIG_LIMIT))
                != trial.registered.expectation
            ):
                message = (
                    f"{file} was edited after it was registered as the expectation of `{trial.id}`"
                )
                fix = f"Run `proctor trial restore {trial.id}`, or register it for a new trial."
                self.say("expectation-changed", message, fix, file)

    def holdout(self, holdout: Holdout) -> None:
        protected, evidence, current = (
            holdout.protected,
            self.evidence,
            holdout is self.search.holdout,
        )
        path, why = protected.path, holdout.spoiled
        if len(holdout.looks) > 1:
            why = "was opened on two merged branches"
        if current and not why and evidence.reaches(path):
            recorded, secret = evidence.recorded(protected.pin), not holdout.looks
            why = spoilage(evidence.root, protected, evidence.hasher, recorded, secret=secret)
            self.standing.found_spoiled = why
        if why:
            stands = current and not (self.search.closed and not self.standing.found_spoiled)
            fix = "It can validate nothing. Protect data that nobody has seen, or close the search."
            if self.standing.found_spoiled:
                fix = (
                    "Put it back as it was."
                    if holdout.looks
                    else "Record that with `proctor holdout status`."
                )
            message = f"the holdout {path} is spoiled: it {why}"
            self.say(
                "holdout-spoiled", message, fix * stands, path, "error" if stands else "warning"
            )
        elif not holdout.looks and not os.path.lexists(evidence.root / path):
            message = f"the holdout {path} is not in this copy, so its state was not checked"
            self.say("holdout-absent", message, "", path, "warning")


def _disclosures(search: Search) -> Iterator[Finding]:
    if search.count:
        yield Finding("trials", describe_search(search), severity="note")
    for trial in search.trials.values():
        if trial.disputed:
            message = f"merged branches disagree on `{trial.id}`: it counts, and proves nothing"
            yield Finding("trial-disputed", message, "Register it under another id.", "warning")
        if "looks-ahead" in trial.reruns:
            message = f"`{trial.id}` looks ahead: cutting its input changed earlier rows"
            yield Finding("look-ahead", message, "Repair it, as a new trial.", "warning")
    if search.titles and not search.best:
        named = listed(f"`{title.trial}`" for title in search.titles)
        message = f"merged branches gave the title to {named}, so none of them holds it"
        yield Finding("trial-disputed", message, "Settle it with `proctor trial best`.", "warning")


def describe_search(search: Search) -> str:
    trials, outside = search.trials.values(), sum(event.count for event in search.explored)
    passed, judged = (sum(t.verdict == "pass" for t in trials), sum(len(t.results) for t in trials))
    counts: Mapping[str, int] = {
        "passed": passed,
        "failed": judged - passed,
        "crashed or unfinished": search.count - outside - judged,
        "made outside": outside,
    }
    parts = [", ".join(f"{count:,} {word}" for word, count in counts.items() if count)]
    parts += [f"the best is `{search.best.id}`"] if search.best else []
    if (holdout := search.holdout) and holdout.state in ("passed", "failed"):
        late = f", protected after {counted(holdout.trials_before, 'trial')}" * bool(
            holdout.trials_before
        )
        parts.append(f"it {holdout.state} the holdout{late}")
    parts += [f"closed: {search.closed.reason}"] if search.closed else []
    return f"{counted(search.count, 'trial')}: {'; '.join(parts)}"
