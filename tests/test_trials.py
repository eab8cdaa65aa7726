"""Trials and the holdout, through the CLI."""

import hashlib
import json
import os
import random
import re
import shlex
import shutil
import signal
import subprocess
import sys

import pytest
from builder import Folder, Study, wait_until
from harness import REPO
from hypothesis import given
from hypothesis import strategies as st

from proctor.errors import UsageError
from proctor.trials.criteria import parse_criterion

PYTHON = (sys.executable, "-IS")
FIT = """\
import os, sys
rows = open(os.environ.get("PROCTOR_HOLDOUT", "data/seen.csv")).read().split()[1:]
gains = [float(row.split(",")[int(sys.argv[1]) + 1]) for row in rows]
exec(" ".join(sys.argv[2:]))
open("scores.csv", "w").write("t,gain\\n" + "".join(f"{t},{g}\\n" for t, g in enumerate(gains)))
open("metrics.json", "w").write('{"gain": %r, "n": %d}' % (sum(gains) / len(gains), len(gains)))
"""
EFFECT, STRONGER = 50, 51


def table(seed):
    """Columns 0 to 49 are noise, and the last two have real effects."""
    draw = random.Random(seed).gauss
    rows = ([t, *(round(draw(mean, 1), 3) for mean in [0] * 50 + [0.6, 0.9])] for t in range(100))
    return (
        "\n".join(",".join(map(str, row)) for row in [["t", *(f"c{i}" for i in range(52))], *rows])
        + "\n"
    )


class Search(Study):
    def begin(self, *terms):
        self.write("fit.py", FIT)
        self.write("data/seen.csv", table(1))
        self.write("data/unseen.csv", table(2))
        self.write("paper.md", "Nothing yet.\n")
        self.holding({"path": "paper.md", "live": True}).staff()
        self("holdout", "protect", "data/unseen.csv").expect(0)
        self("trial", "setup", "--score", "gain", "--cases", "independent", *terms).expect(0)
        return self

    def register(self, name, column=EFFECT, *options, criterion="gain > 0", also=""):
        fixed = ("--criterion", criterion, "--expect", "a gain", "--needs", "data", *options)
        return self("trial", "register", name, *fixed, "--", *PYTHON, "fit.py", column, also)

    def tried(self, name, *given, **more):
        self.register(name, *given, **more).expect(0)
        return self("trial", "run", name, "--format", "json")

    def review(self, name, reply="reply('pass')"):
        self.script(name, reply)
        return self("trial", "review", name)

    def crown(self, name="real", *given, **more):
        self.tried(name, *given, **more).expect(0)
        self.review(name).expect(0)
        self("trial", "best").expect(0)
        return self

    def ask(self, *argv):
        return self("trial", *argv, "--format", "json").json


@pytest.fixture
def search(tmp_path):
    return Search(tmp_path / "study").begin("--budget", 50)


def test_the_tutorial(tmp_path):
    folder = Folder(shutil.copytree(REPO / "examples/search", tmp_path / "search"))
    typed = re.findall(r"(?m)^\$ (.*?)(  # exits 1)?$", (REPO / "docs/trials.md").read_text())
    subprocess.run(shlex.split(typed[0][0]), cwd=folder.root, check=True)
    for line, fails in typed[1:]:
        said = folder(*shlex.split(line)[1:], answers="y\n\n").expect(int(bool(fails)))
    said.expect(0, "5 trials: 1 passed, 1 failed, 3 made outside", "ceiling is `validated`")


def test_fifty_noise_trials_yield_no_best_and_one_effect_among_them_is_found(search, tmp_path):
    with pytest.MonkeyPatch.context() as patch:  # or each command would judge all trials again
        patch.setattr("harness.UNFORKED", {"trial"})
        for column in range(49):
            search.register(f"n{column}", column).expect(0)
            search("trial", "run", f"n{column}")
    planted = Search(
        shutil.copytree(
            search.root, tmp_path / "planted", ignore=shutil.ignore_patterns("unseen.csv")
        )
    )
    os.rename(search / "data/unseen.csv", planted / "data/unseen.csv")
    search.tried("n49", 49)
    rows = search.ask("list")["tree"]
    assert len(rows) == 50
    assert sum(row["verdict"] == "pass" for row in rows) > 15  # the criterion alone is fooled
    search.review(min(rows, key=lambda row: row["p"])["id"]).expect(0)
    search("trial", "best").expect(
        1, "none of 50 trials is eligible", "a p within its level of 0.001"
    )
    search.register("more").expect(0)
    search("trial", "run", "more").expect(1, "budget of 50 trials is spent")

    best = planted.crown().ask("best")
    assert (best["id"], best["trials"], best["discovery"]) == ("real", 50, True)
    assert "real" in best["confidence_set"]
    assert best["overfitting"] < 0.1
    planted("holdout", "open", "n0").expect(1, "only the best")
    planted("holdout", "open", "real").expect(0, "PASSED")
    assert planted.check().expect(0).json["ceiling"]["level"] == "validated"


def test_terms_and_registrations_are_fixed(search):
    search("trial", "setup", "--score", "gain", "--cases", "ordered", "--alpha", "0.1").expect(0)
    assert search.tried("a", 0, criterion="gain > 5").expect(1).json["level"] == 0.05
    search("trial", "setup", "--score", "gain", "--cases", "independent").expect(1, "fixed")
    search.register("A", 0).expect(1, "are fixed")
    search("trial", "run", "a").expect(1, "final")
    search("trial", "close", "--reason", "enough").expect(0, "1 trial")
    search.register("b").expect(1, "closed the search: enough")


def test_crashes_interruptions_and_outside_work_use_their_turns(tmp_path):
    search = Search(tmp_path / "study").begin("--rule", "lond", "--time-limit", "30m")
    assert search.tried("crash", also="1/0").expect(1).json["verdict"] == "crashed"
    search.register(
        "slow", also=f"open({str(tmp_path / 'up')!r}, 'w'); import time; time.sleep(60)"
    )
    process = search.start("trial", "run", "slow")
    wait_until((tmp_path / "up").exists)
    assert search.tried("beside").json["level"] == pytest.approx(0.05 / 12 / (11 / 6))
    search("trial", "run", "slow").expect(2, "locked")
    os.kill(process.pid, signal.SIGINT)
    process.wait().expect(130)
    search("trial", "explore", "--count", 5, "--what", "plots").expect(0)
    last = search.tried("last").json
    assert (last["trials"], last["level"]) == (9, pytest.approx(0.05 / 90 * 2 / (7129 / 2520)))
    search.check().expect(0, "9 trials: 2 passed, 2 crashed or unfinished, 5 made outside")
    actions = [(one["action"], one["trial"]) for one in search.ask("next")["options"]]
    assert {("debug", "crash"), ("review", "last"), ("fresh", None)} <= set(actions)


def test_a_missing_metric_or_score_or_scenario_fails(tmp_path):
    search = Search(tmp_path / "study").begin("--scenario", "costs", "--time-limit", "2s")
    stressed = (
        "import atexit; atexit.register(lambda: open('metrics.json', 'w').write({!r}))".format
    )
    assert (
        search.tried("a", criterion="gain > 0 | size > 1").expect(1, "`size` is missing").json["p"]
        < 0.01
    )
    search.tried("b", also=stressed('{"gain": 1, "scenarios": {"costs": {"gain": -1}}}')).expect(
        1, "scenario `costs`"
    )
    search.tried("c", also=stressed('{"gain": NaN}')).expect(1, "no finite number")
    search.tried(
        "d", 0, criterion="scores.mean > 0.5", also=stressed('{"scores": {"mean": 9}}')
    ).expect(1)
    search.tried("e", also=stressed('{"gain": 1, "scenarios": {"costs": {"gain": 0.5}}}')).expect(0)
    search.register("f", also="gains[3] = float('nan')")
    search(
        "trial", "register", "g", "--criterion", "a > 0", "--expect", "it hangs", "--", "sleep", 60
    )
    search("trial", "run", "g").expect(1, "timed out")
    search("trial", "run", "f").expect(1, "scores.csv:5", "7 trials")


def test_check_finds_what_was_edited_or_never_run(search):
    search.write("hope.md", "A gain of 0.5.\n")
    search(
        "trial",
        "register",
        "a",
        "--criterion",
        "gain > 0",
        "--expect",
        "hope.md",
        "--needs",
        "data",
        "--",
        *PYTHON,
        "fit.py",
        EFFECT,
    )
    search("trial", "run", "a").expect(0)
    search.edit("fit.py", "import", "import  ")
    assert search.check().expect(0).finding("trial-needs-edited")["file"] == "fit.py"
    search.edit("trials/a/metrics.json", "100", "1000")
    search.edit("hope.md", "0.5", "0.6")
    search.write("trials/b/metrics.json", {"gain": 9})
    found = {
        f["code"]: f["file"]
        for f in search.check().expect(1).findings()
        if f["severity"] == "error"
    }
    assert found == {
        "trial-changed": "trials/a/metrics.json",
        "expectation-changed": "hope.md",
        "trial-unrecorded": "trials/b/metrics.json",
    }
    search("trial", "show", "a").expect(1)
    search.review("a").expect(1, "not as recorded")
    shutil.rmtree(search / "trials/b")
    search("trial", "restore", "a").expect(0, "3 files")
    assert not search.check().expect(0).findings("trial-needs-edited")

    event, path = search.last_event(), search.events()[-1]
    event["judgement"]["scores"]["p"] /= 100
    path.unlink()
    forged = json.dumps(event).encode()
    path.with_name(f"{path.name[:9]}{hashlib.sha256(forged).hexdigest()}.json").write_bytes(forged)
    search.check().expect(1).finding("trial-misjudged")


def test_the_title_is_granted_once_and_freezes_the_code(search):
    search.tried("good").expect(0)
    search.tried("better", STRONGER).expect(0)
    search.tried("doubted", STRONGER, also="gains = [g + 1 for g in gains]").expect(0)
    search("trial", "best").expect(1, "needs a review")
    search.review(
        "good", "reply('pass', findings=[{'message': 'It is low.', 'fix': 'More seeds.'}])"
    ).expect(0, "It is low. Try: More seeds.")
    assert "a gain" in search.prompt("good")
    search.review("doubted", "print('fine')").expect(1, "no verdict")
    search.review("doubted", "reply('block')").expect(1)
    search.review("doubted").expect(1, "has had its review")
    search.review("better").expect(0)
    assert search.ask("best")["id"] == "better"
    search("trial", "explore", "--count", 10**9, "--what", "a sweep").expect(0)
    assert search.ask("best")["id"] == "better"
    assert search.ask("show", "good")["deflated_sharpe"] < 0.95
    search.edit("fit.py", "import", "import  ")
    search.check().expect(1).finding("trial-changed")
    search("holdout", "open", "better").expect(1, "fit.py")
    assert search("holdout", "status", "--format", "json").json["state"] == "protected"


def test_no_branch_is_advised_past_half_of_the_runs(search):
    search.tried("a", 1, criterion="n > 1")
    assert search.ask("next")["action"] == "improve"
    search.tried("a1", 2, "--parent", "a", criterion="n > 1")
    advice = search.ask("next")
    assert (advice["action"], advice["reason"]) == ("fresh", "the branch of `a` has 2 of 2 runs")
    search("trial", "list").expect(0, "+ a1")


def test_a_dry_run_records_nothing_and_says_how_often_noise_passes(search):
    search.tried("a").expect(0)
    before = search.events()
    loose = search.register(
        "b", 0, "--dry-run", "--format", "json", "--parent", "a", criterion="gain > 0 & loss < 1"
    ).json
    strict = search.register(
        "b", 0, "--dry-run", "--format", "json", "--n", 10, criterion="scores.p < 0.05"
    ).json
    assert (loose["noise_pass"], loose["assumed"]) == (pytest.approx(0.5, abs=0.05), ["loss"])
    assert strict["noise_pass"] == pytest.approx(0.045, abs=0.02)
    assert strict["power"] < 0.05 < 0.9 < loose["power"]
    assert (
        search.register(
            "b", 0, "--dry-run", "--format", "json", criterion="gain > 0 & n > 300"
        ).json["n"]
        == 301
    )
    assert search.events() == before


def test_the_holdout_stays_out_of_workspaces_objects_and_git(search, tmp_path):
    search.tried("a", also="assert os.listdir('data') == ['seen.csv']").expect(0)
    search.register("b", 0, "--needs", "data/unseen.csv").expect(1, "is the holdout")
    assert not (search / "data/unseen.csv").stat().st_mode & 0o777
    assert table(2).encode() not in [
        p.read_bytes() for p in (search / ".proctor/objects").iterdir()
    ]
    search.commit().clone(tmp_path / "clone", "-c", "core.autocrlf=true").check().expect(0).finding(
        "holdout-absent"
    )
    search.write("data/copy.csv", table(2))
    search.tried("c").expect(1, "copy of the holdout")


def test_a_holdout_found_readable_stays_spoiled(search):
    search.crown()
    (search / "data/unseen.csv").chmod(0o644)
    search.check().expect(1).finding("holdout-spoiled")
    search("holdout", "status").expect(1, "SPOILED")
    (search / "data/unseen.csv").chmod(0)
    search("holdout", "open", "real").expect(1, "found readable")
    search("holdout", "protect", "data/seen.csv").expect(1, "no unseen data")
    search.write("new.csv", table(3))
    search("holdout", "protect", "new.csv", "--replaces", "data/seen.csv").expect(0)
    search("holdout", "open", "real").expect(0)
    assert search.check().expect(0).finding("holdout-spoiled")["severity"] == "warning"


def test_a_changed_holdout_is_spoiled(search):
    search.crown()
    (search / "data/unseen.csv").chmod(0o600)
    search.edit("data/unseen.csv", "0.1", "0.9")
    (search / "data/unseen.csv").chmod(0)
    search("holdout", "open", "real").expect(1, "was changed")
    search.check().expect(1).finding("holdout-spoiled")


@pytest.mark.parametrize(
    ("also", "why"),
    [
        ("assert 'PROCTOR_HOLDOUT' not in os.environ", "look is spent"),
        (
            "gains = [float(r.split(',')[51]) for r in open('data/seen.csv').readlines()[1:]] + gains * ('PROCTOR_HOLDOUT' in os.environ)",
            "not of the holdout",
        ),
        (
            "gains = [g - 0.6 * ('PROCTOR_HOLDOUT' in os.environ) for g in gains]",
            "on the holdout, above 0.05",
        ),
    ],
)
def test_any_failure_spends_the_look(search, also, why):
    search.crown(also=also)("holdout", "open", "real").expect(1, why)
    search("holdout", "open", "real").expect(1, "was spent")
    search.write("new.csv", table(3))
    search("holdout", "protect", "new.csv").expect(1, "one look")
    assert search.check().expect(0).json["ceiling"]["level"] == "descriptive"


def test_a_claim_is_held_to_its_trials_ceiling(search):
    search.write(
        "graph.yaml",
        {
            "artifacts": {
                n: {"path": p, "live": True} for n, p in (("data", "paper.md"), ("map", "map.json"))
            }
        },
    )
    search.write(
        "gates.yaml",
        {
            "gates": {
                "all": {
                    "kind": "auto",
                    "inputs": ["data"],
                    "checks": [{"claims": {"claims": "map", "manuscript": "data"}}],
                }
            }
        },
    )
    search("init").expect(0)
    search.write("paper.md", "It was validated on held-out data.\n")
    search.write(
        "map.json",
        {
            "claims": [
                {
                    "id": "c",
                    "text": "It was validated on held-out data.",
                    "level": "descriptive",
                    "trials": ["real"],
                }
            ]
        },
    )
    search.check().expect(1).finding("claim-unsupported")
    search.crown().check().expect(1, "after 1 trial, `validated` needs a passed holdout")
    search("holdout", "open", "real").expect(0)
    search.check().expect(0).finding("trials-unreported")
    search.write("paper.md", "It was validated on held-out data. We ran 1 trial.\n")
    assert search.check().expect(0).state("all") == "pass"
    search("trace", "c").expect(0, "real, one of 1 trial", "holdout")


def test_cutting_the_input_shows_a_trial_that_looks_ahead(search):
    search.tried("peek", also="gains = [g + sum(gains) / len(gains) for g in gains]").expect(0)
    search("reproduce", "peek", "--cut", "data/seen.csv", "--at", 100).expect(
        2, "would show nothing"
    )
    search("reproduce", "peek", "--cut", "data/seen.csv", "--at", 60).expect(
        1, "at t = 0", "looks ahead"
    )
    search("reproduce", "peek").expect(0, "same bytes")
    again = search.tried("renamed", also="gains = [g + sum(gains) / len(gains) for g in gains]")
    assert "not to look ahead" in again.json["lacks"]
    search.tried(
        "afar",
        also=f"gains = [float(r.split(',')[51]) for r in open({str(search / 'data/seen.csv')!r}).readlines()[1:]]",
    )
    search("reproduce", "afar", "--cut", "data/seen.csv", "--at", 60).expect(1, "from elsewhere")
    assert search.ask("show", "afar")["ceiling"]["level"] == "descriptive"


@pytest.mark.parametrize(("span", "code"), [("[: i + 1]", 0), ("", 1)])
def test_cutting_the_input_of_a_unit(folder, span, code):
    folder.write("in.csv", "Prices\nDate;price\n2024/1/30;1\n\n2024/1/31;2\n2024/2/1;4\n")
    folder.write(
        "run.py",
        f"rows = [r.split(';') for r in open('in.csv').read().split()[2:]]\nprint('date,top', *(f'{{r[0]}},{{max(r[1] for r in rows{span})}}' for i, r in enumerate(rows)), sep='\\n', file=open('out.csv', 'w'))",
    )
    artifacts = {
        "prices": {"path": "in.csv", "live": True},
        "code": {"path": "run.py", "live": True},
        "out": {"path": "out.csv"},
    }
    folder.define(
        artifacts,
        {"fit": {"run": [*PYTHON, "run.py"], "needs": ["prices", "code"], "produces": ["out"]}},
    ).expect(0)
    folder("next", "--execute").expect(0)
    folder("reproduce", "fit", "--cut", "prices", "--at", "01/02/2024").expect(2, "one way")
    folder("reproduce", "fit", "--cut", "prices", "--at", "1 Feb 2024").expect(code)
    assert bool(folder.check().expect(0).findings("look-ahead")) == bool(code)


def test_merged_branches_add_up_and_lower_the_later_level(tmp_path):
    search = Search(tmp_path / "study").begin().commit()
    for branch, column in (("one", EFFECT), ("two", STRONGER)):
        search.git("checkout", "-q", "-b", branch, "main")
        assert search.crown(branch, column).ask("show", branch)["level"] == 0.025
        search.commit()
    search.git("merge", "-q", "one")
    assert sorted(row["level"] for row in search.ask("list")["tree"]) == pytest.approx(
        [0.05 / 6, 0.025]
    )
    search.check().expect(0, "2 trials", "none of them holds it")
    assert search.ask("best")["id"] == "two"


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("return > 0 AND n ≥ 30", True),
        ("0 < return <= .5 && (n = 1 || 'top-1' == true)", True),
        ("abs(return - 1) * 2 > n / 10", False),
        ("return > -1e-3 & n > 30", False),
        ("return / (n - 30) > 1", False),
    ],
)
def test_criteria(text, holds):
    assert holds is not any(parse_criterion(text).unmet({"return": 0.5, "n": 30, "top-1": 1}))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "gain",
        "1 > 0 | a > 0",
        "a > 0,5",
        "a > 5%",
        "(a > 0",
        "a > 1e999",
        "__import__('os') > 0",
        "(" * 99 + "a",
    ],
)
def test_what_is_no_criterion(text):
    with pytest.raises(UsageError):
        parse_criterion(text)


@given(st.lists(st.sampled_from([*"ab()<>=&|+-*/ 01.", "abs(", "a > 0", "1e308"]), max_size=12))
def test_a_criterion_is_refused_or_reads_back_the_same(words):
    try:
        parsed = parse_criterion("".join(words))
    except UsageError:
        return
    metrics = dict.fromkeys(parsed.metrics, 0.5)
    assert parse_criterion(str(parsed)).value(metrics) == parsed.value(metrics)


def test_a_holdout_whose_rows_the_trial_saw_is_spoiled_at_the_look(search):
    search.write("data/seen.csv", table(1) + table(2).partition("\n")[2])
    search.crown()("holdout", "open", "real").expect(1, "most of its rows")
    assert search.check().expect(1).json["ceiling"]["level"] == "confirmatory"


def test_empty_rows_among_bare_scores_are_not_dropped(search):
    search.tried(
        "a",
        also="import atexit; atexit.register(lambda: open('scores.csv', 'w').write('gain\\n1\\n2\\n\\n3\\n'))",
    ).expect(1)
    assert "may be a missing score" in search.last_event()["findings"][0]["message"]
