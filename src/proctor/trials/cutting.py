"""The look-ahead proof: a table cut at a time, and the rows before it compared."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import zip_longest
from pathlib import Path
from typing import Any

from proctor.errors import Unreadable, UsageError
from proctor.files import tables
from proctor.files.cells import read_number
from proctor.findings import listed
from proctor.ledger.events import Cut

TIME_COLUMNS = ("time", "timestamp", "datetime", "date", "day", "month", "year", "period", "t")
_SPELLINGS = ("%Y-%m", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d-%b-%Y")
_HOW = "Write times as numbers, or with the year first, as in 2024-01-31 or 2024-01-31T09:30."


def moment(value: Any) -> float | datetime | None:
    """None, too, for a date that reads two ways, such as 01/02/2024. The default zone is UTC."""
    text = " ".join(str(value).replace(",", " ").split())
    if (number := read_number(str(value), ".")) is not None:
        return number
    padded = re.sub(
        r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)", lambda m: f"{m[1]}-{m[2]:0>2}-{m[3]:0>2}", text
    )
    for spelling in (None, *_SPELLINGS):
        with suppress(ValueError):
            read = datetime.strptime(text, spelling) if spelling else datetime.fromisoformat(padded)
            return read if read.tzinfo else read.replace(tzinfo=UTC)
    return None


def time_column(path: str, name: str) -> str:
    _, first = next(tables.read_rows(Path(path), name), (0, {}))
    found = [column for column in first if column.lower() in TIME_COLUMNS]
    if len(found) != 1:
        fix = f"Name it with --time-column: {listed(first, 20)}."
        raise UsageError(f"it is unclear which column of {name} holds the time", fix)
    return found[0]


def _timed(path: str, name: str, cut: Cut) -> Iterator[tuple[int, dict[str, Any], bool]]:
    """Each row, with whether it is before the cut. A table without the column has none."""
    if (at := moment(cut.at)) is None:
        raise UsageError(f"--at {cut.at} is no time that reads one way only", _HOW)
    for index, (line, row) in enumerate(
        tables.read_rows(Path(path), name, tables.Columns([cut.column]))
    ):
        if not index and cut.column not in row:
            return
        when: Any = moment(row.get(cut.column))
        if when is None or isinstance(when, datetime) != isinstance(at, datetime):
            message = (
                f"`{cut.column}` is {row.get(cut.column)}, which cannot be compared with {cut.at}"
            )
            raise Unreadable(name, message, _HOW, line)
        yield line, row, when < at


def rows_before(path: str, name: str, cut: Cut) -> list[dict[str, Any]]:
    return [row for _, row, before in _timed(path, name, cut) if before]


def write_cut(source: str, target: Path, cut: Cut) -> None:
    """The lines that stay keep their bytes."""
    before = {line: early for line, _, early in _timed(source, cut.file, cut)}
    if not before:
        raise UsageError(f"{cut.file} has no column `{cut.column}`", "Name it with --time-column.")
    if len(set(before.values())) == 1:
        side = "every" if all(before.values()) else "no"
        raise UsageError(
            f"{side} row of {cut.file} is before {cut.at}, so a cut would show nothing"
        )
    target.unlink()  # it may be a link to the study's own file
    keep = True
    with (
        open(source, encoding="utf-8", newline="") as old,
        target.open("w", encoding="utf-8", newline="") as new,
    ):
        for line, text in enumerate(old, 1):
            if keep := before.get(line, keep):
                new.write(text)


def row_pairs(then: str, now: str | None, name: str, cut: Cut) -> Iterator[tuple[Any, Any]]:
    rows = (rows_before(path, name, cut) if path else [] for path in (then, now))
    return zip_longest(*rows, fillvalue="absent")
