"""What both parsers write into: text is gathered until a passage ends."""

import re
from dataclasses import dataclass, field

from proctor.manuscript.model import TEXT, Comment, Kind, Manuscript, Passage

RUN_IN = 9  # the level of a heading that leads one paragraph, as \paragraph does
_DIRECTIVE = re.compile(r"[\s%]*proctor\s*:(.*)", re.I | re.S)


@dataclass
class Writer:
    manuscript: Manuscript
    mode: int = TEXT
    leads: list[Passage | None] = field(default_factory=list)
    _headings: list[tuple[int, str]] = field(default_factory=list)
    _characters: list[tuple[str, int, int, int]] = field(default_factory=list)

    @property
    def section(self) -> tuple[str, ...]:
        return tuple(title for _, title in self._headings)

    @property
    def empty(self) -> bool:
        return not self._characters

    def copy(self, text: str, start: int) -> None:
        """Text that stands in the source just so."""
        for at, character in enumerate(text, start):
            self.put(character, at, at + 1)

    def put(self, text: str, start: int, end: int) -> None:
        """Text that the source from `start` to `end` stands for."""
        for character in text:
            if not character.isspace():
                self._characters.append((character, start, end, self.mode))
            elif self._characters and self._characters[-1][0] != " ":
                self._characters.append((" ", start, end, self.mode))

    def take(self, kind: Kind) -> Passage:
        written, self._characters = self._characters, []
        if written and written[-1][0] == " ":
            written.pop()
        text, starts, ends, modes = zip(*written, strict=True) if written else ((), (), (), ())
        lead = self.leads[-1] if self.leads and kind == "prose" else None
        return Passage(
            kind,
            self.section,
            "".join(text),
            list(starts),
            list(ends),
            bytes(modes),
            lead,
            len(self.leads),
        )

    def end(self, kind: Kind = "prose") -> Passage | None:
        if self.empty:
            return None
        self.manuscript.passages.append(self.take(kind))
        if kind == "prose" and self._headings[-1:] and self._headings[-1][0] == RUN_IN:
            self._headings.pop()
        return self.manuscript.passages[-1]

    def begin_section(self, level: int, title: str) -> None:
        self._headings = [*(pair for pair in self._headings if pair[0] < level), (level, title)]

    def end_heading(self, level: int) -> None:
        heading = self.end("heading")
        if heading:
            heading.level = level
        self.begin_section(level, heading.text if heading else "")

    def begin_list(self) -> None:
        self.end()
        last = next(iter(self.manuscript.passages[-1:]), None)
        self.leads.append(last if last and last.text.endswith(":") else None)

    def end_list(self) -> None:
        self.end()
        del self.leads[-1:]

    def comment(self, text: str, at: int) -> None:
        if directive := _DIRECTIVE.match(text):
            self.manuscript.comments.append(Comment(directive[1].strip(), at))
