"""proctor deletes no user file: what is in the way is moved aside."""

import secrets
import shutil
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from proctor.files.layout import DISPLACED


def _batch() -> str:
    return f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{secrets.token_hex(2)}"


@dataclass
class Displacer:
    root: Path
    batch: str = field(default_factory=_batch)
    moved: list[str] = field(default_factory=list)

    def move(self, name: str, path: Path) -> None:
        parts = [part for part in PurePosixPath(name).parts if part not in ("..", "/")]
        target = self.root.joinpath(DISPLACED, self.batch, *parts)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, target)
        self.moved.append(target.relative_to(self.root).as_posix())
