"""The scripted provider of the example study. It plays every role, and is no model."""

import csv
import json
import os
import shutil
from pathlib import Path
from statistics import NormalDist, fmean

PREPARED = Path(__file__).with_name("example")
COPIES = {
    "search": ["sources.yaml", "sources"],
    "evidence": ["evidence.yaml"],
    "hypotheses": ["hypotheses.yaml"],
    "design": ["design.yaml"],
    "protocol": ["protocol.json"],
    "implement": ["code", "environment.txt"],
    "verification": ["verification.yaml"],
    "figures": ["figures.yaml"],
}
PAPER = """\
# Trimming protects the mean, and it is not free

This is proctor's scripted example. Its sources are notes that were written for it.

## Method

A single outlier can move a mean by any amount [@outliers], but trimming discards information
[@efficiency]. We draw samples of 25 values, with and without outliers, and use 12 seeds.

## Results

| Noise | Untrimmed RMSE | Trimmed RMSE |
|---|---|---|
{table}

{helps}

{costs}
That refutes our second hypothesis. Figure 1 shows both differences.

![Trimmed less untrimmed RMSE, with its interval.](figures/differences.svg)

## Limitations

One population, one sample size and one kind of outlier were tried.
"""


def estimates() -> dict[str, dict[str, float]]:
    return {
        e["id"]: e for e in json.loads(Path("analysis/estimates.json").read_text())["comparisons"]
    }


def write_data() -> None:
    values = (NormalDist().inv_cdf((rank + 0.5) / 400) for rank in range(400))
    Path("data/population.csv").write_text("value\n" + "".join(f"{v:.4f}\n" for v in values))


def draw() -> None:
    parts = ['<line x1="420" x2="420" y1="10" y2="90" stroke="gray"/>']
    parts.append('<text x="416" y="108">0</text><text x="40" y="108">-0.5</text>')
    for y, (name, found) in zip((35, 70), estimates().items(), strict=True):
        low, mid, high = (
            round(420 + 730 * found[key]) for key in ("ci_low", "estimate", "ci_high")
        )
        parts.append(f'<line x1="{low}" x2="{high}" y1="{y}" y2="{y}" stroke="black"/>')
        parts.append(
            f'<circle cx="{mid}" cy="{y}" r="2"/><text x="{high + 8}" y="{y + 4}">{name}</text>'
        )
    head = '<svg xmlns="http://www.w3.org/2000/svg" width="520" height="115" font-size="13">'
    Path("figures/differences.svg").write_text("\n".join([head, *parts, "</svg>\n"]))


def write_paper() -> None:
    rows, found = (
        list(csv.DictReader(Path("results/rows.csv").read_text().splitlines())),
        estimates(),
    )

    def mean(noise: str, arm: str) -> str:
        return (
            f"{fmean(float(r['rmse']) for r in rows if (r['noise'], r['arm']) == (noise, arm)):.3f}"
        )

    def sentence(noise: str, verb: str) -> str:
        size, low, high = (found[noise][key] for key in ("estimate", "ci_low", "ci_high"))
        return (
            f"Under {noise} noise, trimming {verb} the RMSE by {abs(size):.3f} (95% CI of the "
            f"difference [{low:.3f}, {high:.3f}])."
        )

    table = "\n".join(
        f"| {n.title()} | {mean(n, 'untrimmed')} | {mean(n, 'trimmed')} |" for n in found
    )
    helps, costs = sentence("contaminated", "lowers"), sentence("clean", "raises")
    Path("paper.md").write_text(PAPER.format(table=table, helps=helps, costs=costs))
    Path("claims.yaml").write_text(
        "claims:\n"
        f"  - id: c1\n    text: {helps}\n    level: reproduced\n    comparisons: "
        f"{{contaminated: better}}\n"
        f"  - id: c2\n    text: {costs}\n    level: reproduced\n    comparisons: {{clean: worse}}\n"
        "  - id: c3\n    text: A single outlier can move a mean by any amount\n"
        "    level: descriptive\n    evidence: [e1]\n"
    )


if unit := os.environ.get("PROCTOR_UNIT"):
    for name in COPIES.get(unit, []):
        if (PREPARED / name).is_dir():
            shutil.copytree(PREPARED / name, name, dirs_exist_ok=True, copy_function=shutil.copy)
        else:
            shutil.copy(PREPARED / name, name)
    if step := {"implement": write_data, "figures": draw, "write": write_paper}.get(unit):
        step()
else:
    print(json.dumps({"outcome": "pass", "findings": [{"message": "Scripted: nobody read this."}]}))
