"""An audit's result: every number with its status, and the findings that follow from them."""

import math
from collections import Counter
from dataclasses import dataclass, field

from proctor.findings import Finding
from proctor.manuscript.model import Manuscript
from proctor.manuscript.numbers import Printed
from proctor.manuscript.sources import Sources
from proctor.tracing.model import STATUSES, Status, Trace
from proctor.tracing.results import Results


@dataclass(frozen=True)
class Number:
    file: str
    line: int
    column: int
    text: str
    status: Status
    source: str | None
    expected: float | None
    chance: float | None
    reason: str | None
    candidates: list[dict[str, str | float]]


@dataclass
class Audit:
    numbers: list[Number]
    findings: list[Finding]
    values: int
    files: int
    manuscript: Manuscript
    results: Results
    printed: list[Printed]
    """Where each of `numbers` stands in the manuscript."""
    lines: dict[tuple[str | None, int | None], str] = field(default_factory=dict)
    """The source line of each finding."""

    @property
    def counts(self) -> dict[Status, int]:
        counts = Counter(number.status for number in self.numbers)
        return {status: counts[status] for status in STATUSES}

    @property
    def checked(self) -> int:
        return sum(
            count
            for status, count in self.counts.items()
            if status not in ("setting", "ignored", "waived")
        )


def shown(value: float, trace: Trace, finer: int = 0) -> str:
    """A value at the number's own precision, or as much finer as it takes to tell it from zero."""
    number = trace.number
    places = max(0, round(-math.log10(number.unit)) + finer)
    text = f"{value:.{places}f}"
    if places > 8 or abs(value) >= 1e15 or (value and not float(text)):
        text = f"{value:.{max(number.digits + finer, 2)}g}"
    return text + "%" * number.percent


def as_number(trace: Trace, sources: Sources) -> Number:
    start, end = trace.number.span
    file, line, column, _ = sources.place(start)
    whole = start < end <= start + 80 and sources.file_at(start) is sources.file_at(end - 1)
    text = sources.between(
        start, end if whole else trace.number.passage.ends[trace.number.start]
    ).split("\n")[0]
    candidates: list[dict[str, str | float]] = [{"source": s, "value": v} for s, v in trace.nearest]
    chance = None if trace.chance is None else round(trace.chance, 3)
    return Number(
        file,
        line,
        column,
        text,
        trace.status,
        trace.source,
        trace.expected,
        chance,
        trace.why or None,
        candidates,
    )


def percent(chance: float) -> str:
    """A chance is estimated from a few neighbours, so it is never said to be nil."""
    return f"{chance:.0%}" if chance >= 0.01 else "under 1%"


def as_finding(trace: Trace, number: Number, *, strict: bool) -> Finding | None:
    printed, why = trace.number.text, f": {trace.why}" if trace.why else ""
    if trace.status == "mismatch" and trace.expected is not None:
        code, right = "number-mismatch", shown(trace.expected, trace)
        verb = "holds" if trace.fact is not None else "gives"
        message = (
            f"{printed} is printed, but {trace.source} {verb} "
            f"{right}{f' ({trace.why})' if why else ''}"
        )
        fix = f"Print {right}, or name its true source in a `proctor:` comment."
        if "direction" in trace.why:
            message, fix = (
                f"{printed} has the right size, but {trace.why}",
                "Say which way it went.",
            )
    elif trace.status == "unsupported":
        code, message = "number-unsupported", f"nothing backs {printed}{why}"
        nearest = "; ".join(
            f"{shown(value, trace, 1)} at {source}" for source, value in trace.nearest
        )
        message += f". Nearest: {nearest}" if nearest else ""
        fix = "Record the result, correct the number, or bind or waive it in a `proctor:` comment."
    elif trace.status == "matched" and strict:
        code = "number-matched"
        message = (
            f"{printed} is at {trace.source}, but nothing ties it there (chance "
            f"{percent(trace.chance or 0)})"
        )
        fix = "Name its run and metric, or bind it in a `proctor:` comment."
    else:
        return None
    return Finding(code, message, fix, file=number.file, line=number.line, column=number.column)
