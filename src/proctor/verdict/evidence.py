"""All that the evaluator may know of the world, beyond the rules and the history."""

from dataclasses import dataclass, field
from typing import Protocol

from proctor.checks.base import Evidence
from proctor.findings import Finding
from proctor.ledger.events import Pin


@dataclass(frozen=True)
class Observation:
    """An artifact as it is now, beside its record."""

    digest: str | None
    """None where it has no file."""
    edited: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    unavailable: list[str] = field(default_factory=list)
    """Files that git ignores or that were not fetched: their absence says nothing."""
    only_line_endings: bool = False
    restorable: bool = False
    problems: list[Finding] = field(default_factory=list)


@dataclass(frozen=True)
class Integrity:
    """The state of the ledger and the objects."""

    findings: list[Finding]
    restorable: bool


class StudyEvidence(Evidence, Protocol):
    @property
    def integrity(self) -> Integrity: ...

    @property
    def today(self) -> str:
        """By UTC, as YYYY-MM-DD. Only the limits on spend depend on it."""

    def observe(self, artifact: str, recorded: Pin | None) -> Observation: ...

    def validate(self, artifact: str) -> list[Finding]:
        """Whether the artifact is whole and fits its schema."""

    def copy(self, digest: str) -> bytes | None:
        """An object's bytes."""
