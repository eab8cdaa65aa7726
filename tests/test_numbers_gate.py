"""The `numbers` check in a study."""

import pytest
from builder import GATES, YES, Study

ADOPT = ("init", "--adopt", "--paper", "paper/main.tex", "--results", "results.json")
WAIVED = (
    "The mean score is 0.50. The pilot's score was 0.912 <!-- proctor: waive: from the pilot -->.\n"
)


@pytest.fixture
def adopted(folder):
    folder.write("results.json", {"ridge": {"rmse": 0.4123}, "lasso": {"rmse": 0.5377}})
    folder.write(
        "paper/main.tex",
        "\\documentclass{article}\\begin{document}\\input{parts/results}\\end{document}",
    )
    folder.write("paper/parts/results.tex", "Ridge has an RMSE of 0.412.\n")
    folder(*ADOPT).expect(0, "2 files")
    return folder


def test_e3_an_adopted_paper_with_a_wrong_number_fails_at_its_line(adopted):
    assert adopted.check().expect(0).state("evidence") == "pass"
    adopted.write("paper/parts/results.tex", "\nRidge has an RMSE of 0.538.\n")
    finding = adopted.check().expect(1).finding("number-mismatch")
    assert [finding[key] for key in ("file", "line", "unit", "gate")] == [
        "paper/parts/results.tex",
        2,
        "paper",
        "evidence",
    ]
    assert "0.412" in finding["message"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("We get down to 0.412.", "number-matched"),
        ("Its RMSE was 0.777. % proctor: waive: from the pilot", "waiver"),
        ("Nothing to count.", "nothing-checked"),
        ("Ridge has an RMSE of 0.412. \\input{../../outside}", "not-read"),
    ],
)
def test_what_was_not_fully_traced_is_a_caveat(adopted, text, code):
    adopted.write("../outside.tex", "Its RMSE is 0.9.")
    adopted.write("paper/parts/results.tex", text + "\n")
    result = adopted.check().expect(0)
    assert (result.state("evidence"), result.finding(code)["severity"]) == ("caveat", "warning")


def test_included_files_belong_to_a_sealed_manuscript(folder):
    folder.write("main.tex", "\\input{a}")
    folder.write("a.tex", "\\input{b}")
    folder.write("b.tex", "one")
    folder.holding({"path": "main.tex"})("seal", "collect").expect(0)
    folder.write("b.tex", "two")
    assert folder.check().expect(1).finding("artifact-changed")["file"] == "b.tex"
    folder("restore", "data").expect(0)
    folder.check().expect(0)


@pytest.fixture
def written(tmp_path):
    gates = GATES.replace(
        "    checks:\n", "    checks:\n      - numbers: {manuscript: paper, results: [results]}\n"
    )
    return Study(tmp_path / "study").create(gates=gates).through("experiment")


def test_a_wrong_number_goes_back_to_its_writer_before_any_review(written):
    written.rewrite("The mean score is 0.62.\n").expect(0)
    written("challenge", "claims").expect(1, "outvote")
    written("revise", "claims").expect(0)
    written.rewrite("The mean score is 0.50.\n").expect(0)
    assert "paper.md:1:19: 0.62 is printed" in written.prompt("write")
    written("challenge", "claims").expect(0)


@pytest.mark.parametrize("gate", ["claims", "release"])
def test_a_models_waiver_counts_once_a_person_has_accepted_it(written, gate):
    written.rewrite(WAIVED).expect(0)
    written("challenge", "claims")
    assert written.check("claims").expect(3).state("claims") == "awaiting"
    assert written.next() == "proctor decide claims"
    written("decide", gate, answers=YES).expect(0, "waived 0.912: from the pilot")
    assert written.check("claims").expect(0).state("claims") == "caveat"
    written.write("paper.md", WAIVED.replace("0.912", "0.999"))
    written("seal", "write", "--reason", "x").expect(0)
    written("challenge", "claims")
    written.check("claims").finding("waiver-unaccepted")


def test_refusing_a_waiver_sends_the_paper_back(written):
    written.rewrite(WAIVED).expect(0)
    written("challenge", "claims")
    written("decide", answers="n\n\n").expect(1, "sent `write` back")
