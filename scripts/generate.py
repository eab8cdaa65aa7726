"""Write the files that follow from the code: the config schemas and the command reference."""

import json
import subprocess
import sys
from pathlib import Path

from proctor.cli.main import GROUPS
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


def command_reference() -> str:
    parts = ["# Commands", "Generated from `--help` by `scripts/generate.py`."]
    names = [function.__name__.rstrip("_") for group in GROUPS.values() for function in group]
    for words in ([], *([name] for name in names)):
        argv = [sys.executable, "-m", "proctor", *words, "--help"]
        text = subprocess.run(
            argv, env={"COLUMNS": "80"}, capture_output=True, text=True, check=True
        ).stdout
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
