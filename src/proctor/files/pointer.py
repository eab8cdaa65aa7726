"""JSON pointers (RFC 6901)."""

from collections.abc import Iterable
from typing import Any

Location = tuple[str | int, ...]


def split(pointer: str) -> tuple[str, ...]:
    return tuple(part.replace("~1", "/").replace("~0", "~") for part in pointer.split("/")[1:])


def join(location: Iterable[str | int]) -> str:
    return "".join("/" + str(part).replace("~", "~0").replace("/", "~1") for part in location)


def resolve(value: Any, pointer: str) -> Any:
    """Raises LookupError, holding the names that were there, where the pointer leads nowhere."""
    for part in split(pointer):
        if isinstance(value, dict) and part in value:
            value = value[part]
        elif isinstance(value, list) and part.isdecimal() and int(part) < len(value):
            value = value[int(part)]
        else:
            raise LookupError(part, list(value) if isinstance(value, dict) else [])
    return value
