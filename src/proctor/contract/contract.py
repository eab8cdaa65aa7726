"""A study's rules, loaded, with the edges that follow from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from proctor.contract.gates import CheckOptions, Gate, Limits
from proctor.contract.graph import Artifact, Unit
from proctor.contract.staff import Staff
from proctor.errors import UsageError
from proctor.files.documents import Document
from proctor.files.schemas import Schema
from proctor.files.walk import Selection, leaves_folder
from proctor.findings import Finding, nearest
from proctor.manuscript.read import SUFFIXES, included_files


class Node(NamedTuple):
    """A unit or a gate. The two may share a name."""

    kind: Literal["unit", "gate"]
    id: str


class CheckCall(NamedTuple):
    name: str
    options: CheckOptions


@dataclass(frozen=True)
class Contract:
    artifacts: Mapping[str, Artifact]
    units: Mapping[str, Unit]
    gates: Mapping[str, Gate]
    limits: Limits
    signers: Mapping[str, tuple[str, ...]]
    """Each person's public keys."""
    checks: Mapping[str, list[CheckCall]]
    schemas: Mapping[str, Schema]
    roles: Mapping[str, str]
    """The prompt of each role that has one."""
    files: Mapping[str, bytes]
    """Every rules file, as it was read."""
    documents: Mapping[str, Document]
    warnings: list[Finding] = field(default_factory=list)
    staff: Staff = field(default_factory=Staff)
    withheld: tuple[str, ...] = ()
    """The paths of holdouts, which no artifact holds."""

    @cached_property
    def producer(self) -> dict[str, str]:
        return {artifact: name for name, unit in self.units.items() for artifact in unit.produces}

    def reads(self, gate: str) -> list[str]:
        """A gate's inputs, and whatever else its checks read."""
        checked = (name for call in self.checks[gate] for name in call.options.artifacts())
        return list(dict.fromkeys((*self.gates[gate].inputs, *checked)))

    def options_of(self, check: str) -> list[Any]:
        """The options of each use of a check, in any gate."""
        return [c.options for calls in self.checks.values() for c in calls if c.name == check]

    def parents(self, node: Node) -> list[Node]:
        spec = self.units[node.id] if node.kind == "unit" else self.gates[node.id]
        needs = spec.needs if isinstance(spec, Unit) else self.reads(node.id)
        units = [Node("unit", self.producer[name]) for name in needs if name in self.producer]
        return units + [Node("gate", gate) for gate in spec.after]

    @property
    def nodes(self) -> list[Node]:
        return [*(Node("unit", u) for u in self.units), *(Node("gate", g) for g in self.gates)]

    @cached_property
    def order(self) -> list[Node]:
        """Units as they were written, each gate as early as it can be judged."""
        placed: dict[Node, None] = {}
        waiting = {n: self.parents(n) for n in sorted(self.nodes, key=lambda n: n.kind != "gate")}
        while waiting:
            node = next(n for n, parents in waiting.items() if all(p in placed for p in parents))
            placed[node] = None
            del waiting[node]
        return list(placed)

    @cached_property
    def _ancestors(self) -> dict[Node, set[Node]]:
        ancestors: dict[Node, set[Node]] = {}
        for node in self.order:
            parents = self.parents(node)
            ancestors[node] = set(parents).union(*(ancestors[parent] for parent in parents))
        return ancestors

    def upstream(self, node: Node, kind: Literal["unit", "gate"]) -> list[str]:
        return [n.id for n in self.order if n.kind == kind and n in self._ancestors[node]]

    def feeding(self, gate: str) -> set[str]:
        """The units whose outputs reach the gate through `needs` alone."""
        units: set[str] = set()
        wanted = self.reads(gate)
        while wanted:
            unit = self.producer.get(wanted.pop())
            if unit and unit not in units:
                units.add(unit)
                wanted.extend(self.units[unit].needs)
        return units

    def scripter(self, unit: str) -> str | None:
        """The unit that made the script which this one's command runs."""
        spec = self.units[unit]
        scripts = (
            n
            for word in spec.run or ()
            for n in spec.needs
            if self.artifacts[n].selection.covers(word)
        )
        return self.producer.get(next(scripts, ""))

    def selection(self, artifact: str, root: Path) -> Selection:
        """A manuscript also holds the files that it includes, unless another artifact does."""
        named = self.artifacts[artifact].selection
        others = [spec.selection for name, spec in self.artifacts.items() if name != artifact]
        texts = (root / path for path in named.patterns if path.lower().endswith(SUFFIXES))
        included = (name for path in texts if path.is_file() for name in included_files(path, root))
        own = [name for name in included if not any(other.covers(name) for other in others)]
        return replace(named, also=tuple(own), withheld=self.withheld)

    def over(self, paths: Mapping[str, tuple[str, ...]]) -> "Contract":
        """With these in place of its artifacts: a trial's files are handled as any others."""
        artifacts = {
            name: Artifact(path=patterns, external=any(map(leaves_folder, patterns)))
            for name, patterns in paths.items()
        }
        return replace(self, artifacts=artifacts)

    def schema(self, artifact: str) -> Schema | None:
        return self.schemas.get(self.artifacts[artifact].schema_file or "")


def known(kind: str, name: str, names: Mapping[str, Any]) -> str:
    """A name that a user typed, or an error that offers the nearest one."""
    if name not in names:
        raise UsageError(f"no {kind} is named `{name}`", nearest(name, names))
    return name
