"""The one command that moves a study on."""

from proctor.contract.contract import Contract
from proctor.errors import ProctorError
from proctor.findings import listed
from proctor.history.history import History
from proctor.verdict.model import Step, Verdict
from proctor.verdict.obstacles import Obstacles
from proctor.verdict.planned import Halted

DONE = "nothing is due; verify at any time with"


def next_step(contract: Contract, history: History, verdict: Verdict) -> Step:
    can = Obstacles(contract, history, verdict)
    if step := _whole_study(can):
        return step
    for node in contract.order:
        if step := (_unit if node.kind == "unit" else _gate)(can, node.id):
            return step
    for name, artifact in verdict.artifacts.items():
        if artifact.breaks_freeze and not can.amend():
            return _amend(f"{name} was edited", f"disclose the change to the frozen `{name}`")
        if artifact.state in ("unavailable", "missing"):
            return Step(("check",), f"provide {contract.artifacts[name].where}, then check again")
    if verdict.unvouched:
        return Step(("sign", verdict.unvouched[-1].short), "a trusted signer must vouch for it")
    return Step(("check",), DONE if verdict.status == "pass" else "see what is wrong")


def _amend(reason: str, why: str, *options: str) -> Step:
    return Step(("amend", *options, "--reason", reason), f"a person may {why}")


def _whole_study(can: Obstacles) -> Step | None:
    verdict = can.verdict
    if can.broken_ledger():
        if verdict.integrity.restorable:
            return Step(("restore", "--ledger"), "repair the ledger")
        return Step(("log",), "git has no copy of the damaged events: take them from a backup")
    if verdict.changed_rules:
        if not can.history.begun:
            return Step(("init",), "pin the edited rules")
        if can.amend():
            return Step(("restore", "--rules"), "bring the pinned rules back")
        return _amend(f"edited {listed(verdict.changed_rules)}", "accept the changed rules")
    if verdict.closed_by:
        return Step(("log",), "the study was stopped; its history remains")
    return None


def _unit(can: Obstacles, name: str) -> Step | None:
    unit, spec = can.verdict.units[name], can.contract.units[name]
    outputs = [can.verdict.artifacts[output] for output in spec.produces]
    damaged = [o for o in outputs if o.pin and o.state in ("changed", "missing")]
    amended = {o.id for o in outputs if o.id in can.frozen_outputs(name) and not o.breaks_freeze}
    restorable = next((o.id for o in damaged if o.seen.restorable and o.id not in amended), None)
    restore = Step(("restore", restorable or ""), f"bring back the recorded `{restorable}`", name)
    if edited := [output.id for output in outputs if output.id in can.to_refreeze()]:
        return _amend(f"{edited[0]} was edited", f"disclose the change to the frozen `{edited[0]}`")
    if unit.state == "waiting" and restorable:
        return restore
    if unit.state != "due":
        return None
    if (
        restorable
        and _relied_on(can, name)
        and not (unit.to_repair or unit.sent_back or unit.outdated)
    ):
        return restore  # nobody asked for this edit, so sealing it is not what to suggest
    if not can.seal(name):
        if not unit.record:
            return Step(("seal", name), f"record the outputs of `{name}`", name)
        if not can.unchanged(name) and any(o.state in ("changed", "unrecorded") for o in outputs):
            reason = (
                f"reworked for {unit.sent_back[0].gate}" if unit.sent_back else "edited by hand"
            )
            return Step(("seal", name, "--reason", reason), f"record the edit to `{name}`", name)
    if restorable and (
        spec.command or any(o.state == "missing" or o.breaks_freeze for o in damaged)
    ):
        return restore
    if unit.blames and not can.frozen_outputs(unit.blames):
        maker, why = unit.blames, f"repair `{unit.blames}`, whose output made `{name}` fail"
        if can.execute(maker):
            return Step(("next", "--unit", maker), why, maker)
        return Step(
            ("next", "--execute", "--unit", maker, "--again", "--reason", f"{name} failed"),
            why,
            maker,
        )
    if not can.execute(name):
        default = first_runnable(can) == name
        argv = ("next", "--execute", *(() if default else ("--unit", name)))
        return Step(argv, f"{'rework' if unit.sent_back else 'run'} `{name}`", name)
    if frozen := [artifact for artifact in can.to_thaw() if artifact in spec.produces]:
        return _amend(f"{frozen[0]} needs rework", f"allow a rework of the frozen `{frozen[0]}`")
    return Step(("next",), _held_up(name, can.execute(name)), name)


def _held_up(name: str, obstacle: ProctorError | None) -> str:
    why = f"{obstacle.message}; " if isinstance(obstacle, Halted) else ""
    return f"{why}see what `{name}` needs"


def _relied_on(can: Obstacles, name: str) -> bool:
    records = (unit.record for unit in can.verdict.units.values() if unit.record)
    outputs = set(can.contract.units[name].produces)
    return any(outputs & record.inputs.keys() for record in records)


def first_runnable(can: Obstacles) -> str | None:
    due = (name for name, unit in can.verdict.units.items() if unit.state == "due")
    return next((name for name in due if not can.execute(name)), None)


def _gate(can: Obstacles, name: str) -> Step | None:
    gate, spec = can.verdict.gates[name], can.contract.gates[name]
    if gate.state == "blocked":
        spent = any(finding.code == "budget-spent" for finding in gate.findings)
        reason = f"going on after {name} {'spent its budget' if spent else 'was blocked'}"
        more = ("--budget", "1") if spec.revise and not spec.revise.budget else ()
        return _amend(reason, f"reopen `{name}`", "--reopen", name, *more)
    reworking = any(gate.objection in unit.sent_back for unit in can.verdict.units.values())
    if gate.holds or gate.waits_for or reworking:
        return None
    if gate.unsigned:
        return Step(("sign", gate.unsigned.short), f"a signer of `{name}` must sign", gate=name)
    if gate.only_awaits_a_rerun:  # nothing needs repair: the fix is a command
        argv = tuple(gate.failed_checks[0].fix.split("`")[1].split()[1:])
        return Step(argv, f"run it again, as `{name}` requires", gate=name)
    if not can.revise(name):
        return Step(("revise", name), "send the failed checks back to be repaired", gate=name)
    if not can.decide(name):
        return Step(("decide", name), f"a person must decide `{name}`", gate=name)
    if spec.kind == "challenge" and not can.challenge(name) and not can.weak_reviewer(name):
        return Step(("challenge", name), f"have `{name}` reviewed", gate=name)
    if gate.objection and gate.objection.send_back:  # a command that gives the same bytes again
        why = f"reopen `{name}`, or change what `{gate.objection.send_back.unit}` needs"
        return _amend("running it again changed nothing", why, "--reopen", name)
    if gate.failed_checks:
        return Step(("check", name), f"repair what `{name}` found, and check again", gate=name)
    return Step(("next",), _held_up(name, can.challenge(name)), gate=name)
