"""`challenge`: one call to a gate's reviewer."""

from pathlib import Path

from proctor.actions.attempt import Call, Watch, govern
from proctor.actions.rulings import known_caveats, ruling
from proctor.actions.session import Actor, refuse
from proctor.findings import Finding, Severity
from proctor.ledger.events import Decided, Rejected, Run, Started
from proctor.ledger.lock import locked
from proctor.runner import process
from proctor.runner.prompts import review_prompt
from proctor.runner.reply import REPLY_LIMIT, parse_reply
from proctor.runner.workspace import workspace
from proctor.study.study import Study
from proctor.verdict.separation import as_producer


def plan_review(study: Study, name: str, actor: Actor) -> Call:
    verdict = study.verdict.gates[name]
    agent = study.contract.staff.agent(study.contract.gates[name].role)
    last = verdict.history.ruling
    earlier = last.decision.findings if last and not last.passed else ()
    started = Started(
        by=actor.name,
        gate=name,
        argv=agent.argv,
        inputs=verdict.inputs,
        producer=as_producer(agent),
    )
    prompt = review_prompt(study.contract, name, known_caveats(study), earlier)
    return Call(started, prompt, study.contract.limits.provider_timeout)


def challenge(study: Study, name: str, actor: Actor, watch: Watch) -> Decided | Rejected:
    refuse(study.obstacles.challenge(name))
    call, said = plan_review(study, name, actor), ""

    def inspect(logs: Path) -> list[Finding]:
        nonlocal said
        said = process.tail(logs / process.STDOUT, REPLY_LIMIT)
        try:
            passed = parse_reply(said).outcome == "pass"
        except ValueError as error:
            fix = f"See `proctor log {logs.name[:8]}`, then challenge again."
            return [
                Finding("reply-malformed", f"the reply is no verdict: {error}", fix),
                *space.edited_inputs(),
            ]
        # An edit voids a pass. It must not void a no, or the reviewer could be asked again.
        return list(space.edited_inputs()) if passed else []

    def accept(now: Study, run: Run) -> Decided:
        reply = parse_reply(said)
        severity: Severity = "note" if reply.outcome == "pass" else "error"
        findings = [
            Finding("review-finding", r.message, r.fix, severity, file=r.file, line=r.line)
            for r in reply.findings
        ]
        return ruling(
            study,
            name,
            reply.outcome,
            reply.reason,
            findings,
            by=actor.name,
            source="reviewer",
            comment=reply.reason or None,
            reviewer=call.started.producer,
            reply=now.objects.put(said.encode()),
            run=run,
        )

    with (
        locked(study.root, f"gate-{name}", wait=0),
        workspace(study.root, study.contract, study.evidence.hasher) as space,
    ):
        for artifact in study.contract.gates[name].inputs:
            space.add_input(artifact, study.evidence.scan(artifact))
        ended = govern(
            study,
            call,
            space,
            watch,
            obstacle=lambda now: now.obstacles.challenge(name),
            inspect=inspect,
            accept=accept,
        )
    assert isinstance(ended, Decided | Rejected)
    return ended
