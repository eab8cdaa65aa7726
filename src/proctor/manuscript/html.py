"""Blocks of HTML inside Markdown: their text, tables and comments."""

from html import unescape
from html.parser import HTMLParser
from urllib.parse import unquote

from proctor.manuscript.model import Cell, Image, Row, Table
from proctor.manuscript.writer import Writer


def read_html(text: str, base: int, out: Writer) -> list[Table]:
    reader = _Reader(text, base, out)
    reader.feed(text)
    reader.close()
    reader.handle_endtag("table")
    out.end()
    out.manuscript.tables += (tables := [table for table in reader.tables if table.rows])
    return tables


class _Reader(HTMLParser):
    def __init__(self, text: str, base: int, out: Writer) -> None:
        super().__init__(convert_charrefs=False)
        self.out, self.tables = out, list[Table]()
        self.table: Table | None = None
        self.span: tuple[int, int] | None = None
        self.line_starts = [base]
        for line in text.split("\n"):
            self.line_starts.append(self.line_starts[-1] + len(line) + 1)

    @property
    def at(self) -> int:
        line, column = self.getpos()
        return self.line_starts[line - 1] + column

    def _end_cell(self) -> None:
        if self.table and self.span:
            self.table.rows[-1].cells.append(Cell(self.out.take("cell"), *self.span))
        self.span = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("td", "th", "tr"):
            self._end_cell()
        if tag == "img":
            named = {name: value or "" for name, value in attrs}
            self.out.manuscript.images.append(
                Image(unquote(named.get("src", "")), self.at, [named.get("alt", "")])
            )
        elif tag == "figcaption":
            self.out.end()
        elif tag == "table" and not self.table:
            self.out.end()
            self.table = Table([], self.out.section, self.at, self.at, spans_leave_no_cell=True)
            self.tables.append(self.table)
        elif self.table and tag in ("tr", "td", "th"):
            if tag == "tr" or not self.table.rows:
                self.table.rows.append(Row())
            sizes = (dict(attrs).get(name) or "" for name in ("colspan", "rowspan"))
            columns, rows = (
                int(size) if size.isdecimal() and len(size) < 4 else 1 for size in sizes
            )
            self.span = None if tag == "tr" else (columns, rows)
        elif tag in ("br", "p", "div", "li"):
            self.out.put(" ", self.at, self.at + 1)

    def handle_endtag(self, tag: str) -> None:
        if tag in ("td", "th", "tr", "table"):
            self._end_cell()
        if tag == "figcaption" and (caption := self.out.end("caption")):
            for image in self.out.manuscript.images[-1:]:
                image.captions.append(caption.text)
        elif tag == "caption" and self.table and (caption := self.out.end("caption")):
            self.table.captions.append(caption)
        elif tag == "table" and self.table:
            self.table.end, self.table = self.at, None

    def handle_data(self, data: str) -> None:
        if not self.cdata_elem:  # not a script or a style
            self.out.copy(data, self.at)

    def handle_entityref(self, name: str) -> None:
        self.out.put(unescape(f"&{name};"), self.at, self.at + len(name) + 2)

    def handle_charref(self, name: str) -> None:
        self.handle_entityref(f"#{name}")

    def handle_comment(self, data: str) -> None:
        self.out.comment(data, self.at)
