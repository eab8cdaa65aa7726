"""A review by a model that proctor cannot start: a person carries the prompt and the reply."""

import hashlib
from pathlib import Path

from proctor.actions.calls import review_prompt_for
from proctor.actions.challenge import review_ruling
from proctor.actions.session import Actor, Person, refuse, writing
from proctor.errors import NotYet, Refused, UsageError
from proctor.files import atomic
from proctor.files.documents import read_limited
from proctor.files.secrets import mask
from proctor.ledger.append import append
from proctor.ledger.events import Decided, Producer, Run, Started
from proctor.runner.reply import REPLY_LIMIT, parse_reply
from proctor.study.study import Study
from proctor.verdict.separation import separation, too_weak


def _open_export(study: Study, gate: str) -> Started | None:
    """An export of these inputs, under these rules, that no reply has answered."""
    history = study.history
    exports = (
        attempt.started
        for attempt in history.attempts_at(gate=gate)
        if attempt.started.producer.relayed and not attempt.ended
        if attempt.started.inputs == study.verdict.gates[gate].inputs
        if not history.order.follows(history.pins[-1], attempt.started)
    )
    return next(exports, None)


def export_prompt(study: Study, gate: str, path: Path, actor: Actor) -> Started:
    with writing(study) as now:
        refuse(now.obstacles.review(gate))
        if path.exists():
            with path.open("rb") as stream:
                digest = hashlib.file_digest(stream, "sha256").hexdigest()
            if digest not in {attempt.started.prompt for attempt in now.history.attempts.values()}:
                raise UsageError(f"{path} exists, and is no earlier prompt", "Name another file.")
        started = _open_export(now, gate)
        prompt = now.objects.get(started.prompt or "") if started else None
        prompt = prompt or mask(review_prompt_for(now, gate, inline=True)).encode(errors="replace")
        atomic.write_bytes(path, prompt)
        return started or append(
            now.root,
            now.ledger,
            Started(
                by=actor.name,
                gate=gate,
                argv=(),
                inputs=now.verdict.gates[gate].inputs,
                producer=Producer(kind="model", relayed=True),
                prompt=now.objects.put(prompt),
            ),
        )


def import_reply(
    study: Study, gate: str, path: Path, author: str, actor: Actor, person: Person
) -> Decided:
    def exported(now: Study) -> Started:
        refuse(now.obstacles.review(gate))
        if started := _open_export(now, gate):
            return started
        fix = f"Run `proctor challenge {gate} --export FILE`, and ask with that prompt."
        raise Refused(f"no prompt was exported for `{gate}` with its inputs as they are now", fix)

    started = exported(study)
    said = mask(read_limited(path, str(path), REPLY_LIMIT).decode("utf-8-sig", "replace"))
    try:
        reply = parse_reply(said)
    except ValueError as error:
        fix = "Save the model's whole reply, with its JSON object, as UTF-8. Nothing was recorded."
        raise Refused(f"{path} is no verdict: {error}", fix) from None
    provider, _, model = (part.strip() for part in author.partition("/"))
    if not (provider and model):
        raise UsageError("--reviewer takes PROVIDER/MODEL", "For example, claude/opus.")
    reviewer = Producer(kind="model", provider=provider, model=model, relayed=True)
    person.tell(
        [f"{reviewer} says `{reply.outcome}`.", *(f"- {r.message}" for r in reply.findings)]
    )
    stands = separation(study.contract, study.verdict.units, gate, started.inputs, reviewer)
    if weak := too_weak(study.contract.gates[gate], reviewer, *stands):
        person.tell([f"Warning: {weak}."])
    if not person.confirm(
        "Is this its first reply to the exported prompt, unedited, in a new chat?"
    ):
        raise NotYet("nothing was recorded")
    with writing(study.reread()) as now:
        if exported(now).id != started.id:
            raise Refused("the gate's inputs changed in the meantime", "Export the prompt again.")
        run = Run(attempt=started.id, seconds=0)
        return append(now.root, now.ledger, review_ruling(now, gate, said, reviewer, actor, run))
