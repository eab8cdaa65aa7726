"""Running units, reviews, decisions, budgets and amendments."""

import os
import signal

import psutil
import pytest
from builder import GATES, GRAPH, YES, Study, wait_until


def test_the_workspace_holds_only_the_declared_inputs(study):
    study.through("experiment").write("notes.txt", "private")
    study.script(
        "write",
        "write(scripts / 'seen', json.dumps([os.getcwd(), sorted(str(p) for p in Path().rglob('*.*'))]))\nwrite('paper.md', 'Text')\nwrite('stray.txt', 'x')",
    )
    before = study.files(state=True)
    study("next").expect(0, "argv", "agent.py", "results/rows.csv", "paper.md", "Role: synthesis")
    assert study.files(state=True) == before
    study("next", "--execute").expect(0)
    assert '["plan.yaml", "results/rows.csv"]' in study.scripts.read("seen")
    assert str(study.root) not in study.scripts.read("seen")
    assert not (study / "stray.txt").exists()


def test_a_prompt_tells_the_coder_how_the_code_will_be_run_and_what_went_wrong(study):
    study.through("protocol").script("implement", "write('run.py', 'x')")
    study("next", "--execute").expect(1)
    study.script("implement", "write('code/run.py', 'raise SystemExit(\"no data\")')")
    study("next", "--execute").expect(0)
    for words in ("python3 code/run.py", '"required": ["seed", "score"]', "wrote nothing to"):
        assert words in study.prompt("implement")
    study("next", "--execute").expect(1, "exited with 1: no data")
    assert study.next().startswith("proctor next --execute --unit implement --again")
    study("next", "--unit", "implement").expect(
        0, "when `experiment` ran it, python3 exited with 1: no data"
    )
    study("log", study.events()[-1].name[9:17]).expect(0, "Error output", "no data")


def test_gates_and_by_hand_units_are_in_the_way(study):
    study("next", "--execute").expect(3, "by hand")
    study.through("plan")("next", "--execute").expect(3, "decide")
    study("next", "--execute", "--unit", "implement").expect(3, "gate `protocol`")
    study.write("code/run.py", "x = 1")
    study("seal", "implement").expect(3, "gate `protocol`")
    study("challenge", "claims").expect(3)
    study("challenge", "protocol").expect(2, "proctor decide protocol")
    study.check().expect(3)
    study.check("--allow-pending").expect(0)
    assert not study.calls()


def test_a_current_unit_runs_again_only_with_a_reason(released):
    released("next", "--execute").expect(3)
    released("next", "--execute", "--unit", "experiment").expect(2, "--again")
    released("next", "--execute", "--unit", "experiment", "--again").expect(2, "--reason")


def test_the_studys_venv_leads_the_path_of_a_run_unit(study):
    study.through("implement").write(
        ".venv/bin/python3", "#!/bin/sh\nprintf 'seed,score\\n7,7\\n' > results/rows.csv\n"
    ).chmod(0o755)
    study("next", "--execute").expect(0)
    assert "7,7" in study.read("results/rows.csv")


def test_a_large_input_is_verified_by_either_digest(folder):
    data = os.urandom(3 << 20)
    folder.write("big.bin", data)
    folder.holding({"path": "big.bin"})("seal", "collect").expect(0)
    assert "blake3" in folder.last_event()["outputs"]["data"]
    folder("status").expect(0, "PASS")
    times = (folder / "big.bin").stat()
    for options in ([], ["--sha256"]):
        folder.write("big.bin", data)
        folder.check(*options).expect(0)
        os.utime(
            folder.write("big.bin", data[:-1] + bytes([data[-1] ^ 1])),
            ns=(times.st_atime_ns, times.st_mtime_ns),
        )
        folder.check(*options).expect(1)
    folder("status").expect(0, "FAIL")


HANG = """
import subprocess, time
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"], start_new_session=True)
write(scripts / "pids.part", f"{os.getpid()} {child.pid}")
os.rename(scripts / "pids.part", scripts / "pids")
time.sleep(120)
"""


@pytest.mark.parametrize(("stop", "code"), [(None, 1), (signal.SIGINT, 130), (signal.SIGTERM, 130)])
def test_a_stopped_attempt_is_recorded_and_leaves_no_process(tmp_path, stop, code):
    graph = GRAPH if stop else GRAPH.replace("produces: [code]", "produces: [code], timeout: 2s")
    study = Study(tmp_path / "study").create(graph).through("protocol")
    study.script("implement", HANG)
    running = study.start("next", "--execute")
    wait_until((study.scripts / "pids").exists)
    if stop:
        os.kill(running.pid, stop)
    running.wait().expect(code)
    assert study.last_event()["findings"][0]["code"] == (
        "process-interrupted" if stop else "process-timeout"
    )
    for pid in map(int, study.scripts.read("pids").split()):
        assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(
    ("said", "event"),
    [
        ('{"outcome": "pass"}', "pass"),
        ('I looked.\n```json\n{\n"outcome": "PASS", "extra": 1}\n```\nDone.', "pass"),
        (
            '```python\nx = 1\n```\n```\n{"outcome": "revise", "findings": ["bare", {"line": "x"}]}\n```',
            "revise",
        ),
        ("Looks good, I pass it.", None),
        ('{"outcome": "approve"}', None),
        ('{"outcome": "block", "outcome": "pass"}', None),
        ('```json\n{"outcome": "pass"}\n```\n```json\n{"outcome": "block"}\n```', None),
        ("", None),
    ],
)
def test_a_reply_is_one_verdict_or_none(study, said, event):
    study.through("write").script("claims", f"print({said!r})")
    study("challenge", "claims").expect(0 if event == "pass" else 1)
    assert study.last_event().get("outcome") == event
    if not event:
        assert study.check().state("claims") == "awaiting"


def test_a_reviewer_that_echoes_its_prompt_or_fails_passes_nothing(study):
    study.through("write")
    for script in ("print(prompt)", "reply('pass'); sys.exit(1)"):
        study.script("claims", script)
        study("challenge", "claims").expect(1, "Rejected")


def test_a_revise_goes_by_its_route_and_must_change_something(study):
    study.through("write").script(
        "claims", "reply('revise', reason='code defect', findings=[{'message': 'off by one'}])"
    )
    study("challenge", "claims").expect(1, "`implement`")
    study("challenge", "claims").expect(1, "nothing has changed")
    study("seal", "implement", "--reason", "x").expect(1, "have not changed")
    study("next", "--execute").expect(1, "came back unchanged")
    assert "off by one" in study.prompt("implement")
    study.script("implement", "write('code/run.py', open('code/run.py').read() + '# checked\\n')")
    study("next", "--execute").expect(0)
    study("next", "--execute").expect(0, "`experiment`")
    study.script("claims", "reply('pass')")
    study("challenge", "claims").expect(0)
    assert "off by one" in study.prompt("claims")
    study("challenge", "claims").expect(1, "has passed")


def test_a_budget_of_two_is_two_reviewed_reworks(study):
    study.through("write").script("claims", "reply('revise')")
    for text in ("Second draft", "Third draft"):
        study("challenge", "claims").expect(1, "sent `write` back")
        study.rewrite(text).expect(0)
    study("challenge", "claims").expect(1, "spent its budget of 2 reworks")
    study("next", "--execute").expect(3)
    study.edit(
        "gates.yaml", "budget: 2, to: {default: write, code", "budget: 9, to: {default: write, code"
    )
    study.amend().expect(0)
    assert study.check().state("claims") == "blocked"
    study.amend("--reopen", "claims", "--budget", "1").expect(0)
    study("challenge", "claims").expect(1, "sent `write` back")
    study.rewrite("Fourth draft").expect(0)
    study("challenge", "claims").expect(1, "spent its budget of 1 rework")


def test_a_failed_check_cannot_be_outvoted_and_revise_sends_it_back_once(tmp_path):
    gates = GATES.replace(
        "    freezes:",
        "    checks: [{assert: {artifact: plan, pointer: /seeds, min_items: 6}}]\n    freezes:",
    )
    study = Study(tmp_path / "study").create(gates=gates).through("plan")
    study("decide", "protocol", answers=YES).expect(1, "outvote")
    for seeds in ("1, 2", "1, 2, 4"):
        assert study.next() == "proctor revise protocol"
        study("revise", "protocol").expect(0)
        study("revise", "protocol").expect(1, "already")
        study("next").expect(0, "must have at least 6 items")
        study.write("plan.yaml", f"seeds: [{seeds}]\n")
        study("seal", "plan", "--reason", "rework").expect(0)
    assert study.check().state("protocol") == "blocked"
    study.write("plan.yaml", "seeds: [1, 2, 3, 4, 5, 6]\n")
    study("seal", "plan", "--reason", "one too many").expect(0)
    assert study.check().state("protocol") == "blocked"


@pytest.mark.parametrize("answers", ["s\n", "", "y\n", "maybe\n"])
def test_stopping_or_the_end_of_input_records_nothing(study, answers):
    before = study.through("plan").events()
    study("decide", answers=answers).expect(3, "nothing was recorded")
    assert study.events() == before


def test_a_no_is_a_revise_and_the_next_decision_shows_the_diff(study):
    study.through("plan")("decide", "--as", "Ada", answers="n\nadd a seed\n").expect(1)
    study("decide", "protocol", answers=YES).expect(1, "nothing has changed")
    study("next").expect(0, "Ada: add a seed")
    study.write("plan.yaml", "seeds: [1, 2, 3, 4]\n")
    study("seal", "plan", "--reason", "one more").expect(0)
    study("decide", answers=YES).expect(0, "+seeds: [1, 2, 3, 4]", "add a seed")


def test_without_a_route_a_no_holds_until_the_inputs_change(folder):
    folder.write("a.md", "one")
    folder.holding({"path": "a.md", "live": True}, kind="human")("decide", answers="n\n\n").expect(
        1
    )
    folder("decide", "all", answers=YES).expect(1)
    folder.write("a.md", "two")
    folder("decide", answers=YES).expect(0, "-one", "+two")
    folder.write("a.md", "three")
    assert folder.check().expect(1).state("all") == "stale"


def test_an_edit_while_the_person_reads_is_not_approved(folder):
    folder.write("a.md", "one")
    before = folder.holding({"path": "a.md", "live": True}, kind="human").events()
    deciding = folder.start("decide", answers="")
    wait_until(lambda: "[y]es" in deciding.output())
    folder.write("a.md", "two")
    deciding.type(YES)
    deciding.wait().expect(1, "changed while you were deciding")
    assert folder.events() == before


@pytest.mark.parametrize(
    ("outcome", "code", "step"),
    [
        ("release", 0, "check"),
        ("null-result", 0, "check"),
        ("revise", 1, "next --execute"),
        ("narrow", 1, "next"),
        ("stop", 1, "log"),
    ],
)
def test_release_outcomes(study, outcome, code, step):
    study.through("claims")("decide", "--outcome", outcome, answers=YES).expect(code)
    assert study.check().expect(code).json["gates"][2]["outcome"] == outcome
    assert study.next() == f"proctor {step}"
    if outcome == "stop":
        study.check("protocol").expect(1, "study-closed")
        study("seal", "write", "--reason", "x").expect(1, "stopped")


def test_keep_carries_a_pass_over_a_typo_and_no_further(study):
    study.through("claims").edit("paper.md", "rose", "rose a little")
    study("seal", "write", "--reason", "typo").expect(0)
    assert study.check().state("claims") == "stale"
    study.amend("--keep", "claims").expect(0, "+The score rose a little.")
    assert study.check("claims").expect(0).state("claims") == "caveat"
    study("decide", answers=YES).expect(0, "kept the review of `claims`")
    assert "kept the review" in str(study.last_event()["disclosed"])
    study.edit("paper.md", "a little", "a lot")
    study("seal", "write", "--reason", "more").expect(0)
    study.check("claims").expect(1)


def test_rework_of_a_frozen_artifact_waits_for_an_amendment(tmp_path):
    study = Study(tmp_path / "study").create(
        GRAPH.replace("plan: {needs", "plan: {role: planning, needs")
    )
    study.through("claims")("decide", "--outcome", "narrow", answers=YES).expect(1)
    study.script("plan", "write('plan.yaml', 'seeds: [1, 2, 5]')")
    study("next", "--execute").expect(3, "frozen")
    assert study.next().startswith("proctor amend")
    study.amend().expect(0, "allowed a rework of the frozen `plan` after results existed")
    study("next", "--execute").expect(0)
    study("next", "--execute", "--unit", "plan", "--again", "--reason", "x").expect(3, "frozen")


def test_restore_brings_back_a_version_and_keeps_what_was_in_the_way(study):
    first, event = study.through("write").read("paper.md"), study.events()[-1].name[9:17]
    study.write("paper.md", "Second")
    study("seal", "write", "--reason", "x").expect(0)
    study.write("paper.md", "Unsaved thoughts")
    study("restore", "paper", "--to", event).expect(0, "displaced")
    assert study.read("paper.md") == first
    assert b"Unsaved thoughts" in study.files(state=True).values()
    study.check().expect(1)
    study("restore", "paper").expect(0)
    assert study.read("paper.md") == "Second"


def test_sealing_an_edited_brief_makes_the_plan_stale(study):
    study.through("plan").write("study.yaml", "question: Another?\nresponsibel: Ada\n")
    study("seal", "study", "--reason", "x").expect(1, "study.yaml:2", "`responsible`")
    study.edit("study.yaml", "responsibel", "responsible")
    study("seal", "study", "--reason", "x").expect(0)
    assert study.check().expect(1).state("plan", "artifacts") == "stale"
