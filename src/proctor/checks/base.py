"""What a check is, and what it may look at."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

from proctor.contract.brief import Brief, Ceiling
from proctor.contract.contract import Contract
from proctor.contract.gates import CheckOptions
from proctor.files.digest import Content
from proctor.files.documents import Document
from proctor.findings import Finding
from proctor.history.history import History
from proctor.ledger.events import Pin
from proctor.trials.standing import Standing

Resolution = Literal["registered", "unregistered", "unreachable"]
UNAVAILABLE = "source-unavailable"
"""A finding with this code makes its gate `unavailable`."""


class Evidence(Protocol):
    """The artifacts, as a check sees them. Reading may raise Unreadable, which fails the check."""

    @property
    def root(self) -> Path:
        """The folder from which files are named."""

    @property
    def contract(self) -> Contract: ...

    @property
    def history(self) -> History: ...

    @property
    def brief(self) -> Brief | None: ...

    @property
    def standing(self) -> Standing:
        """The trials, held against their files."""

    def content(self, artifact: str) -> Content:
        """The digest of each of its files."""

    def digest(self, artifact: str) -> str: ...

    def recorded(self, pin: Pin) -> Content | None:
        """The files of a recorded version."""

    def resolve_doi(self, doi: str) -> Resolution | None:
        """None unless the user asked for the network to be used."""

    def files(self, artifact: str) -> Mapping[str, str]:
        """Each file's name in the study, and the path that opens it."""

    def document(self, artifact: str, file: str | None = None) -> Document:
        """JSON or YAML as it is, and a table as the list of its rows."""


@dataclass(frozen=True)
class Check:
    options: type[CheckOptions]
    run: Callable[[Any, Evidence], Iterable[Finding]]
    ceiling: Callable[[Any, Evidence], Ceiling | None] | None = None
