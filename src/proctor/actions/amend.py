"""`amend`: a person changes what had been fixed, and it stays on the record."""

from dataclasses import dataclass, field

from proctor.actions import gitattributes
from proctor.actions.seal import record
from proctor.actions.session import Actor, Person, refuse, writing
from proctor.actions.store import pin_artifacts, pin_rules
from proctor.checks.registry import KnownChecks
from proctor.contract.compare import affected_gates
from proctor.contract.graph import STUDY
from proctor.contract.load import load_contract
from proctor.errors import NotYet, Refused, UsageError
from proctor.files.digest import sha256
from proctor.findings import counted, errors, listed
from proctor.ledger.append import append
from proctor.ledger.events import Amended
from proctor.study.diffs import inputs_diff, rules_diff
from proctor.study.study import Study
from proctor.verdict.disclosures import describe_amendment


@dataclass(frozen=True)
class Request:
    reason: str
    reopen: str | None = None
    budget: int | None = None
    keep: str | None = None
    repair: bool = False


@dataclass(frozen=True)
class _Proposal:
    event: Amended
    diff: list[str] = field(default_factory=list)
    effects: list[str] = field(default_factory=list)


def amend(study: Study, request: Request, actor: Actor, person: Person) -> Amended:
    proposal = _propose(study, request, actor)
    person.heading("Amendment")
    person.show_diff(proposal.diff)
    person.tell(proposal.effects)
    person.tell([f'Every later verdict will say: "{describe_amendment(proposal.event)}"'])
    if not person.confirm("Record this amendment"):
        raise NotYet("nothing was recorded")
    with writing(study.reread()) as now:
        if _propose(now, request, actor).event != proposal.event:
            raise Refused(
                "the study changed while you were reading; nothing was recorded", "Amend again."
            )
        if proposal.event.rules:
            pin_rules(now.root, now.contract)
            gitattributes.write_block(now.root, now.contract, now.history.search)
        pin_artifacts(now, (*proposal.event.freezes, *proposal.event.inputs))
        event = append(now.root, now.ledger, proposal.event)
        for unit in now.verdict.units:
            if set(now.contract.units[unit].produces) & event.freezes.keys():
                now = now.reread()
                if not now.obstacles.seal(unit) and not now.obstacles.unchanged(unit):
                    record(now, unit, actor, request.reason)
    return event


def results_exist(study: Study) -> bool:
    """A command was started, or something was recorded that is no plan.

    A plan is whatever leads up to a command, or to a freeze without being rows of data.
    """
    contract, history = study.contract, study.history
    if any(attempt.started.producer.kind == "command" for attempt in history.attempts.values()):
        return True
    plans = {STUDY}.union(
        *(contract.feeding(g) for g, gate in contract.gates.items() if gate.freezes)
    )
    plans -= {contract.producer.get(name) for name, spec in contract.artifacts.items() if spec.rows}
    runs = [name for name, unit in contract.units.items() if unit.command]
    plans.update(
        *(
            contract.upstream(node, "unit")
            for node in contract.nodes
            if node.kind == "unit" and node.id in runs
        )
    )
    return any(records for unit, records in history.records.items() if unit not in plans)


def _propose(study: Study, request: Request, actor: Actor) -> _Proposal:
    event = Amended(by=actor.name, reason=request.reason, after_results=results_exist(study))
    if request.repair:
        return _repair(study, event)
    if request.reopen:
        return _reopen(study, request.reopen, request.budget, event)
    return _keep(study, request.keep, event) if request.keep else _accept(study, event)


def _accept(study: Study, event: Amended) -> _Proposal:
    can, verdict = study.obstacles, study.verdict
    refuse(can.amend())
    freezes = {name: verdict.artifacts[name].digest for name in can.to_refreeze()}
    changes: dict[str, object] = {"freezes": freezes, "thaws": tuple(can.to_thaw())}
    diff, effects = list(rules_diff(study)), []
    for name in freezes:
        for digest in filter(None, study.history.frozen[name].digests):
            diff += inputs_diff(study, {name: digest})
    retires = _retired(study) if verdict.changed_rules else []
    if verdict.changed_rules:
        rules = {name: sha256(data) for name, data in sorted(study.contract.files.items())}
        changes |= {"rules": rules, "retires": tuple(retires)}
    gates = study.contract.gates
    again = [g for g in gates if g in retires or freezes.keys() & set(gates[g].inputs)]
    if again := [g for g in again if verdict.gates[g].history.ruling]:
        effects.append(f"These gates must be decided again: {listed(again)}.")
    return _Proposal(event.model_copy(update=changes), diff, effects)


def _repair(study: Study, event: Amended) -> _Proposal:
    """A fixed bug is no new analysis, but only a person can say which of the two a change was."""
    refuse(study.obstacles.writing())
    frozen = {
        name: d for name in study.history.frozen if (d := study.verdict.artifacts[name].digest)
    }
    repairs, diff = {}, list[str]()
    for name, unit in study.verdict.units.items():
        records = study.history.records.get(name, [])
        if (
            study.contract.units[name].run
            and records
            and (len(records) > 1 or unit.outdated or study.history.amendments)
        ):
            repairs[name] = frozen | unit.inputs
            diff += inputs_diff(study, records[0].inputs)
    if not repairs:
        raise UsageError(
            "nothing has changed since the first results, so there is no repair to declare"
        )
    effects = ["You declare that this only repaired a fault, and was not chosen for its result."]
    return _Proposal(event.model_copy(update={"repairs": repairs}), diff, effects)


def _retired(study: Study) -> list[str]:
    retired: set[str] = set()
    for pinned in study.history.rules:
        copies = {name: study.objects.get(digest) for name, digest in pinned.items()}
        try:
            retired.update(affected_gates(load_contract(copies.get, KnownChecks()), study.contract))
        except UsageError:  # the old rules cannot be read, so nothing is known to be unaffected
            retired.update(study.contract.gates)
    return sorted(retired)


def _reopen(study: Study, name: str, budget: int | None, event: Amended) -> _Proposal:
    gate, revise = study.verdict.gates[name], study.contract.gates[name].revise
    refuse(study.obstacles.broken_ledger())
    if budget is not None and not revise:
        raise UsageError(f"`{name}` has no `revise` route, so it has no use for a budget")
    spent = gate.budget is not None and gate.history.spent >= gate.budget
    if gate.state != "blocked" and not gate.objection and not spent:
        raise UsageError(f"`{name}` is not blocked, so there is nothing to reopen")
    effects = [
        f"This sets aside: {finding.message}"
        for finding in errors(gate.findings)[:10]
        if finding not in gate.failed_checks
    ]
    if revise:
        effects.append(
            f"`{name}` gets {counted(revise.budget if budget is None else budget, 'rework')}."
        )
    return _Proposal(event.model_copy(update={"reopens": name, "budget": budget}), [], effects)


def _keep(study: Study, name: str, event: Amended) -> _Proposal:
    gate, last = study.verdict.gates[name], study.verdict.gates[name].history.ruling
    if study.contract.gates[name].kind != "challenge":
        raise UsageError(f"--keep carries a reviewer's pass, and `{name}` has no reviewer")
    refuse(study.obstacles.asking(name))
    if not last or not last.passed or last.retired or gate.history.disputed:
        raise Refused(f"`{name}` has no pass to keep", f"Run `proctor challenge {name}`.")
    if last.inputs == gate.inputs:
        raise UsageError(f"the inputs of `{name}` are those that it passed")
    changes = {"keeps": name, "kept": last.decision.id, "inputs": gate.inputs}
    diff = list(inputs_diff(study, last.decision.inputs))
    return _Proposal(event.model_copy(update=changes), diff, ["No reviewer will see this edit."])
