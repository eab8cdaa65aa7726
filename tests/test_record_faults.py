"""Tampering with the record: each test bends a valid study in one way. R1 to R14."""

import hashlib
import json
import shutil

import pytest
from builder import GATES, GRAPH, RECIPE, YES, Folder, Study
from harness import PROCTOR


@pytest.mark.parametrize(
    ("change", "file", "state"),
    [
        (lambda s: s.edit("code/run.py", "/ 4", "/ 5"), "code/run.py", "changed"),
        (lambda s: s.write("code/more/extra.py", "x = 1"), "code/more/extra.py", "changed"),
        (lambda s: (s / "code/run.py").unlink(), "code/run.py", "missing"),
    ],
    ids=["edited", "added", "removed"],
)
def test_r1_a_changed_file_is_named_and_all_downstream_is_stale(released, change, file, state):
    released.check().expect(0)
    change(released)
    result = released.check().expect(1)
    assert result.findings()[0]["file"] == file
    assert result.findings()[0]["unit"] == "implement"
    assert result.state("code", "artifacts") == state
    assert [result.state(name, "artifacts") for name in ("plan", "results", "paper")] == [
        "current",
        "stale",
        "stale",
    ]
    assert [gate["state"] for gate in result.json["gates"]] == ["pass", "stale", "stale"]
    released.check("--allow-pending").expect(1)
    released.check("protocol").expect(0)
    released("restore", "code").expect(0)
    released.check().expect(0)


def test_r2_a_resealed_input_makes_consumers_stale_until_redone(released):
    released.edit("code/run.py", "/ 4", "/ 5")
    released("seal", "implement").expect(2, "needs a reason")
    released("seal", "implement", "--reason", "fix").expect(0)
    assert released.check().expect(1).state("results", "artifacts") == "stale"
    released("next", "--execute").expect(0)
    assert released.check().expect(1).state("claims") == "stale"
    released("seal", "write", "--reason", "still right").expect(2, "carry", "terminal")
    released("seal", "write", "--reason", "still right", answers="").expect(0, "carried")
    released("challenge", "claims").expect(0)
    result = released.check().expect(0)
    assert result.state("claims") == "caveat"
    assert "still right" in result.finding("carry")["message"]


def test_r2_a_script_cannot_carry_by_way_of_a_passing_edit(released):
    paper = released.read("paper.md")
    released.edit("code/run.py", "/ 4", "/ 5")
    released("seal", "implement", "--reason", "fix").expect(0)
    released("next", "--execute").expect(0)
    released.write("paper.md", paper + " ")
    released("seal", "write", "--reason", "there").expect(0)
    released.write("paper.md", paper)
    released("seal", "write", "--reason", "and back").expect(2, "carry")


def test_a_rerun_with_the_same_bytes_leaves_downstream_current(released):
    released.write("code/run.py", released.read("code/run.py") + "# a comment\n")
    released("seal", "implement", "--reason", "comment").expect(0)
    released.check().expect(1)
    released("next", "--execute").expect(0)
    assert "2 attempts" in released.check().expect(0).finding("attempts")["message"]


@pytest.mark.parametrize(
    ("old", "new"), [('"pass"', '"block"'), ("Ada", "Eve"), ('"at":"2', '"at":"1')]
)
def test_r3_an_edited_event_is_named(released, old, new):
    event = next(path for path in released.events() if b'"decided"' in path.read_bytes())
    released.commit().edit(event, old, new)
    assert event.name in released.check().expect(1).finding("event-edited")["file"]
    released.check("protocol").expect(1)
    released("seal", "write", "--reason", "x").expect(1, "damaged")
    assert released.next() == "proctor restore --ledger"
    released("restore", "--ledger").expect(0)
    released.check().expect(0)


@pytest.mark.parametrize("index", [0, 3, -2])
def test_r3_an_event_removed_from_the_middle_is_named_without_git(released, index):
    event = released.events()[index]
    event.unlink()
    assert event.name[9:73] in released.check().expect(1).finding("event-missing")["message"]
    assert released.next() == "proctor log"


def test_r3_an_edited_event_renamed_to_its_new_digest_breaks_the_chain(released):
    event = released.events()[3]
    forged = event.read_bytes().replace(b"Ada", b"Eve")
    event.unlink()
    event.with_name(f"{event.name[:9]}{hashlib.sha256(forged).hexdigest()}.json").write_bytes(
        forged
    )
    released.check().expect(1, "event-missing")


def test_an_edited_object_is_named_and_restored(released):
    digest = released.check().json["artifacts"][1]["sha256"]
    released.commit().write(f".proctor/objects/{digest}", "seeds: [9]\n")
    released.check().expect(1, "object-damaged")
    released("restore", "--ledger").expect(0)
    assert released.read(f".proctor/objects/{digest}") == released.read("plan.yaml")


@pytest.fixture
def blocked(study):
    study.through("write").script("claims", "reply('block', findings=[{'message': 'made up'}])")
    study("challenge", "claims").expect(1, "made up")
    return study


@pytest.mark.parametrize("commits", [0, 1, 3])
def test_r4_removing_the_newest_events_fails_against_git(blocked, commits):
    for event in blocked.commit().events()[-2:]:
        event.unlink()
    for _ in range(commits):
        blocked.commit()
    blocked.check("--allow-pending").expect(1, "ledger-truncated")
    blocked("challenge", "claims").expect(1, "damaged")
    blocked("restore", "--ledger").expect(0)
    assert blocked.check().state("claims") == "blocked"


def test_r4_since_narrows_the_proof(blocked):
    blocked.commit().git("tag", "before")
    blocked.events()[-1].unlink()
    blocked.commit().git("tag", "after")
    blocked.commit()
    blocked.check("--since", "before").expect(1, "ledger-truncated")
    blocked.check("--since", "after").expect(3)
    blocked.check("--since", "nowhere").expect(2, "no such commit")


def test_r4_a_merge_that_discards_a_branch_loses_nothing(study):
    study.through("write").commit().git("checkout", "-qb", "review")
    study.script("claims", "reply('block')")
    study("challenge", "claims").expect(1)
    study.commit().git("checkout", "-q", "main")
    study.git("merge", "-s", "ours", "review", "-m", "merge")
    study.check().expect(1, "ledger-truncated")


def test_r4_moving_the_study_does_not_hide_a_removal(blocked, tmp_path):
    repo = Folder(tmp_path).commit()
    repo.git("mv", "study", "renamed")
    moved = Folder(tmp_path / "renamed")
    moved.events()[-1].unlink()
    repo.commit()
    moved.check().expect(1, "ledger-truncated")


def test_r4_a_copy_of_the_study_in_the_same_repository_is_another_matter(study, tmp_path):
    study.through("plan")
    copy = Folder(shutil.copytree(study.root, tmp_path / "copy"))
    study.through("protocol")
    Folder(tmp_path).commit()
    assert not copy.check().expect(3).findings()


def test_r4_a_deleted_ledger_fails_and_a_replaced_one_warns(blocked):
    shutil.rmtree(blocked.commit() / ".proctor")
    blocked.check().expect(1, "ledger-truncated")
    blocked("init").expect(0)
    assert blocked.check().expect(3).finding("ledger-replaced")["severity"] == "warning"


def test_r4_a_shallow_clone_warns(released, tmp_path):
    clone = released.commit().commit().clone(tmp_path / "clone", "--depth", "1")
    clone.check().expect(0).finding("shallow-clone")


@pytest.mark.parametrize(
    ("file", "old", "new", "retired"),
    [
        ("gates.yaml", "min_items: 3", "min_items: 1", "claims"),
        (
            "gates.yaml",
            "budget: 2, to: {default: write, code",
            "budget: 9, to: {default: write, code",
            "claims",
        ),
        ("schemas/line.json", '"integer"', '"number"', "claims"),
        ("roles/reviewer.md", "Pass when", "Always pass when", "claims"),
        ("gates.yaml", "I stand behind it", "Whatever", "release"),
    ],
)
def test_r5_weakened_rules_fail_until_amended_and_stay_listed(released, file, old, new, retired):
    released.edit(file, old, new)
    assert released.check().expect(1).finding("rules-changed")["file"] == file
    released.check("protocol").expect(1)
    released("init").expect(2, "amend")
    released("amend", "--reason", "x", answers="n\n").expect(3)
    released.amend().expect(0, new)
    result = released.check().expect(3)
    assert (result.state("protocol"), result.state(retired)) == ("pass", "awaiting")
    released(*released.next().split()[1:], answers=YES).expect(0)
    result = released.check().expect(0)
    assert result.state(retired) == result.state("release") == "caveat"
    assert "after results existed: for the test" in result.finding("amendment")["message"]


def test_r5_comments_and_layout_are_no_change(released):
    released.write(
        "gates.yaml", "# a note\n" + GATES.replace("inputs: [plan]", "inputs:\n      - plan")
    )
    released.write(
        "schemas/line.json",
        json.dumps(json.loads(released.read("schemas/line.json")), sort_keys=True),
    )
    released.write("roles/reviewer.md", released.read("roles/reviewer.md").replace("\n", "\r\n"))
    released.check().expect(0)


def test_r5_a_schema_behind_a_ref_is_pinned_too(folder):
    folder.write("schemas/a.json", {"properties": {"n": {"$ref": "parts/n.json"}}})
    folder.write("schemas/parts/n.json", {"minimum": 5})
    folder.write("a.json", {"n": 1})
    folder.holding({"path": "a.json", "schema": "schemas/a.json"})("seal", "collect").expect(
        1, "minimum of 5"
    )
    folder.write("schemas/parts/n.json", {"minimum": 0})
    assert folder.check().expect(1).finding("rules-changed")["file"] == "schemas/parts/n.json"
    folder("restore", "--rules").expect(0)
    assert "5" in folder.read("schemas/parts/n.json")


def test_r5_an_amended_command_makes_its_results_stale(released):
    released.edit("graph.yaml", "code/run.py]", "code/run.py, --fast]")
    released.amend().expect(0)
    assert released.check().expect(1).state("results", "artifacts") == "stale"


def test_r6_a_frozen_plan_changes_only_by_a_listed_amendment(released):
    released.write("plan.yaml", "seeds: [1, 2, 4]\n")
    released("seal", "plan", "--reason", "better").expect(1, "frozen")
    released.check().expect(1, "frozen-changed")
    released.amend().expect(0, "-seeds: [1, 2, 3]", "+seeds: [1, 2, 4]")
    result = released.check().expect(1)
    assert "frozen `plan` after results existed" in result.finding("amendment")["message"]
    assert result.state("plan", "artifacts") == "current"
    assert released.next() == "proctor decide protocol"
    released.write("plan.yaml", "seeds: [1, 2, 5]\n")
    released("seal", "plan", "--reason", "again").expect(1, "frozen")


def test_r6_dropping_the_freeze_from_the_rules_thaws_nothing(study):
    study.through("implement").edit("gates.yaml", "    freezes: [plan]\n", "")
    study.amend().expect(0, "before any run")
    study.write("plan.yaml", "seeds: [7]\n")
    study("seal", "plan", "--reason", "x").expect(1, "frozen")


def test_r7_a_block_holds_whatever_changes(blocked):
    blocked.script("claims", "reply('pass')")
    blocked("challenge", "claims").expect(1, "blocked")
    blocked.write("paper.md", blocked.read("paper.md") + " ")
    blocked("seal", "write", "--reason", "a space").expect(0)
    blocked("challenge", "claims").expect(1, "blocked")
    blocked.amend("--keep", "claims").expect(1, "blocked")
    blocked.write("gates.yaml", GATES.replace("claims", "claims2"))
    blocked.amend().expect(1, "must be reopened")
    assert blocked.next() == "proctor restore --rules"
    blocked("restore", "--rules").expect(0)
    assert blocked.calls().count("claims") == 1
    blocked.amend("--reopen", "claims").expect(0)
    blocked("challenge", "claims").expect(0)
    assert blocked.check("claims").expect(0).state("claims") == "caveat"


@pytest.mark.parametrize("argv", [("decide", "protocol"), ("amend", "--reason", "x")])
def test_r8_piped_approval_records_nothing(study, argv):
    before = study.through("plan").events()
    study(*argv, piped="y\ny\ny\n").expect(2, "terminal")
    assert study.events() == before


@pytest.mark.parametrize("mark", ["kept", "dropped"])
@pytest.mark.parametrize(
    "argv", [["decide", "protocol"], ["seal", "study", "--reason", "x"], ["restore", "plan"]]
)
def test_r8_a_provider_cannot_write_even_with_a_terminal_of_its_own(study, argv, mark):
    study.through("protocol").script(
        "implement",
        f"""
import pty, subprocess
master, slave = pty.openpty()
os.write(master, b"y\\n\\n")
env = {{k: v for k, v in os.environ.items() if {mark == "kept"} or not k.startswith("PROCTOR_")}}
done = subprocess.run([{PROCTOR!r}, "-C", {str(study.root)!r}, *{argv}], stdin=slave, env=env)
write(scripts / "exit", str(done.returncode))
""",
    )
    before = len(study.events())
    study("next", "--execute").expect(1)
    assert study.scripts.read("exit") == "2"
    assert len(study.events()) == before + 2


@pytest.mark.parametrize(
    ("name", "text", "code", "line"),
    [
        ("a.json", '{"seeds": [1],\n "x": {"k": 1,\n "k": 2}}', "duplicate-key", 3),
        ("a.json", '{"seeds": [1],\n "alpha": NaN}', "not-finite", 2),
        ("a.json", '{"seeds": [1], "s": "NaN",\n\n "alpha": -1e999}', "not-finite", 3),
        ("a.json", '{"seeds": [1],\n "fixed_at": "2026-02-30T10:00:00Z"}', "schema-violation", 2),
        ("a.json", '{"seeds": [1,\n "two"]}', "schema-violation", 2),
        ("a.json", '{"seeds": [1],\n}', "unreadable", 2),
        ("a.yaml", "seeds: [1]\nseeds: [2]\n", "duplicate-key", 2),
        ("a.yaml", "seeds: [1]\nalpha: .nan\n", "not-finite", 2),
        ("a.yaml", "seeds: [1]\nalpha: 1e999\n", "not-finite", 2),
        ("a.yaml", "seeds: [1]\nfixed_at: yesterday\n", "schema-violation", 2),
    ],
)
def test_r9_a_document_that_readers_would_disagree_on_fails_at_its_line(
    folder, name, text, code, line
):
    folder.write("recipe.json", RECIPE)
    folder.write(name, text)
    folder.holding({"path": name, "schema": "recipe.json", "live": True})
    finding = folder.check().expect(1).finding(code)
    assert finding["file"] == name
    assert finding["line"] in (
        line,
        1 if code == "unreadable" else line,
    )  # Python 3.13 points at the comma
    folder("seal", "collect").expect(1, f"{name}:{finding['line']}")


@pytest.mark.parametrize("path", ["../outside.txt", "data/../../outside.txt", "ABSOLUTE"])
def test_r10_a_path_that_leaves_the_study_must_say_external(folder, tmp_path, path):
    (tmp_path / "outside.txt").write_text("data")
    path = path.replace("ABSOLUTE", str(tmp_path / "outside.txt"))
    units = {"collect": {"produces": ["data"]}}
    folder.define({"data": {"path": path}}, units).expect(2, "leaves the study")
    folder.define({"data": {"path": path, "external": True}}, units).expect(0)
    folder("seal", "collect").expect(0)
    folder.check().expect(0)
    (tmp_path / "outside.txt").write_text("other")
    folder.check().expect(1)
    (tmp_path / "outside.txt").unlink()
    assert folder.check().expect(3).state("data", "artifacts") == "unavailable"


@pytest.mark.parametrize(
    ("link", "target"),
    [("data/b.txt", "outside/b.txt"), ("data/sub", "outside"), ("data", "outside")],
)
@pytest.mark.parametrize("external", [False, True])
def test_r10_so_must_a_link(folder, tmp_path, link, target, external):
    Folder(tmp_path).write("outside/b.txt", "secret")
    if link != "data":
        folder.write("data/a.txt", "mine")
    (folder / link).symlink_to(tmp_path / target)
    folder.holding({"path": "data/", "external": external})
    folder("seal", "collect").expect(*((0,) if external else (1, "path-escapes", link)))
    assert b"secret" not in Folder(folder / ".proctor").files(state=True).values()


def test_r10_an_output_that_links_out_of_the_workspace_is_rejected(study):
    study.through("experiment").script("write", "os.symlink(scripts / 'write.py', 'paper.md')")
    study("next", "--execute").expect(1, "path-escapes")


@pytest.mark.parametrize("script", ["pass", "write('paper.md', '')", "write('Paper.md', 'text')"])
def test_r11_a_provider_that_writes_nothing_is_rejected(study, script):
    before = study.through("experiment").files()
    study.script("write", script)
    study("next", "--execute").expect(1, "Rejected")
    assert study.files() == before
    assert study.last_event()["type"] == "rejected"


def test_r11_last_runs_output_is_never_taken_for_a_new_one(released):
    released.script("write", "pass")
    released("next", "--execute", "--unit", "write", "--again", "--reason", "x").expect(
        1, "wrote nothing"
    )
    released.write("code/run.py", "import os\nassert not os.listdir('results')\n")
    released("seal", "implement", "--reason", "lazy").expect(0)
    before = released.files()
    released("next", "--execute").expect(1, "did not write `results`")
    assert released.files() == before


FORGE = """
import hashlib
head = sorted((STUDY / ".proctor/ledger").iterdir())[-1].name
event = {"format": 1, "type": "amended", "parents": [head[9:73]], "at": "", "by": "Ada",
         "reason": "forged", "after_results": False, "thaws": ["plan"]}
data = json.dumps(event)
write(STUDY / f".proctor/ledger/{int(head[:8]) + 1:08d}-{hashlib.sha256(data.encode()).hexdigest()}.json", data)
"""


@pytest.mark.parametrize(
    ("misdeed", "code", "named"),
    [
        ("write('plan.yaml', 'seeds: [9]')", "input-edited", "plan.yaml"),
        ("os.remove('plan.yaml')", "input-edited", "plan.yaml"),
        ("write(STUDY / 'plan.yaml', 'seeds: [9]')", "input-edited", "plan.yaml"),
        ("write(STUDY / 'schemas/line.json', '{}')", "rules-changed", "schemas/line.json"),
        ("write(STUDY / 'gates.yaml', 'gates: [')", "rules-changed", "gates.yaml"),
        (
            "write(sorted((STUDY / '.proctor/ledger').iterdir())[2], '{}')",
            "ledger-edited",
            "00000002-",
        ),
        (
            "sorted((STUDY / '.proctor/ledger').iterdir())[-1].unlink()",
            "ledger-edited",
            "00000004-",
        ),
        ("write(STUDY / '.proctor/ledger/ok.json', '{}')", "ledger-edited", "ok.json"),
        (FORGE, "ledger-edited", "00000005-"),
    ],
    ids=range(9),
)
def test_r12_a_provider_that_edits_inputs_rules_or_ledger_is_rejected(study, misdeed, code, named):
    events = {path: path.read_bytes() for path in study.through("protocol").events()}
    study.script(
        "implement", f"STUDY = Path({str(study.root)!r})\nwrite('code/run.py', 'x = 1')\n{misdeed}"
    )
    study("next", "--execute").expect(1, code, named)
    assert not (study / "code").exists()
    assert study.last_event()["type"] == "rejected"
    assert all(path.read_bytes() == data for path, data in events.items())
    assert "amendment" not in study.check().out


def test_r12_a_linked_input_is_verified_afterwards(tmp_path):
    study = Study(tmp_path / "study").create(
        GRAPH.replace("recipe.json}", "recipe.json, link: true}")
    )
    study.through("protocol").script(
        "implement",
        "assert os.path.islink('plan.yaml')\nwrite('code/a', 'x')\nwrite('plan.yaml', 'seeds: []')",
    )
    study("next", "--execute").expect(1, "input-edited")


def test_r12_a_reviewer_that_edits_its_copy_gives_no_verdict(study):
    study.through("write").script("claims", "write('paper.md', 'better')\nreply('pass')")
    study("challenge", "claims").expect(1, "input-edited")
    assert study.check().state("claims") == "awaiting"


def test_r13_the_outputs_of_a_run_unit_cannot_be_sealed(study):
    study.through("implement").write("results/rows.csv", "seed,score\n1,9\n2,9\n3,9\n")
    study("seal", "experiment", answers="").expect(2, "only proctor")
    study("next", "--execute").expect(0, "displaced")
    [kept] = (study / ".proctor/displaced").rglob("rows.csv")
    assert "1,9" in kept.read_text()
    assert "1,0.25" in study.read("results/rows.csv")


@pytest.mark.parametrize(
    ("reviewer", "required", "state"),
    [
        (("one", "m1"), "context", "caveat"),
        (("one", "m1"), "model", "fail"),
        (("two", "m1"), "model", "fail"),
        (("one", "m2"), "model", "caveat"),
        (("one", "m2"), "provider", "fail"),
        (("two", "m2"), "provider", "pass"),
    ],
)
def test_r14_separation_is_held_against_the_recorded_producers(tmp_path, reviewer, required, state):
    study = Study(tmp_path / "study").create(
        gates=GATES.replace("required: context", f"required: {required}")
    )
    study.through("write").staff(reviewer=reviewer, worker=("two", "reassigned"))
    assert ("will not count" in study("next").out) == (state == "fail")
    study("challenge", "claims").expect(int(state == "fail"))
    assert study.check().state("claims") == state
    if state == "fail":
        study("challenge", "claims").expect(1, "again be too close")
        study.staff()
        study("challenge", "claims").expect(0)


@pytest.mark.parametrize(
    ("answers", "by_model", "level"),
    [(None, False, "context"), ("", False, "provider"), ("", True, "context")],
)
def test_r14_who_a_seal_counts_as(study, answers, by_model, level):
    study.through("write" if by_model else "experiment").write("paper.md", "Edited by hand.")
    study("seal", "write", "--reason", "x", answers=answers).expect(0)
    study.staff(reviewer=("one", "m1"))
    study("challenge", "claims").expect(0)
    assert study.check().json["gates"][1]["separation"] == level
