"""LaTeX source as pylatexenc's tokens, and a stream of them that macros can push back into."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from pylatexenc import latexwalker, macrospec

VERBATIM = re.compile(r"(verbatim|Verbatim|lstlisting|minted|comment|filecontents)\*?")
_RAW = re.compile(r"\*?([^a-zA-Z\s{\[]).*?\1|(\[[^]\n]*\])?\{[^}\n]*\}")
_RAW_ARGUMENT = {"verb", "url", "path", "href", "lstinline", "nolinkurl", "doi"}
_PLAIN = re.compile(r"[^\\{}$%\s]+")


class Token(NamedTuple):
    kind: str
    """char, macro, begin, end, `{`, `}`, math, par, comment, percent or verbatim."""
    text: str
    start: int
    end: int


_KINDS = {
    "begin_environment": "begin",
    "end_environment": "end",
    "brace_open": "{",
    "brace_close": "}",
    "mathmode_inline": "math",
    "mathmode_display": "math",
}


@cache
def _context() -> Any:
    return macrospec.LatexContextDb()


def tokenize(text: str, base: int) -> Iterator[Token]:
    walker = latexwalker.LatexWalker(text, latex_context=_context(), tolerant_parsing=True)
    state, at = walker.make_parsing_state(), 0
    while at < len(text):
        if plain := _PLAIN.match(text, at):  # a run of ordinary characters needs no parser
            yield from (Token("char", c, i, i + 1) for i, c in enumerate(plain[0], base + at))
            at = plain.end()
            continue
        try:
            found = walker.get_token(at, parsing_state=state)
        except latexwalker.LatexWalkerEndOfStream:
            return
        except (latexwalker.LatexWalkerParseError, IndexError):  # a broken \begin, or a last \
            at += 1
            continue
        if found.pre_space:
            yield Token("char", " ", base + at, base + at + 1)
        kind, name, start = _KINDS.get(found.tok, found.tok), found.arg, found.pos
        at = max(start + found.len, at + 1)
        if kind == "comment" and text[start - 1 : start].isdigit() and "proctor" not in name[:10]:
            kind, at = "percent", start + 1  # the rest of the line is read, as its author meant
        elif kind == "macro" and name in _RAW_ARGUMENT and (raw := _RAW.match(text, at)):
            kind, name, at = "char", " ", raw.end()
        elif kind == "begin" and VERBATIM.fullmatch(name):
            end = text.find(f"\\end{{{name}}}", at)
            kind, at = "verbatim", end + len(name) + 6 if end >= 0 else len(text)
        elif kind == "char" and name.isspace():
            kind = "par"
        end = start + 1 + len(name) if kind == "macro" else at
        yield Token(kind, name, base + start, base + end)
        if kind == "macro" and at > end:
            yield Token("char", " ", base + end, base + at)


def characters(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens if token.kind == "char").strip()


class Stream:
    def __init__(self, tokens: Iterable[Token]) -> None:
        self._stack = list(tokens)[::-1]

    def __iter__(self) -> Iterator[Token]:
        while self._stack:
            yield self._stack.pop()

    def push(self, tokens: Iterable[Token]) -> None:
        self._stack.extend(list(tokens)[::-1])

    def peek(self) -> Token | None:
        """The next token that is no space. Nothing is consumed."""
        return next(
            (t for t in reversed(self._stack) if t.kind != "comment" and t.text != " "), None
        )

    def _starts_with(self, text: str) -> bool:
        token = self.peek()
        if not token or token.text != text or token.kind == "macro":
            return False
        while self._stack.pop() is not token:
            pass
        return True

    def _until(self, closing: str) -> list[Token]:
        tokens, depth = [], 0
        for token in self:
            if token.kind == "leave" or (not depth and closing != "}" and token.kind == "par"):
                self.push([token])  # an argument that is never closed ends with its file
                break
            if not depth and token.text == closing and token.kind != "macro":
                break
            depth += (token.kind == "{") - (token.kind == "}")
            tokens.append(token)
        return tokens

    def argument(self) -> list[Token]:
        if self._starts_with("{"):
            return self._until("}")
        token = self.peek()
        if not token or token.kind not in ("char", "macro"):
            return []
        while self._stack.pop() is not token:
            pass
        return [token]

    def optional(self, brackets: str = "[]") -> list[Token] | None:
        return self._until(brackets[1]) if self._starts_with(brackets[0]) else None

    def read(self, signature: str) -> list[list[Token]]:
        """The required arguments (`{`), passing over stars (`*`) and optional ones (`[`, `(`)."""
        arguments = []
        for part in signature:
            if part == "{":
                arguments.append(self.argument())
            elif part == "*":
                self._starts_with("*")
            else:
                self.optional("[]" if part == "[" else "()")
        return arguments

    def skip_to(self, kind: str, text: str) -> list[Token]:
        skipped = []
        for token in self:
            if (token.kind, token.text) == (kind, text):
                break
            skipped.append(token)
        return skipped
