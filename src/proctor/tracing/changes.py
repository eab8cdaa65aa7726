"""Changes stated in prose, held against operands beside them or the runs under comparison.

Some pair of values explains nearly any percentage, so operands are never searched for freely.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from proctor.tracing.arithmetic import FORMULAS, Claim, Operand, Operation, operand
from proctor.tracing.binder import Binder
from proctor.tracing.context import Context
from proctor.tracing.model import Trace
from proctor.tracing.names import Mention
from proctor.tracing.segments import ANY, MEAN

RUNS = 200  # values of one metric that are compared with each other
CROWDED = 0.25


@dataclass(frozen=True)
class Pair:
    old: Trace
    new: Trace
    ordered: bool
    """The text says which came first, as in "from a to b"."""
    metric: Collection[str]


def _formula(operation: Operation, old: Operand, new: Operand) -> str:
    return FORMULAS[operation].format(old=old.text, new=new.text)


def _moved(old: Operand, new: Operand) -> str:
    before, after = old.values[0], new.values[0]
    return "rose" if after > before else "fell" if after < before else "stayed"


def from_operands(claim: Claim, pairs: Sequence[Pair]) -> Trace | None:
    number, wrong_way = claim.number, None
    for pair in pairs:
        old, new = operand(pair.old), operand(pair.new)
        for operation, value in claim.explanations(old, new):
            trace = Trace(number, "derived", source=_formula(operation, old, new), expected=value)
            if claim.points_right(operation, old.values[0], new.values[0], pair.metric):
                return _on_right_operands(claim, operation, old, new) or trace
            if pair.ordered:
                trace.status, trace.expected = "mismatch", -value
                way = f"{_moved(old, new)} from {old.text} to {new.text}"
                trace.why = f"the direction is wrong: the value {way}"
                wrong_way = trace
    return wrong_way


def _on_right_operands(
    claim: Claim, operation: Operation, old: Operand, new: Operand
) -> Trace | None:
    """Right arithmetic on a wrong number is still wrong."""
    if old.right is None and new.right is None:
        return None
    a, b = (Operand(f"{o.right:.6g}", (o.right,)) if o.right is not None else o for o in (old, new))
    value = claim.value(operation, a.values[-1], b.values[-1])
    if value is None or claim.number.fits(value):
        return None
    why = f"it was computed from a wrong number; the value {_moved(a, b)}"
    return Trace(
        claim.number, "mismatch", source=_formula(operation, a, b), expected=value, why=why
    )


def miscalculated(claim: Claim, pair: Pair) -> Trace | None:
    old, new = operand(pair.old), operand(pair.new)
    values = [
        (v, op)
        for op in claim.operations
        if (v := claim.value(op, old.values[0], new.values[0])) is not None
    ]
    if not values:
        return None
    value, operation = min(values, key=lambda option: abs(option[0] - claim.number.value))
    return Trace(claim.number, "mismatch", source=_formula(operation, old, new), expected=value)


def across_runs(
    binder: Binder,
    claim: Claim,
    context: Context,
    subjects: Sequence[Mention],
    reported: Collection[int],
) -> Trace:
    """One metric, in two records that differ in one respect and agree with all that is named."""
    facts, number = binder.facts, claim.number
    metrics = [m for m in subjects if binder.is_metric(m.segment)]
    printed = {segment for fact in list(reported)[:2000] for segment in facts.path(fact)}
    options: list[tuple[float, float, Operation, int, int]] = []
    wrong_way: list[tuple[float, float, Operation, int, int]] = []
    named = [m for m in subjects if m not in metrics and m.cover == 1]
    for old, new in _comparable(binder, _pool(binder, metrics, context, reported)):
        both = {*facts.path(old), *facts.path(new)}
        if not _agrees(binder, both, named):
            continue
        backwards = claim.references & (both - set(facts.path(old))) and not claim.references & (
            both - set(facts.path(new))
        )
        a, b = float(facts.value[old]), float(facts.value[new])
        words = frozenset().union(
            *(binder.segments[s].telling for s in both if binder.is_metric(s))
        )
        score = (
            sum(context.weights.get(segment, 0) for segment in both)
            + (old in reported)
            + (new in reported)
        )
        for operation in claim.operations:
            value = claim.value(operation, a, b)
            # A bare percentage is a difference only of values that are themselves percentages.
            unlike = operation == "difference" and number.percent and not 1 < max(a, b) <= 100
            if value and not unlike and not backwards:
                right = claim.points_right(operation, a, b, words)
                (options if right else wrong_way).append((score, value, operation, old, new))

    def formula(operation: Operation, old: int, new: int) -> str:
        a, b = (
            source if facts.stat[f] else f"[{source}]"
            for f in (old, new)
            for source in [facts.source(f)]
        )
        return FORMULAS[operation].format(old=a, new=b)

    fitting = [option for option in options if number.fits(option[1])]
    if (
        not fitting
        and metrics
        and number.digits > 1
        and printed.isdisjoint(m.segment for m in metrics)
    ):
        # The paper reports nothing of that metric, so the words were about another.
        return across_runs(
            binder, claim, context, [m for m in subjects if m not in metrics], reported
        )
    if not fitting:
        near = (
            o
            for o in options
            if abs(o[1] - number.value) <= max(abs(number.value), 10 * number.unit)
        )
        closest = sorted(near, key=lambda o: (-round(o[0], 1), abs(o[1] - number.value)))[:3]
        why = "no two values beside it, and no two runs of the metric that it names, give it"
        if opposite := [option for option in wrong_way if number.fits(option[1])]:
            why = f"{formula(*max(opposite)[2:])} has that size, but the opposite direction"
        return Trace(
            number, "unsupported", why=why, nearest=[(formula(*o[2:]), o[1]) for o in closest]
        )
    _, value, *how = max(fitting)
    low, high = number.interval
    reach = max(3, min(20, int(abs(number.value) / (high - low) / 2)))
    cells = {round((option[1] - number.value) / (high - low)) for option in options} - {0}
    chance = sum(abs(cell) <= reach for cell in cells) / (2 * reach)
    trace = Trace(number, "derived", source=formula(*how), expected=value)  # type: ignore[arg-type]
    trace.status, trace.chance = "matched" if chance > CROWDED else "derived", chance
    return trace


def _pool(
    binder: Binder, metrics: Sequence[Mention], context: Context, reported: Collection[int]
) -> list[int]:
    """The values of the metric that is named; with none named, those that the paper reports."""
    facts = binder.facts
    if metrics:
        wanted = {
            m.segment for m in metrics if not any(m.matched < other.matched for other in metrics)
        }
        pool = np.unique(facts.holding(wanted))
        pool = pool[(facts.stat[pool] <= MEAN) & ~binder.single_record[facts.record[pool]]]
        pool = np.union1d(
            pool, [fact for fact in reported if wanted & set(facts.path(fact))][:RUNS]
        ).astype(np.int64)
    else:
        named = np.unique(
            facts.holding([s for s, weight in context.weights.items() if weight >= 0.75])
        )
        named = named[(facts.stat[named] <= MEAN) & ~binder.single_record[facts.record[named]]]
        scores = binder.rank(named, context)
        pool = np.union1d(
            named[scores >= max(scores.max(initial=0) - 1.2, 1.5)], np.fromiter(reported, np.int64)
        )
    pool = pool[~binder.spread_facts(pool)]
    return [
        int(fact) for fact in pool[np.argsort(-binder.rank(pool, context), kind="stable")[:RUNS]]
    ]


def _comparable(binder: Binder, pool: Sequence[int]) -> Iterator[tuple[int, int]]:
    groups: dict[object, list[int]] = defaultdict(list)
    for fact in pool:
        address = binder.facts.address(fact)
        for number in binder.facts.path(fact):
            segment = binder.segments[number]
            if segment.slot.kind == "leaf":  # baseline_error and final_error
                for word in segment.telling:
                    groups[address - {number}, word].append(fact)
            elif segment.text != ANY:
                groups[address - {number}, segment.slot].append(fact)
    yield from dict.fromkeys(
        pair for group in groups.values() for pair in permutations(group[:40], 2)
    )


def _agrees(binder: Binder, segments: set[int], subjects: Sequence[Mention]) -> bool:
    """Of each kind of thing that the text names, the pair has one."""
    slots = {binder.segments[segment].slot for segment in segments}
    answered = {m.spans for m in subjects if m.segment in segments}  # one word may name several
    subjects = [m for m in subjects if m.segment in segments or m.spans not in answered]
    met = {binder.segments[m.segment].slot for m in subjects if m.segment in segments}
    return all(
        binder.segments[m.segment].slot in met
        for m in subjects
        if binder.segments[m.segment].slot in slots
    )
