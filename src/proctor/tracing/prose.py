"""The numbers of running text, a sentence at a time."""

from dataclasses import replace

from proctor.manuscript.numbers import Printed
from proctor.tracing import wording
from proctor.tracing.binder import LIKELY
from proctor.tracing.computed import from_neighbours, from_tables, mean_of_cells, sum_of_neighbours
from proctor.tracing.context import Context
from proctor.tracing.intervals import hold_intervals_together
from proctor.tracing.model import FLAGGED, SOUND, Trace
from proctor.tracing.prose_changes import trace_change
from proctor.tracing.refute import near_miss, refute
from proctor.tracing.sentence import Sentence
from proctor.tracing.sentence_context import context_of


def trace_sentence(sentence: Sentence) -> None:
    paper, roles = sentence.paper, sentence.roles()
    claims = [number for number, role in roles.items() if role in ("result", "doubtful")]
    values = [n for n in claims if n not in sentence.changes and roles[n] == "result"]
    for number in sorted(roles, key=lambda number: number in sentence.changes):
        role = roles[number]
        if number in paper.traces:
            continue
        if role == "setting" or role == "ignored":
            paper.keep(Trace(number, role))
            continue
        if number in sentence.changes:
            trace = trace_change(
                sentence,
                number,
                context_of(sentence, number, [n for n in claims if n in sentence.changes]),
            )
        else:
            trace = _value(
                sentence, number, context_of(sentence, number, values), certain=role == "result"
            )
        doubtful = role == "doubtful" and not _settles_doubt(sentence, trace)
        paper.keep(Trace(number, "setting") if doubtful else trace)
    for number in sentence.numbers:
        if number.spread_of in paper.traces and number.spread_of and number not in paper.traces:
            paper.keep(paper.spreads.trace(number, paper.traces[number.spread_of]))
    hold_intervals_together(sentence)
    for number in sentence.changes:  # a range is one claim
        partner = paper.traces.get(number.range_with) if number.range_with else None
        if partner and partner.status in FLAGGED and paper.traces[number].status in SOUND:
            why = f"the other end of its range, {partner.number.text}, has nothing behind it"
            paper.keep(Trace(number, "unsupported", why=why))


def _settles_doubt(sentence: Sentence, trace: Trace) -> bool:
    """A number that might have been a setting is a result after all, if it is this one."""
    number = trace.number
    if trace.status in ("bound", "derived"):
        return number.bound in ("", "about") or number.percent or not number.whole
    if trace.status == "matched":
        return number.digits > 2 and (trace.chance or 0) < LIKELY
    slip = trace.expected is not None and abs(trace.expected - number.value) < 5 * number.unit
    return trace.status == "mismatch" and slip and number.digits > 2 - number.whole


def _value(sentence: Sentence, number: Printed, context: Context, *, certain: bool) -> Trace:
    if any(other.spread_of is number for other in sentence.numbers):
        context.picked = False
    standing, fallen = sentence.binder.credible(number, context)
    trace = (
        sentence.binder.accept(number, standing, context, sentence.paper.reported)
        if standing
        else None
    )
    if trace and (trace.status == "bound" or not certain):
        return trace
    if computed := from_neighbours(sentence, number, context):
        return computed
    if trace:
        return near_miss(sentence.binder, trace, context, sentence.paper.reported) or trace
    if computed := mean_of_cells(sentence, number, context) or from_tables(
        sentence, number, context
    ):
        return computed
    refuted = refute(sentence.binder, number, fallen, context)
    if refuted.status == "unsupported" and (total := sum_of_neighbours(sentence, number)):
        return total
    if (
        certain
        and refuted.status == "unsupported"
        and number.digits > 1
        and not context.metrics
        and not number.interval_end
        and not wording.OUTCOME.search(number.before())
    ):
        # It may be a change in words that are not known as such. That is a guess, so only a match.
        change = trace_change(sentence, number, context)
        if change.status == "derived":
            return replace(change, status="matched", chance=change.chance or 0.0)
    return refuted
