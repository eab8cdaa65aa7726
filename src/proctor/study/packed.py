"""A stranger's study, out of a bundle: git is not asked, and nothing outside it is read."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from proctor.files.digest import Content
from proctor.files.scan import Scan
from proctor.files.walk import Selection, leaves_folder
from proctor.study.evidence import DiskEvidence

Omitted = Mapping[str, tuple[str, Collection[str]]]
"""The files that a bundle left out: the SHA-256 of each, and the artifacts that held it."""


@dataclass
class PackedEvidence(DiskEvidence):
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
