"""The entry point, and the one place that turns errors into exit codes."""

import io
import signal
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from proctor.cli import holdout, trial
from proctor.cli.amend import amend
from proctor.cli.audit import audit
from proctor.cli.challenge import challenge
from proctor.cli.check import check
from proctor.cli.common import Directory
from proctor.cli.decide import decide
from proctor.cli.demo import demo
from proctor.cli.doctor import doctor
from proctor.cli.init import init
from proctor.cli.log import log
from proctor.cli.next import next_
from proctor.cli.reproduce import reproduce
from proctor.cli.restore import restore
from proctor.cli.revise import revise
from proctor.cli.seal import seal
from proctor.cli.setup import setup
from proctor.cli.status import status
from proctor.cli.trace import trace
from proctor.errors import ProctorError, UsageError
from proctor.render.terminal import Terminal

HELP = """Check that the claims of a study still rest on its evidence, and govern the agents and
commands that produce it. proctor never judges whether the science is right."""
EPILOG = """Start with `proctor init`; `proctor status` then always gives the next command.

Exit codes: 0 holds, 1 fails, 2 usage or config error, 3 not finished."""
Command = Callable[..., None]
GROUPS: dict[str, tuple[Command, ...]] = {
    "Start": (demo, init, setup, doctor),
    "Look (these record nothing)": (audit, status, check, trace, log),
    "Work": (next_, seal, challenge, revise, reproduce, restore),
    "Decide (a person, at a terminal)": (decide, amend),
}

app = typer.Typer(
    name="proctor",
    help=HELP.replace("\n", " "),
    epilog=EPILOG,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode="rich" if sys.stdout and sys.stdout.isatty() else None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for group, commands in GROUPS.items():
    for function in commands:
        app.command(function.__name__.rstrip("_"), rich_help_panel=group)(function)
for family in (trial, holdout):
    app.add_typer(family.app, rich_help_panel="Explore")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        Terminal().line(f"proctor {version('proctor')}")
        raise typer.Exit


@app.callback()
def _options(
    directory: Directory = None,
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    pass


def _interrupt(number: int, frame: object) -> None:
    raise KeyboardInterrupt


def _fail(error: ProctorError) -> int:
    from proctor.render.findings import show_error

    show_error(Terminal(sys.stderr), error)
    return error.exit_code


def _report_bug() -> int:
    import tempfile
    import traceback

    out, details = Terminal(sys.stderr), f"{sys.argv}\n{sys.version}\n{traceback.format_exc()}"
    out.line(("error", "bold red"), ": this is a bug in proctor, and no verdict on your study")
    try:
        handle, path = tempfile.mkstemp(prefix="proctor-bug-", suffix=".log")
        with open(handle, "w", encoding="utf-8", errors="replace") as stream:
            stream.write(details)
        out.line(f"Please report it, and paste {path}", indent=2, wrap=False)
    except OSError:
        out.quoted(details.splitlines())
    return 70


def run(argv: list[str]) -> int:
    try:
        app(argv, prog_name="proctor")
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else int(bool(stop.code))
    except ProctorError as error:
        return _fail(error)
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        cause = ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
        return _fail(UsageError(cause, "Repair that and try again. No recorded event was lost."))
    except Exception:
        return _report_bug()
    return 0


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, _interrupt)
    sys.exit(run(sys.argv[1:]))
