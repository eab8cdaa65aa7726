"""`setup` and `doctor`, with stand-ins for the agent CLIs on a PATH of their own."""

import pytest
from builder import GATES, GRAPH, Folder, Study

from proctor.files.documents import read_document

STAND_IN = """\
#!/bin/sh
case "$1" in
  --version) echo "tool 9.9.9";;
  auth|login) exit {login};;
  *) echo "$*" >> {calls}; echo '{says}';;
esac
"""
NO_CLIS = {"PATH": ""}
ANSWER = '{"type": "result", "result": "ready", "modelUsage": {"big-1": {}}}'


class Machine(Folder):
    def install(self, *names, login=0, says=ANSWER):
        for name in names:
            text = STAND_IN.format(login=login, calls=self / "calls", says=says)
            self.write(f"bin/{name}", text).chmod(0o755)
        return self

    @property
    def env(self):
        keys = ("CODEX_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY")
        places = {"PATH": "bin", "HOME": ".", "PROCTOR_CONFIG_DIR": "config"}
        return dict.fromkeys(keys, "") | {name: str(self / at) for name, at in places.items()}

    def run(self, *argv, **options):
        return self(*argv, env=self.env, **options)

    def roles(self, name="config/assignment.yaml"):
        roles = read_document(self / name, name).value["roles"]
        return {role: "/".join(choice.values()) for role, choice in roles.items()}


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path / "machine")


@pytest.mark.parametrize(
    ("ready", "logged_out", "worker", "reviewer"),
    [
        (["claude", "codex"], [], "claude", "codex"),
        (["claude"], [], "claude/opus", "claude/sonnet"),
        (["codex", "gemini"], ["claude"], "codex/gpt-6.2-sol", "codex/gpt-6-sol"),
        (["opencode", "ollama"], [], "opencode", "opencode"),
    ],
)
def test_setup_proposes_the_best_separation_among_those_with_a_login(
    machine, ready, logged_out, worker, reviewer
):
    machine.write("config/providers.yaml", "launcher: [env]")
    machine.install(*ready).install(*logged_out, login=1).run("setup", "--yes").expect(0)
    roles = machine.roles()
    assert (roles.pop("reviewer"), set(roles.values()), len(roles)) == (reviewer, {worker}, 5)
    assert not (machine / "calls").exists()


def test_setup_writes_nothing_unless_it_is_told_to(machine):
    machine.run("setup", "--yes").expect(2, "no agent CLI was found")
    machine.install("claude").run("setup").expect(2, "--yes")
    machine.run("setup", answers="q\n").expect(3)
    machine.run("setup", answers="").expect(3)
    assert not (machine / "config").exists()


def test_a_person_changes_roles_from_menus_and_the_old_file_is_kept(machine):
    machine.install("claude", "ollama").run("setup", "--yes").expect(0)
    before = machine.read("config/assignment.yaml")
    answers = ["reviewer", "2", "", "llama", "1", "ollama", "claude", "2", "high", "huh", ""]
    machine.run("setup", answers="\n".join(answers) + "\n").expect(0, "Separation `provider`")
    assert machine.roles()["reviewer"] == "ollama/llama"
    assert machine.roles()["retrieval"] == "claude/sonnet/high"
    assert machine.read("config/assignment.yaml.old") == before


def test_setup_here_assigns_the_studys_own_roles(machine):
    study = Study(machine / "study")
    study.write("roles/poet.md", "Write well.")
    study.create(GRAPH.replace("role: synthesis", "role: poet"))
    study.write("assignment.yaml", "roles: [broken")
    machine.install("claude", "codex").run("-C", "study", "setup", "--yes", "--here").expect(0)
    assert set(machine.roles("study/assignment.yaml")) == {"execution", "poet", "reviewer"}
    assert not (machine / "config").exists()


def test_models_are_unverified_until_each_has_answered_one_call(machine):
    machine.run("doctor").expect(1, "has no reviewer", "CANNOT be passed")
    machine.install("claude").run("setup", "--yes").expect(0)
    machine.run("doctor").expect(0, "model unverified", "version 9.9.9", "with a caveat")
    assert not (machine / "calls").exists()
    machine.run("doctor", "--probe-models").expect(0, "as big-1")
    assert len(machine.read("calls").splitlines()) == 2
    assert all(role["verified"] for role in machine.run("doctor", "--format", "json").json["roles"])
    machine.install("claude", says='{"type": "result", "is_error": true, "result": "No model"}')
    machine.run("doctor", "--probe-models").expect(1, "claude/opus failed", "No model")
    machine.run("doctor").expect(0, "model unverified")


def test_doctor_names_what_is_missing(machine):
    machine.install("claude", login=1).install("ollama")
    machine.write(
        "config/assignment.yaml",
        "roles: {reviewer: {provider: claude}, planning: {provider: codex}, "
        "execution: {provider: ollama, model: m}}",
    )
    found = machine.run("doctor", "--format", "json").expect(1)
    assert "claude auth login" in found.finding("provider-login")["fix"]
    assert "`codex` is not on PATH" in found.finding("provider-missing")["message"]
    assert "`write`" in found.finding("capability-missing")["message"]
    assert found.finding("role-unassigned")["severity"] == "warning"
    assert {gate["id"] for gate in found.json["gates"] if not gate["passable"]} >= {"claims"}


def test_r14_doctor_and_next_warn_before_anything_is_spent(tmp_path):
    study = Study(tmp_path / "study").create(gates=GATES.replace(": context", ": provider"))
    study("doctor", env=NO_CLIS).expect(0, "READY")
    study.staff(reviewer=("one", "m2"))
    found = study("doctor", "--format", "json", env=NO_CLIS).expect(1)
    assert "`paper` will be made by one/m1" in found.finding("separation-too-weak")["message"]
    assert found.json["gates"][1] == {"id": "claims", "passable": False, "separation": "model"}
    assert not study.calls()
    study.through("experiment")("next").expect(0, "at `claims`, a pass from one/m2 will not count")
    study.through("write").staff(reviewer=("one", "m2"), worker=("two", "m3"))
    study("doctor", env=NO_CLIS).expect(1, "`paper` was made by one/m1")
