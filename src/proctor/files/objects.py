"""Bytes kept under their SHA-256: rules, manifests, prompts, replies and snapshots."""

import os
from dataclasses import dataclass
from pathlib import Path

from proctor.files import atomic
from proctor.files.digest import sha256
from proctor.files.layout import OBJECTS
from proctor.files.walk import is_litter


@dataclass(frozen=True)
class Objects:
    root: Path

    def put(self, data: bytes) -> str:
        digest = sha256(data)
        if self.get(digest) is None:
            atomic.write_bytes(self.root / OBJECTS / digest, data)
        return digest

    def get(self, digest: str) -> bytes | None:
        """None where the object is absent or no longer has its digest."""
        if not digest.isalnum():  # a manifest from elsewhere could name any path
            return None
        try:
            data = (self.root / OBJECTS / digest).read_bytes()
        except OSError:
            return None
        return data if sha256(data) == digest else None

    def damaged(self) -> list[str]:
        folder = self.root / OBJECTS
        names = sorted(os.listdir(folder)) if folder.is_dir() else []
        return [name for name in names if not is_litter(name) and self.get(name) is None]
