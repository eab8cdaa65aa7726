"""What every action shares: who acts, the lock, and the person at the terminal."""

import getpass
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from proctor.errors import ProctorError, UsageError
from proctor.files import git
from proctor.findings import Finding
from proctor.ledger.append import append
from proctor.ledger.events import Producer, Unsealed
from proctor.ledger.lock import locked
from proctor.ledger.read import file_names
from proctor.runner.process import started_by_proctor
from proctor.study.study import Study


@dataclass(frozen=True)
class Actor:
    name: str
    at_terminal: bool

    @property
    def producer(self) -> Producer:
        return Producer(kind="person" if self.at_terminal else "unknown")


class Person(Protocol):
    """Someone at a terminal. A question raises NotYet when they stop or the input ends."""

    def heading(self, text: str) -> None: ...
    def tell(self, lines: Iterable[str]) -> None: ...
    def show_diff(self, lines: Iterable[str]) -> None: ...
    def show_findings(self, findings: Iterable[Finding]) -> None: ...
    def confirm(self, question: str) -> bool: ...
    def ask(self, question: str) -> str: ...


def actor_for(name: str | None, *, at_terminal: bool) -> Actor:
    if started_by_proctor():
        message = "a process that proctor started cannot write to a study"
        raise UsageError(message, "Write your outputs, and exit.")
    return Actor(name or default_name(Path.cwd()), at_terminal)


def default_name(root: Path) -> str:
    with suppress(git.GitFailed, OSError):
        if name := git.run(root, "config", "user.name").decode(errors="replace").strip():
            return name
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"


@contextmanager
def writing(study: Study) -> Iterator[Study]:
    """The study as it is under the lock. It is read again only if another writer came first."""
    with locked(study.root):
        now = study if file_names(study.root) == sorted(study.ledger.names) else study.reread()
        yield now.reread() if note_spoilage(now) else now


def note_spoilage(study: Study) -> Unsealed | None:
    """Whoever writes also records a spoiled holdout, so that locking it again cures nothing."""
    holdout, why = study.history.search.holdout, study.verdict.standing.found_spoiled
    if not (holdout and why) or holdout.looks or study.obstacles.broken_ledger():
        return None
    event = Unsealed(by="proctor", holdout=holdout.protected.id, spoiled=why)
    return append(study.root, study.ledger, event)


def refuse(obstacle: ProctorError | None) -> None:
    if obstacle:
        raise obstacle
