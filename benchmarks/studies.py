"""The studies that are measured. Each is made through proctor, and passes `check`."""

import hashlib
import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

from proctor.files.layout import EXAMPLE, LEDGER, packaged

BIN = Path(sys.executable).parent
ROW = {
    "type": "object",
    "required": ["arm", "seed", "loss"],
    "properties": {
        "arm": {"enum": ["baseline", "ridge", "lasso"]},
        "seed": {"type": "integer", "minimum": 0},
        "loss": {"type": "number", "minimum": 0},
        "accuracy": {"type": "number", "minimum": 0, "maximum": 1},
        "status": {"type": "string"},
    },
}


def call(folder: Path, *argv: str | Path) -> None:
    subprocess.run(argv, cwd=folder, check=True, capture_output=True, stdin=subprocess.DEVNULL)


def commit(folder: Path) -> None:
    call(folder, "git", "init", "-q")
    call(folder, "git", "add", "-A")
    who = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.org")
    call(folder, "git", *who, "-c", "gc.auto=0", "commit", "-qm", "The study")


def sealed(folder: Path, artifact: dict[str, str]) -> None:
    files = {
        "study.yaml": {"question": "How fast?", "responsible": "The benchmark"},
        "graph.yaml": {
            "artifacts": {"data": artifact},
            "units": {"collect": {"produces": ["data"]}},
        },
        "gates.yaml": {"gates": {"all": {"kind": "auto", "inputs": ["data"]}}},
        "row.json": ROW,
    }
    for name, value in files.items():
        (folder / name).write_text(json.dumps(value))
    call(folder, BIN / "proctor", "init")
    call(folder, BIN / "proctor", "seal", "collect")


def example(folder: Path) -> None:
    shutil.copytree(packaged() / EXAMPLE, folder, dirs_exist_ok=True)
    commit(folder)


def large_file(folder: Path, mib: int) -> None:
    block = random.Random(1).randbytes(1 << 20)
    with (folder / "data.bin").open("wb") as stream:
        stream.writelines(block for _ in range(mib))
    sealed(folder, {"path": "data.bin"})


def small_files(folder: Path, count: int) -> None:
    draw = random.Random(1)
    for index in range(count):
        path = folder / f"data/{index // 1000:03}/{index:06}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(draw.randbytes(500).hex())
    sealed(folder, {"path": "data/"})


def rows(folder: Path, count: int, suffix: str) -> None:
    """The same rows as JSON Lines and as CSV. The artifact is one of the two."""
    draw = random.Random(1)
    with (folder / "rows.jsonl").open("w") as lines, (folder / "rows.csv").open("w") as table:
        table.write("arm,seed,loss,accuracy,status\n")
        for index in range(count):
            arm, loss, accuracy = (
                ROW["properties"]["arm"]["enum"][index % 3],
                draw.random(),
                draw.random(),
            )
            row = {
                "arm": arm,
                "seed": index // 3,
                "loss": round(loss, 6),
                "accuracy": round(accuracy, 4),
                "status": "ok",
            }
            lines.write(json.dumps(row) + "\n")
            table.write(",".join(map(str, row.values())) + "\n")
    sealed(folder, {"path": f"rows.{suffix}", "rows": "row.json"})


def lengthen(folder: Path, events: int) -> None:
    """Repeat the study's last provider call, as a `started` and a `recorded` event each time."""
    names = sorted(path.name for path in (folder / LEDGER).iterdir())
    past = {name[9:73]: json.loads((folder / LEDGER / name).read_bytes()) for name in names}
    recorded = [event for event in past.values() if event["type"] == "recorded"][-1]
    started, head = past[recorded["run"]["attempt"]], names[-1][9:73]
    for depth in range(len(names), events):
        ends = (depth - len(names)) % 2
        event = {**recorded, "run": {**recorded["run"], "attempt": head}} if ends else started
        data = json.dumps({**event, "parents": [head]}, separators=(",", ":")).encode()
        head = hashlib.sha256(data).hexdigest()
        (folder / LEDGER / f"{depth:08d}-{head}.json").write_bytes(data)


def long_ledger(folder: Path, events: int) -> None:
    shutil.copytree(packaged() / EXAMPLE, folder, dirs_exist_ok=True)
    lengthen(folder, events)
