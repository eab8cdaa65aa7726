"""Putting versions of artifacts and rules into objects/, and files into the study."""

import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path, PurePosixPath

from proctor.contract.contract import Contract
from proctor.contract.graph import Artifact
from proctor.files import atomic, git
from proctor.files.digest import LARGE, MIB, sha256
from proctor.files.displace import Displacer
from proctor.files.objects import Objects
from proctor.files.scan import Scan
from proctor.ledger.events import Pin
from proctor.study.evidence import DiskEvidence
from proctor.study.study import Study

SNAPSHOT_FILES = 1000
SNAPSHOT_BYTES = 16 * MIB


def pin_rules(root: Path, contract: Contract) -> dict[str, str]:
    return {name: Objects(root).put(data) for name, data in sorted(contract.files.items())}


def pin_artifacts(study: Study, names: Iterable[str]) -> dict[str, Pin]:
    return {n: pin(study.root, study.contract.artifacts[n], study.evidence.scan(n)) for n in names}


def pin(root: Path, artifact: Artifact, found: Scan, copy: Path | None = None) -> Pin:
    """Keep the manifest and the snapshots of one version, and give the Pin that names it.

    `copy` is a folder that still holds this version, where the study may have moved on.
    """
    content, objects = found.content, Objects(root)
    small = [name for name, digest in content.files.items() if digest.size < LARGE]
    fits = (
        len(small) <= SNAPSHOT_FILES and sum(content.files[n].size for n in small) <= SNAPSHOT_BYTES
    )
    if fits and artifact.snapshot and not artifact.external:
        for name in set(small) - git.ignored(root, small):
            path = found.paths[name]
            if os.path.realpath(path) == path:  # a link may lead to something that git ignores
                data = (copy / name if copy else Path(path)).read_bytes()
                if b"\0" not in data and sha256(data) == content.files[name].sha256:
                    objects.put(data)
    if not content.single:
        return Pin(sha256=objects.put(content.manifest), size=content.size)
    [(name, digest)] = content.files.items()
    return Pin(sha256=digest.sha256, size=digest.size, blake3=digest.blake3, path=name)


def copy_into(folder: Path, paths: Mapping[str, str]) -> None:
    for name, path in paths.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder / name)


def install(
    displacer: Displacer,
    evidence: DiskEvidence,
    artifact: str,
    pinned: Pin | None,
    digests: Mapping[str, str],
    sources: Mapping[str, str],
) -> None:
    """Make an artifact hold exactly the files of `digests`, copying those that differ.

    Every copy is complete before a file is replaced, so a full disk changes nothing.
    """
    root, present = evidence.root, evidence.scan(artifact)
    held, recorded = present.content.files, evidence.recorded(pinned) if pinned else None
    kept = {name for name, digest in held.items() if digests.get(name) == digest.sha256}

    def clear(name: str) -> None:
        path, was = (
            Path(present.paths.get(name) or root / name),
            recorded.files.get(name) if recorded else None,
        )
        if (
            was
            and was.size < LARGE
            and path.is_file()
            and evidence.copy(was.sha256) == path.read_bytes()
        ):
            path.unlink()  # `restore --to` can bring it back
        elif os.path.lexists(path):
            displacer.move(name, path)

    in_the_way = held.keys() & {
        str(parent) for name in digests for parent in PurePosixPath(name).parents
    }
    for name in in_the_way:  # a file, where there is now to be a folder
        clear(name)
    with ExitStack() as swaps:
        for name in digests.keys() - kept:
            temporary = swaps.enter_context(atomic.replacing(root / name))
            shutil.copy(sources[name], temporary)
            if name in held and os.access(present.paths[name], os.X_OK):
                shutil.copymode(present.paths[name], temporary)
        for name in (*(held.keys() - kept - in_the_way), *(digests.keys() - held.keys())):
            clear(name)
