"""Each main job once, through the installed command, with nothing that Windows lacks.

Usage: python tests/smoke.py
"""

import json
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

REPO = Path(__file__).resolve().parents[1]
PROCTOR = shutil.which("proctor", path=sysconfig.get_path("scripts"))
GRAPH = {
    "format": 1,
    "artifacts": {
        "code": {"path": "code/"},
        "results": {"path": "results/"},
        "paper": {"path": "paper.md", "live": True},
    },
    "units": {
        "implement": {"needs": ["study"], "produces": ["code"]},
        "experiment": {
            "run": [sys.executable, "code/run.py"],
            "needs": ["code"],
            "produces": ["results"],
        },
    },
}
NUMBERS = {"numbers": {"manuscript": "paper", "results": ["results"]}}
GATES = {
    "format": 1,
    "gates": {"claims": {"kind": "auto", "inputs": ["paper", "results"], "checks": [NUMBERS]}},
}


def proctor(folder, code, *argv):
    done = subprocess.run(
        [PROCTOR, *argv], cwd=folder, capture_output=True, text=True, errors="replace"
    )
    assert done.returncode == code, f"{argv} exits {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stdout


def main(study):
    proctor(REPO, 0, "audit", "examples/paper/paper.md", "--results", "examples/paper/results")
    proctor(REPO / "example-run", 0, "check")
    proctor(REPO, 0, "bench", "--rounds", "1")
    if shutil.which("ssh-keygen"):  # it is signed
        proctor(REPO, 0, "bundle", "verify", "tests/frozen/format-1.zip")

    (study / "code").mkdir(parents=True)
    for name, text in {
        "study.yaml": "question: Does it run here?\nresponsible: Zoë\n",
        "graph.yaml": json.dumps(GRAPH),
        "gates.yaml": json.dumps(GATES),
        "code/run.py": "open('results/größe.csv', 'w').write('model,accuracy\\nours,0.875\\n')\n",
        "paper.md": "The accuracy is 0.875.\n",
    }.items():
        (study / name).write_text(text, "utf-8")
    proctor(study, 0, "init")
    proctor(study, 0, "seal", "code")
    proctor(study, 0, "next", "--execute")
    proctor(study, 0, "check")
    proctor(study, 0, "report", "--output", "../report.html")
    proctor(study, 0, "bundle", "create", "--output", "../study.zip")
    proctor(study.parent, 0, "bundle", "verify", "study.zip")
    (study / "paper.md").write_text("The accuracy is 0.895.\n")
    assert "0.875" in proctor(study, 1, "check")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch, "a study"))
