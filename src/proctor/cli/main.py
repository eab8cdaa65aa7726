"""The entry point, and the one place that turns errors into exit codes."""

import gc
import io
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from proctor.cli.common import Directory
from proctor.errors import ProctorError, UsageError
from proctor.render.terminal import Terminal

HELP = """Check that the claims of a study still rest on its evidence, and govern the agents and
commands that produce it. proctor never judges whether the science is right."""
EPILOG = """Start with `proctor init`; `proctor status` then always gives the next command.

Exit codes: 0 holds, 1 fails, 2 usage or config error, 3 not finished."""
GROUPS = {
    "Start": ("demo", "init", "setup", "doctor"),
    "Look (these record nothing)": ("audit", "status", "check", "trace", "log", "report", "bench"),
    "Work": ("ui", "next", "seal", "challenge", "revise", "reproduce", "restore"),
    "Explore": ("trial", "holdout"),
    "Decide (a person, at a terminal)": ("decide", "amend", "sign"),
    "Hand over": ("bundle", "mcp", "hook"),
}
"""Each is a module here, with a function of its name or an `app` of further commands."""


def build_app(argv: Sequence[str] = ()) -> typer.Typer:
    """With only the command that `argv` names, if it names one: building them all takes time."""
    app = typer.Typer(
        name="proctor",
        help=HELP.replace("\n", " "),
        epilog=EPILOG,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode="rich" if sys.stdout and sys.stdout.isatty() else None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_options)
    panels = {name: group for group, names in GROUPS.items() for name in names}
    named = argv[2:3] if argv and argv[0] == "-C" else argv[:1]
    for name in named if named and named[0] in panels else panels:
        module = vars(import_module(f"proctor.cli.{name}"))
        if "app" in module:
            app.add_typer(module["app"], rich_help_panel=panels[name])
        else:
            app.command(name, rich_help_panel=panels[name])(module.get(name) or module[f"{name}_"])
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        Terminal().line(f"proctor {version('proctor')}")
        raise typer.Exit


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
        build_app(argv)(argv, prog_name="proctor")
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
    gc.set_threshold(5_000_000)  # nearly all that a command builds lives until it ends
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, _interrupt)
    code = run(sys.argv[1:])
    gc.freeze()  # or the interpreter would sweep all of it on the way out
    sys.exit(code)
