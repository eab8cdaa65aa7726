"""The text of a table's cell read as a number, the way its column writes numbers."""

import math
import re
from collections.abc import Iterable
from typing import Literal
from unicodedata import normalize

Mark = Literal[".", ","]
Cell = str | int | float | bool | None

MISSING = {"", "nan", "-nan", "na", "n/a", "#n/a", "<na>", "null", "none", "#div/0!", "#value!"}
_INFINITE = {"inf", "+inf", "-inf", "infinity", "+infinity", "-infinity"}
_PLAIN = re.compile(r"-?[0-9]{1,300}(\.[0-9]+)?")
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?=[{mark}]?[0-9])([0-9]{{0,300}}|[1-9][0-9]{{0,2}}([{group} '’][0-9]{{3}}){{1,9}})"
        rf"([{mark}][0-9]*)?([eE][-+]?[0-9]+)?"
    )
    for mark, group in ((".", ","), (",", "."))
}


def read_number(text: str, mark: Mark) -> int | float | None:
    """None where the text is no number under this decimal mark."""
    text = normalize("NFKC", text).replace("−", "-")
    if not _NUMBER[mark].fullmatch(text):
        return None
    text = re.sub(rf"[^-+0-9eE{mark}]", "", text).replace(mark, ".")
    return int(text) if text.lstrip("+-").isdigit() else float(text)


def read_cell(text: str, mark: Mark) -> Cell:
    if mark == "." and (plain := _PLAIN.fullmatch(text)):
        return float(text) if plain[1] else int(text)
    word = text.lower()
    if word in MISSING or word in _INFINITE:
        return None
    if word in ("true", "false"):
        return word == "true"
    number = read_number(text, mark)
    if number is None:
        return text
    return number if math.isfinite(number) else None


def proven_marks(cells: Iterable[str]) -> set[Mark]:
    """The decimal marks that these cells can only be read with. `1,234` proves neither."""
    marks: set[Mark] = set()
    for cell in cells:
        point, comma = read_number(cell, "."), read_number(cell, ",")
        if (point is None) != (comma is None):
            marks.add("," if point is None else ".")
    return marks


def reads_two_ways(cell: str) -> bool:
    point, comma = read_number(cell, "."), read_number(cell, ",")
    return point is not None and comma is not None and point != comma
