"""The two ends of a printed interval must be the two ends of one recorded interval."""

import re
from itertools import pairwise

from proctor.tracing.model import Trace
from proctor.tracing.sentence import Sentence
from proctor.tracing.words import ENDS, stems

_OTHER = {"low": "high", "high": "low"}


def hold_intervals_together(sentence: Sentence) -> None:
    """Where one end is a recorded end, the other cannot be some value from elsewhere."""
    paper, said = sentence.paper, re.search(r"\bCI\b|(?i:confidence|credible)", sentence.text)
    for low, high in pairwise(sentence.numbers):
        if (low.interval_end, high.interval_end) != ("low", "high"):
            continue
        ends = [paper.traces[number] for number in (low, high) if number in paper.traces]
        partners = [_partners(sentence, end) for end in ends]
        if len(ends) < 2 or any(
            e.number.fits(v) for e, p in zip(ends, partners[::-1], strict=True) for _, v in p
        ):
            continue
        for (anchor, other), found in zip((ends, ends[::-1]), partners, strict=True):
            if (
                found
                and (said or anchor.status == "bound")
                and other.status in ("bound", "matched")
            ):
                fact, value = found[0]
                why = f"that is the interval whose other end is {anchor.number.text}"
                source = paper.binder.facts.source(fact)
                paper.keep(Trace(other.number, "mismatch", fact, source, value, why=why))
                break


def _partners(sentence: Sentence, end: Trace) -> list[tuple[int, float]]:
    """The opposite end of each recorded interval that this could be an end of, scaled alike."""
    binder, side = sentence.binder, end.number.interval_end
    facts, cues = binder.facts, ENDS["low"] | ENDS["high"]

    def quantity(fact: int) -> set[str]:
        return set(stems(binder.segments[int(facts.key[fact])].text)) - cues

    if end.status not in ("bound", "matched") or end.fact is None or not facts.value[end.fact]:
        return []
    scale = (end.expected or 0) / float(facts.value[end.fact])
    return [
        (other, float(facts.value[other]) * scale)
        for fact in dict.fromkeys((end.fact, *end.twins))
        if scale > 0 and facts.key[fact] in binder.ends[side]
        for other in facts.neighbours(fact)
        if facts.key[other] in binder.ends[_OTHER[side]] and facts.stat[other] == facts.stat[fact]
        if quantity(other) == quantity(fact)
    ]
