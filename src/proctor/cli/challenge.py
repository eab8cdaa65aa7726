from pathlib import Path
from typing import Annotated

import typer

from proctor.cli.common import As, Directory, GateName, Reason, actor, current_study, prefix
from proctor.errors import UsageError
from proctor.render.terminal import Terminal


def challenge(
    context: typer.Context,
    gate: GateName,
    export: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Write the prompt, for a model that has only a web page."
        ),
    ] = None,
    reply: Annotated[
        Path | None,
        typer.Option("--import", metavar="FILE", help="Record its reply, as relayed by you."),
    ] = None,
    reviewer: Annotated[
        str | None, typer.Option(metavar="PROVIDER/MODEL", help="Who wrote the imported reply.")
    ] = None,
    reason: Reason = None,
    name: As = None,
    directory: Directory = None,
) -> None:
    """Have a gate reviewed by its model, once.

    The reviewer works on a temporary copy of the gate's inputs. Asking again is refused until they
    have changed. Exits 0 if the gate then holds, and 1 if not.

    \b
    Examples:
      proctor challenge claims
      proctor challenge claims --export prompt.md
      proctor challenge claims --import reply.md --reviewer claude/opus
    """
    from proctor.actions.challenge import challenge as review
    from proctor.actions.relay import export_prompt, import_reply
    from proctor.cli.person import PersonAtTerminal
    from proctor.cli.running import report_attempt, running
    from proctor.contract.contract import known
    from proctor.render.verdict import show_next
    from proctor.verdict.model import Step

    if bool(reply) != bool(reviewer) or (export and reply):
        raise UsageError("give either --export FILE, or --import FILE with --reviewer NAME")
    who = actor(name, terminal_for="importing a review" if reply else None)
    study = current_study()
    known("gate", gate, study.contract.gates)
    if export:
        export_prompt(study, gate, export, who)
        Terminal().line(f"Wrote {export}. It holds the gate's inputs: mind where you send them.")
        argv = ("challenge", gate, "--import", "reply.md", "--reviewer", "PROVIDER/MODEL")
        step = Step(argv, "give it to the model in a new chat, save the whole reply, and then")
        show_next(Terminal(), step, prefix(context))
    elif reply and reviewer:
        decided = import_reply(study, gate, reply, reviewer, who, PersonAtTerminal())
        report_attempt(context, study, decided)
    else:
        with running(study) as watch:
            ended = review(study, gate, who, watch, reason)
        report_attempt(context, study, ended)
