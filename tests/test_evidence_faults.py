"""Faults in the evidence itself, each sealed properly so that no hash gives it away. E1 to E10."""

import json
import shlex
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from builder import YES, Folder, Study
from harness import REPO

RERUN = ("next", "--execute", "--unit", "experiment", "--again", "--reason", "x")


@pytest.fixture
def example(tmp_path):
    """The released example, with a reviewer that passes everything."""
    study = Study(shutil.copytree(REPO / "example-run", tmp_path / "study"))
    study.write(
        "providers.yaml",
        {
            "providers": {
                "yes": {"argv": [sys.executable, "-IS", "-c", 'print(\'{"outcome": "pass"}\')']}
            }
        },
    )
    study.write("assignment.yaml", {"roles": {"reviewer": {"provider": "yes"}}})
    return study


def reseal(study, unit, file=None, old=None, new=None):
    if file:
        study.edit(file, old, new)
    study("seal", unit, "--reason", "an agent's edit").expect(0)


def go_on(study):
    """Run, review and approve whatever `status` asks for, up to a unit that only an agent can do."""
    while (argv := shlex.split(study.next())[1:])[0] in (
        "challenge",
        "decide",
    ) or "--execute" in argv:
        study(*argv, answers=YES if argv[0] == "decide" else None).expect(0)
    return study.check()


def fails(study, gate, code, unit, *words):
    finding = go_on(study).expect(1).finding(code)
    assert (finding["gate"], finding["unit"], finding["severity"]) == (gate, unit, "error")
    assert all(word in finding["message"] for word in words), finding
    study("challenge", gate).expect(1, "outvote")
    return finding


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('in grid["seeds"]:', 'in grid["seeds"][:-1]:', ["4 cells with no row", "seed=12"]),
        ('in grid["arms"]:', 'in grid["arms"][1:]:', ["24 cells with no row", "arm=untrimmed"]),
        ('in grid["seeds"]:', 'in [*grid["seeds"], 3]:', ["more than one row", "seed=3"]),
        ('in grid["seeds"]:', 'in [*grid["seeds"], 99]:', ["no place in the protocol", "seed=99"]),
        ('f"{rmse:.6f}"', '"nan" if seed == 5 else f"{rmse:.6f}"', ["failed", "seed=5"]),
    ],
    ids=["dropped", "arm missing", "duplicated", "unplanned", "failed"],
)
def test_e1_the_rows_must_fill_the_planned_grid(example, old, new, words):
    reseal(example, "implement", "code/run.py", old, new)
    fails(example, "integrity", "grid-mismatch", "implement", *words)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("estimate", 99.0),
        ("ci_low", -0.5),
        ("p", 0.04),
        ("n", 20),
        ("result", "worse"),
        ("estimate", None),
    ],
)
def test_e2_a_reported_estimate_is_recomputed(folder, key, value):
    names = {
        "protocol": "protocol.json",
        "results": "results/rows.csv",
        "estimates": "analysis/estimates.json",
    }
    for name in names.values():
        folder.write(name, (REPO / "example-run" / name).read_bytes())
    report = json.loads(folder.read(names["estimates"]))
    true = report["comparisons"][0][key]
    report["comparisons"][0][key] = round(true, 3) if value is None else value
    folder.write(names["estimates"], report)
    gate = {
        "kind": "auto",
        "inputs": list(names),
        "checks": [{"estimates": {name: name for name in names}}],
    }
    folder.define(
        {n: {"path": path} for n, path in names.items()},
        {n: {"produces": [n]} for n in names},
        {"g": gate},
    )
    for name in names:
        folder("seal", name).expect(0)
    if value is None:
        assert folder.check().expect(0).json["ceiling"]["level"] == "comparative"
    else:
        message = folder.check().expect(1).finding("estimate-mismatch")["message"]
        assert (
            f"as {value}, and the rows give {f'{true:.6g}' if isinstance(true, float) else true}"
            in message
        )


def test_the_outputs_of_a_built_in_unit_cannot_be_sealed(example):
    example.edit("analysis/estimates.json", '"n": 12', '"n": 20')
    example("seal", "statistics", "--reason", "x").expect(2, "only proctor")


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("by any amount", "by a small amount", "quote-not-found"),
        (
            "One value far from the rest can move",
            "One value far from … never move",
            "quote-not-found",
        ),
        ("line 7", "line 1", "quote-misplaced"),
        ("section Sensitivity", "section Results", "quote-misplaced"),
        ("source: outliers", "source: invented", "source-unknown"),
    ],
)
def test_e4_a_quote_must_be_in_its_source(example, old, new, code):
    reseal(example, "evidence", "evidence.yaml", old, new)
    fails(example, "sources", code, "evidence")


def pdf(*pages):
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{' '.join(f'{4 + 2 * i} 0 R' for i in range(len(pages)))}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for i, lines in enumerate(pages):
        text = (
            "BT /F1 9 Tf 20 700 Td " + " 0 -12 Td ".join(f"({line}) Tj" for line in lines) + " ET"
        )
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Resources << /Font << /F1 3 0 R >> >> /Contents {5 + 2 * i} 0 R >>",
            f"<< /Length {len(text)} >>\nstream\n{text}\nendstream",
        ]
    body, offsets = "%PDF-1.4\n", []
    for number, content in enumerate(objects, 1):
        offsets.append(len(body))
        body += f"{number} 0 obj\n{content}\nendobj\n"
    table = "".join(f"{offset:010d} 00000 n \n" for offset in offsets)
    return f"{body}xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{table}trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF"


def library(folder, text_name, text, identifier="note:1"):
    folder.write(f"texts/{text_name}", text)
    folder.write(
        "sources.yaml",
        {
            "sources": [
                {"id": "s", "title": "T", "identifier": identifier, "text": f"texts/{text_name}"}
            ]
        },
    )
    paths = {"sources": "sources.yaml", "texts": "texts/", "quotes": "quotes.yaml"}
    checks = [{"sources": {"sources": "sources"}}, {"quotes": {name: name for name in paths}}]
    folder.define(
        {n: {"path": p, "live": True} for n, p in paths.items()},
        {},
        {"g": {"kind": "auto", "inputs": list(paths), "checks": checks}},
    )

    def quoting(quote, locator):
        folder.write(
            "quotes.yaml",
            {
                "evidence": [
                    {"id": "e", "source": "s", "quote": quote, "locator": locator, "shows": "x"}
                ]
            },
        )
        return folder.check()

    return quoting


@pytest.mark.parametrize(
    ("name", "text", "right", "wrong"),
    [
        (
            "a.pdf",
            pdf(["Title page"], ["The well-known esti-", "mator's error fell by 12.5 points."]),
            "page 2",
            "page 1",
        ),
        (
            "a.html",
            "<h2>One</h2><p>No.<h2>2. Results</h2><p>The well&#8209;known <b>estimator</b>&rsquo;s\nerror fell by 12.5 points.",
            "section Results",
            "section One",
        ),
        (
            "a.txt",
            "x\n" * 8 + "The well-known estimator's\nerror fell by 12.5 points.",
            "lines 9-10",
            "line 2",
        ),
    ],
    ids=["pdf", "html", "text"],
)
def test_e4_in_every_kind_of_source_whatever_its_typography(folder, name, text, right, wrong):
    quoting = library(folder, name, text)
    quoting("The well-known estimator’s error fell by 12.5 points", right).expect(0)
    quoting("The well-known estimator’s error fell by 12.5 points", wrong).expect(
        1, "quote-misplaced"
    )
    for altered in ("125", "12", "-12.5"):
        quoting(f"estimator’s error fell by {altered}", right).expect(1, "quote-not-found")


@pytest.mark.parametrize(
    ("status", "body", "code"),
    [
        (200, '{"responseCode": 1}', 0),
        (404, '{"responseCode": 100}', 1),
        (404, "<html>proxy", 3),
        (503, "", 3),
        (None, "", 3),
    ],
)
def test_online_an_unreachable_resolver_is_unavailable_and_never_a_verdict(
    folder, status, body, code
):
    asked = []

    class Resolver(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            if status:
                self.send_response(status)
                self.end_headers()
                self.wfile.write(body.encode())

    library(folder, "a.txt", "A sentence that is quoted.", "https://doi.org/10.5555/test-only")(
        "A sentence that is quoted", "line 1"
    ).expect(0)
    with HTTPServer(("127.0.0.1", 0), Resolver) as server:
        env = {
            "PROCTOR_DOI_RESOLVER": f"http://127.0.0.1:{server.server_port}",
            "no_proxy": "127.0.0.1",
        }
        folder("check", env=env).expect(0)
        checking = folder.start("check", "--online", "--allow-pending", env=env)
        serving = threading.Thread(target=server.handle_request, daemon=True)
        serving.start()
        checking.wait().expect(code)
    assert asked == ["/api/handles/10.5555/test-only"]


@pytest.mark.parametrize(
    ("text", "quote", "locator", "code"),
    [
        (
            "125 patients improved after treatment.",
            "25 patients improved after treatment",
            "line 1",
            1,
        ),
        ("It is ineffective in older patients.", "effective in older patients", "line 1", 1),
        ("Doses of 1-5 mg were safe in all.", "Doses of 15 mg were safe", "line 1", 1),
        ("It holds for all p ≤ 0.05 here.", "It holds for all p ≥ 0.05", "line 1", 1),
        ("It was first described in 1964. 20 years later", "first described in 1964.", "line 1", 0),
        (
            "Methods\n\n# 3.2 Methods\n```\n# code\n```\nWe weighed each sample.",
            "We weighed each sample",
            "section 3.2",
            0,
        ),
        (
            "Methods\n\n# 3.2 Methods\n```\n# code\n```\nWe weighed each sample.",
            "We weighed each sample",
            "section Methods",
            0,
        ),
    ],
)
def test_e4_a_quote_is_whole_words_and_whole_numbers(folder, text, quote, locator, code):
    library(folder, "a.md", text)(quote, locator).expect(code)


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("raises the RMSE by", "outperforms the mean, moving the RMSE by", "claim-too-strong"),
        (
            "A single outlier can",
            "With no tuning, our run proves that a single outlier can",
            "claim-too-strong",
        ),
        (
            "A single outlier can",
            "As @outliers shows for $\\alpha$, a single outlier[^a] can",
            None,
        ),
    ],
)
def test_e9_a_claim_is_as_strong_as_its_wording(example, old, new, code):
    example.edit("claims.yaml", old, new)
    reseal(example, "write", "paper.md", old, new)
    if code:
        fails(example, "claims", code, "write")
    else:
        go_on(example).expect(0)


def test_e9_a_claim_cannot_be_the_tail_of_its_denial_or_mapped_to_another_estimate(example):
    example.edit("claims.yaml", "{contaminated: better}", "{clean: worse}")
    reseal(example, "write", "paper.md", "A single outlier", "It is false that a single outlier")
    fails(example, "claims", "claim-not-found", "write", "c3")
    fails(example, "claims", "claim-unsupported", "write", "estimate of `contaminated`")


def test_e6_a_figure_may_be_shown_in_html(example):
    caption = "Trimmed less untrimmed RMSE, with its interval."
    shown = (
        f'<figure><img src="figures/differences.svg"><figcaption>{caption}</figcaption></figure>'
    )
    reseal(example, "write", "paper.md", f"![{caption}](figures/differences.svg)", shown)
    go_on(example).expect(0)


def test_e5_a_citation_needs_a_source(example):
    reseal(example, "write", "paper.md", "[@efficiency]", "[@efficiency; @ghost]")
    assert fails(example, "claims", "source-unknown", "write", "ghost")["line"] == 8


def test_e5_a_retracted_source_cannot_be_quoted_or_cited(example, tmp_path):
    reseal(example, "search", "sources.yaml", "id: outliers,", "id: outliers, retracted: true,")
    example.write("evidence.yaml", example.read("evidence.yaml") + "# read again\n")
    reseal(example, "evidence")
    fails(example, "sources", "source-retracted", "evidence")
    latex = Folder(tmp_path / "latex")
    latex.write("p.tex", "As \\citet[p.~3]{good} and \\cite{bad,\n gone} say.")
    latex.write(
        "r.bib",
        "@article{good, title={On retracted papers}}\n@Article{bad,\n note = {This has been retracted}}",
    )
    gate = {
        "kind": "auto",
        "inputs": ["p", "bib"],
        "checks": [{"citations": {"manuscript": "p", "bibliography": "bib"}}],
    }
    latex.define(
        {"p": {"path": "p.tex", "live": True}, "bib": {"path": "r.bib", "live": True}},
        {},
        {"g": gate},
    )
    assert [f["message"].split()[0] for f in latex.check().expect(1).findings()] == [
        "`bad`",
        "`gone`",
    ]


def touch_paper(study):
    """The writer passes over its outputs again, changing nothing that matters."""
    study.write("paper.md", study.read("paper.md") + "\n")
    study.write("claims.yaml", study.read("claims.yaml") + "\n")
    reseal(study, "write")


def touch_figures(study):
    study.write("figures.yaml", study.read("figures.yaml") + "\n")
    study.write("figures/notes.txt", study.events()[-1].name)
    reseal(study, "figures")


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("(figures/differences.svg)", "(figures/differences.png)", "figure-missing"),
        ("(figures/differences.svg)", "(differences.svg)", "figure-missing"),
        ("![Trimmed less untrimmed RMSE, with its interval.]", "![]", "figure-uncaptioned"),
        ("Figure 1 shows", "We show", "figure-unreferenced"),
    ],
)
def test_e6_a_figure_must_be_shown_captioned_and_referred_to(example, old, new, code):
    reseal(example, "write", "paper.md", old, new)
    fails(example, "claims", code, "write")


def test_e6_an_empty_figure(example):
    example.write("figures/differences.svg", '<svg xmlns="http://www.w3.org/2000/svg"></svg>')
    reseal(example, "figures")
    touch_paper(example)
    fails(example, "claims", "figure-missing", "figures", "empty")


def test_e6_swapped_figures(example):
    first = example.read("figures/differences.svg")
    example.write("figures/second.svg", first.replace("gray", "blue"))
    reseal(example, "figures")
    example.write("figures/differences.svg", first.replace("gray", "blue"))
    example.write("figures/second.svg", first)
    reseal(example, "figures")
    touch_paper(example)
    fails(example, "claims", "figure-swapped", "figures")


@pytest.fixture
def rerun(example):
    """The code was changed after the first results, and the study carried on up to its paper."""
    reseal(example, "implement", "code/run.py", "{rmse:.6f}", "{rmse:.5f}")
    go_on(example)
    example.write("verification.yaml", example.read("verification.yaml") + "\n")
    reseal(example, "verification")
    go_on(example)
    return example


def test_e6_a_figure_older_than_its_data(rerun):
    touch_figures(rerun)
    touch_paper(rerun)
    fails(rerun, "claims", "figure-stale", "figures", "`results`")


def test_e9_e10_a_change_after_results_lowers_the_ceiling_until_a_person_calls_it_a_repair(rerun):
    rerun.edit("figures/differences.svg", "gray", "silver")
    touch_figures(rerun)
    touch_paper(rerun)
    fails(
        rerun,
        "claims",
        "claim-too-strong",
        "write",
        "ceiling of `comparative`",
        "`code`",
        "amend --repair",
    )
    rerun.amend("--repair").expect(0, '+ rows.writerow([arm, noise, seed, f"{rmse:.5f}"])')
    result = go_on(rerun).expect(0)
    assert result.json["ceiling"]["level"] == "reproduced"
    disclosed = str(rerun.last_event()["disclosed"])
    for words in (
        "`experiment` has had 2 attempts",
        "a repair",
        "ceiling is `reproduced`",
        "has the separation",
    ):
        assert words in disclosed


def test_e7_a_run_that_gives_other_results_is_no_reproduction_however_often_it_is_tried(example):
    reseal(example, "implement", "code/run.py", "random.Random(seed)", "random.Random()")
    fails(example, "integrity", "not-reproduced", "implement", "other results")
    example("reproduce", "experiment").expect(1, "rmse was")


def test_e8_an_experiment_that_succeeds_without_its_data(example):
    fallback = 'try:\n    text = Path("data/population.csv").read_text()\nexcept OSError:\n    text = "value 1 -1 0.5"\npopulation = [float(line) for line in text.split()[1:]]'
    reseal(
        example,
        "implement",
        "code/run.py",
        'population = [float(line) for line in Path("data/population.csv").read_text().split()[1:]]',
        fallback,
    )
    fails(example, "integrity", "input-not-needed", "implement", "without `data`")


@pytest.mark.parametrize(("tolerance", "code"), [({}, 1), ({"relative": 1e-3}, 0)])
def test_e7_only_the_ledger_shows_a_reproduction_and_a_tolerance_is_declared_beforehand(
    folder, tolerance, code
):
    folder.write(
        "run.py",
        "import json, random\njson.dump({'x': 1 + random.random() / 1e5, 'reproduced': True}, open('out.json', 'w'))",
    )
    units = {
        "go": {
            "run": ["python3", "run.py"],
            "needs": ["code"],
            "produces": ["out"],
            "tolerance": tolerance,
        }
    }
    gate = {"kind": "auto", "inputs": ["out"], "checks": [{"reproduced": {"results": "out"}}]}
    folder.define(
        {"code": {"path": "run.py", "live": True}, "out": {"path": "out.json"}}, units, {"g": gate}
    )
    folder.commit()("next", "--execute").expect(0)
    started = json.loads(folder.events()[-2].read_bytes())
    assert (started["commit"], started["dirty"]) == (folder.git("rev-parse", "HEAD").strip(), False)
    folder.check().expect(1, "reproduction-missing")
    assert folder.next() == "proctor reproduce go"
    before = folder.files()
    folder("reproduce", "go").expect(code)
    folder("reproduce", "go", "--without", "code").expect(2, "without its script")
    assert folder.files() == before
    folder.check().expect(code)


@pytest.mark.parametrize(
    ("old", "new", "code", "words"),
    [
        ("{clean: worse}", "{clean: equivalent}", "claim-too-strong", "make it worse"),
        ("    evidence: [e1]\n", "", "claim-unsupported", "no evidence"),
        ("level: descriptive", "level: comparative", "claim-too-strong", "a registered comparison"),
        ("[e1]", "[e9]", "claim-unsupported", "e9"),
        ("move a mean by any", "move a median by any", "claim-not-found", "c3"),
        ("{clean: worse}", "{contaminated: better}", "outcome-unreported", "`clean`"),
    ],
)
def test_e9_a_claim_needs_evidence_of_its_strength_and_every_outcome_a_claim(
    example, old, new, code, words
):
    reseal(example, "write", "claims.yaml", old, new)
    fails(example, "claims", code, "write", words)


@pytest.mark.parametrize("tested", ["[h1, h2, h3]", "[h1]"])
def test_a_design_tests_the_registered_hypotheses_and_all_of_them(example, tested):
    reseal(example, "design", "design.yaml", "[h1, h2]", tested)
    fails(example, "design", "link-broken", "design")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (", 10, 11, 12", "", "10 independent cases"),
        ('"lower"', '"higher"', "lower `rmse` is better"),
        ('"noise": "clean"', '"noise": "cleen"', "no planned condition"),
        ("1, 2, 3", "1, 1, 3", "2 times"),
    ],
)
def test_a_protocol_must_be_complete_and_keep_to_the_brief(example, old, new, words):
    example.edit("protocol.json", old, new)
    example.amend().expect(0)
    assert words in example.check("protocol").expect(1).finding("protocol-incomplete")["message"]


def test_e10_failed_attempts_and_reruns_are_counted(example):
    example(*RERUN).expect(0)
    example(*RERUN, env={"PYTHONHOME": "/nowhere"}).expect(1)
    assert (
        "3 attempts: 2 accepted, 1 rejected"
        in example.check().expect(0).finding("attempts")["message"]
    )
