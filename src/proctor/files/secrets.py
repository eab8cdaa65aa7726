"""Credentials: which variables hold one, and text with them masked."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

MASK = "********"
_WORDS = "KEY|APIKEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL|AUTH|PAT"
_NAME = re.compile(rf"(?:^|_)(?:{_WORDS})S?(?:_|$)|PASSWORD", re.I)
_SHAPES = re.compile(
    r"\b(?:sk-[\w-]{16,}|AIza[\w-]{30,}|ya29\.[\w-]{20,}|gh[pousr]_\w{30,}|github_pat_\w{30,}"
    r"|glpat-[\w-]{20,}|hf_[A-Za-z0-9]{30,}|xox[abprs]-[\w-]{10,}|A[KS]IA[A-Z0-9]{16}\b"
    r"|eyJ[\w-]{10,2000}\.[\w-]{10,8000}\.[\w-]{10,})"
    r"|(?<=[Bb]earer )[\w.~+/=-]{16,}"
    r"|(?<=://)[\w.%-]{1,100}:[\w.%~+=-]{1,200}(?=@)",
    re.A,
)
_ASSIGNED = re.compile(
    r"""((?:api.?key|access.token|auth.token|refresh.token|secret|password)"""
    r"""\\?["']? ?[:=] ?\\?["']?)"""
    r"[\w.~+/=-]{12,}",
    re.I,
)
_CHUNK = 1 << 20


def credentials(variables: Mapping[str, str]) -> dict[str, str]:
    """Short values and numbers are settings, such as a limit on tokens."""
    return {
        name: value
        for name, value in sorted(variables.items())
        if _NAME.search(name) and len(value) >= 8 and not value.isdigit()
    }


def _values(variables: Mapping[str, str]) -> list[str]:
    return sorted(credentials(variables).values(), key=len, reverse=True)


def mask(text: str, variables: Mapping[str, str] = os.environ) -> str:
    for value in _values(variables):
        text = text.replace(value, MASK)
    return _ASSIGNED.sub(rf"\1{MASK}", _SHAPES.sub(MASK, text))


def scrub(path: Path, variables: Mapping[str, str]) -> None:
    """Overwrite the credentials in a file, in place, while their values are still known."""
    values = [os.fsencode(value) for value in _values(variables)]
    with path.open("r+b") as stream:
        for start in range(0, path.stat().st_size, _CHUNK) if values else ():
            stream.seek(start)
            found = clean = stream.read(_CHUNK + max(map(len, values)))
            for value in values:
                clean = clean.replace(value, b"*" * len(value))
            if clean != found:
                stream.seek(start)
                stream.write(clean)
