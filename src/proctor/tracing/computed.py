"""Values in prose that no file holds, but that follow from numbers printed elsewhere."""

from itertools import permutations, product
from statistics import fmean

from proctor.manuscript.numbers import Printed
from proctor.tracing.context import Context
from proctor.tracing.model import SOUND, Trace
from proctor.tracing.segments import ANY, MEAN
from proctor.tracing.sentence import Sentence


def from_neighbours(sentence: Sentence, number: Printed, context: Context) -> Trace | None:
    """The end of an interval, a mean of the numbers before it, or a count as a share."""
    earlier = [trace for trace in sentence.traced() if trace.number.start < number.start]
    if number.interval_end:
        for centre in reversed(earlier):
            if end := sentence.paper.spreads.interval_end(number, centre):
                return end
    results = [
        t for t in sentence.traced(wide=True) if t.status in SOUND and not t.number.interval_end
    ]
    for start in range(len(results) - 1) if "mean" in context.stems else ():
        for mean in (
            fmean(t.number.value for t in results[start:]),
            fmean(t.expected or 0 for t in results[start:]),
        ):
            if number.fits(mean):
                parts = ", ".join(trace.number.text for trace in results[start:])
                return Trace(number, "derived", source=f"mean({parts})", expected=mean)
    traced = sentence.traced(wide=True)
    for part, whole in permutations(
        (t.number for t in traced if t.number.whole and not t.number.percent), 2
    ):
        beside = min(abs(number.start - part.end), abs(part.start - number.end)) < 45
        if (
            number.percent
            and beside
            and whole.value > part.value > 0
            and number.fits(share := 100 * part.value / whole.value)
        ):
            return Trace(number, "derived", source=f"{part.text} / {whole.text}", expected=share)
    return None


def sum_of_neighbours(sentence: Sentence, number: Printed) -> Trace | None:
    known = [
        sentence.paper.traces.get(n)
        for n in (*(sentence.previous.numbers if sentence.previous else ()), *sentence.numbers)
    ]
    sound = [
        t.number
        for t in known
        if t and t.status in SOUND and not (t.number.spread_of or t.number.interval_end)
    ]
    for (a, b), sign in product(permutations(sound[-6:], 2), "+-") if number.digits > 2 else ():
        if number.fits(value := a.value + (b.value if sign == "+" else -b.value)):
            return Trace(number, "derived", source=f"{a.text} {sign} {b.text}", expected=value)
    return None


def mean_of_cells(sentence: Sentence, number: Printed, context: Context) -> Trace | None:
    """A mean is often taken over a table's rounded cells, and then misses the true one."""
    facts, reported = sentence.binder.facts, sentence.paper.reported
    low, high = number.value - number.unit, number.value + number.unit
    for mean in facts.between(low, high)[:50].tolist() if "mean" in context.stems else ():
        if facts.stat[mean] == MEAN and sentence.binder.rival(mean, context) is None:
            fixed = {s for s in facts.path(mean) if sentence.binder.segments[s].text != ANY}
            cells = [cell for fact, cell in reported.items() if fixed <= set(facts.path(fact))]
            if len(cells) > 1 and number.fits(value := fmean(cell.value for cell in cells)):
                source = f"mean({', '.join(cell.text for cell in cells)})"
                return Trace(number, "derived", source=source, expected=value)
    return None


def from_tables(sentence: Sentence, number: Printed, context: Context) -> Trace | None:
    """An error rate that is 100 less an accuracy, or the total of a column."""
    columns: dict[int, list[Printed]] = {}
    for fact, cell in sentence.paper.reported.items():
        columns.setdefault(int(sentence.binder.facts.key[fact]), []).append(cell)
        top = 1 if cell.value <= 1 and not number.percent else 100
        rest = top - cell.value * (100 if top > 1 >= cell.value else 1)
        if (
            "error" in context.stems
            and number.fits(rest)
            and "accuracy" in sentence.metric_words(sentence.paper.traces[cell])
        ):
            return Trace(number, "derived", source=f"{top} - {cell.text}", expected=rest)
    for cells in columns.values() if number.digits > 2 else ():
        if (
            len(cells) > 1
            and abs((total := sum(cell.value for cell in cells)) - number.value)
            <= number.unit * 1.001
        ):
            return Trace(
                number,
                "derived",
                source=" + ".join(cell.text for cell in cells),
                expected=total,
            )
    return None
