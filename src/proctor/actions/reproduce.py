"""`reproduce`: run a `run` unit again in a fresh workspace, and compare."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from proctor.actions.attempt import Watch, govern
from proctor.actions.calls import plan_call
from proctor.actions.session import Actor, refuse
from proctor.contract.builtins import Tolerance
from proctor.errors import Unreadable
from proctor.files import documents, pointer, tables
from proctor.findings import Finding, errors
from proctor.ledger.events import Rejected, Reproduced, Rerun, Run
from proctor.runner.workspace import workspace
from proctor.study.evidence import Artifacts
from proctor.study.study import Study


def reproduce(
    study: Study, name: str, without: str | None, actor: Actor, watch: Watch
) -> Reproduced | Rejected:
    refuse(study.obstacles.reproduce(name, without))
    unit, record = study.contract.units[name], study.verdict.units[name].record
    assert record
    call = plan_call(study, name, actor)
    call = replace(
        call, started=call.started.model_copy(update={"again": True, "without": without})
    )
    with workspace(study.root, study.contract, study.evidence.hasher) as space:
        for need in unit.needs:
            if need != without:
                space.add_input(need, study.evidence.scan(need))
        for output in unit.produces:
            space.add_output(output, None)
        made = Artifacts(space.path, study.contract, space.hasher)

        def accept(now: Study, run: Run) -> Reproduced:
            result, findings = _judge(
                study, name, made, failed=bool(run.exit_code), withheld=bool(without)
            )
            return Reproduced(
                by=actor.name,
                unit=name,
                inputs=record.inputs,
                digests=record.digests,
                command=unit.run or (),
                without=without,
                tolerance=unit.tolerance.declared,
                result=result,
                findings=tuple(findings),
                run=run,
            )

        ended = govern(
            study,
            replace(call, may_fail=True),
            space,
            watch,
            obstacle=lambda now: now.obstacles.reproduce(name, without),
            inspect=lambda ended: list(space.edited_inputs()),
            accept=accept,
        )
    assert isinstance(ended, Reproduced | Rejected)
    return ended


def _judge(
    study: Study, name: str, made: Artifacts, *, failed: bool, withheld: bool
) -> tuple[Rerun, list[Finding]]:
    unit = study.contract.units[name]
    if failed or any(made.scan(o).problems or errors(made.validate(o)) for o in unit.produces):
        return "needed" if withheld else "failed", []
    if withheld:
        return "not-needed", []
    if all(made.digest(output) == study.evidence.digest(output) for output in unit.produces):
        return "same", []
    differences = (
        found
        for output in unit.produces
        for found in _differences(study.evidence, made, output, unit.tolerance)
    )
    findings = list(islice(differences, 10))
    return "different" if findings else "close", findings


def _differences(
    recorded: Artifacts, made: Artifacts, artifact: str, tolerance: Tolerance
) -> Iterator[Finding]:
    then, now = recorded.content(artifact).files, made.content(artifact).files
    for file in sorted(name for name in {*then, *now} if then.get(name) != now.get(name)):
        places: list[str] = []
        comparable = (
            file in then
            and file in now
            and file.lower().endswith(documents.SUFFIXES + tables.SUFFIXES)
        )
        try:
            if comparable:
                old, new = (side.document(artifact, file).value for side in (recorded, made))
                places = list(islice(_unequal(old, new, (), tolerance), 3))
        except Unreadable:
            comparable = False
        if places or not comparable or not any(tolerance.declared):
            yield Finding(
                "not-reproduced",
                f"{Path(file).name} differs: {'; '.join(places) or 'in its bytes'}",
                file=file,
            )


def _unequal(old: Any, new: Any, at: pointer.Location, tolerance: Tolerance) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        for key in old:
            yield from _unequal(old[key], new[key], (*at, key), tolerance)
    elif isinstance(old, list) and isinstance(new, list):
        for index, pair in enumerate(zip_longest(old, new, fillvalue="absent")):
            yield from _unequal(*pair, (*at, index), tolerance)
    elif {type(old), type(new)} <= {int, float}:
        if not math.isclose(old, new, rel_tol=tolerance.relative, abs_tol=tolerance.absolute):
            yield f"{pointer.join(at)} was {old} and is {new}"
    elif old != new:
        yield f"{pointer.join(at)} was {str(old)[:40]} and is {str(new)[:40]}"
