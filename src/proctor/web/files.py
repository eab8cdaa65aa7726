"""Showing an artifact's file. A name is looked up among the artifacts, never joined to a path."""

from contextlib import suppress
from itertools import dropwhile, islice
from pathlib import Path
from typing import Any

from proctor.errors import Unreadable, UsageError
from proctor.files import tables
from proctor.files.digest import MIB
from proctor.pages.paper import image_uri
from proctor.study.study import Study

ROWS, COLUMNS, TEXT, PDF = 500, 50, MIB // 2, 64 * MIB


class NoSuchFile(UsageError):
    pass


def locate(study: Study, name: str) -> Path:
    for artifact in study.contract.artifacts:
        if found := study.evidence.files(artifact).get(name):
            path = Path(found).resolve()
            if path.is_relative_to(study.root.resolve()):
                return path
    raise NoSuchFile("that is no file of an artifact inside this study")


def is_pdf(name: str, path: Path) -> bool:
    return name.lower().endswith(".pdf") and path.stat().st_size <= PDF


def file_view(study: Study, name: str, line: int) -> dict[str, Any]:
    path = locate(study, name)
    view = {"name": name, "size": path.stat().st_size, "line": line, "rows": [], "cut": False}
    view |= {"image": image_uri(path), "pdf": is_pdf(name, path), "text": None}
    if view["image"] or view["pdf"]:
        return view
    if name.lower().endswith(tables.SUFFIXES):
        with suppress(Unreadable):  # then it is shown as the text that it is
            first = line - ROWS // 2
            read = dropwhile(lambda row: row[0] < first, tables.read_rows(path, name))
            rows = list(islice(read, ROWS + 1))
            columns = list(dict.fromkeys(column for _, row in rows for column in row))
            cut = first > 2 or len(rows) > ROWS or len(columns) > COLUMNS
            if rows:
                return view | {"rows": rows[:ROWS], "columns": columns[:COLUMNS], "cut": cut}
    with path.open("rb") as stream:
        data = stream.read(TEXT + 1)
    if b"\0" in data:
        return view
    return view | {"text": data[:TEXT].decode("utf-8-sig", "replace"), "cut": len(data) > TEXT}
