"""What the commands share: options, opening the study, progress, and the closing lines."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from proctor.errors import UsageError
from proctor.render.terminal import Terminal

if TYPE_CHECKING:
    from proctor.actions.session import Actor
    from proctor.files.digest import Hasher
    from proctor.study.study import Study


class Format(StrEnum):
    text = "text"
    json = "json"


def _change_directory(context: typer.Context, folder: Path | None) -> None:
    if folder is not None:
        if not folder.is_dir():
            raise UsageError(f"-C {folder}: no such folder")
        context.meta["-C"] = os.path.join(context.meta.get("-C", ""), folder)
        os.chdir(folder)


def not_blank(text: str | None) -> str | None:
    if text is not None and not text.strip():
        raise typer.BadParameter("it must not be empty")
    return text and text.strip().encode(errors="replace").decode()


def completing(section: str) -> Callable[[str], list[str]]:
    def complete(incomplete: str) -> list[str]:
        from proctor.checks.registry import KnownChecks
        from proctor.contract.load import in_folder, load_contract
        from proctor.study.study import find_root

        try:
            contract = load_contract(in_folder(find_root(Path.cwd())), KnownChecks())
        except UsageError:
            return []
        return [name for name in getattr(contract, section) if name.startswith(incomplete)]

    return complete


Directory = Annotated[
    Path | None,
    typer.Option(
        "-C",
        metavar="DIR",
        help="Act as if started in DIR.",
        callback=_change_directory,
        is_eager=True,
    ),
]
FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to print the result.")
]
As = Annotated[
    str | None,
    typer.Option(
        "--as", metavar="NAME", help="Who you are. Default: git's user.name.", callback=not_blank
    ),
]
Reason = Annotated[
    str | None,
    typer.Option(metavar="TEXT", help="Why. It goes on the record.", callback=not_blank),
]
Key = Annotated[
    Path | None, typer.Option("--key", metavar="KEY", help="Sign it with this SSH key.")
]
SignersFile = Annotated[
    Path | None,
    typer.Option(
        "--signers", metavar="FILE", help="Trust only these keys: an allowed_signers file."
    ),
]
Route = Annotated[
    str | None, typer.Option(metavar="NAME", help="The revise route to send work back by.")
]
GateName = Annotated[str, typer.Argument(metavar="GATE", autocompletion=completing("gates"))]
AnyGate = Annotated[
    str | None, typer.Argument(metavar="[GATE]", autocompletion=completing("gates"))
]


def prefix(context: typer.Context) -> list[str]:
    """How a command must start to reach this study from where the user is."""
    return ["proctor", *(["-C", context.meta["-C"]] if "-C" in context.meta else [])]


def actor(name: str | None, *, terminal_for: str | None = None) -> "Actor":
    """Every command that writes starts here."""
    from proctor.actions.session import actor_for

    who = actor_for(name, at_terminal=sys.stdin is not None and sys.stdin.isatty())
    if terminal_for and not who.at_terminal:
        fix = "Run it yourself in a terminal. Answers cannot be piped in, and there is no --yes."
        raise UsageError(f"{terminal_for} needs a person at a terminal", fix)
    return who


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        fix = f"In proctor's folder, run `pip install '.[{extra}]'`."
        raise UsageError(f"this needs the `{extra}` extra: {error}", fix) from None


@contextmanager
def activity(heartbeat: float | None = None) -> Iterator[Callable[[Callable[[], str]], None]]:
    """One line on a terminal's stderr, rewritten in place, that appears after half a second.

    Away from a terminal it is printed anew after each `heartbeat` seconds, if that is given.
    """
    from proctor.render.terminal import inert

    wanted = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    due, shown = time.monotonic() + (0.5 if wanted else heartbeat or 0), False

    def update(text: Callable[[], str]) -> None:
        nonlocal due, shown
        if wanted and time.monotonic() >= due:
            due, shown = time.monotonic() + 0.1, True
            columns = os.get_terminal_size(sys.stderr.fileno()).columns or 80
            sys.stderr.write(f"\r\x1b[K{inert(text())[: columns - 1]}")
            sys.stderr.flush()
        elif heartbeat and time.monotonic() >= due:
            due = time.monotonic() + heartbeat
            Terminal(sys.stderr).line(text())

    try:
        yield update
    finally:
        if shown:
            sys.stderr.write("\r\x1b[K")
            sys.stderr.flush()


@contextmanager
def hashing(*, sha256_only: bool = False) -> Iterator["Hasher"]:
    from proctor.files.digest import MIB, Hasher

    total = 0
    with activity() as update:

        def progress(path: str, size: int) -> None:
            nonlocal total
            total += size
            update(lambda: f"Hashing: {total / MIB:,.0f} MiB so far, at {os.path.basename(path)}")

        hasher = Hasher(sha256_only, progress)
        yield hasher
    hasher.progress = lambda path, size: None


def study_root() -> Path | None:
    from proctor.study.study import find_root

    try:
        return find_root(Path.cwd())
    except UsageError:
        return None


def current_study(
    *,
    sha256_only: bool = False,
    since: str | None = None,
    online: bool = False,
    signers: Path | None = None,
) -> "Study":
    from proctor.files.ssh import Signers
    from proctor.study.study import find_root, open_study

    trusted = Signers.read(signers) if signers else None
    with hashing(sha256_only=sha256_only) as hasher:
        return open_study(find_root(Path.cwd()), hasher, since, online=online, signers=trusted)


def finish(context: typer.Context, study: "Study", said: str, gate: str | None = None) -> None:
    """Say what was done and what comes next. With `gate`, exit as that gate now stands."""
    from proctor.render.findings import show_findings
    from proctor.render.verdict import show_next, show_notice

    out, verdict = Terminal(), study.reread().verdict
    show_notice(out, study.brief)
    out.line(
        said[:1].upper() + said[1:] if said.startswith(("the ", "failed ", "amendment")) else said
    )
    if gate:
        show_findings(out, verdict.gates[gate].findings)
    show_next(out, verdict.next, prefix(context))
    if gate and not verdict.gates[gate].holds:
        raise typer.Exit(3 if verdict.gates[gate].unsigned else 1)
