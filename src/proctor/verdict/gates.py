"""Judging one gate: its inputs, earlier gates, checks, budget, decision and separation."""

from dataclasses import dataclass, replace

from proctor.checks.base import UNAVAILABLE
from proctor.contract.contract import Node
from proctor.findings import Finding, Severity, counted, errors, listed
from proctor.history.gates import Ruling
from proctor.ledger.events import Decided
from proctor.verdict.artifacts import Provenance
from proctor.verdict.disclosures import qualifies
from proctor.verdict.model import GateState, GateVerdict
from proctor.verdict.separation import NOBODY, separation, weaker


def judge_gate(name: str, chain: Provenance, earlier: dict[str, GateVerdict]) -> GateVerdict:
    gate, history = chain.contract.gates[name], chain.history.gate(name)
    budget = None
    if gate.revise:
        budget = gate.revise.budget if history.granted is None else history.granted
    verdict = GateVerdict(name, "pending", chain.digests(gate.inputs), history, budget)
    verdict.state = _Judge(verdict, chain, earlier).state()
    return verdict


@dataclass
class _Judge:
    verdict: GateVerdict
    chain: Provenance
    earlier: dict[str, GateVerdict]

    def __post_init__(self) -> None:
        self.name, self.contract = self.verdict.id, self.chain.contract
        self.gate, self.history = self.contract.gates[self.name], self.verdict.history

    def say(
        self,
        code: str,
        message: str,
        fix: str,
        severity: Severity = "error",
        unit: str | None = None,
    ) -> None:
        self.verdict.findings.append(Finding(code, message, fix, severity, self.name, unit))

    def state(self) -> GateState:
        verdict = self.verdict
        read = [self.chain.artifacts[name] for name in self.contract.reads(self.name)]
        before = [self.earlier[g] for g in self.contract.upstream(Node("gate", self.name), "gate")]
        unready = [artifact for artifact in read if artifact.state != "current" or artifact.spoiled]
        # A person who decides here is shown the earlier waivers, and accepts them with the rest.
        before = [gate for gate in before if not (gate.open_waivers and self.gate.by_person)]
        verdict.waits_for = [f"gate `{gate.id}`" for gate in before if not gate.holds]
        verdict.waits_for += [f"`{artifact.id}`, which is {artifact.state}" for artifact in unready]
        if not unready:
            invalid = errors(problem for artifact in read for problem in artifact.problems)
            verdict.failed_checks = invalid or self._run_checks()
        verdict.objection = self._objection()
        if self._blocked():
            return "blocked"
        if any(artifact.spoiled for artifact in read) or self._lost_input():
            return "stale"
        if verdict.objection:
            self._report_objection(verdict.objection)
        if verdict.objection or verdict.failed_checks:
            return "fail"
        unreachable = any(finding.code == UNAVAILABLE for finding in verdict.findings)
        if unreachable or any(artifact.state == "unavailable" for artifact in read):
            return "unavailable"
        if verdict.waits_for:
            states = {gate.state for gate in before}
            if "stale" in states and (self.history.ruling or self.gate.kind == "auto"):
                return "stale"
            return "unavailable" if "unavailable" in states else "pending"
        state = "pass" if self.gate.kind == "auto" else self._decision()
        if state == "pass" and self._open_waivers():
            return "awaiting"
        warned = any(finding.severity == "warning" for finding in verdict.findings)
        if state == "pass" and (warned or qualifies(self.name, self.chain)):
            return "caveat"
        return state

    def _open_waivers(self) -> list[Finding]:
        """Where a model wrote the paper, its waivers count once a person has accepted them."""
        accepted = self.chain.history.accepted_waivers
        for finding in self.verdict.findings:
            records = self.chain.history.records.get(finding.unit or "", ())
            by_model = any(producer.kind == "model" for r in records for producer in r.producers)
            if finding.code == "waiver" and by_model and finding.message not in accepted:
                self.verdict.open_waivers.append(finding)
        if self.verdict.open_waivers:
            message = (
                f"a model wrote {counted(len(self.verdict.open_waivers), 'waiver')} that no "
                "person has accepted"
            )
            self.say("waiver-unaccepted", message, f"Run `proctor decide {self.name}`.", "warning")
        return self.verdict.open_waivers

    def _lost_input(self) -> bool:
        """A live input has no record to miss it, but a decision pinned it."""
        decided = self.history.ruling.inputs if self.history.ruling else {}
        states = {name: self.chain.artifacts[name].state for name in self.gate.inputs}
        if lost := [name for name in decided if states.get(name) == "missing"]:
            message = f"`{self.name}` was decided on `{lost[0]}`, which is gone"
            self.say("decision-stale", message, "Bring it back.")
        return bool(lost)

    def _run_checks(self) -> list[Finding]:
        owner = {
            file: unit and (self.contract.scripter(unit) or unit)
            for artifact in (self.contract.reads(self.name) if self.gate.checks else ())
            for unit in [self.contract.producer.get(artifact)]
            for file in self.chain.evidence.files(artifact)
        }
        found: list[Finding] = []
        for call in self.contract.checks[self.name]:
            findings, ceiling = self.chain.evidence.run_check(call)
            found += findings
            self.verdict.ceiling = ceiling or self.verdict.ceiling
        found = [replace(f, gate=self.name, unit=f.unit or owner.get(f.file or "")) for f in found]
        self.verdict.findings += found
        return errors(found)

    def _objection(self) -> Decided | None:
        noes = [r.decision for r in self.history.rulings if not r.passed and not r.retired]
        noes = [] if self.history.disputed else noes
        repairs = self.history.repairs if self.verdict.failed_checks else []
        return next((no for no in (*repairs, *noes) if self._unanswered(no)), None)

    def _unanswered(self, decision: Decided) -> bool:
        """Nothing that the decision was about has been recorded differently since."""
        # An input that an amendment added or dropped is no rework.
        about = {n: d for n, d in decision.inputs.items() if n in self.chain.artifacts}
        if decision.send_back:
            about |= {
                n: d for n, d in decision.send_back.outputs.items() if n in self.chain.artifacts
            }
        for name, digest in about.items():
            artifact = self.chain.artifacts[name]
            live = self.contract.artifacts[name].live
            if (artifact.digest if live or not artifact.pin else artifact.pin.sha256) != digest:
                return False
        return bool(about)

    def _blocked(self) -> bool:
        verdict, block = self.verdict, self.history.block
        fix = f"Only a person can go on, with `proctor amend --reopen {self.name} --reason TEXT`."
        out_of_reworks = verdict.budget is not None and self.history.spent >= verdict.budget
        if block and block.outcome == "stop":
            self.say("study-closed", f"{block.by} stopped the study (event {block.short})", fix)
        elif block and block.outcome == "block":
            self.say(
                "gate-blocked", f"{_who(block)} blocked `{self.name}` (event {block.short})", fix
            )
        elif block or (
            out_of_reworks
            and verdict.failed_checks
            and not (verdict.objection or verdict.only_awaits_a_rerun)
        ):
            budget = block.send_back.budget if block and block.send_back else verdict.budget or 0
            message = f"`{self.name}` has spent its budget of {counted(budget, 'rework')}"
            self.say("budget-spent", message, fix)
        else:
            return False
        if block and block.source != "checks":
            verdict.findings += block.findings
        return True

    def _report_objection(self, decision: Decided) -> None:
        unit = decision.send_back.unit if decision.send_back else None
        message = f"{_who(decision)} " + (
            f"sent `{unit}` back" if unit else f"said no at `{self.name}`"
        )
        fix = (
            f"Rework `{unit}`." if unit else f"Change {listed(f'`{n}`' for n in self.gate.inputs)}."
        )
        self.say("sent-back", f"{message} (event {decision.short})", fix, unit=unit)
        if decision.source != "checks":
            self.verdict.findings += decision.findings

    def _decision(self) -> GateState:
        ruling = self.history.ruling
        ask = f"`proctor {'decide' if self.gate.by_person else 'challenge'} {self.name}`"
        if self.history.disputed:
            events = " and ".join(ruling.decision.short for ruling in self.history.rulings)
            message = f"`{self.name}` was decided differently on merged branches ({events})"
            self.say("merge-conflict", message, f"Settle it with {ask}.")
            return "stale"
        if not ruling or ruling.retired or not ruling.passed:
            return "awaiting"
        if moved := [n for n in self.gate.inputs if ruling.inputs.get(n) != self.verdict.inputs[n]]:
            message = f"`{self.name}` passed another version of {listed(f'`{n}`' for n in moved)}"
            self.say("decision-stale", message, f"Ask again with {ask}.")
            return "stale"
        if ruling.decision.source != ("person" if self.gate.by_person else "reviewer"):
            return "awaiting"  # the gate's kind was changed after the decision
        return self._signed(ruling.decision) if self.gate.by_person else self._separation(ruling)

    def _signed(self, decision: Decided) -> GateState:
        signatures, needed = self.chain.evidence.signatures, self.gate.signatures_needed
        able = self.gate.signers or tuple(self.contract.signers)
        signed = {s.signer for s in signatures.counting(decision.id) if s.signer in able}
        if len(signed) >= needed:
            return "pass"
        if signatures.unchecked:
            return "unavailable"
        self.verdict.unsigned = decision
        message = f"`{self.name}` has {len(signed)} of {counted(needed, 'signature')}"
        others = listed(name for name in able if name not in signed)
        fix = f"{others} can sign, with `proctor sign {decision.short}`."
        self.say("signature-missing", message, fix, "warning")
        return "awaiting"

    def _separation(self, ruling: Ruling) -> GateState:
        reviewer, wanted = ruling.decision.reviewer, self.gate.separation
        if reviewer is None:
            return "awaiting"
        level, why = separation(
            self.contract, self.chain.units, self.name, self.verdict.inputs, reviewer
        )
        self.verdict.separation = level
        if reviewer.relayed:
            relay = f"{ruling.decision.by} relayed the review, and named {reviewer} as its author"
            self.say("review-relayed", relay, "proctor did not see the call.", "warning")
        message = f"the separation of the reviewer {reviewer} is `{level}`, as {why}"
        fix = f"Assign another model or provider to the role `{self.gate.role}`"
        if why.endswith(NOBODY):
            fix = "Have proctor run the unit, or seal it yourself at a terminal"
        if weaker(level, wanted.required):
            message = f"{message}; `{wanted.required}` is required"
            self.say("separation-too-weak", message, f"{fix}, and challenge again.")
            return "fail"
        if weaker(level, wanted.preferred):
            message = f"{message}; `{wanted.preferred}` is preferred"
            self.say("separation-weaker", message, f"{fix}, for later reviews.", "warning")
        return "pass"


def _who(decision: Decided) -> str:
    if decision.source == "checks":
        return "failed checks"
    return f"the reviewer {decision.reviewer}" if decision.reviewer else decision.by
