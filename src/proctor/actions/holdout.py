"""`holdout`: data that is locked away until the best trial gets its one look."""

import glob
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from proctor.actions.attempt import Watch
from proctor.actions.search import as_it_ran, path_in
from proctor.actions.session import Actor, refuse, writing
from proctor.actions.store import copy_into, pin
from proctor.actions.trial import Results, furnished, trial_call, written_results
from proctor.contract.graph import Artifact
from proctor.errors import NotYet, Refused, UsageError
from proctor.files import git
from proctor.files.digest import Content
from proctor.files.layout import BRIEF, SCORES, STATE, TRIALS
from proctor.files.walk import leaves_folder, within
from proctor.ledger.append import append
from proctor.ledger.events import Pin, Protected, Recorded, Rejected, Tried, Unsealed
from proctor.ledger.lock import locked
from proctor.runner.workspace import LONG_AGO, Workspace
from proctor.study.artifacts import Artifacts
from proctor.study.holdout import copies, scan_holdout, shares_rows
from proctor.study.study import Study
from proctor.study.trials import scores_of
from proctor.trials.judging import read_scores
from proctor.verdict.search_obstacles import find_trial


def protect(study: Study, typed: str, replaces: str | None, actor: Actor) -> Protected:
    with writing(study) as now:
        refuse(now.search_obstacles.protect())
        root, path = now.root, path_in(now.root, typed)
        own = (STATE, TRIALS, BRIEF, ".git", *now.contract.files)
        if (
            leaves_folder(path)
            or path == "."
            or any(within(path, o) or within(o, path) for o in own)
        ):
            raise UsageError(f"{typed} cannot be the holdout", "Name data inside the study.")
        found = scan_holdout(root, path, now.evidence.hasher)
        if found.problems or found.unfetched or not found.content.size:
            raise UsageError(f"{typed} holds no data that can be read", findings=found.problems)
        if linked := [
            n for n, p in found.paths.items() if os.path.realpath(p) != p or os.stat(p).st_nlink > 1
        ]:
            raise UsageError(
                f"{linked[0]} is a link, so it has another name to be read by",
                "Make it a plain file.",
            )
        stands_for = replaces and path_in(root, replaces)
        if stands_for and (
            leaves_folder(stands_for)
            or within(stands_for, path)
            or not (root / stands_for).exists()
        ):
            raise UsageError(f"--replaces {replaces}: that is no other data in the study")
        if why := next(_seen(now, path, found.content), None):
            raise Refused(
                f"{path} is no unseen data: {why}", "Hold out data that nothing has used."
            )
        _keep_from_git(root, path)
        kept = pin(root, Artifact(path=(path,), snapshot=False), found)
        (root / path).chmod(0)
        event = Protected(by=actor.name, path=path, pin=kept, replaces=stands_for)
        return append(root, now.ledger, event)


def _seen(study: Study, path: str, content: Content) -> Iterator[str]:
    history = study.history
    for event in history.events.values():
        pins: list[Pin] = [event.pin] if isinstance(event, Protected) else []
        pins += event.outputs.values() if isinstance(event, Recorded) else ()
        pins += event.needs.values() if isinstance(event, Tried) else ()
        if any(copies(content, held) for held in map(study.evidence.recorded, pins) if held):
            yield f"event {event.short} recorded it"
    for attempt in history.attempts.values():
        given = (n.removeprefix("./") for n in attempt.started.inputs if n.startswith("./"))
        if not isinstance(attempt.ended, Tried) and any(
            within(path, n) or within(n, path) for n in given
        ):
            yield f"the attempt {attempt.started.short} may have been given it"
    if git.holds(study.root, path):
        yield "git has it in its index or its history, where anyone can read it"


def _keep_from_git(root: Path, path: str) -> None:
    """git cannot add what it cannot read, and a clone would make it readable."""
    if not git.ignored(root, [path]):
        with (root / ".gitignore").open("a", encoding="utf-8") as stream:
            stream.write(f"\n# proctor: the holdout\n/{glob.escape(path)}\n")


def open_holdout(study: Study, name: str, actor: Actor, watch: Watch) -> Tried | Rejected:
    with writing(study) as study:
        refuse(study.search_obstacles.open(name))
    trial, holdout = find_trial(study.history.search, name), study.history.search.holdout
    plan, earlier = study.history.search.plan, scores_of(study.evidence, trial)
    assert holdout
    assert plan
    protected, (_, needs) = holdout.protected, as_it_ran(study, trial)
    if not os.path.lexists(study.root / protected.path):
        raise NotYet(f"the holdout {protected.path} is not in this copy", "Open it where it is.")
    place = protected.replaces or protected.path
    call = trial_call(study, trial, needs, actor, place)
    with locked(study.root, f"trial-{name}", wait=0), furnished(needs) as space:
        call.launch.program(space.path)  # a slip that is found now spends nothing
        with writing(study) as now:
            refuse(now.search_obstacles.open(name))
            append(now.root, now.ledger, Unsealed(by=actor.name, holdout=protected.id, trial=name))
        files = _hand_over(study, protected, space, place, needs)
        traced = _forget_reads(files) and not call.launch.launcher

        def doubts() -> list[str]:
            with suppress(OSError):
                if traced and all(file.stat().st_atime_ns == LONG_AGO for file in files):
                    return [f"the command never read the holdout, at $PROCTOR_HOLDOUT ({place})"]
            path = written_results(space).get(SCORES)
            return _repeats(earlier, read_scores(path, SCORES, plan.score) if path else [])

        results = Results(study, trial, needs, space, doubts)
        return results.of(call, watch, lambda now: now.obstacles.writing())


def _repeats(earlier: list[float], scores: list[float]) -> list[str]:
    """A command that scores the old cases beside the new ones would carry them by their weight."""
    half = (len(earlier) + 1) // 2
    parts = (part for part in (earlier[:half], earlier[-half:]) if len(set(part)) > 1)
    again = any(
        scores[at : at + half] == part
        for part in parts
        for at, first in enumerate(scores)
        if first == part[0]
    )
    unlikely = half >= 20 or len(set(earlier)) > 3
    return ["it repeats the trial's own scores, which are not of the holdout"] * (
        again and unlikely
    )


def _hand_over(
    study: Study, protected: Protected, space: Workspace, place: str, needs: Artifacts
) -> list[Path]:
    """The holdout is readable only for as long as it takes to copy it."""
    source, target = study.root / protected.path, space.path / place
    if target.is_dir():
        shutil.rmtree(target)
    source.chmod(0o500 if source.is_dir() else 0o400)
    try:
        found = scan_holdout(study.root, protected.path, space.hasher)
        seen = {n: p for need in needs.contract.artifacts for n, p in needs.files(need).items()}
        changed = not found.paths or found.content.sha256 != protected.pin.sha256
        if changed or shares_rows(found.paths, seen):
            why = "was changed" if changed else "has most of its rows in the trial's own data"
            with writing(study) as now:
                append(
                    now.root, now.ledger, Unsealed(by="proctor", holdout=protected.id, spoiled=why)
                )
            raise Refused(f"the holdout {protected.path} {why}, so it is spoiled")
        moved = {
            place + name.removeprefix(protected.path): path for name, path in found.paths.items()
        }
        copy_into(space.path, moved)
    finally:
        source.chmod(0)
    space.accept_edits()
    return [space.path / name for name in moved]


def _forget_reads(files: list[Path]) -> bool:
    """Set the files' access times back. True where this file system notes a read."""

    def reset(file: Path) -> None:
        os.utime(file, ns=(LONG_AGO, file.stat().st_mtime_ns))

    reset(files[0])
    with files[0].open("rb") as stream:
        stream.read(1)
    noted = files[0].stat().st_atime_ns != LONG_AGO
    for file in files:
        reset(file)
    return noted
