"""The evaluator's view of the files on disk."""

import posixpath
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from proctor.checks.base import Resolution
from proctor.checks.registry import find_check
from proctor.contract.brief import Brief
from proctor.contract.contract import CheckCall
from proctor.errors import Unreadable, UsageError
from proctor.files import git
from proctor.files.digest import MIB, Content, FileDigest, line_ending_twins, sha256
from proctor.files.objects import Objects
from proctor.files.scan import Scan
from proctor.files.walk import leaves_folder
from proctor.findings import Finding
from proctor.history.history import History
from proctor.ledger.events import Pin
from proctor.study.artifacts import Artifacts, read_brief
from proctor.study.holdout import copies
from proctor.study.trials import inspect_search
from proctor.trials.standing import Standing
from proctor.verdict.evidence import Checked, Integrity, Observation, Signatures

Memo = Callable[["DiskEvidence", CheckCall | str, Callable[[], Checked]], Checked]
"""Gives what a check, or the validation of an artifact, found before; or else runs it."""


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
            return read_brief(self.root, self.parser)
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

    def validate(self, artifact: str) -> list[Finding]:
        run = super().validate
        if self.memo and self.contract.schema(artifact):
            return self.memo(self, artifact, lambda: (run(artifact), None))[0]
        return run(artifact)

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
