"""`next --execute`: one unit, by its provider or its command."""

import json
import shlex
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from proctor.actions.attempt import Watch, as_served, begin, govern
from proctor.actions.builtin import carry_out
from proctor.actions.calls import plan_call
from proctor.actions.revise import close_spent_budgets
from proctor.actions.seal import earlier_models, thawed
from proctor.actions.session import Actor, refuse, writing
from proctor.actions.store import copy_into, install, pin
from proctor.errors import NotYet, ProctorError, Refused, Unreadable, UsageError
from proctor.files.displace import Displacer
from proctor.files.layout import LOGS
from proctor.findings import Finding, errors, listed
from proctor.ledger.append import append
from proctor.ledger.events import Recorded, Rejected, Run, Started
from proctor.ledger.lock import locked
from proctor.runner.failures import Ended, codes
from proctor.runner.workspace import Workspace, workspace
from proctor.study.artifacts import Artifacts
from proctor.study.study import Study
from proctor.verdict.next_step import first_runnable


def choose_unit(study: Study) -> str:
    """The first unit that proctor can run now; failing that, whichever is due."""
    refuse(study.obstacles.writing())
    due = (name for name, unit in study.verdict.units.items() if unit.state == "due")
    if name := first_runnable(study.obstacles) or next(due, None):
        return name
    raise NotYet(
        f"no unit is due; the next step is `proctor {shlex.join(study.verdict.next.argv)}`"
    )


def execute(
    study: Study, name: str, actor: Actor, watch: Watch, *, again: bool, reason: str | None
) -> tuple[Recorded | Rejected, list[str]]:
    """How the attempt ended, and the files that were moved out of its way."""

    def obstacle(now: Study) -> ProctorError | None:
        if now.verdict.units[name].state in ("done", "unavailable") and not again:
            fix = f"Run it again, as a counted attempt, with `--unit {name} --again --reason TEXT`."
            return now.obstacles.writing() or UsageError(f"`{name}` is current", fix)
        return now.obstacles.execute(name, reason)

    refuse(obstacle(study))
    unit, call = study.contract.units[name], plan_call(study, name, actor, reason)
    with (
        locked(study.root, f"unit-{name}", wait=0),
        workspace(study.root, study.contract, study.evidence.hasher) as space,
    ):
        for need in () if unit.use else unit.needs:
            space.add_input(need, study.evidence.scan(need))
        for output in unit.produces:
            space.add_output(output, study.evidence.scan(output) if unit.role else None)
        made = _Outputs(study, name, space, call.started, Displacer(study.root))
        if unit.use:
            ended = _built_in(study, made, actor, watch)
        else:
            ended = govern(
                study,
                call,
                space,
                watch,
                obstacle=obstacle,
                inspect=made.inspect,
                accept=made.accept,
            )
        if isinstance(ended, Rejected):
            made.set_aside(study.root / LOGS / ended.run.attempt / "outputs")
    close_spent_budgets(study, actor)
    return ended, made.displacer.moved


def _built_in(study: Study, made: "_Outputs", actor: Actor, watch: Watch) -> Recorded | Rejected:
    """No process starts, but the attempt and its output are recorded as any other's."""
    assert made.spec.use
    began, findings = time.monotonic(), list[Finding]()
    with writing(study) as now:
        started = begin(now, made.started)
    try:
        document = carry_out(study, made.spec.use, actor, watch)
        path = made.space.path / study.contract.artifacts[made.spec.produces[0]].where
        path.write_bytes(f"{json.dumps(document, indent=2)}\n".encode())
        findings = made.faults()
    except (Refused, Unreadable) as error:
        findings = [*error.findings] or [Finding("process-failed", error.message, error.fix)]
    run = Run(attempt=started.id, seconds=round(time.monotonic() - began, 2))
    with writing(study.reread()) as now:
        refuse(now.obstacles.writing())
        result = findings or made.accept(now, run)
        ended = (
            Rejected(by=actor.name, run=run, findings=tuple(result), fingerprint=codes(result))
            if isinstance(result, list)
            else result
        )
        return append(now.root, now.ledger, ended)


@dataclass
class _Outputs:
    study: Study
    unit: str
    space: Workspace
    started: Started
    displacer: Displacer

    def __post_init__(self) -> None:
        self.spec = self.study.contract.units[self.unit]
        self.made = Artifacts(self.space.path, self.study.contract, self.space.hasher)

    def inspect(self, ended: Ended) -> list[Finding]:
        faults = self.faults()
        if not ended.agent or not any(fault.code == "output-missing" for fault in faults):
            return faults
        if denied := list(ended.denials()):
            return [*denied, *faults]
        if any(self.made.files(name) for name in self.spec.produces):
            return faults
        where = [self.study.contract.artifacts[name].where for name in self.spec.produces]
        message = f"{ended.program} ended without an error, and wrote nothing to {listed(where)}"
        fix = f"Only files count. If it could not write, check its `write` form. {ended.see}"
        return [Finding("output-missing", message, fix, file=where[0])]

    def faults(self) -> list[Finding]:
        return list(self.space.edited_inputs()) or errors(self._faults())

    def _faults(self) -> Iterator[Finding]:
        scans = {name: self.made.scan(name) for name in self.spec.produces}
        first = self.study.contract.artifacts[self.spec.produces[0]].where
        verdict = self.study.verdict.units[self.unit]
        untouched = [name for name, found in scans.items() if self.space.untouched(name, found)]
        if len(untouched) == len(scans) or (untouched and verdict.outdated):
            where = self.study.contract.artifacts[untouched[0]].where
            message = f"the process wrote nothing to {where}: it is still the previous version"
            yield Finding("output-missing", message, "Write every output.", file=where)
            return
        for name, found in scans.items():
            if found.problems:
                yield from found.problems
            elif absent := [*found.unmatched, *found.unfetched]:
                message = f"the process did not write `{name}` at {absent[0]}"
                yield Finding(
                    "output-missing", message, "Write it at exactly that path.", file=absent[0]
                )
            else:
                yield from self.made.validate(name)
        digests = {name: found.content.sha256 for name, found in scans.items()}
        if self.spec.role and any(
            no.send_back and no.send_back.outputs == digests for no in verdict.sent_back
        ):
            message = f"`{self.unit}` was sent back, and its outputs came back unchanged"
            yield Finding("output-unchanged", message, "Repair the findings.", file=first)

    def accept(self, now: Study, run: Run) -> Recorded | list[Finding]:
        unit, artifacts = now.contract.units.get(self.unit), now.contract.artifacts
        before = self.study.contract.artifacts
        if unit != self.spec or any(
            artifacts[n].model_dump() != before[n].model_dump() for n in unit.produces
        ):
            return [
                Finding("rules-changed", f"`{self.unit}` was amended while it ran", "Run it again.")
            ]
        if frozen := now.obstacles.frozen_outputs(self.unit):
            message = f"`{frozen[0]}` was frozen while `{self.unit}` ran"
            return [Finding("frozen-changed", message, "Its rework needs an amendment.")]
        if stuck := [p for name in unit.produces for p in now.evidence.scan(name).problems]:
            return stuck
        outputs = {}
        for name in unit.produces:
            found = self.made.scan(name)
            outputs[name] = pin(now.root, artifacts[name], found)
            digests = {file: digest.sha256 for file, digest in found.content.files.items()}
            install(
                self.displacer,
                now.evidence,
                name,
                now.verdict.artifacts[name].pin,
                digests,
                found.paths,
            )
        # What a model left as it found it is still the work of those before it.
        kept = any(outputs[n].sha256 == now.verdict.artifacts[n].digest for n in unit.produces)
        inherited = earlier_models(now, self.unit) if kept and unit.role else []
        return Recorded(
            by=self.started.by,
            unit=self.unit,
            outputs=outputs,
            inputs=self.started.inputs,
            producers=tuple(dict.fromkeys((*inherited, as_served(self.started.producer, run)))),
            command=unit.command,
            run=run,
            reason=self.started.reason,
            freezes=thawed(now, outputs),
        )

    def set_aside(self, folder: Path) -> None:
        """Hours of work may be rejected for one bad row, so what was written is kept to look at."""
        for name in self.spec.produces:
            copy_into(folder, self.made.files(name))
