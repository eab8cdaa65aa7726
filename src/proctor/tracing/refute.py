"""What a number that could not be tied should have been, or what comes nearest."""

import math
import re
from collections.abc import Collection, Iterator

import numpy as np

from proctor.manuscript.numbers import Printed
from proctor.tracing.aggregates import Integers
from proctor.tracing.binder import BEST, Binder, Match
from proctor.tracing.context import Context
from proctor.tracing.model import Trace
from proctor.tracing.segments import (
    MEAN,
)

FAR = 4  # a value that is off by more than this many times is some other quantity
_ONE_OF_MANY = r"(?i)best|worst|peak|max|min|seed|fold|epoch|step|rang|between"


def refute(binder: Binder, number: Printed, fallen: list[Match], context: Context) -> Trace:
    """A mismatch where the context leads to one value; otherwise unsupported."""
    pointed = _pointed_at(binder, context)
    for fact, found_at in _alternatives(binder, fallen, pointed, context):
        scale = _scale_for(binder, number, fact, context)
        right = float(binder.facts.value[fact]) * scale
        alike = found_at is not None or abs(right - number.value) <= FAR * max(
            min(abs(right), abs(number.value)), 10 * number.unit
        )
        if found_at is None and scale != 1 and right * number.value < 0:
            continue  # neither its sign nor its size is right
        if alike and not number.fits(right) and binder.scales(number, fact, context):
            trace = binder.trace(number, "mismatch", fact, scale)
            trace.why = (
                f"it is the value at {binder.facts.source(found_at)}"
                if found_at is not None
                else ""
            )
            return trace
    trace = Trace(number, "unsupported", nearest=_nearest(binder, number, pointed, context))
    if fallen:
        trace.why = "the same value is recorded, but not for what the text names"
    return trace


def near_miss(
    binder: Binder, matched: Trace, context: Context, known: Collection[int]
) -> Trace | None:
    """A slip in the last digit of a reported value is likelier than a value out of the blue."""
    number, fact = matched.number, matched.fact

    def of_named_metric(fact: int) -> bool:
        return any(
            binder.is_metric(s) and context.weights.get(s, 0) > 0.6 for s in binder.facts.path(fact)
        )

    if (
        fact is None
        or fact in known
        or number.digits < 3
        or (of_named_metric(fact) and not binder.is_single(fact))
    ):
        return None
    if (
        binder.is_single(fact)
        and context.picked
        and of_named_metric(fact)
        and re.search(_ONE_OF_MANY, number.before() + number.after(30))
    ):
        return None
    for scale in context.scales:
        ends = sorted((number.value + side * 3.5 * number.unit) / scale for side in (-1, 1))
        for other in binder.facts.between(*ends)[:200].tolist():
            meant = other in known or binder.tied(other, context)
            if (
                meant
                and binder.facts.stat[other] <= MEAN
                and of_named_metric(other)
                and binder.rival(other, context) is None
            ):
                fits = number.fits(float(binder.facts.value[other]) * scale)
                return None if fits else binder.trace(number, "mismatch", other, scale)
    return None


def _pointed_at(binder: Binder, context: Context) -> Integers:
    """The facts that the context names best, whatever their value."""
    facts = binder.facts.holding(
        [s for s, mention in context.named.items() if mention.cover >= 0.5]
    )
    scores = binder.rank(facts, context)
    return (
        np.unique(facts[scores > scores.max() - 0.015])
        if len(facts) and scores.max() > 0
        else facts[:0]
    )


def _scale_for(binder: Binder, number: Printed, fact: int, context: Context) -> float:
    value = abs(float(binder.facts.value[fact]))
    if not value or not number.value:
        return 1.0
    return min(
        binder.scales(number, fact, context) or [1.0],
        key=lambda scale: abs(math.log(value * abs(scale) / abs(number.value))),
    )


def _alternatives(
    binder: Binder, fallen: list[Match], pointed: Integers, context: Context
) -> Iterator[tuple[int, int | None]]:
    rivals = [
        (rival, m.fact) for m in fallen if (rival := binder.rival(m.fact, context)) is not None
    ]
    if context.end:  # the value in its middle is never what an end should have been
        pointed = pointed[np.isin(binder.facts.key[pointed], binder.ends[context.end])]
    if 0 < len(pointed) <= BEST and not context.tolerated:
        tied = [int(fact) for fact in pointed if binder.tied(int(fact), context)]
        if tied and np.allclose(
            binder.facts.value[tied], binder.facts.value[tied[0]], rtol=1e-9, atol=0
        ):
            yield tied[0], next((fact for rival, fact in rivals if rival in tied), None)
    yield from (
        pair
        for pair in rivals
        if not binder.other_metric(pair[0], context)
        and binder.tied(pair[0], context, by_value=True)
    )


def _nearest(
    binder: Binder, number: Printed, pointed: Integers, context: Context
) -> list[tuple[str, float]]:
    options = []
    for scale in context.scales:
        around = binder.facts.around(number.value / scale, 60)
        facts = pointed if len(pointed) else around[binder.facts.stat[around] <= MEAN]
        distances = np.abs(binder.facts.value[facts] * scale - number.value)
        near = [
            i
            for i in np.argsort(distances)[:6]
            if distances[i] <= max(abs(number.value), 10 * number.unit) / 2
        ]
        options += [
            (distances[i], int(facts[i]), scale)
            for i in near
            if scale in binder.scales(number, int(facts[i]), context)
        ]
    values = {
        round(float(binder.facts.value[f]) * s, 12): f for _, f, s in sorted(options, reverse=True)
    }
    closest = sorted(values, key=lambda value: abs(value - number.value))[:3]
    return [(binder.facts.source(values[value]), value) for value in closest]
