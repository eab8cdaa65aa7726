"""The provenance chain: is each artifact as recorded, and made from its inputs as they are?"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from proctor.contract.contract import Contract
from proctor.findings import Finding, errors, listed
from proctor.history.history import History
from proctor.ledger.events import Pin, Recorded
from proctor.verdict.evidence import Observation, StudyEvidence
from proctor.verdict.model import ArtifactState, ArtifactVerdict, UnitVerdict


@dataclass
class Provenance:
    contract: Contract
    history: History
    evidence: StudyEvidence
    artifacts: dict[str, ArtifactVerdict] = field(default_factory=dict)
    units: dict[str, UnitVerdict] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)

    def walk(self) -> "Provenance":
        for name in self.contract.artifacts:
            if name not in self.contract.producer:
                self._artifact(name, None, None)
        for node in self.contract.order:
            if node.kind == "unit":
                self._unit(node.id)
        for name in self.history.frozen.keys() - self.contract.artifacts.keys():
            message = f"`{name}` is frozen, but graph.yaml no longer declares it"
            fix = "Declare it again: a freeze is permanent."
            self.findings.append(Finding("frozen-changed", message, fix, file="graph.yaml"))
        return self

    def digests(self, names: tuple[str, ...]) -> dict[str, str]:
        return {name: digest for name in names if (digest := self.artifacts[name].digest)}

    def _unit(self, name: str) -> None:
        unit, records = self.contract.units[name], self.history.newest_records(name)
        record = records[-1] if records else None
        outputs = [self._artifact(output, name, record) for output in unit.produces]
        sealed = [output for output in outputs if not self.contract.artifacts[output.id].live]
        inputs = self.digests(unit.needs)
        outdated = False
        if record and sealed:
            causes = list(self._outdated(name, records, inputs))
            outdated = bool(causes)
            if spoiled := [need for need in unit.needs if self.artifacts[need].spoiled]:
                message = (
                    f"rests on {listed(f'`{need}`' for need in spoiled)}, which no longer stands"
                )
                causes.append(("artifact-stale", message, "Settle that first."))
            if causes:
                self._stale(name, sealed, *causes[0])
        current = all(output.state == "current" and not output.spoiled for output in outputs)
        attempts = len(self.history.attempts_at(unit=name))
        self.units[name] = UnitVerdict(name, record, inputs, current, outdated, attempts)

    def _outdated(
        self, name: str, records: list[Recorded], inputs: dict[str, str]
    ) -> Iterator[tuple[str, str, str]]:
        unit, record = self.contract.units[name], records[-1]
        redo = (
            f"Run `{name}` again."
            if unit.command
            else f"Redo `{name}`, or seal it again at a terminal."
        )
        if any((r.digests, r.inputs) != (record.digests, record.inputs) for r in records):
            events = " and ".join(r.short for r in records)
            yield "merge-conflict", f"was recorded differently on merged branches ({events})", redo
        unknown = {
            need for need in unit.needs if self.artifacts[need].state == "unavailable"
        } - inputs.keys()
        moved = [
            n for n in unit.needs if n not in unknown and inputs.get(n) != record.inputs.get(n, "")
        ]
        if moved:
            names = listed(f"`{need}`" for need in moved)
            yield "artifact-stale", f"was made from another version of {names}", redo
        if unit.command and record.command != unit.command:
            yield "artifact-stale", f"was not made by the command that `{name}` now has", redo

    def _stale(
        self, unit: str, outputs: list[ArtifactVerdict], code: str, why: str, fix: str
    ) -> None:
        for output in outputs:
            intact = output.state in ("current", "unavailable")
            if output.pin and (intact or code == "merge-conflict"):
                output.state = "stale" if intact else output.state
                file = self.contract.artifacts[output.id].selection.patterns[0]
                self.findings.append(
                    Finding(code, f"`{output.id}` {why}", fix, unit=unit, file=file)
                )

    def _artifact(self, name: str, unit: str | None, record: Recorded | None) -> ArtifactVerdict:
        spec = self.contract.artifacts[name]
        pin = record.outputs.get(name) if record else None
        seen = self.evidence.observe(name, pin)
        state = _state(seen, pin, live=spec.live)
        readable = state in ("current", "changed", "unrecorded") and not seen.unavailable
        problems = seen.problems or (self.evidence.validate(name) if readable else [])
        problems = [replace(finding, unit=unit) for finding in problems]
        artifact = self.artifacts[name] = ArtifactVerdict(name, state, seen, pin, problems)
        freeze = self.history.frozen.get(name)
        artifact.breaks_freeze = bool(freeze and not freeze.allows(artifact.digest))
        self.findings += [replace(f, unit=unit) for f in self._describe(artifact, unit)]
        # A draft that nobody has sealed is not yet evidence, so its faults fail nothing.
        draft = state == "unrecorded" and not seen.problems
        self.findings += (
            [replace(f, severity="warning") for f in errors(problems)] if draft else problems
        )
        return artifact

    def _describe(self, artifact: ArtifactVerdict, unit: str | None) -> Iterator[Finding]:
        name, seen = artifact.id, artifact.seen
        spec = self.contract.artifacts[name]
        file = next(iter((*seen.edited, *seen.added, *seen.removed)), spec.selection.patterns[0])
        restore = f"`proctor restore {name}`" if seen.restorable else "git or a backup"
        if artifact.breaks_freeze:
            message = f"`{name}` is frozen, and differs from the version that was approved"
            fix = f"Bring it back with {restore}, or disclose the change with `proctor amend`."
            yield Finding("frozen-changed", message, fix, file=file)
        if artifact.state == "unavailable":
            message = f"`{name}` was not checked, for want of {listed(seen.unavailable)}"
            fix = (
                "Fetch or copy the data: git ignores it, LFS, git-annex or DVC holds it, or a "
                "bundle left it out."
            )
            yield Finding("artifact-unavailable", message, fix, "warning", file=seen.unavailable[0])
        elif artifact.state == "missing" and artifact.pin:
            message = f"`{name}` was recorded, and is gone: {listed(seen.removed) or spec.where}"
            yield Finding("artifact-missing", message, f"Bring it back with {restore}.", file=file)
        elif artifact.state == "changed":
            changes = {"edited": seen.edited, "added": seen.added, "removed": seen.removed}
            what = "; ".join(
                f"{verb} {listed(files, 20)}" for verb, files in changes.items() if files
            )
            message = f"`{name}` changed since it was recorded: {what or spec.where}"
            fix = f"Bring it back with {restore}"
            if unit and self.contract.units[unit].command:
                fix += f", or run `{unit}` again"
            elif not artifact.breaks_freeze:
                fix += f", or record the change with `proctor seal {unit} --reason TEXT`"
            if seen.only_line_endings:
                message += ". Only line endings differ"
                fix = (
                    f"git or an editor converted it: keep proctor's block in .gitattributes. {fix}"
                )
            yield Finding("artifact-changed", message, f"{fix}.", file=file)


def _state(seen: Observation, pin: Pin | None, *, live: bool) -> ArtifactState:
    differs = pin is not None and not live and bool(seen.edited or seen.added or seen.removed)
    if seen.unavailable and not differs:
        return "unavailable"
    if seen.digest is None:
        return "missing"
    if live:
        return "current"
    if pin is None:
        return "unrecorded"
    return "current" if seen.digest == pin.sha256 else "changed"
