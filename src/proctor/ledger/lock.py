"""Locks that the operating system frees when their holder dies."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from proctor.errors import UsageError
from proctor.files.layout import CACHE

WAIT = 10.0


@contextmanager
def locked(root: Path, name: str = "ledger", wait: float = WAIT) -> Iterator[None]:
    folder = root / CACHE
    folder.mkdir(parents=True, exist_ok=True)
    lock, holder = FileLock(folder / f"{name}.lock"), folder / f"{name}.holder"
    try:
        lock.acquire(timeout=wait, poll_interval=0.02)
    except Timeout:
        who = "another process"
        with suppress(OSError):
            who = holder.read_text("utf-8", "replace") or who
        what = name.replace("-", " ", 1)
        raise UsageError(
            f"{what} is locked by {who}", "Wait until it ends, and try again."
        ) from None
    try:
        command = " ".join(["proctor", *sys.argv[1:]])
        holder.write_text(f"process {os.getpid()} ({command})", "utf-8", "replace")
        yield
    finally:
        holder.unlink(missing_ok=True)
        lock.release()
