"""A bench's result: rates with their intervals, and how they compare with a saved result."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError, computed_field

from proctor.bench.cases import Case
from proctor.bench.reviews import Answer, Question
from proctor.errors import UsageError
from proctor.files.documents import read_document
from proctor.findings import Finding, Severity, counted
from proctor.history.spend import spend

GATES = "the gates"
WARNS, FAILS = 5, 10


class Rate(BaseModel):
    count: int
    of: int

    @property
    def points(self) -> float:
        return 100 * self.count / self.of if self.of else 0.0

    @computed_field  # type: ignore[prop-decorator]
    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's, at 95%."""
        if not self.of:
            return None
        z, share = 1.959964, self.count / self.of
        middle = self.count + z * z / 2
        half = z * math.sqrt(self.of * share * (1 - share) + z * z / 4)
        low, high = (round((middle + sign * half) / (self.of + z * z), 4) for sign in (-1, 1))
        return abs(low), high


def rate(flags: Iterable[bool]) -> Rate:
    flags = list(flags)
    return Rate(count=sum(flags), of=len(flags))


class Score(BaseModel):
    """Of the gates, or of one reviewer."""

    name: str
    caught: Rate
    false_alarms: Rate
    flagged: dict[str, bool]
    """By case."""
    no_verdict: int = 0
    open: int = 0
    spend: dict[str, Any] | None = None


class Result(BaseModel):
    format: Literal[1] = 1
    status: str = "pass"
    study: str
    seed: int
    gates: Score
    blamed_rightly: Rate
    reviewers: list[Score]
    cases: list[Case]
    skipped: dict[str, str]
    findings: list[Finding] = []


def score(name: str, flagged: Mapping[Case, bool], **more: Any) -> Score:
    return Score(
        name=name,
        caught=rate(flag for case, flag in flagged.items() if case.faulty),
        false_alarms=rate(flag for case, flag in flagged.items() if not case.faulty),
        flagged={case.id: flag for case, flag in flagged.items()},
        **more,
    )


def reviewers(questions: list[Question], answers: list[Answer]) -> list[Score]:
    """A call that gave no verdict has caught nothing. A model that was never run has no row."""
    cases = {question.key: question.case for question in questions}
    own: dict[str, dict[Case, Answer]] = {}
    for answer in answers:
        if answer.key in cases and not answer.repeatable:
            own.setdefault(answer.reviewer, {})[cases[answer.key]] = answer
    scores = (
        score(
            name,
            {case: answer.outcome in ("revise", "block") for case, answer in said.items()},
            no_verdict=sum(answer.outcome is None for answer in said.values()),
            open=len(cases) - len(said),
            spend=asdict(spend(answer.attempt for answer in said.values())),
        )
        for name, said in own.items()
    )
    return sorted(scores, key=lambda s: (-s.caught.points, s.false_alarms.points, s.name))


def read_saved(path: Path) -> Result:
    try:
        return Result.model_validate(read_document(path, str(path)).value)
    except ValidationError:
        fix = "Save one with `proctor bench --format json --output FILE`."
        raise UsageError(f"{path} is no result of a bench", fix) from None


def compare(now: Result, saved: Result, reviewer: str | None) -> Iterator[Finding]:
    """Case by case. A reviewer that the saved result lacks is held against its best one."""
    before, present = ({s.name: s for s in result.reviewers} for result in (saved, now))
    pairs = [(GATES, saved.gates), *before.items()]
    if reviewer:
        pairs[1:] = [(reviewer, before.get(reviewer, saved.reviewers[0]))]
    faulty = {case.id: case.faulty for case in saved.cases}
    for name, old in pairs:
        new = now.gates if name == GATES else present.get(name)
        if not new or (lacking := len(old.flagged.keys() - new.flagged.keys())):
            cases = counted(lacking if new else len(old.flagged), "case")
            fix = (
                "Use the same --rounds and --only."
                if name == GATES
                else f"Run --reviewer {name} again."
            )
            yield Finding(
                "bench-incomplete", f"{name}: {cases} of the saved result to go", fix, "note"
            )
            continue
        for what, wanted, sign in (("catch rate", True, 1), ("false alarms", False, -1)):
            ids = [id_ for id_ in old.flagged if faulty[id_] == wanted]
            was, is_ = (rate(s.flagged[id_] for id_ in ids).points for s in (old, new))
            if (drop := round(sign * (was - is_), 6)) > WARNS:
                severity: Severity = "error" if drop > FAILS else "warning"
                message = f"{name}: {what} {is_:.0f}%, against {was:.0f}% for {old.name} as saved"
                yield Finding(
                    "bench-worse", f"{message}, on {counted(len(ids), 'case')}", "", severity
                )
