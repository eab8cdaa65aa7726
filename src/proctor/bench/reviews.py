"""Putting a case to a model reviewer, and keeping its answer so that it is never paid for twice."""

import json
import secrets
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from proctor.actions.challenge import Hearing
from proctor.bench.cases import Case
from proctor.bench.specimen import Specimen
from proctor.contract.contract import known
from proctor.contract.staff import Agent, Staff
from proctor.errors import Refused, UsageError
from proctor.files import atomic
from proctor.files.digest import MIB, sha256
from proctor.files.layout import user_config
from proctor.findings import errors
from proctor.history.attempts import Attempt
from proctor.history.failures import OUTSIDE
from proctor.history.spend import spending
from proctor.ledger.events import Rejected, Run, Started, Usage
from proctor.runner import process
from proctor.runner.inline import written_out
from proctor.runner.launch import Launch
from proctor.runner.prompts import review_prompt
from proctor.runner.reply import parse_reply
from proctor.runner.workspace import workspace
from proctor.study.study import Study
from proctor.verdict.planned import over_limit
from proctor.verdict.separation import as_producer


@dataclass(frozen=True)
class Question:
    """A case, as one gate's reviewer would meet it."""

    case: Case
    gate: str
    key: str
    """The digest of the prompt and the inputs."""


class Answer(BaseModel):
    """One call. It is written before the call too, so that a killed one is counted."""

    reviewer: str
    key: str
    study: str
    started: Started
    run: Run | None = None
    outcome: str | None = None
    """None where no verdict came back."""
    reply: str = ""
    repeatable: bool = False
    """The provider refused the call, or the user stopped it."""

    @property
    def attempt(self) -> Attempt:
        return Attempt(
            self.started, Rejected(by="", run=self.run, findings=()) if self.run else None
        )


def store() -> Path:
    return user_config() / "bench"


def answers() -> list[Answer]:
    found = []
    for path in sorted(store().glob("*.json")):
        try:
            found.append(Answer.model_validate_json(path.read_bytes()))
        except ValidationError:
            raise UsageError(f"{path} is no record of a review", "Move it away.") from None
    return found


def find_reviewer(staff: Staff, typed: str) -> Agent:
    provider, _, model = typed.partition("/")
    spec = staff.known.providers[known("provider", provider, staff.known.providers)]
    agent = Agent(provider, spec, model or None)
    if lack := agent.lacks(["review"]) or (
        spec.needs_model and not model and f"{provider} needs a model"
    ):
        raise UsageError(lack, "Write --reviewer PROVIDER/MODEL.")
    return agent


def _prompt(study: Study, gate: str, *, inline: bool) -> str:
    """With none of the findings that a real review is shown."""
    paths = {
        n: p for a in study.contract.gates[gate].inputs for n, p in study.evidence.files(a).items()
    }
    return review_prompt(study.contract, gate, (), (), (), written_out(paths) if inline else None)


def question(copy: Specimen, case: Case, study: Study) -> Question | None:
    """For the gate whose checks object, if it can see the change; or else the last that can."""
    gates = {n: g for n, g in study.contract.gates.items() if g.kind == "challenge"}
    seeing = [name for name, gate in gates.items() if copy.touched & set(gate.inputs)]
    seeing = list(gates) if case.kind == "clean-untouched" else seeing
    if not seeing or case.kind.startswith("record-") or case.finding == "artifact-changed":
        return None
    objecting = [f.gate for f in errors(study.verdict.findings) if f.gate in seeing]
    turn = -int(case.id.rpartition("-")[2]) % len(seeing) if case.kind == "clean-untouched" else -1
    gate = next(filter(None, objecting), seeing[turn])
    inputs = {name: study.evidence.digest(name) for name in gates[gate].inputs}
    return Question(
        case, gate, sha256(json.dumps([_prompt(study, gate, inline=False), inputs]).encode())
    )


def ask(
    own: Study, bent: Study, asked: Question, agent: Agent, tick: Callable[[float], None]
) -> Answer:
    """`own` is the study whose limits hold, over its own calls and those of its benches."""
    root_event, now = next(iter(own.ledger.events)), datetime.now(UTC)
    earlier = [answer.attempt for answer in answers() if answer.study == root_event]
    spent = spending([*own.history.attempts.values(), *earlier], f"{now:%Y-%m-%d}")
    if reached := over_limit(own.contract.limits, spent):
        raise reached
    prompt, limits = _prompt(bent, asked.gate, inline=agent.spec.review.inline), own.contract.limits
    launch = Launch(
        agent.argv("review"), limits.provider_timeout, agent.spec.launcher, prompt, agent, "review"
    )
    started = Started(
        by="", at=f"{now:%Y-%m-%dT%H:%M:%SZ}", argv=(), inputs={}, producer=as_producer(agent)
    )
    answer = Answer(reviewer=str(agent), key=asked.key, study=root_event, started=started)
    file, mark = store() / f"{now:%Y%m%dT%H%M%S}-{secrets.token_hex(4)}.json", secrets.token_hex(32)
    with (
        workspace(bent.root, bent.contract, bent.evidence.hasher) as space,
        tempfile.TemporaryDirectory(prefix="proctor-") as logs,
    ):
        for artifact in bent.contract.gates[asked.gate].inputs:
            space.add_input(artifact, bent.evidence.scan(artifact))
        launch.program(space.path)
        atomic.write_bytes(file, answer.model_dump_json().encode())
        marks = {process.MARK: mark, "PROCTOR_GATE": asked.gate}
        ended = launch.run(space.path, Path(logs), marks, limits.log_mib * MIB, tick)
        failed = list(ended.failures())
        usable = not (failed or Hearing(space).inspect(ended))
    usage = Usage.model_validate(ended.said, from_attributes=True)
    answer.run = Run(
        attempt=mark, exit_code=ended.how.exit_code, seconds=ended.how.seconds, usage=usage
    )
    answer.reply = ended.said.reply[:20_000]
    answer.outcome = parse_reply(ended.said.reply).outcome if usable else None
    answer.repeatable = any(f.code in OUTSIDE for f in failed) or bool(
        failed and not answer.reply.strip() and not usage.tokens and ended.how.how != "timed out"
    )
    atomic.write_bytes(file, answer.model_dump_json().encode())
    if ended.how.how == "interrupted":
        raise KeyboardInterrupt
    if answer.repeatable:
        raise Refused(f"{agent} gave no answer, so the case stays open", findings=failed)
    return answer
