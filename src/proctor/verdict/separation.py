"""How far a reviewer stands from those who made what it reviews."""

from collections.abc import Mapping

from proctor.contract.contract import Contract
from proctor.contract.gates import LEVELS, Gate, Level
from proctor.contract.graph import STUDY
from proctor.contract.staff import Agent
from proctor.ledger.events import Producer
from proctor.verdict.model import UnitVerdict

UNKNOWN, NOBODY = Producer(kind="unknown"), "an unknown producer"


def as_producer(agent: Agent) -> Producer:
    return Producer(kind="model", provider=agent.provider, model=agent.model)


def weaker(level: Level, than: Level | None) -> bool:
    return than is not None and LEVELS.index(level) < LEVELS.index(than)


def _names(producer: Producer) -> list[set[str]]:
    """The model that was asked for, and those that were served."""
    groups = ([producer.model] if producer.model else [], producer.served)
    return [{name.lower() for name in names} for names in groups if names]


def _same_model(one: Producer, other: Producer) -> bool:
    """Sharing a small helper model is not enough, but an alias of the same model is."""
    return any(a <= b or b <= a for a in _names(one) for b in _names(other))


def between(producer: Producer, reviewer: Producer) -> Level:
    if producer.kind in ("person", "command"):
        return "provider"
    if producer.kind == "unknown" or _same_model(producer, reviewer):
        return "context"
    if (producer.provider or "").lower() != (reviewer.provider or "").lower():
        return "provider"
    return "model" if _names(producer) and _names(reviewer) else "context"


def separation(
    contract: Contract,
    units: Mapping[str, UnitVerdict],
    gate: str,
    inputs: Mapping[str, str],
    reviewer: Producer,
) -> tuple[Level, str]:
    """The weakest separation over the gate's inputs, and what makes it so.

    The brief is left out: it is the question, and not the work under review.
    """
    found: list[tuple[Level, str]] = [("provider", "")]
    for name in contract.gates[gate].inputs:
        unit = units.get(contract.producer.get(name, ""))
        record = unit.record if unit else None
        producers = record.producers if record else ()
        if not record or record.digests.get(name) != inputs.get(name):
            producers = (*producers, UNKNOWN)  # a live artifact, edited since its record
        found += [_made(name, "was", by, reviewer) for by in producers if name != STUDY]
    return _weakest(found)


def expected_separation(
    contract: Contract, units: Mapping[str, UnitVerdict], gate: str, reviewer: Producer
) -> tuple[Level, str]:
    """What it will be once the units that are not done have been done as assigned."""
    found: list[tuple[Level, str]] = [("provider", "")]
    for name in contract.gates[gate].inputs:
        if name == STUDY or not (maker := contract.producer.get(name)):
            continue
        unit, agent = units.get(maker), contract.staff.agents.get(contract.units[maker].role or "")
        if unit and unit.record and unit.state == "done":
            found += [_made(name, "was", by, reviewer) for by in unit.record.producers]
        elif agent:
            found.append(_made(name, "will be", as_producer(agent), reviewer))
    return _weakest(found)


def _made(artifact: str, tense: str, producer: Producer, reviewer: Producer) -> tuple[Level, str]:
    who = NOBODY if producer.kind == "unknown" else producer
    return between(producer, reviewer), f"`{artifact}` {tense} made by {who}"


def _weakest(found: list[tuple[Level, str]]) -> tuple[Level, str]:
    return min(found, key=lambda pair: LEVELS.index(pair[0]))


def too_weak(gate: Gate, reviewer: Producer, level: Level, why: str) -> str | None:
    """Why a pass would not count, if it would not."""
    if not weaker(level, gate.separation.required):
        return None
    return (
        f"a pass from {reviewer} will not count: its separation is `{level}`, as {why}, "
        f"and `{gate.separation.required}` is required"
    )
