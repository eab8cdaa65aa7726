"""Digests of files, and of a set of files through its manifest."""

import hashlib
import json
import mmap
import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import BinaryIO, NamedTuple

from blake3 import blake3

MIB = 1 << 20
LARGE = MIB  # from this size on, a file also gets a BLAKE3 digest
_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\s+oid sha256:(\w{64})|/annex/objects/\w+-"
)

Progress = Callable[[str, int], None]
"""Told the file that is being hashed, and how many more bytes of it were read."""


class FileDigest(NamedTuple):
    sha256: str
    size: int
    blake3: str | None = None


class NotFetched(Exception):
    """The file is a Git LFS or git-annex stand-in. LFS names the SHA-256 that it stands for."""

    def __init__(self, sha256: str | None) -> None:
        self.sha256 = sha256


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def line_ending_twins(data: bytes) -> Iterator[bytes]:
    """The same text with LF, then with CRLF line endings."""
    unix = data.replace(b"\r\n", b"\n")
    yield unix
    yield unix.replace(b"\n", b"\r\n")


@dataclass(frozen=True)
class Content:
    """The files of one artifact, by POSIX path from the study's folder, in NFC."""

    files: Mapping[str, FileDigest]
    single: bool

    @cached_property
    def manifest(self) -> bytes:
        rows = [[name, *digest] for name, digest in sorted(self.files.items())]
        return json.dumps({"format": 1, "files": rows}, separators=(",", ":")).encode()

    @cached_property
    def sha256(self) -> str:
        return next(iter(self.files.values())).sha256 if self.single else sha256(self.manifest)

    @property
    def size(self) -> int:
        return sum(digest.size for digest in self.files.values())

    @classmethod
    def from_manifest(cls, manifest: bytes) -> "Content":
        rows = json.loads(manifest)["files"]
        return cls({name: FileDigest(*digest) for name, *digest in rows}, single=False)


@dataclass
class Hasher:
    """Hashes files, and reads a large one only once for as long as it stays untouched."""

    sha256_only: bool = False
    progress: Progress = lambda name, size: None
    known: dict[str, FileDigest] = field(default_factory=dict)

    def digest(self, path: str, recorded: FileDigest | None = None) -> FileDigest:
        """Where a large file's BLAKE3 is the recorded one, so is its SHA-256."""
        with open(path, "rb", buffering=0) as stream:
            stat = os.fstat(stream.fileno())
            if stat.st_size < LARGE:
                data = stream.read()
                self.progress(path, len(data))
                if pointer := _POINTER.match(data):
                    raise NotFetched(pointer[1].decode() if pointer[1] else None)
                return FileDigest(sha256(data), len(data))
            key = (
                f"{stat.st_dev}:{stat.st_ino}:{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}"
            )
            if key in self.known:
                return self.known[key]
            settled = _settled(stat)
            if self.sha256_only or not self._is_recorded(stream, path, stat.st_size, recorded):
                recorded = self._both(stream, path)
        assert recorded
        if settled:
            self.known[key] = recorded
        return recorded

    def _is_recorded(
        self, stream: BinaryIO, path: str, size: int, recorded: FileDigest | None
    ) -> bool:
        if not recorded or recorded.size != size:
            return False
        fast, step = blake3(max_threads=blake3.AUTO), 256 * MIB
        for start in range(0, size, step):
            length = min(step, size - start)
            with mmap.mmap(stream.fileno(), length, access=mmap.ACCESS_READ, offset=start) as part:
                fast.update(part)  # type: ignore[arg-type,unused-ignore]
            self.progress(path, length)
        return fast.hexdigest() == recorded.blake3

    def _both(self, stream: BinaryIO, path: str) -> FileDigest:
        slow, fast, size = hashlib.sha256(), blake3(), 0
        while chunk := stream.read(4 * MIB):
            slow.update(chunk)
            fast.update(chunk)
            size += len(chunk)
            self.progress(path, len(chunk))
        return FileDigest(slow.hexdigest(), size, fast.hexdigest())


def _settled(stat: os.stat_result) -> bool:
    """A write within one tick of the file system's clock would leave the times unchanged."""
    second = 1_000_000_000
    tick = second // 50 if stat.st_ctime_ns % second else 2 * second
    return time.time_ns() - max(stat.st_ctime_ns, stat.st_mtime_ns) > tick
