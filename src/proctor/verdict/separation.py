"""How far a reviewer stands from those who made what it reviews."""

from collections.abc import Mapping

from proctor.contract.contract import Contract
from proctor.contract.gates import LEVELS, Level
from proctor.contract.graph import STUDY
from proctor.contract.providers import Agent
from proctor.ledger.events import Producer
from proctor.verdict.model import UnitVerdict

UNKNOWN = Producer(kind="unknown")


def as_producer(agent: Agent) -> Producer:
    return Producer(kind="model", provider=agent.provider, model=agent.model)


def weaker(level: Level, than: Level | None) -> bool:
    return than is not None and LEVELS.index(level) < LEVELS.index(than)


def _between(producer: Producer, reviewer: Producer) -> Level:
    if producer.kind in ("person", "command"):
        return "provider"
    same_model = producer.model and producer.model.lower() == (reviewer.model or "").lower()
    if producer.kind == "unknown" or same_model:
        return "context"
    if producer.provider != reviewer.provider:
        return "provider"
    return "model" if producer.model and reviewer.model else "context"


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
        for producer in producers if name != STUDY else ():
            who = "an unknown producer" if producer.kind == "unknown" else producer
            found.append((_between(producer, reviewer), f"`{name}` was made by {who}"))
    return min(found, key=lambda pair: LEVELS.index(pair[0]))
