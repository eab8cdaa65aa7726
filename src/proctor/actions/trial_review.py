"""`trial review`: what was expected of a trial, against what it gave."""

import shlex

from proctor.actions.attempt import Call, Watch, as_served, govern
from proctor.actions.challenge import Hearing, remarks
from proctor.actions.search import as_it_ran
from proctor.actions.session import Actor, Person, refuse, writing
from proctor.actions.trial import furnished
from proctor.contract.gates import REVIEWER
from proctor.errors import ProctorError, UsageError
from proctor.findings import Finding, listed
from proctor.history.search import Trial
from proctor.ledger.append import append
from proctor.ledger.events import Rejected, Reviewed, Run, Started
from proctor.ledger.lock import locked
from proctor.runner.inline import written_out
from proctor.runner.launch import Launch
from proctor.runner.prompts import trial_review_prompt
from proctor.runner.reply import parse_reply
from proctor.study.study import Study
from proctor.study.trials import need_paths, result_folder, result_paths
from proctor.verdict.planned import over_limit
from proctor.verdict.search_obstacles import find_trial
from proctor.verdict.separation import as_producer

INLINE_FILE = 200_000  # bytes; a larger file is data, and is left out of a prompt by name


def _facts(study: Study, trial: Trial) -> dict[str, str]:
    assert trial.tried
    judgement, scores = trial.tried.judgement, trial.tried.judgement.scores
    return {
        "command": shlex.join(trial.registered.argv),
        "criterion": trial.registered.criterion,
        "verdict": "; ".join((trial.verdict, *judgement.unmet)),
        "metrics": listed((f"{k} = {v:.6g}" for k, v in judgement.metrics.items()), 50),
        "scores": f"n = {scores.n}, mean = {scores.mean or 0:.6g}, p = {scores.p:.3g}",
        "level of p": f"{trial.level:.3g}",
        "trials so far": str(study.history.search.count),
        "files": listed((result_folder(trial.id), *trial.tried.needs), 50),
    }


def review_trial(study: Study, name: str, actor: Actor, watch: Watch) -> Reviewed | Rejected:
    def obstacle(now: Study) -> ProctorError | None:
        return now.search_obstacles.review(name) or over_limit(
            now.contract.limits, now.verdict.spend
        )

    refuse(obstacle(study))
    trial, contract = find_trial(study.history.search, name), study.contract
    if REVIEWER not in contract.staff.agents and not contract.staff.problems:
        fix = (
            f"Run `proctor setup`, or review it yourself: `proctor trial review {name} "
            "--in-person`."
        )
        raise UsageError(f"no provider is assigned to the role `{REVIEWER}`", fix)
    agent, (tried, _) = contract.staff.agent(REVIEWER, ("review",)), as_it_ran(study, trial)
    inputs = study.evidence.over(need_paths(tried.needs) | result_paths(result_folder(name)))
    scans, facts = [inputs.scan(n) for n in inputs.contract.artifacts], _facts(study, trial)
    files = None
    if agent.spec.review.inline:
        sizes = {n: digest.size for found in scans for n, digest in found.content.files.items()}
        files = written_out(
            {n: p for f in scans for n, p in f.paths.items() if sizes[n] < INLINE_FILE}
        )
        facts["too large to show"] = listed(n for n in sizes if sizes[n] >= INLINE_FILE) or "none"
    prompt = trial_review_prompt(contract, facts, trial.registered.expectation, files)
    started = Started(
        by=actor.name,
        trial=name,
        argv=agent.argv("review"),
        launcher=agent.spec.launcher,
        inputs={n: inputs.digest(n) for n in inputs.contract.artifacts},
        producer=as_producer(agent),
    )
    launch = Launch(
        started.argv, contract.limits.provider_timeout, started.launcher, prompt, agent, "review"
    )

    def accept(now: Study, run: Run) -> Reviewed:
        reply = parse_reply(hearing.said)
        return Reviewed(
            by=actor.name,
            trial=name,
            outcome=reply.outcome,
            findings=tuple(remarks(reply))[:200],
            reviewer=as_served(started.producer, run),
            reply=now.objects.put(hearing.said.encode()),
            run=run,
        )

    with locked(study.root, f"trial-{name}", wait=0), furnished(inputs) as space:
        hearing = Hearing(space)
        call = Call(started, launch)
        return govern(
            study, call, space, watch, obstacle=obstacle, inspect=hearing.inspect, accept=accept
        )


def review_in_person(study: Study, name: str, actor: Actor, person: Person) -> Reviewed:
    refuse(study.search_obstacles.review(name))
    trial = find_trial(study.history.search, name)
    as_it_ran(study, trial)
    person.heading("Expected")
    person.tell(trial.registered.expectation.splitlines())
    person.heading("Actual")
    person.tell(f"{key}: {value}" for key, value in _facts(study, trial).items())
    believed = person.confirm("I have read its code and its results, and believe them")
    found = iter(lambda: person.ask("A discrepancy (Enter ends the list)"), "")
    event = Reviewed(
        by=actor.name,
        trial=name,
        outcome="pass" if believed else "block",
        findings=tuple(Finding("review-finding", text, severity="note") for text in found),
        reviewer=actor.producer,
    )
    with writing(study.reread()) as now:
        refuse(now.search_obstacles.review(name))
        return append(now.root, now.ledger, event)
