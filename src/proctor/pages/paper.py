"""A manuscript as it is shown: text, tables and figures, with each number tied to its evidence."""

import base64
import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Literal

from proctor.files.digest import MIB
from proctor.findings import Finding
from proctor.manuscript.model import CITATION, CODE, MATH, REFERENCE, Image, Passage, Table
from proctor.tracing.formulas import Formulas, references
from proctor.tracing.origins import Origins, Rows
from proctor.tracing.report import Audit, Number

IMAGES = {
    ".png": "png",
    ".jpg": "jpeg",
    ".jpeg": "jpeg",
    ".gif": "gif",
    ".webp": "webp",
    ".svg": "svg+xml",
}
IMAGE_LIMIT = 8 * MIB
MEANINGS = {
    "bound": "It is the value recorded for what the text names.",
    "derived": "It follows from recorded values.",
    "matched": "Such a value is recorded, but nothing in the text ties it there.",
    "mismatch": "The results hold another value.",
    "unsupported": "No recorded value backs it.",
    "waived": "Its author waived the check.",
    "setting": "It reads as a setting, and was not checked.",
}


def image_uri(path: Path) -> str | None:
    """An SVG in an img element runs no script and loads nothing."""
    kind = IMAGES.get(path.suffix.lower())
    if not (kind and path.is_file()) or path.stat().st_size > IMAGE_LIMIT:
        return None
    return f"data:image/{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"


@dataclass(frozen=True)
class Mark:
    id: str
    number: Number
    findings: list[Finding]
    parts: list[str]
    """The ids of what is shown with it: its rows, and the chain of each artifact."""


@dataclass(frozen=True)
class Run:
    text: str
    style: Literal["", "math", "code", "cite"] = ""
    mark: Mark | None = None


@dataclass
class Paper:
    audit: Audit
    key: str
    """Starts each id, since a page can hold several."""
    find_image: Callable[[str], Path | None]
    artifact_of: Callable[[str], str | None] = lambda file: None
    marks: list[Mark] = field(default_factory=list)
    rows: dict[str, tuple[str, list[Rows]]] = field(default_factory=dict)
    """By reference: an id, and its rows."""

    def __post_init__(self) -> None:
        self.manuscript, self._origins = (
            self.audit.manuscript,
            Origins(Formulas(self.audit.results)),
        )
        self.name = self.manuscript.sources.files[0].name
        self._placed: dict[Passage, list[tuple[int, int, Mark]]] = {}
        found: dict[tuple[object, ...], list[Finding]] = {}
        for finding in self.audit.findings:
            found.setdefault((finding.file, finding.line, finding.column), []).append(finding)
        for number, printed in zip(self.audit.numbers, self.audit.printed, strict=True):
            if number.status != "ignored":
                own = found.get((number.file, number.line, number.column), [])
                mark = Mark(f"{self.key}-{len(self.marks)}", number, own, self._parts(number))
                self.marks.append(mark)
                self._placed.setdefault(printed.passage, []).append(
                    (printed.start, printed.end, mark)
                )

    def _parts(self, number: Number) -> list[str]:
        named = references(number.source or "")
        for reference in named:
            if reference not in self.rows:
                id_ = f"{self.key}-rows-{len(self.rows)}"
                self.rows[reference] = id_, list(self._origins.of(reference))
        owners = (self.artifact_of(rows.file) for r in named for rows in self.rows[r][1])
        chains = (f"chain-{owner}" for owner in owners if owner)
        return list(dict.fromkeys((*(self.rows[reference][0] for reference in named), *chains)))

    @property
    def first(self) -> Mark | None:
        """What the page opens on: the first number that is wrong, or else one that was traced."""
        ranks = {"mismatch": 0, "unsupported": 0, "bound": 1, "derived": 1}
        return min(self.marks, key=lambda mark: ranks.get(mark.number.status, 2), default=None)

    def blocks(self) -> list[tuple[str, Passage | Table | Image]]:
        paper = self.manuscript
        placed: list[tuple[int, str, Passage | Table | Image]] = [
            *((table.start, "table", table) for table in paper.tables),
            *((image.at, "image", image) for image in paper.images),
        ]
        blocks: list[tuple[str, Passage | Table | Image]] = []
        for passage in paper.passages:  # included files have offsets of their own
            at, file = passage.starts[0], paper.sources.file_at(passage.starts[0])
            due = sorted((b for b in placed if file.base <= b[0] < at), key=lambda b: b[0])
            placed = [block for block in placed if not any(block is d for d in due)]
            blocks += [*((kind, block) for _, kind, block in due), (passage.kind, passage)]
        return blocks + [(kind, block) for _, kind, block in placed]

    def runs(self, passage: Passage) -> Iterator[Run]:
        at = 0
        for start, end, mark in sorted(self._placed.get(passage, ()), key=lambda p: p[:2]):
            yield from self._plain(passage, at, start)
            yield Run(passage.text[max(at, start) : end] or mark.number.text, mark=mark)
            at = max(at, end)
        yield from self._plain(passage, at, len(passage.text))

    def _plain(self, passage: Passage, start: int, end: int) -> Iterator[Run]:
        def style(index: int) -> int:
            return (
                -1 - index if passage.text[index] in (CITATION, REFERENCE) else passage.modes[index]
            )

        for mode, group in groupby(range(start, end), style):
            indices = list(group)
            if mode < 0:
                source = self.manuscript.sources.between(
                    passage.starts[-1 - mode], passage.ends[-1 - mode]
                )
                keys = re.sub(r"\\\w+\*?|[][{}@]", "", source).strip()
                yield Run(f"[{keys or 'ref'}]", "cite")
            else:
                text = passage.text[indices[0] : indices[-1] + 1]
                yield Run(text, "math" if mode == MATH else "code" if mode == CODE else "")

    def picture(self, image: Image) -> str | None:
        stem = posixpath.normpath(posixpath.join(posixpath.dirname(self.name), image.path))
        paths = (self.find_image(stem + ending) for ending in ("", *IMAGES))
        return next(filter(None, (image_uri(path) for path in paths if path)), None)
