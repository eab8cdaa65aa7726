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
_FILES = re.compile(
    r"\.env(\.(?!example|sample|template)\w+)?|\.netrc|\.pypirc|\.git-credentials|\.?credentials\.json"
    r"|.*\.(p12|pfx)"
)
_CHUNK = 1 << 20
SEARCHED = 16 * _CHUNK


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


def credential_in(path: str, variables: Mapping[str, str] = os.environ) -> str | None:
    """What a file seems to hold, never its value. Stricter than `mask`: prose must get through."""
    if _FILES.fullmatch(os.path.basename(path)):
        return "credentials, to judge by its name"
    with open(path, "rb") as stream:
        text = stream.read(SEARCHED).decode("latin-1")
    for name, value in credentials(variables).items():
        if value in text and not os.path.exists(value):
            return f"the value of ${name}"
    if "PRIVATE KEY" in text and re.search(r"-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----\s", text):
        return "a private key"
    for match in _SHAPES.finditer(text) if "\0" not in text else ():
        if re.search(r"\d", match[0]) and re.search(
            "[A-Z]|[a-f0-9]{32}|@", match[0] + text[match.end() :][:1]
        ):
            line = text.count("\n", 0, match.start()) + 1
            return f"what looks like a token or a password, at line {line}"
    return None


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
