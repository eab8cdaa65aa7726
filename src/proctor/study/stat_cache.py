"""Digests of large files, remembered by size and times. `check` never trusts them."""

import json
from contextlib import suppress
from pathlib import Path

from proctor.files import atomic
from proctor.files.digest import FileDigest, Hasher
from proctor.files.layout import CACHE
from proctor.study.study import Study, open_study

KEPT = 100_000


def open_quickly(root: Path, hasher: Hasher) -> Study:
    """A cache that cannot be read or written costs time, and nothing else."""
    path = root / CACHE / "digests.json"
    with suppress(OSError, ValueError, TypeError, AttributeError):
        stored = json.loads(path.read_bytes())
        hasher.known.update({key: FileDigest(*digest) for key, digest in stored.items()})
    before = len(hasher.known)
    study = open_study(root, hasher)
    if len(hasher.known) != before:
        with suppress(OSError):
            atomic.write_bytes(path, json.dumps(dict(list(hasher.known.items())[-KEPT:])).encode())
    return study
