"""Putting versions of artifacts and rules into objects/, and files into the study."""

import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from proctor.contract.contract import Contract
from proctor.contract.graph import Artifact
from proctor.files import atomic, git
from proctor.files.digest import LARGE, MIB, FileDigest, sha256
from proctor.files.displace import Displacer
from proctor.files.objects import Objects
from proctor.files.scan import Scan
from proctor.ledger.events import Pin
from proctor.study.study import Study

SNAPSHOT_FILES = 1000
SNAPSHOT_BYTES = 16 * MIB


def pin_rules(root: Path, contract: Contract) -> dict[str, str]:
    return {name: Objects(root).put(data) for name, data in sorted(contract.files.items())}


def pin_artifacts(study: Study, names: Iterable[str]) -> dict[str, Pin]:
    return {n: pin(study.root, study.contract.artifacts[n], study.evidence.scan(n)) for n in names}


def pin(root: Path, artifact: Artifact, found: Scan) -> Pin:
    """Keep the manifest and the snapshots of one version, and give the Pin that names it."""
    content, objects = found.content, Objects(root)
    small = [name for name, digest in content.files.items() if digest.size < LARGE]
    fits = (
        len(small) <= SNAPSHOT_FILES and sum(content.files[n].size for n in small) <= SNAPSHOT_BYTES
    )
    if fits and artifact.snapshot and not artifact.external:
        for name in set(small) - git.ignored(root, small):
            path = found.paths[name]
            if os.path.realpath(path) == path:  # a link may lead to something that git ignores
                data = Path(path).read_bytes()
                if b"\0" not in data and sha256(data) == content.files[name].sha256:
                    objects.put(data)
    if not content.single:
        return Pin(sha256=objects.put(content.manifest), size=content.size)
    [(name, digest)] = content.files.items()
    return Pin(sha256=digest.sha256, size=digest.size, blake3=digest.blake3, path=name)


def install(
    displacer: Displacer, present: Scan, digests: Mapping[str, str], sources: Mapping[str, str]
) -> None:
    """Make an artifact hold exactly the files of `digests`, copying those that differ.

    Every copy is complete before any file is touched, so a full disk changes nothing.
    """
    root, held = displacer.root, present.content.files
    kept = {name for name, digest in held.items() if digests.get(name) == digest.sha256}
    with ExitStack() as swaps:
        for name in digests.keys() - kept:
            temporary = swaps.enter_context(atomic.replacing(root / name))
            shutil.copy(sources[name], temporary)
            if name in held and os.access(present.paths[name], os.X_OK):
                shutil.copymode(present.paths[name], temporary)
        for name in (*(held.keys() - kept), *(digests.keys() - held.keys())):
            path = Path(present.paths.get(name) or root / name)
            if name in held and _has_snapshot(root, path, held[name]):
                path.unlink()
            elif os.path.lexists(path):
                displacer.move(name, path)


def _has_snapshot(root: Path, path: Path, digest: FileDigest) -> bool:
    return digest.size < LARGE and Objects(root).get(digest.sha256) == path.read_bytes()
