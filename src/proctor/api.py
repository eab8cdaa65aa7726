"""`proctor.check` and `proctor.audit`. They print nothing and write nothing."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from proctor.contract.contract import known
from proctor.errors import UsageError
from proctor.files.digest import Hasher
from proctor.files.ssh import Signers
from proctor.findings import Finding
from proctor.render.as_json import verdict_json
from proctor.render.audit import audit_json
from proctor.study.study import find_root, open_study
from proctor.tracing.standalone import audit_files
from proctor.verdict.evaluate import narrowed

AnyPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Result:
    """True only for a pass, so that `assert proctor.check(path)` means what it says."""

    status: str
    exit_code: int
    findings: tuple[Finding, ...]
    json: dict[str, Any] = field(repr=False)
    """What the command prints under `--format json`."""

    def __bool__(self) -> bool:
        return self.status == "pass"


def check(
    path: AnyPath = ".",
    gate: str | None = None,
    *,
    since: str | None = None,
    sha256: bool = False,
    signers: AnyPath | None = None,
) -> Result:
    """Verify the study at or above `path`. Raises ProctorError where the command exits 2."""
    if not (start := Path(path).resolve()).is_dir():
        raise UsageError(f"{os.fspath(path)}: no such folder")
    trusted = None if signers is None else Signers.read(Path(signers))
    study = open_study(find_root(start), Hasher(sha256), since, signers=trusted)
    verdict = study.verdict
    if gate is not None:
        verdict = narrowed(verdict, study.contract, known("gate", gate, study.contract.gates))
    prefix = ["proctor", *(["-C", os.fspath(path)] if start != Path.cwd() else [])]
    shown = verdict_json(verdict, prefix)
    return Result(verdict.status, verdict.exit_code(), tuple(verdict.findings), shown)


def audit(
    manuscript: AnyPath,
    results: AnyPath | Iterable[AnyPath],
    *,
    aliases: Mapping[str, str] | None = None,
    strict: bool = False,
) -> Result:
    """Trace every number in a manuscript to result files, folders or globs."""
    named = [results] if isinstance(results, str | os.PathLike) else results
    typed = [os.fspath(path) for path in named]
    report = audit_files(Path(manuscript), typed, aliases or {}, Path.cwd(), strict=strict)
    shown = audit_json(report)
    return Result(shown["status"], int(shown["status"] != "pass"), tuple(report.findings), shown)
