"""The example run of the rgraph package, used as data."""

import shutil
from importlib.metadata import distribution

import pytest
from builder import Folder
from test_statistics import estimate

RUN = distribution("rgraph").locate_file("rgraph/kit/example-run")


def test_it_imports_and_its_history_is_marked(folder):
    folder("init", "--from-rgraph", RUN).expect(0)
    result = folder.check().expect(0)
    assert {gate["state"] for gate in result.json["gates"]} == {"caveat"}
    assert len(result.json["gates"]) == 10
    assert result.finding("imported")["severity"] == "warning"
    assert result.json["ceiling"] is None
    folder("log").expect(0, "(imported)")
    folder("init", "--from-rgraph", RUN).expect(2, "empty folder")
    audit = folder(
        "audit", "manuscript.md", "--results", "statistical_report.json", "--format", "json"
    ).expect(1)
    assert [
        n["text"] for n in audit.json["numbers"] if n["status"] in ("mismatch", "unsupported")
    ] == ["8.99"]


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [("statistical_report.json", "2.092", "2.192"), ("raw_results.jsonl", "10.25", "11.25")],
)
def test_a_run_that_fails_its_own_hashes_is_refused(folder, tmp_path, file, old, new):
    Folder(shutil.copytree(RUN, tmp_path / "run")).edit(file, old, new)
    folder("init", "--from-rgraph", tmp_path / "run").expect(1, file)
    assert not folder.files(state=True)


def test_our_statistics_give_its_paired_gains_from_its_raw_rows(folder):
    grid = {
        "seeds": list(range(41, 61)),
        "arms": ["ls", "lmmse", "learned"],
        "conditions": {"snr_db": [-10, -5, 0, 5, 10]},
        "arm_column": "estimator",
    }
    comparisons = [
        {
            "arm": "lmmse",
            "baseline": "learned",
            "where": {"snr_db": snr},
            "scale": "log_ratio",
            "log": "decibel",
        }
        for snr in (-10, -5, 0)
    ]
    found = estimate(
        folder, comparisons, (RUN / "raw_results.jsonl").read_bytes(), grid, "mse", "rows.jsonl"
    )
    assert [(round(e["estimate"], 3), e["n"]) for e in found] == [
        (2.092, 20),
        (4.611, 20),
        (6.492, 20),
    ]
