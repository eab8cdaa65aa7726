"""What stands in the way of each command that writes.

The commands raise these, and the next step is chosen among the commands that have none, so
`status` cannot suggest what would be refused.
"""

from collections.abc import Callable
from dataclasses import dataclass

from proctor.contract.contract import Contract
from proctor.errors import NotYet, ProctorError, Refused, UsageError
from proctor.findings import errors, listed, nearest
from proctor.history.history import History
from proctor.ledger.events import Started
from proctor.verdict.model import Verdict
from proctor.verdict.planned import over_limit, review_start, stuck, unit_start
from proctor.verdict.separation import as_producer, separation, too_weak

STATUS = "`proctor status` gives the next step."


@dataclass(frozen=True)
class Obstacles:
    contract: Contract
    history: History
    verdict: Verdict

    def broken_ledger(self) -> ProctorError | None:
        if broken := errors(self.verdict.integrity.findings):
            return Refused("the ledger is damaged, so nothing can be added to it", findings=broken)
        return None

    def writing(self) -> ProctorError | None:
        if obstacle := self.broken_ledger():
            return obstacle
        if changed := self.verdict.changed_rules:
            found = [f for f in errors(self.verdict.findings) if f.file in changed]
            return Refused("the rules differ from those that were pinned", findings=found)
        if gate := self.verdict.closed_by:
            fix = f"A person can reopen it with `proctor amend --reopen {gate} --reason TEXT`."
            return Refused(f"the study was stopped at `{gate}`", fix)
        return None

    def recording(self, name: str) -> ProctorError | None:
        """Whether the unit's outputs, as they are on disk, could be recorded."""
        unit = self.contract.units[name]
        if unit.command:
            fix = f"Run it with `proctor next --execute --unit {name}`."
            return UsageError(f"`{name}` is a run unit: only proctor can make its outputs", fix)
        outputs = [self.verdict.artifacts[output] for output in unit.produces]
        if problems := errors(problem for output in outputs for problem in output.problems):
            return Refused(f"the outputs of `{name}` are not valid", findings=problems)
        for output in outputs:
            if output.seen.unavailable:
                absent = listed(output.seen.unavailable)
                fix = "Fetch the data. If it is gone for good, list it under `ignore:`."
                return NotYet(f"`{output.id}` is not all here: {absent}", fix)
            if output.seen.digest is None:
                where = self.contract.artifacts[output.id].where
                return Refused(f"`{output.id}` is missing", f"Write {where}, then seal it.")
        return None

    def seal(self, name: str) -> ProctorError | None:
        unit, spec = self.verdict.units[name], self.contract.units[name]
        if obstacle := self.writing() or (self.recording(name) if spec.command else None):
            return obstacle
        for output in spec.produces:
            if self.verdict.artifacts[output].breaks_freeze:
                fix = "A person can accept the change with `proctor amend --reason TEXT`."
                return Refused(f"`{output}` is frozen", fix)
        if unit.waits_for:
            return NotYet(f"`{name}` waits for {listed(unit.waits_for)}", STATUS)
        if obstacle := self.recording(name):
            return obstacle
        if unit.sent_back and self.unchanged(name):
            message = f"`{name}` was sent back, and its outputs have not changed"
            return Refused(message, "Repair what was found.", unit.to_repair)
        return None

    def unchanged(self, name: str) -> bool:
        record = self.verdict.units[name].record
        outputs = self.contract.units[name].produces
        now = {output: self.verdict.artifacts[output].digest for output in outputs}
        return record is not None and now == record.digests

    def frozen_outputs(self, name: str) -> list[str]:
        frozen = self.history.frozen
        return [
            a for a in self.contract.units[name].produces if a in frozen and not frozen[a].thawed
        ]

    def execute(self, name: str, reason: str | None = None) -> ProctorError | None:
        unit, spec = self.verdict.units[name], self.contract.units[name]
        if obstacle := self.writing():
            return obstacle
        if unit.waits_for:
            return NotYet(f"`{name}` waits for {listed(unit.waits_for)}", STATUS)
        if spec.kind == "hand":
            fix = f"See what it needs with `proctor next`, then run `proctor seal {name}`."
            return NotYet(f"`{name}` is done by hand", fix)
        for artifact in (self.verdict.artifacts[need] for need in spec.needs):
            if artifact.state == "unavailable":
                return NotYet(f"`{name}` needs `{artifact.id}`, which is not here", "Fetch it.")
        if stuck := [p for o in spec.produces for p in self.verdict.artifacts[o].seen.problems]:
            return Refused(f"the outputs of `{name}` have nowhere to go", findings=stuck)
        if frozen := self.frozen_outputs(name):
            fix = "A person can allow one rework with `proctor amend --reason TEXT`."
            return NotYet(f"`{frozen[0]}` is frozen, so its rework waits for an amendment", fix)
        return self._starting(lambda: unit_start(self.contract, name, unit.inputs), reason)

    def reproduce(self, name: str, without: str | None) -> ProctorError | None:
        unit, spec = self.verdict.units[name], self.contract.units[name]
        if not spec.run:
            return UsageError(f"`{name}` is no `run` unit, so proctor cannot run it again")
        if without and without not in spec.needs:
            return UsageError(f"`{name}` does not need `{without}`", nearest(without, spec.needs))
        scripts = (
            word
            for word in spec.run
            if without and self.contract.artifacts[without].selection.covers(word)
        )
        if script := next(scripts, None):
            return UsageError(
                f"`{without}` holds {script}, and a run without its script shows nothing"
            )
        here = all(self.verdict.artifacts[need].state == "current" for need in spec.needs)
        if not (unit.current and here):
            return self.writing() or NotYet(
                f"`{name}` has no current results to compare with", STATUS
            )
        return self.writing()

    def _starting(self, plan: Callable[[], Started], reason: str | None) -> ProctorError | None:
        try:
            planned = plan()
        except UsageError as error:
            return error
        paid = planned.producer.kind == "model"
        if paid and (reached := over_limit(self.contract.limits, self.verdict.spend)):
            return reached
        return None if reason else stuck(self.history, planned)

    def asking(self, name: str) -> ProctorError | None:
        """What keeps anyone, person or reviewer, from being asked."""
        gate = self.verdict.gates[name]
        if obstacle := self.writing():
            return obstacle
        if gate.state == "blocked":
            return Refused(f"`{gate.id}` is blocked", findings=errors(gate.findings))
        if gate.waits_for:
            return NotYet(f"`{gate.id}` waits for {listed(gate.waits_for)}", STATUS)
        if gate.failed_checks:
            message = f"`{gate.id}` fails its checks, and no decision can outvote that"
            return Refused(message, STATUS, gate.failed_checks)
        if gate.objection:
            message = f"`{gate.id}` has its answer, and nothing has changed since"
            return Refused(message, findings=errors(gate.findings))
        return None

    def _wrong_kind(self, name: str) -> UsageError:
        gate = self.contract.gates[name]
        command = "decide" if gate.by_person else "check" if gate.kind == "auto" else "challenge"
        return UsageError(
            f"`{name}` is a gate of kind {gate.kind}", f"Use `proctor {command} {name}`."
        )

    def decide(self, name: str) -> ProctorError | None:
        if not self.contract.gates[name].by_person and not self.verdict.gates[name].open_waivers:
            return self._wrong_kind(name)
        return self.asking(name)

    def review(self, name: str) -> ProctorError | None:
        """What keeps any reviewer, assigned or relayed, from being asked."""
        gate, spec = self.verdict.gates[name], self.contract.gates[name]
        if spec.kind != "challenge":
            return self._wrong_kind(name)
        if obstacle := self.asking(name):
            return obstacle
        if gate.holds or gate.open_waivers:
            return Refused(f"`{name}` has passed, and its inputs have not changed since", STATUS)
        return None

    def challenge(self, name: str, reason: str | None = None) -> ProctorError | None:
        gate = self.verdict.gates[name]
        if obstacle := self.review(name) or self._starting(
            lambda: review_start(self.contract, name, gate.inputs), reason
        ):
            return obstacle
        if gate.state == "fail" and self.weak_reviewer(name):
            message = f"the reviewer of `{name}` would again be too close to the work"
            return Refused(message, findings=errors(gate.findings))
        return None

    def weak_reviewer(self, name: str) -> str | None:
        """Why a pass from the assigned reviewer would not count, if it would not."""
        spec = self.contract.gates[name]
        agent = self.contract.staff.agents.get(spec.role) if spec.kind == "challenge" else None
        if not agent:
            return None
        reviewer, inputs = as_producer(agent), self.verdict.gates[name].inputs
        level, why = separation(self.contract, self.verdict.units, name, inputs, reviewer)
        return too_weak(spec, reviewer, level, why)

    def revise(self, name: str) -> ProctorError | None:
        gate = self.verdict.gates[name]
        if obstacle := self.writing():
            return obstacle
        if gate.history.block:
            return Refused(f"`{name}` is blocked", findings=errors(gate.findings))
        if not gate.failed_checks:
            return Refused(f"no check of `{name}` fails, so there is nothing to send back", STATUS)
        if gate.budget is None:
            message = f"`{name}` has no `revise` route"
            return Refused(message, "Repair what its checks found.", gate.failed_checks)
        if gate.objection:
            return Refused(f"`{name}` has already sent this work back", STATUS)
        return None

    def to_thaw(self) -> list[str]:
        """Frozen artifacts that a provider or a command is due to rework."""
        return [
            artifact
            for name, unit in self.verdict.units.items()
            if unit.state == "due" and self.contract.units[name].kind != "hand"
            if unit.sent_back or unit.outdated or self.contract.units[name].command
            for artifact in self.frozen_outputs(name)
            if artifact not in self.to_refreeze()
        ]

    def to_refreeze(self) -> list[str]:
        """Frozen artifacts that were edited, and that a person could accept as they stand."""
        return [
            name
            for name, artifact in self.verdict.artifacts.items()
            if artifact.breaks_freeze and artifact.digest and not errors(artifact.problems)
            if not self._is_run_output(name) or artifact.state in ("current", "stale")
        ]

    def _is_run_output(self, artifact: str) -> bool:
        unit = self.contract.producer.get(artifact)
        return bool(unit and self.contract.units[unit].command)

    def new_rules(self) -> ProctorError | None:
        """Rules that would shed a block, a no or a freeze by dropping its name."""
        fix = "Put it back, or undo every edit with `proctor restore --rules`."
        now = {name: artifact.digest for name, artifact in self.verdict.artifacts.items()}
        for name in self.history.decisions.keys() - self.contract.gates.keys():
            past = self.history.gate(name)
            noes = [ruling for ruling in past.rulings if not ruling.passed and not ruling.retired]
            if past.block or any(ruling.inputs.items() <= now.items() for ruling in noes):
                return Refused(f"`{name}` said no, and must be reopened before it is removed", fix)
        for name in self.history.frozen.keys() - self.contract.artifacts.keys():
            return Refused(f"`{name}` is frozen, and cannot be removed from the graph", fix)
        return None

    def amend(self) -> ProctorError | None:
        if obstacle := self.broken_ledger() or self.new_rules():
            return obstacle
        if self.verdict.changed_rules or self.to_refreeze() or self.to_thaw():
            return None
        for artifact in self.verdict.artifacts.values():
            if artifact.breaks_freeze:
                fix = f"Repair it, or bring it back with `proctor restore {artifact.id}`."
                message = f"the frozen `{artifact.id}` cannot be accepted as it stands"
                return Refused(message, fix, errors(artifact.problems))
        return UsageError("nothing to amend: the rules and the frozen artifacts are as pinned")
