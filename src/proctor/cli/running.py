"""What is shown while a process runs, and when it has ended."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn

import typer

from proctor.actions.attempt import Call, Watch
from proctor.cli.common import activity, finish, prefix
from proctor.findings import listed
from proctor.history.spend import duration
from proctor.ledger.events import End, Rejected, Reproduced
from proctor.render.events import describe, usage_of
from proctor.render.findings import show_findings
from proctor.render.preview import warnings_before
from proctor.render.terminal import Terminal
from proctor.render.verdict import show_next
from proctor.study.study import Study
from proctor.verdict.model import Step


@contextmanager
def running(study: Study) -> Iterator[Watch]:
    out = Terminal(sys.stderr)

    def starting(call: Call) -> None:
        for warning in warnings_before(study, call):
            out.line(("warning", "bold yellow"), f": {warning}")
        producer, without = call.started.producer, call.started.without
        how = (
            f" with {producer}"
            if producer.kind == "model"
            else f" without `{without}`"
            if without
            else ""
        )
        out.line((f"Running {call.started.subject}{how}", "dim"))

    with activity(heartbeat=60) as update:
        yield Watch(
            starting,
            lambda seconds: update(lambda: f"{duration(round(seconds))} so far; Ctrl-C stops it"),
        )


def report_rejection(context: typer.Context, ended: Rejected, cost: str) -> NoReturn:
    out = Terminal()
    show_findings(out, ended.findings)
    out.line(("Rejected", "bold red"), f": nothing entered the study. {cost}")
    show_next(out, Step(("log", ended.short), "read the transcript"), prefix(context))
    raise typer.Exit(1)


def report_attempt(
    context: typer.Context,
    study: Study,
    ended: End,
    displaced: Sequence[str] = (),
) -> None:
    out = Terminal()
    if ended.run and (used := usage_of(ended.run)):
        out.line((f"Took {duration(ended.run.seconds)}; {used}", "dim"))
    if isinstance(ended, Rejected):
        report_rejection(context, ended, "The attempt is counted; no revision is spent.")
    if displaced:
        out.line(f"Moved aside: {listed(displaced)}")
    if isinstance(ended, Reproduced):
        show_findings(out, ended.findings)
        if ended.result == "failed":
            out.line(f"It did not finish, which proves nothing. See `proctor log {ended.short}`.")
    if isinstance(ended, Reproduced) and ended.unit not in study.contract.units:
        out.line(describe(ended, study.history))
    else:
        finish(context, study, describe(ended, study.history), getattr(ended, "gate", None))
    if isinstance(ended, Reproduced) and ended.result not in ("same", "close", "needed", "causal"):
        raise typer.Exit(1)
