"""The example study, its demo, and tracing in it."""

import json
import runpy
import shutil
import sys

import jsonschema
import pytest
from builder import Folder
from harness import REPO, run


@pytest.fixture
def example(tmp_path):
    return Folder(shutil.copytree(REPO / "example-run", tmp_path / "example"))


def test_it_verifies_in_a_fresh_clone_and_every_screen_says_that_it_is_scripted(example, tmp_path):
    clone = example.commit().clone(tmp_path / "clone", "-c", "core.autocrlf=true")
    verdict = clone.check().expect(0).json
    assert (len(verdict["units"]) - 1, len(verdict["gates"])) == (12, 10)
    assert (verdict["ceiling"]["level"], verdict["brief"]["grade"]) == ("reproduced", "complete")
    for argv in (
        ["check"],
        ["status"],
        ["log"],
        ["next"],
        ["trace", "c1"],
        ["demo", "--scenario", "1"],
    ):
        clone(*argv).expect(0, "Scripted example")


def test_its_script_builds_it_again(example, tmp_path, thorough):
    def forked(study, argv, answers, variables):
        result = run(study, *argv, answers=answers, env=variables).expect(0)
        return result.out

    script = runpy.run_path(str(REPO / "scripts/build_example.py"))
    script["build"](tmp_path / "built", script["proctor"] if thorough else forked)
    built = Folder(tmp_path / "built")
    built.check().expect(0)
    stories = (
        [event["type"] for event in study("log", "--format", "json").json["events"]]
        for study in (built, example)
    )
    assert next(stories) == next(stories)
    for name in ("paper.md", "claims.yaml", "results/rows.csv", "protocol.json"):
        assert built.read(name) == example.read(name)
    assert not any(
        str(place).encode() in data
        for data in built.files(state=True).values()
        for place in (REPO, sys.prefix)
    )


def test_every_document_has_a_schema_with_descriptions_and_a_valid_example(example):
    for path in (example / "schemas").iterdir():
        schema = json.loads((REPO / "schemas" / path.name).read_text())
        jsonschema.validate(schema["examples"][0], schema)
        assert all("description" in rule for rule in schema["properties"].values())


def test_the_demo_catches_each_fault(tmp_path):
    assert run(tmp_path, "demo").expect(0).out.count("Caught") == 3
    run(tmp_path, "demo", "--scenario", "4").expect(1, "number-mismatch")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("target", ["c2", "paper.md:19", "paper.md:14", "estimates"])
def test_trace_goes_down_to_data_and_approvals_and_fails_on_a_broken_link(example, target):
    example("trace", target).expect(
        0, "experiment, by python3 code/run.py", "data (data/)", "approval protocol"
    )
    example.write("data/population.csv", "value\n1\n")
    example("trace", target).expect(1, "data (data/) [BROKEN: changed]")


def test_trace_shows_the_estimate_and_its_rows_and_a_wrong_number(example):
    example("trace", "c2").expect(0, "estimate clean =", "24 rows of results/rows.csv")
    example("trace", "c9").expect(2)
    example.edit("paper.md", "raises the RMSE by 0.0", "raises the RMSE by 0.9")
    example("trace", "paper.md:19").expect(1, "BROKEN: unsupported")


@pytest.mark.parametrize(("more", "grade"), [("", "minimal"), ("metric: rmse\n", "partial")])
def test_the_brief_is_graded(folder, more, grade):
    folder.write("study.yaml", f"question: Q\nresponsible: Ada\nworkflow: full\n{more}")
    folder("init").expect(0, "decide scope")
    folder("check", "--static").expect(0, "12 units, 10 gates")
    folder("check").expect(3, f"The brief is {grade}", "baseline")
