"""A ± must be the spread of the value before it, and an interval must be around its mean."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

import numpy as np

from proctor.manuscript.numbers import Printed
from proctor.stats.distributions import t_quantile
from proctor.tracing.binder import LIKELY, Binder
from proctor.tracing.model import SOUND, Trace
from proctor.tracing.segments import COUNT, MEAN, PLAIN, SD, SD0, SE, SE0
from proctor.tracing.words import MEANS, SPREADS, stems

_ABOUT_THE_VALUE = MEANS | SPREADS | {"standard", "of", "95", "half", "width", "value", "score"}


class Spreads:
    def __init__(self, binder: Binder) -> None:
        self.binder, self.facts = binder, binder.facts
        self.usual: set[int] = set()
        """The kinds of spread that the paper's tables print. Its prose is held to them."""

    def kind(self, fact: int, source: str) -> int:
        """Recorded, one of the statistics, or a multiple of the standard error."""
        return -1 if " * " in source else int(self.facts.stat[fact])

    def trace_together(self, pairs: Sequence[tuple[Printed, Trace]]) -> list[Trace]:
        """A table prints one kind of spread, so a cell cannot pass as another kind."""
        traces = [self.trace(number, value, kinds=()) for number, value in pairs]
        bound = [t for t in traces if t.status in SOUND and t.fact is not None and t.number.value]
        kinds = Counter(self.kind(trace.fact or 0, trace.source or "") for trace in bound)
        for kind in kinds if len(bound) > 2 else ():
            alike = [self.trace(number, value, kinds=[kind]) for number, value in pairs]
            if sum(t.status in SOUND and t.number.value != 0 for t in alike) > 0.6 * len(bound):
                self.usual.add(kind)
                return alike
        return traces

    def _subject(self, fact: int) -> frozenset[str]:
        """What a fact is of, whether it is the mean or the spread of that."""
        segments = (self.facts.segments[segment] for segment in self.facts.path(fact))
        named = (
            stems(s.text) if s.slot.kind in ("key", "leaf") else (s.written,) for s in segments
        )
        return frozenset(word for words in named for word in words) - _ABOUT_THE_VALUE

    @cached_property
    def _recorded(self) -> dict[frozenset[str], list[int]]:
        """Spreads kept in records of their own. Those beside their value are looked up there."""
        plain = np.flatnonzero(self.facts.stat == PLAIN)
        found: dict[frozenset[str], list[int]] = {}
        for fact in plain[self.binder.in_spread_record[self.facts.record[plain]]][
            :200_000
        ].tolist():
            found.setdefault(self._subject(fact), []).append(fact)
        return found

    def _stat(self, fact: int, stat: int) -> int | None:
        own = int(self.facts.stat[fact])
        return self.facts.swapped(fact, [own], [stat]) if own != PLAIN else None

    def _of(self, fact: int) -> Iterator[tuple[int, str, float]]:
        """Each spread of a fact, as (fact, source, value)."""
        subject, beside = self._subject(fact), np.array(self.facts.neighbours(fact)[:2000])
        beside = beside[
            self.binder.is_spread[self.facts.key[beside]] & (self.facts.stat[beside] == PLAIN)
        ]
        # A bare `std` beside a value is that value's, whatever the value is called.
        record = subject - set(stems(self.facts.segments[int(self.facts.key[fact])].text))
        recorded = [f for f in beside.tolist() if self._subject(f) in (subject, record)]
        computed = (self._stat(fact, stat) for stat in (SD, SE, SD0, SE0))
        for spread in (*recorded, *self._recorded.get(subject, ()), *computed):
            if spread is not None and spread != fact:
                yield spread, self.facts.source(spread), float(self.facts.value[spread])

    def half_widths(self, fact: int) -> Iterator[tuple[int, str, float]]:
        """Of the 95% interval of a mean, by Student's t and by the normal approximation."""
        error, count = self._stat(fact, SE), self._stat(fact, COUNT)
        if error is not None and count is not None:
            for factor in (t_quantile(0.975, self.facts.value[count] - 1), 1.959964):
                yield (
                    error,
                    f"{factor:.4f} * {self.facts.source(error)}",
                    factor * float(self.facts.value[error]),
                )

    def _same_value(self, value: Trace) -> list[int]:
        """The value's fact, and others with the very same number, such as its recomputed mean."""
        if value.fact is None:
            return []
        exact = float(self.facts.value[value.fact])
        same = self.facts.between(*sorted((exact * (1 - 1e-12), exact * (1 + 1e-12))))
        copies = same.tolist() if len(same) <= 12 and value.number.digits > 1 else []
        # The repeats may be a list beside it, under a name of their own.
        scale = (value.expected or 0) / exact if exact else 1.0
        near = self.facts.between(*sorted(end / (scale or 1) for end in value.number.interval))[
            :200
        ]
        record = self.facts.path(value.fact)[:-1]
        copies += [
            f
            for f in near[self.facts.stat[near] == MEAN].tolist()
            if self.facts.path(f)[:-2] == record
        ]
        return list(
            dict.fromkeys(
                (value.fact, *(value.twins if value.status == "matched" else ()), *copies)
            )
        )

    def trace(self, number: Printed, value: Trace, kinds: Collection[int] | None = None) -> Trace:
        if value.status in ("setting", "ignored", "waived"):
            return Trace(number, value.status, why=value.why)
        facts = self._same_value(value)
        base = float(self.facts.value[facts[0]]) if facts else 0.0
        scale = abs((value.expected or 0) / base) if base else 1.0
        spreads = [spread for fact in facts for spread in self._of(fact)]
        kinds = (self.usual if "±" in number.before(3) else ()) if kinds is None else kinds
        halves = (half for fact in facts for half in self.half_widths(fact))
        if usual := [
            s for s in (*spreads, *(halves if -1 in kinds else ())) if self.kind(*s[:2]) in kinds
        ]:
            spreads, halves = usual, (half for half in usual)
        for options in (spreads, halves):
            for fact, source, size in options:
                if number.fits(size * scale):
                    status = "matched" if value.status == "matched" else "bound"
                    return Trace(number, status, fact, source, size * scale, chance=value.chance)  # type: ignore[arg-type]
        if spreads:
            fact, source, size = spreads[0]
            return Trace(
                number,
                "mismatch",
                fact,
                source,
                size * scale,
                why=f"that is the spread of {value.number.text}",
            )
        return self._anywhere(number, value, scale)

    def _anywhere(self, number: Printed, value: Trace, scale: float) -> Trace:
        """No spread is known to be this value's, so one that is recorded nearby has to serve."""
        chance = self.binder.chance(number, [scale])
        found = self.facts.between(*(end / scale for end in number.interval))
        found = found[self.facts.stat[found] <= MEAN][:1000]
        beside = (
            value.fact is not None
            and found[self.facts.record[found] == self.facts.record[value.fact]]
        )
        spreads = found[self.binder.spread_facts(found)] if chance < LIKELY else found[:0]
        for options in (beside, spreads):
            if value.status in SOUND and options is not False and len(options):
                trace = self.binder.trace(number, "matched", int(options[0]), scale)
                trace.chance = chance
                return trace
        return Trace(
            number,
            "unsupported",
            why=f"no spread of {value.number.text} is recorded, and no repeats give one",
        )

    def interval_end(self, number: Printed, value: Trace) -> Trace | None:
        for fact in self._same_value(value) if value.status in SOUND else ():
            centre = float(self.facts.value[fact])
            scale = (value.expected or 0) / centre if centre else 1.0
            for _, source, half in self.half_widths(fact):
                sign = 1 if number.value > value.number.value else -1
                if number.fits(end := (centre + sign * half) * scale):
                    formula = f"{self.facts.source(fact)} {'+' if sign > 0 else '-'} {source}"
                    return Trace(number, "derived", source=formula, expected=end)
        return None
