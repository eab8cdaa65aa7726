"""The workflow as a diagram: laid out for SVG, or as Mermaid text."""

import re
from dataclasses import dataclass

from proctor.contract.contract import Contract, Node
from proctor.render.verdict import LOOKS, gate_detail, unit_row
from proctor.verdict.model import Verdict

TONES = {"green": "good", "yellow": "open", "red": "bad", "dim": "later"}


@dataclass(frozen=True)
class Box:
    kind: str
    name: str
    state: str
    detail: str
    row: int


@dataclass(frozen=True)
class Return:
    """A gate's revise routes."""

    row: int
    routes: dict[int, list[str]]
    """By the row of the unit that they lead to."""
    spent: int
    budget: int


@dataclass(frozen=True)
class Diagram:
    boxes: list[Box]
    edges: list[tuple[int, int]]
    """From row to row, without those that a longer way implies."""
    returns: list[Return]


def diagram(verdict: Verdict, contract: Contract) -> Diagram:
    rows = {node: row for row, node in enumerate(contract.order)}
    boxes, edges, returns = [], [], []
    for node, row in rows.items():
        parents = dict.fromkeys(contract.parents(node))
        implied = {
            Node(kind, name)
            for parent in parents
            for kind in {other.kind for other in parents}
            for name in contract.upstream(parent, kind)
        }
        edges += [(rows[parent], row) for parent in parents if parent not in implied]
        if node.kind == "unit":
            boxes.append(Box(*node, *unit_row(verdict.units[node.id], verdict, contract), row))
            continue
        gate, spec = verdict.gates[node.id], contract.gates[node.id]
        boxes.append(Box(*node, gate.state, gate_detail(gate, verdict, contract), row))
        if spec.revise and gate.budget is not None:
            routes: dict[int, list[str]] = {}
            for route, unit in spec.revise.to.items():
                routes.setdefault(rows[Node("unit", unit)], []).append(route)
            returns.append(Return(row, routes, min(gate.history.spent, gate.budget), gate.budget))
    return Diagram(boxes, edges, returns)


def lanes(spans: list[tuple[int, int]]) -> list[int]:
    """A lane, from 1, for each span of rows, so that no two that meet share one."""
    chosen: dict[int, int] = {}
    for index, (top, bottom) in sorted(enumerate(spans), key=lambda s: s[1][1] - s[1][0]):
        taken = {n for i, n in chosen.items() if spans[i][0] <= bottom and top <= spans[i][1]}
        chosen[index] = min(set(range(1, len(taken) + 2)) - taken)
    return [chosen[index] for index in range(len(spans))]


def mermaid(drawn: Diagram) -> str:
    def text(words: str) -> str:
        return '"' + re.sub(r"[^\w .,:-]", lambda mark: f"#{ord(mark[0])};", words) + '"'

    lines = ["flowchart TD"]
    for box in drawn.boxes:
        label = text(f"{box.name}: {box.state}")
        shape = f"{{{{{label}}}}}" if box.kind == "gate" else f"[{label}]"
        lines.append(f"  n{box.row}{shape}:::{TONES[LOOKS[box.state][1]]}")
    lines += [f"  n{start} --> n{end}" for start, end in drawn.edges]
    for back in drawn.returns:
        for row, routes in back.routes.items():
            label = text(f"{', '.join(routes)}: {back.spent} of {back.budget} reworks")
            lines.append(f"  n{back.row} -.->|{label}| n{row}")
    fills = {"good": "#dcf3e3", "open": "#fdf0cf", "bad": "#fde0de", "later": "#eeeeee"}
    lines += [f"  classDef {tone} fill:{fill},color:#111" for tone, fill in fills.items()]
    return "\n".join(lines)
