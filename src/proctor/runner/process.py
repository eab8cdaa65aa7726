"""Starting one process, with no shell, and leaving none of its descendants alive."""

import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import psutil

from proctor.errors import UsageError
from proctor.files.git import LEAKED

MARK = "PROCTOR_ATTEMPT"
GRACE = 3.0
PROMPT, STDOUT, STDERR = "prompt.md", "stdout.txt", "stderr.txt"
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
How = Literal["exited", "timed out", "flooded", "interrupted", "not started"]


@dataclass(frozen=True)
class Ending:
    how: How
    exit_code: int | None
    seconds: float
    cause: str = ""


def started_by_proctor() -> bool:
    """Looks at the ancestors too, since a process can drop the mark for its own children."""
    if MARK in os.environ:
        return True
    with suppress(psutil.Error):
        for ancestor in psutil.Process().parents():
            with suppress(psutil.Error, OSError):
                if MARK in ancestor.environ():
                    return True
    return False


def environment(venv: Path | None) -> dict[str, str]:
    dropped = (*LEAKED, "OLDPWD", "PWD", "PROCTOR_HOLDOUT")
    variables = {name: value for name, value in os.environ.items() if name not in dropped}
    if venv and venv.is_dir():
        programs = venv / ("Scripts" if os.name == "nt" else "bin")
        variables["PATH"] = f"{programs}{os.pathsep}{variables.get('PATH', os.defpath)}"
        variables["VIRTUAL_ENV"] = str(venv)
    return variables


def find_program(name: str, folder: Path, variables: Mapping[str, str]) -> str:
    wanted = str(folder / name) if os.path.dirname(name) else name
    if found := shutil.which(wanted, path=variables.get("PATH")):
        return os.path.abspath(found)
    fix = "Install it, or name it by its full path: it starts in a workspace, not in the study."
    raise UsageError(f"the program `{name}` was not found, or is not executable", fix)


def run_process(
    argv: Sequence[str],
    folder: Path,
    variables: Mapping[str, str],
    logs: Path,
    timeout: float | None,
    log_limit: float,
    tick: Callable[[float], None],
) -> Ending:
    """Input and output go through files in `logs`, so no amount of output fills the memory."""
    began = time.monotonic()
    given = logs / PROMPT if (logs / PROMPT).exists() else Path(os.devnull)
    with (
        given.open("rb") as stdin,
        (logs / STDOUT).open("wb") as out,
        (logs / STDERR).open("wb") as err,
    ):
        try:
            child = subprocess.Popen(
                argv,
                cwd=folder,
                env={**variables, "PWD": str(folder)},
                stdin=stdin,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
        except OSError as error:
            return Ending("not started", None, 0.0, error.strerror or str(error))
    how: How = "exited"
    try:
        while how == "exited" and child.poll() is None:
            with suppress(subprocess.TimeoutExpired):
                child.wait(0.1)
            elapsed = time.monotonic() - began
            tick(elapsed)
            if timeout and elapsed > timeout and child.poll() is None:
                how = "timed out"
            elif sum(os.path.getsize(logs / name) for name in (STDOUT, STDERR)) > log_limit:
                how = "flooded"
    except KeyboardInterrupt:
        how = "interrupted"
    finally:
        _end_all(child, variables[MARK])
    return Ending(how, child.returncode, round(time.monotonic() - began, 2))


def _end_all(child: subprocess.Popen[bytes], mark: str) -> None:
    """Descendants that left the process group, or lost their parent, still carry the mark."""
    family = []
    if child.poll() is None:
        with suppress(psutil.Error):
            family = psutil.Process(child.pid).children(recursive=True)
    since = psutil.Process().create_time()
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            young = process.create_time() >= since and process.pid != child.pid
            if young and process.environ().get(MARK) == mark:
                family.append(process)
    for stop in (signal.SIGTERM, getattr(signal, "SIGKILL", signal.SIGTERM)):
        with suppress(OSError, AttributeError):
            os.killpg(child.pid, stop)
        child.send_signal(stop)
        for process in family:
            with suppress(psutil.Error):
                process.send_signal(stop)
        deadline = time.monotonic() + GRACE
        with suppress(KeyboardInterrupt):  # a second Ctrl-C skips the wait
            while (
                child.poll() is None or any(map(_alive, family))
            ) and time.monotonic() < deadline:
                time.sleep(0.02)


def _alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def tail(path: Path, size: int) -> str:
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - size))
        return stream.read(size).decode(errors="replace")


def plain(text: str) -> str:
    """A process's output without its colours and other control codes."""
    return _CONTROL.sub("", _ESCAPE.sub("", text))
