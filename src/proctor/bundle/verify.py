"""Verifying a bundle: its signature, its closed inventory, and its verdict, recomputed."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from proctor.bundle import format as layout
from proctor.bundle.create import predicate
from proctor.bundle.format import Files, Predicate, Statement
from proctor.bundle.unpack import NEW_COPY, unpack
from proctor.errors import Refused
from proctor.files import ssh
from proctor.files.digest import MIB, Hasher, sha256
from proctor.files.documents import DOCUMENT_LIMIT, read_limited
from proctor.files.layout import STATE
from proctor.files.walk import within
from proctor.findings import Finding, counted, errors, listed
from proctor.study.study import Study, open_study


@contextmanager
def opened(file: Path, signers: ssh.Signers | None) -> Iterator[Study]:
    """The bundle's study, in a temporary folder. Its verdict also holds what the bundle adds."""
    with tempfile.TemporaryDirectory(prefix="proctor-bundle-") as temporary:
        folder = Path(temporary).resolve()
        files = unpack(file, folder)
        if layout.STATEMENT not in files:
            raise _refused(file, [_changed(layout.STATEMENT, "is missing")])
        said = read_limited(folder / layout.STATEMENT, layout.STATEMENT, DOCUMENT_LIMIT)
        signed = _signature(folder, files, said, signers)
        if errors([signed]):
            raise _refused(file, [signed])
        try:
            statement = Statement.model_validate_json(said)
        except ValidationError:
            what = "is no valid statement, or was written by a newer proctor"
            raise _refused(file, [_changed(layout.STATEMENT, what)]) from None
        if changes := list(_inventory(files, statement)) or list(_bag(files)):
            raise _refused(file, changes)
        stated = statement.predicate
        omitted = {o.name: (o.digest.sha256, o.artifacts) for o in stated.omitted}
        study = open_study(folder / layout.STUDY, Hasher(sha256_only=True), omitted=omitted)
        study.verdict.findings[:0] = [signed, *_against(stated, predicate(study, []))]
        yield study


def _refused(file: Path, findings: list[Finding]) -> Refused:
    return Refused(f"{file} does not verify, so its study was not judged", findings=findings)


def _changed(name: str, what: str) -> Finding:
    return Finding("bundle-changed", f"{name} {what}", NEW_COPY, file=name)


def _signature(folder: Path, files: Files, said: bytes, signers: ssh.Signers | None) -> Finding:
    if layout.SIGNATURE not in files:
        message = "the bundle is not signed, so anyone could have made it"
        if signers:
            return Finding("bundle-unsigned", message, "Ask its maker to pack it with --key.")
        return Finding("bundle-unsigned", message, severity="note")
    ssh.require()
    armored = read_limited(folder / layout.SIGNATURE, layout.SIGNATURE, MIB).decode("latin-1")
    if not (valid := ssh.verify(said, armored, ssh.BUNDLE, signers)):
        message = f"{layout.SIGNATURE} is no valid signature of {layout.STATEMENT}"
        return Finding("signature-invalid", message, NEW_COPY, file=layout.SIGNATURE)
    if not signers:
        message = f"the bundle is signed with the key {valid.key}, which could be anyone's"
        return Finding("bundle-signed", message, "Name whom you trust with --signers.", "note")
    if not valid.principal:
        message = f"the bundle is signed with {valid.key}, which {signers.name} does not trust now"
        return Finding("signature-untrusted", message, "Get its maker's key from them directly.")
    return Finding("bundle-signed", f"the bundle is signed by {valid.principal}", severity="note")


def _inventory(files: Files, statement: Statement) -> Iterator[Finding]:
    subjects = {subject.name: subject.digest.sha256 for subject in statement.subject}
    for name in sorted({*files, *subjects} - set(layout.SEALS)):
        if name not in files:
            yield _changed(name, "is missing")
        elif name not in subjects:
            yield _changed(name, "was added")
        elif files[name].sha256 != subjects[name]:
            yield _changed(name, "was changed")


def _bag(files: Files) -> Iterator[Finding]:
    expected = layout.bag_files(files) | {layout.TAG_MANIFEST: layout.tag_manifest(files)}
    for name, data in expected.items():
        if name not in files:
            yield _changed(name, "is missing")
        elif files[name].sha256 != sha256(data):
            yield _changed(name, "and the files that it lists disagree")


def _against(stated: Predicate, found: Predicate) -> Iterator[Finding]:
    """A maker may have seen a fault that the bundle hides, but is never believed on a pass."""
    for fact in ("heads", "spend"):
        if getattr(stated, fact) != getattr(found, fact):
            message = f"the statement does not give the {fact} of the ledger beside it"
            yield Finding("bundle-statement", message, NEW_COPY, file=layout.STATEMENT)
    if stated.status != found.status and stated.status != "pass":
        message = f"its maker's own verdict was `{stated.status}`"
        yield Finding("bundle-statement", message, NEW_COPY, file=layout.STATEMENT)
    elif stated.status == found.status == "pass" and stated.ceiling != found.ceiling:
        message = f"the statement gives the ceiling as `{stated.ceiling}`, not `{found.ceiling}`"
        yield Finding("bundle-statement", message, NEW_COPY, file=layout.STATEMENT)
    if stated.omitted:
        names = [f"{o.name} ({o.why})" for o in stated.omitted if not within(o.name, STATE)]
        files, objects = bool(names), len(stated.omitted) - len(names)
        names += [counted(objects, "stored object")] * bool(objects)
        message = f"the bundle leaves out, by digest: {listed(names)}"
        yield Finding("bundle-omitted", message, severity="warning" if files else "note")
