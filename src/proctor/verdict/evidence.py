"""All that the evaluator may know of the world, beyond the rules and the history."""

from dataclasses import dataclass, field
from typing import Protocol

from proctor.checks.base import Evidence
from proctor.contract.brief import Ceiling
from proctor.contract.contract import CheckCall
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


@dataclass(frozen=True)
class Signature:
    """One that is valid for the event that it names."""

    key: str
    signer: str | None
    """The key's owner in gates.yaml."""
    trusted_as: str | None
    """The key's name in a signers file from outside the study."""


@dataclass(frozen=True)
class Signatures:
    of: dict[str, list[Signature]] = field(default_factory=dict)
    """By the id of the event that was signed."""
    outside: str | None = None
    """The signers file. With one, only the keys that it trusts count."""
    findings: list[Finding] = field(default_factory=list)
    unchecked: bool = False

    def counting(self, event: str) -> list[Signature]:
        return [s for s in self.of.get(event, ()) if (s.trusted_as if self.outside else s.signer)]

    def names(self, event: str) -> list[str]:
        return list(dict.fromkeys(s.trusted_as or s.signer or "" for s in self.counting(event)))


Checked = tuple[list[Finding], Ceiling | None]


class StudyEvidence(Evidence, Protocol):
    @property
    def integrity(self) -> Integrity: ...

    @property
    def signatures(self) -> Signatures: ...

    @property
    def today(self) -> str:
        """By UTC, as YYYY-MM-DD. Only the limits on spend depend on it."""

    def observe(self, artifact: str, recorded: Pin | None) -> Observation: ...

    def validate(self, artifact: str) -> list[Finding]:
        """Whether the artifact is whole and fits its schema."""

    def run_check(self, call: CheckCall) -> Checked: ...

    def copy(self, digest: str) -> bytes | None:
        """An object's bytes."""
