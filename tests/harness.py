"""Runs the CLI in a real child process, with real files, pipes and pseudo-terminals.

The child is forked from the test process, which saves an interpreter start for each command.
`installed=True` starts the console script instead. A command that only looks, and needs no terminal,
fault or environment of its own, runs in the test process, unless `--thorough` is given.
"""

import errno
import gc
import importlib
import io
import json
import os
import pkgutil
import pty
import select
import signal
import sys
import tempfile
import termios
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path

from typer.main import get_command

import proctor
from proctor.cli import main as cli
from proctor.contract.base import Model
from proctor.contract.staff import Staff
from proctor.errors import ProctorError
from proctor.files.documents import parse_document
from proctor.ledger.events import Event, Part

PROCTOR = str(Path(sys.executable).with_name("proctor"))
REPO = Path(__file__).resolve().parents[1]
UNFORKED = {"audit", "check", "log", "status", "trace"}

for module in pkgutil.walk_packages(proctor.__path__, "proctor."):
    if module.name != "proctor.__main__":
        importlib.import_module(module.name)
for library in (
    "jsonschema",
    "jsonschema_rs",
    "pathspec",
    "platformdirs",
    "numpy.fft",
    "numpy.random",
):
    importlib.import_module(library)
for model in (*Model.__subclasses__(), *Part.__subclasses__(), *Event.__subclasses__()):
    model.model_rebuild()
get_command(cli.build_app(["check"])).commands["check"].make_context(
    "check", []
)  # typer's late imports
PACKAGED = Staff()._layers("providers.yaml")[0].value["providers"]


@dataclass
class Result:
    code: int
    out: str
    err: str

    def __post_init__(self):
        if self.code == 70:
            raise AssertionError(Path(self.text.split()[-1]).read_text())

    @property
    def text(self):
        return self.out + self.err

    @property
    def json(self):
        return json.loads(self.out)

    def findings(self, code=None):
        return [f for f in self.json["findings"] if code in (None, f["code"])]

    def finding(self, code):
        found = self.findings(code)
        assert found, f"no {code} among {self.json['findings']}"
        return found[0]

    def state(self, name, kind="gates"):
        return next(item["state"] for item in self.json[kind] if item["id"] == name)

    def expect(self, code, *words):
        assert self.code == code, f"exit {self.code}, not {code}:\n{self.text}"
        flat = " ".join(self.text.split())
        for word in words:
            assert word in flat, f"{word!r} is not in:\n{self.text}"
        return self


def _fault_at(step, kind):
    """Kill the process, or fill the disk, at its nth change to the file system."""
    steps = 0

    def hook(event, arguments):
        nonlocal steps
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if writes or event in ("os.rename", "os.remove"):
            steps += 1
            if kind == "kill" and steps == step:
                os.kill(os.getpid(), signal.SIGKILL)
            if kind == "full" and steps >= step and writes:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    sys.addaudithook(hook)


def _parse_ahead(folder):
    """YAML is slow to read. What is read here is remembered, for this child and all later ones."""
    for path in folder.glob("*.yaml"):
        with suppress(OSError, ProctorError):
            if path.is_file() and path.stat().st_size < 20_000:
                parse_document(path.read_bytes(), path.name)


class Process:
    def __init__(
        self, cwd, argv, answers=None, piped="", env=None, installed=False, fault=None, screen=False
    ):
        self.files = [tempfile.TemporaryFile() for _ in range(3)]  # noqa: SIM115
        self.files[0].write(piped.encode())
        self.files[0].seek(0)
        streams, self.master, self.screen = [f.fileno() for f in self.files], None, b""
        if answers is not None:
            self.master, slave = pty.openpty()
            termios.tcsetwinsize(slave, (24, 80))
            streams = [slave] * 3 if screen else [slave, *streams[1:]]
        _parse_ahead(Path(cwd))
        self.pid = os.fork()
        if not self.pid:
            self._child(cwd, [str(word) for word in argv], streams, env or {}, installed, fault)
        if answers is not None:
            os.close(slave)
            self.type(answers)

    @staticmethod
    def _child(cwd, argv, streams, env, installed, fault):
        code = 99
        gc.freeze()  # or the collector would copy every page that it shares with the parent
        try:
            for number, stream in enumerate(streams):
                os.dup2(stream, number)
            os.chdir(cwd)
            os.environ.update(env)
            os.fsync = lambda descriptor: None  # no test cuts the power
            signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
            if installed:
                os.execv(PROCTOR, [PROCTOR, *argv])
            sys.stdin, sys.stdout, sys.stderr = (
                open(number, mode, encoding="utf-8", closefd=False)  # noqa: SIM115
                for number, mode in enumerate("rww")
            )
            sys.argv = ["proctor", *argv]
            if fault:
                _fault_at(*fault)
            cli.main()
        except SystemExit as stop:
            sys.stdout.flush()
            sys.stderr.flush()
            code = stop.code
        finally:
            os._exit(code)

    def type(self, text):
        os.write(self.master, text.encode())

    def output(self):
        return os.pread(self.files[1].fileno(), 1 << 24, 0).decode()

    def wait(self):
        if self.master is not None:
            self.type("\x04\x04")  # a question beyond the answers meets the end of the input
            while select.select([self.master], [], [], 120)[0]:
                try:
                    chunk = os.read(self.master, 65536)
                except OSError:
                    break
                if not chunk:
                    break
                self.screen += chunk
        code = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        out, err = (os.pread(f.fileno(), 1 << 26, 0).decode() for f in self.files[1:])
        for file in self.files:
            file.close()
        if self.master is not None:
            os.close(self.master)
        return Result(code, out or self.screen.decode(errors="replace"), err)


def run(cwd, *argv, **options):
    if options or not argv or argv[0] not in UNFORKED:
        return Process(cwd, argv, **options).wait()
    streams = [
        io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace", write_through=True)
        for _ in "oe"
    ]
    with chdir(cwd), redirect_stdout(streams[0]), redirect_stderr(streams[1]):
        code = cli.run([str(word) for word in argv])
    return Result(code, *(stream.buffer.getvalue().decode() for stream in streams))
