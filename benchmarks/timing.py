"""Timing whole processes, side by side."""

import os
import statistics
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

Command = tuple[Path, Sequence[str | Path]]
"""A folder, and what is run there."""


class Measured(NamedTuple):
    seconds: float
    mib: float


def once(command: Command, exits: int = 0) -> Measured:
    folder, argv = command
    began = time.perf_counter()
    child = subprocess.Popen(argv, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    seconds, child.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
    if child.returncode != exits:
        raise SystemExit(f"{argv} exited {child.returncode} in {folder}")
    return Measured(seconds, usage.ru_maxrss / 1024)


def side_by_side(*commands: Command, rounds: int, exits: int = 0) -> list[Measured]:
    """In turn, so that a busy spell slows them all. A first round fills the caches."""
    taken = [[once(command, exits) for command in commands] for _ in range(rounds + 1)][1:]
    return [
        Measured(statistics.median(run.seconds for run in runs), max(run.mib for run in runs))
        for runs in zip(*taken, strict=True)
    ]
