"""`restore`: bring back a recorded artifact, the pinned rules, or the ledger."""

from dataclasses import dataclass
from pathlib import Path

from proctor.actions.session import writing
from proctor.actions.store import install
from proctor.errors import Refused, UsageError
from proctor.files import atomic, git
from proctor.files.digest import Content, sha256
from proctor.files.displace import Displacer
from proctor.files.layout import LEDGER, OBJECTS
from proctor.files.objects import Objects
from proctor.files.walk import is_litter, leaves_folder
from proctor.findings import listed
from proctor.history.history import History
from proctor.history.search import Trial
from proctor.ledger.committed import compare_with_git
from proctor.ledger.events import Pin, Recorded
from proctor.ledger.lock import locked
from proctor.ledger.read import EVENT_NAME, find_event, read_ledger
from proctor.study.evidence import DiskEvidence
from proctor.study.study import Study
from proctor.study.trials import need_paths, result_folder, result_paths


@dataclass(frozen=True)
class Restored:
    files: list[str]
    displaced: list[str]


def restore_artifact(study: Study, name: str, event_id: str | None) -> Restored:
    with writing(study) as study:
        artifact, displacer = study.verdict.artifacts[name], Displacer(study.root)
        unfetched = [] if event_id else artifact.seen.unavailable
        content = _version(study, name, event_id)
        files = _bring_back(study.evidence, name, artifact.pin, content, unfetched, displacer)
        return Restored(files, displacer.moved)


def restore_trial(study: Study, trial: Trial) -> Restored:
    """Its results, its expectation, and its code and data as they were when it ran."""
    holdout, files = study.history.search.holdout, []
    look = (
        holdout.result if holdout and holdout.result and holdout.result.trial == trial.id else None
    )
    pins = dict(trial.tried.needs) if trial.tried else {}
    paths = need_paths(pins)
    for tried in filter(None, (trial.tried, look)):
        folder = result_folder(trial.id, holdout=tried.holdout)
        pins[folder], paths = tried.outputs, paths | result_paths(folder)
    with writing(study) as study:
        view, displacer = study.evidence.over(paths), Displacer(study.root)
        for name, pin in reversed(pins.items()):
            unfetched = view.observe(name, pin).unavailable
            files += _bring_back(view, name, pin, view.recorded(pin), unfetched, displacer)
        file, text = trial.registered.expectation_file, trial.registered.expectation
        if file and any(
            f.code == "expectation-changed" and f.file == file for f in study.verdict.findings
        ):
            files += _put_back(study.root, {file: f"{text}\n".encode()}, displacer).files
        return Restored(files, displacer.moved)


def _bring_back(
    evidence: DiskEvidence,
    name: str,
    pinned: Pin | None,
    content: Content | None,
    unfetched: list[str],
    displacer: Displacer,
) -> list[str]:
    """What was never fetched stays so."""
    present = evidence.scan(name)
    if present.problems:
        raise Refused(f"`{name}` cannot be written safely", findings=present.problems)
    digests = {
        f: d.sha256 for f, d in (content.files if content else {}).items() if f not in unfetched
    }
    held = {file: digest.sha256 for file, digest in present.content.files.items()}
    wanted = [file for file, digest in digests.items() if held.get(file) != digest]
    lacking = [file for file in wanted if evidence.copy(digests[file]) is None]
    if lacking or not content:
        fix = "Take it from git or a backup. Only small text files that git tracks are kept."
        raise Refused(f"proctor has no snapshot of {listed(lacking) or name}", fix)
    if foreign := [file for file in wanted if leaves_folder(file) or is_litter(file.split("/")[0])]:
        raise Refused(f"{foreign[0]} is not the study's to write", "Take it from a backup.")
    sources = {file: str(evidence.root / OBJECTS / digests[file]) for file in wanted}
    install(displacer, evidence, name, pinned, digests, sources)
    return wanted


def _version(study: Study, name: str, event_id: str | None) -> Content | None:
    """What an event names; by default what is frozen, or else what is recorded."""
    pin, freeze = study.verdict.artifacts[name].pin, study.history.frozen.get(name)
    digest = next(iter(freeze.digests)) if freeze and len(freeze.digests) == 1 else None
    if event_id:
        event = find_event(study.ledger, event_id)
        pin = event.outputs.get(name) if isinstance(event, Recorded) else None
        digest = {**getattr(event, "inputs", {}), **getattr(event, "freezes", {})}.get(name)
    if pin and digest in (None, pin.sha256):
        return study.evidence.recorded(pin)
    if not digest:
        which = f"event {event_id} names no" if event_id else "there is no recorded"
        raise UsageError(f"{which} version of `{name}`", "`proctor log` lists the events.")
    return study.evidence.version(name, digest)


def _put_back(root: Path, files: dict[str, bytes], displacer: Displacer) -> Restored:
    differing = {
        n: data
        for n, data in files.items()
        if not (root / n).is_file() or (root / n).read_bytes() != data
    }
    for name, data in differing.items():
        if (root / name).exists():
            displacer.move(name, root / name)
        atomic.write_bytes(root / name, data)
    return Restored(list(differing), displacer.moved)


def restore_rules(root: Path) -> Restored:
    """Needs no contract, since the rules on disk may no longer load."""
    with locked(root):
        pins = History(read_ledger(root).events.values()).rules
        copies = {
            name: Objects(root).get(digest) for name, digest in (pins[-1] if pins else {}).items()
        }
        files = {n: data for n, data in copies.items() if data is not None and not leaves_folder(n)}
        if not files or len(files) != len(copies):
            raise Refused("objects/ has no copy of the pinned rules", "Take them from git.")
        return _put_back(root, files, Displacer(root))


def restore_ledger(root: Path) -> Restored:
    """A damaged event is moved aside only where git has the sound one: it may be a block."""
    with locked(root):
        ledger, displacer = read_ledger(root), Displacer(root)
        lost = compare_with_git(root, ledger).lost
        sound = {name[9:73] for name in lost} | ledger.events.keys()
        good = {*lost, *(event.file_name for event in ledger.events.values())}
        for name in ledger.names:
            if name not in good and (not EVENT_NAME.fullmatch(name) or name[9:73] in sound):
                displacer.move(f"{LEDGER}/{name}", root / LEDGER / name)
        for name in Objects(root).damaged():
            displacer.move(f"{OBJECTS}/{name}", root / OBJECTS / name)
        files = {f"{LEDGER}/{name}": data for name, data in lost.items()}
        return _put_back(root, files | _lost_objects(root), displacer)


def _lost_objects(root: Path) -> dict[str, bytes]:
    if not (git.under_git(root) and git.installed()):
        return {}
    options = (
        "--format=",
        "--raw",
        "--no-abbrev",
        "--no-renames",
        "--root",
        "--diff-filter=A",
        "-z",
    )
    fields = git.names(git.run(root, "log", *options, "HEAD", "--", OBJECTS, ok=range(256)))
    added = zip(fields[::2], fields[1::2], strict=True)
    blobs = [
        change.split()[3]
        for change, path in added
        if not (root / OBJECTS / Path(path).name).exists()
    ]
    return {
        f"{OBJECTS}/{sha256(data)}": data for data in git.blobs(root, blobs) if data is not None
    }
