"""One approved unit or review, running beside the server."""

import os
import threading
import time
from collections.abc import Mapping
from typing import Any

from proctor.actions.attempt import Call, Watch
from proctor.actions.challenge import challenge
from proctor.actions.execute import execute
from proctor.actions.session import Actor
from proctor.actions.upcoming import Upcoming
from proctor.errors import ProctorError
from proctor.history.attempts import Attempt
from proctor.history.history import History
from proctor.history.spend import duration
from proctor.ledger.events import Rejected, Started
from proctor.ledger.read import read_ledger
from proctor.render.events import describe, transcript, usage_of
from proctor.study.study import Study


class Job:
    def __init__(self, study: Study, due: Upcoming, actor: Actor) -> None:
        assert due.call
        self.study, self.call = study, due.call
        self.started: Started | None = None
        self.error: ProctorError | None = None
        self.stopping, self.began = threading.Event(), time.monotonic()
        self.thread = threading.Thread(target=self._work, args=(due, actor))
        self.thread.start()

    def _work(self, due: Upcoming, actor: Actor) -> None:
        def tick(seconds: float) -> None:
            if self.stopping.is_set():
                raise KeyboardInterrupt

        def starting(call: Call) -> None:
            self.call = call

        watch = Watch(starting, tick, lambda started: setattr(self, "started", started))
        try:
            if due.unit:
                execute(self.study, due.unit, actor, watch, again=False, reason=None)
            elif due.gate:
                challenge(self.study, due.gate, actor, watch)
        except ProctorError as error:
            self.error = error
        except OSError as error:
            self.error = ProctorError(str(error))

    def view(self) -> dict[str, Any]:
        subject, root = self.call.started.subject, self.study.root
        if self.thread.is_alive():
            variables = self.call.launch.variables
            waited = duration(round(time.monotonic() - self.began))
            return _NOTHING | {
                "subject": subject,
                "running": True,
                "stoppable": not self.stopping.is_set(),
                "process": "being stopped" if self.stopping.is_set() else f"for {waited}",
                "outputs": "not judged until the process ends",
                "texts": transcript(Attempt(self.started), root, variables) if self.started else {},
            }
        history = History(read_ledger(root).events.values())
        own = [
            a for a in history.attempts.values() if a.started.id not in self.study.history.attempts
        ]
        if attempt := next((a for a in own if a.started.subject == subject), None):
            return attempt_view(attempt, history, self.study, self.call.launch.variables)
        why = f"{self.error.message}. {self.error.fix}" if self.error else "see the terminal"
        return _NOTHING | {"subject": subject, "process": f"never started: {why}"}


_NOTHING: dict[str, Any] = {
    **dict.fromkeys(("running", "stoppable", "state", "usage")),
    "outputs": "none",
    "findings": [],
    "texts": {},
}


def attempt_view(
    attempt: Attempt, history: History, study: Study, variables: Mapping[str, str] = os.environ
) -> dict[str, Any]:
    """How the process ended, apart from what became of its outputs."""
    view = _NOTHING | {"subject": attempt.started.subject, "process": "no end is recorded"}
    view["texts"] = transcript(attempt, study.root, variables)
    if not (ended := attempt.ended) or not (run := ended.run):
        return view
    findings, rejected = getattr(ended, "findings", ()), isinstance(ended, Rejected)
    how = "ended" if run.exit_code is None else f"exited with code {run.exit_code}"
    how = f"was ended by signal {-run.exit_code}" if run.exit_code and run.exit_code < 0 else how
    stopped = isinstance(ended, Rejected) and ended.fingerprint is None
    return view | {
        "process": f"{'was stopped' if stopped else how} after {duration(run.seconds)}",
        "state": "rejected" if rejected else "accepted",
        "outputs": "nothing entered the study" if rejected else describe(ended, history),
        "usage": usage_of(run),
        "findings": findings,
    }
