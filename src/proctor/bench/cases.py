"""The faults and the clean controls, each planted in turn, and what the gates make of them."""

from collections.abc import Collection, Generator
from dataclasses import dataclass
from random import Random

from proctor.bench import documents, manuscript, rows, runs
from proctor.bench.planting import Planter
from proctor.bench.specimen import Inapplicable, Specimen
from proctor.errors import NotYet, Refused
from proctor.findings import errors
from proctor.study.study import Study

FAULTS: dict[str, Planter] = {
    "rows-dropped": rows.dropped,
    "rows-duplicated": rows.duplicated,
    "rows-failed": rows.failed,
    "rows-level-missing": rows.level_missing,
    "rows-level-unplanned": rows.level_unplanned,
    "estimate-altered": documents.estimate,
    "number-altered": manuscript.altered,
    "number-invented": manuscript.invented,
    "number-misplaced": manuscript.misplaced,
    "quote-altered": documents.quote,
    "source-unknown": manuscript.uncited,
    "source-retracted": manuscript.retracted,
    "figure-swapped": documents.figure_swapped,
    "figure-missing": documents.figure_missing,
    "figure-empty": documents.figure_empty,
    "figure-old": documents.figure_old,
    "rerun-never-made": runs.never_reproduced,
    "rerun-differs": runs.not_reproducible,
    "rerun-needs-no-data": runs.data_not_needed,
    "claim-too-strong": documents.overclaimed,
    "claim-unfounded": documents.unfounded,
    "claim-unreported": documents.unreported,
    "attempts-untold": runs.failures_untold,
    "record-file-edited": runs.file_edited,
    "record-event-edited": runs.event_edited,
    "record-check-removed": runs.check_removed,
}
CAUGHT_BY = {
    "rows": "grid",
    "estimate": "estimates",
    "number": "numbers",
    "quote": "quotes",
    "source": "citations",
    "figure": "figures",
    "rerun": "reproduced",
    "claim": "claims",
}
"""The check that is meant for each family of faults."""
CONTROLS: dict[str, Planter] = {
    "clean-untouched": runs.untouched,
    "clean-litter": runs.litter,
    "clean-excel": rows.saved_by_excel,
    "clean-columns": rows.reordered,
    "clean-rounded": manuscript.rounded,
    "clean-reworded": manuscript.reworded,
    "clean-layout": documents.saved_as_json,
}


@dataclass(frozen=True)
class Case:
    id: str
    kind: str
    faulty: bool
    what: str
    flagged: bool
    finding: str | None
    """The code of the first error."""
    blamed: str | None
    rightly: bool | None
    """None where nothing was flagged, or no unit is at fault."""
    message: str | None = None
    """Of the first error."""

    @property
    def wrong(self) -> bool:
        return self.flagged != self.faulty


def refuse_unsound(study: Study) -> None:
    """A fault can only be measured against a study that has none, and whose checks all run."""
    if study.verdict.status == "fail":
        found = errors(study.verdict.findings)[:5]
        raise Refused("the study fails as it stands", "Repair it: see `proctor status`.", found)
    for artifact in study.verdict.artifacts.values():
        if artifact.state != "current":
            fix = "Every artifact must be current, and inside the study or at an absolute path."
            raise NotYet(f"`{artifact.id}` is {artifact.state}", fix)


def plant(
    copy: Specimen, kinds: Collection[str], seed: int, rounds: int, skipped: dict[str, str]
) -> Generator[tuple[Case, Study], None, None]:
    """Each case, with the copy as it stands until the next. `skipped` is filled with the rest."""
    planted_kinds = set()
    for number in range(1, rounds + 1):
        for kind in kinds:
            try:
                planted = (FAULTS | CONTROLS)[kind](copy, Random(f"{seed}/{kind}/{number}"))
                if planted.recorded:
                    copy.rewrite_history()
                study = copy.judge()
                first = next(iter(errors(study.verdict.findings)), None)
                blamed = first.unit if first else None
                planted_kinds.add(kind)
                yield (
                    Case(
                        id=f"{kind}-{number}",
                        kind=kind,
                        faulty=kind in FAULTS,
                        what=planted.what,
                        flagged=planted.noticed(study),
                        finding=first.code if first else None,
                        message=first.message if first else None,
                        blamed=blamed,
                        rightly=blamed in planted.blame if first and planted.blame else None,
                    ),
                    study,
                )
            except Inapplicable as why:
                skipped[kind] = str(why)
            finally:
                copy.put_back()
    for kind in planted_kinds:
        skipped.pop(kind, None)
