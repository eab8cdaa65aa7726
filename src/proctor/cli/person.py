"""The dialogue with a person at a terminal."""

from collections.abc import Iterable

from proctor.errors import NotYet
from proctor.findings import Finding
from proctor.render.findings import show_findings
from proctor.render.terminal import Terminal, inert

DIFF_LINES = 400


class PersonAtTerminal:
    def __init__(self) -> None:
        self.out = Terminal()

    def heading(self, text: str) -> None:
        self.out.heading(text)

    def tell(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.out.line(line)

    def show_diff(self, lines: Iterable[str]) -> None:
        lines = list(lines)
        self.out.quoted(lines[:DIFF_LINES], diff=True)
        if rest := lines[DIFF_LINES:]:
            self.out.line(
                (f"{len(rest):,} more lines are not shown, under these headings:", "bold")
            )
            self.out.quoted((line for line in rest if line.startswith("--- ")), diff=True)

    def show_findings(self, findings: Iterable[Finding]) -> None:
        show_findings(self.out, findings)

    def ask(self, question: str) -> str:
        try:
            return input(f"{inert(question)}: ").strip().encode(errors="replace").decode()
        except EOFError:
            self.out.line()
            raise NotYet("the input ended; nothing was recorded") from None

    def confirm(self, question: str) -> bool:
        self.out.heading(question)
        while (answer := self.ask("[y]es, [n]o, [s]top").lower()) not in ("y", "yes", "n", "no"):
            if answer in ("s", "stop"):
                raise NotYet("stopped; nothing was recorded")
        return answer.startswith("y")
