"""Tying a number to a recorded value by its context.

A value found somewhere proves little, so each match is held against what the context names.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from proctor.manuscript.numbers import Printed
from proctor.tracing.aggregates import Flags, Floats, Integers
from proctor.tracing.context import Context
from proctor.tracing.facts import Facts
from proctor.tracing.model import Status, Trace
from proctor.tracing.names import Mention, Names
from proctor.tracing.segments import (
    ANY,
    COUNT,
    EXTREME,
    MEAN,
    MEDIAN,
    PLAIN,
    REPLICATES,
    SD,
    SD0,
    SE,
    SE0,
    STATS,
    STEPS,
)
from proctor.tracing.units import conversions, unit_of_key
from proctor.tracing.wording import AVERAGED
from proctor.tracing.words import ENDS, LOWER_IS_BETTER, MEASURES, SPREADS, stems

BEST = 16  # matches that are looked at closely
FAR_BEHIND = 0.75
POOL = 20_000
LIKELY = 0.1
"""From this chance on, a match that the context does not back is taken for a coincidence."""
_STAT_WORDS = {
    MEDIAN: {"median"},
    COUNT: {"count", "seed", "run", "row"},
    SD: {"sd"},
    SD0: {"sd"},
    SE: {"se", "standard"},
    SE0: {"se", "standard"},
}
_BEST = {"best", "max", "maximum", "min", "minimum", "peak", "highest", "lowest"}
_METRIC_COLUMNS = {"metric", "measure", "statistic", "key", "quantity", "variable", "tag"}


class Match(NamedTuple):
    fact: int
    scale: float
    score: float


class Binder:
    def __init__(self, facts: Facts) -> None:
        self.facts, self.segments = facts, facts.segments
        self.names = Names(facts.segments)
        every = facts.segments.all
        self.is_spread = np.array(
            [not SPREADS.isdisjoint(stems(s.name)) and s.slot.kind != "field" for s in every]
        )
        single = np.array([s.text != ANY and s.is_repeat for s in every])
        pooled = np.array([s.text == ANY and not s.is_repeat for s in every])
        self._extreme = np.array([s.slot.name == EXTREME for s in every])
        self.ends = {
            end: [
                n
                for n, s in enumerate(every)
                if s.slot.kind in ("leaf", "key") and not cues.isdisjoint(stems(s.text))
            ]
            for end, cues in ENDS.items()
        }
        self.printed: Collection[int] = ()
        """The facts that the paper is known to report."""
        self.medians = False
        """The paper says somewhere that it reports medians."""
        self.single_record, self._pooled, self.in_spread_record = (
            np.asarray(flags[facts.matrix].any(axis=1))
            for flags in (single, pooled, self.is_spread)
        )

    def spread_facts(self, facts: Integers) -> Flags:
        found: Flags = (
            self.in_spread_record[self.facts.record[facts]] | self.is_spread[self.facts.key[facts]]
        )
        return found

    def is_single(self, fact: int) -> bool:
        return bool(self.single_record[self.facts.record[fact]])

    def is_metric(self, number: int) -> bool:
        segment = self.segments[number]
        if segment.slot.kind == "field":
            return not _METRIC_COLUMNS.isdisjoint(stems(segment.slot.name))
        return bool(segment.telling - STEPS - REPLICATES) and (
            segment.slot.kind == "leaf" or bool(segment.telling & MEASURES)
        )

    def rank(self, facts: Integers, context: Context) -> Floats:
        """Names count most. Then a summary goes before one of its members, or a pooled mean."""
        record, stat = self.facts.record[facts], self.facts.stat[facts]
        bonus = np.full(len(STATS), -np.inf)
        bonus[PLAIN], bonus[MEAN] = 0.0, -0.02
        for number, cues in _STAT_WORDS.items():
            if cues & context.stems:
                bonus[number] = (
                    0.1 if number in (MEDIAN, SD, SE) and STATS[number] in context.stems else -0.3
                )
        bonus[MEDIAN] = max(bonus[MEDIAN], -0.03 if self.medians else -np.inf)
        weights = context.weights | dict.fromkeys(self.ends.get(context.end, ()), 1.5)
        best = self._extreme[self.facts.matrix[record]].any(axis=1)
        averaged = bool(AVERAGED & context.stems)
        scores: Floats = (
            self.facts.scores(facts, weights)
            + np.where(best, 0.05 if _BEST & context.stems else -np.inf, 0)
            + bonus[stat]
            - 0.2 * self.single_record[record]
            - (0.05 if averaged else 0.5) * self._pooled[record]
            - (0.05 if SPREADS & context.stems or context.end else 0.6) * self.spread_facts(facts)
        )
        return scores

    def matches(self, number: Printed, context: Context) -> list[Match]:
        """The facts that have this value, those that the context names best first."""
        found: list[Match] = []
        for scale in context.scales:
            facts = self.facts.between(*sorted(end / scale for end in number.interval))
            if len(facts) > POOL and context.weights:
                named = self.facts.holding(context.weights)
                low, high = sorted(end / scale for end in number.interval)
                values = self.facts.value[named]
                facts = np.concatenate([named[(values >= low) & (values <= high)], facts[:BEST]])
            scores = self.rank(facts[:POOL], context) - 0.01 * (scale != 1)
            best = np.argsort(-scores, kind="stable")[:BEST]
            found += [
                Match(int(facts[i]), scale, float(scores[i])) for i in best if scores[i] > -np.inf
            ]
        found = [
            match for match in found if match.scale in self.scales(number, match.fact, context)
        ]
        return sorted(dict.fromkeys(found), key=lambda match: -match.score)[:BEST]

    def scales(self, number: Printed, fact: int, context: Context) -> Sequence[float]:
        """Those that suit this fact: its key may state a unit, and only a share is a percentage."""
        key = self.segments[int(self.facts.key[fact])]
        recorded = unit_of_key(key.text)
        if context.unit:
            return [
                sign * s
                for s in conversions(context.unit, recorded)
                for sign in (1, -1)
                if sign * s in context.scales
            ]
        unlikely = (not number.percent or "loss" in key.telling) and bool(
            key.telling & (LOWER_IS_BETTER - {"error", "ece", "wer", "cer"})
        )
        share = (
            abs(self.facts.value[fact]) <= (10 if number.percent else 1)
            and not recorded
            and not unlikely
        )
        return [scale for scale in context.scales if share or abs(scale) != 100]

    def chance(self, number: Printed, scales: Sequence[float]) -> float:
        """The share of the numbers around it, printed alike, that would also have found a match."""
        low, high = number.interval
        width = high - low
        reach = max(3, min(100, int(abs(number.value) / width / 2)))
        shifts = np.concatenate([np.arange(-reach, 0), np.arange(1, reach + 1)]) * width
        hit = np.zeros(len(shifts), dtype=bool)
        for scale in scales[:4]:
            ends = np.sort([(low + shifts) / scale, (high + shifts) / scale], axis=0)
            hit |= self.facts.occupied(ends[0], ends[1])
        return float(hit.sum() + 0.5) / (len(shifts) + 1)

    def rival(self, fact: int, context: Context) -> int | None:
        """The fact that the context asks for in place of this one, if it asks for another."""
        path = self.facts.path(fact)
        swaps: dict[int, int] = {}
        for mention in sorted(context.against, key=lambda mention: -mention.weight):
            slot = self.segments[mention.segment].slot
            skipped = mention.segment in path or (context.end and slot.kind == "leaf")
            for own in () if skipped else path:
                if (
                    own not in swaps
                    and self.segments[own].slot == slot
                    and self._outnamed(own, mention, context)
                    and self.facts.swapped(fact, [own], [mention.segment]) is not None
                ):
                    swaps[own] = mention.segment
        if len(swaps) <= context.tolerated:
            return None
        together = self.facts.swapped(fact, swaps, swaps.values())
        own, other = next(iter(swaps.items()))
        return self.facts.swapped(fact, [own], [other]) if together is None else together

    def _outnamed(self, own: int, mention: Mention, context: Context) -> bool:
        segment, defence = self.segments[own], context.shield.get(own)
        if segment.text == ANY:
            return context.in_table or not (segment.is_repeat or AVERAGED & context.stems)
        if not defence:
            return bool(
                segment.telling or segment.slot.kind == "field" or own in self.segments.other_names
            )
        exact = (
            context.in_table and mention.cover == 1 > defence.cover and segment.slot.kind != "leaf"
        )
        return defence.matched < mention.matched or (exact and defence.matched == mention.matched)

    def other_metric(self, fact: int, context: Context) -> bool:
        """The context names a metric, and nothing of this fact's."""
        metrics = [segment for segment in self.facts.path(fact) if self.is_metric(segment)]
        if metrics and context.metrics and not context.end:
            said = frozenset().union(*(mention.matched for mention in context.metrics))
            beside = {mention.segment for mention in context.metrics}
            return not any(
                s in beside or self.segments[s].telling & said for s in self.facts.path(fact)
            )
        if not metrics or context.end or any(segment in context.named for segment in metrics):
            return False
        # A metric that is only half named cannot outweigh a run that is named in full.
        vouched = any(context.weights.get(segment, 0) >= 1 for segment in self.facts.path(fact))
        own = frozenset().union(*(self.segments[segment].telling for segment in metrics))
        return any(
            self.is_metric(m.segment) and (m.cover == 1 or not vouched) for m in context.against
        ) or bool(own & MEASURES and context.stems & MEASURES)

    def summary_of(self, fact: int, context: Context) -> int | None:
        """The mean over the repeats of which this fact is one that the context does not name."""
        repeats = [
            s
            for s in self.facts.choices(fact)
            if self.segments[s].is_repeat and s not in context.named
        ]
        repeats = [s for s in repeats if self.segments[s].text != ANY]
        if not repeats or self.facts.stat[fact] != PLAIN:
            return None
        wildcards = [self.segments.find(self.segments[s].slot, ANY) for s in repeats]
        return self.facts.swapped(fact, [*repeats, PLAIN], [*filter(None, wildcards), MEAN])

    def credible(self, number: Printed, context: Context) -> tuple[list[Match], list[Match]]:
        """The matches that the context leaves standing, and those that it rules out."""
        matches = self.matches(number, context)
        chance = self.chance(number, context.scales) if matches else 0.0
        standing: list[Match] = []
        fallen: list[Match] = []
        for match in matches:
            if standing and match.score < standing[0].score - FAR_BEHIND:
                break
            out = (
                self._coincidence(number, match.fact, context, chance)
                or self.rival(match.fact, context) is not None
            )
            (fallen if out else standing).append(match)
        return standing, fallen

    def _coincidence(self, number: Printed, fact: int, context: Context, chance: float) -> bool:
        """A match that is easy to come by, with a kind of fact that the context never asked for."""
        repeated = fact in self.printed and not context.metrics
        if chance > LIKELY / 4 and not repeated and self.other_metric(fact, context):
            return True
        if chance <= LIKELY or fact in self.printed:
            return False
        if context.end:
            return not set(self.ends[context.end]).intersection(
                self.facts.path(fact)
            ) and not self.is_single(fact)
        special = (
            self.facts.stat[fact] > (MEDIAN if self.medians else MEAN)
            or self.spread_facts(np.array([fact]))[0]
        )
        asked = (SPREADS | {"median", "count"}) & context.stems or self.facts.key[
            fact
        ] in context.named
        if special and not asked:
            return True
        if context.in_table:
            return False
        if self._pooled[self.facts.record[fact]] and not (AVERAGED & context.stems or number.bound):
            return True
        one_of_many = self.summary_of(fact, context) is not None and not self._is_last(fact)
        return one_of_many and not context.picked

    def _is_last(self, fact: int) -> bool:
        """The end of a series, which is what a paper means by its value."""
        for number in self.facts.choices(fact):
            segment = self.segments[number]
            if (
                segment.is_repeat
                and segment.text.isdecimal()
                and "seed" not in segment.slot.name.lower()
            ):
                following = self.segments.find(segment.slot, str(int(segment.text) + 1))
                if following is None or self.facts.swapped(fact, [number], [following]) is None:
                    return True
        return False

    def tied(self, fact: int, context: Context, *, by_value: bool = False) -> bool:
        """Whether the context names all that sets this fact apart from those like it.

        With `by_value`, the metric is known from where the printed value was found.
        """
        if self._pooled[self.facts.record[fact]] and not AVERAGED & context.stems:
            return False
        if context.metrics and self.other_metric(fact, context):
            return False

        def named(segment: int) -> bool:
            return segment in context.named and context.named[segment].cover >= 0.5

        def open_choice(number: int) -> bool:
            segment = self.segments[number]
            nameable = (
                segment.telling
                or segment.is_repeat
                or segment.slot.kind == "field"
                or number in self.segments.other_names
            )
            return segment.text != ANY and bool(nameable) and not named(number)

        path = self.facts.path(fact)
        metrics = [segment for segment in path if self.is_metric(segment)]
        alone = len({int(self.facts.key[other]) for other in self.facts.neighbours(fact)[:50]}) == 1
        measure_known = (
            by_value
            or int(self.facts.key[fact]) in self.ends.get(context.end, ())
            or any(map(named, metrics))
            or (alone and not self.other_metric(fact, context))
            or not metrics
        )
        return (
            measure_known
            and any(map(named, path))
            and not any(map(open_choice, self.facts.choices(fact)))
        )

    def trace(self, number: Printed, status: Status, fact: int, scale: float) -> Trace:
        return Trace(
            number, status, fact, self.facts.source(fact), float(self.facts.value[fact]) * scale
        )

    def accept(
        self, number: Printed, standing: list[Match], context: Context, known: Collection[int]
    ) -> Trace:
        """`known` are facts that tables report: a sentence that names the metric repeats them."""

        def firmly(fact: int) -> bool:
            repeated = fact in known and any(
                self.is_metric(s) and s in context.named for s in self.facts.path(fact)
            )
            return repeated or self.tied(fact, context)

        bound = next((match for match in standing if firmly(match.fact)), None)
        best = bound or next((match for match in standing if match.fact in known), standing[0])
        trace = self.trace(number, "bound" if bound else "matched", best.fact, best.scale)
        trace.twins = [match.fact for match in standing]
        trace.chance = None if bound else self.chance(number, context.scales)
        return trace
