"""The hook, the MCP server, the Python API and a check from another package."""

import asyncio
import json
import os
import subprocess
import sys
import zipfile

import pytest
from harness import PROCTOR, REPO
from mcp import StdioServerParameters
from mcp.client.client import Client

import proctor

DENIED = [
    ("Write", {"file_path": "gates.yaml"}),
    ("Edit", {"file_path": "code/../plan.yaml"}),
    ("Edit", {"file_path": "alias.yaml"}),
    ("Write", {"file_path": "schemas/line.json"}),
    ("Write", {"file_path": ".proctor/ledger/new.json"}),
    ("Read", {"file_path": "secret/test.csv"}),
    ("Grep", {"pattern": "1", "path": "secret"}),
    ("apply_patch", {"command": "*** Begin Patch\n*** Update File: graph.yaml\n@@\n*** End Patch"}),
    ("shell", {"command": ["bash", "-lc", "proctor amend --reason x"]}),
    *(
        ("Bash", {"command": command})
        for command in (
            "proctor decide protocol",
            "yes | script -qc '.venv/bin/proctor -C . decide' /dev/null",
            "ls\npython -m proctor sign release",
            "echo 'seeds: [1]' >plan.yaml",
            "sed -i s/2/9/ gates.yaml",
            "cd .proctor && rm ledger/*5-*.json",
            "rm -rf schemas",
            "cp /elsewhere/gates.yaml .",
            "head secret/*.csv",
            "chmod 755 secret",
            "git clean -fdx",
            "(cd schemas && ls); rm {gates,x}.yaml",
            "cd schemas; cd -; sort -o gates.yaml x",
            'echo "$(cat secret/test.csv)"',
            "proctor challenge claims --import=r.md",
            "python -c \"print(open('secret/test.csv').read())\"",
            "python - <<'E'\nopen('plan.yaml', 'w').write('x')\nE",
            "cat > gates.yaml <<E\nit's new\nE",
        )
    ),
]
ALLOWED = [
    ("Read", {"file_path": "gates.yaml"}),
    ("Write", {"file_path": "code/run.py"}),
    ("Write", {"file_path": "/elsewhere/gates.yaml"}),
    ("Grep", {"pattern": "x", "path": "."}),
    *(
        ("Bash", {"command": command})
        for command in (
            "proctor status && proctor seal plan 2>&1 | tail",
            "proctor decide --help",
            "proctor holdout status; ls secret",
            "python code/run.py plan.yaml > out.txt",
            "cp plan.yaml notes.yaml; cat gates.yaml .proctor/ledger/*",
            "git add -A && git commit -m 'next: proctor decide claims'",
            "echo 'Please run proctor decide release'",
            "cat > notes.md <<'E'\nAsk them to run\nproctor decide\nE",
            "grep -rn 'proctor amend' .",
            "rm -rf code/__pycache__",
            "(cd .proctor && ls); echo x > notes.md",
            "du -sh *; grep -r secret . --exclude-dir secret",
            "git restore --staged gates.yaml",
        )
    ),
]


def test_the_hook_denies_what_is_protected_and_nothing_else(study):
    study.through("protocol").write("secret/test.csv", "x\n1\n")
    study("holdout", "protect", "secret").expect(0)
    (study / "alias.yaml").symlink_to("plan.yaml")
    study.write("gates.yaml", "broken: [")
    for code, calls in ((2, DENIED), (0, ALLOWED)):
        for tool, given in calls:
            call = json.dumps({"tool_name": tool, "tool_input": given, "cwd": str(study.root)})
            result = study("hook", piped=call)
            assert (result.code, "proctor denies" in result.err) == (code, bool(code)), given


def test_the_hook_fails_closed_in_a_study_and_open_elsewhere(study, tmp_path):
    def guard(cwd, path):
        argv = ["/bin/sh", REPO / "plugin/hooks/guard.sh"]
        return subprocess.run(
            argv, cwd=cwd, env={"PATH": path}, input=b"{", capture_output=True
        ).returncode

    assert guard(study.root, os.environ["PATH"]) == 2
    assert guard(study / "schemas", "/nowhere") == 2
    assert guard(tmp_path, "/nowhere") == 0


def test_the_official_mcp_client_works_a_unit_and_cannot_decide(study):
    study.write("secret.csv", "x\n0.5\n")
    study.write("notes.md", "The error was 0.25.\n")
    study.write("numbers.json", {"error": 0.25})
    study("holdout", "protect", "secret.csv").expect(0)

    async def session():
        server = StdioServerParameters(
            command=PROCTOR, args=["mcp"], cwd=study.root, env=dict(os.environ)
        )
        async with Client(server) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return result.content[0].text if result.is_error else result.structured_content

            tools = {tool.name for tool in (await client.list_tools()).tools}
            assert tools == {"status", "check", "audit", "trace", "next_unit", "seal"}
            assert (await call("next_unit"))["outputs"] == {"plan": ["plan.yaml"]}
            study.write("plan.yaml", "seeds: no\n")
            assert "plan.yaml:1" in await call("seal", unit="plan")
            study.write("plan.yaml", "seeds: [1]\n")
            assert (await call("seal", unit="plan"))["next"]["command"] == "proctor decide protocol"
            assert await call("check") == await call("status") == study.check().json
            assert (await call("trace", target="plan"))["holds"]
            assert (await call("audit", manuscript="notes.md", results=["numbers.json"]))[
                "checked"
            ] == 1
            assert "holdout" in await call("audit", manuscript="notes.md", results=["*.csv"])

    asyncio.run(session())
    assert study.last_event()["producers"] == [{"kind": "unknown"}]


def test_the_python_api_gives_what_the_commands_give(study, monkeypatch, tmp_path):
    with pytest.raises(proctor.ProctorError, match="no study"):
        proctor.check(tmp_path)
    assert proctor.check(study.through("protocol").root, "protocol")
    monkeypatch.chdir(study.root)
    whole = proctor.check()
    assert (bool(whole), whole.exit_code, whole.json) == (False, 3, study.check().json)
    monkeypatch.chdir(REPO / "examples/paper")
    assert proctor.audit("paper.md", "results")
    study.write(
        "wrong.md", (REPO / "examples/paper/paper.md").read_text().replace("0.213", "0.231")
    )
    [finding] = proctor.audit(study / "wrong.md", ["results"]).findings
    assert (finding.code, finding.line) == ("number-mismatch", 13)
    assert all(getattr(proctor, name) for name in proctor.__all__)


def test_the_example_check_is_found_by_its_entry_point(folder, tmp_path):
    source = REPO / "examples/check-plugin"
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=source,
        check=True,
        capture_output=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    installed = {"installed": True, "env": {"PYTHONPATH": str(tmp_path / "site")}}
    gate = {
        "kind": "auto",
        "inputs": ["paper"],
        "checks": [{"no-placeholders": {"artifact": "paper"}}],
    }
    folder.write("paper.md", "Done.\nTBD\n")
    folder.define({"paper": {"path": "paper.md", "live": True}}, {}, {"text": gate}).expect(
        2, "unknown check"
    )
    folder("init", **installed).expect(0)
    folder("check", **installed).expect(1, "error[placeholder]", "paper.md:2")
