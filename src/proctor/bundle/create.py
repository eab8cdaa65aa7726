"""Writing a bundle. The same study gives the same bytes, on any machine and on any day."""

import hashlib
import io
import os
import stat
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import BinaryIO
from zipfile import ZipFile, ZipInfo

from proctor.bundle import format as layout
from proctor.bundle.contents import Contents
from proctor.bundle.crate import crate
from proctor.bundle.format import Digest, Omission, Predicate, Statement, Subject
from proctor.bundle.unpack import unsafe_name
from proctor.errors import Refused
from proctor.files import atomic, ssh
from proctor.files.digest import MIB, FileDigest
from proctor.study.study import Study
from proctor.verdict.model import DISCLAIMER


@dataclass
class _Archive:
    zip: ZipFile
    files: dict[str, FileDigest] = field(default_factory=dict)

    def copy(self, name: str, source: BinaryIO, size: int, *, executable: bool = False) -> str:
        """Stored, not deflated: two builds of zlib need not give the same bytes."""
        info, hasher = ZipInfo(name), hashlib.sha256()
        info.create_system, info.file_size = 3, size
        info.external_attr = (stat.S_IFREG | (0o755 if executable else 0o644)) << 16
        with self.zip.open(info, "w") as target:
            while chunk := source.read(4 * MIB):
                hasher.update(chunk)
                target.write(chunk)
        self.files[name] = FileDigest(hasher.hexdigest(), size)
        return hasher.hexdigest()

    def write(self, name: str, data: bytes) -> None:
        self.copy(name, io.BytesIO(data), len(data))


def predicate(study: Study, omitted: list[Omission]) -> Predicate:
    verdict = study.verdict
    return Predicate(
        status=verdict.status,
        gates={gate.id: gate.state for gate in verdict.gates.values()},
        ceiling=verdict.ceiling.level if verdict.ceiling else None,
        heads=sorted(event.id for event in study.ledger.heads),
        spend=asdict(verdict.spend.study),
        omitted=omitted,
        disclaimer=DISCLAIMER,
    )


def create(study: Study, contents: Contents, target: Path, key: Path | None) -> None:
    omitted = [contents.omitted[name] for name in sorted(contents.omitted)]
    packed = dict(sorted(contents.digests.items()))
    if odd := next((name for name in packed if unsafe_name(layout.STUDY + name)), None):
        raise Refused(f"a zip file cannot safely hold the name {odd}", "Rename it, or --omit it.")
    with atomic.replacing(target) as temporary, ZipFile(temporary, "w") as zip_:
        archive = _Archive(zip_)
        for name, digest in packed.items():
            with open(contents.paths[name], "rb") as source:
                runs = bool(os.fstat(source.fileno()).st_mode & stat.S_IXUSR)
                read = archive.copy(layout.STUDY + name, source, digest.size, executable=runs)
            if read != digest.sha256:
                raise Refused(f"{name} changed while it was being packed", "Try again.")
        archive.write(layout.CRATE, layout.as_bytes(crate(study, packed, omitted)))
        for name, data in layout.bag_files(archive.files).items():
            archive.write(name, data)
        subjects = [
            Subject(name=name, digest=Digest(sha256=digest.sha256))
            for name, digest in sorted(archive.files.items())
        ]
        statement = Statement(subject=subjects, predicate=predicate(study, omitted))
        archive.write(
            layout.STATEMENT, said := layout.as_bytes(statement.model_dump(by_alias=True))
        )
        if key:
            archive.write(layout.SIGNATURE, ssh.sign(said, key, ssh.BUNDLE).encode())
        archive.write(layout.TAG_MANIFEST, layout.tag_manifest(archive.files))
