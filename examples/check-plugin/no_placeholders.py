"""A check of one's own: an artifact's text holds no placeholder."""

from collections.abc import Iterator
from pathlib import Path

from proctor import Check, CheckOptions, Evidence, Finding


class Options(CheckOptions):
    artifact: str
    words: tuple[str, ...] = ("TBD", "lorem ipsum")

    def artifacts(self) -> list[str]:
        return [self.artifact]


def run(options: Options, evidence: Evidence) -> Iterator[Finding]:
    for name, path in evidence.files(options.artifact).items():
        for number, line in enumerate(Path(path).read_text("utf-8", "replace").split("\n"), 1):
            for word in (word for word in options.words if word in line):
                message = f"`{word}` is a placeholder"
                yield Finding("placeholder", message, "Write the text.", file=name, line=number)


CHECK = Check(Options, run)
