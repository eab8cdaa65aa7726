"""`challenge`: one call to a gate's reviewer."""

from dataclasses import dataclass

from proctor.actions.attempt import Watch, as_served, govern
from proctor.actions.calls import plan_review
from proctor.actions.rulings import ruling
from proctor.actions.session import Actor, refuse
from proctor.findings import Finding, Severity
from proctor.ledger.events import Decided, Producer, Rejected, Run
from proctor.ledger.lock import locked
from proctor.runner.failures import Ended
from proctor.runner.reply import Reply, parse_reply
from proctor.runner.workspace import Workspace, workspace
from proctor.study.study import Study


@dataclass
class Hearing:
    """Keeps what a reviewer said."""

    space: Workspace
    said: str = ""

    def inspect(self, ended: Ended) -> list[Finding]:
        self.said = ended.said.reply
        try:
            passed = parse_reply(self.said).outcome == "pass"
        except ValueError as error:
            message, fix = f"the reply is no verdict: {error}", f"{ended.see} Then ask again."
            return [Finding("reply-malformed", message, fix), *self.space.edited_inputs()]
        # An edit voids a pass. It must not void a no, or the reviewer could be asked again.
        return list(self.space.edited_inputs()) if passed else []


def remarks(reply: Reply) -> list[Finding]:
    severity: Severity = "note" if reply.outcome == "pass" else "error"
    return [
        Finding("review-finding", r.message, r.fix, severity, file=r.file, line=r.line)
        for r in reply.findings
    ]


def review_ruling(
    study: Study, name: str, said: str, reviewer: Producer, actor: Actor, run: Run
) -> Decided:
    reply = parse_reply(said)
    return ruling(
        study,
        name,
        reply.outcome,
        reply.reason,
        remarks(reply),
        by=actor.name,
        source="reviewer",
        comment=reply.reason or None,
        reviewer=as_served(reviewer, run),
        reply=study.objects.put(said.encode()),
        run=run,
    )


def challenge(
    study: Study, name: str, actor: Actor, watch: Watch, reason: str | None = None
) -> Decided | Rejected:
    refuse(study.obstacles.challenge(name, reason))
    call = plan_review(study, name, actor, reason)

    with (
        locked(study.root, f"gate-{name}", wait=0),
        workspace(study.root, study.contract, study.evidence.hasher) as space,
    ):
        hearing = Hearing(space)
        for artifact in study.contract.gates[name].inputs:
            space.add_input(artifact, study.evidence.scan(artifact))
        return govern(
            study,
            call,
            space,
            watch,
            obstacle=lambda now: now.obstacles.challenge(name, reason),
            inspect=hearing.inspect,
            accept=lambda now, run: review_ruling(
                study, name, hearing.said, call.started.producer, actor, run
            ),
        )
