"""Which of the names in a sentence a number is said to be of."""

import re
from collections.abc import Sequence
from itertools import pairwise

from proctor.manuscript.numbers import Printed
from proctor.tracing import wording
from proctor.tracing.context import Context, strongest
from proctor.tracing.names import Mention
from proctor.tracing.sentence import Sentence
from proctor.tracing.units import scales_for
from proctor.tracing.words import stems


def context_of(sentence: Sentence, number: Printed, results: Sequence[Printed]) -> Context:
    context = Context(stems=frozenset(stems(sentence.text)), end=number.interval_end)
    context.scales, context.unit = scales_for(number)
    one_of_many = wording.PICKED.search(sentence.text) and not re.search(
        r"(?i)\b(?:mean|average)", sentence.text
    )
    context.picked = bool(one_of_many or number.range_with or number.bound)
    own, busy = (
        sentence.clause(number.start),
        {sentence.clause(other.start) for other in (*results, *sentence.changes)},
    )
    beside = [m for m in sentence.mentions if sentence.is_beside(m, number)]
    near = [m for m in sentence.mentions if sentence.clause(m.start) == own]
    free = [m for m in sentence.mentions if sentence.clause(m.start) not in busy]
    leading = sentence.lead.mentions if sentence.lead else []
    context.add(sentence.binder.names.in_label(" ".join(sentence.passage.section[-2:])), 0.2)
    context.add(sentence.earlier, 0.3)
    context.add((*sentence.mentions, *leading), 0.6)
    context.add((*near, *free), 0.85)
    context.add(beside)

    subjects = [
        m
        for m in sentence.subjects
        if (m in near or m in free) and not _of_another(sentence, m, number)
    ]
    subjects += sentence.lead.subjects if sentence.lead else []
    compared = wording.REFERENCE_VALUE.search(
        sentence.passage.text, sentence.clause_starts[own], number.start
    )
    firmly_beside = [m for m in beside if m.firm and m.cover == 1]
    context.against = [*firmly_beside, *subjects]
    if any(sentence.binder.is_metric(m.segment) and m.end <= number.start for m in firmly_beside):
        context.metrics = [m for m in beside if sentence.binder.is_metric(m.segment)]
    context.stems |= {"mean"} if re.search(r"\bM(?:s|_\{\w+\})?\s?=", sentence.text) else set()
    context.tolerated = int(
        bool(compared) and not any(not sentence.binder.is_metric(m.segment) for m in firmly_beside)
    )
    if compared and not context.tolerated:
        context.against = [
            *firmly_beside,
            *(m for m in subjects if sentence.binder.is_metric(m.segment)),
        ]

    # A name that has a number of its own cannot also vouch for this one, if this has its own.
    slots = {
        sentence.binder.segments[m.segment].slot
        for m in context.against
        if m in near or m in beside
    }
    taken = [
        m
        for m in sentence.mentions
        if m not in beside and m not in free and sentence.binder.segments[m.segment].slot in slots
        if m not in near
        or (firmly_beside and any(sentence.is_beside(m, other) for other in results))
    ]
    if "respectively" in sentence.text:
        context.against, taken = _in_order(sentence, number, results)
    context.shield = strongest(m for m in (*sentence.mentions, *leading) if m not in taken)
    return context


def _of_another(sentence: Sentence, mention: Mention, number: Printed) -> bool:
    """As "the baseline" is in "from 0.9 for the baseline to 0.8"."""
    compared = (
        wording.VERSUS.search(number.before(30))
        or number.passage.text[number.start - 4 : number.start] == " to "
    )
    if sentence.is_beside(mention, number) or (
        compared and sentence.binder.is_metric(mention.segment)
    ):
        return False
    if sentence.binder.is_metric(mention.segment):
        later = (other for other in sentence.numbers if other.start > number.start)
        return mention.start > number.start and any(
            sentence.is_beside(mention, other) for other in later
        )
    earlier = [n for n in sentence.numbers if n.end <= mention.start and not n.spread_of][-1:]
    if any(mention.end <= number.start and sentence.from_to(old, number) for old in earlier):
        return True
    return any(
        other is not number and sentence.is_beside(mention, other) and other.digits > 1
        for other in sentence.numbers
    )


def _in_order(
    sentence: Sentence, number: Printed, results: Sequence[Printed]
) -> tuple[list[Mention], list[Mention]]:
    """Where as many names as numbers are listed, each number has the name in its place."""
    by_slot: dict[object, list[Mention]] = {}
    for mention in strongest(m for m in sentence.mentions if m.firm and m.cover >= 0.5).values():
        by_slot.setdefault(sentence.binder.segments[mention.segment].slot, []).append(mention)
    lists = [
        sorted(group, key=lambda m: m.start)
        for group in by_slot.values()
        if len(group) == len(results) > 1
    ]
    lists = [
        group for group in lists if all(a.end <= b.start <= a.end + 12 for a, b in pairwise(group))
    ]
    own = [group[results.index(number)] for group in lists] if number in results else []
    others = {m.segment for group in lists for m in group} - {m.segment for m in own}
    return own, [m for m in sentence.mentions if own and m.segment in others]
