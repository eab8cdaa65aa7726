"""Digests of large files, remembered by size and times. Only `status` trusts them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from proctor.files import atomic
from proctor.files.digest import FileDigest, Hasher
from proctor.files.layout import CACHE

KEPT = 100_000


@contextmanager
def remembering(root: Path, hasher: Hasher) -> Iterator[None]:
    """A cache that cannot be read or written costs time, and nothing else."""
    path = root / CACHE / "digests.json"
    with suppress(OSError, ValueError, TypeError, AttributeError):
        stored = json.loads(path.read_bytes())
        hasher.known.update({key: FileDigest(*digest) for key, digest in stored.items()})
    before = len(hasher.known)
    yield
    if len(hasher.known) != before:
        with suppress(OSError):
            atomic.write_bytes(path, json.dumps(dict(list(hasher.known.items())[-KEPT:])).encode())
