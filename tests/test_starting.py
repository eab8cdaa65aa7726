"""`init` in its three forms, and the command line around every command."""

import re
import shlex

import pytest
from harness import run


def test_the_wizard_previews_and_then_writes(folder):
    answers = "\nDoes ridge: beat OLS?\n\nlower error\n\n"
    for ending in ("n\n", "s\n", ""):
        folder("init", answers=answers + ending).expect(3, "graph.yaml", "nothing was")
        assert not list(folder.root.iterdir())
    folder("init", answers=answers + "y\n").expect(0)
    folder("status").expect(0, "Does ridge: beat OLS?")
    assert "responsible: Tester" in folder.read("study.yaml")


def test_without_a_terminal_init_needs_a_valid_brief(folder):
    folder("init").expect(2, "--from")
    folder("init", "--from", "absent.yaml").expect(2, "absent.yaml")
    folder.write("brief.yaml", "question: Q\nresponsible: Ada\nscope: {in: [a], outt: [b]}\n")
    folder("init", "--from", "brief.yaml").expect(2, "brief.yaml:3", "`out`")
    assert list(folder.files(state=True)) == ["brief.yaml"]


@pytest.mark.parametrize(
    "results",
    [
        ["runs"],
        ["./runs/"],
        ["runs/*/m.json"],
        ["runs/a[1]/m.json", "runs/b"],
        ["**/*.json"],
        ["."],
    ],
)
def test_adopt_seals_the_results_and_leaves_the_paper_live(folder, results):
    for name in ("runs/a[1]/m.json", "runs/b/m.json"):
        folder.write(name, {"loss": 0.5})
    folder.write("paper.md", "The loss fell.")
    folder.write("src/train.py", "x = 1")
    options = [word for path in results for word in ("--results", path)]
    folder(
        "init", "--adopt", "--paper", "paper.md", *options, "--code", "src", "--as", "Ada"
    ).expect(0, "2 files")
    folder.write("paper.md", "The loss fell, as we hoped.")
    folder.check().expect(0)
    folder.write("runs/a[1]/m.json", {"loss": 0.4})
    assert folder.check().expect(1).finding("artifact-changed")["file"] == "runs/a[1]/m.json"
    folder("seal", "results", "--reason", "ran it again").expect(0)
    assert "ran it again" in folder.check().expect(0).finding("sealed-again")["message"]
    (folder / "paper.md").unlink()
    folder.check("--allow-pending").expect(1, "artifact-missing")


@pytest.mark.parametrize(
    ("paper", "results"),
    [("nope.md", "r.csv"), ("p.md", "*.json"), ("p.md", "../r.csv"), ("p.md", "p.md")],
)
def test_adopt_writes_nothing_when_a_path_is_wrong(folder, paper, results):
    folder.write("p.md", "Text")
    folder.write("r.csv", "a\n1\n")
    folder("init", "--adopt", "--paper", paper, "--results", results).expect(2)
    assert sorted(path.name for path in folder.root.iterdir()) == ["p.md", "r.csv"]


def test_commands_find_the_study_and_the_next_one_works_from_there(study, tmp_path):
    run(study / "schemas", "check").expect(3)
    run(tmp_path, "check").expect(2, "no study")
    run(tmp_path, "check", "-C", "nowhere").expect(2, "no such folder")
    run(tmp_path, "check", "-C", "study").expect(3)
    pasted = run(tmp_path, "-C", "study", "status").expect(0).out.splitlines()[-1]
    run(tmp_path, *shlex.split(pasted)[1:]).expect(0, "sealed `plan`")
    study("check", "claim").expect(2, "Did you mean `claims`?")


def test_json_is_alone_on_stdout_with_the_promised_keys(study):
    study.through("plan").write("plan.yaml", "seeds: [x]\n")
    verdict = study.check().expect(1).json
    assert (verdict["format"], verdict["status"]) == (1, "fail")
    assert verdict["findings"][1].keys() >= {
        "code",
        "severity",
        "message",
        "fix",
        "gate",
        "unit",
        "file",
        "line",
    }
    assert verdict == study("status", "--format", "json").expect(0).json


def test_a_terminal_gets_colour_within_80_columns_and_a_pipe_gets_neither(released):
    released.edit("code/run.py", "/ 4", "/ 5")
    for argv in (["status"], ["check"], ["--help"], ["init", "--help"]):
        shown = released(*argv, answers="", screen=True, installed=True).out
        assert re.search(r"\x1b\[[\d;]*3\dm", shown)
        assert max(map(len, re.sub(r"\x1b\[[\d;]*m", "", shown).splitlines())) <= 80
        assert "\x1b" not in released(*argv).out
    plain = released("status", answers="", screen=True, env={"NO_COLOR": "1"}).out
    assert not re.search(r"\x1b\[[\d;]*3\dm", plain)


def test_completion_offers_the_studys_own_names(study):
    env = {
        "_PROCTOR_COMPLETE": "complete_bash",
        "COMP_WORDS": "proctor check cl",
        "COMP_CWORD": "2",
    }
    assert study(env=env, installed=True).out.split() == ["claims"]


def test_the_log_tells_the_history_in_plain_words(released):
    released("log").expect(
        0, "Ada passed `protocol`, which froze `plan`", "the reviewer two/m2 passed `claims`"
    )
    review = released("log", "--format", "json").json["events"][-2]
    released("log", review["id"][:8]).expect(0, "Role: reviewer", '{"outcome": "pass"}')
    released("log", "ffffffff").expect(2)


def test_a_check_can_be_added_by_entry_point_and_its_crash_is_no_verdict(folder, tmp_path):
    folder.write("../plug/extra-1.dist-info/METADATA", "Name: extra\nVersion: 1\n")
    folder.write(
        "../plug/extra-1.dist-info/entry_points.txt", "[proctor.checks]\nshort = extra:CHECK\n"
    )
    folder.write(
        "../plug/extra.py",
        """
from proctor.checks.base import Check
from proctor.contract.gates import CheckOptions
from proctor.findings import Finding
class Options(CheckOptions):
    artifact: str
    def artifacts(self):
        return [self.artifact]
def run(options, evidence):
    for name, path in evidence.files(options.artifact).items():
        if int(open(path).read()) > 5:
            yield Finding("too-long", "too long", file=name)
CHECK = Check(Options, run)
""",
    )
    plugged = {"env": {"PYTHONPATH": str(tmp_path / "plug")}, "installed": True}
    folder.write("a.txt", "6")
    gates = {
        "all": {"kind": "auto", "inputs": ["data"], "checks": [{"short": {"artifact": "data"}}]}
    }
    folder.define({"data": {"path": "a.txt", "live": True}}, {}, gates).expect(2, "unknown check")
    folder("init", **plugged).expect(0)
    folder("check", **plugged).expect(1, "too-long")
    folder.write("a.txt", "six")
    with pytest.raises(AssertionError, match="ValueError: invalid literal"):  # the log of exit 70
        folder("check", **plugged)
