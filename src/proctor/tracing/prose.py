"""The numbers of running text, a sentence at a time."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise, permutations
from statistics import fmean

from proctor.manuscript.model import Passage
from proctor.manuscript.numbers import Printed
from proctor.tracing import wording
from proctor.tracing.arithmetic import read_claim
from proctor.tracing.binder import LIKELY, Binder
from proctor.tracing.changes import Pair, across_runs, from_operands, miscalculated
from proctor.tracing.context import Context, scales_for, strongest
from proctor.tracing.model import FLAGGED, SOUND, Trace
from proctor.tracing.names import Mention
from proctor.tracing.roles import Role, is_change, role_in_prose
from proctor.tracing.segments import ANY, MEAN
from proctor.tracing.spreads import Spreads
from proctor.tracing.words import MEASURES, stems

_JUST_BEFORE = re.compile(r"(?i)['’]?s?\s?(?:score|model|dataset)?\s?(?:of|is|was|[=:(≈])?\s?")
_JUST_AFTER = re.compile(r"(?i)\s?(?:[\w/]{1,8}\s)?\(?(?:for|on|in|under)\s(?:the\s)?")
OPERANDS = 12


@dataclass
class Paper:
    """What the whole manuscript has shown so far."""

    binder: Binder
    spreads: Spreads
    traces: dict[Printed, Trace] = field(default_factory=dict)
    reported: dict[int, Printed] = field(default_factory=dict)
    """The facts that it prints."""
    metrics: set[int] = field(default_factory=set)
    settings: set[tuple[float, bool]] = field(default_factory=set)

    def keep(self, trace: Trace) -> None:
        self.traces[trace.number] = trace
        if trace.status == "bound" and trace.fact is not None and not trace.number.spread_of:
            self.reported.setdefault(trace.fact, trace.number)
            self.metrics.update(filter(self.binder.is_metric, self.binder.facts.path(trace.fact)))


def sentences(paper: Paper, passage: Passage, numbers: Sequence[Printed]) -> Iterator["Sentence"]:
    bounds = [
        0,
        *(match.end() for match in wording.SENTENCE_END.finditer(passage.text)),
        len(passage.text),
    ]
    previous, starts = None, [number.start for number in numbers]
    for start, end in pairwise(bounds):
        own = numbers[bisect_right(starts, start - 1) : bisect_right(starts, end - 1)]
        for chunk in range(0, max(len(own), 1), 60):  # a longer run of numbers is no sentence
            part = own[chunk : chunk + 60]
            span = (
                part[0].start if chunk else start,
                part[-1].end if chunk + 60 < len(own) else end,
            )
            previous = Sentence(paper, passage, *span, part, previous)
            if part:
                yield previous


@dataclass(eq=False)
class Sentence:
    paper: Paper
    passage: Passage
    start: int
    end: int
    numbers: Sequence[Printed]
    previous: "Sentence | None"

    @property
    def binder(self) -> Binder:
        return self.paper.binder

    @cached_property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]

    @cached_property
    def mentions(self) -> list[Mention]:
        return [mention.moved(self.start) for mention in self.binder.names.in_prose(self.text)]

    @cached_property
    def lead(self) -> "Sentence | None":
        """The sentence that introduces the list of which this is an item."""
        if not (lead := self.passage.lead):
            return None
        start = max((match.end() for match in wording.SENTENCE_END.finditer(lead.text)), default=0)
        return Sentence(self.paper, lead, start, len(lead.text), (), None)

    @cached_property
    def _earlier(self) -> list[Mention]:
        """What its paragraph, and the one that leads to its list, have named so far."""
        text = (
            f"{self.passage.lead.text if self.passage.lead else ''} "
            f"{self.passage.text[: self.start]}"
        )
        return self.binder.names.in_prose(text[-500:])

    @cached_property
    def _clause_starts(self) -> list[int]:
        return [
            self.start,
            *(self.start + match.end() for match in wording.CLAUSE_END.finditer(self.text)),
        ]

    def clause(self, at: int) -> int:
        return bisect_right(self._clause_starts, at) - 1

    def _continues(self, earlier: Printed, number: Printed) -> bool:
        """Whether it is the next item of a list, as in "by 5% on A and 7% on B"."""
        gap = self.passage.text[earlier.end : number.start]
        listed = (
            re.search(r"(?:,|\band|\bor|/|–|-|\bto)\s?(?:[\w-]+ by )?$", gap)
            and len(gap.split()) < 7
        )
        return (
            bool(listed)
            and earlier.percent == number.percent
            and not wording.RESULT_VERB.search(gap)
        )

    @cached_property
    def changes(self) -> set[Printed]:
        found = {number for number in self.numbers if is_change(number)}
        for earlier, number in pairwise(n for n in self.numbers if not n.spread_of):
            to = self.passage.text[earlier.end : number.start].endswith(" to ")
            alike = (
                number.percent
                or wording.POINTS.match(number.after())
                or earlier.unit == number.unit
            )
            if earlier in found and self._continues(earlier, number) and alike and not to:
                found.add(number)
        for later, number in pairwise(n for n in reversed(self.numbers) if not n.spread_of):
            joined = re.fullmatch(
                r",?\s?(?:and|or|/|,)\s?", self.passage.text[number.end : later.start]
            )
            if later in found and joined and number.percent and later.percent:
                found.add(number)
        return found

    def roles(self) -> dict[Printed, Role]:
        metrics = [m for m in self.mentions if self.binder.is_metric(m.segment)]
        metrics = [
            m
            for m in metrics
            if m.cover >= 0.5 or len(m.matched) > 1 or m.segment in self.paper.metrics
        ]
        in_names = {
            span for m in self.mentions if len(m.spans) > 1 and m.cover > 0.6 for span in m.spans
        }
        spread = {number.spread_of for number in self.numbers}
        roles: dict[Printed, Role] = {}
        earlier = None
        for number in (number for number in self.numbers if not number.spread_of):
            role = role_in_prose(
                number,
                self.text,
                metrics,
                change=number in self.changes,
                in_name=any(start == number.start for start, _ in in_names)
                and number not in self.changes,
                known_setting=(number.value, number.percent) in self.paper.settings,
            )
            if earlier and role != "ignored" and self._continues(earlier, number):
                if roles[earlier] == "setting" and number.digits < 3 and number not in self.changes:
                    role = "setting"
                elif (
                    roles[earlier] == "result"
                    and role == "doubtful"
                    and (number.whole == earlier.whole)
                ):
                    role = "result"
            roles[number] = "result" if number in spread and role == "doubtful" else role
            earlier = number if role != "ignored" else earlier
        for old, new in pairwise(n for n in roles if roles[n] != "ignored"):
            paired = self._from_to(old, new) or (
                old.whole == new.whole and wording.VERSUS.search(new.before(30))
            )
            if (
                paired
                and {roles[old], roles[new]} == {"result", "doubtful"}
                and not {old, new} & self.changes
            ):
                roles[old] = roles[new] = "result"
        return roles

    def _from_to(self, old: Printed, new: Printed) -> bool:
        gap = self.passage.text[old.end : new.start]
        starts = re.search(r"(?i)\bfrom\b[^\d,;]{0,30}$", old.before(40))
        return gap.strip() in ("→", "->") or bool(
            starts and re.fullmatch(r"[^;]{0,50}\bto\b[^\d,;]{0,25}", gap)
        )

    @cached_property
    def _subjects(self) -> list[Mention]:
        """What the sentence speaks of, as against what it compares with or mentions in passing."""

        def is_subject(mention: Mention) -> bool:
            before = self.passage.text[max(self.start, mention.start - 50) : mention.start]
            aside = wording.COMPARED.search(before) or wording.ASIDE.search(before)
            return (
                mention.firm
                and mention.cover > 0.6
                and (self.binder.is_metric(mention.segment) or not aside)
            )

        return [mention for mention in self.mentions if is_subject(mention)]

    def _is_beside(self, mention: Mention, number: Printed) -> bool:
        text = self.passage.text
        end = max((n.end for n in self.numbers if n.spread_of is number), default=number.end)
        if mention.end <= number.start:
            return bool(_JUST_BEFORE.fullmatch(text, mention.end, number.start))
        return bool(_JUST_AFTER.fullmatch(text, end, mention.start))

    def _of_another(self, mention: Mention, number: Printed) -> bool:
        """As "the baseline" is in "from 0.9 for the baseline to 0.8"."""
        if self.binder.is_metric(mention.segment) or self._is_beside(mention, number):
            return False
        earlier = [n for n in self.numbers if n.end <= mention.start and not n.spread_of][-1:]
        if any(mention.end <= number.start and self._from_to(old, number) for old in earlier):
            return True
        return any(
            self._is_beside(mention, other)
            for other in self.numbers
            if other is not number and other.digits > 1
        )

    def context(self, number: Printed, results: Sequence[Printed]) -> Context:
        context = Context(stems=frozenset(stems(self.text)), scales=scales_for(number))
        context.picked = bool(wording.PICKED.search(self.text)) or bool(
            number.range_with or number.bound
        )
        own, busy = self.clause(number.start), {self.clause(other.start) for other in results}
        beside = [m for m in self.mentions if self._is_beside(m, number)]
        near = [m for m in self.mentions if self.clause(m.start) == own]
        free = [m for m in self.mentions if self.clause(m.start) not in busy]
        leading = self.lead.mentions if self.lead else []
        context.add(self.binder.names.in_label(" ".join(self.passage.section[-2:])), 0.2)
        context.add(self._earlier, 0.3)
        context.add((*self.mentions, *leading), 0.6)
        context.add((*near, *free), 0.85)
        context.add(beside)

        subjects = [
            m
            for m in self._subjects
            if (m in near or m in free) and not self._of_another(m, number)
        ]
        subjects += self.lead._subjects if self.lead else []
        compared = wording.REFERENCE_VALUE.search(
            self.passage.text, self._clause_starts[own], number.start
        )
        firmly_beside = [m for m in beside if m.firm and m.cover == 1]
        context.against = [*firmly_beside, *subjects]
        context.tolerated = int(
            bool(compared) and not any(not self.binder.is_metric(m.segment) for m in firmly_beside)
        )
        if compared and not context.tolerated:
            context.against = [
                *firmly_beside,
                *(m for m in subjects if self.binder.is_metric(m.segment)),
            ]

        # A name that has a number of its own cannot also vouch for this one, if this has its own.
        slots = {
            self.binder.segments[m.segment].slot
            for m in context.against
            if m in near or m in beside
        }
        taken = [
            m
            for m in self.mentions
            if m not in beside and m not in free and self.binder.segments[m.segment].slot in slots
            if m not in near
            or (firmly_beside and any(self._is_beside(m, other) for other in results))
        ]
        if "respectively" in self.text:
            context.against, taken = self._in_order(number, results)
        context.shield = strongest(m for m in (*self.mentions, *leading) if m not in taken)
        return context

    def _in_order(
        self, number: Printed, results: Sequence[Printed]
    ) -> tuple[list[Mention], list[Mention]]:
        """Where as many names as numbers are listed, each number has the name in its place."""
        by_slot: dict[object, list[Mention]] = {}
        for mention in strongest(m for m in self.mentions if m.firm and m.cover == 1).values():
            by_slot.setdefault(self.binder.segments[mention.segment].slot, []).append(mention)
        lists = [
            sorted(group, key=lambda m: m.start)
            for group in by_slot.values()
            if len(group) == len(results) > 1
        ]
        lists = [
            group
            for group in lists
            if all(a.end <= b.start <= a.end + 12 for a, b in pairwise(group))
        ]
        own = [group[results.index(number)] for group in lists] if number in results else []
        others = {m.segment for group in lists for m in group} - {m.segment for m in own}
        return own, [m for m in self.mentions if own and m.segment in others]

    def trace(self) -> None:
        paper, roles = self.paper, self.roles()
        claims = [number for number, role in roles.items() if role in ("result", "doubtful")]
        values = [n for n in claims if n not in self.changes and roles[n] == "result"]
        for number in sorted(roles, key=lambda number: number in self.changes):
            role = roles[number]
            if number in paper.traces:
                continue
            if role == "setting" or role == "ignored":
                paper.keep(Trace(number, role))
                continue
            if number in self.changes:
                trace = self._change(
                    number, self.context(number, [n for n in claims if n in self.changes])
                )
            else:
                trace = self._value(number, self.context(number, values), certain=role == "result")
            doubtful = role == "doubtful" and trace.status not in ("bound", "derived")
            paper.keep(Trace(number, "setting") if doubtful else trace)
        for number in self.numbers:
            if number.spread_of in paper.traces and number.spread_of and number not in paper.traces:
                paper.keep(paper.spreads.trace(number, paper.traces[number.spread_of]))
        for number in self.changes:  # a range is one claim
            partner = paper.traces.get(number.range_with) if number.range_with else None
            if partner and partner.status in FLAGGED and paper.traces[number].status in SOUND:
                why = f"the other end of its range, {partner.number.text}, has nothing behind it"
                paper.keep(Trace(number, "unsupported", why=why))

    def _value(self, number: Printed, context: Context, *, certain: bool) -> Trace:
        if any(other.spread_of is number for other in self.numbers):
            context.picked = False
        standing, fallen = self.binder.credible(number, context)
        trace = (
            self.binder.accept(number, standing, context, self.paper.reported) if standing else None
        )
        if not certain or (trace and trace.status == "bound"):
            return trace or Trace(number, "setting")
        if computed := self._computed(number, context):
            return computed
        if trace:
            return self.binder.near_miss(trace, context, self.paper.reported) or trace
        return self._mean_of_cells(number, context) or self.binder.refute(number, fallen, context)

    def _mean_of_cells(self, number: Printed, context: Context) -> Trace | None:
        """A mean is often taken over a table's rounded cells, and then misses the true one."""
        facts, reported = self.binder.facts, self.paper.reported
        low, high = number.value - number.unit, number.value + number.unit
        for mean in facts.between(low, high)[:50].tolist() if "mean" in context.stems else ():
            if facts.stat[mean] == MEAN and self.binder.rival(mean, context) is None:
                fixed = {s for s in facts.path(mean) if self.binder.segments[s].text != ANY}
                cells = [cell for fact, cell in reported.items() if fixed <= set(facts.path(fact))]
                if len(cells) > 1 and number.fits(value := fmean(cell.value for cell in cells)):
                    source = f"mean({', '.join(cell.text for cell in cells)})"
                    return Trace(number, "derived", source=source, expected=value)
        return None

    def _traced(self, *, wide: bool = False) -> list[Trace]:
        numbers = [*(self.previous.numbers if wide and self.previous else ()), *self.numbers]
        traces = (
            self.paper.traces.get(n) for n in numbers if not n.spread_of and n not in self.changes
        )
        return [trace for trace in traces if trace and trace.status != "ignored"][-OPERANDS:]

    def _computed(self, number: Printed, context: Context) -> Trace | None:
        """The end of an interval, a mean of the numbers before it, or a count as a share."""
        earlier = [trace for trace in self._traced() if trace.number.start < number.start]
        if re.search(r"(?i)\bCI\b|interval|\[", number.before(50)):
            for value in reversed(earlier):
                if end := self.paper.spreads.interval_end(number, value):
                    return end
        results = [trace for trace in self._traced(wide=True) if trace.status in SOUND]
        for start in range(len(results) - 1) if "mean" in context.stems else ():
            for mean in (
                fmean(t.number.value for t in results[start:]),
                fmean(t.expected or 0 for t in results[start:]),
            ):
                if number.fits(mean):
                    parts = ", ".join(trace.number.text for trace in results[start:])
                    return Trace(number, "derived", source=f"mean({parts})", expected=mean)
        for part, whole in (
            re.findall(r"(\d[\d,]*)\s?(?:/|out of|of(?: the)?)\s?(\d[\d,]*)", self.text)
            if number.percent
            else ()
        ):
            total = int(whole.replace(",", ""))
            if total and number.fits(share := 100 * int(part.replace(",", "")) / total):
                return Trace(number, "derived", source=f"{part} / {whole}", expected=share)
        return None

    def _metric_words(self, trace: Trace) -> frozenset[str]:
        path = self.binder.facts.path(trace.fact) if trace.fact is not None else ()
        named = (self.binder.segments[s].telling for s in path if self.binder.is_metric(s))
        return frozenset().union(*named) or frozenset(stems(self.text)) & MEASURES

    def _pairs(self) -> list[Pair]:
        """The operands beside a change: first those that the text puts in order."""
        own, ordered = self._traced(), []
        for first, second in permutations(own, 2):
            a, b = first.number, second.number
            compared = (
                wording.REFERENCE_VALUE.search(a.before(40)) and len(own) == 2 and b.start < a.start
            )
            if (a.start < b.start and self._from_to(a, b)) or compared:
                ordered.append(Pair(first, second, True, self._metric_words(second)))
        taken = {(pair.new, pair.old) for pair in ordered}
        loose = (pair for pair in permutations(self._traced(wide=True), 2) if pair not in taken)
        alike = (p for p in loose if (p[0].status == "setting") == (p[1].status == "setting"))
        return ordered + [Pair(old, new, False, self._metric_words(new)) for old, new in alike]

    def _change(self, number: Printed, context: Context) -> Trace:
        binder, clause = self.binder, self.clause(number.start)
        cue = max(
            (
                self.start + m.start()
                for m in wording.CHANGE.finditer(self.passage.text[self.start : number.start])
            ),
            default=self.start,
        )
        claim = read_claim(number, cue, about_errors="error" in context.stems)
        pairs = self._pairs()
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
            return binder.accept(number, recorded, signed, self.paper.reported)
        subjects = self._of_change(number, clause, context)
        metric = frozenset().union(*(m.matched for m in subjects if binder.is_metric(m.segment)))
        stated = [
            p
            for p in pairs
            if p.ordered and p.new.status != "setting" and (not metric or metric & set(p.metric))
        ]
        if (
            not stated
            and len(own := [t for t in self._traced() if t.status in SOUND]) == 2
            and len(self.changes) == 1
        ):
            words = self._metric_words(own[0])
            stated = [
                p
                for p in pairs
                if {p.old, p.new} == set(own)
                and words == self._metric_words(own[1])
                and (not metric or metric & words)
            ]
            stated = [
                p
                for p in stated
                if claim.points_right("relative", p.old.number.value, p.new.number.value, words)
            ][:1]
        if stated and len(stated) >= len(self.changes):
            nearest = min(stated, key=lambda pair: abs(pair.new.number.start - number.start))
            if trace := miscalculated(claim, nearest):
                return trace
        trace = across_runs(binder, claim, context, subjects, self.paper.reported)
        if (
            trace.status in FLAGGED
            and standing
            and binder.chance(number, signed.scales) < LIKELY / 4
        ):
            return binder.accept(number, standing, signed, self.paper.reported)
        return trace

    def _of_change(self, number: Printed, clause: int, context: Context) -> list[Mention]:
        """What a change is said to be of: its own clause's metric, or else the sentence's."""
        busy = {self.clause(other.start) for other in self.changes} - {clause}
        named = [m for m in self.mentions if m.firm and m.cover >= 0.5]
        metrics = [m for m in named if self.binder.is_metric(m.segment)]
        own = [m for m in metrics if self.clause(m.start) == clause]
        earlier = [m for m in metrics if m.start < number.start]
        others = [m for m in named if m not in metrics and self.clause(m.start) not in busy]
        return [*(own or earlier or metrics), *others]
