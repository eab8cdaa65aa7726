"""Opening a study with what was remembered of it, for `status` and the web page.

`check`, and every command that writes, never reads this cache. One that cannot be read or written
costs time, and nothing else.
"""

import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any

from proctor.checks.registry import BUILT_IN
from proctor.contract.brief import Ceiling
from proctor.contract.contract import CheckCall
from proctor.files import atomic
from proctor.files.digest import FileDigest, Hasher, sha256
from proctor.files.documents import Document, parse_document
from proctor.files.layout import BRIEF, CACHE, GATES, GRAPH
from proctor.findings import Finding
from proctor.study.evidence import DiskEvidence
from proctor.study.study import Study, open_study
from proctor.verdict.evidence import Checked

KEPT = 100_000


@dataclass
class _Checks:
    """What schemas and built-in checks found, by the digest of all that they could have read."""

    before: dict[str, Checked] = field(default_factory=dict)
    now: dict[str, Checked] = field(default_factory=dict)
    _rules: str = ""
    _world: str = ""

    def __call__(
        self, evidence: DiskEvidence, call: CheckCall | str, run: Callable[[], Checked]
    ) -> Checked:
        self._rules = self._rules or _code_and_rules(evidence)
        if isinstance(call, str):
            found = evidence.scan(call)
            read: object = found.content.manifest, found.unmatched
        elif call.name in BUILT_IN:
            read = self._world = self._world or _world(evidence)
        else:
            return run()
        key = sha256(ascii((self._rules, read, call)).encode())
        self.now[key] = self.before.get(key) or run()
        return self.now[key]


@dataclass
class _Rules:
    """The value and the lines of the brief, the graph and the gates, by their digests."""

    before: dict[str, tuple[Any, Mapping[str, int]]] = field(default_factory=dict)
    now: dict[str, tuple[Any, Mapping[str, int]]] = field(default_factory=dict)

    def __call__(self, data: bytes, name: str) -> Document:
        if name not in (BRIEF, GRAPH, GATES):
            return parse_document(data, name)
        if (key := sha256(data)) in self.before:
            value, lines = self.before[key]
        else:
            document = parse_document(data, name)
            value, lines = document.value, document.find_lines()
        self.now[key] = value, lines
        return Document(name, value, lambda: lines)


def _code_and_rules(evidence: DiskEvidence) -> str:
    own_code = [
        os.stat(f"{top}/{name}").st_mtime_ns
        for top, _, names in os.walk(Path(__file__).parents[1])
        for name in names
        if name.endswith(".py")
    ]
    return sha256(ascii((own_code, evidence.contract.files)).encode())


def _world(evidence: DiskEvidence) -> str:
    contents = [evidence.content(name).manifest for name in evidence.contract.artifacts]
    standing = evidence.standing.findings, evidence.integrity
    seen = list(evidence.history.events), contents, standing
    return sha256(ascii(seen).encode())


def open_quickly(root: Path, hasher: Hasher) -> Study:
    """Large files are known by their size and times, and checks and rules by their inputs."""
    path, checks, rules = root / CACHE / "remembered.json", _Checks(), _Rules()
    with suppress(OSError, ValueError, TypeError, LookupError, AttributeError):
        stored = json.loads(path.read_bytes())
        hasher.known.update({key: FileDigest(*digest) for key, digest in stored["files"].items()})
        for key, (findings, ceiling) in stored["checks"].items():
            checks.before[key] = [Finding(*f) for f in findings], ceiling and Ceiling(*ceiling)
        rules.before = {
            key: (value, dict(lines)) for key, (value, lines) in stored["rules"].items()
        }
    files = len(hasher.known)
    study = open_study(root, hasher, memo=checks, parser=rules)
    if len(hasher.known) != files or (checks.now, rules.now) != (checks.before, rules.before):
        kept = {
            "files": dict(list(hasher.known.items())[-KEPT:]),
            "checks": checks.now,
            "rules": rules.now,
        }
        with suppress(OSError):
            atomic.write_bytes(path, json.dumps(kept, default=astuple).encode())
    return study
