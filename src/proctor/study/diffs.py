"""What changed between two versions, as far as objects/ kept them."""

from collections.abc import Iterator, Mapping
from difflib import unified_diff
from itertools import islice
from pathlib import Path

from proctor.files.digest import MIB
from proctor.ledger.events import Amended, Recorded
from proctor.study.study import Study

RECENT = 40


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


def recorded_diffs(study: Study) -> dict[str, list[str]]:
    """What each amendment changed, and each of the newest records that replaced another."""
    rules: Mapping[str, str] = {}
    versions: dict[str, str] = {}
    frozen: dict[str, str] = {}
    diffs, events = {}, list(study.history.events.values())
    for index, event in enumerate(events):
        lines: list[str] = []
        if isinstance(event, Amended):
            for name in sorted({*rules, *event.rules}) if event.rules is not None else ():
                old, new = rules.get(name), (event.rules or {}).get(name)
                if old != new:
                    lines += text_diff(
                        name, *(study.objects.get(d) if d else b"" for d in (old, new))
                    )
            kept = getattr(study.history.events.get(event.kept or ""), "inputs", {})
            lines += _between(study, frozen, event.freezes)
            lines += _between(study, kept, event.inputs)
        elif isinstance(event, Recorded):
            if len(events) - index <= RECENT:
                lines += _between(study, versions, event.digests)
            versions |= event.digests
        rules = getattr(event, "rules", None) or rules
        frozen.update(getattr(event, "freezes", ()))
        if lines:
            diffs[event.id] = lines
    return diffs


def _between(study: Study, then: Mapping[str, str], now: Mapping[str, str]) -> Iterator[str]:
    for artifact in sorted(then.keys() & now.keys() & study.contract.artifacts.keys()):
        if then[artifact] == now[artifact]:
            continue
        old, new = (study.evidence.version(artifact, named[artifact]) for named in (then, now))
        if not (old and new):
            yield from text_diff(study.contract.artifacts[artifact].where, None, None)
            continue
        changed = (
            n for n in sorted({*old.files, *new.files}) if old.files.get(n) != new.files.get(n)
        )
        for name in islice(changed, 100):
            both = (version.files.get(name) for version in (old, new))
            yield from text_diff(name, *(study.objects.get(f.sha256) if f else b"" for f in both))
