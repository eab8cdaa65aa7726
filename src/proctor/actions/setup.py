"""`setup`: who should play each role, given the programs that are installed."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path

from proctor.checks.registry import KnownChecks
from proctor.contract.contract import Contract
from proctor.contract.gates import LEVELS, Level
from proctor.contract.load import in_folder, load_contract
from proctor.contract.providers import Provider
from proctor.contract.staff import Agent
from proctor.errors import UsageError
from proctor.files import atomic, layout
from proctor.files.yaml_text import dump_yaml
from proctor.runner.probe import Installed
from proctor.verdict.separation import as_producer, between

Needs = dict[str, set[str]]
"""The capabilities that each role needs."""
_LOGIN_RANK = {"yes": 2, "not probed": 2, "not found": 1, "no": 0}


def packaged_workflow() -> Contract:
    """The full one, whose roles are also those of the lean one."""
    return load_contract(in_folder(layout.packaged()), KnownChecks())


def needs(*contracts: Contract) -> Needs:
    found: Needs = {}
    for contract in contracts:
        for unit in contract.units.values():
            if unit.role:
                found.setdefault(unit.role, set()).update(("write", *unit.requires))
        for gate in contract.gates.values():
            if gate.kind == "challenge":
                found.setdefault(gate.role, set()).add("review")
    return found


def level(workers: Sequence[Agent], reviewers: Sequence[Agent]) -> Level | None:
    pairs = product(map(as_producer, workers), map(as_producer, reviewers))
    return min((between(*pair) for pair in pairs), key=LEVELS.index, default=None)


def candidates(providers: Mapping[str, Provider]) -> Iterator[Agent]:
    for name, spec in providers.items():
        models = [*([] if spec.needs_model else [None]), *spec.models]
        yield from (Agent(name, spec, model) for model in models)


def propose(
    providers: Mapping[str, Provider], here: Mapping[str, Installed], roles: Needs
) -> dict[str, Agent]:
    """One agent works and one reviews. Logins count first, then separation.

    A model is named only where separation needs it: a program's own default is sure to exist.
    """
    agents = list(candidates({name: spec for name, spec in providers.items() if here[name].path}))

    def assignment(worker: Agent | None, reviewer: Agent | None) -> dict[str, Agent]:
        picks = {role: reviewer if "review" in wanted else worker for role, wanted in roles.items()}
        return {role: a for role, a in picks.items() if a and not a.lacks(roles[role])}

    def merit(pair: tuple[Agent | None, ...]) -> tuple[int, ...]:
        chosen, (worker, reviewer) = assignment(*pair), pair
        apart = level([worker], [reviewer]) if worker and reviewer else None
        return (
            len(chosen),
            sum(_LOGIN_RANK[here[agent.provider].login] for agent in chosen.values()),
            LEVELS.index(apart) if apart else -1,
            -sum(bool(agent and agent.model) for agent in pair),
        )

    return assignment(*max(product([*agents, None], repeat=2), key=merit))


def save(path: Path, agents: Mapping[str, Agent]) -> Path | None:
    """Gives the place where a different earlier assignment was kept."""
    if not agents:
        raise UsageError("no role has a provider, so nothing was written")
    keys = ("provider", "model", "effort")
    roles = {r: {k: getattr(a, k) for k in keys if getattr(a, k)} for r, a in agents.items()}
    data = dump_yaml({"format": 1, "roles": roles}).encode()
    kept = None
    if path.is_file() and path.read_bytes() != data:
        atomic.write_bytes(kept := path.with_name(f"{path.name}.old"), path.read_bytes())
    path.parent.mkdir(parents=True, exist_ok=True)
    atomic.write_bytes(path, data)
    return kept
