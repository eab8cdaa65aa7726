"""Rows of CSV, TSV and JSON Lines, streamed, and read as people really save them."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

from proctor.errors import Unreadable
from proctor.files.cells import Mark, proven_marks, read_cell, read_number, reads_two_ways
from proctor.files.json_text import parse_json
from proctor.files.text import ENCODING, not_utf8

JSON_LINES = (".jsonl", ".ndjson")
SUFFIXES = (".csv", ".tsv", *JSON_LINES)
SAMPLE = 1000  # rows that settle the separator, the header and the decimal mark

Row = tuple[int, dict[str, Any]]
"""A row's line, and its values by column. A missing value is None."""
_Cells = tuple[int, list[str]]


@dataclass(frozen=True)
class Columns:
    """What the reader is told in advance: how names are spelled, and which columns hold text."""

    names: Collection[str] = ()
    text: Collection[str] = ()
    passed_over: list[int] = field(default_factory=list)
    """Filled by the reader: lines above the header that are as full as a row."""


def read_rows(path: Path, name: str, columns: Columns | None = None) -> Iterator[Row]:
    try:
        with path.open(encoding=ENCODING, newline="") as stream:
            if name.lower().endswith(JSON_LINES):
                yield from _json_rows(stream, name)
            else:
                yield from _separated_rows(stream, name, columns or Columns())
    except UnicodeDecodeError as error:
        raise not_utf8(name) from error
    except OSError as error:
        raise Unreadable(name, error.strerror or str(error), "Check the path.") from error


def _json_rows(lines: Iterable[str], name: str) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            row = parse_json(line.rstrip(), name, finite=False, first_line=number)
            if not isinstance(row, dict):
                fix = "Write one JSON object on each line."
                raise Unreadable(name, "this line is not a JSON object", fix, number)
            yield number, row


def _separated_rows(lines: Iterator[str], name: str, columns: Columns) -> Iterator[Row]:
    head = list(islice(lines, SAMPLE))
    if any("\0" in line for line in head):
        raise not_utf8(name)
    separator = _separator(head, name)
    rows = _split(chain(head, lines), separator, name)
    sample = list(islice(rows, SAMPLE))
    if not sample:
        return
    top = _header_index([cells for _, cells in sample], columns)
    header = _header(sample[top], name, columns)
    columns.passed_over.extend(
        line for line, cells in sample[:top] if sum(map(bool, cells)) >= len(header) > 1
    )
    body = sample[top + 1 :]
    marks, width = _decimal_marks(body, header, separator, name, columns), len(header)
    for line, cells in chain(body, rows):
        if len(cells) != width:
            if any(cells[width:]):
                message = f"this row has {len(cells)} cells, and the header has {width}"
                raise Unreadable(name, message, f"Quote cells that hold {separator!r}.", line)
            cells += [""] * (width - len(cells))
        values = {
            column: read_cell(cell, mark) if mark else cell or None
            for column, cell, mark in zip(header, cells, marks, strict=False)
        }
        yield line, values


def _split(lines: Iterable[str], separator: str, name: str) -> Iterator[_Cells]:
    """The rows that hold anything, without Excel's `sep=` line and Markdown fences."""
    csv.field_size_limit(2**31 - 1)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            cells = list(map(str.strip, row))
            if any(cells) and (not cells[0].startswith(("sep=", "```")) or any(cells[1:])):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        fix = "Close the quote, and write a quote inside a cell twice."
        raise Unreadable(name, f"not a valid table: {error}", fix, line) from None


def _separator(head: Sequence[str], name: str) -> str:
    if head and (stated := re.match(r'"?sep=(.)', head[0])):
        return stated[1]

    def regularity(separator: str) -> tuple[int, int]:
        widths = [len(row) for row in csv.reader(head, delimiter=separator) if row]
        width, rows = max(Counter(widths).items(), key=lambda pair: pair[::-1], default=(0, 0))
        return (rows, separator != ",") if width > 1 else (0, 0)

    csv.field_size_limit(2**31 - 1)
    return max("\t,;|" if name.lower().endswith(".tsv") else ",;\t|", key=regularity)


def _header_index(rows: Sequence[Sequence[str]], columns: Columns) -> int:
    """Titles, notes and a row of group headings may stand above the header."""
    wanted = {_folded(column) for column in columns.names}
    named = [len(wanted & {_folded(cell) for cell in row}) for row in rows[:20]]
    if max(named):
        return named.index(max(named))
    filled = [sum(map(bool, row)) for row in rows]
    width = max(filled)
    for index, row in enumerate(rows[:20]):
        unnamed_index = not row[0] and filled[index] == width - 1
        if (filled[index] == width or unnamed_index) and not row[0].startswith("# "):
            is_data = any(read_number(cell, ".") is not None for cell in row)
            # Where the first full row is data, the header is the row above, with a gap in it.
            return index - 1 if index and is_data and filled[index - 1] > 1 else index
    return 0


def _folded(column: str) -> str:
    return re.sub(r"[\s_-]+", " ", column).strip().casefold()


def _header(row: _Cells, name: str, columns: Columns) -> list[str]:
    line, cells = row
    spelled = {_folded(column): column for column in columns.names if column not in cells}
    while not cells[-1]:
        cells = cells[:-1]
    header = [spelled.get(_folded(cell), cell or f"column {i}") for i, cell in enumerate(cells, 1)]
    for column, times in Counter(header).items():
        if times > 1:
            message = f"{times} columns are named `{column}`"
            raise Unreadable(name, message, "Give each its own name.", line, "duplicate-key")
    return header


def _decimal_marks(
    body: Sequence[_Cells], header: Sequence[str], separator: str, name: str, columns: Columns
) -> list[Mark | None]:
    """Each column's decimal mark, or None for a column of text."""
    by_column = [
        {} if column in columns.text else {row[i]: line for line, row in body if i < len(row)}
        for i, column in enumerate(header)
    ]
    proven = [proven_marks(cells) for cells in by_column]
    in_file = set().union(*proven)
    marks: list[Mark | None] = []
    for column, cells, own in zip(header, by_column, proven, strict=True):
        if len(own) > 1:
            cell = next(cell for cell in cells if proven_marks([cell]) == {","})
            message = f"column `{column}` mixes decimal points with decimal commas, as in {cell}"
            raise Unreadable(
                name, message, "Use one decimal mark.", cells[cell], "ambiguous-number"
            )
        candidates = own or in_file
        if len(candidates) != 1:
            # A point is taken for a decimal point, unless the file is European by its separator.
            doubtful = (c for c in cells if reads_two_ways(c) and ("," in c or separator == ";"))
            if unsure := next(doubtful, None):
                message = f"{unsure} in column `{column}` may hold a decimal or a thousands mark"
                fix = "Save the table with commas between cells, and with no thousands marks."
                raise Unreadable(name, message, fix, cells[unsure], "ambiguous-number")
        marks.append(None if column in columns.text else "," if candidates == {","} else ".")
    return marks
