"""`revise`: send a gate's failed checks back to a unit."""

from proctor.actions.rulings import ruling
from proctor.actions.session import Actor, refuse, writing
from proctor.contract.contract import known
from proctor.ledger.append import append
from proctor.ledger.events import Decided
from proctor.study.study import Study


def revise(study: Study, name: str, actor: Actor, route: str | None) -> Decided:
    with writing(study) as study:
        refuse(study.obstacles.revise(name))
        findings = study.verdict.gates[name].failed_checks
        revise = study.contract.gates[name].revise
        routes = revise.to if revise else {}
        if route:
            known(f"route of `{name}`", route, routes)
        to_blamed = (r for f in findings for r, unit in routes.items() if unit == f.unit)
        route = route or next(to_blamed, None)
        event = ruling(study, name, "revise", route, findings, by=actor.name, source="checks")
        return append(study.root, study.ledger, event)


def close_spent_budgets(study: Study, actor: Actor) -> None:
    """A last rework that still fails its checks blocks the gate for good, and not only for now."""
    if not any(
        g.budget is not None and g.history.spent >= g.budget for g in study.verdict.gates.values()
    ):
        return
    study = study.reread()
    for name, gate in study.verdict.gates.items():
        if gate.state == "blocked" and not study.obstacles.revise(name):
            revise(study.reread(), name, actor, None)
