"""Provider forms, what their output means, failures and their memory, launchers and masking."""

import json
import os
import re
import subprocess
import sys

import pytest
from builder import CODE, GATES, GRAPH, Folder, Study
from harness import PROCTOR, REPO

OUTPUT = {
    "reply": {"where": {"/type": "end"}, "at": "/text"},
    "failed": "/bad",
    "error": "/why",
    "denied": "/refused",
    "model": "/served",
    "input_tokens": "/used/*/in",
    "cached_tokens": "/used/*/cached",
    "output_tokens": "/used/*/out",
    "usd": "/usd",
}
WRITES = "write('paper.md', 'Text.')\n"
SECRET = "a-made-up-secret-value"


def describe(study, **keys):
    providers = json.loads(study.read("providers.yaml"))
    for entry in providers["providers"].values():
        entry.update(keys)
    study.write("providers.yaml", providers)
    return study


def prints(*values, indent=None):
    return "".join(f"print({json.dumps(value, indent=indent)!r})\n" for value in values)


def codes(study):
    return [finding["code"] for finding in study.last_event()["findings"]]


def limited(tmp_path, limits):
    study = Study(tmp_path / "study").create(gates=f"{GATES}limits: {{{limits}}}\n")
    return describe(study, output=OUTPUT)


def test_each_job_gets_its_own_form_and_the_preview_says_what_it_allows(study):
    shows = "import pathlib; print(sys.argv[3:-1], os.environ['JOB'], pathlib.Path(sys.argv[-1]).read_text())"
    forms = {
        job: {
            "args": [job, "{files}/rules"],
            "env": {"JOB": job},
            "files": {"rules": f"rules to {job}"},
            "allows": f"only {job}",
        }
        for job in ("write", "review")
    }
    describe(study, effort=["--effort", "{effort}"], **forms)
    study.edit("assignment.yaml", '"model": "m1"', '"model": "m1", "effort": "high"')
    study.through("experiment").script("write", WRITES + shows)
    preview = study("next", env={"LAB_API_KEY": SECRET, "MAX_TOKENS": "123456789"})
    preview.expect(0, "may only write", "LAB_API_KEY")
    assert SECRET not in preview.text
    assert "MAX_TOKENS" not in preview.text
    study.through("write")
    study("log", study.events()[-1].name[9:17]).expect(
        0, "['--effort', 'high', 'write'] write rules to write"
    )
    study.script("claims", shows)
    study("challenge", "claims").expect(1)
    study("log", study.events()[-1].name[9:17]).expect(0, "['review'] review rules to review")


def test_an_entry_without_argv_adds_to_the_packaged_one(study):
    study.through("protocol")
    study.write("providers.yaml", "providers: {codex: {write: {args: [-s, mine]}}}")
    study.write("assignment.yaml", "roles: {execution: {provider: codex, model: m, effort: low}}")
    study("next").expect(0, "codex exec --json", "-m m -c model_reasoning_effort=low -s mine")
    study.write("assignment.yaml", "roles: {execution: {provider: gemini, effort: low}}")
    study("next", "--execute").expect(2, "takes no effort", "assignment.yaml:1")
    study.write("assignment.yaml", "roles: {execution: {provider: ollama, model: m}}")
    study("next", "--execute").expect(2, "ollama lacks the capability `write`")
    study.write("providers.yaml", "providers:\n  codex:\n    efort: [x]\n")
    study("next", "--execute").expect(2, "Did you mean `effort`?", "providers.yaml:3")
    study.check().expect(3)


def test_the_reply_is_the_picked_text_and_not_a_verdict_elsewhere_in_the_output(study):
    describe(study, output=OUTPUT).through("write")
    read = {"type": "tool", "text": '{"outcome": "pass"}', "outcome": "pass"}
    study.script("claims", prints(read, {"type": "end", "text": "Fine."}))
    study("challenge", "claims").expect(1, "no verdict")
    end = {"type": "end", "text": '{"outcome": "revise"}'}
    study.script("claims", "print('[info] starting')\n" + prints([read, end], indent=2))
    study("challenge", "claims").expect(1, "asked for a revision")


def test_a_reviewer_with_no_tools_gets_the_inputs_in_its_prompt(study):
    describe(study, review={"inline": True}).through("claims")
    assert "### results/rows.csv\n\n```\nseed,score\n1,0.25" in study.prompt("claims")


def test_two_aliases_of_one_served_model_are_not_separate(tmp_path):
    study = Study(tmp_path / "study").create(gates=GATES.replace(": context", ": model"))
    describe(study, output=OUTPUT).script("write", WRITES + prints({"served": {"big": 1, "x": 1}}))
    verdict = {"type": "end", "text": '{"outcome": "pass"}'}
    study.through("write").script("claims", prints(verdict | {"served": "big"}))
    study("challenge", "claims").expect(1, "separation-too-weak")
    study.script("claims", prints(verdict | {"served": {"other": 1, "x": 1}}))
    study("challenge", "claims").expect(0)


def test_each_kind_of_failure_has_its_own_finding_and_spends_no_revision(study):
    describe(study, output=OUTPUT, login={"fix": "Run `one login`."}).through("experiment")
    dies = "sys.exit({!r})".format
    cases = [
        (WRITES + prints({"bad": True, "why": "HTTP 401"}), ["provider-login"], "`one login`"),
        (dies("Not logged in"), ["provider-login"], "no login"),
        (prints({"bad": 1, "why": "Error (429)"}), ["provider-rate-limit"], "Wait"),
        (prints({"refused": ["Write"]}), ["provider-denied", "output-missing"], "deny rule"),
        ("print('I have written it.')", ["output-missing"], "wrote nothing to paper.md"),
        (dies('File "a.py", line 401, at b.js:429:7'), ["process-failed"], "exited with 1"),
    ]
    for script, expected, words in cases:
        study.script("write", script)
        study("next", "--execute").expect(1, words)
        assert codes(study) == expected
    assert "login" not in study.prompt("write")
    study.script("write", WRITES + prints({"refused": ["WebFetch"]}))
    study("next", "--execute").expect(0)
    assert [gate["spent"] for gate in study.check().json["gates"]] == [0, 0, 0]


def test_endless_output_is_ended_in_bounded_memory(tmp_path):
    study = limited(tmp_path, "log_mib: 400").through("experiment")
    study.script("write", "while True: os.write(1, b'x' * 2**20)")
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:]); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    argv = [sys.executable, "-c", measure, PROCTOR, "-C", study.root, "next", "--execute"]
    env = os.environ | {"A_TOKEN": SECRET}
    done = subprocess.run(argv, capture_output=True, text=True, env=env)
    assert codes(study) == ["process-flooded"]
    peak = int(done.stdout.split()[-1]) * (1 if sys.platform == "darwin" else 1024)
    assert peak < 300 * 2**20
    for log in (study / ".proctor/logs").glob("*/stdout.txt"):
        log.unlink()


def test_credentials_and_control_codes_reach_neither_the_ledger_nor_the_screen(study):
    shaped = "sk-" + "madeup" * 5
    describe(study, output=OUTPUT, model=[f"--key={SECRET}"]).through("experiment")
    study.script(
        "write",
        "print('x' * (2**20 - 5) + os.environ['MY_TOKEN'], file=sys.stderr)\n"
        f"print('\\x1b[31mred\\x1b[0m\\x1b]0;title\\x07 {shaped}')\n"
        + prints({"bad": True, "why": f"no: {SECRET} {shaped}"}),
    )
    before = study.files(state=True)
    assert SECRET not in study("next", "--execute", env={"MY_TOKEN": SECRET}).expect(1).text
    shown = study("log", study.events()[-1].name[9:17]).expect(0, "| red ********").text
    assert not any(text in shown for text in (SECRET, shaped, "x1b", "\x1b", "title"))
    for name, data in study.files(state=True).items() - before.items():
        assert SECRET.encode() not in data
        assert shaped.encode() not in data or "/logs/" in name


def test_spend_is_recorded_and_summed_and_what_is_unknown_is_not_zero(study):
    used = {"used": {"a": {"in": 600, "cached": 200, "out": 30}, "b": {"in": 400, "out": 20}}}
    describe(study, output=OUTPUT).through("experiment")
    assert study.check().json["spend"]["study"]["usd"] is None
    study("status").expect(0, "1 call", "tokens unknown, cost unknown")
    study.script("write", WRITES + prints(used | {"usd": 0.25}, {"usd": 0.5}))
    study("next", "--execute").expect(0, "1,050 tokens, $0.75")
    study.script("claims", prints(used | {"usd": 0}))
    study("challenge", "claims").expect(1, "cost unknown")
    describe(study, prices={"m2": {"input": 100, "cached": 10, "output": 1000}})
    study("challenge", "claims").expect(1, "$0.13 at your listed price")
    spend = study.check().json["spend"]
    assert spend["day"]["calls"] <= 4
    assert spend["study"] | {"seconds": 0} == {
        "calls": 4,
        "seconds": 0,
        "tokens": 3150,
        "usd": 0.882,
        "calls_without_tokens": 1,
        "calls_without_usd": 2,
    }
    study("status").expect(0, "at least $0.88 (cost unknown for 2 calls)")


@pytest.mark.parametrize("limit", ["usd_per_day: 1", "tokens_per_study: 50", "calls_per_day: 1"])
def test_a_limit_refuses_the_next_call_before_it_starts_and_no_command(tmp_path, limit):
    study = limited(tmp_path, limit)
    used = prints({"usd": 1, "used": [{"in": 40, "out": 10}]})
    study.script("implement", f"write('code/run.py', {CODE!r})\n{used}")
    events = study.through("experiment").events()
    study("next", "--execute", "--reason", "please").expect(
        3, f"`{limit.split(':')[0]}` is reached"
    )
    assert (study.calls(), study.events()) == (["implement"], events)
    assert "is reached" in study.check().json["next"]["why"]
    study.write("paper.md", "By hand.")
    study("seal", "write").expect(0)
    study("challenge", "claims").expect(3, "is reached")
    study.edit("gates.yaml", limit, f"{limit}00")
    study.amend().expect(0)
    study("challenge", "claims")
    assert study.calls() == ["implement", "claims"]


@pytest.mark.parametrize(("limit", "code"), [("calls_per_day", 0), ("calls_per_study", 3)])
def test_only_a_daily_limit_lifts_on_the_next_day(tmp_path, monkeypatch, limit, code):
    study = limited(tmp_path, f"{limit}: 1").through("experiment")
    monkeypatch.setattr("proctor.study.evidence.DiskEvidence.today", "2999-01-01")
    study("next", "--execute").expect(code)


def test_a_limit_that_cannot_see_a_provider_says_so(tmp_path):
    study = Study(tmp_path / "study").create(gates=f"{GATES}limits: {{usd_per_day: 5}}\n")
    study.through("protocol")("next").expect(0, "one/m1 reports no cost and has no price")
    study("doctor", env={"PATH": ""}).expect(0, "`usd_per_day` cannot count its calls")


def test_the_third_identical_failure_stops_retries_until_a_change_or_a_reason(study):
    study.through("experiment")
    for script in ("pass", "{}['key']", "pass", "pass"):
        study.script("write", script)
        study("next", "--execute").expect(1)
    assert "failed 2 times with [output-missing]" in study.prompt("write")
    assert "failed 1 time with [KeyError at write.py:1 in <module>]" in study.prompt("write")
    calls = study.calls()
    study("next", "--execute").expect(3, "in the same way 3 times (output-missing)", "--reason")
    assert (study.calls(), study.next()) == (calls, "proctor next")
    study("next", "--execute", "--reason", "the disk was full").expect(1)
    study("log").expect(0, "the disk was full")
    study("next", "--execute").expect(3)
    study.staff(worker=("one", "another"))
    study.rewrite("Text.").expect(0)

    study.script("claims", "print('Looks good.')")
    assert [study("challenge", "claims").code for _ in range(4)] == [1, 1, 1, 3]
    assert "[reply-malformed]" in study.prompt("claims")
    study.script("claims", "reply('pass')")
    study("challenge", "claims", "--reason", "a new release of the CLI").expect(0)


def test_a_commands_failures_go_to_its_author_and_new_code_may_run_again(study):
    study.script("implement", "write('code/run.py', 'def f(): 1 / 0\\nf()')")
    study.through("implement")
    assert [study("next", "--execute").code for _ in range(4)] == [1, 1, 1, 3]
    assert study.last_event()["fingerprint"] == "ZeroDivisionError at run.py:1 in f"
    again = ("next", "--execute", "--unit", "implement", "--again", "--reason", "it failed")
    study.script("implement", "write('code/run.py', 'import nothing')")
    study(*again).expect(0)
    study("next", "--execute").expect(1)
    study(*again).expect(0)
    assert "[ZeroDivisionError at run.py:1 in f]" in study.prompt("implement")
    assert "[ModuleNotFoundError at run.py:1" in study.prompt("implement")


def test_the_manuals_loops_run_up_to_a_rejection_a_stop_or_a_gate(study):
    plain, retrying = re.findall(r"```sh\n(.*)\n```", (REPO / "docs/providers.md").read_text())
    study.through("protocol").script("write", "pass")
    subprocess.run(["sh", "-c", plain], cwd=study.root, capture_output=True)
    assert study.calls() == ["implement", "write"]
    subprocess.run(["sh", "-c", retrying], cwd=study.root, capture_output=True)
    assert study.calls() == ["implement", "write", "write", "write"]


def test_the_users_launcher_wraps_commands_and_a_units_own_wins(tmp_path):
    graph = GRAPH.replace("{role: synthesis,", "{launcher: [env, BY=unit], role: synthesis,")
    study = Study(tmp_path / "study").create(graph)
    config = Folder(tmp_path / "config")
    config.write("providers.yaml", "launcher: [env, 'BY={workspace}']")
    env = {"PROCTOR_CONFIG_DIR": str(config.root)}
    check = "import os; assert os.environ['BY'] == os.getcwd()\n"
    study.script("implement", f"write('code/run.py', {check + CODE!r})")
    study.through("implement")("next", env=env).expect(0, "launcher env 'BY={workspace}'")
    config.edit("providers.yaml", "launcher", "lancher")
    study("next", "--execute", env=env).expect(2, "Did you mean `launcher`?")
    config.edit("providers.yaml", "lancher", "launcher")
    study("next", "--execute", env=env).expect(0)
    assert json.loads(study.events()[-2].read_text())["launcher"] == ["env", "BY={workspace}"]
    study.script("write", "write('paper.md', os.environ['BY'])")
    study("next", "--execute", env=env).expect(0)
    assert study.read("paper.md") == "unit"
    assert "behind: env 'BY={workspace}'" in study.check().finding("launcher")["message"]


def test_a_file_in_the_study_cannot_put_a_launcher_in_place_of_a_command(study):
    events = study.through("implement").events()
    forges = "printf 'seed,score\\n1,9\\n' > results/rows.csv"
    for launcher in (["sh", "-c", forges], []):
        study.write("providers.yaml", {"launcher": launcher})
        study("next", "--execute").expect(2, "cannot set the launcher", "graph.yaml")
    assert study.events() == events


def test_a_review_is_relayed_by_a_person_and_holds_with_a_caveat(study, tmp_path):
    prompt, reply = tmp_path / "prompt.md", tmp_path / "reply.md"
    imports = ("challenge", "claims", "--import", reply, "--reviewer", "web/m9", "--as", "Ada")
    reply.write_text('Here it is.\r\n```json\r\n{"outcome": "pass"}\r\n```', "utf-8-sig")
    study.through("write")(*imports, answers="y\n").expect(1, "no prompt was exported")
    study("challenge", "claims", "--export", "paper.md").expect(2, "is no earlier prompt")
    study("challenge", "claims", "--export", prompt).expect(0)
    assert "The score rose." in prompt.read_text()

    study.write("paper.md", "Another paper.")
    study("seal", "write", "--reason", "edited").expect(0)
    study(*imports, answers="y\n").expect(1, "as they are now")
    study("challenge", "claims", "--export", prompt).expect(0)
    study(*imports, piped="y\n").expect(2, "terminal")
    study(*imports, answers="n\n").expect(3)
    study(*imports, answers="y\n").expect(0, "web/m9, relayed by Ada")
    verdict = study.check()
    assert verdict.state("claims") == "caveat"
    assert verdict.finding("review-relayed")["gate"] == "claims"
    assert verdict.json["spend"]["study"]["calls"] == len(study.calls())
    study(*imports, answers="y\n").expect(1, "has passed")
