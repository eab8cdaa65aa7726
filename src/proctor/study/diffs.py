"""What changed between two versions, as far as objects/ kept them."""

from collections.abc import Iterator, Mapping
from difflib import unified_diff
from pathlib import Path

from proctor.files.digest import MIB
from proctor.study.study import Study


def text_diff(name: str, before: bytes | None, after: bytes | None) -> Iterator[str]:
    if before is None or after is None or b"\0" in before + after:
        yield f"--- {name} changed; no text of both versions is at hand"
        return
    old, new = (data.decode("utf-8-sig", "replace").splitlines() for data in (before, after))
    lines = list(unified_diff(old, new, f"{name} (before)", f"{name} (now)", n=2, lineterm=""))
    yield from lines or [f"--- {name} changed only in line endings"]


def rules_diff(study: Study) -> Iterator[str]:
    for pinned in study.history.rules:
        for name in study.verdict.changed_rules:
            before = study.objects.get(pinned[name]) if name in pinned else b""
            if before != (after := study.contract.files.get(name, b"")):
                yield from text_diff(name, before, after)


def inputs_diff(study: Study, then: Mapping[str, str]) -> Iterator[str]:
    """From the artifacts at these digests to what they hold now."""
    for artifact, digest in then.items():
        if (
            artifact in study.verdict.artifacts
            and digest != study.verdict.artifacts[artifact].digest
        ):
            yield from _artifact_diff(study, artifact, digest)


def _artifact_diff(study: Study, artifact: str, digest: str) -> Iterator[str]:
    found, version = study.evidence.scan(artifact), study.evidence.version(artifact, digest)
    if not version:
        yield from text_diff(study.contract.artifacts[artifact].where, None, None)
        return
    before = {name: file.sha256 for name, file in version.files.items()}
    for name in sorted({*before, *found.paths}):
        now = found.content.files.get(name)
        if not now or now.sha256 != before.get(name):
            old = study.objects.get(before[name]) if name in before else b""
            new = (
                b"" if not now else Path(found.paths[name]).read_bytes() if now.size < MIB else None
            )
            yield from text_diff(name, old, new)
