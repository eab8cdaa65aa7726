import sys

import typer

from proctor.errors import UsageError
from proctor.render.terminal import Terminal


def hook() -> None:
    """Judge an agent's tool call, given as JSON on stdin. The plug-in runs this.

    Exits 2, saying why, for an edit to the ledger, the rules or a frozen file, a read of the
    holdout, or a command that is for a person. Exits 0 otherwise.
    """
    from pydantic import ValidationError

    from proctor.guard.hook import ToolCall, objection

    try:
        call = ToolCall.model_validate_json(sys.stdin.buffer.read())
    except ValidationError:
        raise UsageError("stdin must be JSON with `tool_name` and `tool_input`") from None
    if why := objection(call):
        Terminal(sys.stderr).line(f"proctor denies this: {why}", wrap=False)
        raise typer.Exit(2)
