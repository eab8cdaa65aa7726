"""The evaluator's view of the files on disk."""

import posixpath
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from proctor.checks.base import Resolution
from proctor.checks.registry import find_check
from proctor.contract.base import parse
from proctor.contract.brief import Brief
from proctor.contract.contract import CheckCall, Contract
from proctor.contract.graph import STUDY
from proctor.errors import Unreadable, UsageError
from proctor.files import documents, git, tables
from proctor.files.digest import MIB, Content, FileDigest, Hasher, line_ending_twins, sha256
from proctor.files.documents import Document
from proctor.files.layout import BRIEF
from proctor.files.objects import Objects
from proctor.files.scan import Scan, scan
from proctor.files.validate import schema_columns, validate_files
from proctor.files.walk import Selection, leaves_folder
from proctor.findings import Finding, nearest
from proctor.history.history import History
from proctor.ledger.events import Pin
from proctor.study.holdout import copies
from proctor.study.trials import inspect_search
from proctor.trials.standing import Standing
from proctor.verdict.evidence import Checked, Integrity, Observation, Signatures

Omitted = Mapping[str, tuple[str, Collection[str]]]
"""The files that a bundle left out: the SHA-256 of each, and the artifacts that held it."""


Memo = Callable[["DiskEvidence", CheckCall, Callable[[], Checked]], Checked]
"""Gives what a check found before, or else runs it."""


@dataclass
class Artifacts:
    """The artifacts under a folder: the study's own, or a workspace. Each is scanned once."""

    root: Path
    contract: Contract
    hasher: Hasher
    scans: dict[str, Scan] = field(default_factory=dict)
    _documents: dict[str, Document] = field(default_factory=dict)

    def scan(self, artifact: str, recorded: Content | None = None) -> Scan:
        if artifact not in self.scans:
            selection = self.contract.selection(artifact, self.root)
            self.scans[artifact] = self._scan(artifact, selection, recorded)
        return self.scans[artifact]

    def _scan(self, artifact: str, selection: Selection, recorded: Content | None) -> Scan:
        return scan(self.root, selection, self.hasher, recorded)

    def files(self, artifact: str) -> Mapping[str, str]:
        return self.scan(artifact).paths

    def content(self, artifact: str) -> Content:
        return self.scan(artifact).content

    def digest(self, artifact: str) -> str:
        return self.content(artifact).sha256

    def document(self, artifact: str, file: str | None = None) -> Document:
        paths = self.files(artifact)
        names = [n for n in paths if n.lower().endswith(documents.SUFFIXES + tables.SUFFIXES)]
        chosen = [n for n in names if not file or n == file or n.endswith(f"/{file}")]
        if len(chosen) != 1:
            message = f"`{artifact}` has {len(chosen)} JSON, YAML or table files to read, not one"
            fix = f"Name the file with `file:`. {nearest(file or '', names)}"
            raise Unreadable(next(iter(paths), artifact), message, fix)
        [name] = chosen
        if name not in self._documents:
            self._documents[name] = self._read(artifact, name, Path(paths[name]))
        return self._documents[name]

    def _read(self, artifact: str, name: str, path: Path) -> Document:
        if name.lower().endswith(documents.SUFFIXES):
            return documents.read_document(path, name)
        schema = self.contract.schema(artifact)
        rows = list(tables.read_rows(path, name, schema_columns(schema) if schema else None))
        values = [row for _, row in rows]
        return Document(name, values, lambda: {f"/{i}": line for i, (line, _) in enumerate(rows)})

    def validate(self, artifact: str) -> list[Finding]:
        found, spec = self.scan(artifact), self.contract.artifacts[artifact]
        if found.unmatched:
            fix = "Write it, or correct the path in graph.yaml."
            return [
                Finding("artifact-missing", f"`{artifact}` has no file at {path}", fix, file=path)
                for path in found.unmatched
            ]
        if not found.content.size:
            name = next(iter(found.paths), spec.selection.patterns[0])
            return [
                Finding("artifact-empty", f"`{artifact}` is empty", "Write its content.", file=name)
            ]
        if artifact == STUDY:
            try:
                read_brief(self.root)
            except UsageError as error:
                return list(error.findings)
        schema = self.contract.schema(artifact)
        return validate_files(found.paths, schema, rows=bool(spec.rows)) if schema else []


def read_brief(root: Path) -> Brief:
    return parse(Brief, documents.read_document(root / BRIEF, BRIEF, documents.CONFIG_LIMIT))


@dataclass
class DiskEvidence(Artifacts):
    """A study's artifacts, beside what its ledger recorded."""

    integrity: Integrity = field(kw_only=True)
    history: History = field(kw_only=True)
    signatures: Signatures = field(kw_only=True)
    online: bool = False
    memo: Memo | None = None

    @cached_property
    def brief(self) -> Brief | None:
        try:
            return read_brief(self.root)
        except UsageError:
            return None

    @cached_property
    def standing(self) -> Standing:
        return inspect_search(self)

    def over(self, paths: Mapping[str, tuple[str, ...]]) -> "DiskEvidence":
        return replace(self, contract=self.contract.over(paths), scans={}, _documents={})

    def scan(self, artifact: str, recorded: Content | None = None) -> Scan:
        fresh, found = artifact not in self.scans, super().scan(artifact, recorded)
        holdout = self.history.search.holdout
        if fresh and holdout and holdout.state == "protected":
            secret, fix = self.recorded(holdout.protected.pin), "Remove it."
            found.problems.extend(
                Finding("holdout-copied", f"{name} is a copy of the holdout", fix, file=name)
                for name in (copies(secret, found.content)[:10] if secret else ())
            )
        return found

    @property
    def today(self) -> str:
        return f"{datetime.now(UTC):%Y-%m-%d}"

    def resolve_doi(self, doi: str) -> Resolution | None:
        if not self.online:
            return None
        from proctor.study.online import resolve_doi

        return resolve_doi(doi)

    def run_check(self, call: CheckCall) -> Checked:
        def run() -> Checked:
            check, found = find_check(call.name), list[Finding]()
            try:
                found.extend(check.run(call.options, self))
                return found, check.ceiling(call.options, self) if check.ceiling else None
            except Unreadable as error:
                return [*found, error.finding], None

        return self.memo(self, call, run) if self.memo else run()

    def copy(self, digest: str) -> bytes | None:
        return Objects(self.root).get(digest)

    def recorded(self, pin: Pin) -> Content | None:
        """None where the manifest is gone from objects/."""
        if pin.path:
            return Content({pin.path: FileDigest(pin.sha256, pin.size, pin.blake3)}, single=True)
        manifest = self.copy(pin.sha256)
        return Content.from_manifest(manifest) if manifest else None

    def version(self, artifact: str, digest: str) -> Content | None:
        """The files of an artifact at a digest that a decision or an amendment names."""
        stored, patterns = self.copy(digest), self.contract.artifacts[artifact].selection.patterns
        if stored and stored.startswith(b'{"format":1,"files":[['):
            return Content.from_manifest(stored)
        return (
            Content({patterns[0]: FileDigest(digest, len(stored))}, single=True) if stored else None
        )

    def observe(self, artifact: str, recorded: Pin | None) -> Observation:
        before = self.recorded(recorded) if recorded else None
        found = self.scan(artifact, before)
        digest = found.content.sha256 if found.content.files else None
        same = recorded and digest == recorded.sha256 and not found.unfetched
        spec = self.contract.artifacts[artifact]
        if spec.live and not before and found.unmatched:
            found.unfetched.update(dict.fromkeys(self._ignored(found.unmatched)))
        if not before or same:
            return Observation(digest, unavailable=list(found.unfetched), problems=found.problems)
        now, then = found.content.files, before.files
        absent = [name for name in then if name not in now]
        unavailable = self._unavailable(absent, then, found)
        unavailable |= found.unfetched.keys() if spec.live else set()  # it may differ by right
        edited = [name for name in then if name in now and now[name].sha256 != then[name].sha256]
        edited += [name for name in absent if name in found.unfetched and name not in unavailable]
        added = [name for name in (*now, *found.unfetched) if name not in then]
        added = [n for n in added if not any(gone.startswith(f"{n}/") for gone in unavailable)]
        removed = [
            name for name in absent if name not in unavailable and name not in found.unfetched
        ]
        twins = (self._is_twin(found.paths.get(name), then[name]) for name in edited)
        copies = (self.copy(then[name].sha256) is not None for name in (*edited, *removed))
        return Observation(
            digest,
            edited,
            added,
            removed,
            sorted(unavailable),
            only_line_endings=bool(edited) and not added and not removed and all(twins),
            restorable=not found.problems and all(copies),
            problems=found.problems,
        )

    def _unavailable(
        self, absent: list[str], then: Mapping[str, FileDigest], found: Scan
    ) -> set[str]:
        """The absent files whose absence is no sign of tampering."""

        def stood_in_for(name: str) -> bool:
            if name in found.unfetched:
                return found.unfetched[name] in (None, then[name].sha256)
            return any(name.startswith(f"{link}/") for link in found.unfetched)

        def elsewhere(name: str) -> bool:
            # A store that is mounted, and lacks one file, has lost that file.
            folder = self.root / posixpath.dirname(name)
            return leaves_folder(name) and not (found.paths and folder.exists())

        inside = [
            name for name in absent if name not in found.unfetched and not leaves_folder(name)
        ]
        return {*filter(stood_in_for, absent), *filter(elsewhere, absent)} | self._ignored(inside)

    def _ignored(self, names: list[str]) -> set[str]:
        return git.ignored(self.root, names)

    def reaches(self, name: str) -> bool:
        """Whether a file that the ledger names may be opened."""
        return True

    @staticmethod
    def _is_twin(path: str | None, recorded: FileDigest) -> bool:
        if not path or Path(path).stat().st_size > 256 * MIB:
            return False
        return any(
            sha256(twin) == recorded.sha256 for twin in line_ending_twins(Path(path).read_bytes())
        )


@dataclass
class PackedEvidence(DiskEvidence):
    """A stranger's study, out of a bundle: git is not asked, and nothing outside it is read."""

    omitted: Omitted = field(kw_only=True)
    """Each digest stands in for its file, as a pointer of LFS does."""

    def _scan(self, artifact: str, selection: Selection, recorded: Content | None) -> Scan:
        inside = tuple(filter(self.reaches, selection.patterns))
        found = super()._scan(
            artifact, replace(selection, patterns=inside, external=False), recorded
        )
        found.unfetched.update(
            (name, digest)
            for name, (digest, owners) in self.omitted.items()
            if name not in found.paths
            if artifact in owners or selection.covers(name)
        )
        if inside != selection.patterns and not recorded:
            found.unfetched.update(dict.fromkeys(set(selection.patterns) - set(inside)))
        return found

    def _ignored(self, names: list[str]) -> set[str]:
        return set()

    def reaches(self, name: str) -> bool:
        return not leaves_folder(name)
