"""A change stated in a sentence: what it compares, and which explanation it gets."""

import re
from dataclasses import replace
from itertools import permutations

from proctor.manuscript.numbers import Printed
from proctor.tracing import wording
from proctor.tracing.arithmetic import read_claim
from proctor.tracing.binder import LIKELY
from proctor.tracing.changes import Pair, across_runs, from_operands, miscalculated
from proctor.tracing.context import Context
from proctor.tracing.model import FLAGGED, SOUND, Trace
from proctor.tracing.names import Mention
from proctor.tracing.sentence import Sentence
from proctor.tracing.words import MEASURES, stems


def _pairs(sentence: Sentence) -> list[Pair]:
    """The operands beside a change: first those that the text puts in order."""
    own, ordered = sentence.traced(), []
    for first, second in permutations(own, 2):
        a, b = first.number, second.number
        compared = (
            wording.REFERENCE_VALUE.search(a.before(40)) and len(own) == 2 and b.start < a.start
        )
        if (a.start < b.start and sentence.from_to(a, b)) or compared:
            ordered.append(Pair(first, second, True, sentence.metric_words(second)))
    taken = {(pair.new, pair.old) for pair in ordered}
    loose = (pair for pair in permutations(sentence.traced(wide=True), 2) if pair not in taken)
    alike = (p for p in loose if (p[0].status == "setting") == (p[1].status == "setting"))
    return ordered + [Pair(old, new, False, sentence.metric_words(new)) for old, new in alike]


def trace_change(sentence: Sentence, number: Printed, context: Context) -> Trace:
    binder, clause = sentence.binder, sentence.clause(number.start)
    cue = max(
        (
            sentence.start + m.start()
            for m in wording.CHANGE.finditer(sentence.passage.text[sentence.start : number.start])
        ),
        default=sentence.start,
    )
    claim = read_claim(number, cue, about_errors="error" in context.stems)
    pairs = _pairs(sentence)
    if trace := from_operands(claim, pairs):
        return trace
    signed = replace(
        context,
        scales=(*context.scales, *(-s for s in context.scales if not number.signed)),
        tolerated=1,
    )
    standing = binder.credible(number, signed)[0]
    recorded = [
        m
        for m in standing
        if any(
            wording.CHANGE.search(" ".join(stems(binder.segments[s].name)))
            for s in binder.facts.path(m.fact)[-2:]
        )
    ]
    if recorded:
        return binder.accept(number, recorded, signed, sentence.paper.reported)
    # A recorded effect is a change too. An accuracy that happens to be equal is not.
    effects = [
        m
        for m in standing
        if not any(
            binder.segments[s].telling & (MEASURES - {"gain", "effect"})
            for s in binder.facts.path(m.fact)
        )
    ]
    if (
        effects
        and not number.percent
        and number.digits > 1
        and binder.chance(number, signed.scales) < 2 * LIKELY
    ):
        return binder.accept(number, effects, signed, sentence.paper.reported)
    subjects = _of_change(sentence, number, clause, context)
    metric = frozenset().union(*(m.matched for m in subjects if binder.is_metric(m.segment)))
    stated = [
        p
        for p in pairs
        if p.ordered and p.new.status != "setting" and (not metric or metric & set(p.metric))
    ]
    if (
        not stated
        and len(own := [t for t in sentence.traced() if t.status in SOUND]) == 2
        and len(sentence.changes) == 1
    ):
        words = sentence.metric_words(own[0])
        stated = [
            p
            for p in pairs
            if {p.old, p.new} == set(own)
            and words == sentence.metric_words(own[1])
            and (not metric or metric & words)
        ]
        stated = [
            p
            for p in stated
            if claim.points_right("relative", p.old.number.value, p.new.number.value, words)
        ][:1]
    stated = [pair for pair in stated if not _apart(sentence, number, pair.new.number)]
    if stated and len(stated) >= len(sentence.changes):
        nearest = min(stated, key=lambda pair: abs(pair.new.number.start - number.start))
        if trace := miscalculated(claim, nearest):
            return trace
    text = sentence.passage.text
    compared = {
        m.segment
        for m in subjects
        if wording.COMPARED.search(text[max(sentence.start, m.start - 30) : m.start])
    }
    claim = replace(claim, references=frozenset(compared))
    trace = across_runs(binder, claim, context, subjects, sentence.paper.reported)
    if trace.status in FLAGGED and standing and binder.chance(number, signed.scales) < LIKELY / 4:
        return binder.accept(number, standing, signed, sentence.paper.reported)
    return trace


def _apart(sentence: Sentence, one: Printed, other: Printed) -> bool:
    start, end = sorted((one.start, other.start))
    return bool(
        re.search(
            r";|, (?:and|but)\b|\b(?:while|whereas|and [a-z]+(?:s|ed))\b",
            sentence.passage.text[start:end],
        )
    )


def _of_change(sentence: Sentence, number: Printed, clause: int, context: Context) -> list[Mention]:
    """What a change is said to be of: its own clause's metric, or else the sentence's."""
    busy = {sentence.clause(other.start) for other in sentence.changes} - {clause}
    named = [
        m
        for m in sentence.mentions
        if (m.firm or sentence.binder.is_metric(m.segment)) and m.cover >= 0.5
    ]
    metrics = [m for m in named if sentence.binder.is_metric(m.segment)]
    others = [m for m in named if m not in metrics and sentence.clause(m.start) not in busy]
    others += [m for m in (sentence.lead.mentions if sentence.lead else ()) if m.firm]
    # "training" is half of `train_loss`, but not the half that says what is measured.
    metrics = [m for m in metrics if m.cover > 0.5 or m.matched & MEASURES]
    own = [m for m in metrics if sentence.clause(m.start) == clause]
    start, end = (*sentence.clause_starts, sentence.end)[clause : clause + 2]
    if not own and MEASURES.intersection(stems(sentence.passage.text[start:end])) - {
        "gain",
        "effect",
    }:
        return others  # it has a metric of its own, under a name that no file uses
    earlier = [m for m in metrics if m.start < number.start]
    return [*(own or earlier or metrics), *others]
