"""JSON and YAML documents, read strictly into JSON types."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from proctor.errors import Unreadable, past_limit
from proctor.files import pointer
from proctor.files.digest import MIB
from proctor.files.json_text import json_lines, parse_json
from proctor.files.text import decode

CONFIG_LIMIT = 4 * MIB
DOCUMENT_LIMIT = 256 * MIB
SUFFIXES = (".json", ".yaml", ".yml")


@dataclass(frozen=True)
class Document:
    name: str
    value: Any
    find_lines: Callable[[], Mapping[str, int]] = dict

    @cached_property
    def _lines(self) -> Mapping[str, int]:
        return self.find_lines()

    def line(self, location: Iterable[str | int]) -> int | None:
        """The line of a value, or of the nearest thing around it that exists."""
        parts = tuple(location)
        places = (pointer.join(parts[:length]) for length in range(len(parts), -1, -1))
        return next((self._lines[place] for place in places if place in self._lines), None)


Parser = Callable[[bytes, str], Document]


def read_limited(path: Path, name: str, limit: int) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise past_limit(name, f"{limit // MIB} MiB")
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(name, error.strerror or str(error), "Check the path.") from error


def read_document(path: Path, name: str, limit: int = DOCUMENT_LIMIT) -> Document:
    return parse_document(read_limited(path, name, limit), name)


def parse_document(data: bytes, name: str, *, finite: bool = True) -> Document:
    """With `finite` off, NaN and infinity are read as missing values instead of refused."""
    return (_remembered if len(data) < MIB // 8 else _parse)(data, name, finite)


def _parse(data: bytes, name: str, finite: bool) -> Document:
    text = decode(data, name)
    if name.lower().endswith(".json"):
        return Document(name, parse_json(text, name, finite=finite), lambda: json_lines(text))
    from proctor.files.yaml_text import parse_yaml

    value, lines = parse_yaml(text, name, finite=finite)
    return Document(name, value, lambda: lines)


_remembered = lru_cache(256)(_parse)  # a command reads its study several times
