"""The call that a unit or a review would make, and whether a limit or its past forbids it."""

from collections.abc import Iterator, Mapping

from proctor.contract.contract import Contract
from proctor.contract.gates import Limits
from proctor.errors import NotYet
from proctor.files.secrets import mask
from proctor.history.failures import REPEATS, repeated
from proctor.history.history import History
from proctor.history.spend import Spend, Spending, dollars
from proctor.ledger.events import Producer, Started
from proctor.verdict.separation import as_producer


class Halted(NotYet):
    """The call could be made, and should not be."""


def unit_start(contract: Contract, name: str, inputs: Mapping[str, str]) -> Started:
    """Raises UsageError where the provider files do not say how."""
    unit, staff = contract.units[name], contract.staff
    agent = staff.agent(unit.role, ("write", *unit.requires)) if unit.role else None
    if (launcher := unit.launcher) is None:
        launcher = agent.spec.launcher if agent else staff.known.launcher if unit.run else ()
    return Started(
        by="",
        unit=name,
        argv=agent.argv("write") if agent else unit.command or (),
        launcher=launcher,
        inputs=dict(inputs),
        producer=as_producer(agent) if agent else Producer(kind="command"),
    )


def review_start(contract: Contract, name: str, inputs: Mapping[str, str]) -> Started:
    agent = contract.staff.agent(contract.gates[name].role, ("review",))
    return Started(
        by="",
        gate=name,
        argv=agent.argv("review"),
        launcher=agent.spec.launcher,
        inputs=dict(inputs),
        producer=as_producer(agent),
    )


def masked(started: Started) -> Started:
    """As it is shown and recorded."""
    words = {key: tuple(map(mask, getattr(started, key))) for key in ("argv", "launcher")}
    return started.model_copy(update=words)


def limits_set(limits: Limits, spending: Spending) -> Iterator[tuple[str, float, Spend]]:
    """Each limit on spend, with what counts against it."""
    for span in ("study", "day"):
        for measure in ("usd", "tokens", "calls"):
            if (limit := getattr(limits, key := f"{measure}_per_{span}")) is not None:
                yield key, limit, getattr(spending, span)


def over_limit(limits: Limits, spending: Spending) -> Halted | None:
    for key, limit, spend in limits_set(limits, spending):
        measure, _, span = key.split("_")
        if (used := getattr(spend, measure) or 0) >= limit:
            shown = [dollars(n) if measure == "usd" else f"{n:,}" for n in (used, limit)]
            wait = "Wait for midnight UTC, or raise" if span == "day" else "Raise"
            return Halted(
                f"the limit `{key}` is reached: {shown[0]} of {shown[1]} used",
                f"{wait} it in gates.yaml and run `proctor amend --reason TEXT`.",
            )
    return None


def stuck(history: History, planned: Started) -> Halted | None:
    if not (last := repeated(history, masked(planned))):
        return None
    retry = f"next --execute --unit {planned.unit}" if planned.unit else f"challenge {planned.gate}"
    return Halted(
        f"{planned.subject} failed in the same way {REPEATS} times ({last.fingerprint}), and "
        "nothing changed",
        f"See `proctor log {last.short}`. Change its inputs or its provider, or say why it should "
        f"work now: `proctor {retry} --reason TEXT`.",
    )
