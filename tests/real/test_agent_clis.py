"""The real programs, through proctor and its packaged providers.yaml."""

import json
import signal

import psutil
import pytest
from builder import GATES, GRAPH, Folder, Study, wait_until
from harness import PACKAGED
from model_server import HANG
from offline import KEY, furnish

MODELS = {
    "claude": "claude-sonnet-5",
    "codex": "gpt-6-sol",
    "gemini": "gemini-3.8-flash",
    "qwen": "qwen3-coder-plus",
    "opencode": "scripted/m",
}
EFFORT = ("claude", "codex", "opencode")
each = pytest.mark.parametrize("cli", MODELS)


def write(cli, path):
    if cli == "codex":
        patch = f"*** Begin Patch\n*** Add File: {path}\n+text\n*** End Patch"
        return "exec", f"text(await tools.apply_patch({json.dumps(patch)}))"
    tool = {"claude": "Write", "opencode": "write"}.get(cli, "write_file")
    return tool, {"filePath" if cli == "opencode" else "file_path": str(path), "content": "text\n"}


def shell(cli, command):
    if cli == "codex":
        return "exec", f"text(await tools.exec_command({json.dumps({'cmd': command})}))"
    tool = {"claude": "Bash", "opencode": "bash"}.get(cli, "run_shell_command")
    return tool, {"command": command, "description": "a command"}


class Lab(Study):
    def create(self, timeout=45, graph=GRAPH):
        return super().create(graph, f"{GATES}limits: {{provider_timeout: {timeout}}}\n")

    def assign(self, cli, url):
        self.env = furnish(Folder(self.root.parent / "home"), url)
        (self / "providers.yaml").unlink()
        choice = {"provider": cli, "model": MODELS[cli], "effort": "low" if cli in EFFORT else None}
        self.write("assignment.yaml", {"roles": {"synthesis": choice, "reviewer": choice}})
        return self

    def real(self, *argv):
        return self(*argv, env=self.env)

    def codes(self):
        return [finding["code"] for finding in self.last_event()["findings"]]

    def survivors(self):
        alive = (p for p in psutil.process_iter(["environ", "status"]) if p.info["environ"])
        return [p for p in alive if p.info["environ"].get("HOME") == self.env["HOME"]]


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path / "study")


def in_workspace(model, lab, script, *argv):
    """Some tools want absolute paths, so the script is written once the workspace exists."""
    temporary = Folder(lab.root.parent / "temporary").root
    model.script = lambda: script(next(temporary.glob("proctor-*/work")))
    return lab(*argv, env=lab.env | {"TMPDIR": str(temporary)}, installed=True)


@each
def test_it_does_a_unit_with_its_edit_tool_and_its_shell(lab, model, cli):
    lab.create().through("experiment").assign(cli, model.url)

    def script(work):
        command = "python3 -c 'print(6 * 7)' >> paper.md"
        return [write(cli, work / "paper.md"), shell(cli, command), "Done."]

    in_workspace(model, lab, script, "next", "--execute").expect(0, "accepted")
    assert lab.read("paper.md") == "text\n42\n"
    assert "Your task: the unit `write`" in model.requests[-1]
    usage = lab.last_event()["run"]["usage"]
    assert [usage[f"{kind}_tokens"] for kind in ("input", "cached", "output")] == [3000, 600, 150]
    assert usage.get("models", []) == ([] if cli in ("codex", "opencode") else [MODELS[cli]])
    assert (usage["usd"] > 0) if cli == "claude" else "usd" not in usage
    assert not any(KEY.encode() in data for data in lab.files(state=True).values())
    assert not lab.survivors()


@each
def test_as_a_reviewer_it_gives_a_verdict_and_cannot_write(lab, model, cli):
    files = ["paper.md", "CLAUDE.md", "AGENTS.md", "GEMINI.md", "QWEN.md"]
    lab.create(graph=GRAPH.replace("paper.md", json.dumps(files)))
    lab.script("write", f"for name in {files}: write(name, 'PLANTED_CONTEXT')")
    lab.through("write").assign(cli, model.url)
    written = set()

    def script(work):
        written.update(path.name for path in work.glob("by-*"))
        tries = [write(cli, work / "by-tool"), shell(cli, "touch by-shell")]
        return [*tries, 'I read it.\n```json\n{"outcome": "pass"}\n```']

    in_workspace(model, lab, script, "challenge", "claims").expect(0, "passed `claims`")
    assert len(model.requests) >= 3
    assert not written
    assert ("PLANTED_CONTEXT" in "".join(model.requests)) == (cli == "gemini")  # as `allows` says
    assert lab.check().state("claims") == "pass"


@each
def test_a_401_is_a_login_failure(lab, model, cli):
    lab.create().through("write").assign(cli, model.url)
    lab.write("providers.yaml", "providers: {claude: {env: {CLAUDE_CODE_MAX_RETRIES: 0}}}")
    model.script = [401]
    lab.real("challenge", "claims").expect(1, PACKAGED[cli]["login"]["fix"])
    assert lab.codes() == ["provider-login"]
    assert lab.check().json["gates"][1]["spent"] == 0


@each
def test_prose_is_no_verdict(lab, model, cli):
    lab.create().through("write").assign(cli, model.url)
    model.script = ["It all looks fine to me, so I pass it."]
    lab.real("challenge", "claims").expect(1)
    assert lab.codes() == ["reply-malformed"]
    assert lab.check().state("claims") == "awaiting"


@each
def test_a_hang_times_out_and_leaves_nothing_alive(lab, model, cli):
    lab.create(timeout=15).through("experiment")
    lab.assign(cli, model.url)
    model.script = [HANG]
    lab.real("next", "--execute").expect(1, "timed out")
    assert lab.codes() == ["process-timeout"]
    assert model.requests
    assert not lab.survivors()


@pytest.mark.parametrize("cli", ["claude", "gemini"])
def test_sigterm_ends_the_commands_that_it_started(lab, model, cli):
    lab.create().through("experiment").assign(cli, model.url)
    model.script = [shell(cli, "python3 -c 'import time; time.sleep(600)'")]
    process = lab.start("next", "--execute", env=lab.env)
    wait_until(lambda: any(p.name().startswith("python") for p in lab.survivors()))
    psutil.Process(process.pid).send_signal(signal.SIGTERM)
    process.wait().expect(130, "recorded")
    assert not lab.survivors()


@pytest.mark.parametrize("cli", ["claude", "codex"])
def test_a_429_is_a_rate_limit(lab, model, cli):
    lab.create().through("experiment").assign(cli, model.url)
    lab.write("providers.yaml", "providers: {claude: {env: {CLAUDE_CODE_MAX_RETRIES: 0}}}")
    model.script = [429]
    lab.real("next", "--execute").expect(1)
    assert lab.codes() == ["provider-rate-limit"]


@pytest.mark.parametrize("cli", ["claude", "codex"])
def test_without_its_write_form_it_is_denied(lab, model, cli):
    lab.create().through("experiment").assign(cli, model.url)
    args = {"claude": ["--permission-mode", "dontAsk"], "codex": ["-s", "read-only"]}[cli]
    lab.write("providers.yaml", {"providers": {cli: {"write": {"args": args}}}})
    in_workspace(
        model, lab, lambda work: [write(cli, work / "paper.md"), "Done."], "next", "--execute"
    ).expect(1)
    assert lab.codes() == ["provider-denied", "output-missing"]


def test_setup_and_doctor_find_the_versions_that_providers_yaml_names(lab, model):
    lab.create().assign("claude", model.url)
    lab.real("setup", "--yes", "--here").expect(0, "Separation `provider`")
    found = lab.real("doctor", "--probe-models", "--format", "json").expect(0).json
    versions = {provider["id"]: provider["version"] for provider in found["providers"]}
    assert versions == {name: entry.get("verified") for name, entry in PACKAGED.items()}
    assert all(role["verified"] for role in found["roles"])
