"""What is shown while a process runs, and when it has ended."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import typer

from proctor.actions.attempt import Call, Watch
from proctor.cli.common import activity, finish, prefix
from proctor.findings import listed
from proctor.ledger.events import Decided, Recorded, Rejected
from proctor.render.events import describe
from proctor.render.findings import show_findings
from proctor.render.preview import duration, warnings_before
from proctor.render.terminal import Terminal
from proctor.render.verdict import show_next
from proctor.study.study import Study
from proctor.verdict.model import Step


@contextmanager
def running(study: Study, *, unit: str | None = None, gate: str | None = None) -> Iterator[Watch]:
    out, what = Terminal(sys.stderr), f"`{unit}`" if unit else f"the review of `{gate}`"

    def starting(call: Call) -> None:
        for warning in warnings_before(study, call):
            out.line(("warning", "bold yellow"), f": {warning}")
        producer = call.started.producer
        out.line(
            (f"Running {what}{f' with {producer}' if producer.kind == 'model' else ''}", "dim")
        )

    with activity() as update:
        yield Watch(
            starting,
            lambda seconds: update(lambda: f"{duration(round(seconds))} so far; Ctrl-C stops it"),
        )


def report_attempt(
    context: typer.Context,
    study: Study,
    ended: Recorded | Decided | Rejected,
    displaced: Sequence[str] = (),
) -> None:
    out = Terminal()
    if isinstance(ended, Rejected):
        show_findings(out, ended.findings)
        out.line(("Rejected", "bold red"), ": nothing entered the study. The attempt is counted.")
        show_next(out, Step(("log", ended.short), "read the transcript"), prefix(context))
        raise typer.Exit(1)
    if displaced:
        out.line(f"Moved aside: {listed(displaced)}")
    finish(context, study, describe(ended, study.history), getattr(ended, "gate", None))
