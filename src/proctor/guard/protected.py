"""The paths of a study that an agent must not write, or must not read."""

import glob
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from unicodedata import normalize

from proctor.checks.registry import KnownChecks
from proctor.contract.load import load_contract
from proctor.errors import UsageError
from proctor.files.layout import GATES, GRAPH, STATE
from proctor.files.objects import Objects
from proctor.files.walk import Selection, fixed_part, within
from proctor.history.history import History
from proctor.ledger.read import read_ledger

AMEND = "Ask the user, who can change it and run `proctor amend --reason TEXT`."


@dataclass
class _Guarded:
    rules: set[str]
    frozen: dict[str, Selection]
    holdouts: list[str]

    @classmethod
    def of(cls, root: Path) -> "_Guarded":
        """By the pinned rules, which an edit to the files cannot loosen or break."""
        history, objects = History(read_ledger(root).events.values()), Objects(root)
        frozen: dict[str, Selection] = {}
        for pinned in history.rules:
            with suppress(UsageError):
                copies = {name: objects.get(digest) for name, digest in pinned.items()}
                contract = load_contract(copies.get, KnownChecks())
                frozen |= {
                    name: contract.selection(name, root)
                    for name, freeze in history.frozen.items()
                    if not freeze.thawed and name in contract.artifacts
                }
        if (best := history.search.best) and best.tried:
            paths = (glob.escape(need.removeprefix("./")) for need in best.tried.needs)
            frozen[f"the trial {best.id}"] = Selection(tuple(paths))
        rules = {GRAPH, GATES}.union(*history.rules)
        return cls(rules, frozen, [holdout.protected.path for holdout in history.search.holdouts])


@dataclass
class Protections:
    """Each method takes an absolute path, and says why not, or None."""

    _studies: dict[Path, _Guarded] = field(default_factory=dict)

    def _find(self, path: Path) -> tuple[_Guarded, str] | None:
        real = Path(os.path.realpath(path))
        if not (root := next((f for f in (real, *real.parents) if os.path.isdir(f / STATE)), None)):
            return None
        if root not in self._studies:
            self._studies[root] = _Guarded.of(root)
        return self._studies[root], normalize("NFC", real.relative_to(root).as_posix())

    def against_reading(self, path: Path) -> str | None:
        found = self._find(path)
        if found and any(within(found[1], holdout) for holdout in found[0].holdouts):
            return f"{found[1]} is the holdout. Only `proctor holdout open` may read it, once."
        return None

    def against_writing(self, path: Path, *, with_contents: bool = False) -> str | None:
        """`with_contents` is for a command that takes a folder and all that is in it."""
        if not (found := self._find(path)):
            return None
        guarded, name = found

        def touches(own: str) -> bool:
            return within(name, own) or (with_contents and (name == "." or within(own, name)))

        if touches(STATE):
            return f"{STATE} holds the ledger, which only proctor writes."
        if rule := next(filter(touches, sorted(guarded.rules)), None):
            return f"{rule} is one of the study's pinned rules. {AMEND}"
        for artifact, selection in guarded.frozen.items():
            above = with_contents and any(within(fixed_part(p), name) for p in selection.patterns)
            if selection.covers(name) or name in selection.also or above:
                return f"`{artifact}` ({', '.join(selection.patterns)}) is frozen. {AMEND}"
        if holdout := next(filter(touches, guarded.holdouts), None):
            return f"{holdout} is the holdout, and must stay as it is."
        return None
