from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from proctor.cli.common import (
    As,
    Directory,
    Format,
    FormatOption,
    Reason,
    actor,
    current_study,
    not_blank,
    prefix,
)
from proctor.cli.output import Output
from proctor.errors import UsageError
from proctor.findings import counted, errors
from proctor.render.terminal import Terminal

if TYPE_CHECKING:
    from proctor.study.study import Study

app = typer.Typer(
    name="trial", help="Explore, with every attempt registered and counted.", no_args_is_help=True
)
TrialId = Annotated[str, typer.Argument(metavar="ID")]


def print_json(study: "Study", body: dict[str, Any]) -> None:
    from proctor.render.as_json import dumps

    findings = [asdict(finding) for finding in study.verdict.standing.findings]
    typer.echo(dumps({"format": 1, **body, "findings": findings}))


def _searching(output: Format = Format.text) -> "Study":
    from proctor.actions.session import refuse

    with Output("trial", output).errors_too():
        study = current_study()
        refuse(study.search_obstacles.reading())
    return study


@app.command()
def setup(
    score: Annotated[
        str,
        typer.Option(
            metavar="COLUMN", help="In scores.csv: a gain over the baseline.", callback=not_blank
        ),
    ],
    cases: Annotated[
        Literal["ordered", "independent"],
        typer.Option(case_sensitive=False, help="Rows in time order, or seeds and test items."),
    ],
    alpha: Annotated[
        float, typer.Option(metavar="P", help="The error rate of the whole search.")
    ] = 0.05,
    budget: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=10**9, help="The most trials. Each gets alpha/N."),
    ] = None,
    rule: Annotated[
        Literal["spending", "lond"],
        typer.Option(case_sensitive=False, help="How alpha is shared out."),
    ] = "spending",
    best_by: Annotated[
        str | None, typer.Option(metavar="METRIC", help="Picks the best. Default: the lower bound.")
    ] = None,
    minimize: Annotated[
        bool, typer.Option("--minimize", help="With --best-by: lower is better.")
    ] = False,
    scenario: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Criteria must hold under it too. Repeatable."),
    ] = None,
    timeout: Annotated[
        str | None, typer.Option("--time-limit", metavar="TIME", help="For each run, such as 30m.")
    ] = None,
    name: As = None,
    directory: Directory = None,
) -> None:
    """Set the terms of the search. The first trial fixes them.

    \b
    Examples:
      proctor trial setup --score gain --cases independent --budget 50
    """
    from proctor.actions.search import set_up
    from proctor.contract.base import seconds
    from proctor.ledger.events import Plan
    from proctor.render.trials import describe_plan

    if not 0 < alpha <= 0.5:
        raise UsageError("--alpha must be above 0 and at most 0.5", "For 5%, write 0.05.")
    if minimize and not best_by:
        raise UsageError("--minimize goes with --best-by")
    try:
        limit = seconds(f"{timeout}s" if timeout.isdecimal() else timeout) if timeout else None
    except ValueError as error:
        raise UsageError(f"--time-limit: {error}") from None
    names = (part.strip() for typed in scenario or () for part in typed.split(","))
    plan = Plan(
        score=score,
        cases=cases,
        alpha=alpha,
        rule=rule,
        budget=budget,
        best_by=best_by,
        minimize=minimize,
        scenarios=tuple(dict.fromkeys(filter(None, names))),
        timeout=limit,
    )
    who, out = actor(name), Terminal()
    set_up(current_study(), plan, who)
    out.line(f"The search tests {describe_plan(plan)}.")
    if not budget:
        out.line("With no budget, trial t gets alpha/(t(t+1)), which soon gets very small.")
    out.line(f"A trial's command writes metrics.json, and scores.csv with the column `{score}`.")


@app.command()
def register(
    context: typer.Context,
    trial: TrialId,
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...")],
    criterion: Annotated[
        str, typer.Option(metavar="TEXT", help="Over metrics.json. It must hold to pass.")
    ],
    expect: Annotated[
        str, typer.Option(metavar="TEXT|FILE", help="What you expect to see.", callback=not_blank)
    ],
    parent: Annotated[
        str | None, typer.Option(metavar="ID", help="The trial that it builds on.")
    ] = None,
    needs: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="A file or folder that it reads. Repeatable."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only say how often noise would pass, and the power.")
    ] = False,
    n: Annotated[
        int | None,
        typer.Option("--n", metavar="N", min=1, max=10**9, help="With --dry-run: the cases."),
    ] = None,
    effect: Annotated[
        float | None,
        typer.Option(
            metavar="SD", min=0.001, max=100, help="With --dry-run: the effect to plan for."
        ),
    ] = None,
    output: FormatOption = Format.text,
    name: As = None,
    directory: Directory = None,
) -> None:
    """Fix a trial's criterion, expectation and command.

    Paths are from the study's folder. A file that the command names needs no --needs.

    \b
    Examples:
      proctor trial register wide --criterion "gain > 0 & n >= 30" \\
        --expect "a gain near 0.1" --needs data -- python3 fit.py --width 512
    """
    from proctor.actions import search as action
    from proctor.render.trials import show_forecast, trial_json
    from proctor.render.verdict import show_next
    from proctor.study.trials import scores_of
    from proctor.trials.criteria import parse_criterion
    from proctor.verdict.model import Step

    if (n or effect) and not dry_run:
        raise UsageError("--n and --effect go with --dry-run")
    who, study, out = actor(name), _searching(output), Terminal()
    event = action.draft(study, trial, criterion, expect, parent, needs or [], command, who)
    if dry_run:
        from proctor.trials.forecast import forecast

        search = study.history.search
        basis = search.trials.get(parent or "")
        scores = scores_of(study.evidence, basis) if basis else []
        found = forecast(search, parse_criterion(criterion), basis, scores, n, effect)
        if output is Format.json:
            print_json(study, asdict(found) | {"trials": search.count})
        else:
            show_forecast(out, found)
        return
    action.register(study, event)
    if output is Format.json:
        standing = study.verdict.standing
        print_json(study, trial_json(standing, standing.search.trials[event.trial]))
        return
    out.line(f"Registered `{event.trial}`. Its criterion, expectation and command are fixed.")
    for need, digest in event.needs.items():
        out.line(
            f"needs {need.removeprefix('./')}{'' if digest else ', which is not here yet'}",
            indent=2,
        )
    why = f"run it; a discovery takes a p within {study.history.search.next_level:.3g}"
    show_next(out, Step(("trial", "run", event.trial), why), prefix(context))


def _show(study: "Study", name: str, output: Format, *, brief: bool) -> None:
    from proctor.render.trials import show_trial, trial_json
    from proctor.verdict.search_obstacles import find_trial

    standing = study.verdict.standing
    with Output("trial", output).errors_too():
        trial = find_trial(standing.search, name)
    if output is Format.json:
        print_json(study, trial_json(standing, trial))
    else:
        show_trial(Terminal(), standing, trial, brief=brief)


@app.command()
def run(
    context: typer.Context,
    trial: TrialId,
    output: FormatOption = Format.text,
    name: As = None,
    directory: Directory = None,
) -> None:
    """Run a trial in a fresh workspace, then judge and test it.

    Exits 0 if its criterion holds, and 1 if not. Every attempt counts. A crash can be run again;
    a result is final.
    """
    from proctor.actions.trial import run_trial
    from proctor.cli.running import report_rejection, running
    from proctor.ledger.events import Rejected

    who, study = actor(name), _searching(output)
    with running(study) as watch:
        ended = run_trial(study, trial, who, watch)
    study = study.reread()
    if isinstance(ended, Rejected) and output is Format.text:
        report_rejection(
            context, ended, f"It counts: {counted(study.history.search.count, 'trial')} so far."
        )
    _show(study, trial, output, brief=True)
    raise typer.Exit(study.history.search.trials[trial].verdict != "pass")


@app.command()
def explore(
    count: Annotated[int, typer.Option(metavar="N", min=1, max=10**9, help="How many.")],
    what: Annotated[str, typer.Option(metavar="TEXT", help="What they were.", callback=not_blank)],
    name: As = None,
    directory: Directory = None,
) -> None:
    """Count analyses that were made outside proctor."""
    from proctor.actions import search as action

    who, study = actor(name), _searching()
    action.explore(study, count, what, who)
    search = study.reread().history.search
    Terminal().line(
        f"{counted(search.count, 'trial')} so far. The next one's level is {search.next_level:.3g}."
    )


@app.command()
def show(trial: TrialId, output: FormatOption = Format.text, directory: Directory = None) -> None:
    """Show one trial. Exits 1 if its files are not as recorded."""
    study = _searching(output)
    _show(study, trial, output, brief=False)
    raise typer.Exit(bool(errors(study.verdict.standing.about(trial))))


@app.command("list")
def list_(output: FormatOption = Format.text, directory: Directory = None) -> None:
    """Show the tree of trials, with the false-discovery table."""
    from proctor.render.trials import adjusted, search_json, show_tree, tree, trial_json

    study = _searching(output)
    standing = study.verdict.standing
    if output is Format.json:
        corrected = adjusted(standing.search)
        rows = [
            trial_json(standing, trial) | {"depth": depth, "p_adjusted": corrected.get(trial.id)}
            for depth, trial in tree(standing.search)
        ]
        print_json(study, (search_json(standing) or {}) | {"tree": rows})
    else:
        show_tree(Terminal(), standing)


@app.command()
def review(
    context: typer.Context,
    trial: TrialId,
    in_person: Annotated[
        bool, typer.Option("--in-person", help="Review it yourself, at a terminal.")
    ] = False,
    name: As = None,
    directory: Directory = None,
) -> None:
    """Have the reviewer compare expected with actual, once.

    Each discrepancy becomes a suggested trial. Exits 0 if the reviewer believes the result.
    """
    from proctor.actions.trial_review import review_in_person, review_trial
    from proctor.cli.person import PersonAtTerminal
    from proctor.cli.running import report_rejection, running
    from proctor.ledger.events import Rejected

    who, study = actor(name, terminal_for="a review in person" if in_person else None), _searching()
    with running(study) as watch:
        ended = (
            review_in_person(study, trial, who, PersonAtTerminal())
            if in_person
            else review_trial(study, trial, who, watch)
        )
    if isinstance(ended, Rejected):
        report_rejection(context, ended, "The trial has no review yet.")
    _show(study.reread(), trial, Format.text, brief=True)
    raise typer.Exit(ended.outcome != "pass")


@app.command("next")
def next_(
    context: typer.Context, output: FormatOption = Format.text, directory: Directory = None
) -> None:
    """Say what to debug, improve or start afresh, and why."""
    import shlex

    from proctor.render.trials import show_advice
    from proctor.trials.advice import advise

    study = _searching(output)
    advice, start = advise(study.verdict.standing), prefix(context)
    if output is Format.json:
        options = [asdict(one) | {"command": shlex.join((*start, *one.argv))} for one in advice]
        first = next(iter(options), {"action": None})
        print_json(study, first | {"options": options, "trials": study.history.search.count})
    else:
        show_advice(Terminal(), advice, start)


@app.command()
def best(output: FormatOption = Format.text, name: As = None, directory: Directory = None) -> None:
    """Grant the title, once, to the best eligible trial, and freeze its code.

    A trial is eligible if it passed, is a discovery, holds up for today's count and passed its
    review. With none it says what is missing, and exits 1. Later calls show the same title.
    """
    from proctor.actions.search import grant_title
    from proctor.render.trials import show_field, show_trial, trial_json
    from proctor.study.trials import field_around

    study = _searching(output)
    if not study.history.search.best:
        with Output("trial", output).errors_too():
            grant_title(study, actor(name))
        study = study.reread()
    standing, trial = study.verdict.standing, study.history.search.best
    assert trial
    field = field_around(study.evidence, trial)
    if output is Format.json:
        print_json(study, trial_json(standing, trial) | (asdict(field) if field else {}))
    else:
        show_trial(Terminal(), standing, trial)
        if field:
            show_field(Terminal(), field)
    raise typer.Exit(not standing.ceiling(trial).allows("comparative"))


@app.command()
def restore(trial: TrialId, directory: Directory = None) -> None:
    """Bring back a trial's results, and its code as it ran.

    Whatever is in the way goes to .proctor/displaced/.
    """
    from proctor.actions.restore import restore_trial
    from proctor.cli.restore import show_restored
    from proctor.verdict.search_obstacles import find_trial

    actor(None)
    study = _searching()
    show_restored(restore_trial(study, find_trial(study.history.search, trial)))


@app.command()
def close(reason: Reason = None, name: As = None, directory: Directory = None) -> None:
    """End the search. The title and the holdout's look can still follow."""
    from proctor.actions import search as action
    from proctor.study.trials import describe_search

    if not reason:
        raise UsageError("closing a search needs a reason", "Add --reason TEXT.")
    who, study = actor(name), _searching()
    action.close(study, reason, who)
    Terminal().line(describe_search(study.reread().history.search))
