"""`reproduce`: run a `run` unit or a trial again in a fresh workspace, and compare."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from proctor.actions.attempt import Call, Watch, govern
from proctor.actions.calls import plan_call
from proctor.actions.search import as_it_ran
from proctor.actions.session import Actor, refuse
from proctor.actions.trial import trial_call
from proctor.contract.builtins import Tolerance
from proctor.errors import ProctorError, Unreadable, UsageError
from proctor.files import documents, pointer, tables
from proctor.files.layout import METRICS, TRIALS
from proctor.findings import Finding, errors, nearest
from proctor.ledger.events import Cut, Rejected, Reproduced, Rerun, Run
from proctor.runner.workspace import Workspace, workspace
from proctor.study.artifacts import Artifacts
from proctor.study.study import Study
from proctor.study.trials import result_paths
from proctor.trials import cutting
from proctor.verdict.search_obstacles import find_trial


@dataclass(frozen=True)
class _Subject:
    """What ran before, as a unit or as a trial."""

    name: str
    call: Call
    inputs: Artifacts
    recorded: Artifacts
    outputs: tuple[str, ...]
    digests: dict[str, str]
    tolerance: Tolerance
    obstacle: Callable[[Study], ProctorError | None]


def _subject(study: Study, name: str, without: str | None, actor: Actor) -> _Subject:
    unit = study.contract.units.get(name)
    if unit and name in study.history.search.trials and not study.verdict.units[name].current:
        unit = None
    if unit:
        refuse(study.obstacles.reproduce(name, without))
        digests = {output: study.evidence.digest(output) for output in unit.produces}
        return _Subject(
            name,
            plan_call(study, name, actor),
            study.evidence,
            study.evidence,
            unit.produces,
            digests,
            unit.tolerance,
            lambda now: now.obstacles.reproduce(name, without),
        )
    trial = find_trial(study.history.search, name.removeprefix(f"{TRIALS}/").rstrip("/"))
    refuse(study.search_obstacles.result(trial.id))
    if without:
        raise UsageError("--without is for a unit, and not for a trial")
    tried, needs = as_it_ran(study, trial)
    kept = Artifacts(study.root / trial.folder, study.contract.over(result_paths("")), needs.hasher)
    return _Subject(
        trial.folder,
        trial_call(study, trial, needs, actor),
        needs,
        kept,
        ("",),
        {trial.folder: tried.outputs.sha256},
        Tolerance(),
        lambda now: now.search_obstacles.result(trial.id),
    )


def reproduce(
    study: Study, name: str, without: str | None, actor: Actor, watch: Watch, cut: Cut | None = None
) -> Reproduced | Rejected:
    subject = _subject(study, name, without, actor)
    started = subject.call.started.model_copy(update={"again": True, "without": without})
    with workspace(study.root, subject.inputs.contract, study.evidence.hasher) as space:
        for need in started.inputs:
            if need != without:
                space.add_input(need, subject.inputs.scan(need))
        for output in () if started.trial else subject.outputs:
            space.add_output(output, None)
        made = Artifacts(space.path, subject.recorded.contract, space.hasher)
        cut = cut and _cut_input(subject, space, cut)

        def accept(now: Study, run: Run) -> Reproduced:
            failed = bool(run.exit_code) or not _is_whole(subject, made)
            result, findings = _judge(subject, made, cut, failed=failed, withheld=bool(without))
            return Reproduced(
                by=actor.name,
                unit=subject.name,
                inputs=started.inputs,
                digests=subject.digests,
                command=started.argv,
                without=without,
                cut=cut,
                tolerance=subject.tolerance.declared,
                result=result,
                findings=tuple(findings),
                run=run,
            )

        return govern(
            study,
            replace(subject.call, started=started, may_fail=True),
            space,
            watch,
            obstacle=subject.obstacle,
            inspect=lambda ended: list(space.edited_inputs()),
            accept=accept,
        )


def _tables(artifacts: Artifacts, names: tuple[str, ...]) -> dict[str, str]:
    files = ((n, path) for name in names for n, path in artifacts.files(name).items())
    return {n: path for n, path in files if n.lower().endswith(tables.SUFFIXES)}


def _cut_input(subject: _Subject, space: Workspace, asked: Cut) -> Cut:
    """Cuts the table in the workspace, and gives the cut with its file and column settled."""
    given = _tables(subject.inputs, tuple(space.inputs))
    named = _tables(subject.inputs, (asked.file,)) if asked.file in space.inputs else {}
    file = next(iter(named)) if len(named) == 1 else asked.file.removeprefix("./")
    if file not in given or Path(file).is_absolute():
        message = f"{asked.file} is no table among the inputs that `{subject.name}` is given"
        raise UsageError(message, nearest(asked.file, given))
    cut = Cut(file=file, column=asked.column or cutting.time_column(given[file], file), at=asked.at)
    cutting.write_cut(given[file], space.path / file, cut)
    space.accept_edits()
    outputs = _tables(subject.recorded, subject.outputs)
    if not any(cutting.rows_before(path, name, cut) for name, path in outputs.items()):
        message = f"no output of `{subject.name}` has a row whose `{cut.column}` is before {cut.at}"
        raise UsageError(message, "Have it write that column, or cut later.")
    return cut


def _is_whole(subject: _Subject, made: Artifacts) -> bool:
    if subject.call.started.trial:
        return METRICS in made.files("")
    return not any(made.scan(o).problems or errors(made.validate(o)) for o in subject.outputs)


def _judge(
    subject: _Subject, made: Artifacts, cut: Cut | None, *, failed: bool, withheld: bool
) -> tuple[Rerun, list[Finding]]:
    if failed:
        return "needed" if withheld else "failed", []
    if withheld:
        return "not-needed", []
    if cut:
        try:
            findings = list(islice(_early_differences(subject, made, cut), 10))
        except Unreadable as error:
            return "failed", [error.finding]
        if not findings and _is_same(subject, made):
            return "uncut", []
        return "looks-ahead" if findings else "causal", findings
    if _is_same(subject, made):
        return "same", []
    differences = (
        found
        for output in subject.outputs
        for found in _differences(subject.recorded, made, output, subject.tolerance)
    )
    findings = list(islice(differences, 10))
    return "different" if findings else "close", findings


def _is_same(subject: _Subject, made: Artifacts) -> bool:
    return all(made.digest(output) == subject.recorded.digest(output) for output in subject.outputs)


def _early_differences(subject: _Subject, made: Artifacts, cut: Cut) -> Iterator[Finding]:
    now = _tables(made, subject.outputs)
    for file, path in _tables(subject.recorded, subject.outputs).items():
        for old, new in cutting.row_pairs(path, now.get(file), file, cut):
            if places := list(islice(_unequal(old, new, (), subject.tolerance), 3)):
                when = (old if isinstance(old, dict) else new)[cut.column]
                message = f"in {file}, at {cut.column} = {when}, {'; '.join(places).strip()}"
                fix = "Use only what was known at each time, and seed what is random."
                yield Finding("look-ahead", message, fix)
                break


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
