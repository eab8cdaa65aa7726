"""A slip in `--output` must not cost a file of a study, or add one to an artifact."""

import os
import re
from contextlib import suppress
from pathlib import Path

from proctor.errors import UsageError
from proctor.files.layout import STATE

_STARTS = re.compile(
    rb"""\Z|\{\n  "(format": 1,\n  "status|\$schema": "\S+sarif)|<\?xml[^>]*>\s*<testsuites"""
    rb"|### proctor|<!doctype html>(<p>|.*?proctor</title>)|PK.{28}data/study/"
    rb"|::(error|notice|warning) |The rules are sound",
    re.S,
)


def _is_our_output(file: Path) -> bool:
    """Every format starts in a way of its own, or ends by saying what proctor does not judge."""
    with file.open("rb") as stream:
        start = stream.read(4000)
        stream.seek(max(0, file.stat().st_size - 1000))
        return bool(_STARTS.match(start)) or b" does not judge " in stream.read()


def spare_the_study(file: Path) -> None:
    from proctor.checks.registry import KnownChecks
    from proctor.contract.load import in_folder, load_contract

    real = Path(os.path.realpath(file))
    if not (root := next((folder for folder in real.parents if (folder / STATE).is_dir()), None)):
        return
    name = real.relative_to(root).as_posix()
    taken = name.startswith(f"{STATE}/")
    with suppress(UsageError):
        contract = load_contract(in_folder(root), KnownChecks())
        taken |= any(spec.selection.covers(name) for spec in contract.artifacts.values())
    if taken:
        raise UsageError(f"--output {file} would be part of the study", "Write it elsewhere.")
    if real.is_file() and not _is_our_output(real):
        message = f"--output {file} would replace a file in the study that proctor did not write"
        raise UsageError(message, "Write it elsewhere, or remove that file first.")
