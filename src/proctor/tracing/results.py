"""Finding result files, and reading each into plain JSON values."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from proctor.errors import Unreadable, UsageError
from proctor.files import documents, tables
from proctor.files.walk import Selection, walk
from proctor.findings import Finding

SUFFIXES = documents.SUFFIXES + tables.SUFFIXES


def find_results(typed: Iterable[str], root: Path) -> dict[str, str]:
    """The files under each file, folder or glob, by their names from `root`."""
    found: dict[str, str] = {}
    for entry in typed:
        path = root / entry
        if path.is_file():
            paths: Iterable[str] = [str(path)]
        else:
            folder, pattern = (path, ".") if path.is_dir() else (root, entry)
            paths = walk(folder, Selection((pattern,), external=True)).files.values()
        if not paths:
            raise UsageError(
                f"--results {entry} matches no file", "Name a file, a folder or a quoted glob."
            )
        found |= {Path(os.path.relpath(file, root)).as_posix(): file for file in paths}
    return found


@dataclass
class Results:
    """Files of other types are passed over. One that cannot be read is reported."""

    paths: Mapping[str, str]
    unread: dict[str, Finding] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return sorted(name for name in self.paths if name.lower().endswith(SUFFIXES))

    def read(self, name: str) -> Any:
        path = Path(self.paths[name])
        try:
            if name.lower().endswith(tables.SUFFIXES):
                return [row for _, row in tables.read_rows(path, name)]
            data = documents.read_limited(path, name, documents.DOCUMENT_LIMIT)
            value = documents.parse_document(data, name, finite=False).value
        except Unreadable as error:
            message = f"{name} was left out: {error.finding.message}"
            self.unread[name] = replace(
                error.finding, code="not-read", message=message, severity="warning"
            )
            return None
        # A saved audit repeats every printed number, and would vouch for them all.
        return (
            None if isinstance(value, dict) and {"numbers", "findings"} <= value.keys() else value
        )
