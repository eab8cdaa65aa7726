"""The holdout on disk."""

import glob
import os
import stat
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from proctor.files.digest import Content, Hasher
from proctor.files.scan import Scan, scan
from proctor.files.tables import SUFFIXES
from proctor.files.walk import Selection
from proctor.ledger.events import Protected


def scan_holdout(root: Path, path: str, hasher: Hasher, recorded: Content | None = None) -> Scan:
    return scan(root, Selection((glob.escape(path),)), hasher, recorded)


def spoilage(
    root: Path, holdout: Protected, hasher: Hasher, recorded: Content | None, *, secret: bool
) -> str | None:
    """Who cannot read it can compare only a file's size. The look compares every byte."""
    path = root / holdout.path
    if not os.path.lexists(path):
        return None
    status = path.lstat()
    if secret and os.name == "posix" and status.st_mode & 0o555:
        return "was found readable"
    if stat.S_ISREG(status.st_mode) and status.st_size != holdout.pin.size:
        return "was changed"
    if os.access(path, os.R_OK):
        found = scan_holdout(root, holdout.path, hasher, recorded)
        if not found.problems and (not found.paths or found.content.sha256 != holdout.pin.sha256):
            return "was changed"
    return None


def copies(holdout: Content, content: Content) -> list[str]:
    """Files that repeat the holdout. A shared licence or list of classes is too little of it."""
    sizes = {digest.sha256: digest.size for digest in holdout.files.values()}
    same = {name: d.sha256 for name, d in content.files.items() if sizes.get(d.sha256)}
    return list(same) if 10 * sum(sizes[d] for d in set(same.values())) > holdout.size else []


def shares_rows(holdout: Mapping[str, str], others: Mapping[str, str]) -> bool:
    """Whether other tables hold most of its rows. Short rows can be alike by chance."""

    def rows(paths: Mapping[str, str]) -> Iterator[int]:
        for path in (path for name, path in paths.items() if name.lower().endswith(SUFFIXES)):
            with open(path, "rb") as stream:
                yield from (hash(row) for line in stream if len(row := line.strip()) >= 16)

    sample = set(islice(rows(holdout), 1_000_000))
    return len(sample) >= 5 and 2 * len(sample.intersection(rows(others))) > len(sample)
