"""Reported t, F, r, z and chi-square tests, recomputed against their p-values."""

import re
from collections.abc import Iterator, Sequence

from proctor.manuscript.numbers import Printed
from proctor.stats.distributions import p_value
from proctor.tracing.model import Trace

_FREEDOM = r"\d+(?:\.\d+)?(?:\s*,\s*(?:[Nn]\s*=\s*[\d,]+|\d+(?:\.\d+)?))?"
_TEST = re.compile(
    rf"""(?<![^\W_])(?P<test>[tFrzZ]|(?:χ|[Cc]hi|X)(?:\^\{{2\}}|\^?2|²|[\s-]squared?))
    \s*(?:[(\[]\s*(?:df\s*=\s*)?(?P<round>{_FREEDOM})\s*[)\]]|_\{{\(?(?P<low>{_FREEDOM})\)?\}})?
    \s*=\s*(?P<statistic>[-−–]?\s?[\d.,]*\d)
    (?:\s*[,;]\s*df\s*=\s*(?P<stated>{_FREEDOM}))?
    (?:\s*[,;]\s*[^,;=]{{1,12}}=\s*[-−]?[\d.]+){{0,2}}?
    \s*(?:[,;(]|and|with)?\s*[pP](?:[\s-]?value)?\s*(?P<relation>[=<>≤≥])\s*(?P<p>)""",
    re.X,
)
_ONE_SIDED = re.compile(r"(?i)one[\s-](?:tailed|sided)|directional test")
_CORRECTED = re.compile(r"(?i)bonferroni|holm|corrected|adjusted|tukey|fdr|greenhouse|huynh")


def recompute_tests(numbers: Sequence[Printed]) -> Iterator[Trace]:
    """Traces for p-values and degrees of freedom. The statistic is a result like any other."""
    text = numbers[0].passage.text.replace("\u2060", " ")
    for match in _TEST.finditer(text):
        statistic = next(
            (n for n in numbers if match.start("statistic") < n.end <= match.end("statistic")), None
        )
        p = next((n for n in numbers if n.start == match.start("p")), None)
        test = match["test"].replace("Z", "z") if match["test"] in "tFrzZ" else "chi2"
        written = re.sub(
            r",\s*[Nn]\s*=.*", "", match["round"] or match["low"] or match["stated"] or ""
        )
        freedom = [float(part) for part in written.split(",") if part]
        if statistic and p and len(freedom) == {"z": 0, "F": 2}.get(test, 1) and all(freedom):
            yield from (
                Trace(n, "setting") for n in numbers if match.start() <= n.start < statistic.start
            )
            yield _judge(test, freedom, statistic, p, match["relation"], text)


def _judge(
    test: str, freedom: list[float], statistic: Printed, p: Printed, relation: str, text: str
) -> Trace:
    size, half = abs(statistic.value), statistic.unit / 2
    least, exact, most = (
        p_value(test, max(0.0, size + shift), freedom) for shift in (half, 0, -half)
    )
    if test in "trz" and _ONE_SIDED.search(text):
        least /= 2
    if _CORRECTED.search(text):
        most = 1.0
    holds = {"=": least <= p.value + p.unit / 2 and most >= p.value - p.unit / 2}.get(
        relation, least < p.value if relation in "<≤" else most > p.value
    )
    degrees = f"({', '.join(f'{value:g}' for value in freedom)})" if freedom else ""
    trace = Trace(
        p,
        "derived" if holds else "mismatch",
        source=f"{test}{degrees} = {statistic.text}",
        expected=exact,
    )
    if not holds and (exact <= 0.05) != (p.value <= 0.05 and relation not in ">≥"):
        trace.why = "that is on the other side of 0.05"
    return trace
