"""Ordinary use, which must raise no alarm. O1 to O15."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import unicodedata

import pytest
from builder import CODE, LINE, YES, Folder, Study, wait_until


def branch(study, name, work):
    study.git("checkout", "-qb", name, "main")
    work()
    study.commit()


def merge(study, *names):
    study.git("checkout", "-q", "main")
    for name in names:
        study.git("merge", "-q", "--no-edit", "-X", "theirs", name)


def test_o1_branches_that_both_append_merge_and_verify(study):
    study.through("write").commit()
    branch(study, "a", lambda: study("challenge", "claims").expect(0))
    branch(
        study,
        "b",
        lambda: study(
            "next", "--execute", "--unit", "experiment", "--again", "--reason", "x"
        ).expect(0),
    )
    merge(study, "a", "b")
    study("decide", answers=YES).expect(0)
    assert len(study.last_event()["parents"]) == 2
    assert "2 attempts" in study.check().expect(0).finding("attempts")["message"]


@pytest.mark.parametrize(
    ("one", "other", "state", "spent"),
    [
        ("pass", "pass", "pass", 0),
        ("pass", "block", "blocked", 0),
        ("pass", "revise", "stale", 1),
        ("revise", "revise", "fail", 2),
    ],
)
def test_o1_after_a_merge_a_block_wins_spend_adds_up_and_a_dispute_passes_nothing(
    study, one, other, state, spent
):
    study.through("write").commit()
    for name, outcome in (("a", one), ("b", other)):
        study.script("claims", f"reply({outcome!r})")
        branch(study, name, lambda name=name: study("challenge", "claims", "--as", name))
    merge(study, "a", "b")
    gate = study.check().json["gates"][1]
    assert (gate["state"], gate["spent"]) == (state, spent)
    if state == "stale":
        study.script("claims", "reply('pass')")
        study("challenge", "claims").expect(0)


def test_o1_records_that_disagree_are_settled_by_a_new_one(study):
    study.through("experiment").commit()
    for name in "ab":
        branch(study, name, lambda name=name: study.rewrite(f"Paper {name}").expect(0))
    merge(study, "a", "b")
    study.check().expect(1, "merge-conflict")
    study("seal", "write", "--reason", "took b").expect(0)
    study.check().expect(3)


def test_o1_amendments_that_disagree_are_settled_by_a_new_one(study):
    study.through("protocol").commit()
    for name, count in (("a", 1), ("b", 2)):
        branch(
            study,
            name,
            lambda n=count: (
                study.edit("gates.yaml", "min_items: 3", f"min_items: {n}"),
                study.amend().expect(0),
            ),
        )
    merge(study, "a", "b")
    study.check().expect(1, "merge-conflict")
    study.amend().expect(0)
    study.check().expect(3)


def test_o2_a_clone_with_autocrlf_verifies(released, tmp_path):
    clone = released.commit().clone(tmp_path / "clone", "-c", "core.autocrlf=true")
    assert b"\r\n" in (clone / "gates.yaml").read_bytes()
    clone.check().expect(0)
    (released / ".gitattributes").unlink()
    bare = released.commit().clone(tmp_path / "bare", "-c", "core.autocrlf=true")
    assert (
        "Only line endings differ" in bare.check().expect(1).finding("artifact-changed")["message"]
    )


def test_o2_init_says_when_tracked_files_need_renormalizing(folder, tmp_path):
    folder.write("paper.md", "Text.\r\n")
    folder.write("my rows.csv", "a,b\r\n1,2\r\n")
    folder.git("init", "-q")
    folder.git("config", "core.autocrlf", "true")
    folder.commit()("init", "--adopt", "--paper", "paper.md", "--results", "my rows.csv").expect(
        0, "git add --renormalize ."
    )
    folder.git("add", "--renormalize", ".")
    folder.commit().clone(tmp_path / "clone").check().expect(0)


@pytest.mark.parametrize("path", ["données/", "données/résumé final.csv", "données/ré*.csv"])
def test_o3_accented_names_verify_in_either_normal_form(folder, path):
    name = "données/résumé final.csv"
    folder.write(name, "a\n1\n")
    folder.holding({"path": path})("seal", "collect").expect(0)
    shutil.rmtree(folder / "données")
    folder.write(unicodedata.normalize("NFD", name), "a\n1\n")
    folder.check().expect(0)


def test_o3_a_name_that_is_not_utf8_is_recorded_and_shown(folder):
    name = os.fsdecode(b"data/caf\xe9.txt")
    folder.write(name, "one")
    folder.holding({"path": "data/"})("seal", "collect").expect(0)
    folder.write(name, "two")
    folder("check").expect(1, "caf")


def test_o4_litter_is_ignored_before_anything_looks_at_it(folder):
    folder.write("data/main.tex", "text")
    folder.holding({"path": "data/", "ignore": ["*.tmp", "/scratch/"]})("seal", "collect").expect(0)
    for name in [
        "__pycache__/a.pyc",
        ".DS_Store",
        ".main.tex.swp",
        "main.tex~",
        "main.aux",
        "main.log",
        "main.synctex.gz",
        "a.tmp",
        "scratch/x",
    ]:
        folder.write(f"data/{name}", "litter")
    (folder / "data/.venv/bin").mkdir(parents=True)
    (folder / "data/.venv/bin/python").symlink_to(sys.executable)
    (folder / "data/.#main.tex").symlink_to("/nobody@nowhere")
    folder.write(".proctor/ledger/.DS_Store", "litter")
    folder.check().expect(0)
    folder.write("data/train.log", "a result")
    folder.check().expect(1, "train.log")


def lfs_pointer(data):
    return f"version https://git-lfs.github.com/spec/v1\noid sha256:{hashlib.sha256(data).hexdigest()}\nsize {len(data)}\n"


@pytest.mark.parametrize("path", ["data/", "data/private.csv"])
@pytest.mark.parametrize("store", ["ignored", "lfs", "annex"])
def test_o5_data_that_was_not_fetched_is_unavailable(folder, tmp_path, store, path):
    folder.write("data/private.csv", "secret\n1\n")
    folder.write("data/public.csv", "open\n1\n")
    folder.write(".gitignore", "private.csv\n" * (store == "ignored"))
    folder.holding({"path": path})("seal", "collect").expect(0)
    clone = folder.commit().clone(tmp_path / "clone")
    if store == "lfs":
        clone.write("data/private.csv", lfs_pointer(b"secret\n1\n"))
    elif store == "annex":
        (clone / "data/private.csv").unlink()
        (clone / "data/private.csv").symlink_to("../.git/annex/objects/aa/bb/KEY/KEY")
    else:
        assert b"secret\n1\n" not in clone.files(state=True).values()
    result = clone.check("--allow-pending").expect(3)
    assert result.state("data", "artifacts") == result.state("all") == "unavailable"
    clone("seal", "collect", "--reason", "x").expect(3)
    if path == "data/":
        clone.write("data/public.csv", "open\n2\n")
        clone.check().expect(1, "public.csv")


def test_o5_a_pointer_to_other_data_is_a_change(folder):
    folder.write("a.csv", "a\n1\n")
    folder.holding({"path": "a.csv"})("seal", "collect").expect(0)
    folder.write("a.csv", lfs_pointer(b"a\n2\n"))
    folder.check().expect(1, "a.csv")


def test_o5_snapshot_false_keeps_no_copy(folder):
    folder.write("a.csv", "secret\n")
    folder.holding({"path": "a.csv", "snapshot": False})("seal", "collect").expect(0)
    folder.write("a.csv", "other\n")
    assert b"secret\n" not in folder.files(state=True).values()
    folder("restore", "data").expect(1, "no snapshot")


def test_o6_yaml_is_read_as_1_2_into_json_types(folder):
    folder.write(
        "a.yaml",
        "day: 2026-01-02\nanswer: no\nrate: 1e-5\ntime: 12:30\nid: 010\ntext: |\n  a\n  b\n7: seven\nbase: &b {x: 1}\nmore: {<<: *b, y: ~}\n",
    )
    expected = {
        "day": "2026-01-02",
        "answer": "no",
        "rate": 0.00001,
        "time": "12:30",
        "id": 10,
        "text": "a\nb\n",
        "7": "seven",
        "base": {"x": 1},
        "more": {"x": 1, "y": None},
    }
    folder.write("s.json", {"const": expected})
    folder.holding({"path": "a.yaml", "schema": "s.json"})("seal", "collect").expect(0)


ROWS = [{"arm": "é 1", "seed": 1, "score": 0.5}, {"arm": "007", "seed": 2, "score": 1234.25}]
SAVED = {
    "clean": "arm,seed,score\né 1,1,0.5\n007,2,1234.25\n",
    "bom and crlf": "\ufeffarm,seed,score\r\né 1,1,0.5\r\n007,2,1234.25\r\n",
    "semicolons and decimal commas": "arm;seed;score\né 1;1;0,5\n007;2;1.234,25\n",
    "tabs": "arm\tseed\tscore\né 1\t1\t0.5\n007\t2\t1234.25\n",
    "sep line": "sep=;\narm;seed;score\né 1;1;0.5\n007;2;1234.25\n",
    "title and empty rows": 'Results, May,\n,,\narm,seed,score\né 1,1,0.5\n\n007,2,"1,234.25"\n,,\n',
    "case, spaces, trailing commas": "Arm , SEED, Score,\né 1, 1, 5e-1,\n007, 2.0, 1234.25,\n",
}


def table_study(folder, content, name="rows.csv", checks=(), **row):
    properties = {**LINE["properties"], "arm": {"type": "string"}, **row}
    folder.write("row.json", {**LINE, "properties": properties})
    folder.write(name, content)
    return folder.holding({"path": name, "rows": "row.json", "live": True}, checks=checks).check()


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_o7_a_table_as_excel_saves_it_reads_like_the_clean_one(folder, content):
    table_study(folder, content, checks=[{"assert": {"artifact": "data", "equals": ROWS}}]).expect(
        0
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (SAVED["clean"].encode("cp1252"), "not UTF-8"),
        (SAVED["clean"].encode("utf-16"), "not UTF-8"),
        ("arm;seed;score\na;1;1,234\n", "a decimal or a thousands mark"),
        ("arm;seed;score\na;1;0,5\nb;2;0.25\n", "mixes decimal points"),
        ("arm,seed,score\na,1,0,5\n", "this row has 4 cells"),
        ("seed,score,score\n1,2,3\n", "2 columns are named"),
        ('arm,seed,score\n"a,1,0.5\nb,2,0.5\n', "not a valid table"),
        ("arm,seed,score\n", "no rows"),
    ],
)
def test_o7_or_gets_a_message_that_names_the_ambiguity(folder, content, cause):
    table_study(folder, content).expect(1, cause)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("rows.csv", "seed,score\n1,\n2,NaN\n3,null\n4,2\n"),
        (
            "rows.jsonl",
            "".join(f'{{"seed": 1, "score": {x}}}\n' for x in ("null", "NaN", "Infinity", 2)),
        ),
    ],
)
def test_o8_missing_values_are_counted_and_never_zero(folder, tmp_path, name, content):
    nothing = [{"assert": {"artifact": "data", "pointer": "/1/score", "equals": None}}]
    result = table_study(
        folder, content, name, nothing, score={"type": ["number", "null"], "minimum": 1}
    )
    assert "3 missing values in 4 rows" in result.expect(0).finding("missing-values")["message"]
    table_study(Folder(tmp_path / "strict"), content, name, score={"type": "number"}).expect(
        1, "has a missing value"
    )


def test_o9_check_writes_nothing_and_takes_no_lock(released):
    shutil.rmtree(released.commit() / ".proctor/cache")
    (released / ".proctor/cache").touch()  # `status` would keep a cache, and does without
    before = {path: path.stat().st_mtime_ns for path in released.root.rglob("*")}
    for command in ("check", "status", "log", "next"):
        released(command).expect(0)
    assert {path: path.stat().st_mtime_ns for path in released.root.rglob("*")} == before


def test_o9_a_writer_waits_briefly_and_names_the_holder(study):
    hold = "import sys, pathlib\nfrom proctor.ledger.lock import locked\nwith locked(pathlib.Path()):\n print(flush=True); sys.stdin.read()"
    with subprocess.Popen(
        [sys.executable, "-c", hold], cwd=study.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        holder.stdout.readline()
        study.check().expect(3)
        study("seal", "plan").expect(2, f"locked by process {holder.pid}")
        waiting = study.start("seal", "plan")
        holder.kill()
    waiting.wait().expect(0)


def test_o10_writers_at_once_make_one_chain(folder):
    names = [f"part{i}" for i in range(6)]
    folder.define(
        {n: {"path": f"{n}.txt"} for n in names}, {n: {"produces": [n]} for n in names}
    ).expect(0)
    for name in names:
        folder.write(f"{name}.txt", name)
    results = [
        writer.wait() for writer in [folder.start("seal", name) for name in (*names, names[0])]
    ]
    assert sorted(result.code for result in results) == [0] * 6 + [2]
    assert [int(path.name[:8]) for path in folder.events()] == list(range(8))
    folder.check().expect(0)


@pytest.fixture(params=["kill", "full"])
def faults(request, thorough):
    """At every change to the file system, or else at every third."""
    first = 1 if thorough or request.param == "kill" else 2
    return [(step, request.param) for step in range(first, 200, 1 if thorough else 3)]


def test_o10_a_kill_or_a_full_disk_at_any_point_loses_nothing(study, tmp_path, faults):
    study.through("protocol").write("code/mine.py", "my own work")
    events = {path.name for path in study.events()}
    for step, kind in faults:
        copy = Folder(shutil.copytree(study.root, tmp_path / f"copy{step}"))
        result = copy("next", "--execute", fault=(step, kind))
        assert events <= {path.name for path in copy.events()}
        assert b"my own work" in copy.files(state=True).values()
        if result.code == 0:
            break
        if copy.check().expect(3).state("code", "artifacts") != "current":
            copy("next", "--execute").expect(0)
        assert copy.read("code/run.py") == CODE
    assert 10 < step < 190


def test_o10_so_does_one_in_init(tmp_path, faults):
    for step, kind in faults:
        folder = Folder(tmp_path / str(step))
        folder.write("study.yaml", "question: Q\nresponsible: Ada\n")
        if folder("init", fault=(step, kind)).code == 0:
            break
        folder("init").expect(0)
        folder.check().expect(3)
    assert 10 < step < 190


def test_o11_a_person_decides_while_a_unit_runs(study):
    study.through("protocol").script(
        "implement",
        "import time\nwhile not (scripts / 'go').exists(): time.sleep(0.01)\nwrite('code/run.py', 'x = 1')",
    )
    running = study.start("next", "--execute")
    wait_until(lambda: "implement" in study.calls())
    try:
        study("decide", "protocol", "--as", "Grace", answers=YES).expect(0)
        study("next", "--execute").expect(2, "unit implement is locked")
    finally:
        study.scripts.write("go", "")
    running.wait().expect(0)
    assert [json.loads(path.read_bytes())["type"] for path in study.events()[-3:]] == [
        "started",
        "decided",
        "recorded",
    ]


@pytest.mark.parametrize(
    "argv", [("--from", "brief.json"), ("--adopt", "--paper", "paper.md", "--results", ".")]
)
def test_o12_init_changes_no_file_of_the_users(folder, argv):
    mine = {
        "paper.md": "Mine.",
        "plan.yaml": "mine",
        "roles/reviewer.md": "Mine.",
        ".gitignore": "x",
        "r.csv": "a\n1\n",
        "brief.json": '{"question": "Q?", "responsible": "Ada"}',
    }
    for name, text in {**mine, ".gitattributes": "*.png binary"}.items():
        folder.write(name, text)
    folder("init", *argv).expect(0)
    assert {name: folder.read(name) for name in mine} == mine
    assert folder.read(".gitattributes").startswith("*.png binary\n# >>> proctor")


@pytest.mark.parametrize("name", ["study.yaml", "graph.yaml", "gates.yaml"])
def test_o12_init_refuses_rather_than_replace_one(folder, name):
    for file in (name, "paper.md", "r.csv"):
        folder.write(file, "something: else\n")
    folder.write("brief.yaml", "question: Q\nresponsible: Ada\n")
    before = folder.files(state=True)
    folder("init", "--from", "brief.yaml").expect(2)
    folder("init", "--adopt", "--paper", "paper.md", "--results", "r.csv").expect(2)
    assert folder.files(state=True) == before


def test_o13_a_study_verifies_from_its_own_files_alone(released, tmp_path):
    for name in ("providers.yaml", "assignment.yaml"):
        (released / name).unlink()
    clone = released.commit().clone(tmp_path / "clone")
    shutil.rmtree(released.scripts.root)
    assert not (clone / ".proctor/logs").exists()
    Folder(clone.root.rename(tmp_path / "moved")).check().expect(0)
    released.write("assignment.yaml", "roles: {execution: {provider: gone}}")
    released.check().expect(0)


@pytest.mark.parametrize("screen", [False, True])
def test_o14_markup_and_control_codes_stay_text(tmp_path, screen):
    hostile = "[bold red]x[/] \x1b[2J\x1b]0;t\x07<b>\n::error::boo\r::stop ##[error]"
    study = Study(tmp_path / "study").create().through("write")
    study.script(
        "claims",
        f"print({hostile!r}, file=sys.stderr)\nreply('revise', findings=[{{'message': {hostile!r}, 'file': '::error::f'}}])",
    )
    shown = [study("challenge", "claims", "--as", hostile).expect(1)]
    options = {"answers": "", "screen": True} if screen else {}
    shown += [
        study(*argv, **options) for argv in (["next"], ["log"], ["log", study.events()[-1].name])
    ]
    study.write(f"code/{hostile.replace('/', '')}", "x")
    shown += [
        study(*argv, **options) for argv in (["check"], ["status"], ["check", "--format", "json"])
    ]
    for result in shown:
        assert "[bold" in result.text
        assert not any(code in result.text for code in ("\x1b[2J", "\x07", "##["))
        assert not any(line.strip().startswith("::") for line in result.text.splitlines())


BOMB = "a: &a [x,x,x,x,x,x,x,x,x]\n" + "".join(
    f"{b}: &{b} [{f'*{a},' * 9}]\n" for a, b in zip("abcdefghijk", "bcdefghijkl", strict=True)
)


@pytest.mark.parametrize(
    ("name", "content", "limit"),
    [
        ("a.json", "[" * 101 + "]" * 101, "100 levels"),
        ("a.json", "[" * 200_000, "100 levels"),
        ("a.yaml", "[" * 200_000, "100 levels"),
        ("a.yaml", BOMB, "YAML aliases"),
        ("a.json", None, "256 MiB"),
    ],
    ids=range(5),
)
def test_o15_a_document_past_a_limit_is_refused_by_name(folder, name, content, limit):
    folder.write("s.json", {})
    folder.holding({"path": name, "schema": "s.json"})
    folder.write(name, "[" * 100 + "]" * 100)
    folder("seal", "collect").expect(0)
    path = folder.write(name, content or "")
    if content is None:
        os.truncate(path, (256 << 20) + 1)
    folder("seal", "collect", "--reason", "x").expect(1, "limit-exceeded", limit)
    path.unlink()


def test_o15_so_is_a_config_file(study):
    study.write("gates.yaml", "#" * (4 << 20) + "\n")
    study("check").expect(2, "4 MiB")
