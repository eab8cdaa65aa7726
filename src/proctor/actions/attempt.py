"""The bracket around every process: `started` before it, and one event for how it ended."""

import platform
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from proctor.actions.session import note_spoilage, refuse, writing
from proctor.errors import ProctorError, UsageError
from proctor.files import atomic, git
from proctor.files.digest import MIB
from proctor.files.displace import Displacer
from proctor.files.layout import LEDGER, LOGS
from proctor.files.secrets import mask
from proctor.findings import Finding, errors
from proctor.ledger.append import append, appended_here
from proctor.ledger.committed import compare_with_git
from proctor.ledger.events import (
    End,
    Producer,
    Rejected,
    Run,
    Started,
    Usage,
)
from proctor.ledger.lock import locked
from proctor.ledger.read import file_names, parse_event, read_ledger
from proctor.runner import process
from proctor.runner.failures import Ended
from proctor.runner.launch import Launch
from proctor.runner.workspace import Workspace
from proctor.study.study import Study
from proctor.verdict.planned import masked

E = TypeVar("E", bound=End)
END_WAIT = 600.0  # a finished run is worth waiting longer for the lock


@dataclass(frozen=True)
class Call:
    """One process, as it is previewed and then started."""

    started: Started
    launch: Launch
    may_fail: bool = False
    """An exit code other than 0 is a result, and no reason to reject the attempt."""


@dataclass(frozen=True)
class Watch:
    starting: Callable[[Call], None]
    tick: Callable[[float], None]
    """Called while the process runs. Raising KeyboardInterrupt stops it."""
    begun: Callable[[Started], None] = lambda started: None


class Interrupted(ProctorError):
    exit_code = 130


def begin(study: Study, started: Started) -> Started:
    """Append `started`, with where it runs. The caller holds the lock."""
    commit, dirty = git.position(study.root)
    machine = f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    where: dict[str, object] = {"platform": machine, "commit": commit, "dirty": dirty}
    if started.level is not None:  # another trial may have taken a turn since this was planned
        where["level"] = study.history.search.next_level
    return append(study.root, study.ledger, masked(started).model_copy(update=where))


def govern(
    study: Study,
    call: Call,
    space: Workspace,
    watch: Watch,
    *,
    obstacle: Callable[[Study], ProctorError | None],
    inspect: Callable[[Ended], list[Finding]],
    accept: Callable[[Study, Run], E | list[Finding]],
) -> E | Rejected:
    """`inspect` looks at what the process left. `accept` runs under the lock, if nothing failed."""
    root, launch = study.root, call.launch
    launch.program(space.path)
    watch.starting(call)
    with writing(study) as now:
        refuse(obstacle(now))
        prompt = now.objects.put(launch.prompt.encode(errors="replace")) if launch.prompt else None
        started = begin(now, call.started.model_copy(update={"prompt": prompt}))
        before = {name: (root / LEDGER / name).read_bytes() for name in now.ledger.names}
    logs = root / LOGS / started.id
    logs.mkdir(parents=True)
    watch.begun(started)
    names = {"UNIT": started.unit, "GATE": started.gate, "TRIAL": started.trial}
    marks = {process.MARK: started.id} | {f"PROCTOR_{k}": name for k, name in names.items() if name}
    limit, see = study.contract.limits.log_mib * MIB, f"See `proctor log {started.short}`."
    ended = launch.run(space.path, logs, marks, limit, watch.tick, see)
    ending, failed = ended.how, list(ended.failures())
    usage = Usage.model_validate(ended.said, from_attributes=True) if launch.agent else None
    run = Run(attempt=started.id, exit_code=ending.exit_code, seconds=ending.seconds, usage=usage)
    if call.may_fail and ending.how == "exited" and (ending.exit_code or 0) >= 0:  # not a signal
        failed = []
    findings = [*failed, *space.edited_inputs()] if failed else inspect(ended)

    with locked(root, wait=END_WAIT):
        tampering, forged = _guard_ledger(root, before)
        try:
            now = study.reread()
            tampering += _edited_in_study(now, started)
            note_spoilage(now)
        except UsageError as error:
            message = f"the rules were edited while the process ran: {error.message}"
            file = next((finding.file for finding in error.findings), None)
            tampering.append(
                Finding("rules-changed", message, "Run `proctor restore --rules`.", file=file)
            )
        result = [*tampering, *findings] or accept(now, run)
        if not isinstance(result, list):
            return append(root, now.ledger, result)
        blamed = tuple(
            replace(
                f, message=mask(f.message, launch.variables), unit=started.unit, gate=started.gate
            )
            for f in result[:100]
        )
        rejected = Rejected(
            by=started.by,
            run=run,
            findings=blamed,
            fingerprint=None if ending.how == "interrupted" else ended.fingerprint(result),
            disowns=tuple(forged),
        )
        rejected = append(root, read_ledger(root), rejected)
    if ending.how == "interrupted":
        raise Interrupted(f"interrupted; the attempt is recorded as event {rejected.short}")
    return rejected


def as_served(producer: Producer, run: Run) -> Producer:
    return producer.model_copy(update={"served": run.usage.models}) if run.usage else producer


def _guard_ledger(root: Path, before: dict[str, bytes]) -> tuple[list[Finding], list[str]]:
    """Undo what the process did to the ledger. Also gives the events that it wrote by itself."""
    displacer, findings = Displacer(root), []

    def report(name: str, what: str, fix: str) -> None:
        message = f"while the process ran, {what}"
        findings.append(Finding("ledger-edited", message, fix, file=f"{LEDGER}/{name}"))

    for name in file_names(root):
        path = root / LEDGER / name
        try:
            parse_event(name, path.read_bytes())
        except (ValueError, OSError):
            displacer.move(f"ledger/{name}", path)
            if name not in before:
                report(name, f"{name} was put into the ledger", "It was moved to displaced/.")
    for name in sorted(before.keys() - set(file_names(root))):
        atomic.write_bytes(root / LEDGER / name, before[name])
        report(name, f"event {name[9:17]} of the ledger was edited or removed", "It was put back.")
    ledger, ours = read_ledger(root), appended_here(root)
    new = [e for e in ledger.events.values() if e.file_name not in before and e.id not in ours]
    committed = compare_with_git(root, ledger).names if new else set()
    forged = [event for event in new if event.file_name not in committed]
    for event in forged:
        what = f"event {event.short} entered the ledger, and neither proctor nor git brought it"
        report(event.file_name, what, "It stays on file, and approves nothing.")
    return findings, [event.id for event in forged]


def _edited_in_study(now: Study, started: Started) -> Iterator[Finding]:
    yield from errors(now.verdict.integrity.findings)
    for name in now.verdict.changed_rules:
        message = f"the rules file {name} was edited while the process ran"
        yield Finding("rules-changed", message, "Run `proctor restore --rules`.", file=name)
    for name, digest in started.inputs.items():
        artifact = now.verdict.artifacts.get(name)
        if artifact and artifact.state in ("changed", "missing") and artifact.digest != digest:
            where = now.contract.artifacts[name].where
            message = f"the input `{name}` ({where}) was edited in the study while the process ran"
            yield Finding("input-edited", message, f"Run `proctor restore {name}`.", file=where)
