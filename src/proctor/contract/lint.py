"""What can be found wrong with the rules before any work exists."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import combinations

from proctor.contract.base import problem
from proctor.contract.contract import Contract
from proctor.contract.graph import BRIEF_ARTIFACT, BRIEF_UNIT, STUDY, Artifact
from proctor.files.layout import GATES, GRAPH, STATE
from proctor.files.pointer import Location
from proctor.files.ssh import fingerprint
from proctor.files.walk import leaves_folder
from proctor.findings import Finding, nearest

Problem = tuple[Location, str, str, str]
"""Place, code, message and fix."""


def lint(contract: Contract) -> list[Finding]:
    def findings(*problems: Iterable[Problem]) -> list[Finding]:
        return [
            problem(
                contract.documents[GRAPH if place[0] in ("artifacts", "units") else GATES],
                place,
                *rest,
            )
            for group in problems
            for place, *rest in group
        ]

    return (
        findings(_names(contract), _signers(contract))
        or findings(_producers(contract), _paths(contract), _cycles(contract), _routes(contract))
        or [replace(finding, severity="warning") for finding in findings(_unread(contract))]
    )


def _signers(contract: Contract) -> Iterator[Problem]:
    owners: dict[str, str] = {}
    for name, keys in contract.signers.items():
        for owner in {owners.setdefault(fingerprint(key), name) for key in keys} - {name}:
            message = f"{name} and {owner} have the same key, so one person could sign for both"
            yield ("signers", name), "invalid-value", message, "Give each their own key."
    for name, gate in contract.gates.items():
        if gate.signatures_needed > (able := len(set(gate.signers or contract.signers))):
            message = f"`{name}` needs {gate.signatures_needed} signatures, and {able} can sign"
            fix = "List each person's public key under `signers:`, at the top of gates.yaml."
            yield ("gates", name, "signatures"), "invalid-value", message, fix


def _names(contract: Contract) -> Iterator[Problem]:
    def known(
        place: Location, kind: str, names: Iterable[str], valid: Iterable[str]
    ) -> Iterator[Problem]:
        for name in names:
            if name not in valid:
                yield place, "unknown-name", f"no {kind} is named `{name}`", nearest(name, valid)

    reserved: Mapping[str, bool] = {
        "artifacts": contract.artifacts[STUDY] is not BRIEF_ARTIFACT,
        "units": contract.units[STUDY] is not BRIEF_UNIT,
    }
    for section in filter(reserved.get, reserved):
        fix = "Remove it: any unit or gate can read `study` without its being declared."
        yield (section, STUDY), "invalid-value", "the name `study` is kept for the brief", fix
    for name, unit in contract.units.items():
        yield from known(("units", name, "needs"), "artifact", unit.needs, contract.artifacts)
        yield from known(("units", name, "produces"), "artifact", unit.produces, contract.artifacts)
        yield from known(("units", name, "after"), "gate", unit.after, contract.gates)
    for name, gate in contract.gates.items():
        yield from known(("gates", name, "inputs"), "artifact", gate.inputs, contract.artifacts)
        yield from known(("gates", name, "after"), "gate", gate.after, contract.gates)
        yield from known(("gates", name, "signers"), "signer", gate.signers, contract.signers)
        yield from known(
            ("gates", name, "freezes"), "input of this gate", gate.freezes, gate.inputs
        )
        for index, call in enumerate(contract.checks[name]):
            place = ("gates", name, "checks", index)
            yield from known(place, "artifact", call.options.artifacts(), contract.artifacts)
        for route, target in gate.revise.to.items() if gate.revise else ():
            yield from known(
                ("gates", name, "revise", "to", route), "unit", [target], contract.units
            )


def _producers(contract: Contract) -> Iterator[Problem]:
    first: dict[str, str] = {}
    for name, unit in contract.units.items():
        place = ("units", name, "produces")
        for output in unit.produces:
            artifact = contract.artifacts[output]
            if first.setdefault(output, name) != name:
                message = f"`{output}` has two producers: `{first[output]}` and `{name}`"
                yield place, "two-producers", message, "Give each unit an artifact of its own."
            if unit.command and artifact.live:
                message = f"`{output}` is live, so anyone could write what `{name}` must compute"
                yield place, "invalid-value", message, "Remove `live: true`."
            if unit.kind != "hand" and any(map(leaves_folder, artifact.selection.patterns)):
                message = f"`{name}` works in a workspace, and cannot write outside the study"
                yield place, "path-escapes", message, f"Give `{output}` a path inside the study."
        yield from _built_in(contract, name)
    readers = [(("units", name, "needs"), unit.needs) for name, unit in contract.units.items()]
    readers += [(("gates", n, "inputs"), tuple(contract.reads(n))) for n in contract.gates]
    for place, names in readers:
        for name in names:
            if name not in first and not contract.artifacts[name].live:
                fix = f"Add a unit with `produces: [{name}]`. That alone makes a by-hand unit."
                yield place, "no-producer", f"nothing produces `{name}`", fix


def _built_in(contract: Contract, name: str) -> Iterator[Problem]:
    unit, place = contract.units[name], ("units", name, "use")
    patterns = contract.artifacts[unit.produces[0]].selection.patterns
    if unit.use and (len(patterns) != 1 or not re.fullmatch(r"[^*?[]+\.json", patterns[0])):
        yield place, "invalid-value", f"`{name}` writes one JSON file", "End its path in .json."
    if unit.use and (options := unit.use.reproduce):
        rerun = contract.units.get(contract.producer.get(options.results, ""))
        if not rerun or not rerun.run or not set(options.without) <= set(rerun.needs):
            fix = "`results` must come from a `run` unit, and `without` be among that unit's needs."
            yield place, "invalid-value", f"`{name}` has nothing to run again", fix


def _examples(artifact: Artifact) -> list[str]:
    """For each pattern, a path that it matches."""
    plain = (re.sub(r"\[(.)[^]]*\]", r"\1", path) for path in artifact.selection.patterns)
    named = (re.sub(r"\*+|\?", "x", path.replace("**/", "")) for path in plain)
    return [path + "x" * path.endswith("/") for path in named]


def _paths(contract: Contract) -> Iterator[Problem]:
    for name, artifact in contract.artifacts.items():
        place = ("artifacts", name, "path")
        for path in artifact.selection.patterns:
            if leaves_folder(path) and not artifact.external:
                fix = "Move it into the study, or say `external: true`."
                yield place, "path-escapes", f"the path {path} leaves the study", fix
            if STATE in path.split("/"):
                yield (
                    place,
                    "overlapping-paths",
                    f"{STATE}/ is proctor's own",
                    "Choose another path.",
                )
        if rules := next(
            (file for file in contract.files if artifact.selection.covers(file)), None
        ):
            message = f"the path of `{name}` overlaps the rules file {rules}"
            yield place, "overlapping-paths", message, "Narrow the path, or use `ignore:`."
    examples = {name: _examples(artifact) for name, artifact in contract.artifacts.items()}
    for (one, first), (other, second) in combinations(contract.artifacts.items(), 2):
        for path in (*examples[one], *examples[other]):
            if first.selection.covers(path) and second.selection.covers(path):
                message = (
                    f"the paths of `{one}` ({first.where}) and `{other}` ({second.where}) overlap"
                )
                fix = "A file belongs to one artifact: narrow a path, or use `ignore:`."
                yield ("artifacts", other, "path"), "overlapping-paths", message, fix
                break


def _cycles(contract: Contract) -> Iterator[Problem]:
    try:
        TopologicalSorter({node: contract.parents(node) for node in contract.nodes}).prepare()
    except CycleError as error:
        cycle = error.args[1]
        message = "a cycle: " + " -> ".join(f"{node.kind} {node.id}" for node in cycle)
        fix = "Remove one of these `needs`, `inputs` or `after`. Use `revise` to loop back."
        yield (f"{cycle[0].kind}s", cycle[0].id), "cycle", message, fix


def _routes(contract: Contract) -> Iterator[Problem]:
    for name, gate in contract.gates.items():
        feeding = contract.feeding(name)
        for route, unit in gate.revise.to.items() if gate.revise else ():
            if unit not in feeding:
                message = f"the route `{route}` does not lead back: `{unit}` does not feed `{name}`"
                yield (
                    ("gates", name, "revise", "to", route),
                    "dead-route",
                    message,
                    nearest("", feeding),
                )


def _unread(contract: Contract) -> Iterator[Problem]:
    read = {name for unit in contract.units.values() for name in unit.needs}
    read.update(name for gate in contract.gates for name in contract.reads(gate))
    for name in contract.artifacts:
        if name not in read and name != STUDY:
            fix = "Add it to a unit's `needs` or a gate's `inputs`, or remove it."
            yield ("artifacts", name), "no-reader", f"no unit or gate reads `{name}`", fix
