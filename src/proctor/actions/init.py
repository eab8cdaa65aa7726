"""`init`: write the files that a study lacks, and pin its rules."""

from dataclasses import dataclass
from pathlib import Path

from proctor.actions import gitattributes
from proctor.actions.seal import record
from proctor.actions.session import Actor, refuse, writing
from proctor.actions.store import pin_rules
from proctor.checks.registry import KnownChecks
from proctor.contract.base import parse
from proctor.contract.brief import Brief
from proctor.contract.contract import Contract
from proctor.contract.graph import STUDY
from proctor.contract.load import Source, in_folder, load_contract
from proctor.errors import UsageError
from proctor.files import atomic, layout
from proctor.files.digest import Hasher
from proctor.files.documents import CONFIG_LIMIT, parse_document, read_limited
from proctor.files.layout import BRIEF, GATES, GRAPH, STATE
from proctor.files.yaml_text import dump_yaml
from proctor.history.history import History
from proctor.ledger.append import append
from proctor.ledger.events import Pinned
from proctor.ledger.lock import locked
from proctor.ledger.read import file_names, read_ledger
from proctor.study.study import Study, open_study

GITIGNORE = b"""/logs/
/cache/
/displaced/
!/ledger/
!/ledger/*
!/objects/
!/objects/*
.proctor-tmp-*
"""


@dataclass(frozen=True)
class Blueprint:
    """All that `init` would write. Nothing is written until the whole of it is known to load."""

    root: Path
    contract: Contract
    files: dict[str, bytes]


@dataclass(frozen=True)
class Created:
    study: Study
    written: list[str]
    renormalize: bool


def is_study(root: Path) -> bool:
    return bool(file_names(root))


def read_brief_file(path: Path) -> bytes:
    """A brief in YAML or JSON, validated, as the bytes of study.yaml."""
    data = read_limited(path, str(path), CONFIG_LIMIT)
    document = parse_document(data, str(path))
    parse(Brief, document)
    return dump_yaml(document.value).encode() if path.suffix.lower() == ".json" else data


def with_packaged(root: Path, generated: dict[str, bytes]) -> Source:
    """The folder's own rules files, then generated ones, then those that proctor ships."""
    own, brief = in_folder(root), generated.get(BRIEF) or in_folder(root)(BRIEF)
    workflow = layout.WORKFLOWS[
        parse(Brief, parse_document(brief, BRIEF)).workflow if brief else "lean"
    ]

    def shipped(name: str) -> bytes | None:
        return in_folder(layout.packaged() / (workflow if name in (GRAPH, GATES) else "."))(name)

    has_workflow = GRAPH in generated or any(
        own(n) not in (None, shipped(n)) for n in (GRAPH, GATES)
    )

    def source(name: str) -> bytes | None:
        if (data := own(name)) is not None:
            return data
        if name in generated or (has_workflow and name in (GRAPH, GATES)):
            return generated.get(name)
        return shipped(name)

    return source


def blueprint(root: Path, generated: dict[str, bytes]) -> Blueprint:
    for name, data in generated.items():
        existing = in_folder(root)(name)
        if (
            existing is not None
            and parse_document(existing, name).value != parse_document(data, name).value
        ):
            fix = f"Move {name} away, or edit it and run `proctor init`: init changes no file."
            raise UsageError(f"this folder already has another {name}", fix)
    if BRIEF not in generated:
        read_brief_file(root / BRIEF)
    contract = load_contract(with_packaged(root, generated), KnownChecks())
    wanted = {**generated, **contract.files, f"{STATE}/.gitignore": GITIGNORE}
    return Blueprint(
        root, contract, {n: data for n, data in wanted.items() if not (root / n).exists()}
    )


def _write(plan: Blueprint) -> bool:
    search = History(read_ledger(plan.root).events.values()).search
    for name, data in plan.files.items():
        if (plan.root / name).is_symlink():
            raise UsageError(f"{name} is a broken link", "Repair or remove it.")
        atomic.write_bytes(plan.root / name, data)
    return gitattributes.write_block(plan.root, plan.contract, search)


def create(plan: Blueprint, actor: Actor, hasher: Hasher) -> Created:
    root = plan.root
    with locked(root):
        if is_study(root):
            raise UsageError("this folder is already a study", "See `proctor status`.")
        renormalize = _write(plan)
        rules = pin_rules(root, plan.contract)
        append(root, read_ledger(root), Pinned(by=actor.name, rules=rules))
        study = open_study(root, hasher)
        record(study, STUDY, actor)
    return Created(study.reread(), list(plan.files), renormalize)


def pin_again(plan: Blueprint, actor: Actor, hasher: Hasher) -> Created:
    """Before the first run or decision, edited rules need no ceremony."""
    fix = "Change its rules with `proctor amend --reason TEXT`."
    begun = UsageError("this study has had a run or a decision, so init cannot pin it again", fix)
    if History(read_ledger(plan.root).events.values()).begun:
        raise begun
    renormalize = _write(plan)
    with writing(open_study(plan.root, hasher)) as study:
        refuse(study.obstacles.broken_ledger() or (begun if study.history.begun else None))
        if study.verdict.changed_rules:
            rules = pin_rules(study.root, study.contract)
            append(
                study.root,
                study.ledger,
                Pinned(by=actor.name, rules=rules),
            )
    return Created(study.reread(), list(plan.files), renormalize)
