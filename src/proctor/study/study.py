"""Finding a study, reading it, and evaluating it."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from proctor.checks.registry import KnownChecks
from proctor.contract.brief import Brief
from proctor.contract.contract import Contract
from proctor.contract.load import in_folder, load_contract
from proctor.contract.staff import Staff
from proctor.errors import UsageError
from proctor.files.digest import Hasher
from proctor.files.documents import Parser, parse_document
from proctor.files.layout import GATES, GRAPH, OBJECTS, STATE
from proctor.files.objects import Objects
from proctor.files.ssh import Signers
from proctor.findings import Finding
from proctor.history.history import History
from proctor.ledger.committed import Committed, compare_with_git
from proctor.ledger.read import EVENT_NAME, Ledger, read_ledger
from proctor.study.evidence import DiskEvidence, Memo
from proctor.study.packed import Omitted, PackedEvidence
from proctor.study.signatures import verify_signatures
from proctor.verdict.evaluate import evaluate
from proctor.verdict.evidence import Integrity
from proctor.verdict.model import Verdict
from proctor.verdict.obstacles import Obstacles
from proctor.verdict.search_obstacles import SearchObstacles

START = "Start one with `proctor init`, or gate existing work with `proctor init --adopt`."


def find_root(start: Path) -> Path:
    for folder in (start, *start.parents):
        if (folder / STATE).is_dir() or ((folder / GRAPH).is_file() and (folder / GATES).is_file()):
            return folder
    raise UsageError("no study in this folder or above it", START)


@dataclass(frozen=True)
class Study:
    root: Path
    contract: Contract
    ledger: Ledger
    history: History
    evidence: DiskEvidence
    verdict: Verdict

    @property
    def obstacles(self) -> Obstacles:
        return Obstacles(self.contract, self.history, self.verdict)

    @property
    def search_obstacles(self) -> SearchObstacles:
        return SearchObstacles(self.obstacles, self.verdict.standing)

    @property
    def objects(self) -> Objects:
        return Objects(self.root)

    @property
    def brief(self) -> Brief | None:
        return self.evidence.brief

    def reread(self) -> "Study":
        return open_study(self.root, self.evidence.hasher)


def open_study(
    root: Path,
    hasher: Hasher,
    since: str | None = None,
    *,
    online: bool = False,
    signers: Signers | None = None,
    omitted: Omitted | None = None,
    memo: Memo | None = None,
    parser: Parser = parse_document,
) -> Study:
    """`omitted` is given for a study out of a bundle, and only then."""
    ledger = read_ledger(root)
    committed = compare_with_git(root, ledger, since) if omitted is None else Committed()
    if not ledger.names and not committed.lost:
        raise UsageError("this folder has no ledger yet", START)
    history = History(ledger.events.values())
    contract = replace(
        load_contract(in_folder(root), KnownChecks(), parser),
        staff=Staff(root) if omitted is None else Staff(),
        withheld=tuple(holdout.protected.path for holdout in history.search.holdouts),
    )
    integrity = _integrity(root, ledger, committed, history)
    kind = DiskEvidence if omitted is None else partial(PackedEvidence, omitted=omitted)
    evidence = kind(
        root,
        contract,
        hasher,
        integrity=integrity,
        history=history,
        signatures=verify_signatures(root, contract, history, signers),
        online=online,
        memo=memo,
        parser=parser,
    )
    return Study(root, contract, ledger, history, evidence, evaluate(contract, history, evidence))


def _git_has_the_rest(ledger: Ledger, committed: Committed) -> bool:
    wanted = {match[2] for name in ledger.names if (match := EVENT_NAME.fullmatch(name))}
    wanted.update(parent for event in ledger.events.values() for parent in event.parents)
    return wanted <= {*ledger.events, *(name[9:73] for name in committed.lost)}


def _integrity(root: Path, ledger: Ledger, committed: Committed, history: History) -> Integrity:
    findings = [*ledger.problems, *committed.findings]
    restorable = not ledger.problems or _git_has_the_rest(ledger, committed)
    if ledger.events and not history.pins and not ledger.problems:
        findings.append(Finding("event-missing", "no event pins the rules", "Use a backup."))
        restorable = False
    for name in Objects(root).damaged():
        message = f"the object {name[:8]} no longer has the digest that it is kept under"
        fix = "Run `proctor restore --ledger`."
        findings.append(Finding("object-damaged", message, fix, file=f"{OBJECTS}/{name}"))
    return Integrity(findings, restorable)
