"""Appending one event. The caller holds the lock, from reading `ledger` until this returns."""

import json
import secrets
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar, cast

from proctor.files import atomic
from proctor.files.digest import sha256
from proctor.files.layout import CACHE, LEDGER
from proctor.ledger.events import Event
from proctor.ledger.read import Ledger, parse_event

E = TypeVar("E", bound=Event)
JOURNAL = f"{CACHE}/appended"


def append(root: Path, ledger: Ledger, event: E) -> E:
    head = {
        "format": event.format,
        "type": event.type,
        "parents": sorted(parent.id for parent in ledger.heads),
        "at": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "nonce": secrets.token_hex(8),
    }
    body = event.model_dump(exclude_defaults=True, exclude=set(head))
    # One line with no line ending, so that no checkout can convert it.
    data = json.dumps(head | body, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    raw = data.encode(errors="replace")
    depth = 1 + max((parent.depth for parent in ledger.heads), default=-1)
    stored = parse_event(f"{depth:08d}-{sha256(raw)}.json", raw)
    with (root / JOURNAL).open("a") as journal:
        journal.write(f"\n{stored.id}")
    atomic.write_bytes(root / LEDGER / stored.file_name, raw)
    atomic.sync_folder(root / LEDGER)
    ledger.events[stored.id] = stored
    ledger.names.append(stored.file_name)
    ledger.heads = [stored]
    return cast(E, stored)


def appended_here(root: Path) -> set[str]:
    """The events that proctor wrote in this copy, as against those that a process put there."""
    journal = root / JOURNAL
    return set(journal.read_text(errors="replace").split()) if journal.exists() else set()
