"""Strict JSON: no duplicate keys, no NaN, bounded nesting, and a line for every fault."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from proctor.errors import Unreadable, past_limit
from proctor.files import pointer
from proctor.files.text import NESTING_LIMIT, duplicate_key, not_finite

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}\[\],:\n]|[^\s{}\[\],:"]+')
_NUMBER = re.compile(r"NaN|-?Infinity|-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")


class _Fault(Exception):
    """Raised from inside the fast parser, which cannot say where it is."""


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) != len(pairs):
        raise _Fault
    return mapping


def _or_missing(text: str) -> float | None:
    number = float(text)
    return number if math.isfinite(number) else None


def _or_fault(text: str) -> float:
    if (number := _or_missing(text)) is None:
        raise _Fault
    return number


_DECODERS = {
    finite: json.JSONDecoder(object_pairs_hook=_unique, parse_float=read, parse_constant=read)
    for finite, read in ((True, _or_fault), (False, _or_missing))
}


def parse_json(text: str, name: str, *, finite: bool = True, first_line: int = 1) -> Any:
    try:
        value = _DECODERS[finite].decode(text)
        if text.count("[") + text.count("{") > NESTING_LIMIT and _too_deep(value):
            raise _Fault
    except json.JSONDecodeError as error:
        message = f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        line = first_line + error.lineno - 1
        fix = "JSON has no comments, code fences or trailing commas."
        if name.lower().endswith((".jsonl", ".ndjson")):
            fix += " Each row stands whole on one line; name a file that holds one list .json."
        raise Unreadable(name, message, fix, line) from None
    except (_Fault, RecursionError, ValueError):
        raise _locate_fault(text, name, finite, first_line) from None
    return value


def json_lines(text: str) -> dict[str, int]:
    return {pointer.join(place): line for place, line, _, is_key in _tokens(text) if not is_key}


def _too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(NESTING_LIMIT + 1):
        boxes = [item for item in level if isinstance(item, dict | list)]
        if not boxes:
            return False
        level = [item for box in boxes for item in (box.values() if isinstance(box, dict) else box)]
    return True


def _tokens(text: str, line: int = 1) -> Iterator[tuple[list[str | int], int, str, bool]]:
    """Each key and each start of a value, as (location, line, token, is a key)."""
    place: list[str | int] = []
    wants_key = False
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token == "\n":
            line += 1
        elif token in "}]":
            place.pop()
            wants_key = False
        elif token == ",":
            wants_key = isinstance(place[-1], str)
            place[-1] = "" if wants_key else int(place[-1]) + 1
        elif token != ":":
            if wants_key:
                place[-1] = json.loads(token)
            yield place, line, token, wants_key
            wants_key = token == "{"
            if token in "{[":
                place.append("" if wants_key else 0)


def _locate_fault(text: str, name: str, finite: bool, first_line: int) -> Unreadable:
    keys: set[tuple[str | int, ...]] = set()
    for place, line, token, is_key in _tokens(text, first_line):
        if token in "{[" and len(place) >= NESTING_LIMIT:
            return past_limit(name, f"{NESTING_LIMIT} levels of nesting", line)
        if is_key:
            if tuple(place) in keys:
                return duplicate_key(name, str(place[-1]), line)
            keys.add(tuple(place))
        elif finite and (number := _NUMBER.match(token)) and _or_missing(number[0]) is None:
            return not_finite(name, number[0], line)
    return Unreadable(name, "a number has too many digits", "Shorten it.", first_line)
