"""The terminal. Everything is printed as rich Text, so no text of a user's is ever markup."""

import re
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import IO

from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.text import Text

Span = str | tuple[str, str]
"""Text, or text with its style."""

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
WIDEST = 100


def inert(text: str) -> str:
    """Control codes and line breaks, shown instead of obeyed. So is the old CI log command."""
    shown = _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
    return shown.replace("##[", "##\\[")


class Terminal:
    def __init__(self, stream: IO[str] | None = None) -> None:
        self.console = Console(
            file=stream or sys.stdout, highlight=False, markup=False, emoji=False
        )
        self.live = self.console.is_terminal

    def line(self, *spans: Span, indent: int = 0, wrap: bool = True) -> None:
        """At a terminal a long line is wrapped under its indent. Piped, it stays one line."""
        parts = [(span, "") if isinstance(span, str) else span for span in spans]
        text = Text.assemble(*((inert(words), style) for words, style in parts))
        if text.plain.lstrip().startswith("::"):  # a CI runner would take it for a command
            text = Text("\\") + text
        if self.live and wrap and text.plain:
            padded = Padding(text, (0, 0, 0, indent), expand=False)
            self.console.print(padded, width=min(self.console.width, WIDEST))
        else:
            self.console.print(Text(" " * indent) + text, soft_wrap=True)

    def heading(self, text: str) -> None:
        self.line()
        self.line((text, "bold"))

    def fact(self, label: str, text: str) -> None:
        """At a terminal the text is wrapped beside its label."""
        room = max(min(self.console.width, WIDEST) - 13, 20) if self.live else sys.maxsize
        for index, part in enumerate(
            textwrap.wrap(inert(text), room, break_long_words=False, break_on_hyphens=False)
        ):
            self.line((f"{'' if index else label:<11}", "dim"), part, indent=2, wrap=False)

    def table(self, title: str, rows: Sequence[Sequence[str]]) -> None:
        self.heading(title)
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            cells = (c + " " * (width - cell_len(c)) for c, width in zip(row, widths, strict=True))
            self.line("  ".join(cells).rstrip(), indent=2, wrap=False)

    def quoted(self, lines: Iterable[str], *, diff: bool = False) -> None:
        for line in lines:
            style = {"+": "green", "-": "red", "@": "cyan"}.get(line[:1], "") if diff else ""
            self.line(("| ", "dim"), (line.expandtabs(4), style), indent=2, wrap=False)
