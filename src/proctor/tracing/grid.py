"""A table as a grid: which cells hold values, and what labels each of those has."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from proctor.manuscript.model import Passage, Table
from proctor.manuscript.numbers import Printed
from proctor.tracing.roles import is_no_claim

_FILLER = re.compile(r"(?i)[\W_]*(?:n/?a|nan|none|oom|inf)?[\W_]*")
_DECORATION = re.compile(
    r"[_^]\{[^}]*\}|\b(?:CI|SD|SE|[a-zA-Zµμ]{1,3}|tokens?/s|tok/s|sec(?:ond)?s?|min(?:ute)?s?|hours?|steps?|epochs?)\b"
)
KeyTest = Callable[[str, int, list[str]], bool]
"""From a column's header, position and cells: whether its numbers are labels."""


@dataclass(eq=False)
class Entry:
    """A number in a cell that holds values."""

    number: Printed
    row: int
    column: tuple[int, int]
    """The table's column, and the number's place in its cell."""
    block: int
    row_labels: list[str]
    column_labels: list[str]


@dataclass
class Grid:
    entries: list[Entry] = field(default_factory=list)
    labels: list[Passage] = field(default_factory=list)
    """The cells that hold no values."""
    header: str = ""


def _holds_values(cell: Passage | None, numbers: Mapping[Passage, Sequence[Printed]]) -> bool:
    claims = [number for number in numbers.get(cell, ()) if not is_no_claim(number)] if cell else []
    if not cell or not claims or re.search(r"[^\W\d_]{2}", cell.text[: claims[0].start]):
        return False
    rest = list(cell.text)
    for number in claims:
        rest[number.start : number.end] = " " * (number.end - number.start)
    return not re.search(r"[^\W\d_]", _DECORATION.sub("", "".join(rest)))


def _spread_out(table: Table) -> list[list[Passage | None]]:
    """Every position filled with the cell that spans it."""
    rows: list[list[Passage | None]] = [
        [cell.passage for cell in row.cells for _ in range(max(cell.columns, 1))]
        for row in table.rows
    ]
    for index, row in enumerate(table.rows):
        column = 0
        for cell in row.cells:
            spanned = (
                range(index + 1, index + cell.rows)
                if cell.rows > 0
                else range(index + cell.rows + 1, index)
            )
            for other in (rows[i] for i in spanned if 0 <= i < len(rows)):
                for at in range(column, column + max(cell.columns, 1)):
                    taken = other[at] if at < len(other) else None
                    if table.spans_leave_no_cell:
                        other.insert(at, cell.passage)
                    elif taken and not taken.text:
                        other[at] = cell.passage
            column += max(cell.columns, 1)
    width = max(map(len, rows), default=0)
    return [
        [cell if cell and cell.text else None for cell in (*row, *[None] * (width - len(row)))]
        for row in rows
    ]


def _header_rows(table: Table, values: list[list[bool]]) -> int:
    first_with_values = next((i for i, row in enumerate(values) if any(row)), len(values))
    first_rule = next((i for i, row in enumerate(table.rows) if i and row.ruled), 0)
    if first_with_values:
        lone = sum(bool(cell.passage.text) for cell in table.rows[first_with_values - 1].cells) == 1
        return first_with_values - (lone and first_with_values > 1)
    all_ruled = all(row.ruled for row in table.rows[1:])
    return (
        first_rule
        if first_rule <= 2 and (not all_ruled or len(table.rows) == 2 or table.rows[0].ruled)
        else 0
    )


def read_grid(table: Table, numbers: Mapping[Passage, Sequence[Printed]], keys: KeyTest) -> Grid:
    cells = _spread_out(table)
    values = [[_holds_values(cell, numbers) for cell in row] for row in cells]
    top = _header_rows(table, values)
    width = len(cells[0]) if cells else 0
    headers = [_column_labels(cells[:top], column) for column in range(width)]
    body = range(top, len(cells))
    label_columns = [
        c for c in range(width) if _is_label_column(c, cells[top:], values[top:], headers[c], keys)
    ]
    grid = Grid(header=" ".join(label for labels in headers for label in labels))
    used: set[Passage] = set()
    for block, (heading, rows) in enumerate(_blocks(table, cells, values, body)):
        filled = {
            column: _fill_down([cells[row][column] for row in rows]) for column in label_columns
        }
        for index, row in enumerate(rows):
            labels = [heading] if heading else []
            for column in label_columns:
                if label := filled[column][index]:
                    numeric = not re.search(r"[^\W\d_]{2}", label.text) and any(
                        map(str.isdigit, label.text[:2])
                    )
                    labels.append(
                        " ".join([*headers[column][-1:], label.text]) if numeric else label.text
                    )
            for column, cell in enumerate(cells[row]):
                if (
                    cell
                    and values[row][column]
                    and column not in label_columns
                    and cell not in used
                ):
                    used.add(cell)
                    claims = [n for n in numbers[cell] if not n.spread_of and not is_no_claim(n)]
                    grid.entries += [
                        Entry(n, row, (column, i), block, labels, headers[column])
                        for i, n in enumerate(claims)
                    ]
    grid.labels = [
        cell.passage for row in table.rows for cell in row.cells if cell.passage not in used
    ]
    return grid


def _column_labels(header: list[list[Passage | None]], column: int) -> list[str]:
    return list(dict.fromkeys(cell.text for row in header if (cell := row[column])))


def _is_label_column(
    column: int,
    cells: list[list[Passage | None]],
    values: list[list[bool]],
    header: list[str],
    keys: KeyTest,
) -> bool:
    """Mostly words; or numbers that say which row this is, such as a noise level."""
    texts = [
        (cell, holds[column])
        for row, holds in zip(cells, values, strict=True)
        if (cell := row[column])
    ]
    count = sum(holds for _, holds in texts)
    if not count or (
        count * 2 < sum(not _FILLER.fullmatch(cell.text) for cell, _ in texts) and not column
    ):
        return True
    later = any(any(holds[column + 1 :]) for holds in values)
    return (
        later
        and not any("±" in cell.text for cell, _ in texts)
        and keys(" ".join(header), column, [c.text for c, _ in texts])
    )


def _blocks(
    table: Table, cells: list[list[Passage | None]], values: list[list[bool]], body: range
) -> Iterator[tuple[str, list[int]]]:
    """Runs of rows between rules, each under the last row that was only a heading."""
    heading, block = "", 0
    keyed = []
    every_row_ruled = all(table.rows[row].ruled for row in body)
    for row in body:
        distinct = {cell for cell in cells[row] if cell}
        if len(distinct) == 1 and not any(values[row]):
            heading, block = next(iter(distinct)).text, block + 1
        else:
            block += table.rows[row].ruled and not every_row_ruled
            keyed.append(((heading, block), row))
    for (heading, _), group in groupby(keyed, key=lambda pair: pair[0]):
        yield heading, [row for _, row in group]


def _fill_down(column: list[Passage | None]) -> list[Passage | None]:
    """An empty label repeats the one above. A block's only label is that of all its rows."""
    labels = list(dict.fromkeys(filter(None, column)))
    current = labels[0] if len(labels) == 1 else None
    return [current := cell or current for cell in column]
