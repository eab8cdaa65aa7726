"""A finding is a value: what is wrong, where, and how to fix it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Finding:
    code: str
    message: str
    fix: str = ""
    severity: Severity = "error"
    gate: str | None = None
    unit: str | None = None
    file: str | None = None
    line: int | None = None
    column: int | None = None

    @property
    def place(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)


def errors(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]


def listed(names: Iterable[str], most: int = 8) -> str:
    """Names for a message, cut short where there are many."""
    names = list(names)
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def nearest(name: str, valid: Iterable[str]) -> str:
    """The fix for a name that is not one of `valid`."""
    names: Sequence[str] = sorted(valid)
    if close := get_close_matches(name.lower(), names, n=1):
        return f"Did you mean `{close[0]}`?"
    return f"Use one of: {listed(names, 16)}." if names else "None is defined."
