"""One bench: plant every case, put at most one of them to a reviewer, and add up."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import zip_longest
from random import Random

from proctor.bench import reviews, scores
from proctor.bench.cases import CAUGHT_BY, CONTROLS, FAULTS, Case, plant, refuse_unsound
from proctor.bench.reviews import Answer, Question
from proctor.bench.specimen import Specimen, copied
from proctor.contract.contract import Contract
from proctor.contract.staff import Agent
from proctor.errors import UsageError
from proctor.findings import Finding, errors, nearest
from proctor.ledger.lock import locked
from proctor.study.study import Study


@dataclass
class Bench:
    study: Study
    seed: int
    rounds: int
    only: Sequence[str]
    progress: Callable[[str], None]
    asked: tuple[Question, Answer] | None = None

    def run(self, reviewer: Agent | None, saved: scores.Result | None) -> scores.Result:
        refuse_unsound(self.study)
        if saved and saved.seed != self.seed:
            raise UsageError(f"the saved result has the seed {saved.seed}", "Use that --seed.")
        if saved and reviewer and not saved.reviewers:
            raise UsageError("the saved result has no reviewer to compare with")
        cases: list[Case] = []
        questions: dict[str, Question] = {}
        skipped: dict[str, str] = {}
        with copied(self.study) as copy:
            refuse_unsound(copy.clean)
            for case, bent in plant(copy, self._kinds(), self.seed, self.rounds, skipped):
                self.progress(f"Planted {case.id}")
                cases.append(case)
                if question := reviews.question(copy, case, bent):
                    questions.setdefault(question.key, question)
            if not any(case.faulty for case in cases) and not self.only:
                raise UsageError("no fault can be planted in this study")
            if reviewer:
                self._review(copy, list(questions.values()), reviewer)
        result = scores.Result(
            study=self.study.brief.question if self.study.brief else "",
            seed=self.seed,
            gates=scores.score(scores.GATES, {case: case.flagged for case in cases}),
            blamed_rightly=scores.rate(c.rightly for c in cases if c.rightly is not None),
            reviewers=scores.reviewers(list(questions.values()), reviews.answers()),
            cases=cases,
            skipped=skipped,
        )
        if saved:
            result.findings = list(
                scores.compare(result, saved, str(reviewer) if reviewer else None)
            )
        elif not reviewer:
            result.findings = [_mistake(case, self.study.contract) for case in cases if case.wrong]
        unfinished = not cases or any(f.code == "bench-incomplete" for f in result.findings)
        result.status = (
            "fail" if errors(result.findings) else "incomplete" if unfinished else "pass"
        )
        return result

    def _kinds(self) -> list[str]:
        every = [*FAULTS, *CONTROLS]
        for start in self.only:
            if not any(kind.startswith(start) for kind in every):
                raise UsageError(f"no kind of case starts with `{start}`", nearest(start, every))
        return [kind for kind in every if kind.startswith(tuple(self.only) or "")]

    def _review(self, copy: Specimen, questions: list[Question], reviewer: Agent) -> None:
        """Faults and controls take turns, in an order that is the same for every reviewer."""
        if not questions:
            raise UsageError("no challenge gate of this study reads a file that a case changes")
        mixed = sorted(questions, key=lambda q: Random(f"{self.seed}/{q.case.id}").random())
        faults, controls = ([q for q in mixed if q.case.faulty is kind] for kind in (True, False))
        turns = zip_longest(faults[::2], controls, faults[1::2])
        with locked(reviews.store(), "bench", wait=0):
            paid = {
                a.key for a in reviews.answers() if a.reviewer == str(reviewer) and not a.repeatable
            }
            due = next((q for turn in turns for q in turn if q and q.key not in paid), None)
            if not due:
                return
            with closing(plant(copy, [due.case.kind], self.seed, self.rounds, {})) as planted:
                bent = next(bent for case, bent in planted if case.id == due.case.id)
                said = f"Asking {reviewer}"
                self.asked = (
                    due,
                    reviews.ask(self.study, bent, due, reviewer, lambda _: self.progress(said)),
                )


def _mistake(case: Case, contract: Contract) -> Finding:
    if not case.faulty:
        message = f"{case.id} failed: {case.what}. It gave {case.finding}: {case.message}"
        return Finding("bench-false-alarm", message)
    check = CAUGHT_BY.get(case.kind.partition("-")[0])
    fix = f"No gate has the `{check}` check." if check and not contract.options_of(check) else ""
    return Finding("bench-missed", f"{case.id} passed: {case.what}", fix)
