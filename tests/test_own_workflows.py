"""Workflows of a user's own: several outputs, live artifacts, several freezes, no routes."""

import pytest
from builder import YES, Study

SOURCE = {"src": {"path": "src.txt"}}
COLLECT = {"collect": {"produces": ["src"]}}
AGAIN = ("next", "--execute", "--unit", "w", "--again", "--reason", "x")


@pytest.fixture
def own(tmp_path):
    study = Study(tmp_path / "study")
    study.staff()
    study.write("src.txt", "one")
    return study


def reviewed(own, artifact, **gate):
    gates = {"rv": {"kind": "challenge", "inputs": ["doc"], **gate}}
    own.define({"doc": artifact}, {"w": {"role": "execution", "produces": ["doc"]}}, gates).expect(
        0
    )
    return own


def test_one_output_of_two_cannot_ride_along_over_changed_inputs(own):
    outputs = {"tab": {"path": "t.txt"}, "fig": {"path": "f.txt"}}
    unit = {"role": "execution", "needs": ["src"], "produces": list(outputs)}
    own.define(SOURCE | outputs, COLLECT | {"w": unit}).expect(0)
    own("seal", "collect").expect(0)
    own.script("w", "write('t.txt', 'one'); write('f.txt', 'one')")
    own("next", "--execute").expect(0)
    own.write("src.txt", "two")
    own("seal", "collect", "--reason", "x").expect(0)
    own.script("w", "write('t.txt', 'two')")
    own("next", "--execute").expect(1, "wrote nothing to f.txt")
    own.write("t.txt", "two")
    own("seal", "w", "--reason", "x").expect(2, "carry")


def test_another_model_touching_the_work_does_not_make_a_self_review_count(own):
    reviewed(own, {"path": "d.txt"}, separation={"required": "model"}).staff(reviewer=("one", "m1"))
    own.script("w", "write('d.txt', 'text')")
    own.script("rv", "reply('pass')")
    own("next", "--execute").expect(0)
    own("challenge", "rv").expect(1)
    own.staff(reviewer=("one", "m1"), worker=("two", "m3"))
    own(*AGAIN).expect(0)
    own.check().expect(1, "separation-too-weak")


def test_a_no_survives_a_scratch_file_and_a_renamed_gate(own):
    reviewed(own, {"path": "doc/"}).write("doc/a", "x")
    own("seal", "w").expect(0)
    own.script("rv", "write('doc/scratch', 'x'); reply('revise')")
    own("challenge", "rv").expect(1, "said no")
    own.edit("gates.yaml", '"rv"', '"rv2"')
    own.amend().expect(1, "must be reopened")


def test_a_file_may_become_a_folder_and_back(own):
    reviewed(own, {"path": "doc/"})
    for script in (
        "write('doc/a', '1')",
        "os.remove('doc/a'); write('doc/a/x', '2')",
        "import shutil; shutil.rmtree('doc/a'); write('doc/a', '3')",
    ):
        own.script("w", script)
        own(*AGAIN).expect(0)
    assert own.read("doc/a") == "3"


def test_a_live_draft_is_moved_aside_and_can_be_restored_from_a_decision(own):
    reviewed(own, {"path": "d.md", "live": True}, revise={"budget": 1, "to": "w"}).write(
        "d.md", "mine"
    )
    own.script("rv", "reply('revise')")
    own("challenge", "rv").expect(1)
    decision = own.events()[-1].name
    own.script("w", "write('d.md', 'theirs')")
    own("next", "--execute").expect(0, "displaced")
    own("restore", "doc", "--to", decision).expect(0)
    assert own.read("d.md") == "mine"


def test_a_live_artifact_that_was_decided_cannot_just_vanish(own):
    own.holding({"path": "src.txt", "live": True}, kind="release")("decide", answers=YES).expect(0)
    (own / "src.txt").unlink()
    own.check("--allow-pending").expect(1, "decision-stale")


@pytest.fixture
def computed(own):
    artifacts = {"src": {"path": "src.txt", "live": True}, "out": {"path": "out.txt"}}
    units = {"w": {"run": ["cp", "src.txt", "out.txt"], "needs": ["src"], "produces": ["out"]}}
    own.define(
        artifacts,
        units,
        {"ok": {"kind": "human", "inputs": ["out"], "revise": {"budget": 1, "to": "w"}}},
    ).expect(0)
    own("next", "--execute").expect(0)
    return own


def test_live_data_that_git_ignores_is_unavailable_in_a_clone(computed, tmp_path):
    computed.write(".gitignore", "src.txt")
    assert (
        computed.commit().clone(tmp_path / "clone").check().expect(3).state("src", "artifacts")
        == "unavailable"
    )


def test_a_command_sent_back_that_gives_the_same_bytes_leads_to_a_person(computed):
    computed("decide", answers="n\n\n").expect(1)
    computed("next", "--execute").expect(0)
    assert computed.next().startswith("proctor amend --reopen ok")


def test_an_amended_edit_is_sealed_and_not_undone(own):
    artifacts = {name: {"path": f"{name}.txt"} for name in "abc"}
    units = {
        "a": {"produces": ["a"]},
        "b": {"after": ["ga"], "produces": ["b"]},
        "c": {"needs": ["b"], "produces": ["c"]},
    }
    own.define(
        artifacts, units, {f"g{n}": {"kind": "human", "inputs": [n], "freezes": [n]} for n in "abc"}
    ).expect(0)
    for name in "abc":
        own.write(f"{name}.txt", "one")
        own("seal", name).expect(0)
        own("decide", f"g{name}", answers=YES).expect(0)
    for name in "ab":
        own.write(f"{name}.txt", "two")
    own.amend().expect(0)
    own("decide", "ga", answers=YES).expect(0)
    assert own.next().startswith("proctor seal b")


def test_full_rows_above_the_header_are_not_dropped_in_silence(own):
    own.write("row.json", {"properties": {"arm": {}, "value": {"type": "number"}}})
    own.write("r.csv", "x,bad\narm,value\nx,1\n")
    assert (
        own.holding({"path": "r.csv", "rows": "row.json", "live": True})
        .check()
        .finding("rows-skipped")["line"]
        == 1
    )
