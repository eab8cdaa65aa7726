"""Formulas over recorded values, as a `proctor:` comment writes them. Never executed."""

import math
import operator
import re
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

from proctor.files import pointer
from proctor.files.text import label
from proctor.findings import nearest
from proctor.tracing.records import as_number, field_text
from proctor.tracing.results import Results

_TOKEN = re.compile(r"\s*(\[(?:[^][]|\[[^][]*\])*\]|\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|\w+|\S)")
LENGTH_LIMIT, NESTING_LIMIT = 2000, 50
PLAIN_CONSTANTS = {1, 2, 10, 60, 100, 1000, 1024, 3600, 1e6, 1e9, 1.96}
"""Units and conventions. With any other constant, a formula could give whatever is printed."""

_OVER_MANY: dict[str, Callable[[list[float]], float]] = {
    "mean": statistics.fmean,
    "median": statistics.median,
    "sd": statistics.stdev,
    "sd0": statistics.pstdev,
    "se": lambda values: statistics.stdev(values) / math.sqrt(len(values)),
    "se0": lambda values: statistics.pstdev(values) / math.sqrt(len(values)),
    "count": len,
    "sum": math.fsum,
    "min": min,
    "max": max,
}
_OVER_ONE: dict[str, Callable[[float], float]] = {
    "abs": abs,
    "sqrt": math.sqrt,
    "log": math.log,
    "log10": math.log10,
    "exp": math.exp,
}
_BINARY = ({"+": operator.add, "-": operator.sub}, {"*": operator.mul, "/": operator.truediv})


class FormulaError(ValueError):
    pass


@dataclass
class Evaluated:
    value: float = 0.0
    references: int = 0
    odd_constants: list[float] = field(default_factory=list)


@dataclass
class Formulas:
    results: Results
    _documents: dict[str, Any] = field(default_factory=dict)

    def evaluate(self, text: str) -> Evaluated:
        if len(text) > LENGTH_LIMIT:
            raise FormulaError(f"it is past the limit of {LENGTH_LIMIT} characters")
        bare = references(text) == [text]
        parser = _Parser(self, _TOKEN.findall(f"[{text}]" if bare else text)[::-1])
        try:
            parser.result.value = _single(parser.expression())
        except (ArithmeticError, ValueError) as error:
            raise FormulaError(str(error)) from None
        if parser.tokens:
            raise FormulaError(f"`{parser.tokens[-1]}` is out of place")
        if not parser.result.references or not math.isfinite(parser.result.value):
            raise FormulaError("it must name a recorded value, as [file#/pointer], and be finite")
        return parser.result

    def documents(self, reference: str) -> dict[str, Any]:
        """The result files that a reference names."""
        pattern, names = reference.strip().partition("#")[0].removeprefix("./"), self.results.names
        files = [name for name in names if name == pattern or fnmatchcase(name, pattern)]
        files = files or [name for name in names if fnmatchcase(name, f"*/{pattern}")]
        if not files:
            raise FormulaError(f"no result file is named {pattern}. {nearest(pattern, names)}")
        for name in files:
            if name not in self._documents:
                self._documents[name] = self.results.read(name)
        return {name: self._documents[name] for name in files}

    def look_up(self, reference: str) -> list[float]:
        found = list(self.documents(reference).values())
        for part in steps_of(reference):
            found = [inner for value in found for inner in step(value, part)]
        flat = (item for value in found for item in (value if isinstance(value, list) else [value]))
        if numbers := [number for item in flat if (number := as_number(item)) is not None]:
            return numbers
        raise FormulaError(f"{reference} holds no number")


def references(formula: str) -> list[str]:
    if "#" in formula and not re.search(r"(?:^|[\s(*/+-])\[", formula):
        return [formula]
    return [token[1:-1] for token in _TOKEN.findall(formula) if token[0] == "[" and token[1:]]


def steps_of(reference: str) -> tuple[str, ...]:
    path = reference.strip().partition("#")[2]
    return pointer.split(path if path[:1] in ("", "/") else f"/{path}")


def step(value: Any, part: str) -> Iterator[Any]:
    """A key, an index or `*`; of rows, `column=value` or a column; of numbers, `max` or `min`."""
    if isinstance(value, dict):
        yield from (
            [value[part]]
            if part in value
            else (v for k, v in value.items() if "*" in part and fnmatchcase(k, part))
        )
    elif isinstance(value, list):
        rows = [row for row in value if isinstance(row, dict)]
        column, _, wanted = part.partition("=")
        if any(part in row for row in rows):
            cells = [row[part] for row in rows if part in row]
            yield from cells if any(isinstance(cell, dict | list) for cell in cells) else [cells]
        elif part in ("max", "min") and (
            numbers := [n for n in map(as_number, value) if n is not None]
        ):
            yield _OVER_MANY[part](numbers)
        elif "=" in part:
            yield [
                row
                for row in rows
                if column in row and label(field_text(row[column])) == label(wanted)
            ]
        elif re.fullmatch(r"-?[0-9]{1,12}", part):
            yield from value[int(part) :][:1] if int(part) >= -len(value) else ()
        elif part == "*":
            yield from value


def _single(values: list[float]) -> float:
    if len(values) != 1:
        raise FormulaError(
            f"a reference names {len(values)} values: narrow it, or take their mean()"
        )
    return values[0]


@dataclass
class _Parser:
    formulas: Formulas
    tokens: list[str]
    result: Evaluated = field(default_factory=Evaluated)
    depth: int = 0

    def _take(self, *wanted: str) -> str | None:
        return self.tokens.pop() if self.tokens and self.tokens[-1] in wanted else None

    def expression(self, level: int = 0) -> list[float]:
        if level == len(_BINARY):
            return self._term()
        values = self.expression(level + 1)
        while sign := self._take(*_BINARY[level]):
            values = [_BINARY[level][sign](_single(values), _single(self.expression(level + 1)))]
        return values

    def _term(self) -> list[float]:
        self.depth += 1
        if self.depth > NESTING_LIMIT or not self.tokens:
            raise FormulaError("it is nested too deeply" if self.tokens else "it ends too soon")
        token = self.tokens.pop()
        if token == "-":
            values = [-_single(self._term())]
        elif token == "(":
            values = self._arguments()
        elif token.startswith("[") and len(token) > 1:
            self.result.references += 1
            values = self.formulas.look_up(token[1:-1])
        elif token[0].isdecimal():
            values = [float(token)]
            self.result.odd_constants += [v for v in values if v not in PLAIN_CONSTANTS]
        elif token in (_OVER_MANY | _OVER_ONE) and self._take("("):
            given = self._arguments()
            values = [
                _OVER_MANY[token](given)
                if token in _OVER_MANY
                else _OVER_ONE[token](_single(given))
            ]
        else:
            raise FormulaError(f"`{token}` is no number, [reference] or function")
        self.depth -= 1
        return values

    def _arguments(self) -> list[float]:
        values = self.expression()
        while self._take(","):
            values = values + self.expression()
        if not self._take(")"):
            raise FormulaError("a `(` is not closed")
        return values
