"""What one launch of the server has open: a study, its approvals and its running job."""

import json
import os
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

from proctor.actions.demo import Scenario, staged
from proctor.actions.session import actor_for
from proctor.actions.upcoming import Upcoming, upcoming
from proctor.checks.registry import KnownChecks
from proctor.contract.load import in_folder, load_contract
from proctor.errors import Refused, UsageError
from proctor.files import atomic, layout
from proctor.files.digest import Hasher, sha256
from proctor.files.walk import walk
from proctor.study.quick import open_quickly
from proctor.study.study import Study, open_study
from proctor.web.approvals import Approvals
from proctor.web.job import Job

RECENT = 12


def recent_studies() -> list[Path]:
    with suppress(OSError, ValueError, TypeError):
        paths = map(Path, json.loads((layout.user_config() / "recent.json").read_bytes()))
        return [path for path in paths if (path / layout.LEDGER).is_dir()]
    return []


def _remember(root: Path) -> None:
    paths = list(map(str, dict.fromkeys((root, *recent_studies()))))[:RECENT]
    with suppress(OSError):
        atomic.write_bytes(layout.user_config() / "recent.json", json.dumps(paths).encode())


def touched(root: Path) -> str:
    """A digest of the sizes and times of all that a verdict reads. It costs no hashing."""
    paths = [str(root / name) for name in (layout.GRAPH, layout.GATES)]
    for folder in (layout.LEDGER, layout.OBJECTS, layout.TRIALS):
        paths += (f"{top}/{name}" for top, _, names in os.walk(root / folder) for name in names)
    with suppress(UsageError):
        contract = load_contract(in_folder(root), KnownChecks())
        paths += (str(root / name) for name in contract.files)
        for artifact in contract.artifacts:
            paths += walk(root, contract.selection(artifact, root)).files.values()
    seen = []
    for path in paths:
        with suppress(OSError):
            status = os.stat(path)
            seen.append((path, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return sha256(ascii(seen).encode())


def _binding(study: Study, due: Upcoming) -> tuple[object, ...]:
    """The argv, launcher, prompt, input digests, environment and rules."""
    return study.root, due.call, due.call and due.call.launch.variables, study.contract.files


class Session:
    def __init__(self, folder: Path, root: Path | None) -> None:
        self.folder, self.lock = folder, threading.RLock()
        self.root: Path | None = None
        self.job: Job | None = None
        self.demo: ExitStack | None = None
        self._last: tuple[str, Study] | None = None
        self._approvals = Approvals[tuple[object, ...]]()
        self.open(root)

    @property
    def running(self) -> bool:
        return bool(self.job and self.job.thread.is_alive())

    def open(self, root: Path | None, scenario: Scenario | None = None) -> None:
        with self.lock:
            self._be_idle()
            if self.demo:
                self.demo.close()
            self.demo = ExitStack() if scenario else None
            if self.demo and scenario:
                root = self.demo.enter_context(staged(scenario)).root
            elif root:
                _remember(root)
            self.root, self._last, self.job = root, None, None

    def close(self) -> None:
        if self.job:
            self.job.stopping.set()
            self.job.thread.join()
        self.open(None)

    def study(self) -> Study:
        """Read anew, unless no file of it has been touched since the last time."""
        if not (root := self.root):
            raise UsageError("no study is open")
        stamp, last = touched(root), self._last
        if not last or last[0] != stamp:
            self._last = last = stamp, open_quickly(root, Hasher())
        return last[1]

    def stamp(self) -> str:
        """Changes when the page should be drawn again."""
        return f"{self.running} {touched(self.root) if self.root else ''}"

    def preview(self) -> tuple[Study, Upcoming, str | None]:
        """With an approval, where there is a process that may start."""
        study = self.study().reread()  # the provider files may be elsewhere, and have changed
        due = upcoming(study)
        startable = due.call and not due.obstacle and not self.demo
        wanted = due.step.argv[0] in ("next", "challenge") and "--again" not in due.step.argv
        wanted &= not due.unit or study.verdict.units[due.unit].state == "due"
        return (
            study,
            due,
            self._approvals.offer(_binding(study, due)) if startable and wanted else None,
        )

    def run(self, approval: str) -> None:
        with self.lock:
            shown = self._approvals.take(approval)
            self._be_idle()
            study = open_study(self.study().root, Hasher())  # no cache stands behind a record
            due = upcoming(study)
            if _binding(study, due) != shown:
                message = "the command, the prompt or an input changed since the preview"
                raise Refused(message, "Nothing was started. Preview it again.")
            self.job = Job(study, due, actor_for(None, at_terminal=False))

    def _be_idle(self) -> None:
        if self.running:
            raise Refused("a process is running", "Wait for it, or stop it.")
