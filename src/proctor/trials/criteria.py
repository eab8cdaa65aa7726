"""A trial's criterion, such as `gain > 0 & n >= 30`. It is parsed, and never executed."""

import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from proctor.errors import UsageError

LENGTH_LIMIT, NESTING_LIMIT = 1000, 30
_TOKEN = re.compile(
    r"""\s*(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)(?![\w.])"""
    r"""|(?P<name>[^\W\d][\w.@]*)|(?P<quoted>`[^`]+`|"[^"]+"|'[^']+')|(?P<sign>[<>=!]=|&&|\|\||\S))"""
)
_SPELLINGS = {"and": "&", "&&": "&", "or": "|", "||": "|", "=": "=="}
_SPELLINGS |= {"≥": ">=", "≤": "<=", "≠": "!=", "−": "-"}
_COMPARE = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
}
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_LEVELS = (("|",), ("&",), tuple(_COMPARE), ("+", "-"), ("*", "/"))
_APPLY: dict[str, Callable[..., Any]] = {
    **_COMPARE,
    **_ARITHMETIC,
    "abs": abs,
    "&": operator.and_,
    "|": operator.or_,
}
_TRUTHS = ("&", "|", *_COMPARE)
_HOW = "Compare metrics with > >= < <= == or !=, and join the comparisons with & or |."

Value = float | None
"""None stands for unknown."""


@dataclass(frozen=True)
class Criterion:
    sign: str
    """An operator, `number` or `metric`."""
    parts: tuple["Criterion", ...] = ()
    name: str = ""
    number: float = 0.0

    @property
    def metrics(self) -> list[str]:
        inner = (name for part in self.parts for name in part.metrics)
        return [self.name] if self.name else list(dict.fromkeys(inner))

    @property
    def constants(self) -> list[float]:
        return (
            [self.number] if self.sign == "number" else [c for p in self.parts for c in p.constants]
        )

    def value(self, metrics: Mapping[str, float]) -> Value:
        """A comparison with a metric that is not given is unknown, and so may be the whole."""
        if not self.parts:
            return metrics.get(self.name) if self.name else self.number
        values = [part.value(metrics) for part in self.parts]
        if None in values:
            decisive = {"&": False, "|": True}.get(self.sign)
            return decisive if decisive in values else None
        try:
            result: float = _APPLY[self.sign](*values)
        except ArithmeticError:
            return None
        return result if math.isfinite(result) else None

    def unmet(self, metrics: Mapping[str, float]) -> Iterator[str]:
        """A missing metric fails, even on the other side of an `|` that holds."""
        if missing := [name for name in self.metrics if name not in metrics]:
            yield from (f"`{name}` is missing, or is no finite number" for name in missing)
        elif self.sign == "&":
            yield from (why for part in self.parts for why in part.unmet(metrics))
        elif not self.value(metrics):
            given = ", ".join(f"{name} = {metrics[name]:.6g}" for name in self.metrics)
            yield f"`{self}` does not hold, with {given}"

    def __str__(self) -> str:
        if not self.parts:
            return self.name or f"{self.number:.15g}"
        if self.sign == "abs":
            return f"abs({self.parts[0]})"
        inner = (
            f"({p})" if p.parts[1:] and _rank(p) <= _rank(self) else str(p) for p in self.parts
        )
        return f" {self.sign} ".join(inner)


def _rank(node: Criterion) -> int:
    return next(rank for rank, signs in enumerate(_LEVELS) if node.sign in signs)


def parse_criterion(text: str) -> Criterion:
    if len(text) > LENGTH_LIMIT:
        raise UsageError(f"the criterion is past the limit of {LENGTH_LIMIT} characters")
    tokens = [(match.lastgroup or "", match[0].strip()) for match in _TOKEN.finditer(text)]
    if len(tokens) > 200:
        raise UsageError("the criterion is past the limit of 200 names, numbers and signs")
    signs = [
        ("sign", _SPELLINGS[word.lower()]) if word.lower() in _SPELLINGS else (kind, word)
        for kind, word in tokens
    ]
    parser = _Parser(signs[::-1])
    criterion = parser.expression()
    if parser.tokens:
        raise _misplaced(parser.tokens[-1][1])
    if criterion.sign not in _TRUTHS:
        raise UsageError("the criterion compares nothing", _HOW)
    return criterion


def _misplaced(word: str) -> UsageError:
    hints = {
        ",": "Write decimals with a point, and join comparisons with &.",
        "%": "Write the number as the metric holds it, such as 0.05 or 5.",
    }
    return UsageError(f"`{word}` is out of place in the criterion", hints.get(word, _HOW))


def _joined(sign: str, *parts: Criterion) -> Criterion:
    node = Criterion(sign, parts)
    if any((part.sign in _TRUTHS) != (sign in ("&", "|")) for part in parts):
        raise UsageError(f"`{sign}` cannot be used so in the criterion: `{node}`", _HOW)
    if sign in _COMPARE and not node.metrics:
        raise UsageError(f"`{node}` names no metric, so no result could change it", _HOW)
    return node


@dataclass
class _Parser:
    tokens: list[tuple[str, str]] = field(default_factory=list)
    depth: int = 0

    def _take(self, *signs: str) -> str | None:
        wanted = [("sign", sign) for sign in signs]
        return self.tokens.pop()[1] if self.tokens and self.tokens[-1] in wanted else None

    def expression(self, level: int = 0) -> Criterion:
        if level == len(_LEVELS):
            return self._term()
        node = first = last = self.expression(level + 1)
        while sign := self._take(*_LEVELS[level]):
            right = self.expression(level + 1)
            chained = sign in _COMPARE and node is not first  # 0 < x < 1
            node = (
                _joined("&", node, _joined(sign, last, right))
                if chained
                else _joined(sign, node, right)
            )
            last = right
        return node

    def _term(self) -> Criterion:
        self.depth += 1
        if self.depth > NESTING_LIMIT:
            raise UsageError(f"the criterion is past the limit of {NESTING_LIMIT} brackets deep")
        if not self.tokens:
            raise UsageError("the criterion ends too soon", _HOW)
        kind, word = self.tokens.pop()
        if kind == "number" and math.isfinite(float(word)):
            node = Criterion("number", number=float(word))
        elif word.lower() in ("true", "false"):
            node = Criterion("number", number=word.lower() == "true")
        elif word == "-":
            inner = self._term()
            plain = Criterion("number", number=-inner.number)
            node = plain if inner.sign == "number" else _joined("-", Criterion("number"), inner)
        elif word == "(" or (word == "abs" and self._take("(")):
            node = self.expression() if word == "(" else _joined("abs", self.expression())
            if not self._take(")"):
                raise UsageError("a `(` in the criterion is not closed")
        elif kind in ("name", "quoted"):
            node = Criterion("metric", name=word[1:-1] if kind == "quoted" else word)
        else:
            raise _misplaced(word)
        self.depth -= 1
        return node
