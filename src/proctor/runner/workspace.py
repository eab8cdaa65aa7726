"""A fresh folder outside the study, holding only what a process was declared to need."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from proctor.contract.contract import Contract
from proctor.errors import Refused, UsageError
from proctor.files.digest import Content, Hasher
from proctor.files.scan import Scan, scan
from proctor.files.walk import fixed_part
from proctor.findings import Finding, listed

LONG_AGO = 10**18  # nanoseconds; previous outputs get this time, so that a rewrite shows


@dataclass
class Workspace:
    path: Path
    contract: Contract
    hasher: Hasher
    inputs: dict[str, Content] = field(default_factory=dict)
    previous: dict[str, list[str]] = field(default_factory=dict)

    def _place(self, paths: Mapping[str, str], *, link: bool) -> None:
        for name, source in paths.items():
            if not Path(name).is_absolute():  # an absolute path is read where it is
                target = self.path / name
                target.parent.mkdir(parents=True, exist_ok=True)
                if link and os.name == "posix":  # Windows lets few users make links
                    target.symlink_to(os.path.realpath(source))
                else:
                    shutil.copy(source, target)
                    target.chmod(target.stat().st_mode | 0o600)

    def _rescan(self, artifact: str) -> Content:
        following_links = replace(self.contract.selection(artifact, self.path), external=True)
        return scan(self.path, following_links, self.hasher, self.inputs[artifact]).content

    def add_input(self, artifact: str, found: Scan) -> None:
        self._place(found.paths, link=self.contract.artifacts[artifact].link)
        self.inputs[artifact] = found.content
        if self._rescan(artifact).files != found.content.files:
            raise Refused(f"`{artifact}` changed while it was being copied", "Try again.")

    def add_output(self, artifact: str, previous: Scan | None) -> None:
        for pattern in self.contract.artifacts[artifact].selection.patterns:
            fixed = fixed_part(pattern)
            folder = PurePosixPath(fixed).parent if fixed == pattern else fixed
            (self.path / folder).mkdir(parents=True, exist_ok=True)
        if previous and previous.paths:
            self._place(previous.paths, link=False)
            self.previous[artifact] = list(previous.paths)
            for name in previous.paths:
                os.utime(self.path / name, ns=(LONG_AGO, LONG_AGO))

    def accept_edits(self) -> None:
        """Take the inputs as they now are, after proctor itself has changed one."""
        self.inputs = {artifact: self._rescan(artifact) for artifact in self.inputs}

    def untouched(self, artifact: str, found: Scan) -> bool:
        """The previous outputs are still there, and nothing wrote to them."""
        same_files = list(found.paths) == self.previous.get(artifact)
        return same_files and all(os.stat(p).st_mtime_ns == LONG_AGO for p in found.paths.values())

    def edited_inputs(self) -> Iterator[Finding]:
        for artifact, given in self.inputs.items():
            now = self._rescan(artifact).files
            if names := sorted(n for n in {*given.files, *now} if given.files.get(n) != now.get(n)):
                message = f"the process changed its input `{artifact}`: {listed(names)}"
                fix = "Write only the declared outputs. Scratch files belong outside the inputs."
                yield Finding("input-edited", message, fix, file=names[0])


@contextmanager
def workspace(study: Path, contract: Contract, hasher: Hasher) -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory(prefix="proctor-", ignore_cleanup_errors=True) as top:
        if Path(top).resolve().is_relative_to(study.resolve()):
            raise UsageError("the temporary folder is inside the study", "Set TMPDIR elsewhere.")
        # Deep enough that an external `../data` still lands inside the temporary folder.
        patterns = (p for a in contract.artifacts.values() for p in a.selection.patterns)
        ups = max((PurePosixPath(pattern).parts.count("..") for pattern in patterns), default=0)
        path = Path(top).resolve().joinpath(*["up"] * ups, "work")
        path.mkdir(parents=True)
        yield Workspace(path, contract, hasher)
