"""Trials and the holdout, as text and as JSON."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from proctor.findings import counted, listed
from proctor.history.search import Search, Trial
from proctor.ledger import events
from proctor.ledger.events import Judgement, Measured, Plan, SearchEvent
from proctor.render.findings import show_findings
from proctor.render.terminal import Terminal
from proctor.stats.sequence import benjamini_yekutieli
from proctor.trials.advice import Advice, suggested
from proctor.trials.standing import Standing

if TYPE_CHECKING:
    from proctor.trials.field import Field
    from proctor.trials.forecast import Forecast

_STYLES = {"pass": "bold green", "passed": "bold green", "registered": "bold", "protected": "bold"}


def figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3g}"


def describe_plan(plan: Plan) -> str:
    budget = f"a budget of {plan.budget}" if plan.budget else "no budget"
    return f"`{plan.score}` over {plan.cases} cases, alpha {plan.alpha:g} by {plan.rule}, {budget}"


def describe_search_event(event: SearchEvent) -> str:
    match event:
        case events.Planned():
            return f"{event.by} set up the search: {describe_plan(event.plan)}"
        case events.Registered():
            return f"{event.by} registered the trial `{event.trial}`: {event.criterion}"
        case events.Explored():
            return f"{event.by} counted {counted(event.count, 'trial')} made outside: {event.what}"
        case events.Tried():
            verb, p = "failed" if event.judgement.unmet else "passed", event.judgement.scores.p
            return f"`{event.trial}` {verb}{' the holdout' * event.holdout}, with p = {p:.3g}"
        case events.Reviewed():
            who = f"the reviewer {event.reviewer}" if event.run else event.by
            return f"{who} said `{event.outcome}` of `{event.trial}`"
        case events.Titled():
            return f"{event.by} granted the title of best to `{event.trial}`"
        case events.Closed():
            return f"{event.by} closed the search: {event.reason}"
        case events.Protected():
            return f"{event.by} protected the holdout {event.path}"
        case events.Unsealed():
            opened = f"{event.by} opened the holdout for `{event.trial}`"
            return f"the holdout is spoiled: it {event.spoiled}" if event.spoiled else opened


def tree(search: Search) -> Iterator[tuple[int, Trial]]:
    """Each trial under its parent, with its depth."""
    lines = ([*search.lineage(trial)][::-1] for trial in search.trials.values())
    for line in sorted(lines, key=lambda line: [trial.registered.file_name for trial in line]):
        yield len(line) - 1, line[-1]


def adjusted(search: Search) -> dict[str, float]:
    """Benjamini-Yekutieli over every trial so far."""
    tested = {name: trial.p for name, trial in search.trials.items() if trial.tried}
    return dict(zip(tested, benjamini_yekutieli(list(tested.values()), search.count), strict=True))


def _judgement_json(judgement: Judgement | None) -> dict[str, Any]:
    scores = judgement.scores if judgement else Measured()
    return {
        "unmet": judgement.unmet if judgement else (),
        "metrics": judgement.metrics if judgement else {},
        **scores.model_dump(include={"n", "mean", "p", "lower_bound", "sharpe", "note"}),
    }


def trial_json(standing: Standing, trial: Trial) -> dict[str, Any]:
    search, registered, review = standing.search, trial.registered, trial.review
    return {
        "id": trial.id,
        "verdict": trial.verdict,
        "intact": trial.id not in standing.damaged,
        **_judgement_json(trial.judgement),
        "p": trial.p if trial.attempts else None,
        "level": trial.level,
        "discovery": trial.discovery,
        "deflated_sharpe": search.deflated(trial),
        "min_track_record": trial.sharpe.track_record() if trial.sharpe else None,
        "trials": search.count,
        "attempts": len(trial.attempts),
        **registered.model_dump(include={"criterion", "expectation", "parent", "argv"}),
        "review": review.outcome if review else None,
        "suggested": suggested(search, trial),
        "best": trial is search.best,
        "lacks": [] if trial is search.best else standing.lacks(trial),
        "ceiling": asdict(standing.ceiling(trial)),
    }


def holdout_json(standing: Standing) -> dict[str, Any]:
    if not (holdout := standing.search.holdout):
        return {"state": "none"}
    return {
        "state": standing.holdout_state,
        "path": holdout.protected.path,
        "sha256": holdout.protected.pin.sha256,
        "trial": holdout.looks[0].trial if holdout.looks else None,
        "result": _judgement_json(holdout.result.judgement) if holdout.result else None,
        "trials": standing.search.count,
    }


def search_json(standing: Standing) -> dict[str, Any] | None:
    search = standing.search
    if not (search.plan or search.holdouts):
        return None
    return {
        "plan": search.plan and search.plan.model_dump(),
        "trials": search.count,
        "best": search.best and search.best.id,
        "closed": bool(search.closed),
        "holdout": standing.holdout_state,
    }


def _show_judgement(out: Terminal, judgement: Judgement) -> None:
    scores = judgement.scores
    for why in judgement.unmet:
        out.fact("unmet", why)
    if judgement.metrics:
        out.fact("metrics", listed((f"{k} = {v:.6g}" for k, v in judgement.metrics.items()), 20))
    if scores.lower_bound is not None:
        bound = f"95% lower bound {figure(scores.lower_bound)}, p = {figure(scores.p)}"
        out.fact("scores", f"mean {figure(scores.mean)} over {counted(scores.n, 'case')}, {bound}")
    if scores.note:
        out.fact("note" if scores.error else "untested", scores.note)


def show_trial(out: Terminal, standing: Standing, trial: Trial, *, brief: bool = False) -> None:
    search, registered = standing.search, trial.registered
    title = ", the best" * (trial is search.best)
    word = (trial.verdict.upper(), _STYLES.get(trial.verdict, "bold red"))
    out.line(word, f": `{trial.id}`{title}, with {counted(search.count, 'trial')} so far")
    out.fact("criterion", registered.criterion)
    if not brief:
        out.fact("command", shlex.join(registered.argv))
        needs = trial.tried.needs if trial.tried else registered.needs
        out.fact("needs", listed((n.removeprefix("./") for n in needs), 20) or "nothing")
        out.fact("expected", " ".join(registered.expectation.split()))
    if trial.judgement:
        _show_judgement(out, trial.judgement)
        answer = "yes: p is within" if trial.discovery else "no: p is above"
        out.fact("discovery", f"{answer} its level of {figure(trial.level)}")
        if trial.sharpe:
            deflated = (
                f"deflated for {counted(search.count, 'trial')}: {search.deflated(trial) or 0:.3f}"
            )
            out.fact("Sharpe", f"{figure(trial.sharpe.ratio)} a case; {deflated}")
    if len(trial.attempts) > bool(trial.tried):
        ends = ((attempt.ended or attempt.started).short for attempt in trial.attempts)
        out.fact("attempts", f"{len(trial.attempts)}, in the log as {listed(ends)}")
    if review := trial.review:
        out.fact("review", describe_search_event(review))
    for idea in suggested(search, trial):
        out.fact("suggested", idea)
    if not brief and trial.tried:
        ceiling = standing.ceiling(trial)
        out.fact("ceiling", "; ".join(filter(None, (ceiling.level or "none", ceiling.unlock))))
    show_findings(out, standing.about(trial.id))


def show_tree(out: Terminal, standing: Standing) -> None:
    search = standing.search
    corrected = adjusted(search)
    rows = [("trial", "verdict", "mean", "p", "level", "discovery", "adjusted p", "deflated", "")]
    for depth, trial in tree(search):
        marks = {
            "best": trial is search.best,
            "CHANGED": trial.id in standing.damaged,
            f"review: {trial.review and trial.review.outcome}": bool(trial.review),
            counted(len(trial.attempts), "attempt"): len(trial.attempts) > 1,
        }
        deflated = search.deflated(trial)
        rows.append(
            (
                "  " * (depth - 1) + ("└ " if out.live else "+ ") * bool(depth) + trial.id,
                trial.verdict,
                figure(trial.judgement.scores.mean if trial.judgement else None),
                figure(trial.p if trial.attempts else None),
                figure(trial.level),
                "yes" if trial.discovery else "no" if trial.attempts else "-",
                figure(corrected.get(trial.id)),
                "-" if deflated is None else f"{deflated:.3f}",
                ", ".join(mark for mark, shown in marks.items() if shown),
            )
        )
    out.table(describe_plan(search.plan) if search.plan else "", rows)
    for event in search.explored:
        out.line(f"and {event.count:,} outside: {event.what}", indent=2)
    out.line()
    show_findings(out, standing.findings)


def show_field(out: Terminal, field: "Field") -> None:
    among = f"of the {counted(field.compared, 'trial')} with as many cases"
    out.fact("as good", f"{listed(field.confidence_set)} (the confidence set, {among})")
    if field.overfitting is not None:
        out.fact("overfit", f"{field.overfitting:.0%} probability; noise gives about 50%")


def show_forecast(out: Terminal, found: "Forecast") -> None:
    bound = "at most " * bool(found.assumed)
    out.line(("Nothing was registered.", "bold"), f" On {counted(found.n, 'case')}:")
    out.fact(
        "noise",
        f"passes {bound}{found.noise_pass:.0%} of the time, and is a discovery {found.level:.2%}",
    )
    out.fact("effect", f"{found.effect:.2f} standard deviations, {found.basis}")
    out.fact(
        "power",
        f"it passes {bound}{found.effect_pass:.0%} of the time, and is a discovery "
        f"{found.power:.0%}",
    )
    enough = (
        f"about {found.cases_needed:,} cases"
        if found.cases_needed
        else "no practical number of cases"
    )
    out.fact("", f"{enough} would make that 80%")
    if found.assumed:
        out.fact("assumed", f"to hold: {listed(found.assumed)}, which the scores do not give")


def show_advice(out: Terminal, advice: Sequence[Advice], prefix: Sequence[str]) -> None:
    if not advice:
        out.line("The search is closed, and nothing is left to do.")
    for index, one in enumerate([a for a in advice if not a.held][:5]):
        out.line((f"{'Next' if not index else 'Or'}: {one.action}", "bold"), f": {one.reason}")
        out.line((shlex.join((*prefix, *one.argv)), "bold cyan"), indent=2, wrap=False)
    for one in [a for a in advice if a.held][:3]:
        out.line((f"Not yet: {one.action} `{one.trial}`, as {one.held}", "dim"))


def show_holdout(out: Terminal, standing: Standing) -> None:
    if not (holdout := standing.search.holdout):
        out.line("No holdout is protected.")
        return
    state, protected = standing.holdout_state or "", holdout.protected
    count = counted(standing.search.count, "trial")
    out.line(
        (state.upper(), _STYLES.get(state, "bold red")),
        f": the holdout {protected.path}, after {count}",
    )
    out.fact("sha256", protected.pin.sha256)
    if protected.replaces:
        out.fact("replaces", protected.replaces)
    for look in holdout.looks:
        out.fact("look", f"spent on `{look.trial}`{'' if holdout.result else ', with no result'}")
    if holdout.result:
        _show_judgement(out, holdout.result.judgement)
    show_findings(out, [f for f in standing.findings if f.code.startswith("holdout-")])
    if holdout.looks:
        out.line("Commit .proctor/ now: until git holds the look, its removal would go unseen.")
    if state == "protected":
        out.line(
            "File modes stop accidents. They do not stop root, the owner's own chmod, a copy "
            "made earlier, or Windows."
        )
