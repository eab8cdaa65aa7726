"""Where things are: inside a study, in the package and in the user's config folder."""

import os
from pathlib import Path

BRIEF = "study.yaml"
GRAPH = "graph.yaml"
GATES = "gates.yaml"
PROVIDERS = "providers.yaml"
ASSIGNMENT = "assignment.yaml"

TRIALS = "trials"
METRICS, SCORES = "metrics.json", "scores.csv"

EXAMPLE = "example-run"
WORKFLOWS = {"full": ".", "lean": "workflows/lean"}

STATE = ".proctor"
LEDGER = f"{STATE}/ledger"
OBJECTS = f"{STATE}/objects"
LOGS = f"{STATE}/logs"
CACHE = f"{STATE}/cache"
DISPLACED = f"{STATE}/displaced"


def packaged() -> Path:
    """The workflows, schemas and role prompts: inside a wheel, or at the top of a checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "data" if (package / "data").is_dir() else package.parents[1]


def user_config() -> Path:
    from platformdirs import user_config_path

    return Path(os.environ.get("PROCTOR_CONFIG_DIR") or user_config_path("proctor"))
