"""The packaged workflow from `init` to release, through the installed command."""

import csv
import statistics

import pytest
from builder import Study

PLAN = """\
hypothesis: The median is a better estimate of the centre than the mean, under heavy tails.
method: Draw 51 Cauchy values centred on 0, 200 times, and estimate the centre.
arms: [mean, median]
metric: median absolute error
direction: lower
seeds: [1, 2, 3, 4, 5]
stopping_rule: One run for each arm and seed.
"""
EXPERIMENT = """\
import csv, json, math, random, statistics
plan = dict(line.split(": ", 1) for line in open("plan.yaml"))
with open("results/rows.csv", "w", newline="") as file:
    rows = csv.writer(file)
    rows.writerow(["arm", "seed", "value"])
    for arm in ("mean", "median"):
        for seed in json.loads(plan["seeds"]):
            draw = random.Random(seed).random
            samples = ([math.tan(math.pi * (draw() - 0.5)) for _ in range(51)] for _ in range(200))
            rows.writerow([arm, seed, statistics.median(abs(getattr(statistics, arm)(s)) for s in samples)])
"""
WRITER = """
import csv, statistics
rows = list(csv.DictReader(open("results/rows.csv")))
value = statistics.mean(float(row["value"]) for row in rows if row["arm"] == "median")
draft = open("paper.md").read() if os.path.exists("paper.md") else f"The median arm has a mean value of {value:.3f}.\\n"
write("paper.md", draft + ("\\nThis holds for Cauchy noise only.\\n" if "Findings to repair" in prompt else ""))
"""


def test_from_init_to_release_with_a_revision_and_a_spent_budget(tmp_path, thorough):
    study, seen = Study(tmp_path / "study"), set()

    def proctor(*argv, answers=None):
        first = argv[0] not in seen  # starting the console script takes a second
        seen.add(argv[0])
        return study(
            *argv,
            answers=answers,
            screen=answers is not None,
            installed=first or thorough,
            env={"NO_COLOR": "1"},
        )

    proctor("init", answers="Is the median better under heavy tails?\nAda\n\n\ny\n").expect(0)
    study.staff()
    study.script("plan", f"write('plan.yaml', {PLAN!r})")
    study.script("implement", f"write('code/run.py', {EXPERIMENT!r})")
    study.script("write", WRITER)
    study.script("claims", "reply('revise', findings=[{'message': 'State the limits.'}])")

    proctor("next", "--execute").expect(0)
    proctor("next", "--execute").expect(3)
    proctor("decide", "--as", "Ada", answers="y\ny\nfine\n").expect(0, "froze `plan`")
    for _ in ("implement", "experiment", "write"):
        proctor("next", "--execute").expect(0)
    rows = list(csv.DictReader(study.read("results/rows.csv").splitlines()))
    value = statistics.mean(float(row["value"]) for row in rows if row["arm"] == "median")
    assert len(rows) == 10
    assert f"{value:.3f}" in study.read("paper.md")

    for _ in range(3):
        proctor("challenge", "claims").expect(1, "sent `write` back")
        proctor("next", "--execute").expect(0)
        assert "State the limits." in study.prompt("write")
    proctor("challenge", "claims").expect(1, "spent its budget")
    study.script("claims", "reply('pass')")
    proctor("challenge", "claims").expect(1, "blocked")
    assert study.calls().count("claims") == 4

    proctor(
        "amend", "--reopen", "claims", "--reason", "the limits are stated", answers="y\n"
    ).expect(0)
    proctor("challenge", "claims").expect(0)
    proctor("check").expect(3)
    proctor("decide", "release", "--outcome", "release", answers="y\n\n").expect(
        0, "4 attempts", "reopened"
    )
    proctor("check").expect(0, "PASS", "the limits are stated", "does not judge")
    study.commit().clone(tmp_path / "clone").check().expect(0)


@pytest.fixture
def planned(tmp_path):
    study = Study(tmp_path / "study")
    study.write("study.yaml", "question: Q\nresponsible: Ada\n")
    study("init").expect(0)
    study.write("plan.yaml", PLAN)
    study("seal", "plan").expect(0)
    study("decide", "protocol", answers="y\ny\n\n").expect(0)
    return study


def carried_out(study, row):
    study.write(
        "code/run.py",
        "import time\nrows = open('results/rows.csv', 'w')\nrows.write('arm,seed,value\\n')\n"
        f"for arm in ('mean', 'median'):\n for seed in range(1, 6): rows.write({row})",
    )
    study("seal", "implement").expect(0)
    study("next", "--execute").expect(0)
    study.write("paper.md", "It ran.\n")
    study("seal", "write")
    return study


@pytest.mark.parametrize(
    ("last", "code", "said"),
    [
        ("''", 1, "no row"),
        ("'median,4,1\\n'", 1, "no row"),
        ("'median,5,\\n'", 3, "lacks an outcome"),
    ],
)
def test_the_rows_are_held_against_the_plan(planned, last, code, said):
    row = f"{last} if (arm, seed) == ('median', 5) else f'{{arm}},{{seed}},1\\n'"
    found = carried_out(planned, row).check().expect(code).finding("grid-mismatch")
    assert said in found["message"]
    assert "arm=median, seed=5" in found["message"]


def test_a_reproduction_that_differed_is_a_warning_though_no_gate_asks_for_one(planned):
    study = carried_out(planned, "f'{arm},{seed},{time.time_ns() % 10**9}\\n'")
    assert not study.check().expect(3).findings("not-reproduced")
    study("reproduce", "experiment").expect(1)
    assert study.check().expect(3).finding("not-reproduced")["severity"] == "warning"
