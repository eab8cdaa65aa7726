"""What several checks read in the same way."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic

from proctor.checks.base import Evidence
from proctor.contract.base import ConfigError, M, parse
from proctor.errors import Unreadable
from proctor.files.documents import Document
from proctor.findings import Finding, Severity
from proctor.manuscript.model import Manuscript
from proctor.manuscript.read import main_files, read_manuscript
from proctor.research.ceiling import Grounds
from proctor.research.documents import Protocol
from proctor.research.grid import Observed


@dataclass(frozen=True)
class Read(Generic[M]):
    """A document as its model, still able to say on which line something stands."""

    value: M
    document: Document

    def finding(
        self,
        place: Iterable[str | int],
        code: str,
        message: str,
        fix: str,
        severity: Severity = "error",
    ) -> Finding:
        return Finding(
            code, message, fix, severity, file=self.document.name, line=self.document.line(place)
        )


def read(model: type[M], evidence: Evidence, artifact: str) -> Read[M]:
    document = evidence.document(artifact)
    try:
        return Read(parse(model, document), document)
    except ConfigError as error:
        first = error.findings[0]
        raise Unreadable(
            document.name, first.message, first.fix, first.line, "schema-violation"
        ) from None


def observe(evidence: Evidence, protocol: str, results: str) -> Observed:
    return Observed(read(Protocol, evidence, protocol).value, evidence.document(results))


def grounds(evidence: Evidence, protocol: str, results: str) -> Grounds:
    observed = observe(evidence, protocol, results)
    return Grounds(
        evidence.contract,
        evidence.history,
        evidence.brief,
        protocol,
        evidence.digest(protocol),
        results,
        observed,
    )


def manuscripts(evidence: Evidence, artifact: str, file: str | None = None) -> list[Manuscript]:
    own = evidence.files(artifact)
    named = [name for name in own if name == file or name.endswith(f"/{file}")]
    if not (mains := named if file else main_files(own, evidence.root)):
        fix = "Give it a Markdown, Quarto or LaTeX file, or name one with `file:`."
        raise Unreadable(next(iter(own), artifact), f"`{artifact}` holds no manuscript", fix)
    return [read_manuscript(evidence.root / name, evidence.root, confined=True) for name in mains]
