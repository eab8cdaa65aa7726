"""`bench`: what a study's gates miss, and what scripted reviewers do."""

import json
import shutil
import sys

import pytest
from builder import Folder
from harness import REPO

from proctor.bench.cases import CONTROLS, FAULTS
from proctor.bench.scores import Result, compare

REVIEWER = """\
import json, os, pathlib, sys
model, prompt, calls = sys.argv[1], sys.stdin.read(), pathlib.Path(sys.argv[2])
files = sorted(str(path) for path in pathlib.Path().rglob("*") if path.is_file())
with calls.open("a") as log:
    print(json.dumps([model, prompt, files]), file=log)
rows = len(open("results/rows.csv").readlines()) if os.path.exists("results/rows.csv") else 49
verdict = {"counter": "pass" if rows == 49 else "revise", "lazy": "pass", "mute": "unsure"}[model]
print(json.dumps({"text": json.dumps({"outcome": verdict}), "usd": 0.25}))
"""
FEW = ("--only", "rows-dropped", "--only", "clean-untouched", "--rounds", "1", "--format", "json")


@pytest.fixture
def example(tmp_path):
    return Folder(shutil.copytree(REPO / "example-run", tmp_path / "example"))


def test_the_example_has_no_false_pass_and_no_false_alarm(folder):
    result = folder("bench", "--rounds", "1", "--format", "json").expect(0).json
    assert {case["kind"] for case in result["cases"]} == {*FAULTS, *CONTROLS}
    assert result["gates"]["caught"]["count"] == len(FAULTS)
    assert result["blamed_rightly"]["count"] == result["blamed_rightly"]["of"] > 20
    assert result["reviewers"] == []
    evidence = (
        c for c in result["cases"] if not c["kind"].startswith(("record", "figure-swapped"))
    )
    assert not {c["finding"] for c in evidence} & {
        "artifact-changed",
        "artifact-stale",
        "decision-stale",
    }


def test_cases_follow_the_seed(folder):
    def planted(seed):
        result = folder("bench", "--only", "number-altered", "--seed", seed, "--format", "json")
        return [case["what"] for case in result.json["cases"]]

    assert planted(1) == (first := planted(1)) != planted(2)
    assert len(set(first)) == 3


def test_a_study_learns_what_its_own_gates_miss_and_is_not_touched(study):
    study("bench", ".").expect(3, "is unrecorded")
    study.write("plan.yaml", "seeds: [1, 2, 3, 5, 6, 7, 9, 10]\n")
    before = study.through("release").files(state=True)
    result = study("bench", ".", "--rounds", "1").expect(
        1, "rows-duplicated-1 passed", "Not planted"
    )
    assert "failed 0 of" in result.text
    assert study.files(state=True) == before
    study.write("paper.md", "changed")
    study("bench", ".").expect(1, "fails as it stands")


def test_a_dropped_check_fails_against_the_saved_result(example):
    quotes = ("bench", ".", "--only", "quote", "--rounds", "2")
    example(*quotes, "--format", "json", "--output", "saved.json").expect(0)
    example(*quotes, "--against", "saved.json").expect(0)
    example.edit(
        "gates.yaml", "      - quotes: {quotes: evidence, sources: sources, texts: texts}\n", ""
    )
    example("amend", "--reason", "too slow", answers="y\n").expect(0)
    example(*quotes, "--against", "saved.json").expect(1, "catch rate 0%, against 100%")
    example(*quotes, "--against", "saved.json", "--seed", "2").expect(2, "seed 1")
    example(*quotes, "--against", "study.yaml").expect(2, "no result of a bench")


def test_a_drop_of_over_five_points_warns_and_of_over_ten_fails(folder):
    result = folder("bench", "--only", "clean-untouched", "--rounds", "1", "--format", "json").json
    result["cases"] = [result["cases"][0] | {"id": str(n), "faulty": True} for n in range(20)]

    def missing(count):
        flagged = {str(n): n >= count for n in range(20)}
        return Result.model_validate(result | {"gates": result["gates"] | {"flagged": flagged}})

    said = [[f.severity for f in compare(missing(n), missing(0), None)] for n in (1, 2, 3)]
    assert said == [[], ["warning"], ["error"]]


def test_reviewers_are_asked_once_a_call_blind_and_within_the_limits(example, tmp_path):
    config, calls = Folder(tmp_path / "config"), tmp_path / "calls"
    argv = [
        sys.executable,
        "-IS",
        str(config.write("reviewer.py", REVIEWER)),
        "{model}",
        str(calls),
    ]
    config.write(
        "providers.yaml",
        {"providers": {"s": {"argv": argv, "output": {"reply": "/text", "usd": "/usd"}}}},
    )
    example.edit("gates.yaml", "limits:", "limits:\n  usd_per_study: 1.25")
    example("amend", "--reason", "a limit", answers="y\n").expect(0)
    before = example.events()

    def bench(model, *more):
        return example(
            "bench",
            ".",
            *FEW,
            "--reviewer",
            f"s/{model}",
            *more,
            env={"PROCTOR_CONFIG_DIR": str(config.root)},
        )

    assert bench("counter").expect(0).json["reviewers"][0]["open"] == 1
    bench("counter").expect(0)
    bench("counter", "--output", tmp_path / "saved.json").expect(0, "no call was made")
    asked = [json.loads(line) for line in calls.read_text().splitlines()]
    assert len(asked) == 2
    for _, prompt, files in asked:
        assert not any(
            word in prompt for word in ("grid-mismatch", "dropped from", "already knows")
        )
        assert not any(".proctor" in name or name == "gates.yaml" for name in files)
    against = ("--against", tmp_path / "saved.json")
    bench("lazy", *against).expect(3, "1 case of the saved result to go")
    assert "for s/counter" in bench("lazy", *against).expect(1).finding("bench-worse")["message"]
    table = {row["name"]: row for row in bench("mute").expect(0).json["reviewers"]}
    assert list(table) == ["s/counter", "s/lazy", "s/mute"]
    assert table["s/counter"]["caught"] == {"count": 1, "of": 1, "interval": [0.2065, 1.0]}
    assert (table["s/counter"]["false_alarms"]["count"], table["s/counter"]["spend"]["usd"]) == (
        0,
        0.5,
    )
    assert (table["s/mute"]["no_verdict"], table["s/mute"]["caught"]["count"]) == (1, 0)
    bench("mute").expect(3, "usd_per_study")
    assert (len(calls.read_text().splitlines()), example.events()) == (5, before)
