"""The artifacts under a folder, scanned, read and validated."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from proctor.contract.base import parse
from proctor.contract.brief import Brief
from proctor.contract.contract import Contract
from proctor.contract.graph import STUDY
from proctor.errors import Unreadable, UsageError
from proctor.files import documents, tables
from proctor.files.digest import Content, Hasher
from proctor.files.documents import Document, Parser
from proctor.files.layout import BRIEF
from proctor.files.scan import Scan, scan
from proctor.files.validate import schema_columns, validate_files
from proctor.files.walk import Selection
from proctor.findings import Finding, nearest


@dataclass
class Artifacts:
    """The folder is the study's own, or a workspace. Each artifact is scanned once."""

    root: Path
    contract: Contract
    hasher: Hasher
    scans: dict[str, Scan] = field(default_factory=dict)
    _documents: dict[str, Document] = field(default_factory=dict)
    parser: Parser = field(default=documents.parse_document, kw_only=True)
    """Reads the brief."""

    def scan(self, artifact: str, recorded: Content | None = None) -> Scan:
        if artifact not in self.scans:
            selection = self.contract.selection(artifact, self.root)
            self.scans[artifact] = self._scan(artifact, selection, recorded)
        return self.scans[artifact]

    def _scan(self, artifact: str, selection: Selection, recorded: Content | None) -> Scan:
        return scan(self.root, selection, self.hasher, recorded)

    def files(self, artifact: str) -> Mapping[str, str]:
        return self.scan(artifact).paths

    def content(self, artifact: str) -> Content:
        return self.scan(artifact).content

    def digest(self, artifact: str) -> str:
        return self.content(artifact).sha256

    def document(self, artifact: str, file: str | None = None) -> Document:
        paths = self.files(artifact)
        names = [n for n in paths if n.lower().endswith(documents.SUFFIXES + tables.SUFFIXES)]
        chosen = [n for n in names if not file or n == file or n.endswith(f"/{file}")]
        if len(chosen) != 1:
            message = f"`{artifact}` has {len(chosen)} JSON, YAML or table files to read, not one"
            fix = f"Name the file with `file:`. {nearest(file or '', names)}"
            raise Unreadable(next(iter(paths), artifact), message, fix)
        [name] = chosen
        if name not in self._documents:
            self._documents[name] = self._read(artifact, name, Path(paths[name]))
        return self._documents[name]

    def _read(self, artifact: str, name: str, path: Path) -> Document:
        if name.lower().endswith(documents.SUFFIXES):
            return documents.read_document(path, name)
        schema = self.contract.schema(artifact)
        rows = list(tables.read_rows(path, name, schema_columns(schema) if schema else None))
        values = [row for _, row in rows]
        return Document(name, values, lambda: {f"/{i}": line for i, (line, _) in enumerate(rows)})

    def validate(self, artifact: str) -> list[Finding]:
        found, spec = self.scan(artifact), self.contract.artifacts[artifact]
        if found.unmatched:
            fix = "Write it, or correct the path in graph.yaml."
            return [
                Finding("artifact-missing", f"`{artifact}` has no file at {path}", fix, file=path)
                for path in found.unmatched
            ]
        if not found.content.size:
            name = next(iter(found.paths), spec.selection.patterns[0])
            return [
                Finding("artifact-empty", f"`{artifact}` is empty", "Write its content.", file=name)
            ]
        if artifact == STUDY:
            try:
                read_brief(self.root, self.parser)
            except UsageError as error:
                return list(error.findings)
        schema = self.contract.schema(artifact)
        return validate_files(found.paths, schema, rows=bool(spec.rows)) if schema else []


def read_brief(root: Path, parser: Parser = documents.parse_document) -> Brief:
    data = documents.read_limited(root / BRIEF, BRIEF, documents.CONFIG_LIMIT)
    return parse(Brief, parser(data, BRIEF))
