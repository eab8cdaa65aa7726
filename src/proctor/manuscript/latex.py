"""LaTeX read as TeX reads it: a stream of tokens, with macros and `\\input` expanded in place."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from proctor.manuscript import tex_commands as tex
from proctor.manuscript.model import (
    CITATION,
    MATH,
    REFERENCE,
    TEXT,
    Cell,
    Image,
    Passage,
    Row,
    Table,
)
from proctor.manuscript.sources import SourceFile
from proctor.manuscript.tex_macros import Macros
from proctor.manuscript.tex_tokens import Stream, Token, characters, tokenize
from proctor.manuscript.writer import Writer

_DECIMAL = re.compile(r"\d\.\d")


def read_latex(file: SourceFile, out: Writer) -> None:
    reader = _Reader(out, Stream([]), Macros(out.manuscript.sources))
    reader.enter(file)
    reader.in_preamble = bool(re.search(r"(?m)^[^%\n]*\\begin\s*\{document\}", file.text))
    reader.run_to_end(file.base + len(file.text))


def read_latex_part(text: str, base: int, out: Writer) -> None:
    """LaTeX that stands in another format."""
    sources = out.manuscript.sources
    reader = _Reader(
        out, Stream(tokenize(text, base)), Macros(sources), files=[sources.file_at(base)]
    )
    reader.run_to_end(base + len(text))


def read_math(text: str, base: int, out: Writer) -> None:
    """A formula that stands in another format."""
    out.mode = MATH
    _Reader(
        out, Stream(tokenize(text, base)), Macros(out.manuscript.sources), in_formula=True
    ).run()
    out.mode = TEXT


def _keys(arguments: list[list[Token]]) -> list[str]:
    return [key.strip() for key in characters(arguments[0]).split(",") if key.strip()]


@dataclass
class _Float:
    first_image: int
    tables: list[Table] = field(default_factory=list)
    captions: list[Passage] = field(default_factory=list)
    labels: set[str] = field(default_factory=set)


@dataclass
class _Tabular:
    table: Table
    row: Row = field(default_factory=Row)
    span: tuple[int, int] = (1, 1)
    nested: int = 0
    """Groups and tabulars that are open inside the cell, in which `\\\\` ends no row."""


@dataclass
class _Reader:
    out: Writer
    stream: Stream
    macros: Macros
    in_formula: bool = False
    in_preamble: bool = False
    files: list[SourceFile] = field(default_factory=list)
    tabulars: list[_Tabular] = field(default_factory=list)
    floats: list[_Float] = field(default_factory=list)

    def enter(self, file: SourceFile) -> None:
        self.files.append(file)
        self.stream.push(
            [*tokenize(file.text, file.base), Token("leave", "", file.base, file.base)]
        )

    def run_to_end(self, end: int) -> None:
        self.run()
        while self.tabulars:
            self._end_tabular(end)
        self.out.mode = TEXT
        self.out.end()

    def run(self) -> None:
        for token in self.stream:
            match token.kind:
                case "macro":
                    self._command(token)
                case "leave":
                    self.files.pop()
                case "comment":
                    self.out.comment(token.text, token.start)
                case "begin" if token.text == "document":
                    self.in_preamble = False
                case "end" if token.text == "document" and len(self.files) == 1:
                    return
                case "begin" if token.text == "abstract" or not self.in_preamble:
                    self._begin(token)
                case _ if not self.in_preamble:
                    self._typeset(token)

    def _typeset(self, token: Token) -> None:
        out, tabular = self.out, self.tabulars[-1] if self.tabulars else None
        match token.kind, token.text:
            case "char", "&" if tabular and not tabular.nested:
                self._end_cell()
            case "char", "&" | "~":
                out.put(" ", token.start, token.end)
            case "char", "^" | "_" if out.mode == MATH:
                self._script(token.text, token)
            case "char" | "literal", text:
                out.put(text, token.start, token.end)
            case "percent", _:
                out.put("%", token.start, token.end)
                message = "this % is not escaped, so TeX drops it and the rest of the line"
                sources = out.manuscript.sources
                out.manuscript.findings.append(
                    sources.finding(token.start, "unescaped-percent", message, "Write \\%.")
                )
            case "math", text:
                opens = text in ("\\(", "\\[") or (text[0] == "$" and out.mode != MATH)
                out.mode = MATH if opens or self.in_formula else TEXT
            case "{" | "}", _ if tabular:
                tabular.nested = max(0, tabular.nested + (1 if token.kind == "{" else -1))
            case "par", _:
                out.mode = MATH if self.in_formula else TEXT
                self._break(token)
            case "end", _:
                self._end(token)
            case "heading", level:
                out.end_heading(int(level))
            case "caption", _:
                if (caption := out.end("caption")) and (self.floats or tabular):
                    (tabular.table.captions if tabular else self.floats[-1].captions).append(
                        caption
                    )
            case "verbatim", name if not name.startswith(("comment", "filecontents")):
                self._pass_over(token.start, token.end, "a verbatim block")

    def _break(self, token: Token) -> None:
        if self.tabulars or self.in_formula:
            self.out.put(" ", token.start, token.end)
        else:
            self.out.end()

    def _pass_over(self, start: int, end: int, what: str) -> None:
        if _DECIMAL.search(self.out.manuscript.sources.between(start, end)):
            self.out.manuscript.sources.skip(start, f"{what} was passed over")

    def _script(self, sign: str, token: Token) -> None:
        tokens = self.stream.argument()
        if not any(t.kind == "macro" and t.text == "pm" for t in tokens):  # a spread, set small
            braced = bool(tokens) and tokens[0].start > token.end
            end = (tokens[-1].end if tokens else token.end) + braced
            tokens = [
                token._replace(kind="literal", text=f"{sign}{{"),
                *tokens,
                Token("literal", "}", end - 1, end),
            ]
        self.stream.push(tokens)

    def _command(self, token: Token) -> None:
        name, stream = token.text, self.stream
        if name in tex.DEFINERS:
            self.macros.new_command(stream)
        elif name in ("def", "gdef", "edef", "xdef"):
            self.macros.define(stream)
        elif name in tex.INCLUDES or name in ("import", "subimport"):
            self._include(token)
        elif name == "iffalse":
            self._skip_branch()
        elif tex.CITE.fullmatch(name) and name != "nocite":
            self.out.manuscript.citations += [
                (key, token.start) for key in _keys(stream.read("*[[{"))
            ]
            stream.push([token._replace(kind="literal", text=CITATION)])
        elif tex.REF.fullmatch(name):
            self.out.manuscript.references.update(_keys(stream.read("*{")))
            stream.push([token._replace(kind="literal", text=REFERENCE)])
        elif name == "includegraphics":
            image = Image(self._expanded(stream.read("*[[{")[0]), token.start)
            self.out.manuscript.images += [image] * (not self.in_preamble)
        elif name == "label" and self.floats:
            self.floats[-1].labels.update(_keys(stream.read("{")))
        elif name in self.macros.defined and name not in tex.HEADINGS and name not in tex.SILENT:
            self.macros.expand(token, stream)
        elif name in tex.SILENT:
            stream.read(tex.SILENT[name])
            if name == "item":
                self._break(token)
        elif not self.in_preamble:
            self._text_command(token)

    def _text_command(self, token: Token) -> None:
        name, stream, out = token.text, self.stream, self.out
        tabular = self.tabulars[-1] if self.tabulars else None
        if name in tex.SYMBOLS:
            out.put(tex.SYMBOLS[name], token.start, token.end)
        elif name in tex.QUANTITIES:
            parts = zip(
                stream.read("[" + "{" * len(tex.QUANTITIES[name])),
                tex.QUANTITIES[name],
                strict=True,
            )
            stream.push(
                t
                for part, after in parts
                for t in (*part, token._replace(kind="literal", text=after))
            )
        elif name in ("textsuperscript", "textsubscript"):
            self._script("^" if "super" in name else "_", token)
        elif name in ("\\", "tabularnewline", "cr", "par"):
            stream.read("*[" if name == "\\" and self._length_follows(token) else "")
            if tabular and not tabular.nested and name != "par":
                self._end_row()
            elif name == "par" or out.mode == MATH:
                self._break(token)
            else:
                out.put(" ", token.start, token.end)
        elif tabular and name in tex.RULES:
            stream.read("[" if self._length_follows(token) else "")
            tabular.row.ruled = True
        elif tabular and name in ("multicolumn", "multirow"):
            count = characters(stream.read("{{" if name == "multicolumn" else "[{[{[")[0])
            size = int(count) if re.fullmatch(r"-?[0-9]{1,3}", count) else 1
            tabular.span = (
                (size, tabular.span[1]) if name == "multicolumn" else (tabular.span[0], size)
            )
        elif name in tex.HEADINGS or name in ("caption", "captionof"):
            argument = stream.read("*{[{" if name == "captionof" else "*[{")[-1]
            out.end()
            closing = (
                ("heading", str(tex.HEADINGS[name])) if name in tex.HEADINGS else ("caption", "")
            )
            stream.push([*argument, Token(*closing, token.start, token.end)])
        elif name == "footnote":
            [note] = stream.read("[{")
            stream.push(
                [
                    token._replace(kind="literal", text=" ("),
                    *note,
                    token._replace(kind="literal", text=")"),
                ]
            )

    def _length_follows(self, token: Token) -> bool:
        """`\\\\[2pt]` is spacing, but a row may also begin with an interval."""
        return bool(
            re.match(
                r"\*?\s*\[[^],]*\]", self.out.manuscript.sources.between(token.end, token.end + 40)
            )
        )

    def _skip_branch(self) -> None:
        depth = 0
        for token in self.stream:
            name = token.text if token.kind == "macro" else ""
            if token.kind == "leave":
                self.stream.push([token])
            if token.kind == "leave" or (not depth and name in ("fi", "else")):
                return
            depth += (name.startswith("if") and name not in ("iff", "ifthenelse")) - (name == "fi")

    def _include(self, token: Token) -> None:
        if self.in_formula:
            return
        following = self.stream.peek()
        if token.text == "input" and following and following.kind == "char":
            name = re.split(
                r"[\s%}]",
                self.out.manuscript.sources.between(following.start, following.start + 300),
            )[0]
            for _ in name:
                self.stream.argument()
        else:
            parts = self.stream.read("{{" if "import" in token.text else "{")
            name = "/".join(filter(None, map(self._expanded, parts)))
        folders: list[Path] = [self.files[0].path.parent, self.files[-1].path.parent]
        suffixes = ("",) if name.endswith(".tex") else (".tex", "")
        candidates = [folder / f"{name}{suffix}" for folder in folders for suffix in suffixes]
        if file := self.out.manuscript.sources.include(candidates, token.start, self.files):
            self.enter(file)

    def _expanded(self, tokens: list[Token]) -> str:
        stream, text = Stream(tokens), ""
        for token in stream:
            if token.kind == "macro" and token.text in self.macros.defined:
                self.macros.expand(token, stream)
            elif token.kind == "char" or token.text == "_":
                text += token.text
        return text.strip()

    def _begin(self, token: Token) -> None:
        name, out = token.text.rstrip("*"), self.out
        if token.text in tex.TABULARS:
            self.stream.read(tex.TABULARS[token.text])
            if self.tabulars:
                self.tabulars[-1].nested += 1
            else:
                out.end()
                self.tabulars.append(_Tabular(Table([], out.section, token.start, token.end)))
            return
        if name in tex.UNTRACED:
            skipped = self.stream.skip_to("end", token.text)
            self.stream.push(t for t in skipped if t.kind == "leave")
            if name in tex.DRAWINGS and skipped:
                self._pass_over(token.start, skipped[-1].end, "a drawing")
            return
        self.stream.read(
            tex.ENVIRONMENTS.get(name, "" if name in tex.DISPLAYS or out.mode == MATH else "[")
        )
        if out.mode != MATH:
            self._break(token)
        if name in tex.DISPLAYS:
            out.mode = MATH
        elif name in tex.LISTS and not self.tabulars:
            out.begin_list()
        elif name in tex.FLOATS:
            self.floats.append(_Float(len(out.manuscript.images)))
        elif name in ("abstract", "thebibliography"):
            self.in_preamble = False
            out.begin_section(2, "Abstract" if name == "abstract" else "References")

    def _end(self, token: Token) -> None:
        name = token.text.rstrip("*")
        if token.text in tex.TABULARS and self.tabulars:
            if self.tabulars[-1].nested:
                self.tabulars[-1].nested -= 1
            else:
                self._end_tabular(token.end)
            return
        if name in tex.DISPLAYS and not self.in_formula:
            self.out.mode = TEXT
        if self.out.mode != MATH:
            self._break(token)
        if name in tex.LISTS and not self.tabulars:
            self.out.end_list()
        elif name == "thebibliography":
            self.out.begin_section(2, "")
        elif name in tex.FLOATS and self.floats:
            ended = self.floats.pop()
            tables, captions = ended.tables, ended.captions
            for image in self.out.manuscript.images[ended.first_image :]:
                image.captions += [caption.text for caption in captions]
                image.labels |= ended.labels
            for index, table in enumerate(tables):
                table.captions += [captions[index]] if len(captions) == len(tables) else captions

    def _end_cell(self) -> None:
        tabular = self.tabulars[-1]
        tabular.row.cells.append(Cell(self.out.take("cell"), *tabular.span))
        tabular.span, self.out.mode = (1, 1), TEXT

    def _end_row(self) -> None:
        tabular = self.tabulars[-1]
        self._end_cell()
        if any(cell.passage.text for cell in tabular.row.cells):
            tabular.table.rows.append(tabular.row)
            tabular.row = Row()
        else:
            tabular.row.cells.clear()

    def _end_tabular(self, at: int) -> None:
        self._end_row()
        table = self.tabulars.pop().table
        table.end = at
        self.out.manuscript.tables += [table] * bool(table.rows)
        if self.floats:
            self.floats[-1].tables.append(table)
