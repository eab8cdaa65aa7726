"""`proctor audit` on manuscripts of our own. E3: a number altered, invented, or taken from elsewhere."""

import json
import statistics

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from proctor.manuscript.read import read_manuscript
from proctor.tracing.audit import audit
from proctor.tracing.results import Results

SCORES = {
    ("lasso", "housing"): ([0.7012, 0.7188, 0.7103], [12.41, 12.93, 12.52]),
    ("lasso", "wine"): ([0.6134, 0.6291, 0.6055], [8.14, 8.77, 8.31]),
    ("ridge", "housing"): ([0.8421, 0.8377, 0.8519], [10.12, 10.58, 10.26]),
    ("ridge", "wine"): ([0.7655, 0.7512, 0.7731], [6.62, 6.95, 6.41]),
}
ROWS = "method,dataset,seed,accuracy,train_time\n" + "".join(
    f"{method},{dataset},{seed},{accuracy},{time}\n"
    for (method, dataset), columns in SCORES.items()
    for seed, (accuracy, time) in enumerate(zip(*columns, strict=True))
)
RUNS = {
    "run_0": {"loss": 0.9134, "bleu": 21.47, "steps": 4310},
    "run_1": {"loss": 0.7268, "bleu": 25.82, "steps": 3170},
    "run_2": {"loss": 0.6541, "bleu": 27.39, "steps": 2840},
}


@pytest.fixture
def audited(folder):
    folder.write("results/rows.csv", ROWS)
    for run, values in RUNS.items():
        folder.write(f"results/{run}/metrics.json", values)

    def audited(text, *options, name="paper.md"):
        folder.write(name, text)
        result = folder("audit", name, "--results", "results", "--format", "json", *options)
        result.numbers = {number["text"]: number for number in result.json["numbers"]}
        result.statuses = {text: number["status"] for text, number in result.numbers.items()}
        result.flagged = [
            n["text"] for n in result.json["numbers"] if n["status"] in ("mismatch", "unsupported")
        ]
        for number in result.json["numbers"]:
            line = folder.read(number["file"]).split("\n")[number["line"] - 1]
            assert line[number["column"] - 1 :].startswith(number["text"])
        return result

    return audited


def test_the_fixture_has_the_values_that_the_tests_print():
    accuracy = SCORES["ridge", "housing"][0]
    assert f"{statistics.mean(accuracy):.3f} {statistics.stdev(accuracy):.3f}" == "0.844 0.007"


@pytest.mark.parametrize(
    ("sentence", "number", "status"),
    [
        ("On housing, ridge reaches an accuracy of 0.844.", "0.844", "bound"),
        ("On housing, ridge reaches 84.4% accuracy.", "84.4%", "bound"),
        ("On housing, ridge has a median accuracy of 0.842.", "0.842", "bound"),
        ("On housing, ridge has an accuracy of 0.844 ± 0.007.", "0.007", "bound"),
        ("On housing, ridge has an accuracy of 0.844 (SE = 0.004).", "0.004", "bound"),
        ("On housing, ridge has an accuracy of 0.844, 95% CI [0.826, 0.862].", "0.862", "derived"),
        ("Run 1 needs 3,170 steps.", "3,170", "bound"),
        ("Run 1 reaches a loss of 7.27 × 10⁻¹.", "7.27 × 10⁻¹", "bound"),
        ("Ridge has a training time of 10,320 ms on housing.", "10,320", "bound"),
        ("We get as far as 27.39 this way.", "27.39", "matched"),
        ("The loss falls from 0.913 to 0.654, a 28.4% reduction.", "28.4%", "derived"),
        ("BLEU rises from 21.47 to 27.39, a gain of 5.92 points.", "5.92", "derived"),
        ("On wine, ridge trains 1.26× faster than lasso in training time.", "1.26", "derived"),
        ("On housing, ridge improves accuracy by 18.8% over lasso.", "18.8%", "derived"),
        ("We solve 42 of 56 tasks, a success rate of 75.0%.", "75.0%", "derived"),
        ("On housing, ridge reaches an accuracy of 0.846.", "0.846", "mismatch"),
        ("On housing, ridge reaches an accuracy of 0.710.", "0.710", "mismatch"),
        ("On wine, ridge reaches an accuracy of 0.844.", "0.844", "mismatch"),
        (
            "On housing, ridge scores an accuracy of 0.710, while lasso scores 0.844.",
            "0.844",
            "mismatch",
        ),
        (
            "On housing, lasso and ridge have accuracies of 0.844 and 0.710, respectively.",
            "0.710",
            "mismatch",
        ),
        ("Run 1 reaches a loss of 0.654.", "0.654", "mismatch"),
        ("On housing, ridge has an accuracy of 0.844 ± 0.012.", "0.012", "mismatch"),
        ("The loss falls from 0.913 to 0.654, a 31.2% reduction.", "31.2%", "mismatch"),
        ("We see a 39.6% improvement in loss (from 0.654 to 0.913).", "39.6%", "mismatch"),
        ("Our model reaches a perplexity of 14.62.", "14.62", "unsupported"),
        ("Run 1 reaches a loss of 0.727 ± 0.031.", "0.031", "mismatch"),
        ("Our approach reduces the loss by 55%.", "55%", "unsupported"),
        ("The gain is significant (p < 0.001).", "0.001", "unsupported"),
        ("We train with a learning rate of 0.003 and dropout 0.25.", "0.003", "setting"),
        ("We hold out 20% of the data.", "20%", "setting"),
        ("We use 12 layers and 10,000 examples.", "10,000", "setting"),
        ("Smith et al. (2021) report an accuracy of 91.7%.", "91.7%", "setting"),
        ("Smith et al. (2021) report an accuracy of 91.7%.", "2021", "ignored"),
        ("See Section 4.2 and Table 3.", "4.2", "ignored"),
        ("We compare with GPT-4.1 on PyTorch 2.3.", "2.3", "ignored"),
        ("Let $y = 0.37x + b_2$.", "0.37", "ignored"),
    ],
)
def test_a_sentence(audited, sentence, number, status):
    result = audited(f"# Results\n\n{sentence}\n")
    assert result.statuses[number] == status, result.numbers[number]
    result.expect(int(status in ("mismatch", "unsupported")))


MARKDOWN = """\
# Results

Table 1: Mean and standard deviation over seeds.

| Method | Dataset | Accuracy (%) | Time (s) |
|---|---|---|---|
| Lasso | Housing | 71.0 ± 0.9 | 12.62 |
|       | Wine    | 61.6 ± 1.2 | 8.41 |
| **Ridge** | Housing | **84.4** ± 0.7 | 10.32 |
|       | Wine    | 76.3 ± 1.1 | 6.66 |

| System | A | B | C | Δ A |
|---|---|---|---|---|
| Plain | 0.913 | 21.5 | 4310 | – |
| Wider | 0.727 | 25.8 | 3170 | -20.4% |
| Deeper | 0.654 | 27.4 | 2840 | -28.4% |
"""
LATEX = r"""\documentclass{article}
\usepackage[margin=2.54cm]{geometry}
\newcommand{\ours}{Ridge}
\newcommand{\res}[2]{$#1_{\pm #2}$}
\def\best{84.4}
\begin{document}
\section{Results}
% an old value: accuracy 99.9
\ours{} reaches an accuracy of \SI{\best}{\percent} on housing. Run 0 needs $4{,}310$ steps, and run 1 \num{3170}~steps.
\iffalse Its accuracy is 12.345. \fi
\input{tables/main}
\end{document}
"""
TABLE = r"""\begin{table}[t]\centering
\caption{Mean over 3 seeds.}\label{tab:1}
\resizebox{0.95\linewidth}{!}{\begin{tabular}{l*{4}{S[table-format=2.2]}}
\toprule
\multirow{2}{*}{Method} & \multicolumn{2}{c}{Housing} & \multicolumn{2}{c}{Wine} \\
\cmidrule(lr){2-3}\cmidrule(lr){4-5}
 & Acc. & \makecell{Train\\time} & Acc. & Train time \\ \midrule
Lasso & \res{71.0}{0.9} & 12.62 & 0.616(12) & 8.41 \\[0.5ex]
\ours & {\bf 84.4}$\pm$0.7 & \cellcolor{gray!20}10.32 & $\mathbf{76.3}$ & \num{6.66e0} \\
\bottomrule
\end{tabular}}
\end{table}
"""


def test_sound_tables_are_bound_by_their_labels_or_their_structure(audited):
    result = audited(MARKDOWN, "--strict").expect(0)
    assert result.json["counts"] | {"setting": 0, "ignored": 0} == {
        "bound": 21,
        "derived": 2,
        "matched": 0,
        "mismatch": 0,
        "unsupported": 0,
        "waived": 0,
        "setting": 0,
        "ignored": 0,
    }


@pytest.mark.parametrize(
    ("old", "new", "right"),
    [
        ("8.41", "8.43", 8.4067),
        ("12.62", "10.320", 12.62),
        ("± 1.2", "± 0.4", 1.2013),
        ("25.8", "25.6", 25.82),
        ("| 3170", "| 2840.0", 3170),
        ("-28.4%", "-31.0%", None),
    ],
    ids=[
        "altered",
        "another row",
        "invented spread",
        "no label",
        "two runs in a row",
        "arithmetic",
    ],
)
def test_e3_one_wrong_cell_is_flagged_at_its_line_with_the_right_value(audited, old, new, right):
    result, text = audited(MARKDOWN.replace(old, new)).expect(1), new.lstrip("±| ")
    assert result.flagged == [text]
    line = next(i for i, row in enumerate(MARKDOWN.split("\n"), 1) if old in row)
    assert result.findings()[0]["line"] == line
    assert right is None or result.numbers[text]["expected"] == pytest.approx(right, abs=1e-3)


def test_a_table_prints_one_kind_of_spread(audited):
    standard_error = MARKDOWN.replace("± 1.2", "± 0.7")
    assert audited(standard_error).flagged == ["0.7"]


def test_seeds_in_folder_names_best_epochs_units_and_intervals(folder):
    for seed, (curve, ms) in enumerate(
        [((0.51, 0.837, 0.82), 1210), ((0.55, 0.81, 0.859), 1340), ((0.5, 0.872, 0.86), 1275)]
    ):
        folder.write(
            f"runs/lion_s{seed}/log.csv",
            "epoch,val_acc\n" + "".join(f"{e},{a}\n" for e, a in enumerate(curve)),
        )
        folder.write(f"runs/lion_s{seed}/end.json", {"latency_ms": ms})
    folder.write("runs/fit.yaml", "effect: {estimate: 0.2214, ci_low: 0.0832, ci_high: 0.3596}")
    text = "Lion has a best validation accuracy of 85.6% and a mean latency of 1.28 s.\n\nThe effect estimate is 0.22 (95% CI [0.08, 0.36]).\n"
    folder.write("p.md", text)
    assert (
        folder("audit", "p.md", "--results", "runs", "--format", "json").expect(0).json["checked"]
        == 5
    )
    folder.write("p.md", text.replace("0.36", "0.39"))
    folder("audit", "p.md", "--results", "runs").expect(1, "ci_high holds 0.36")


@pytest.mark.parametrize(
    ("ends", "wrong"),
    [
        ("0.112, 0.171", None),
        ("0.141, 0.171", "0.112"),
        ("0.112, 0.263", "0.171"),
        ("0.204, 0.263", None),
    ],
)
def test_both_ends_of_an_interval_come_from_one_recorded_interval(folder, ends, wrong):
    rows = "task,gain,ci_low,ci_high\nfirst,0.141,0.112,0.171\nsecond,0.233,0.204,0.263\n"
    folder.write("gains.csv", rows)
    folder.write("paper.md", f"# Results\n\nThe 95% CI is [{ends}].\n")
    folder("audit", "paper.md", "--results", "gains.csv").expect(int(bool(wrong)), wrong or "PASS")


def test_a_short_number_that_is_stated_as_a_measure_is_a_result(audited):
    assert (
        audited("# Results\n\nOn new data the error is 0.008.\n").statuses["0.008"] == "unsupported"
    )


def test_e3_a_row_for_a_run_that_never_happened(audited):
    assert audited(MARKDOWN + "| Widest | 0.611 | 29.3 | 2510 | -33.1% |\n").flagged == [
        "0.611",
        "29.3",
        "2510",
    ]


def test_latex_with_input_macros_siunitx_and_spanning_cells(audited, folder):
    folder.write("tables/main.tex", TABLE)
    result = audited(LATEX, "--strict", name="paper.tex").expect(0)
    assert result.json["counts"]["bound"] == 14
    assert result.statuses.keys().isdisjoint({"2.54", "99.9", "12.345", "0.95", "0.5", "20"})
    folder.write("tables/main.tex", TABLE.replace("8.41", "6.66"))
    wrong = audited(LATEX, name="paper.tex").expect(1).finding("number-mismatch")
    assert (wrong["file"], wrong["line"]) == ("tables/main.tex", 8)
    assert "method=lasso" in wrong["message"]
    assert "8.41" in wrong["message"]


def test_an_unescaped_percent_is_reported_and_the_rest_of_its_line_still_read(audited):
    result = audited(
        "Ridge has 84.4% accuracy on housing. Lasso has an accuracy of 0.788 on wine.\n",
        name="p.tex",
    )
    assert result.finding("unescaped-percent")["column"] == 15
    assert result.flagged == ["0.788"]


def test_quarto_with_front_matter_includes_and_html(audited, folder):
    folder.write(
        "_table.qmd",
        "<table><tr><th>Run<th>Loss<th>BLEU\n<tr><td>Run 1<td>0.727<td><b>25.9</b></table>\n",
    )
    text = (
        '---\ntitle: "Version 2.5"\nabstract: |\n  Run 2 reaches a loss of 0.656.\n---\n\n'
        "```{python}\nx = 0.123\n```\n\n![Curves](a-1.5.png){width=55.5%}\n\n"
        "An accuracy of 91.7% is known [@smith]. See [this](http://example.org/0.913) for run 0's loss of 0.913.\n\n"
        "{{< include _table.qmd >}}\n"
    )
    result = audited(text, name="p.qmd")
    assert result.flagged == ["0.656", "25.9"]
    assert result.numbers["0.913"]["column"] > 90


@pytest.mark.parametrize(
    ("reported", "status"),
    [
        ("t(28) = 2.20, p = .036", "derived"),
        ("t(28) = 2.20, p = .016", "mismatch"),
        ("t(28) = 2.20, p = .018, one-tailed", "derived"),
        ("*t*(28) = −1.50, *p* < .05", "mismatch"),
        ("F(2, 57) = 4.10, p = .022", "derived"),
        ("$F(2,57)=4.10$, $p<.001$", "mismatch"),
        ("r(48) = .31, p = .028", "derived"),
        ("z = 1.70, p = .089", "derived"),
        ("z = 1.70, p = .04", "mismatch"),
        ("χ²(1, N = 90) = 5.02, p = .025", "derived"),
        ("$\\chi^2(3) = 5.02$, $p = .025$", "mismatch"),
    ],
)
def test_a_reported_test_is_recomputed(audited, reported, status):
    assert audited(f"The groups differ, {reported}.\n").json["numbers"][-1]["status"] == status


@pytest.mark.parametrize(
    ("text", "status", "code"),
    [
        ("0.654 <!-- proctor: = results/run_2/metrics.json#/loss -->", "bound", 0),
        ("0.654 <!-- proctor: = run_1/metrics.json#/loss -->", "mismatch", 1),
        ("0.654 or 7 <!-- proctor: 0.654 = min([run_*/metrics.json#/loss]) -->", "bound", 0),
        (
            "84.4% <!-- proctor: = mean([rows.csv#/method=ridge/dataset=housing/accuracy]) -->",
            "bound",
            0,
        ),
        (
            "28.4% <!-- proctor: = 1 - [run_2/metrics.json#/loss] / [run_0/metrics.json#/loss] -->",
            "derived",
            0,
        ),
        ("0.999 <!-- proctor: = 0 * [run_2/metrics.json#/loss] + 0.999 -->", "waived", 0),
        ("0.999 <!-- proctor: waive: measured by hand -->", "waived", 0),
        ("0.999 and 0.998\n<!-- proctor: waive paragraph: from the pilot -->", "waived", 0),
    ],
)
def test_a_comment_makes_a_number_exact(audited, text, status, code):
    assert (
        audited(f"The loss is {text}\n", "--strict").expect(code).json["numbers"][0]["status"]
        == status
    )


@pytest.mark.parametrize(
    ("comment", "cause"),
    [
        ("waive", "needs a reason"),
        ("waive 0.5: why", "does not stand"),
        ("= 0.654", "must name a recorded value"),
        ("= run_9/metrics.json#/loss", "no result file"),
        ("= [rows.csv#/accuracy]", "12 values"),
        ("= __import__('os').getcwd()", "is no number"),
        ("= [run_2/metrics.json#/loss] / (1 - 1)", "zero"),
        ("= " + "(" * 500, "nested too deeply"),
        ('alias "Ours": run_7', "is named `run_7`"),
        ("trust me", "no binding"),
    ],
)
def test_a_comment_that_cannot_be_used_is_an_error(audited, comment, cause):
    assert (
        cause
        in audited(f"Run 2 has a loss of 0.654 <!-- proctor: {comment} -->\n")
        .expect(1)
        .finding("invalid-comment")["message"]
    )


def test_every_source_that_an_audit_gives_can_be_pasted_into_a_comment(audited):
    numbers = [n for n in audited(MARKDOWN).json["numbers"] if n["status"] == "bound"]
    text = "\n\n".join(
        f"{n['text']}{'%' * ('accuracy' in n['source'])} <!-- proctor: = {n['source']} -->"
        for n in numbers
    )
    assert audited(text).expect(0).json["counts"]["bound"] == len(numbers)


def test_an_alias_ties_a_label_to_a_run_and_strict_wants_one(audited):
    text = "Our network reaches a loss of 0.654.\n"
    assert audited(text).expect(0).numbers["0.654"]["chance"] < 0.5
    audited(text, "--strict").expect(1).finding("number-matched")
    audited(text, "--strict", "--alias", "our network=run_2").expect(0)
    audited(text, "--alias", "our network=run_1").expect(1)
    audited('% proctor: alias "our network": run_1\n' + text, name="p.tex").expect(1, "0.727")
    audited(
        "We call this the wide network (run 1). The wide network reaches a loss of 0.654.\n"
    ).expect(1)


def test_the_output_is_a_compilers_and_says_what_was_not_read(audited, folder):
    folder.write("results/broken.json", "{")
    folder.write("results/plot.png", b"\x89PNG")
    audited("\\input{gone}\n\tRun 1 has a loss of 0.729.\n", name="p.tex")
    shown = folder("audit", "p.tex", "--results", "results").expect(
        1, "p.tex:2:22", "holds 0.727", "1 mismatch", "broken.json", "gone.tex"
    )
    line, caret = (
        text
        for text in shown.out.splitlines()
        if " | " in text and ("0.729" in text or "^^" in text)
    )
    assert caret.index("^^^^^") == line.index("0.729")
    assert "plot.png" not in shown.out


@pytest.mark.parametrize("typed", ["CAFÉ ", "cafe\u0301", "ｃａｆé", "café."])
def test_a_label_typed_another_way_in_one_row_is_the_same_label(audited, folder, typed):
    folder.write("results/rows.csv", ROWS.replace("wine", "café").replace("café", typed, 1))
    result = audited("On café, lasso reaches a mean accuracy of 0.616.")
    assert result.statuses == {"0.616": "bound"}


@pytest.mark.parametrize(
    ("report", "flagged"),
    [
        ("b = -0.054, SE = 0.005, p < .001", []),
        ("β = -.054, p < .001", []),
        ("b = -0.084, SE = 0.005, p < .001", ["-0.084"]),
        ("b = 0.054, 95% CI [-0.065, -0.043]", ["0.054"]),
        ("b = -0.054, SE = 0.009", ["0.009"]),
        ("b = -0.054, 95% CI [0.5, -0.043]", ["0.5"]),
        ("b = -0.54", ["-0.54"]),
        ("β = .54, p < .001", [".54"]),
        ("with β = 0.9, p = 0.5", []),
    ],
)
def test_a_coefficient_beside_its_error_or_p_is_a_result(audited, folder, report, flagged):
    fit = {"slope": -0.05425, "se": 0.00549, "ci_low": -0.06501, "ci_high": -0.04349, "p": 1e-7}
    folder.write("results/fit.json", {"hours": fit, "p_dropout": 0.5})
    result = audited(f"More hours went with lower satisfaction ({report}).")
    assert result.flagged[:1] == flagged


def test_a_saved_audit_does_not_vouch_for_the_paper(audited, folder):
    text = "Our model reaches a perplexity of 14.62.\n"
    folder.write("results/audit.json", {**audited(text).json, "numbers": [{"expected": 14.62}]})
    audited(text).expect(1)


@pytest.mark.parametrize(
    ("argv", "cause"),
    [
        (("absent.md", "--results", "results"), "absent.md"),
        (("paper.docx", "--results", "results"), "Markdown"),
        (("paper.md", "--results", "absent"), "matches no file"),
        (("paper.md", "--results", "paper.md"), "no file that can be read"),
        (("paper.md", "--results", "results", "--alias", "Ours=run_9"), "run_9"),
        (("loop.tex", "--results", "results"), "tokens from macros"),
    ],
)
def test_bad_input_is_a_usage_error(audited, folder, argv, cause):
    audited("The loss is 0.654.\n")
    folder.write("loop.tex", "\\newcommand{\\a}{\\a\\a}\\a")
    folder("audit", *argv).expect(2, cause)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "r.csv",
            "Report;;\n\nMethod;Seed;Accuracy\nridge;1;0,81\nridge;2;0,85\nridge;3;\nlasso;1;0,5\nlasso;2;0,6\nlasso;3;0,7\n",
        ),
        ("r.tsv", "method\taccuracy\nridge\t83%\nlasso\t60%\n"),
        (
            "r.jsonl",
            "".join(
                json.dumps({"method": m, "accuracy": a}) + "\n"
                for m, a in (
                    ("ridge", 0.81),
                    ("ridge", float("nan")),
                    ("ridge", 0.85),
                    ("lasso", 0.6),
                )
            ),
        ),
        ("r.yaml", "ridge: {accuracy: [0.81, .nan, 0.85]}\nlasso: {accuracy: [0.6]}\n"),
        ("r.json", {"methods": ["lasso", "ridge"], "accuracy": [0.6, 0.83]}),
        (
            "r.json",
            [
                {"name": "ridge", "metric": "accuracy", "value": "0.83"},
                {"name": "lasso", "metric": "accuracy", "value": "0.6"},
            ],
        ),
    ],
)
def test_results_in_any_layout_and_missing_values_are_never_zero(folder, name, content):
    folder.write(name, content)
    for accuracy, code in (("83.0", 0), ("60.0", 1), ("55.3", 1)):
        folder.write("p.md", f"Ridge has a mean accuracy of {accuracy}%.\n")
        folder("audit", "p.md", "--results", name, "--strict").expect(code)


PIECES = st.sampled_from(
    [
        *"{}[]()$&%|^_~#`*\n ±-–.,",
        "\\\\",
        "\n\n",
        "0.654",
        "12",
        "1e5",
        "10^{-3}",
        "loss",
        "run 1",
        " from ",
        " to ",
        "\\%",
        "\\pm",
        "<!--",
        "-->",
        "proctor: = ",
        "\\begin{tabular}{ll}",
        "\\end{tabular}",
        "\\multirow{2}",
        "\\multicolumn{2}",
        "\\def\\a",
        "\\newcommand",
        "\\input",
        "\\caption",
        "\\SI",
        "\\begin{",
        "|---|---|\n",
        "<table>",
        "<td rowspan=2>",
        "t(3) = ",
    ]
)


@settings(max_examples=300)
@given(st.lists(PIECES, max_size=30), st.sampled_from(["p.md", "p.tex"]))
def test_any_text_is_read_and_every_number_stands_where_it_is_said_to(
    tmp_path_factory, pieces, name
):
    root = tmp_path_factory.getbasetemp()
    (root / name).write_text("".join(pieces))
    (root / "r.json").write_text(json.dumps(RUNS))
    for number in audit(
        read_manuscript(root / name, root), Results({"r.json": str(root / "r.json")}), {}
    ).numbers:
        assert (
            "".join(pieces)
            .split("\n")[number.line - 1][number.column - 1 :]
            .startswith(number.text)
        )
