"""The raw rows behind a number's source."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from proctor.files import tables
from proctor.tracing.formulas import FormulaError, Formulas, step, steps_of

MOST_ROWS, MOST_FILES, MOST_COLUMNS = 30, 6, 12


@dataclass(frozen=True)
class Rows:
    file: str
    columns: list[str]
    key: str
    """The column that holds the value."""
    rows: list[tuple[int | None, dict[str, Any]]]
    """The first of them, each with its line where the file is a table."""
    total: int


@dataclass
class Origins:
    formulas: Formulas
    _lines: dict[str, dict[int, int]] = field(default_factory=dict)

    def of(self, reference: str) -> Iterator[Rows]:
        with suppress(FormulaError):
            documents = self.formulas.documents(reference)
            found = (self._rows(name, value, reference) for name, value in documents.items())
            yield from islice(filter(None, found), MOST_FILES)

    def _rows(self, name: str, document: Any, reference: str) -> Rows | None:
        """The last records that the reference passes through on its way to a number."""
        found, records, key = [document], [], ""
        for part in steps_of(reference):
            items = (item for v in found for item in (v if isinstance(v, list) else [v]))
            if mappings := [item for item in items if isinstance(item, dict)]:
                records, key = mappings, part
            found = [inner for value in found for inner in step(value, part)]
        if not (found and records):
            return None
        shown, lines = records[:MOST_ROWS], self._line_of(name, document)
        plain = (k for row in shown for k, v in row.items() if not isinstance(v, dict | list))
        columns = list(dict.fromkeys(plain))[:MOST_COLUMNS]
        columns += [key] * (key not in columns and any(key in row for row in shown))
        return Rows(name, columns, key, [(lines.get(id(row)), row) for row in shown], len(records))

    def _line_of(self, name: str, document: Any) -> dict[int, int]:
        if name not in self._lines:
            self._lines[name] = {}
            if name.lower().endswith(tables.SUFFIXES):
                read = tables.read_rows(Path(self.formulas.results.paths[name]), name)
                self._lines[name] = {
                    id(row): line for row, (line, _) in zip(document, read, strict=False)
                }
        return self._lines[name]
