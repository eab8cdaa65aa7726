"""Write the files that follow from the code: the config schemas and the command reference."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer.main import get_command
from typer.testing import CliRunner

from proctor.cli.main import build_app
from proctor.contract.brief import Brief
from proctor.contract.gates import Gates
from proctor.contract.graph import Graph
from proctor.contract.providers import Assignment, Providers
from proctor.files.documents import read_document
from proctor.ledger.events import EVENT
from proctor.research import documents

ROOT = Path(__file__).resolve().parents[1]
MODELS = {
    "study": Brief,
    "graph": Graph,
    "gates": Gates,
    "providers": Providers,
    "assignment": Assignment,
}
DOCUMENTS = {
    "sources": (documents.Sources, "sources.yaml"),
    "evidence": (documents.Matrix, "evidence.yaml"),
    "hypotheses": (documents.Hypotheses, "hypotheses.yaml"),
    "design": (documents.Design, "design.yaml"),
    "protocol": (documents.Protocol, "protocol.json"),
    "reproduction": (documents.Reproduction, "analysis/reproduction.json"),
    "estimates": (documents.Estimates, "analysis/estimates.json"),
    "verification": (documents.Verification, "verification.yaml"),
    "figures": (documents.Figures, "figures.yaml"),
    "claims": (documents.Claims, "claims.yaml"),
}
"""Each with the file of the example study whose first item is the schema's example."""


def command_names(command: Any, words: list[str]) -> Iterator[list[str]]:
    yield words
    for name, inner in getattr(command, "commands", {}).items():
        yield from command_names(inner, [*words, name])


def command_reference() -> str:
    parts = ["# Commands", "Generated from `--help` by `scripts/generate.py`."]
    app = build_app()
    app.rich_markup_mode = None
    for words in command_names(get_command(app), []):
        text = (
            CliRunner()
            .invoke(app, [*words, "--help"], prog_name="proctor", terminal_width=78)
            .stdout
        )
        parts += [f"## {' '.join(['proctor', *words])}", f"```text\n{text.strip()}\n```"]
    return "\n\n".join(parts) + "\n"


def generated() -> dict[str, str]:
    schemas = {name: model.model_json_schema() for name, model in MODELS.items()}
    schemas["event"] = EVENT.json_schema()
    examples = {}
    for name, (model, example) in DOCUMENTS.items():
        examples[name] = (
            read_document(ROOT / "example-run" / example, example).value
            if (ROOT / "example-run").exists()
            else {}
        )
        short = {
            key: value[:1] if isinstance(value, list) else value
            for key, value in examples[name].items()
        }
        schemas[name] = model.model_json_schema() | {"examples": [short]}
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    files = {
        f"schemas/{n}.schema.json": json.dumps(dialect | s, indent=2) + "\n"
        for n, s in schemas.items()
    }
    return files | {"docs/commands.md": command_reference()}


if __name__ == "__main__":
    for name, text in generated().items():
        (ROOT / name).write_text(text, "utf-8")
