"""Time `proctor audit`: 5,000 numbers against a million values, and any papers that are named.

Usage: python benchmarks/big_audit.py [FOLDER:MANUSCRIPT ...]
"""

import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean

METRICS = [
    "accuracy",
    "loss",
    "precision",
    "recall",
    "latency",
    "memory",
    "coverage",
    "reward",
    "error",
    "gain",
]
METHODS, DATASETS, SEEDS = 100, 100, 10


def measure(label: str, folder: Path, manuscript: str) -> None:
    argv = [
        sys.executable,
        "-m",
        "proctor",
        "audit",
        manuscript,
        "--results",
        ".",
        "--format",
        "json",
    ]
    times = []
    for _ in range(3):
        with tempfile.TemporaryFile() as output:
            began = time.perf_counter()
            usage = os.wait4(subprocess.Popen(argv, cwd=folder, stdout=output).pid, 0)[2]
            times.append(time.perf_counter() - began)
            output.seek(0)
            report = json.load(output)
    counts = ", ".join(f"{count} {status}" for status, count in report["counts"].items() if count)
    print(
        f"{label}: {sorted(times)[1]:.2f} s, {usage.ru_maxrss / 1024:.0f} MiB, "
        f"{report['results']['values']:,} values; {counts}"
    )


def write_case(folder: Path, layout: str) -> None:
    """4,000 cells and 1,000 numbers in prose. One in 50 is wrong."""
    draw = random.Random(1)
    runs = {
        f"method_{m}": {
            f"dataset_{d}": [{metric: draw.random() for metric in METRICS} for _ in range(SEEDS)]
            for d in range(DATASETS)
        }
        for m in range(METHODS)
    }
    if layout == "json":
        (folder / "runs.json").write_text(json.dumps(runs))
    else:
        with (folder / "runs.csv").open("w", newline="") as file:
            rows = csv.writer(file)
            rows.writerow(["method", "dataset", "seed", *METRICS])
            for method, datasets in runs.items():
                for dataset, seeds in datasets.items():
                    rows.writerows(
                        [method, dataset, seed, *row.values()] for seed, row in enumerate(seeds)
                    )

    def printed(m: int, d: int, metric: str) -> str:
        mean = fmean(row[metric] for row in runs[f"method_{m}"][f"dataset_{d}"])
        return f"{mean + 0.003 * (draw.random() < 0.02):.3f}"

    lines = ["# Results"]
    for d in range(20):
        lines += [
            "",
            f"Table {d + 1}: Results on dataset {d}.",
            "",
            f"| Method | {' | '.join(METRICS)} |",
            "|---" * 11 + "|",
        ]
        lines += [
            (f"| Method {m} | {' | '.join(printed(m, d, k) for k in METRICS)} |") for m in range(20)
        ]
    for _ in range(1000):
        m, d, metric = draw.randrange(METHODS), draw.randrange(DATASETS), draw.choice(METRICS)
        lines += [
            "",
            (f"On dataset {d}, method {m} reaches a mean {metric} of {printed(m, d, metric)}."),
        ]
    (folder / "paper.md").write_text("\n".join(lines))


if __name__ == "__main__":
    for named in sys.argv[1:]:
        place, _, file = named.rpartition(":")
        measure(Path(place).name, Path(place), file)
    for kind in ("csv", "json"):
        with tempfile.TemporaryDirectory() as scratch:
            # In another process, or the children of this one would inherit its memory.
            if writer := os.fork():
                os.waitpid(writer, 0)
            else:
                write_case(Path(scratch), kind)
                os._exit(0)
            measure(f"generated, {kind}", Path(scratch), "paper.md")
