"""A manuscript as its reader sees it, with each character tied to its source."""

from dataclasses import dataclass, field
from typing import Literal

from proctor.findings import Finding
from proctor.manuscript.sources import Sources

# Private-use characters stand where a citation or a cross-reference is typeset.
CITATION, REFERENCE = "\ue000", "\ue001"
TEXT, MATH, CODE = 0, 1, 2

Kind = Literal["prose", "heading", "caption", "cell"]


@dataclass(eq=False)
class Passage:
    """A paragraph, list item, heading, caption or table cell."""

    kind: Kind
    section: tuple[str, ...]
    text: str
    starts: list[int]
    ends: list[int]
    modes: bytes
    lead: "Passage | None" = None
    """For a list item, the paragraph that introduces the list."""
    level: int = 0
    """Of a heading; for prose, how deep it stands in lists."""


@dataclass
class Cell:
    passage: Passage
    columns: int = 1
    rows: int = 1


@dataclass
class Row:
    cells: list[Cell] = field(default_factory=list)
    ruled: bool = False
    """A line runs across the table above this row."""


@dataclass(eq=False)
class Table:
    rows: list[Row]
    section: tuple[str, ...]
    start: int
    end: int
    captions: list[Passage] = field(default_factory=list)
    spans_leave_no_cell: bool = False
    """In HTML a row has no cell where one from above reaches into it. LaTeX has an empty one."""


@dataclass(frozen=True)
class Comment:
    """A comment that starts with `proctor:`, without that word."""

    text: str
    at: int


@dataclass
class Image:
    path: str
    at: int
    captions: list[str] = field(default_factory=list)
    labels: set[str] = field(default_factory=set)


@dataclass
class Manuscript:
    sources: Sources
    passages: list[Passage] = field(default_factory=list)
    """In reading order, without the cells of tables."""
    tables: list[Table] = field(default_factory=list)
    images: list[Image] = field(default_factory=list)
    citations: list[tuple[str, int]] = field(default_factory=list)
    """Each cited key, and where."""
    references: set[str] = field(default_factory=set)
    """The labels that the text refers to."""
    comments: list[Comment] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
