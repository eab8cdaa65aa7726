"""The bracket around every process: `started` before it, and one event for how it ended."""

import platform
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from proctor.actions.session import refuse, writing
from proctor.errors import ProctorError, UsageError
from proctor.files import atomic, git
from proctor.files.displace import Displacer
from proctor.files.layout import LEDGER, LOGS
from proctor.findings import Finding, errors
from proctor.ledger.append import append, appended_here
from proctor.ledger.committed import compare_with_git
from proctor.ledger.events import Decided, Recorded, Rejected, Reproduced, Run, Started
from proctor.ledger.lock import locked
from proctor.ledger.read import file_names, parse_event, read_ledger
from proctor.runner import process
from proctor.runner.workspace import Workspace
from proctor.study.study import Study

END_WAIT = 600.0  # a finished run is worth waiting longer for the lock


@dataclass(frozen=True)
class Call:
    """One process, as it is previewed and then started."""

    started: Started
    prompt: str | None
    timeout: float | None
    venv: Path | None = None
    may_fail: bool = False
    """An exit code other than 0 is a result, and no reason to reject the attempt."""


@dataclass(frozen=True)
class Watch:
    starting: Callable[[Call], None]
    tick: Callable[[float], None]


class Interrupted(ProctorError):
    exit_code = 130


def begin(study: Study, started: Started) -> Started:
    """Append `started`, with where it runs. The caller holds the lock."""
    commit, dirty = git.position(study.root)
    machine = f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    where = {"platform": machine, "commit": commit, "dirty": dirty}
    return append(study.root, study.ledger, started.model_copy(update=where))


def govern(
    study: Study,
    call: Call,
    space: Workspace,
    watch: Watch,
    *,
    obstacle: Callable[[Study], ProctorError | None],
    inspect: Callable[[Path], list[Finding]],
    accept: Callable[[Study, Run], Recorded | Decided | Reproduced | list[Finding]],
) -> Recorded | Decided | Reproduced | Rejected:
    """`inspect` looks at what the process left. `accept` runs under the lock, if nothing failed."""
    root, variables = study.root, process.environment(call.venv)
    program = process.find_program(call.started.argv[0], space.path, variables)
    watch.starting(call)
    with writing(study) as now:
        refuse(obstacle(now))
        prompt = now.objects.put(call.prompt.encode(errors="replace")) if call.prompt else None
        started = begin(now, call.started.model_copy(update={"prompt": prompt}))
        before = {name: (root / LEDGER / name).read_bytes() for name in now.ledger.names}
    logs = root / LOGS / started.id
    logs.mkdir(parents=True)
    if call.prompt:
        (logs / process.PROMPT).write_text(call.prompt, "utf-8", "replace")
    variables[process.MARK] = started.id
    variables["PROCTOR_UNIT" if started.unit else "PROCTOR_GATE"] = (
        started.unit or started.gate or ""
    )
    ending = process.run_process(
        [program, *started.argv[1:]], space.path, variables, logs, call.timeout, watch.tick
    )
    run = Run(attempt=started.id, exit_code=ending.exit_code, seconds=ending.seconds)
    failed = list(_ending_findings(ending, started, logs))
    if call.may_fail and ending.how == "exited" and (ending.exit_code or 0) >= 0:  # not a signal
        failed = []
    findings = [*failed, *space.edited_inputs()] if failed else inspect(logs)

    with locked(root, wait=END_WAIT):
        tampering, forged = _guard_ledger(root, before)
        try:
            now = study.reread()
            tampering += _edited_in_study(now, started)
        except UsageError as error:
            message = f"the rules were edited while the process ran: {error.message}"
            file = next((finding.file for finding in error.findings), None)
            tampering.append(
                Finding("rules-changed", message, "Run `proctor restore --rules`.", file=file)
            )
        result = [*tampering, *findings] or accept(now, run)
        if not isinstance(result, list):
            return append(root, now.ledger, result)
        blamed = tuple(replace(f, unit=started.unit, gate=started.gate) for f in result[:100])
        rejected = Rejected(by=started.by, run=run, findings=blamed, disowns=tuple(forged))
        rejected = append(root, read_ledger(root), rejected)
    if ending.how == "interrupted":
        raise Interrupted(f"interrupted; the attempt is recorded as event {rejected.short}")
    return rejected


def _ending_findings(ending: process.Ending, started: Started, logs: Path) -> Iterator[Finding]:
    program, transcript = Path(started.argv[0]).name, f"See `proctor log {started.short}`."
    if ending.how == "timed out":
        message = f"{program} timed out after {ending.seconds:.0f} s"
        yield Finding(
            "process-timeout", message, f"Make it faster, or raise the timeout. {transcript}"
        )
    elif ending.how == "interrupted":
        yield Finding("process-interrupted", f"{program} was interrupted", transcript)
    elif ending.how == "not started":
        yield Finding(
            "process-failed", f"{program} could not be started: {ending.cause}", "Check its argv."
        )
    elif ending.exit_code:
        # Only a command's last words go into the committed ledger: a provider's may hold a key.
        said = (
            process.tail(logs / process.STDERR, 2000) if started.producer.kind == "command" else ""
        )
        last = "".join(f": {line.strip()[:300]}" for line in said.strip().splitlines()[-1:])
        yield Finding(
            "process-failed", f"{program} exited with {ending.exit_code}{last}", transcript
        )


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
