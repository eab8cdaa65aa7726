"""What a selection holds right now: its files, their digests, and what stood in the way."""

from dataclasses import dataclass
from pathlib import Path

from proctor.files.digest import Content, FileDigest, Hasher, NotFetched
from proctor.files.walk import Selection, walk
from proctor.findings import Finding


@dataclass(frozen=True)
class Scan:
    content: Content
    paths: dict[str, str]
    unmatched: list[str]
    unfetched: dict[str, str | None]
    """Stand-ins of LFS, git-annex or DVC, with the SHA-256 they stand for where they say it."""
    problems: list[Finding]


def scan(root: Path, selection: Selection, hasher: Hasher, recorded: Content | None = None) -> Scan:
    listing = walk(root, selection)
    files: dict[str, FileDigest] = {}
    unfetched: dict[str, str | None] = dict.fromkeys(listing.unfetched)
    before = recorded.files if recorded else {}
    for name, path in listing.files.items():
        try:
            files[name] = hasher.digest(path, before.get(name))
        except NotFetched as pointer:
            unfetched[name] = pointer.sha256
        except OSError as error:
            listing.unreadable[name] = error.strerror or str(error)
    problems = [
        Finding(
            "path-escapes",
            f"{name} is a link that leaves the study",
            "Put the file itself here, or give the artifact `external: true` in graph.yaml.",
            file=name,
        )
        for name in listing.escaping
    ] + [
        Finding(
            "unreadable",
            f"{name} cannot be read: {cause}",
            "Repair it, or list it under the artifact's `ignore:`.",
            file=name,
        )
        for name, cause in listing.unreadable.items()
    ]
    content = Content(files, single=len(files) == 1 and tuple(files) == selection.patterns)
    paths = {name: listing.files[name] for name in files}
    return Scan(content, paths, listing.unmatched, unfetched, problems)
