"""Measure proctor beside its peers and beside bare loops, and print a Markdown table.

Usage: pip install '.[bench]' && python benchmarks/run.py [ROW ...]
Needs 6 GB free in the temporary folder, and chromium for the row `page`.
"""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from importlib.metadata import distribution, version
from pathlib import Path
from statistics import median

import studies
from studies import BIN
from timing import Measured, side_by_side

from proctor.files.layout import CACHE

CHECK = (BIN / "proctor", "check")
HASH = "import hashlib; hashlib.file_digest(open('data.bin', 'rb'), 'sha256')"
LOADS = "import json\nfor line in open('rows.jsonl'): json.loads(line)"
LEDGER = """import hashlib, json, os
for name in sorted(os.listdir('.proctor/ledger')):
    with open('.proctor/ledger/' + name, 'rb') as file:
        data = file.read()
    hashlib.sha256(data).hexdigest(), json.loads(data)"""
Row = tuple[str, ...]


def slower(work: str, ours: Measured, beside: str, theirs: Measured, most: float | None) -> Row:
    ratio = ours.seconds / theirs.seconds
    met = f"at most {most:g}: {'met' if ratio <= most else '**missed**'}" if most else "none"
    took = f"{ours.seconds:.2f} s, {ours.mib:.0f} MiB"
    return work, took, f"{beside}, {theirs.seconds:.2f} s", f"{ratio:.2f} times its time", met


def faster(work: str, ours: Measured, beside: str, theirs: Measured, least: float) -> Row:
    ratio = theirs.seconds / ours.seconds
    met = f"at least {least:g}: {'met' if ratio >= least else '**missed**'}"
    return *slower(work, ours, beside, theirs, None)[:3], f"{ratio:.2f} times faster", met


def example(folder: Path) -> Iterator[Row]:
    ours, theirs = folder / "ours", folder / "theirs"
    studies.example(ours)
    shutil.copytree(
        str(distribution("rgraph").locate_file("rgraph/kit/example-run")), theirs / "run"
    )
    studies.example(new := folder / "new")
    (new / CACHE).touch()  # nothing can be remembered here
    status, first, check, peer = side_by_side(
        (ours, (BIN / "proctor", "status")),
        (new, (BIN / "proctor", "status")),
        (ours, CHECK),
        (theirs, (BIN / "rgraph", "status")),
        rounds=15,
    )
    beside = f"`rgraph status` {version('rgraph')}"
    yield slower("`status` on the example", status, beside, peer, 1.25)
    yield slower("The same, the first time after a change", first, beside, peer, None)
    yield slower("`check` on the example", check, beside, peer, 3)


def large(folder: Path) -> Iterator[Row]:
    studies.large_file(folder, 4096)
    ours, bare = side_by_side((folder, CHECK), (folder, (sys.executable, "-c", HASH)), rounds=5)
    yield faster("`check`, a 4 GiB file", ours, "one hashlib SHA-256 pass", bare, 2.5)


def small(folder: Path) -> Iterator[Row]:
    studies.small_files(folder, 100_000)
    key = ("genpkey", "-algorithm", "ed25519", "-out", "key.pem")
    studies.call(folder, "openssl", *key)
    record = (BIN / "in-toto-run", "-n", "step", "-p", "data", "--signing-key", "key.pem", "-x")
    ours, peer = side_by_side((folder, CHECK), (folder, record), rounds=5)
    yield faster(
        "`check`, 100,000 files of 1 kB", ours, f"`in-toto-run` {version('in-toto')}", peer, 2
    )


def rows(folder: Path) -> Iterator[Row]:
    for suffix, name in (("jsonl", "JSON Lines"), ("csv", "CSV")):
        (study := folder / suffix).mkdir()
        studies.rows(study, 1_000_000, suffix)
        ours, bare = side_by_side((study, CHECK), (study, (sys.executable, "-c", LOADS)), rounds=5)
        yield slower(f"`check`, a million rows of {name}", ours, "a `json.loads` loop", bare, 3)


def ledger(folder: Path) -> Iterator[Row]:
    short, long = folder / "short", folder / "long"
    studies.long_ledger(short, 10_000)
    studies.long_ledger(long, 100_000)
    loop = (long, (sys.executable, "-c", LEDGER))
    ours, bare, tenth = side_by_side((long, CHECK), loop, (short, CHECK), rounds=5)
    work, beside = (
        "`check`, the example with 100,000 events",
        "a loop that reads, hashes and parses",
    )
    yield slower(work, ours, beside, bare, 3)
    yield slower("The same", ours, "itself with 10,000 events", tenth, 12)
    studies.commit(long)
    ours, bare = side_by_side((long, CHECK), loop, rounds=3)
    yield slower("The same, also held against git", ours, "that loop", bare, None)


def page(folder: Path) -> Iterator[Row]:
    """From opening the link of a new server, which has read nothing yet, to a number shown."""
    from playwright.sync_api import sync_playwright

    studies.long_ledger(folder, 10_000)
    studies.commit(folder)
    environment, times = {**os.environ, "PROCTOR_CONFIG_DIR": str(folder / "config")}, []
    with sync_playwright() as playwright:
        chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium)
        for _ in range(5):
            tab, argv = browser.new_page(), (BIN / "proctor", "ui", "--no-browser")
            with subprocess.Popen(
                argv, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True
            ) as server:
                try:
                    link = next(line for line in server.stdout if "token=" in line).strip()
                    began = time.perf_counter()
                    tab.goto(link)
                    tab.locator(".part.shown").first.wait_for()
                    times.append(time.perf_counter() - began)
                finally:
                    tab.close()
                    server.terminate()
            shutil.rmtree(folder / CACHE)
    met = "met" if median(times) < 2 else "**missed**"
    yield (
        "`ui` opens the example with 10,000 events",
        f"{median(times):.2f} s",
        "",
        "",
        f"under 2 s: {met}",
    )


ROWS = {row.__name__: row for row in (example, large, small, rows, ledger, page)}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - ROWS.keys():
        sys.exit(f"no row is named {unknown.pop()}; there are {', '.join(ROWS)}")
    print(f"Python {platform.python_version()} on {platform.system()}, {os.cpu_count()} cores\n")
    print("| Work | proctor | Beside | Ratio | Target |\n|---|---|---|---|---|")
    for name in sys.argv[1:] or ROWS:
        with tempfile.TemporaryDirectory(prefix="proctor-benchmark-") as scratch:
            for row in ROWS[name](Path(scratch)):
                print(f"| {' | '.join(row)} |", flush=True)
