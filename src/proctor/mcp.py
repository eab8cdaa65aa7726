"""The MCP server: an agent may look, and seal its own work. It cannot decide, amend or sign."""

from collections.abc import Callable
from functools import wraps
from importlib.metadata import version
from pathlib import Path
from typing import Any, ParamSpec

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from proctor import api
from proctor.actions.calls import prompt_for
from proctor.actions.seal import seal as record
from proctor.actions.session import actor_for
from proctor.contract.contract import known
from proctor.errors import ProctorError, Refused
from proctor.files.digest import Hasher
from proctor.guard.protected import Protections
from proctor.render.as_json import trace_json, verdict_json
from proctor.study.quick import open_quickly
from proctor.study.study import Study, find_root, open_study
from proctor.study.trace import Tracer
from proctor.tracing.results import find_results

INSTRUCTIONS = """proctor checks that a study's claims rest on its evidence. Call `status`, get the
task from `next_unit`, write its outputs, `seal` it, and repair what `check` finds. When the next
command is decide, amend or sign, stop and tell the user: only a person can do that."""
P = ParamSpec("P")
Json = dict[str, Any]


def _study() -> Study:
    return open_study(find_root(Path.cwd()), Hasher())


def status() -> Json:
    """The state of every unit, artifact and gate, the findings, and the one next command."""
    return verdict_json(open_quickly(find_root(Path.cwd()), Hasher()).verdict, ["proctor"])


def check(gate: str | None = None) -> Json:
    """Rehash and recompute everything: the whole study, or one gate and what it rests on."""
    return api.check(".", gate).json


def audit(
    manuscript: str, results: list[str], aliases: dict[str, str] | None = None, strict: bool = False
) -> Json:
    """Trace every number in a Markdown or LaTeX file to result files, folders or globs."""
    protections = Protections()
    for path in (manuscript, *find_results(results, Path.cwd()).values()):
        if why := protections.against_reading(Path(path).absolute()):
            raise Refused(why)
    return api.audit(manuscript, results, aliases=aliases, strict=strict).json


def trace(target: str) -> Json:
    """Follow a claim id, FILE:LINE, artifact or trial down to its rows, run and approvals."""
    study = _study()
    return trace_json(Tracer(study).trace(target), study.brief)


def next_unit(unit: str | None = None) -> Json:
    """The brief of the unit that is due, or of a named one: task, inputs, outputs and repairs."""
    study = _study()
    step = verdict_json(study.verdict, ["proctor"])["next"]
    if not (name := unit or study.verdict.next.unit):
        return {"unit": None, "next": step}
    spec, artifacts = (
        study.contract.units[known("unit", name, study.contract.units)],
        study.contract.artifacts,
    )
    return {
        "unit": name,
        "state": study.verdict.units[name].state,
        "sealable": not spec.command,
        "brief": None if spec.command else prompt_for(study, name, by_hand=True),
        "inputs": {need: artifacts[need].selection.patterns for need in spec.needs},
        "outputs": {output: artifacts[output].selection.patterns for output in spec.produces},
        "next": step,
    }


def seal(unit: str, reason: str | None = None) -> Json:
    """Validate a unit's outputs and record them. Sealing a unit again needs a reason."""
    who, study = actor_for(None, at_terminal=False), _study()
    reason = (reason or "").strip() or None
    event = record(study, known("unit", unit, study.contract.units), who, reason)
    return {"event": event.id, **verdict_json(study.reread().verdict, ["proctor"])}


def _explaining(tool: Callable[P, Json]) -> Callable[P, Json]:
    @wraps(tool)
    def explained(*arguments: P.args, **options: P.kwargs) -> Json:
        try:
            return tool(*arguments, **options)
        except ProctorError as error:
            found = (f"{f.place}: {f.message}. {f.fix}" for f in error.findings)
            raise ToolError("\n".join([f"{error.message}. {error.fix}", *found])) from None

    return explained


def serve() -> None:
    server = MCPServer("proctor", instructions=INSTRUCTIONS, version=version("proctor"))
    tools: tuple[Callable[..., Json], ...] = (status, check, audit, trace, next_unit, seal)
    for tool in tools:
        hints = ToolAnnotations(
            read_only_hint=tool is not seal, destructive_hint=False, open_world_hint=False
        )
        server.add_tool(_explaining(tool), annotations=hints)
    server.run()
