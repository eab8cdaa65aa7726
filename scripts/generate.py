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
from proctor.ledger.events import EVENT

ROOT = Path(__file__).resolve().parents[1]
MODELS = {
    "study": Brief,
    "graph": Graph,
    "gates": Gates,
    "providers": Providers,
    "assignment": Assignment,
}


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
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    files = {
        f"schemas/{n}.schema.json": json.dumps(dialect | s, indent=2) + "\n"
        for n, s in schemas.items()
    }
    return files | {"docs/commands.md": command_reference()}


if __name__ == "__main__":
    for name, text in generated().items():
        (ROOT / name).write_text(text, "utf-8")
