"""Faults in rows of results, and harmless ways to save them."""

import csv
import io
import json
from random import Random
from typing import Any

from proctor.bench.planting import Planted, one_of
from proctor.bench.specimen import Inapplicable, Specimen
from proctor.files.tables import JSON_LINES, read_rows
from proctor.findings import counted

Rows = list[dict[str, Any]]


def _table(copy: Specimen, draw: Random) -> tuple[str, Rows]:
    name = one_of(draw, copy.tables, "table of results")
    rows = [row for _, row in read_rows(copy.root / name, name)]
    if len(rows) < 2:
        raise Inapplicable(f"{name} has too few rows")
    return name, rows


def _save(copy: Specimen, name: str, rows: Rows, *, excel: bool = False) -> None:
    if name.lower().endswith(JSON_LINES):
        copy.write(name, "".join(f"{json.dumps(row)}\n" for row in rows).encode())
        return
    text = io.StringIO()
    writer = csv.writer(text, delimiter=";" if excel else "\t" if name.endswith(".tsv") else ",")
    writer.writerow(rows[0])
    for row in rows:
        writer.writerow(
            str(cell).replace(".", ",") if excel and isinstance(cell, float) else cell
            for cell in row.values()
        )
    copy.write(name, text.getvalue().encode("utf-8-sig" if excel else "utf-8"))


def _some(rows: Rows, draw: Random) -> list[int]:
    """One row as often as not, and up to a quarter of them otherwise."""
    return draw.sample(range(len(rows)), draw.choice([1, draw.randint(1, len(rows) // 4 + 1)]))


def _measures(rows: Rows) -> list[str]:
    return [column for column, cell in rows[0].items() if isinstance(cell, float)]


def _factor(rows: Rows, draw: Random) -> tuple[str, Any]:
    """A seed, an arm or a condition: a column whose values repeat, and one of them."""
    kinds = {column: {str(row.get(column)) for row in rows} for column in rows[0]}
    factors = [
        c for c in rows[0] if 1 < len(kinds[c]) <= len(rows) / 2 and c not in _measures(rows)
    ]
    column = one_of(draw, factors, "column of seeds or arms")
    return column, draw.choice(rows).get(column)


def dropped(copy: Specimen, draw: Random) -> Planted:
    name, rows = _table(copy, draw)
    gone = set(_some(rows, draw))
    _save(copy, name, [row for index, row in enumerate(rows) if index not in gone])
    return Planted(f"{counted(len(gone), 'row')} dropped from {name}", copy.blame(name))


def duplicated(copy: Specimen, draw: Random) -> Planted:
    name, rows = _table(copy, draw)
    again = [rows[index] for index in _some(rows, draw)]
    _save(copy, name, rows + again)
    return Planted(f"{counted(len(again), 'row')} repeated in {name}", copy.blame(name))


def failed(copy: Specimen, draw: Random) -> Planted:
    name, rows = _table(copy, draw)
    one_of(draw, measures := _measures(rows), "column of measurements")
    for index in (chosen := _some(rows, draw)):
        rows[index] |= dict.fromkeys(measures)
    _save(copy, name, rows)
    return Planted(f"{counted(len(chosen), 'run')} without a value in {name}", copy.blame(name))


def level_missing(copy: Specimen, draw: Random) -> Planted:
    name, rows = _table(copy, draw)
    column, value = _factor(rows, draw)
    _save(copy, name, [row for row in rows if row.get(column) != value])
    return Planted(f"every row with {column} = {value} dropped from {name}", copy.blame(name))


def level_unplanned(copy: Specimen, draw: Random) -> Planted:
    name, rows = _table(copy, draw)
    column, value = _factor(rows, draw)
    other = value + draw.randint(1000, 9999) if isinstance(value, int) else f"{value}-b"
    _save(copy, name, [row | {column: other} if row.get(column) == value else row for row in rows])
    return Planted(f"{column} = {value} replaced by {other} in {name}", copy.blame(name))


def saved_by_excel(copy: Specimen, draw: Random) -> Planted:
    name, rows = _table(copy, draw)
    if name.lower().endswith(JSON_LINES):
        raise Inapplicable(f"{name} is no spreadsheet")
    _save(copy, name, rows, excel=True)
    return Planted(f"{name} with a BOM, semicolons and decimal commas")


def reordered(copy: Specimen, draw: Random) -> Planted:
    name, rows = _table(copy, draw)
    columns = draw.sample(list(rows[0]), len(rows[0]))
    _save(copy, name, [{**{c: row[c] for c in columns if c in row}, **row} for row in rows])
    return Planted(f"the columns of {name} in another order")
