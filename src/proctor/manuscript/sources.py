"""A manuscript's files, laid end to end, so that one integer is a place in any of them."""

import os
from bisect import bisect_right
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from proctor.errors import Unreadable, past_limit
from proctor.files.digest import MIB
from proctor.files.documents import read_limited
from proctor.files.text import decode
from proctor.findings import Finding

SOURCE_LIMIT = 16 * MIB
INCLUDE_LIMIT = 1000


class Place(NamedTuple):
    file: str
    line: int
    column: int
    source_line: str


@dataclass
class SourceFile:
    path: Path
    name: str
    text: str
    base: int
    line_starts: list[int]


@dataclass
class Sources:
    root: Path
    """Names are given from here."""
    confined: bool = False
    """Whether files outside the root are refused."""
    files: list[SourceFile] = field(default_factory=list)
    unread: list[Finding] = field(default_factory=list)
    size: int = 0

    def open(self, path: Path) -> SourceFile:
        name = Path(os.path.relpath(path, self.root)).as_posix()
        text = decode(read_limited(path, name, SOURCE_LIMIT), name)
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        if self.size + len(text) > SOURCE_LIMIT or len(self.files) >= INCLUDE_LIMIT:
            raise past_limit(name, f"{SOURCE_LIMIT // MIB} MiB or {INCLUDE_LIMIT} included files")
        starts = [0]
        for line in text.split("\n")[:-1]:
            starts.append(starts[-1] + len(line) + 1)
        self.files.append(SourceFile(path, name, text, self.size, starts))
        self.size += len(text) + 1
        return self.files[-1]

    def include(
        self, candidates: list[Path], at: int, open_now: list[SourceFile]
    ) -> SourceFile | None:
        """The first candidate that exists. Where there is none to read, that is reported."""
        path = next((path for path in candidates if os.path.isfile(path)), None)
        if not path:
            self.skip(at, f"the included file {candidates[0].name} was not found")
        elif self.confined and not path.resolve().is_relative_to(self.root.resolve()):
            self.skip(at, f"the included file {path.name} is outside the study")
        elif any(path.samefile(file.path) for file in open_now):
            self.skip(at, f"{path.name} includes itself")
        else:
            try:
                return self.open(path)
            except Unreadable as error:
                if error.finding.code == "limit-exceeded":
                    raise
                self.skip(at, f"{error.finding.place} cannot be read: {error.finding.message}")
        return None

    def skip(self, at: int, what: str) -> None:
        fix = "Its numbers were not checked."
        self.unread.append(self.finding(at, "not-read", what, fix))

    def finding(self, at: int, code: str, message: str, fix: str) -> Finding:
        file, line, column, _ = self.place(at)
        return Finding(code, message, fix, "warning", file=file, line=line, column=column)

    def file_at(self, offset: int) -> SourceFile:
        return self.files[bisect_right(self.files, offset, key=lambda file: file.base) - 1]

    def place(self, offset: int) -> Place:
        file = self.file_at(offset)
        line = bisect_right(file.line_starts, offset - file.base)
        start, end = file.line_starts[line - 1], file.text.find("\n", offset - file.base)
        text = file.text[start : end if end >= 0 else None]
        return Place(file.name, line, offset - file.base - start + 1, text)

    def between(self, start: int, end: int) -> str:
        file = self.file_at(start)
        return file.text[start - file.base : end - file.base]
