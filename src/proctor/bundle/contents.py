"""Which of a study's files go into a bundle, and which are left out by digest."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from unicodedata import normalize

from proctor.bundle.format import Digest, Omission
from proctor.errors import Refused, UsageError
from proctor.files.digest import MIB, Content, FileDigest, sha256
from proctor.files.layout import LEDGER, OBJECTS, STATE
from proctor.files.secrets import credential_in
from proctor.files.walk import Selection, is_litter, leaves_folder, within
from proctor.findings import Finding, counted, nearest
from proctor.ledger.events import Pin, Recorded, Started, Tried
from proctor.study.holdout import copies
from proctor.study.study import Study
from proctor.study.trials import need_paths, result_folder, result_paths


@dataclass
class Contents:
    paths: dict[str, str] = field(default_factory=dict)
    """Each name in the study, and the path that opens it."""
    digests: dict[str, FileDigest] = field(default_factory=dict)
    omitted: dict[str, Omission] = field(default_factory=dict)
    owners: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    def add(self, name: str, path: str, data: bytes) -> None:
        self.paths[name], self.digests[name] = path, FileDigest(sha256(data), len(data))

    def omit(self, name: str, digest: FileDigest, why: str) -> None:
        self.paths.pop(name, None)
        self.digests.pop(name, None)
        self.omitted[name] = Omission(
            name=name,
            digest=Digest(sha256=digest.sha256),
            size=digest.size,
            why=why,
            artifacts=sorted(self.owners[name]),
        )


def choose(study: Study, omit: Sequence[str], larger_mib: float | None) -> Contents:
    contents = evidence_files(study)
    evidence = dict(contents.digests)
    for name in sorted(os.listdir(study.root / OBJECTS)):
        if not is_litter(name):
            path = study.root / OBJECTS / name
            contents.paths[f"{OBJECTS}/{name}"] = str(path)
            contents.digests[f"{OBJECTS}/{name}"] = FileDigest(name, path.stat().st_size)
    private = {name for typed in omit for name in _named(study, typed, contents)}
    twins = {contents.digests[n].sha256: n for n in sorted(private & contents.digests.keys())}
    for name, digest in list(contents.digests.items()):
        if leaves_folder(name):
            contents.omit(name, digest, "outside the study")
        elif name in private:
            contents.omit(name, digest, "on request")
        elif name in evidence and digest.size and digest.sha256 in twins:
            contents.omit(name, digest, f"the same bytes as {twins[digest.sha256]}")
        elif name in evidence and larger_mib is not None and digest.size > larger_mib * MIB:
            contents.omit(name, digest, "for its size")
    kept = {digest.sha256 for name, digest in evidence.items() if name in contents.paths}
    for copy in set(_copies(study, contents)) - kept:
        if (name := f"{OBJECTS}/{copy}") in contents.paths:
            contents.omit(name, contents.digests[name], "a copy of a file that is not packed")
    for name, data in study.contract.files.items():
        contents.omitted.pop(name, None)
        contents.add(name, str(study.root / name), data)
    for event in study.ledger.events.values():
        path = study.root / LEDGER / event.file_name
        contents.add(f"{LEDGER}/{event.file_name}", str(path), path.read_bytes())
    if secrets := list(_secrets(study, contents)):
        raise Refused(f"{counted(len(secrets), 'file')} must not be handed over", findings=secrets)
    return contents


def evidence_files(study: Study) -> Contents:
    """The artifacts, and the results, code and data of trials."""
    contents, evidence = Contents(), study.evidence
    wanted = [(evidence, name, a.pin) for name, a in study.verdict.artifacts.items()]
    for tried in (event for event in study.history.events.values() if isinstance(event, Tried)):
        folder = result_folder(tried.trial, holdout=tried.holdout)
        view = evidence.over(result_paths(folder) | need_paths(tried.needs))
        wanted += [
            (view, name, pin) for name, pin in {folder: tried.outputs, **tried.needs}.items()
        ]
    for view, artifact, pin in wanted:
        found, recorded = view.scan(artifact), evidence.recorded(pin) if pin else None
        for name in (*found.paths, *(recorded.files if recorded else ())):
            contents.owners[name].add(artifact)
        contents.paths |= found.paths
        contents.digests |= found.content.files
        for name in view.observe(artifact, pin).unavailable if recorded else ():
            if recorded and name in recorded.files:
                contents.omit(name, recorded.files[name], "not in the copy that was packed")
    for trial in study.history.search.trials.values():
        file = trial.registered.expectation_file
        if file and not leaves_folder(file) and (path := study.root / file).is_file():
            contents.add(file, str(path), path.read_bytes())
    return contents


def _named(study: Study, typed: str, contents: Contents) -> list[str]:
    """The files of an artifact; or else of a path as it is spelled; or else of a glob."""
    names, path = (*contents.paths, *contents.omitted), posixpath.normpath(normalize("NFC", typed))
    if typed in study.contract.artifacts:
        return [name for name in names if typed in contents.owners[name]]
    found = [n for n in names if within(n, path)] or list(filter(Selection((path,)).covers, names))
    if not found:
        fix = f"The rules and the ledger must stay. {nearest(typed, study.contract.artifacts)}"
        raise UsageError(f"--omit {typed} names no artifact, and no file of one", fix)
    return found


def _copies(study: Study, contents: Contents) -> Iterator[str]:
    """The objects that could hold a file that is left out or gone: snapshots, and prompts."""

    def hidden(content: Content | None) -> list[str]:
        files = content.files.items() if content else ()
        return [digest.sha256 for name, digest in files if name not in contents.paths]

    evidence, artifacts = study.evidence, study.contract.artifacts
    left_out = bool(contents.omitted)
    yield from (omission.digest.sha256 for omission in contents.omitted.values())
    for event in study.history.events.values():
        pins: list[Pin] = list(event.outputs.values()) if isinstance(event, Recorded) else []
        pins += (event.outputs, *event.needs.values()) if isinstance(event, Tried) else ()
        for pin in pins:
            yield from hidden(evidence.recorded(pin))
        named = {**getattr(event, "inputs", {}), **getattr(event, "freezes", {})}
        for artifact in named.keys() & artifacts.keys():
            yield from hidden(evidence.version(artifact, named[artifact]))
        if isinstance(event, Started) and event.prompt and not event.unit:  # files may be inlined
            read = (n for a in event.inputs if a in artifacts for n in evidence.files(a))
            if (event.trial and left_out) or any(name in contents.omitted for name in read):
                yield event.prompt


def _secrets(study: Study, contents: Contents) -> Iterator[Finding]:
    def finding(name: str, what: str) -> Finding:
        fix = f"Remove it, or leave it out with `--omit {name}`."
        if within(name, OBJECTS):
            fix = (
                "This is a stored prompt, or a version of a file. Leave it out with `--omit "
                f"{name}`."
            )
        if name in study.contract.files or within(name, LEDGER):
            fix = "The rules and the ledger cannot be left out. Revoke it: git has it too."
        return Finding("bundle-secret", f"{name} {what}", fix, file=name)

    for name, path in contents.paths.items():
        own = within(name, LEDGER) or within(name, OBJECTS)
        if {STATE, ".git"} & set(name.lower().split("/")) and not own:
            yield finding(name, "is a log, or other private state")
        elif what := credential_in(path):
            yield finding(name, f"holds {what}")
    for holdout in study.history.search.holdouts:
        if secret := not holdout.looks and study.evidence.recorded(holdout.protected.pin):
            for name in copies(secret, Content(contents.digests, single=False)):
                yield finding(name, "is a copy of the holdout")
