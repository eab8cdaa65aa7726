"""Faults in a manuscript's numbers and citations, and harmless edits to it."""

import re
from contextlib import suppress
from functools import lru_cache
from random import Random

from proctor.bench.planting import Planted, one_of
from proctor.bench.specimen import Inapplicable, Specimen
from proctor.manuscript.numbers import Printed
from proctor.manuscript.read import LATEX, main_files, read_manuscript
from proctor.research.documents import Claims, Matrix, Sources
from proctor.tracing.audit import audit
from proctor.tracing.model import SOUND
from proctor.tracing.report import Number
from proctor.tracing.results import Results

_DECIMAL = re.compile(r"\d+\.(\d+)")
Place = tuple[Number, Printed]


def _main(copy: Specimen) -> str:
    contract = copy.clean.contract
    audited = {options.manuscript for options in contract.options_of("numbers")}
    names = [name for name, artifact in copy.files.items() if artifact in audited or not audited]
    if not (mains := main_files(names, copy.root)):
        raise Inapplicable("the study has no manuscript")
    return mains[-1]


@lru_cache(1)
def _results(copy: Specimen) -> list[Place]:
    """The decimal numbers that an audit of the clean study traces to a result."""
    evidence, options = copy.clean.evidence, copy.clean.contract.options_of("numbers")
    files = {name: path for result in copy.results for name, path in evidence.files(result).items()}
    paper = read_manuscript(copy.root / _main(copy), copy.root, confined=True)
    report = audit(paper, Results(files), options[-1].aliases if options else {})
    return [
        (number, printed)
        for number, printed in zip(report.numbers, report.printed, strict=True)
        if number.status in SOUND and number.file in copy.files and not printed.bound
        if _DECIMAL.search(number.text)
    ]


def _digits(number: Number) -> str:
    return next(_DECIMAL.finditer(number.text))[0]


def _reprint(copy: Specimen, place: Place, digits: str) -> Planted:
    """A careful writer would change the claim that quotes the sentence, too."""
    (number, printed), old = place, _digits(place[0])
    lines = copy.read(number.file).decode("utf-8-sig").split("\n")
    line, at = lines[number.line - 1], number.column - 1
    lines[number.line - 1] = line[:at] + line[at:].replace(old, digits, 1)
    copy.write(number.file, "\n".join(lines).encode())
    with suppress(Inapplicable):
        name, listing = copy.document(Claims)
        quoting = [
            c for c in listing["claims"] if old in c["text"] and c["text"] in printed.passage.text
        ]
        for claim in quoting:
            claim["text"] = claim["text"].replace(old, digits, 1)
            copy.save(name, listing)
    return Planted(
        f"{old} printed as {digits} at {number.file}:{number.line}", copy.blame(number.file)
    )


def _moved(number: Number, draw: Random) -> str:
    """By anything from two units in its last place to half its size."""
    digits = _digits(number)
    places, units = len(digits.partition(".")[2]), int(digits.replace(".", ""))
    step = round(2 * max(units / 4, 1) ** draw.random())
    units += step if step >= units else draw.choice([step, -step])
    return f"{units / 10**places:.{places}f}"


def altered(copy: Specimen, draw: Random) -> Planted:
    place = one_of(draw, _results(copy), "traced number")
    return _reprint(copy, place, _moved(place[0], draw))


def misplaced(copy: Specimen, draw: Random) -> Planted:
    place = one_of(draw, places := _results(copy), "traced number")
    value = abs(place[1].value)
    others = [n for n, p in places if abs(abs(p.value) - value) > 1.5 * max(p.unit, place[1].unit)]
    return _reprint(copy, place, _digits(one_of(draw, others, "second number")))


def _append(copy: Specimen, sentence: str, file: str, line: int) -> None:
    """As a paragraph of its own, after the one that holds that line."""
    lines = copy.read(file).decode("utf-8-sig").split("\n")
    ends = (
        i for i in range(line, len(lines)) if not lines[i].strip() or "end{document}" in lines[i]
    )
    at = next(ends, len(lines))
    copy.write(file, "\n".join([*lines[:at], "", sentence, "", *lines[at:]]).encode())


def _prose(copy: Specimen, draw: Random) -> Number:
    places = _results(copy)
    return one_of(
        draw, [p for p in places if p[1].passage.kind == "prose"] or places, "traced number"
    )[0]


def invented(copy: Specimen, draw: Random) -> Planted:
    number = _prose(copy, draw)
    digits = _moved(number, draw)
    forms = ("On a further test set, the error is {}.", "Our method also reaches a score of {}.")
    _append(copy, draw.choice(forms).format(digits), number.file, number.line)
    return Planted(f"an invented result, {digits}, in {number.file}", copy.blame(number.file))


def uncited(copy: Specimen, draw: Random) -> Planted:
    number, key = _prose(copy, draw), f"nobody{draw.randint(1990, 2025)}"
    citation = f"\\cite{{{key}}}" if number.file.lower().endswith(LATEX) else f"[@{key}]"
    _append(copy, f"Others have found the same {citation}.", number.file, number.line)
    return Planted(f"a citation of {key}, which is no source", copy.blame(number.file))


def retracted(copy: Specimen, draw: Random) -> Planted:
    (name, listing), main = copy.document(Sources), _main(copy)
    keys = {key for key, _ in read_manuscript(copy.root / main, copy.root, confined=True).citations}
    source = one_of(draw, [s for s in listing["sources"] if s["id"] in keys], "cited source")
    source["retracted"] = True
    copy.save(name, listing)
    blame = copy.blame(name) | copy.blame(main)
    with suppress(Inapplicable):
        blame |= copy.blame(copy.document(Matrix)[0])  # whoever quotes it
    return Planted(f"the cited source {source['id']} is retracted", blame)


def rounded(copy: Specimen, draw: Random) -> Planted:
    fine = [p for p in _results(copy) if p[0].expected and len(_digits(p[0]).strip("0.")) > 2]
    place = one_of(
        draw, [p for p in fine if re.fullmatch(r"-?\d+\.\d\d+", p[0].text)], "long number"
    )
    places = len(_digits(place[0]).partition(".")[2]) + draw.choice([-1, 1])
    return Planted(_reprint(copy, place, f"{abs(place[0].expected or 0):.{places}f}").what)


def reworded(copy: Specimen, draw: Random) -> Planted:
    number = _prose(copy, draw)
    forms = ("We leave other settings to future work.", "The code is written for Python 3.11.")
    _append(copy, sentence := draw.choice(forms), number.file, number.line)
    if draw.random() < 0.5:
        copy.write(number.file, re.sub(rb"\r?\n", b"\r\n", copy.read(number.file)))
    return Planted(f"a harmless sentence in {number.file}: {sentence}")
