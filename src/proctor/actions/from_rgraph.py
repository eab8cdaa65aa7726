"""`init --from-rgraph`: an rgraph run, verified by its own hashes, as a study."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from proctor.actions import init
from proctor.actions.session import Actor, writing
from proctor.actions.store import pin_artifacts
from proctor.contract.base import parse
from proctor.errors import Refused, UsageError
from proctor.files import layout
from proctor.files.digest import Hasher, sha256
from proctor.files.documents import read_document
from proctor.files.walk import Selection, walk
from proctor.files.yaml_text import dump_yaml
from proctor.findings import Finding
from proctor.ledger.append import append
from proctor.ledger.events import BLOCKING, Decided, Outcome, Producer, Recorded
from proctor.study.study import Study

ORIGINAL = "rgraph"  # the artifact and the folder that keep the whole run as it was


class _Input(BaseModel):
    artifact_id: str
    content_hash: str


class _Who(BaseModel):
    role: str = ""
    identity: str = "unknown"

    @property
    def producer(self) -> Producer:
        provider, _, model = self.identity.partition("/")
        if "human" in (self.role, provider):
            return Producer(kind="person")
        return Producer(kind="model", provider=provider, model=model or None)


class _Envelope(BaseModel):
    body: dict[str, Any]
    inputs: list[_Input] = []
    produced_by: _Who
    content_hash: str


class _Decision(BaseModel):
    outcome: Outcome
    decided_by: _Who
    inputs: list[_Input]


@dataclass
class _Run:
    files: dict[str, str]
    envelopes: dict[str, _Envelope]
    decisions: dict[str, _Decision]

    def payload(self, name: str) -> str | None:
        """The file beside `<id>.meta.json`."""
        stated = self.envelopes[name].body.get("payload_path")
        beside = (f for f in self.files if f.startswith(f"{name}.") and f != f"{name}.meta.json")
        return stated if isinstance(stated, str) else next(beside, None)

    def path(self, name: str) -> str:
        return (self.payload(name) if f"{name}.meta.json" in self.files else None) or f"{name}.json"

    def is_current(self, inputs: list[_Input]) -> bool:
        return all(
            i.artifact_id in self.envelopes
            and self.envelopes[i.artifact_id].content_hash == i.content_hash
            for i in inputs
        )


def _read(folder: Path) -> _Run:
    run, faults = _Run(walk(folder, Selection((".",))).files, {}, {}), list[Finding]()
    for name, path in run.files.items():
        if name.endswith(".json") and name.count("/") == name.startswith("gates/"):
            document = read_document(Path(path), name)
            stem = Path(name).name.removesuffix(".json").removesuffix(".meta")
            if name.startswith("gates/"):
                run.decisions[stem] = parse(_Decision, document)
            elif isinstance(document.value, dict) and "body" in document.value:
                run.envelopes[stem] = envelope = parse(_Envelope, document)
                rest = {
                    key: value for key, value in document.value.items() if key != "content_hash"
                }
                text = json.dumps(rest, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
                if envelope.content_hash != f"sha256:{sha256(text.encode(errors='replace'))}":
                    faults.append(
                        Finding(
                            "import-mismatch", f"{name} does not have its content_hash", file=name
                        )
                    )
    if not run.envelopes:
        raise UsageError(f"{folder} holds no rgraph artifact", "Name the folder of one run.")
    if faults := [*faults, *_broken_links(run)]:
        raise Refused(
            "the run does not match its own hashes; nothing was imported", findings=faults
        )
    return run


def _broken_links(run: _Run) -> Iterator[Finding]:
    for name, envelope in run.envelopes.items():
        if not run.is_current(envelope.inputs):
            yield Finding(
                "import-mismatch",
                f"`{name}` was made from inputs that the run no longer holds",
                file=run.path(name),
            )
        if stated := envelope.body.get("payload_sha256"):
            path = run.files.get(run.path(name))
            if not path or Hasher().digest(path).sha256 != str(stated).removeprefix("sha256:"):
                yield Finding(
                    "import-mismatch",
                    f"{run.path(name)} does not have its payload_sha256",
                    file=run.path(name),
                )


def _files(run: _Run, actor: Actor) -> dict[str, bytes]:
    files = {f"{ORIGINAL}/{name}": Path(path).read_bytes() for name, path in run.files.items()}
    for name, envelope in run.envelopes.items():
        plain = (json.dumps(envelope.body, indent=2, ensure_ascii=False) + "\n").encode()
        files[run.path(name)] = (
            files[f"{ORIGINAL}/{run.path(name)}"] if envelope.body.get("payload_sha256") else plain
        )
    gates: dict[str, Any] = {
        name: {
            "kind": "human" if d.decided_by.producer.kind == "person" else "challenge",
            "inputs": inputs,
        }
        for name, d in run.decisions.items()
        if (inputs := [i.artifact_id for i in d.inputs if i.artifact_id in run.envelopes])
    }
    gates["imported"] = {"kind": "auto", "inputs": [ORIGINAL, *run.envelopes]}
    artifacts = {ORIGINAL: {"path": f"{ORIGINAL}/"}} | {
        name: {"path": run.path(name)} for name in run.envelopes
    }
    units = {ORIGINAL: {"produces": [ORIGINAL]}} | {
        n: {"needs": [i.artifact_id for i in e.inputs], "produces": [n]}
        for n, e in run.envelopes.items()
    }
    questions = (
        e.body["question"]
        for e in run.envelopes.values()
        if isinstance(e.body.get("question"), str)
    )
    documents = {
        layout.BRIEF: {
            "question": next(questions, "An imported rgraph run"),
            "responsible": actor.name,
        },
        layout.GRAPH: {"format": 1, "artifacts": artifacts, "units": units},
        layout.GATES: {"format": 1, "gates": gates},
    }
    return files | {name: dump_yaml(value).encode() for name, value in documents.items()}


def import_run(root: Path, folder: Path, actor: Actor, hasher: Hasher) -> init.Created:
    if not folder.is_dir():
        raise UsageError(f"--from-rgraph {folder} is not a folder")
    if any(not entry.name.startswith(".git") for entry in root.iterdir()):
        raise UsageError("--from-rgraph needs an empty folder", "Make one, and run it there.")
    run = _read(folder)
    created = init.create(init.blueprint(root, _files(run, actor)), actor, hasher)
    with writing(created.study) as study:
        for event in _events(study, run, actor):
            append(root, study.ledger, event)
    return init.Created(study.reread(), created.written, created.renormalize)


def _events(study: Study, run: _Run, actor: Actor) -> Iterator[Recorded | Decided]:
    for kind, name in study.contract.order:
        if kind == "unit" and (name in run.envelopes or name == ORIGINAL):
            producer = (
                run.envelopes[name].produced_by.producer
                if name in run.envelopes
                else actor.producer
            )
            inputs, outputs = study.verdict.units[name].inputs, pin_artifacts(study, [name])
            yield Recorded(
                by=actor.name,
                imported=True,
                unit=name,
                outputs=outputs,
                inputs=inputs,
                producers=(producer,),
            )
        elif (
            kind == "gate"
            and (decision := run.decisions.get(name))
            and (run.is_current(decision.inputs) or decision.outcome in BLOCKING)
        ):
            who = decision.decided_by
            by_person = who.producer.kind == "person"
            yield Decided(
                by=who.identity.removeprefix("human/"),
                imported=True,
                gate=name,
                source="person" if by_person else "reviewer",
                reviewer=None if by_person else who.producer,
                outcome=decision.outcome,
                inputs=study.verdict.gates[name].inputs,
            )
