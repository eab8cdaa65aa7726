"""A throwaway copy of a study, which is bent, judged and put back.

A fault in the evidence is planted as if it had been there from the start: the copy's ledger is
rewritten so that every record, review and decision stands on the faulty files. Otherwise each would
be caught merely as a changed file, and the gates' own checks would never be tried.
"""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from proctor.actions.store import pin
from proctor.bundle.contents import evidence_files
from proctor.contract.base import M
from proctor.errors import Unreadable
from proctor.files import documents, tables
from proctor.files.digest import MIB, Hasher, sha256
from proctor.files.layout import LEDGER, OBJECTS
from proctor.files.walk import leaves_folder
from proctor.study.artifacts import Artifacts
from proctor.study.study import Study, open_study

LARGEST = 32 * MIB  # of a file that is bent
Json = dict[str, Any]
_DIGEST = re.compile(r"\b[0-9a-f]{64}\b")


class Inapplicable(Exception):
    """The study has nothing that this could be planted in."""


class Specimen:
    def __init__(self, root: Path) -> None:
        self.root, self._hasher = root, Hasher()
        self.clean = open_study(root, self._hasher)
        self.files = {
            name: artifact
            for artifact in self.clean.contract.artifacts
            for name, digest in self.clean.evidence.content(artifact).files.items()
            if digest.size <= LARGEST and not leaves_folder(name)
        }
        """Those that may be bent, each with its artifact."""
        self._before: dict[str, bytes | None] = {}
        self.events = self._clean_events()

    def _clean_events(self) -> list[Json]:
        """Signatures are left out, since they could not survive the rewriting."""
        events = (event for event in self.clean.ledger.events.values() if event.type != "signed")
        return [{"id": e.id, "type": e.type, **e.model_dump(exclude_defaults=True)} for e in events]

    def read(self, name: str) -> bytes:
        return (self.root / name).read_bytes()

    def write(self, name: str, data: bytes | None) -> None:
        path = self.root / name
        self._before.setdefault(name, path.read_bytes() if path.exists() else None)
        path.unlink(missing_ok=True)
        if data is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)

    @property
    def touched(self) -> set[str]:
        return {self.files[name] for name in self._before if name in self.files}

    def document(self, model: type[M]) -> tuple[str, Any]:
        """The file that reads as this model, whether or not any gate checks it."""
        for name in (name for name in self.files if name.lower().endswith(documents.SUFFIXES)):
            with suppress(Unreadable, ValueError):
                value = documents.parse_document(self.read(name), name).value
                model.model_validate(value)
                return name, json.loads(json.dumps(value))
        schema = {"Matrix": "evidence"}.get(model.__name__, model.__name__.lower())
        raise Inapplicable(f"no artifact follows {schema}.schema.json")

    def save(self, name: str, value: Any) -> None:
        self.write(name, json.dumps(value, indent=2, ensure_ascii=False).encode())

    @property
    def results(self) -> list[str]:
        """The artifacts that the manuscript, a command or a row schema marks as results."""
        contract = self.clean.contract
        read = [name for options in contract.options_of("numbers") for name in options.results]
        made = [name for unit in contract.units.values() if unit.run for name in unit.produces]
        return read or made or [name for name, spec in contract.artifacts.items() if spec.rows]

    @property
    def tables(self) -> list[str]:
        specs = self.clean.contract.artifacts
        results = {*self.results, *(name for name, spec in specs.items() if spec.rows)}
        return [
            n for n, a in self.files.items() if a in results and n.lower().endswith(tables.SUFFIXES)
        ]

    def blame(self, name: str) -> set[str]:
        """The unit that made a file, and the one whose script that unit ran."""
        unit = self.clean.contract.producer.get(self.files[name])
        return set(filter(None, (unit, unit and self.clean.contract.scripter(unit))))

    def rewrite_history(self) -> None:
        now, renamed = Artifacts(self.root, self.clean.contract, self._hasher), {}
        for artifact in self.touched:
            if not now.files(artifact):
                continue
            kept = pin(self.root, self.clean.contract.artifacts[artifact], now.scan(artifact))
            renamed[old := self.clean.evidence.digest(artifact)] = kept.sha256
            for event in self.events:
                if event["id"] and event.get("outputs", {}).get(artifact, {}).get("sha256") == old:
                    event["outputs"][artifact] = kept.model_dump(exclude_defaults=True)
        for name in os.listdir(self.root / LEDGER):
            self.write(f"{LEDGER}/{name}", None)
        parents: list[str] = []
        for depth, event in enumerate(self.events):
            body = json.dumps(
                {k: v for k, v in event.items() if k not in ("id", "parents")}, default=vars
            )
            if event["id"]:  # an event without one stands for the past as it was
                body = _DIGEST.sub(lambda digest: renamed.get(digest[0], digest[0]), body)
            data = json.dumps({"format": 1, "parents": parents, **json.loads(body)}).encode()
            parents = [renamed.setdefault(event["id"] or sha256(data), sha256(data))]
            self.write(f"{LEDGER}/{depth:08d}-{parents[0]}.json", data)

    def judge(self) -> Study:
        return open_study(self.root, self._hasher)

    def put_back(self) -> None:
        for name, data in list(self._before.items()):
            self.write(name, data)
        self._before, self.events = {}, self._clean_events()


@contextmanager
def copied(study: Study) -> Iterator[Specimen]:
    """With no git, provider file or log, and with links made plain files."""
    with tempfile.TemporaryDirectory(prefix="proctor-bench-") as folder:
        root = Path(folder).resolve() / "study"
        paths = evidence_files(study).paths | {n: str(study.root / n) for n in study.contract.files}
        for name, path in paths.items():
            if not leaves_folder(name):
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, root / name)
        for state in (LEDGER, OBJECTS):
            shutil.copytree(study.root / state, root / state, copy_function=shutil.copyfile)
            (root / state).chmod(0o700)
        yield Specimen(root)
