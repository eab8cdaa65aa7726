"""What CI systems read, held against programs that read it."""

import json
import os
import shutil
import site
import subprocess
import sys

import pytest
from builder import Folder
from harness import PROCTOR, REPO
from junitparser import Error, Failure, JUnitXml, Skipped
from markdown_it import MarkdownIt
from ruamel.yaml import YAML
from sarif.loader import load_sarif_file

HOSTILE = "a,b:%0A <img src=x> [l](u) @ada | \x1b[31m\n::error::x.txt"


@pytest.fixture
def nested(tmp_path):
    """A failing study, in a subfolder of its repository."""
    study = Folder(shutil.copytree(REPO / "examples/paper", tmp_path / "repo/my study"))
    Folder(tmp_path / "repo").git("init", "-q")
    study("init", "--adopt", "--paper", "paper.md", "--results", "results").expect(0)
    study.edit("paper.md", "0.213", "0.231")
    return study


@pytest.mark.parametrize("command", [("check",), ("audit", "paper.md", "--results", "results")])
def test_each_format_places_the_wrong_number(nested, command, tmp_path):
    def written(format_):
        nested(*command, "--format", format_, "--output", tmp_path / "out/report").expect(1, "FAIL")
        assert (tmp_path / "out/report").read_text() == nested(*command, "--format", format_).out
        return tmp_path / "out/report"

    records = load_sarif_file(str(written("sarif"))).get_records()
    errors = [(r["Code"], r["Location"], r["Line"]) for r in records if r["Severity"] == "error"]
    assert errors == [("number-mismatch", "my%20study/paper.md", 13)]
    [suite] = JUnitXml.fromfile(str(written("junit")))
    [[failure]] = [case.result for case in suite if not case.is_passed]
    assert isinstance(failure, Failure)
    assert "0.231 is printed" in failure.message
    assert (
        written("github").read_text().startswith("::error file=my study/paper.md,line=13,col=28,")
    )
    assert (
        "| error `number-mismatch` | my study/paper.md:13:28 |" in written("markdown").read_text()
    )
    for format_ in ("text", "json", "sarif", "junit", "github", "markdown", "text"):
        nested(*command, "--format", format_, "--output", "again").expect(1)
    for own in ("paper.md", "results/errors.csv", "results/new.json", ".gitattributes"):
        before = nested.files()
        nested(*command, "--output", own).expect(2, "Write it elsewhere")
        assert nested.files() == before
    nested.edit("paper.md", "0.231", "0.213")
    clean = json.loads(nested(*command, "--format", "sarif").expect(0).out)
    assert all(result["level"] != "error" for result in clean["runs"][0]["results"])


def test_unfinished_work_and_broken_rules_never_look_passed(study):
    def results():
        [suite] = JUnitXml.fromstring(study("check", "--format", "junit").out.encode())
        return {case.name: [type(result) for result in case.result] for case in suite}

    assert results() == {
        "the record": [],
        **{f"gate {g}": [Skipped] for g in ("protocol", "claims", "release")},
    }
    study.edit("gates.yaml", "kind: human", "kind: humane")
    assert results() == {"the configuration": [Error]}
    study("check", "--format", "sarif", "--output", "plan.yaml").expect(2, "did not write")
    assert (
        study("check", "--format", "github")
        .expect(2)
        .out.startswith("::error file=gates.yaml,line=4")
    )


def test_a_hostile_name_stays_text(folder):
    folder.write(f"data/{HOSTILE}", "1")
    folder.holding({"path": "data"})("seal", "collect").expect(0)
    folder.write(f"data/{HOSTILE}", "2")
    annotation, _gate, closing = folder("check", "--format", "github").out.splitlines()
    assert annotation.startswith("::error file=data/a%2Cb%3A%250A ")
    assert "\x1b" not in annotation + closing
    page = MarkdownIt("gfm-like", {"linkify": False}).render(
        folder("check", "--format", "markdown").out
    )
    assert "&lt;img src=x&gt; [l](u)" in page
    assert not any(mark in page for mark in ("<img", "<a ", "@ada"))
    assert JUnitXml.fromstring(folder("check", "--format", "junit").out.encode()).failures == 2


def test_the_actions_script_gives_annotations_a_summary_and_the_exit_code(nested, tmp_path, ada):
    step = YAML(typ="safe").load(REPO / "action.yml")["runs"]["steps"][-1]

    def act(**inputs):
        files = {name: str(tmp_path / name) for name in ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT")}
        env = (
            dict.fromkeys(step["env"], "")
            | files
            | {"PROCTOR": PROCTOR, "RUNNER_TEMP": str(tmp_path)}
        )
        env |= {"DIRECTORY": "my study", **inputs}
        argv = ["bash", "-eo", "pipefail", "-c", step["run"]]
        return subprocess.run(
            argv, cwd=nested.root.parent, env=os.environ | env, capture_output=True, text=True
        )

    failed = act(SARIF="out.sarif")
    assert (failed.returncode, failed.stdout[:31]) == (1, "::error file=my study/paper.md,")
    assert "FAIL" in (tmp_path / "GITHUB_STEP_SUMMARY").read_text()
    assert (tmp_path / "GITHUB_OUTPUT").read_text() == "exit-code=1\n"
    assert load_sarif_file(str(tmp_path / "repo/out.sarif")).get_result_count()
    nested.edit("paper.md", "0.231", "0.213")
    assert act().returncode == 0
    assert "signature-untrusted" in act(SIGNERS=ada.signers.read_text()).stdout


def test_pre_commit_runs_the_hook(folder, tmp_path):
    hooks = Folder(tmp_path / "hooks")
    for name in subprocess.check_output(
        ["git", "ls-files", "-co", "--exclude-standard"], cwd=REPO, text=True
    ).splitlines():
        if not name.startswith(("tests/", "docs/")) and (REPO / name).is_file():
            hooks.write(name, (REPO / name).read_bytes())
    folder.write("data.txt", "1")
    folder.holding({"path": "data.txt"})("seal", "collect").expect(0)
    folder.commit().git("rm", "-q", "data.txt")  # a commit that only deletes
    offline = {  # the hook's environment borrows this one's packages
        "PYTHONPATH": site.getsitepackages()[0],
        "PIP_NO_INDEX": "1",
        "PIP_NO_BUILD_ISOLATION": "0",
        "PIP_COMPILE": "0",
        "PRE_COMMIT_HOME": str(tmp_path / "home"),
        "VIRTUALENV_OVERRIDE_APP_DATA": str(tmp_path / "data"),
        "VIRTUALENV_NO_PERIODIC_UPDATE": "1",
    }
    argv = [sys.executable, "-m", "pre_commit", "try-repo", hooks.commit().root, "proctor-check"]
    done = subprocess.run(
        argv, cwd=folder.root, env=os.environ | offline, capture_output=True, text=True
    )
    assert (done.returncode, "error[artifact-missing]" in done.stdout) == (1, True), done.stdout
