"""Markdown and Quarto, through markdown-it. Its tokens know only their lines, so columns are
found by following each token's text through the source."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from proctor.manuscript.html import read_html
from proctor.manuscript.latex import read_latex_part, read_math
from proctor.manuscript.model import (
    CITATION,
    CODE,
    REFERENCE,
    TEXT,
    Cell,
    Image,
    Passage,
    Row,
    Table,
)
from proctor.manuscript.sources import SourceFile
from proctor.manuscript.writer import Writer

INCLUDE = re.compile(r"""\{\{<\s*include\s+["']?(.+?)["']?\s*>\}\}""")
_CAPTION = re.compile(r"(?i)(table|tab\.)\s*[A-Z]?[\d.]*\s*[:.—–-]|table\s+[A-Z]?\d+$|: ")
_FIGURE = re.compile(r"(?i)(figure|fig\.)\s*[A-Z]?[\d.]+\s*[:.—–-]")
_TARGET = re.compile(r"\](\((?:[^()\n]|\([^()\n]*\))*\)|\[[^]\n]*\])?|>")
_PANDOC = re.compile(
    r"(?P<reference>@(?:fig|tbl|sec|eq|lst|thm)-[\w-]+)|(?P<citation>\[[^][@]*@[^][]+\]|(?<!\w)@\w[\w:-]*)"
    r"|\{[#.][^{}]*\}|\{[\w-]+=[^{}]*\}|\{\{<.*?>\}\}|^:{3,}.*|\[\^[^]]+\]:?|https?://\S+"
)
_QUANTITY = re.compile(r"[-+−\d.,e%±\[\] ]+(?: [^\W\d]{1,3})?")
_LABEL = re.compile(r"(?:fig|tbl|sec|eq|lst|thm)[-:]")
_BRACKET_MATH = {"\\(": "\\)", "\\[": "\\]"}


@cache
def _parser() -> MarkdownIt:
    parser = (
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable(["text_join", "code"])
    )
    parser.use(front_matter_plugin).use(dollarmath_plugin, allow_space=False, double_inline=True)
    parser.inline.ruler.before("escape", "bracket_math", _bracket_math)
    parser.options["maxNesting"] = 100
    return parser


def _bracket_math(state: StateInline, silent: bool) -> bool:
    """`\\( … \\)` and `\\[ … \\]`, which models write as often as dollars."""
    opening = state.src[state.pos : state.pos + 2]
    end = (
        state.src.find(_BRACKET_MATH[opening], state.pos, state.pos + 2000)
        if opening in _BRACKET_MATH
        else -1
    )
    if end < 0 or (
        opening == "\\[" and re.fullmatch(r"[\d,\s–-]+", state.src[state.pos + 2 : end])
    ):
        return False
    if not silent:
        state.push("math_inline", "math", 0).content = state.src[state.pos + 2 : end]
    state.pos = end + 2
    return True


def read_markdown(file: SourceFile, out: Writer, around: Sequence[SourceFile] = ()) -> None:
    _Reader(file, out, [*around, file]).run()


@dataclass
class _Reader:
    file: SourceFile
    out: Writer
    files: list[SourceFile]
    at: int = 0
    end: int = 0
    blocks: list[Passage | Table] = field(default_factory=list)

    def run(self) -> None:
        tokens = iter(_parser().parse(self.file.text))
        for token in tokens:
            self._seek(token)
            match token.type:
                case "heading_open":
                    self._inline(next(tokens))
                    self.out.end_heading(int(token.tag[1]))
                    self.blocks += self.out.manuscript.passages[-1:]
                case "inline":
                    self._paragraph(token)
                case "table_open":
                    self._table(tokens)
                case "bullet_list_open" | "ordered_list_open":
                    self.out.begin_list()
                case "bullet_list_close" | "ordered_list_close":
                    self.out.end_list()
                case "html_block":
                    self.blocks += read_html(self._source(), self.file.base + self.at, self.out)
                case "math_block" | "math_block_label":
                    self._math(token.content)
                    self.out.end()
                case "front_matter":
                    self._abstract()
                case "fence":
                    self._fence(token)
        self._attach_captions()

    def _seek(self, token: Token) -> None:
        if token.map:
            starts, size = self.file.line_starts, len(self.file.text)
            self.at, self.end = (starts[line] if line < len(starts) else size for line in token.map)

    def _source(self) -> str:
        return self.file.text[self.at : self.end]

    def _find(self, text: str) -> int:
        """Where `text` next stands in this block. It is then behind the cursor."""
        found = self.file.text.find(text, self.at, self.end)
        if found >= 0:
            self.at = found + len(text)
        return self.file.base + (found if found >= 0 else self.at)

    def _paragraph(self, token: Token) -> None:
        if "\\begin{tabular" in token.content:
            read_latex_part(self._source(), self.file.base + self.at, self.out)
            return
        includes = [
            (m[1], self.file.base + self.at + m.start()) for m in INCLUDE.finditer(self._source())
        ]
        self._inline(token)
        if passage := self.out.end():
            passage.kind = "caption" if _FIGURE.match(passage.text) else "prose"
            self.blocks.append(passage)
            for image in self.out.manuscript.images[-1:] if passage.kind == "caption" else ():
                if (
                    self.file.base <= image.at
                    and self.file.text.count("\n\n", image.at - self.file.base, self.at) < 2
                ):
                    image.captions.append(passage.text)
            if re.fullmatch(r"(?i)(abstract|references|bibliography):?", passage.text):
                self.out.begin_section(2, passage.text)  # a bold line, used as a heading
        for name, at in includes:
            folders = (self.file.path.parent, self.files[0].path.parent)
            candidates = [folder / name.lstrip("/") for folder in folders]
            if file := self.out.manuscript.sources.include(candidates, at, self.files):
                read_markdown(file, self.out, self.files)

    def _inline(self, token: Token) -> None:
        out = self.out
        for child in token.children or ():
            match child.type:
                case "text":
                    self._text(child.content)
                case "text_special":
                    start = self._find(child.markup)
                    out.put(child.content, start, start + len(child.markup))
                case "softbreak" | "hardbreak":
                    start = self._find("\n")
                    out.put(" ", start, start + 1)
                case "code_inline":
                    # Numbers in code are names or settings, but a number alone is only styled.
                    out.mode = TEXT if _QUANTITY.fullmatch(child.content) else CODE
                    out.copy(child.content, self._find(child.content))
                    out.mode = TEXT
                case "math_inline" | "math_inline_double":
                    self._math(child.content)
                case "html_inline":
                    self._tag(child.content)
                case "image" | "link_close":
                    self._inline(child)
                    if target := _TARGET.search(self.file.text, self.at, self.end):
                        self.at = target.end()
                    if child.type == "image":
                        label = re.match(r"\{[^}]*#([\w:-]+)", self._source())
                        path, at = unquote(str(child.attrs["src"])), self.file.base + self.at - 1
                        out.manuscript.images.append(
                            Image(path, at, [child.content], set(label.groups() if label else ()))
                        )

    def _text(self, text: str) -> None:
        if self.file.text.find(text, self.at, self.end) < 0 and len(text) > 1:
            for part in re.findall(r"[\w.]+|.", text):  # the parser unescaped something in it
                self.out.copy(part, self._find(part))
            return
        start, done = self._find(text), 0
        for match in _PANDOC.finditer(text):
            self.out.copy(text[done : match.start()], start + done)
            mark = {"citation": CITATION, "reference": REFERENCE}.get(match.lastgroup or "", " ")
            self.out.put(mark, start + match.start(), start + match.end())
            done = match.end()
            keys = re.findall(r"@(\w(?:[\w:.-]*\w)?)", match[0]) if match.lastgroup else []
            self.out.manuscript.references.update(key for key in keys if _LABEL.match(key))
            self.out.manuscript.citations += [
                (key, start + match.start()) for key in keys if not _LABEL.match(key)
            ]
        self.out.copy(text[done:], start + done)

    def _tag(self, tag: str) -> None:
        start = self._find(tag.split("\n")[0])
        if tag.startswith("<!--"):
            self._find(tag.split("\n")[-1] if "\n" in tag else "")
            self.out.comment(tag[4:-3], start)
        elif source := re.match(r"""<img\s[^>]*?src=["']?([^"'\s>]+)""", tag):
            self.out.manuscript.images.append(Image(unquote(source[1]), start))
        else:
            stands_for = {"<sup>": "^{", "<sub>": "_{", "</sup>": "}", "</sub>": "}"}
            self.out.put(
                " " if tag.startswith("<br") else stands_for.get(tag, ""), start, start + len(tag)
            )

    def _math(self, content: str) -> None:
        lines = [line.strip() for line in content.strip().split("\n")]
        start = self._find(lines[0])
        for line in lines[1:]:
            self._find(line)
        read_math(self.file.text[start - self.file.base : self.at], start, self.out)

    def _table(self, tokens: Iterator[Token]) -> None:
        table = Table([], self.out.section, self.file.base + self.at, self.file.base + self.end)
        for token in tokens:
            if token.type == "table_close":
                break
            if token.type == "tr_open":
                self._seek(token)
                table.rows.append(Row(ruled=len(table.rows) == 1))
            elif token.type == "inline":
                self._inline(token)
                table.rows[-1].cells.append(Cell(self.out.take("cell")))
            elif token.type == "tr_close":  # Markdown drops what follows the last column
                for comment in re.finditer(r"<!--(.*?)-->", self._source()):
                    self.out.comment(comment[1], self.file.base + self.at + comment.start())
        self.out.manuscript.tables.append(table)
        self.blocks.append(table)
        last = [cell.passage for cell in table.rows[-1].cells if cell.passage.text]
        if len(table.rows) > 1 and len(last) == 1 and _CAPTION.match(last[0].text):
            table.rows.pop()  # a caption with no blank line above it is parsed as a row
            self.out.manuscript.passages.append(last[0])
            self.blocks.append(last[0])

    def _attach_captions(self) -> None:
        """A caption stands above or below. Failing one, the line that leads to the table serves."""
        for index, table in enumerate(self.blocks):
            if isinstance(table, Table) and not table.captions:
                beside = [
                    self.blocks[i] for i in (index - 1, index + 1) if 0 <= i < len(self.blocks)
                ]
                texts = [block for block in beside if isinstance(block, Passage)]
                free = [
                    text for text in texts if text.kind != "caption" and _CAPTION.match(text.text)
                ]
                if free:
                    free[0].kind = "caption"
                leading = [
                    text
                    for text in texts[:1]
                    if index and text is beside[0] and text.text.endswith(":")
                ]
                table.captions = free[:1] or leading

    def _abstract(self) -> None:
        if found := re.search(
            r"(?m)^abstract:[ \t]*[|>]?[-+]?(.*(?:\n(?:[ \t].*)?$)*)", self._source()
        ):
            self.out.begin_section(2, "Abstract")
            self.out.copy(found[1], self.file.base + self.at + found.start(1))
            self.out.end()
            self.out.begin_section(2, "")

    def _fence(self, token: Token) -> None:
        language = token.info.strip().lower()
        if language in ("{=latex}", "{=tex}"):
            self._find("\n")
            read_latex_part(token.content, self.file.base + self.at, self.out)
        elif language in ("", "text", "txt", "console", "output") and re.search(
            r"\d\.\d", token.content
        ):
            self.out.manuscript.sources.skip(
                self.file.base + self.at, "a preformatted block was passed over"
            )
