"""Reading the rules, from a folder or from their pinned copies."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from proctor.contract.base import ConfigError, parse, problem
from proctor.contract.contract import CheckCall, Contract
from proctor.contract.gates import CheckOptions, Gates
from proctor.contract.graph import BRIEF_ARTIFACT, BRIEF_UNIT, STUDY, Graph, Unit
from proctor.contract.lint import lint
from proctor.errors import UsageError
from proctor.files.documents import CONFIG_LIMIT, Document, Parser, parse_document, read_limited
from proctor.files.layout import GATES, GRAPH
from proctor.files.pointer import Location
from proctor.files.schemas import Schema, references
from proctor.files.text import decode
from proctor.files.walk import leaves_folder
from proctor.findings import Finding, errors, nearest

Source = Callable[[str], bytes | None]
"""Gives a rules file by its path in the study, or None where there is none."""
KnownChecks = Mapping[str, type[CheckOptions]]


def in_folder(folder: Path) -> Source:
    def read(name: str) -> bytes | None:
        path = folder / name
        return read_limited(path, name, CONFIG_LIMIT) if path.is_file() else None

    return read


def role_file(role: str) -> str:
    return f"roles/{role}.md"


def load_contract(source: Source, known: KnownChecks, parser: Parser = parse_document) -> Contract:
    """Raises ConfigError with all that is wrong at the first stage where anything is."""
    loader = _Loader(source, parser)
    graph_file, gates_file = loader.required(GRAPH), loader.required(GATES)
    graph, gates = parse(Graph, graph_file), parse(Gates, gates_file)
    for name, artifact in graph.artifacts.items():
        if artifact.schema_file:
            key = "rows" if artifact.rows else "schema"
            loader.schema(artifact.schema_file, graph_file, ("artifacts", name, key))
    roles = {unit.role for unit in graph.units.values() if unit.role}
    roles |= {gate.role for gate in gates.gates.values() if gate.kind == "challenge"}
    prompts = {role: loader.read(role_file(role)) for role in sorted(roles)}
    contract = Contract(
        artifacts={STUDY: BRIEF_ARTIFACT, **graph.artifacts},
        units={
            STUDY: BRIEF_UNIT,
            **{name: _with_implied_needs(unit, graph) for name, unit in graph.units.items()},
        },
        gates=gates.gates,
        limits=gates.limits,
        signers=gates.signers,
        checks={name: loader.checks(name, gates, known) for name in gates.gates},
        schemas=loader.schemas,
        roles={role: decode(text, role_file(role)) for role, text in prompts.items() if text},
        files=loader.files,
        documents=loader.documents,
    )
    findings = loader.findings or lint(contract)
    if errors(findings):
        raise ConfigError(errors(findings))
    contract.warnings.extend(findings)
    return contract


def _with_implied_needs(unit: Unit, graph: Graph) -> Unit:
    """A report of a reproduction is of the run's inputs too, and goes stale with them."""
    results = unit.use.reproduce.results if unit.use and unit.use.reproduce else None
    implied = [
        need for other in graph.units.values() if results in other.produces for need in other.needs
    ]
    return (
        unit.model_copy(update={"needs": tuple(dict.fromkeys((*unit.needs, *implied)))})
        if implied
        else unit
    )


@dataclass
class _Loader:
    source: Source
    parser: Parser
    files: dict[str, bytes] = field(default_factory=dict)
    documents: dict[str, Document] = field(default_factory=dict)
    schemas: dict[str, Schema] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)

    def read(self, name: str) -> bytes | None:
        data = self.source(name)
        if data is not None:
            self.files[name] = data
        return data

    def document(self, name: str) -> Document | None:
        if name not in self.documents and (data := self.read(name)) is not None:
            self.documents[name] = self.parser(data, name)
        return self.documents.get(name)

    def required(self, name: str) -> Document:
        if document := self.document(name):
            return document
        raise UsageError(f"{name} is missing", f"A study needs both {GRAPH} and {GATES}.")

    def schema(self, name: str, named_in: Document, place: Location) -> None:
        documents: dict[str, Document] = {}
        wanted = [(name, named_in, place)]
        while wanted:
            file, referrer, place = wanted.pop()
            if leaves_folder(file) or not (document := self.document(file)):
                message = f"the schema {file} is not in the study"
                fix = "Put it there. `proctor init` copies in the schemas that proctor ships."
                self.findings.append(problem(referrer, place, "invalid-schema", message, fix))
                return
            if file not in documents:
                documents[file] = document
                wanted.extend((other, document, ()) for other in references(document))
        self.schemas.setdefault(name, Schema(name, documents)).screen  # noqa: B018 (compiles it)

    def checks(self, gate: str, gates: Gates, known: KnownChecks) -> list[CheckCall]:
        document, calls = self.documents[GATES], []
        for index, entry in enumerate(gates.gates[gate].checks):
            place: Location = ("gates", gate, "checks", index)
            if len(entry) != 1:
                message, fix = "name one check in each item", "Write `- NAME: {option: value}`."
                self.findings.append(problem(document, place, "invalid-value", message, fix))
                continue
            [(name, value)] = entry.items()
            if name not in known:
                message, fix = f"unknown check `{name}`", nearest(name, known)
                self.findings.append(problem(document, place, "unknown-check", message, fix))
                continue
            try:
                calls.append(CheckCall(name, parse(known[name], document, value, (*place, name))))
            except ConfigError as error:
                self.findings.extend(error.findings)
        return calls
