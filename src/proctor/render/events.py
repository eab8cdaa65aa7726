"""The history in plain words."""

import os
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

from proctor.files.layout import LEDGER, LOGS
from proctor.files.objects import Objects
from proctor.files.secrets import mask
from proctor.findings import counted, listed
from proctor.history.attempts import Attempt
from proctor.history.history import History
from proctor.history.spend import dollars
from proctor.ledger.events import (
    Amended,
    AnyEvent,
    Decided,
    Pinned,
    Recorded,
    Rejected,
    Reproduced,
    Run,
    Signed,
    Started,
)
from proctor.render.findings import show_findings
from proctor.render.terminal import Terminal
from proctor.render.trials import describe_search_event
from proctor.runner import process
from proctor.verdict.disclosures import describe_amendment

TRANSCRIPT_LIMIT = 256 * 1024
_RERUNS = {
    "same": "gave the same bytes",
    "close": "gave the same values, within its tolerance",
    "different": "gave other results",
    "failed": "failed",
    "needed": "failed, as it should",
    "not-needed": "still succeeded: it never needed that input",
    "uncut": "gave its whole outputs: it reads that table from elsewhere",
    "causal": "kept every earlier row",
    "looks-ahead": "changed earlier rows: it looks ahead",
}
_VERBS = {
    "pass": "passed",
    "revise": "asked for a revision at",
    "block": "blocked",
    "release": "released the study at",
    "null-result": "released the study as a null result at",
    "narrow": "asked for narrower claims at",
    "stop": "stopped the study at",
}


def _because(reason: str | None) -> str:
    return f": {reason}" if reason else ""


def describe(event: AnyEvent, history: History) -> str:
    match event:
        case Pinned():
            return f"{event.by} pinned the rules ({counted(len(event.rules), 'file')})"
        case Started() if event.producer.relayed:
            return f"{event.by} exported the prompt for a review of `{event.gate}`"
        case Started():
            agent = f" with {event.producer}" if event.producer.kind == "model" else ""
            attempt = history.attempts.get(event.id)
            open_ = " (no end is recorded)" if attempt and not attempt.ended else ""
            return f"{event.by} started {event.subject}{agent}{open_}{_because(event.reason)}"
        case Recorded(run=None):
            verb = "carried" if event.carry else "sealed"
            return f"{event.by} {verb} `{event.unit}`{_because(event.reason)}"
        case Recorded():
            return (
                f"`{event.unit}` was accepted, with {listed(f'`{name}`' for name in event.outputs)}"
            )
        case Reproduced():
            without = f" without `{event.without}`" if event.without else ""
            without += f" with {event.cut.file} cut at {event.cut.at}" if event.cut else ""
            return f"`{event.unit}` was run again{without}, and {_RERUNS[event.result]}"
        case Rejected():
            first = next((finding.message for finding in event.findings), None)
            return f"the attempt was rejected{_because(first)}"
        case Decided(source="waivers"):
            return f"{event.by} accepted {counted(len(event.waivers), 'waiver')} at `{event.gate}`"
        case Decided():
            who = {"checks": "failed checks", "reviewer": f"the reviewer {event.reviewer}"}
            if event.reviewer and event.reviewer.relayed:
                who["reviewer"] += f", relayed by {event.by},"
            back = f", to go to `{event.send_back.unit}`" if event.send_back else ""
            froze = (
                f", which froze {listed(f'`{n}`' for n in event.freezes)}" if event.freezes else ""
            )
            said = _because(event.comment if event.source == "person" else None)
            subject = who.get(event.source, event.by)
            return f"{subject} {_VERBS[event.outcome]} `{event.gate}`{back}{froze}{said}"
        case Amended():
            return f"amendment: {describe_amendment(event)}"
        case Signed():
            return f"{event.by} signed event {event.event[:8]}"
    return describe_search_event(event)


def show_log(out: Terminal, history: History) -> None:
    for event in history.events.values():
        notes = " (after a merge)" * (len(event.parents) > 1) + " (disowned)" * (
            event.id in history.disowned
        )
        notes += " (imported)" * event.imported
        when = event.at[:16].replace("T", " ")
        out.line(
            (event.short, "yellow"),
            (f" {when} ", "dim"),
            describe(event, history),
            (notes, "dim"),
            wrap=False,
        )


def usage_of(run: Run) -> str | None:
    if not (usage := run.usage):
        return None
    tokens = "tokens unknown" if usage.tokens is None else f"{usage.tokens:,} tokens"
    cost = "cost unknown" if usage.usd is None else dollars(usage.usd)
    served = f"; served by {listed(usage.models)}" if usage.models else ""
    return f"{tokens}, {cost}{' at your listed price' * usage.priced}{served}"


def _facts(event: AnyEvent, started: Started | None) -> Iterator[tuple[str, str]]:
    yield "at", event.at
    yield "file", f"{LEDGER}/{event.file_name}"
    yield "parents", " ".join(parent[:8] for parent in event.parents) or "none"
    if started and started.argv:
        if started.launcher:
            yield "launcher", shlex.join(started.launcher)
        yield "argv", shlex.join(started.argv)
        state = (
            f", at commit {started.commit[:12]}{' with uncommitted changes' * bool(started.dirty)}"
            if started.commit
            else ""
        )
        yield "on", f"{started.platform}{state}"
    if started and started.argv and (run := getattr(event, "run", None)):
        yield "ended", f"exit code {run.exit_code} after {run.seconds:g} s"
        if used := usage_of(run):
            yield "used", used
    if fingerprint := getattr(event, "fingerprint", None):
        yield "failure", fingerprint
    digests = {
        "rules": getattr(event, "rules", None) or {},
        "input": getattr(event, "inputs", {}),
        "output": getattr(event, "digests", {}),
        "froze": getattr(event, "freezes", {}),
    }
    for label, named in digests.items():
        yield from ((label, f"{digest[:12]} {name}") for name, digest in named.items())
    for answer in getattr(event, "answers", ()):
        yield "yes" if answer.yes else "no", answer.question


def show_event(out: Terminal, event: AnyEvent, history: History, root: Path) -> None:
    run = getattr(event, "run", None)
    attempt = history.attempts.get(run.attempt if run else event.id)
    out.line((f"{event.short} ", "yellow"), (describe(event, history), "bold"))
    for label, value in _facts(event, attempt.started if attempt else None):
        out.line((f"{label:<9}", "dim"), value, indent=2, wrap=False)
    ended = attempt.ended if attempt and attempt.ended else event
    if findings := (*getattr(ended, "findings", ()), *getattr(ended, "disclosed", ())):
        out.heading("Findings")
        show_findings(out, findings)
    if attempt:
        _show_transcript(out, attempt, root)


def transcript(
    attempt: Attempt, root: Path, variables: Mapping[str, str] = os.environ
) -> dict[str, str]:
    """The prompt, the reply and the process's own output, by title, with credentials masked."""
    logs = root / LOGS / attempt.started.id
    kept = {"Prompt": attempt.started.prompt, "Reply": getattr(attempt.ended, "reply", None)}
    texts = {
        t: (Objects(root).get(d) or b"").decode(errors="replace") for t, d in kept.items() if d
    }
    for title, name in (("Output", process.STDOUT), ("Error output", process.STDERR)):
        if (logs / name).is_file():
            text = process.tail(logs / name, TRANSCRIPT_LIMIT)
            cut = (logs / name).stat().st_size > TRANSCRIPT_LIMIT
            # Half a credential would not be recognised, so a word that is cut off is dropped.
            text = text.split(None, 1)[-1] if cut and text.strip() else text
            text = text if attempt.ended else text[: max(map(text.rfind, " \n")) + 1]
            texts[title + " (its end)" * cut] = text
    return {
        title: mask(process.plain(text), variables)
        for title, text in texts.items()
        if text.strip() and not (title == "Output" and text == texts.get("Reply"))
    }


def _show_transcript(out: Terminal, attempt: Attempt, root: Path) -> None:
    started, logs = attempt.started, root / LOGS / attempt.started.id
    for title, text in transcript(attempt, root).items():
        out.heading(title)
        out.quoted(text.splitlines())
    if not logs.is_dir() and not started.producer.relayed:
        out.heading("The process's own output is not in this copy: logs are not committed.")
    elif (logs / "outputs").is_dir():
        out.heading("What it wrote is kept in")
        out.line(f"{LOGS}/{started.id}/outputs", indent=2, wrap=False)
