"""What a check is, and what it may look at."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from proctor.contract.gates import CheckOptions
from proctor.files.documents import Document
from proctor.findings import Finding


class Evidence(Protocol):
    """The artifacts, as a check sees them. Reading may raise Unreadable, which fails the check."""

    @property
    def root(self) -> Path:
        """The folder from which files are named."""

    def files(self, artifact: str) -> Mapping[str, str]:
        """Each file's name in the study, and the path that opens it."""

    def document(self, artifact: str, file: str | None = None) -> Document:
        """JSON or YAML as it is, and a table as the list of its rows."""


@dataclass(frozen=True)
class Check:
    options: type[CheckOptions]
    run: Callable[[Any, Evidence], Iterable[Finding]]
