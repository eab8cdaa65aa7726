"""`seal`: record work that was done outside proctor."""

from proctor.actions.revise import close_spent_budgets
from proctor.actions.session import Actor, refuse, writing
from proctor.actions.store import pin_artifacts
from proctor.errors import UsageError
from proctor.ledger.append import append
from proctor.ledger.events import Pin, Producer, Recorded
from proctor.study.study import Study


def seal(study: Study, unit: str, actor: Actor, reason: str | None) -> Recorded:
    with writing(study) as study:
        refuse(study.obstacles.seal(unit))
        if (carried := carried_output(study, unit)) and not actor.at_terminal:
            message = f"the inputs of `{unit}` changed and `{carried}` did not: this is a carry"
            fix = "Redo the work, or have a person seal it at a terminal. A carry stays listed."
            raise UsageError(message, fix)
        if study.verdict.units[unit].record and not reason:
            fix = f"Say why, with `proctor seal {unit} --reason TEXT`."
            raise UsageError(
                f"`{unit}` was recorded before, so sealing it again needs a reason", fix
            )
        event = record(study, unit, actor, reason)
    close_spent_budgets(study, actor)
    return event


def carried_output(study: Study, unit: str) -> str | None:
    """An output that was recorded before, and only ever from other inputs."""
    inputs = study.verdict.units[unit].inputs
    for name in study.contract.units[unit].produces:
        digest = study.verdict.artifacts[name].digest
        made_from = [
            r.inputs for r in study.history.records.get(unit, ()) if r.digests.get(name) == digest
        ]
        if made_from and inputs not in made_from and not study.contract.artifacts[name].live:
            return name
    return None


def earlier_models(study: Study, unit: str) -> list[Producer]:
    record = study.verdict.units[unit].record
    return [
        producer for producer in (record.producers if record else ()) if producer.kind == "model"
    ]


def thawed(study: Study, outputs: dict[str, Pin]) -> dict[str, str]:
    """The outputs that freeze again as they are recorded, having used their leave for a rework."""
    frozen = study.history.frozen
    return {
        name: pin.sha256 for name, pin in outputs.items() if name in frozen and frozen[name].thawed
    }


def record(study: Study, unit: str, actor: Actor, reason: str | None = None) -> Recorded:
    """Append the record. The caller holds the lock, and has found no obstacle."""
    verdict = study.verdict.units[unit]
    outputs = pin_artifacts(study, study.contract.units[unit].produces)
    # Editing a model's work by hand does not make it any less that model's work.
    event = Recorded(
        by=actor.name,
        unit=unit,
        outputs=outputs,
        inputs=verdict.inputs,
        producers=(*earlier_models(study, unit), actor.producer),
        reason=reason,
        carry=bool(carried_output(study, unit)),
        freezes=thawed(study, outputs),
    )
    return append(study.root, study.ledger, event)
