"""`figures`: each is present, shown, captioned, referred to, and made from the current data."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from proctor.checks.base import Check, Evidence
from proctor.checks.reading import manuscripts, read
from proctor.contract.base import Name, Names
from proctor.contract.gates import CheckOptions
from proctor.findings import Finding, listed
from proctor.manuscript.model import Manuscript
from proctor.manuscript.read import LATEX
from proctor.research.documents import Figure, Figures
from proctor.research.passages import skeleton

_BEGINS = {".png": b"\x89PNG", ".pdf": b"%PDF", ".jpg": b"\xff\xd8", ".jpeg": b"\xff\xd8"}
_DRAWS = re.compile(rb"<(?:\w+:)?(?:path|line|polyline|polygon|circle|ellipse|rect|image|use)\b")


class Options(CheckOptions):
    figures: Name
    files: Name
    manuscript: Name
    data: Names = ()

    def artifacts(self) -> list[str]:
        return [self.figures, self.files, self.manuscript, *self.data]


def _is_blank(path: str) -> bool:
    data, suffix = Path(path).read_bytes(), Path(path).suffix.lower()
    return (
        not _DRAWS.search(data)
        if suffix == ".svg"
        else len(data) < 64 or not data.startswith(_BEGINS.get(suffix, b""))
    )


def _past(figure: Figure, options: Options, evidence: Evidence) -> Iterator[tuple[str, str]]:
    """What the records say of these very bytes."""
    now = evidence.content(options.files).files
    digest, unit = now[figure.file].sha256, evidence.contract.producer.get(options.files, "")
    if twins := [
        name for name, other in now.items() if other.sha256 == digest and name != figure.file
    ]:
        yield "figure-swapped", f"is the same picture as {twins[0]}"
    earlier = []
    for record in evidence.history.records.get(unit, ()):
        then = (
            evidence.recorded(record.outputs[options.files])
            if options.files in record.outputs
            else None
        )
        names = [name for name, old in (then.files if then else {}).items() if old.sha256 == digest]
        if names and figure.file not in names and then and figure.file in then.files and not twins:
            yield "figure-swapped", f"holds the picture that was recorded as {names[0]}"
            return
        earlier += [record] if names else []
    vouched = any(
        record.carry or record.command for record in earlier[-1:]
    )  # by a person, or by a run
    data = {name: evidence.digest(name) for name in options.data}
    if (
        figure.shows_data
        and earlier
        and not vouched
        and (moved := [n for n, d in data.items() if earlier[0].inputs.get(n) != d])
    ):
        yield (
            "figure-stale",
            f"was not made from the current {listed(f'`{name}`' for name in moved)}",
        )


def _names(written: str, resolved: str, file: str, *, latex: bool) -> bool:
    """LaTeX may leave out the ending, and a folder that `\\graphicspath` supplies."""
    spellings = (file, posixpath.splitext(file)[0]) if latex else (file,)
    return resolved in spellings or (
        latex and any(name.endswith(f"/{written}") for name in spellings)
    )


def _words(caption: str) -> str:
    """Without symbols, which the registry has as commands and the manuscript as letters."""
    return skeleton(re.sub("[α-ωΑ-Ω≤≥]", "", caption))


def _in_manuscript(paper: Manuscript, figures: list[Figure], shown: set[str]) -> Iterator[Finding]:
    folder = posixpath.dirname(paper.sources.files[0].name)
    latex = paper.sources.files[0].name.lower().endswith(LATEX)
    prose = " ".join(passage.text for passage in paper.passages if passage.kind == "prose")
    for number, image in enumerate(paper.images, 1):
        path, faults = posixpath.normpath(posixpath.join(folder, image.path)), []
        figure = next((f for f in figures if _names(image.path, path, f.file, latex=latex)), None)
        if not figure:
            faults.append(
                (
                    "figure-missing",
                    "is no registered figure",
                    "Show only the figures that were made.",
                )
            )
        else:
            shown.add(figure.file)
            if _words(figure.caption) not in _words(" ".join(image.captions)):
                other = next(
                    (f for f in figures if _words(f.caption) in _words(" ".join(image.captions))),
                    None,
                )
                code, what = (
                    ("figure-swapped", f"has the caption of {other.file}")
                    if other
                    else ("figure-uncaptioned", "lacks its caption")
                )
                faults.append((code, what, f'Caption it "{figure.caption}".'))
            if not paper.references & image.labels and not re.search(
                rf"(?i)\bfig(?:ure)?s?\.? (?:\d+(?:, | and ))*{number}(?!\d)", prose
            ):
                faults.append(
                    (
                        "figure-unreferenced",
                        "is never referred to in the text",
                        "Refer to it by its label or number.",
                    )
                )
        for code, what, fix in faults:
            yield replace(
                paper.sources.finding(image.at, code, f"{image.path} {what}", fix), severity="error"
            )


def run(options: Options, evidence: Evidence) -> Iterator[Finding]:
    listing, files, shown = (
        read(Figures, evidence, options.figures),
        evidence.files(options.files),
        set[str](),
    )
    papers = manuscripts(evidence, options.manuscript)
    for paper in papers:
        yield from _in_manuscript(paper, listing.value.figures, shown)
    for index, figure in enumerate(listing.value.figures):
        if figure.file not in files:
            faults = [("figure-missing", f"is not in `{options.files}`")]
        elif _is_blank(files[figure.file]):
            faults = [("figure-missing", "is empty, or is no picture")]
        else:
            faults = list(_past(figure, options, evidence))
        for code, what in faults:
            yield listing.finding(
                ("figures", index),
                code,
                f"{figure.file} {what}",
                "Make it again from the current data.",
            )
        if figure.file not in shown:
            message = f"the manuscript does not show {figure.file}"
            yield Finding(
                "figure-unreferenced", message, "Include it.", file=papers[0].sources.files[0].name
            )


CHECK = Check(Options, run)
