"""Seeded mutation fuzzing of proctor's parsers, under a cap on time and on memory.

Usage: python tests/fuzz.py SEED CASES [TARGET ...]

Any input may be refused. None may crash, take over 10 s of CPU or need over 2 GiB.
"""

import json
import os
import random
import re
import resource
import shutil
import signal
import sys
import tempfile
import traceback
import zipfile
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from proctor.bundle.verify import opened
from proctor.errors import ProctorError
from proctor.files.digest import Hasher
from proctor.files.documents import parse_document
from proctor.files.tables import read_rows
from proctor.guard.shell import uses
from proctor.pages.desk import audit_page, report
from proctor.render.as_json import verdict_json
from proctor.study.study import open_study
from proctor.tracing.formulas import FormulaError, Formulas
from proctor.tracing.results import Results
from proctor.tracing.standalone import audit_files
from proctor.trials.criteria import parse_criterion

REPO = Path(__file__).resolve().parents[1]
BUNDLE = REPO / "tests/frozen/format-1.zip"
WORDS = [
    *["0", "-1", "1e999", "1e-999", "NaN", "9"],
    "9" * 400,
    "0." + "0" * 400 + "1",
    *[
        "(",
        ")",
        "[",
        "]",
        "{",
        "}",
        "$",
        "%",
        "#",
        "*",
        "/",
        "^",
        "_",
        "|",
        "&",
        "<",
        ">",
        "=",
        ",",
        ";",
        ":",
        "'",
        '"',
        "\\",
        "\\\\",
        "±",
        "×",
        "−",
        "²",
        "٣",
        "\x00",
        "\u202e",
        "\ufeff",
    ],
    "\n",
    "\n\n",
    "\r",
    "\t",
    " ",
    "and",
    "not",
    "mean(",
    "sqrt(-1)",
    "../",
    "<!-- proctor: = ",
    "\\begin{tabular}{cc}",
    "\\multicolumn{99999}{c}{1}",
    "\\def\\a{\\a\\a}\\a",
    "\\input{p}",
    "t(0) = 1, p = .05",
    "F(1e9, 1e9) = 1.0, p < .01",
    "χ2(0.1) = 3, p = 1",
    "95% CI [",
    "<td colspan=99999>",
    "&a ",
    "*a",
    "!!python/object ",
    "- ",
    "? ",
]
VALUES = [
    None,
    True,
    -1,
    0,
    10**30,
    1e308,
    "",
    "x",
    "../..",
    "/dev/zero",
    "\0",
    "0" * 64,
    [],
    {},
    [None],
    {"x": "0" * 64},
]
LATEX = r"""\documentclass{article}\newcommand{\m}[1]{\textbf{#1}}\begin{document}\section{Results}
The median lowers the RMSE by $12.8\%$, to $2.13 \times 10^{-1} \pm 0.011$ ($t(11) = 2.2$, $p = .05$) \cite{a}.
% proctor: 0.213 = mean([errors.csv#/estimator=median/rmse])
\begin{table}\begin{tabular}{lcc}\toprule & \multicolumn{2}{c}{RMSE} \\ \midrule
\multirow{2}{*}{Median} & \m{0.190} & 0.213 [0.20, 0.22] \\ \end{tabular}\caption{Errors}\end{table}\end{document}"""


def bent_text(text, draw):
    for _ in range(draw.choice([1, 1, 2, 4, 12])):
        at = draw.randint(0, len(text))
        end = min(len(text), at + draw.choice([0, 0, 1, 3, 40]))
        put = draw.choice([draw.choice(WORDS), draw.choice(WORDS), "", text[at:end] * 2])
        text = (
            text[:at] + put * draw.choice([1] * 12 + [2, 1200 // (1 + len(put) // 4)]) + text[end:]
        )
    return text


def bent_value(value, draw, others):
    """One place is given another value: an odd one, or one from elsewhere in the same ledger."""
    if isinstance(value, dict | list) and value and draw.random() < 0.9:
        key = draw.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if draw.random() < 0.1:
            del value[key]
        else:
            value[key] = bent_value(value[key], draw, others)
        return value
    alike = [
        other
        for other in others
        if isinstance(value, str) and (len(other) == 64) == (len(value) == 64)
    ]
    return draw.choice(alike if alike and draw.random() < 0.6 else VALUES)


def events(folder, draw):
    """The chain is made whole again, so that the bent event is replayed."""
    with zipfile.ZipFile(BUNDLE) as archive:
        archive.extractall(folder)
    ledger = folder / "data/study/.proctor/ledger"
    texts = {path.name: path.read_text() for path in sorted(ledger.iterdir())}
    texts = {name: text for name, text in texts.items() if '"type":"signed"' not in text}
    others, chosen = re.findall(r'"([^"]+)"', "".join(texts.values())), draw.choice(list(texts))
    texts[chosen] = json.dumps(bent_value(json.loads(texts[chosen]), draw, others))
    shutil.rmtree(ledger)
    ledger.mkdir()
    renamed = {}
    for name, text in texts.items():
        parents = json.dumps(list(renamed.values())[-1:])
        text = re.sub(r'"parents": ?\[.*?\]', f'"parents":{parents}', text, count=1)
        data = re.sub("[0-9a-f]{64}", lambda id_: renamed.get(id_[0], id_[0]), text).encode()
        (ledger / f"{len(renamed):08d}-{sha256(data).hexdigest()}.json").write_bytes(data)
        renamed[name[9:73]] = sha256(data).hexdigest()
    study = open_study(folder / "data/study", Hasher(), omitted={})
    verdict_json(study.verdict, ["proctor"])
    report(study, ["proctor"])


def bundles(folder, draw):
    data = bytearray(BUNDLE.read_bytes())
    headers = [match.start() for match in re.finditer(b"PK[\x01\x03\x05]", data)]
    for _ in range(draw.choice([1, 2, 8])):
        at = draw.choice(
            [draw.choice(headers) + draw.randrange(70), len(data) - draw.randrange(1, 23)]
        )
        data[at : at + 1] = draw.choice([b"\0", b"\xff", b"/", draw.randbytes(1)])
    (folder / "b.zip").write_bytes(data[: draw.choice([None] * 9 + [draw.randrange(len(data))])])
    with opened(folder / "b.zip", None):
        pass


def criteria(folder, draw):
    criterion = parse_criterion(
        bent_text("gain > 0.5 and (scores.n >= 100 or not loss / 2 < -1e-3)", draw)
    )
    list(criterion.unmet({"gain": 1.0, "scores.n": 0, "loss": 1e308}))


def formulas(folder, draw):
    results = Results({"errors.csv": str(REPO / "examples/paper/results/errors.csv")})
    formula = "1 - mean([errors.csv#/estimator=median/rmse]) / sqrt(sd([*.csv#/rmse]) * [errors.csv#/0/rmse])"
    with suppress(FormulaError):
        Formulas(results).evaluate(bent_text(formula, draw))


def manuscripts(folder, draw):
    name, text = draw.choice(
        [("p.md", (REPO / "examples/paper/paper.md").read_text()), ("p.tex", LATEX)]
    )
    (folder / name).write_text(bent_text(text, draw))
    audit_page(
        audit_files(Path(name), [str(REPO / "examples/paper/results")], {}, folder, strict=False)
    )


def files(folder, draw):
    name = draw.choice(["gates.yaml", "protocol.json", "results/rows.csv"])
    data = bent_text((REPO / "example-run" / name).read_text()[:1500], draw).encode()
    (folder / "file").write_bytes(data)
    list(read_rows(folder / "file", name)) if name.endswith(".csv") else parse_document(data, name)


def commands(folder, draw):
    list(
        uses(
            bent_text(
                "(cd a && rm {b,c}) ; echo \"$(cat d)\" > e; python - <<E\nopen('f', 'w')\nE", draw
            ),
            folder,
        )
    )


TARGETS = {
    f.__name__: f for f in (events, bundles, criteria, formulas, manuscripts, files, commands)
}


def too_slow(number, frame):
    raise TimeoutError("over 10 s of CPU") from None


def main(seed, cases, *names):
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    signal.signal(signal.SIGPROF, too_slow)
    places = set()
    for name in names or TARGETS:
        for case in range(int(cases)):
            signal.setitimer(signal.ITIMER_PROF, 10)
            try:
                with tempfile.TemporaryDirectory() as folder, suppress(ProctorError):
                    TARGETS[name](Path(folder), random.Random(f"{seed}/{case}"))
            except Exception as error:
                own = [
                    f for f in traceback.extract_tb(error.__traceback__) if "proctor" in f.filename
                ]
                if (place := f"{own[-1].filename}:{own[-1].lineno}" if own else name) not in places:
                    print(
                        f"{name}, seed {seed}, case {case}: {error!r:.200} at {place}", flush=True
                    )
                places.add(place)
    signal.setitimer(signal.ITIMER_PROF, 0)
    return bool(places)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
