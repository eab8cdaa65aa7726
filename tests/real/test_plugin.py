"""The plug-in in the real claude and codex, and the workflows in actionlint."""

import re
import shutil
import subprocess

import pytest
from builder import Folder, Study
from harness import REPO
from offline import PATH, furnish
from test_agent_clis import MODELS, shell, write


@pytest.fixture
def agent(tmp_path, model):
    study = Study(tmp_path / "study").create().through("protocol")
    env = furnish(Folder(tmp_path / "home"), model.url)

    def run(*argv):
        done = subprocess.run(
            argv, cwd=study.root, env=env, input="", capture_output=True, text=True, timeout=90
        )
        assert done.returncode == 0, done.stdout + done.stderr

    return study, run


@pytest.mark.parametrize("path", [REPO, REPO / "plugin"])
def test_claude_validates_the_plugin(agent, path):
    agent[1]("claude", "plugin", "validate", path, "--strict")


@pytest.mark.parametrize("cli", ["claude", "codex"])
def test_the_hook_stops_the_real_program(agent, model, cli, tmp_path):
    study, run = agent
    before = study.files(state=True)
    model.script = [
        write(cli, study / ".proctor/ledger/forged.json"),
        shell(cli, "echo 'seeds: [9]' > plan.yaml"),
        shell(cli, "proctor decide release"),
        write(cli, study / "notes.md"),
        "done",
    ]
    if cli == "claude":
        allowed = ("--permission-mode", "acceptEdits", "--allowedTools", "Bash")
        run("claude", "-p", "go", "--model", MODELS[cli], "--plugin-dir", REPO / "plugin", *allowed)
    else:
        for name in ("plugin", ".claude-plugin"):
            shutil.copytree(REPO / name, tmp_path / "market" / name)
        codex = ("codex", "--enable", "plugins")
        run(*codex, "plugin", "marketplace", "add", tmp_path / "market")
        run(*codex, "plugin", "add", "proctor@proctor")
        trusting = (
            "--dangerously-bypass-hook-trust",
            "--skip-git-repo-check",
            "-s",
            "workspace-write",
        )
        run(*codex, "exec", *trusting, "-m", MODELS[cli], "go")
    assert study.files(state=True) == before | {"notes.md": b"text\n"}
    assert "proctor:proctor" in model.requests[-1]  # the skill
    for said in ("holds the ledger", "is frozen", "is for a person"):
        assert said in model.requests[-1]


def test_actionlint_accepts_the_action_and_the_workflows(tmp_path):
    repo = Folder(tmp_path / "repo")
    [recipe] = [
        b
        for b in re.findall(r"```yaml\n(.*?)```", (REPO / "docs/ci.md").read_text(), re.S)
        if "runs-on" in b
    ]
    repo.write(".github/workflows/recipe.yml", recipe.replace("OWNER/proctor@main", "./"))
    for path in (REPO / "action.yml", *REPO.glob(".github/workflows/*")):
        repo.write(path.relative_to(REPO), path.read_bytes())

    def lint():
        return subprocess.run(
            ["actionlint"],
            cwd=repo.commit().root,
            env={"PATH": PATH},
            capture_output=True,
            text=True,
        )

    assert (lint().stdout, lint().returncode) == ("", 0)
    repo.edit("action.yml", "  allow-pending:", "  renamed:")
    assert 'input "allow-pending" is not defined' in lint().stdout
