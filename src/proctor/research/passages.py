"""Finding words in a text, whatever its line breaks, hyphenation and typography."""

import re
from collections.abc import Iterator, Sequence
from html.parser import HTMLParser
from pathlib import Path
from unicodedata import normalize

from proctor.errors import Unreadable
from proctor.files.documents import DOCUMENT_LIMIT, read_limited
from proctor.files.text import decode
from proctor.manuscript.model import Manuscript
from proctor.manuscript.read import LATEX

GAP = 400  # characters that an ellipsis may stand for
SHORTEST = 12
_MARKUP = re.compile(
    r"<!--.*?-->|\[[^][]*@[^][]*\]|\\(?:cite|ref|label)\w*(?:\[[^]]*\])*\{[^}]*\}|\\[a-zA-Z]+|(?<=\])\([^()\s]*\)",
    re.S,
)
_SIGNIFICANT = re.compile(r"[^\W_]|[<>≤≥=%]|\.(?=\d)|(?<![^\W\d])-(?=\.?\d)")
_RUNS_IN = re.compile(r"(?:[^\W_][^\W_]|(?:\d[.,]|-)\d)$")
_RUNS_ON = re.compile(r"[^\W\d_]{2}|\d[.,]?\d")


def _tidy(text: str) -> str:
    """Without markup, and with words rejoined that a line break split."""
    text = normalize("NFKC", _MARKUP.sub("", text)).casefold()
    return re.sub(r"(?<=[^\W\d])[-\u00ad]\s*\n\s*", "", re.sub("[−–‐]|--", "-", text))


def skeleton(text: str) -> str:
    """Letters, digits, and the marks that change what a number means."""
    return "".join(_SIGNIFICANT.findall(_tidy(text)))


def _occurrences(text: str, parts: Sequence[str]) -> Iterator[tuple[str, int, int]]:
    """The tidied text, and each span of it that holds the parts as whole words and numbers."""
    text = _tidy(text)
    marks = list(_SIGNIFICANT.finditer(text))
    pattern = f".{{0,{GAP}}}?".join(f"({re.escape(part)})" for part in parts)
    for match in re.finditer(f"(?={pattern})", "".join(mark[0] for mark in marks)):
        spans = [
            (marks[match.start(i)].start(), marks[match.end(i) - 1].end())
            for i in range(1, len(parts) + 1)
        ]
        if not any(
            _RUNS_IN.search(text[max(0, a - 2) : a + 1]) or _RUNS_ON.match(text, b - 1)
            for a, b in spans
        ):
            yield text, spans[0][0], spans[-1][1]


def holds(text: str, quote: str) -> bool:
    parts = [skeleton(part) for part in re.split(r"\[?(?:…|\.\.\.)\]?", quote) if skeleton(part)]
    return bool(parts) and min(map(len, parts)) >= SHORTEST and any(_occurrences(text, parts))


def find_sentence(manuscript: Manuscript, sentence: str) -> tuple[str, range] | None:
    """The file and lines of a sentence, as printed or as in the source. It must open a clause:
    "it is false that X" does not hold the claim X."""
    wanted, sources = skeleton(sentence), manuscript.sources
    cells = (
        cell.passage for table in manuscript.tables for row in table.rows for cell in row.cells
    )
    for passage in (*manuscript.passages, *cells) if len(wanted) >= SHORTEST else ():
        if not passage.text:
            continue
        file, first = sources.place(passage.starts[0])[:2]
        written = sources.between(passage.starts[0], passage.ends[-1])
        if file.lower().endswith(LATEX):
            written = re.sub(r"(?<![\\\d])%.*", "", written)
        for form in (written, passage.text):
            for text, start, end in _occurrences(form, [wanted]):
                if not text[:start].rstrip()[-1:].isalnum():
                    lines = (
                        (text.count("\n", 0, start), text.count("\n", 0, end))
                        if form is written
                        else (0, written.count("\n"))
                    )
                    return file, range(first + lines[0], first + lines[1] + 1)
    return None


def read_source(path: str, name: str) -> str:
    """Its text, with a form feed between pages and headings marked as in Markdown."""
    if name.lower().endswith(".pdf"):
        return "\f".join(_pdf_pages(path, name))
    text = decode(read_limited(Path(path), name, DOCUMENT_LIMIT), name)
    return _html_text(text) if name.lower().endswith((".html", ".htm", ".xhtml")) else text


def _pdf_pages(path: str, name: str) -> Iterator[str]:
    import logging

    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        yield from (page.extract_text() for page in PdfReader(path).pages)
    except Exception as error:  # a damaged PDF fails in pypdf in many ways
        raise Unreadable(name, f"not a readable PDF: {error}", "Store its text instead.") from error


def _html_text(html: str) -> str:
    parts: list[str] = []

    class Reader(HTMLParser):
        def handle_starttag(self, tag: str, attrs: object) -> None:
            parts.append(f"\n{'#' * int(tag[1])} " if re.fullmatch(r"h[1-6]", tag) else "")

        def handle_endtag(self, tag: str) -> None:
            parts.append("\n" if re.fullmatch(r"h[1-6]|p|li|div|tr", tag) else "")

        def handle_data(self, data: str) -> None:
            parts.append("" if self.cdata_elem else data)

    reader = Reader()
    reader.feed(html)
    reader.close()
    return "".join(parts)


def located(text: str, locator: str) -> str | None:
    """The part of a text that a locator names; None if it names none."""
    if span := re.fullmatch(
        r"(?i)(pp?\.?|pages?|ll?\.?|lines?)\s*([1-9]\d{0,8})(?:\s*[-–]\s*(\d{1,9}))?",
        locator.strip(),
    ):
        by_page, first = span[1][0] in "pP", int(span[2])
        units = text.split("\f") if by_page else text.splitlines()
        last = int(span[3] or first + (0 if by_page else 3))  # a quote may run on from its line
        return "\n".join(units[first - 1 : last]) or None
    title = skeleton(re.sub(r"(?i)^\s*(?:section|sec\.|§)", "", locator))
    lines, sections = (
        re.sub(r"(?ms)^```.*?^```", lambda m: m[0].replace("#", " "), text).splitlines(),
        [],
    )
    for index, line in enumerate(lines):
        heading = line.lstrip("# ")
        number = re.match(r"[\d.]*", heading)
        spellings = (
            heading,
            heading.lstrip("0123456789. "),
            number[0] if number and len(line) < 80 else "",
        )
        if title and title in map(skeleton, spellings):  # a table of contents may have it too
            depth = len(line) - len(line.lstrip("#"))
            following = re.compile(rf"#{{1,{depth}}} " if depth else r"#|\d+\.? [A-Z][^.]{2,60}$")
            end = next((i for i in range(index + 1, len(lines)) if following.match(lines[i])), None)
            sections += lines[index:end]
    return "\n".join(sections) or None
