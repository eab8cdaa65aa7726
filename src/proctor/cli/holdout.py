from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from proctor.cli.common import As, Directory, Format, FormatOption, actor, current_study
from proctor.cli.output import Output
from proctor.cli.trial import TrialId, print_json
from proctor.errors import UsageError
from proctor.render.terminal import Terminal

if TYPE_CHECKING:
    from proctor.study.study import Study

app = typer.Typer(
    name="holdout", help="Lock data away for one last test of the best trial.", no_args_is_help=True
)


def _show(study: "Study", output: Format) -> str | None:
    from proctor.render.trials import holdout_json, show_holdout

    if output is Format.json:
        print_json(study, holdout_json(study.verdict.standing))
    else:
        show_holdout(Terminal(), study.verdict.standing)
    return study.verdict.standing.holdout_state


@app.command()
def protect(
    path: Annotated[str, typer.Argument(metavar="PATH", help="From the study's folder.")],
    replaces: Annotated[
        str | None, typer.Option(metavar="PATH", help="The input whose place it takes in the look.")
    ] = None,
    name: As = None,
    directory: Directory = None,
) -> None:
    """Hash a file or folder, make it unreadable, and keep it from git and every workspace.

    \b
    Examples:
      proctor holdout protect data/2025.csv --replaces data/2024.csv
    """
    from proctor.actions import holdout as action

    who, study = actor(name), current_study()
    action.protect(study, path, replaces, who)
    _show(study.reread(), Format.text)


@app.command("open")
def open_(
    context: typer.Context,
    trial: TrialId,
    output: FormatOption = Format.text,
    name: As = None,
    directory: Directory = None,
) -> None:
    """Give the best trial its one look. Any failure spends it.

    The command runs again, and finds the holdout at $PROCTOR_HOLDOUT. Exits 0 if its criterion
    holds there and p is within alpha, and 1 if not.
    """
    from proctor.actions.holdout import open_holdout
    from proctor.cli.running import report_rejection, running
    from proctor.ledger.events import Rejected

    with Output("holdout", output).errors_too():
        who, study = actor(name), current_study()
        with running(study) as watch:
            ended = open_holdout(study, trial, who, watch)
    if isinstance(ended, Rejected) and output is Format.text:
        report_rejection(context, ended, "The look is spent.")
    raise typer.Exit(_show(study.reread(), output) != "passed")


@app.command()
def status(output: FormatOption = Format.text, directory: Directory = None) -> None:
    """Show the holdout. One found readable or changed is recorded as spoiled, with exit 1."""
    from proctor.actions.session import writing

    with Output("holdout", output).errors_too():
        study = current_study()
    if study.verdict.standing.found_spoiled:
        with suppress(UsageError, OSError), writing(study):  # a read-only copy can only say so
            pass
    raise typer.Exit(_show(study, output) == "spoiled")
