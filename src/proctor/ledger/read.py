"""Reading the ledger, and proving that no event in it was edited or removed."""

import os
import re
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from pydantic import ValidationError

from proctor.errors import UsageError
from proctor.files.digest import MIB, line_ending_twins, sha256
from proctor.files.layout import LEDGER
from proctor.files.walk import is_litter
from proctor.findings import Finding
from proctor.ledger.events import EVENT, AnyEvent

EVENT_NAME = re.compile(r"([0-9]{8})-([0-9a-f]{64})\.json")
EVENT_LIMIT, _USUAL = 16 * MIB, 16 * 1024
RESTORE = "Run `proctor restore --ledger`, which takes it from git, or copy it from a backup."


@dataclass
class Ledger:
    names: list[str]
    """Every file in the folder but litter."""
    events: dict[str, AnyEvent] = field(default_factory=dict)
    """The sound events by id, in replay order."""
    problems: list[Finding] = field(default_factory=list)

    @cached_property
    def heads(self) -> list[AnyEvent]:
        parents = {parent for event in self.events.values() for parent in event.parents}
        return [event for event in self.events.values() if event.id not in parents]


def file_names(root: Path) -> list[str]:
    folder = root / LEDGER
    names = os.listdir(folder) if folder.is_dir() else []
    return sorted(name for name in names if EVENT_NAME.fullmatch(name) or not is_litter(name))


def _read(path: str) -> bytes:
    """Without a file object, which would cost more than the read."""
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    try:
        data = os.read(descriptor, _USUAL)
        return data + os.read(descriptor, EVENT_LIMIT) if len(data) == _USUAL else data
    finally:
        os.close(descriptor)


def parse_event(name: str, data: bytes) -> AnyEvent:
    """Raises ValueError, saying why, where these bytes are not the event of that name."""
    match = EVENT_NAME.fullmatch(name)
    if not match:
        raise ValueError("is not named like an event")
    if sha256(data) != match[2]:
        twins = (sha256(twin) for twin in line_ending_twins(data))
        raise ValueError("differs only in line endings" if match[2] in twins else "was edited")
    try:
        event: AnyEvent = EVENT.validator.validate_json(data)
    except ValidationError:
        raise ValueError("is not a valid event, or was written by a newer proctor") from None
    vars(event).update(id=match[2], depth=int(match[1]))
    return event


def event_bytes(root: Path, event: AnyEvent) -> bytes:
    data = (root / LEDGER / event.file_name).read_bytes()
    if sha256(data) != event.id:
        raise UsageError(f"event {event.short} changed while it was being read", "Try again.")
    return data


def read_ledger(root: Path) -> Ledger:
    ledger = Ledger(file_names(root))
    folder = f"{root / LEDGER}{os.sep}"

    def report(code: str, name: str, message: str, fix: str = RESTORE) -> None:
        ledger.problems.append(Finding(code, message, fix, file=f"{LEDGER}/{name}"))

    @cache
    def depths() -> dict[str, int]:
        return {m[2]: int(m[1]) for name in ledger.names if (m := EVENT_NAME.fullmatch(name))}

    expected: tuple[tuple[str, ...], int] = (), 0
    for name in ledger.names:
        try:
            event = parse_event(name, _read(folder + name))
        except (ValueError, OSError) as error:
            why = f"cannot be read: {error.strerror}" if isinstance(error, OSError) else error
            if EVENT_NAME.fullmatch(name):
                report("event-edited", name, f"event {name[9:17]} {why}")
            else:
                fix = "Remove it, or run `proctor restore --ledger` to move it aside."
                report("event-stray", name, f"{name} {why}", fix)
            continue
        if (event.parents, event.depth) == expected:
            pass  # it follows the one before it, as nearly all do
        elif absent := [parent for parent in event.parents if parent not in depths()]:
            message = f"event {absent[0]} is gone: event {event.short} follows it"
            report("event-missing", name, message)
        elif event.depth != 1 + max((depths()[parent] for parent in event.parents), default=-1):
            report("event-edited", name, f"event {event.short} was renamed: its depth is wrong")
            continue
        ledger.events[event.id], expected = event, ((event.id,), event.depth + 1)
    return ledger


def find_event(ledger: Ledger, typed: str) -> AnyEvent:
    """By the start of its id, or by its file name."""
    prefix = typed.lower().removesuffix(".json").rpartition("-")[2]
    found = [event for event in ledger.events.values() if prefix and event.id.startswith(prefix)]
    if len(found) != 1:
        how_many = f"{len(found)} events match" if found else "no event matches"
        raise UsageError(f"{how_many} `{typed}`", "Give an id as `proctor log` shows it.")
    return found[0]
