"""Opening a study with what was remembered of it, for `status` and the web page.

`check`, and every command that writes, never reads this cache. One that cannot be read or written
costs time, and nothing else.
"""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import astuple, dataclass, field
from pathlib import Path

from proctor.checks.registry import BUILT_IN
from proctor.contract.brief import Ceiling
from proctor.contract.contract import CheckCall
from proctor.files import atomic
from proctor.files.digest import FileDigest, Hasher, sha256
from proctor.files.layout import CACHE
from proctor.findings import Finding
from proctor.study.evidence import DiskEvidence
from proctor.study.study import Study, open_study
from proctor.verdict.evidence import Checked

KEPT = 100_000


@dataclass
class _Checks:
    """What the built-in checks found, by the digest of all that they could have read."""

    before: dict[str, Checked] = field(default_factory=dict)
    now: dict[str, Checked] = field(default_factory=dict)
    _world: str = ""

    def __call__(
        self, evidence: DiskEvidence, call: CheckCall, run: Callable[[], Checked]
    ) -> Checked:
        if call.name not in BUILT_IN:
            return run()
        self._world = self._world or _world(evidence)
        key = sha256(ascii((self._world, call)).encode())
        self.now[key] = self.before.get(key) or run()
        return self.now[key]


def _world(evidence: DiskEvidence) -> str:
    own_code = [
        os.stat(f"{top}/{name}").st_mtime_ns
        for top, _, names in os.walk(Path(__file__).parents[1])
        for name in names
        if name.endswith(".py")
    ]
    contents = [evidence.content(name).manifest for name in evidence.contract.artifacts]
    standing = evidence.standing.findings, evidence.integrity
    seen = own_code, evidence.contract.files, list(evidence.history.events), contents, standing
    return sha256(ascii(seen).encode())


def open_quickly(root: Path, hasher: Hasher) -> Study:
    """Large files are known by their size and times, and checks by their inputs."""
    path, checks = root / CACHE / "remembered.json", _Checks()
    with suppress(OSError, ValueError, TypeError, LookupError, AttributeError):
        stored = json.loads(path.read_bytes())
        hasher.known.update({key: FileDigest(*digest) for key, digest in stored["files"].items()})
        for key, (findings, ceiling) in stored["checks"].items():
            checks.before[key] = [Finding(*f) for f in findings], ceiling and Ceiling(*ceiling)
    files = len(hasher.known)
    study = open_study(root, hasher, memo=checks)
    if len(hasher.known) != files or checks.now != checks.before:
        kept = {"files": dict(list(hasher.known.items())[-KEPT:]), "checks": checks.now}
        with suppress(OSError):
            atomic.write_bytes(path, json.dumps(kept, default=astuple).encode())
    return study
