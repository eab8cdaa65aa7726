"""Judging one tool call of Claude Code or Codex, before it is made."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from proctor.guard.protected import Protections
from proctor.guard.shell import Use, uses

_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$", re.M)
_EDITS = re.compile(r"write|edit|delete|move", re.I)


class ToolCall(BaseModel):
    tool_name: str
    tool_input: dict[str, Any] | str = {}
    cwd: Path = Path()


def _uses(call: ToolCall) -> Iterator[Use]:
    given = {"command": call.tool_input} if isinstance(call.tool_input, str) else call.tool_input
    cwd = call.cwd.absolute() / str(given.get("workdir") or "")
    for key in ("file_path", "notebook_path", "path", "glob"):
        if isinstance(path := given.get(key), str):
            yield Use(
                "write" if _EDITS.search(call.tool_name) else "read",
                str(cwd / Path(path).expanduser()),
            )
    for key in ("command", "cmd", "patch", "input"):
        value = given.get(key) or ""
        text = shlex.join(map(str, value)) if isinstance(value, list) else str(value)
        yield from (Use("write", str(cwd / path)) for path in _PATCHED.findall(text))
        if "*** Begin Patch" not in text:
            yield from uses(text, cwd)


def objection(call: ToolCall) -> str | None:
    protections = Protections()
    for kind, what in _uses(call):
        if kind == "decide":
            return f"`{what}` is for a person. Stop, and tell the user what is waiting for them."
        if kind == "read":
            why = protections.against_reading(Path(what))
        else:
            why = protections.against_writing(Path(what), with_contents=kind == "remove")
        if why:
            return why
    return None
