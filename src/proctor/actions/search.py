"""The acts of a search that start no process."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from unicodedata import normalize

from proctor.actions import gitattributes
from proctor.actions.session import Actor, refuse, writing
from proctor.contract.base import LONGEST_NAME, NAME
from proctor.errors import ProctorError, Refused, UsageError
from proctor.files.documents import read_limited
from proctor.files.layout import METRICS, SCORES, STATE
from proctor.files.secrets import mask
from proctor.files.text import decode
from proctor.files.walk import is_litter, leaves_folder, within
from proctor.history.search import Trial
from proctor.ledger.append import E, append
from proctor.ledger.events import Closed, Explored, Plan, Planned, Registered, Titled, Tried
from proctor.study.evidence import DiskEvidence
from proctor.study.study import Study
from proctor.study.trials import expectation_in, need_paths
from proctor.trials.criteria import parse_criterion
from proctor.verdict.search_obstacles import SearchObstacles, find_trial

EXPECTATION_LIMIT = 1 << 20


def _record(
    study: Study, obstacle: Callable[[SearchObstacles], ProctorError | None], event: E
) -> E:
    with writing(study) as now:
        refuse(obstacle(now.search_obstacles))
        return append(now.root, now.ledger, event)


def set_up(study: Study, plan: Plan, actor: Actor) -> Planned:
    return _record(study, SearchObstacles.setup, Planned(by=actor.name, plan=plan))


def explore(study: Study, count: int, what: str, actor: Actor) -> Explored:
    """Owning up is never refused, whether the search is closed or its budget spent."""
    return _record(study, SearchObstacles.writing, Explored(by=actor.name, count=count, what=what))


def close(study: Study, reason: str, actor: Actor) -> Closed:
    return _record(study, SearchObstacles.exploring, Closed(by=actor.name, reason=reason))


def grant_title(study: Study, actor: Actor) -> Titled:
    with writing(study) as now:
        refuse(now.search_obstacles.title())
        standing = now.verdict.standing
        best = next(trial for trial in standing.ranked() if not standing.lacks(trial))
        as_it_ran(now, best)
        return append(now.root, now.ledger, Titled(by=actor.name, trial=best.id))


def as_it_ran(study: Study, trial: Trial) -> tuple[Tried, DiskEvidence]:
    """A trial's result, with its needs. They must be the very ones that it ran with."""
    assert trial.tried
    view = study.evidence.over(need_paths(trial.tried.needs))
    for need, pin in trial.tried.needs.items():
        seen = view.observe(need, pin)
        if seen.digest != pin.sha256 or seen.problems:
            source = f"`proctor trial restore {trial.id}`" if seen.restorable else "git or a backup"
            message = f"{need.removeprefix('./')} is not as it was when `{trial.id}` ran"
            raise Refused(message, f"Bring it back with {source}.", seen.problems)
    return trial.tried, view


def path_in(root: Path, typed: str) -> str:
    """A path from the study's folder, unless it was given whole and lies elsewhere."""
    name = Path(os.path.relpath(root / typed, root)).as_posix()
    whole = os.path.isabs(typed) and leaves_folder(name)
    return normalize("NFC", Path(os.path.abspath(typed)).as_posix() if whole else name)


def named_files(root: Path, argv: Sequence[str]) -> Iterator[str]:
    """A file that the command names is needed, whether or not `--needs` says so."""
    for index, word in enumerate(argv):
        typed = word.partition("=")[2] if word.startswith("-") else word
        name = path_in(root, typed) if typed and os.path.isfile(root / typed) else METRICS
        installed = not index and (leaves_folder(name) or not os.path.dirname(word))
        if not (installed or name in (METRICS, SCORES) or is_litter(name.split("/")[0])):
            yield name


def needs_of(study: Study, declared: Sequence[str], argv: Sequence[str]) -> list[str]:
    """Each starts with `./`, which keeps it apart from an artifact of the same name."""
    names = dict.fromkeys(
        (*(n.removeprefix("./") for n in declared), *named_files(study.root, argv))
    )
    outer = [n for n in names if not any(other != n and within(n, other) for other in names)]
    return [f"./{n}" for n in outer if not any(within(n, h) for h in study.contract.withheld)]


def draft(
    study: Study,
    name: str,
    criterion: str,
    expectation: str,
    parent: str | None,
    needs: Sequence[str],
    argv: Sequence[str],
    actor: Actor,
) -> Registered:
    if not re.fullmatch(NAME, name := normalize("NFC", name)) or len(name) > LONGEST_NAME:
        fix = "Use up to 64 letters, digits, `_`, `-` and `.`."
        raise UsageError(f"{name!r} is not a usable id", fix)
    refuse(study.search_obstacles.register(name))
    parse_criterion(criterion)
    if parent:
        find_trial(study.history.search, parent)
    if (masked := [mask(word) for word in argv]) != list(argv):
        message = f"the command holds a credential, and the ledger is committed: {' '.join(masked)}"
        raise UsageError(message, "Pass it in an environment variable.")
    for word in (*needs, *argv, expectation):
        if os.path.exists(word) and not os.path.exists(study.root / word):
            fix = f"Write {path_in(study.root, os.path.abspath(word))}."
            raise UsageError(f"a trial's paths are from the study's folder, and {word} is not", fix)
    declared = [path_in(study.root, need) for need in needs]
    for need in declared:
        if need in (".", METRICS, SCORES) or within(need, STATE) or set(need.split("/")) == {".."}:
            raise UsageError(f"a trial cannot need {need}", "Name its code and its data.")
        if any(within(need, holdout) for holdout in study.contract.withheld):
            raise Refused(f"{need} is the holdout, which no trial may need")
    view = study.evidence.over(need_paths(needs_of(study, declared, argv)))
    text, file = _expectation(study.root, expectation)
    return Registered(
        by=actor.name,
        trial=name,
        criterion=criterion,
        expectation=text,
        expectation_file=file,
        parent=parent,
        needs={n: view.digest(n) if view.files(n) else None for n in view.contract.artifacts},
        argv=tuple(argv),
    )


def _expectation(root: Path, typed: str) -> tuple[str, str | None]:
    """Its text, and its file where that is in the study."""
    if not os.path.isfile(root / typed):
        if re.fullmatch(r"\S+\.(md|txt|rst|ya?ml|json)", typed):
            raise UsageError(f"--expect {typed}: there is no such file in the study's folder")
        return typed, None
    decode(data := read_limited(root / typed, typed, EXPECTATION_LIMIT), typed)
    if not (text := expectation_in(data)):
        raise UsageError(f"{typed} is empty", "Say what you expect, before you see the result.")
    return text, None if leaves_folder(file := path_in(root, typed)) else file


def register(study: Study, event: Registered) -> Registered:
    with writing(study) as now:
        refuse(now.search_obstacles.register(event.trial))
        event = append(now.root, now.ledger, event)
        now.history.search.trials[event.trial] = Trial(event)
        gitattributes.write_block(now.root, now.contract, now.history.search)
        return event
