"""A sentence as it is read: its clauses, the names in it, and the role of each number."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from proctor.manuscript.model import Passage
from proctor.manuscript.numbers import Printed
from proctor.tracing import wording
from proctor.tracing.binder import Binder
from proctor.tracing.model import Trace
from proctor.tracing.names import Mention
from proctor.tracing.paper import Paper
from proctor.tracing.roles import Cues, Role, is_change, role_in_prose
from proctor.tracing.words import MEASURES, stems

_JUST_BEFORE = re.compile(r"(?i)['’]?s?\s?(?:score|model|dataset)?\s?(?:of|is|was|[=:(≈])?\s?")
_JUST_AFTER = re.compile(r"(?i)\s?(?:[\w/]{1,8}\s)?\(?(?:for|on|in|under)\s(?:the\s)?")
OPERANDS = 12


def sentences(
    paper: Paper, passage: Passage, numbers: Sequence[Printed], previous: "Sentence | None"
) -> Iterator["Sentence"]:
    bounds = [
        0,
        *(match.end() for match in wording.SENTENCE_END.finditer(passage.text)),
        len(passage.text),
    ]
    starts = [number.start for number in numbers]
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
    def earlier(self) -> list[Mention]:
        """What its paragraph, and the one that leads to its list, have named so far."""
        text = (
            f"{self.passage.lead.text if self.passage.lead else ''} "
            f"{self.passage.text[: self.start]}"
        )
        return self.binder.names.in_prose(text[-500:])

    @cached_property
    def clause_starts(self) -> list[int]:
        return [
            self.start,
            *(self.start + match.end() for match in wording.CLAUSE_END.finditer(self.text)),
        ]

    def clause(self, at: int) -> int:
        return bisect_right(self.clause_starts, at) - 1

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
        found = {number for number in self.numbers if is_change(number) and not number.interval_end}
        found -= {
            n
            for pair in pairwise(self.numbers)
            if self.from_to(*pair)
            and not pair[0].range_with
            and wording.TIMES.match(pair[0].after())
            for n in pair
        }
        for earlier, number in pairwise(n for n in self.numbers if not n.spread_of):
            to = self.passage.text[earlier.end : number.start].endswith(" to ")
            alike = (
                number.percent
                or wording.POINTS.match(number.after())
                or earlier.unit == number.unit
            )
            if (
                earlier in found
                and self._continues(earlier, number)
                and alike
                and not to
                and not number.interval_end
            ):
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
            change = number in self.changes
            in_name = any(start == number.start for start, _ in in_names) and not change
            known = (number.value, number.percent) in self.paper.settings
            role = role_in_prose(number, Cues(self.text, metrics, change, in_name, known))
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
            paired = self.from_to(old, new) or (
                old.whole == new.whole and wording.VERSUS.search(new.before(30))
            )
            if (
                paired
                and {roles[old], roles[new]} == {"result", "doubtful"}
                and not {old, new} & self.changes
            ):
                roles[old] = roles[new] = "result"
        return roles

    def from_to(self, old: Printed, new: Printed) -> bool:
        gap = self.passage.text[old.end : new.start]
        starts = re.search(r"(?i)\bfrom\b[^\d,;]{0,30}$", old.before(40))
        return gap.strip() in ("→", "->") or bool(
            starts and re.fullmatch(r"[^;]{0,50}\bto\b[^\d,;]{0,25}", gap)
        )

    @cached_property
    def subjects(self) -> list[Mention]:
        """What the sentence speaks of, as against what it compares with or mentions in passing."""

        def is_subject(mention: Mention) -> bool:
            before = self.passage.text[max(self.start, mention.start - 50) : mention.start]
            aside = wording.COMPARED.search(before) or wording.ASIDE.search(before)
            return (
                mention.firm
                and (mention.cover > 0.6 or (mention.cover >= 0.5 and len(mention.matched) > 1))
                and (self.binder.is_metric(mention.segment) or not aside)
            )

        return [mention for mention in self.mentions if is_subject(mention)]

    @cached_property
    def _spread_ends(self) -> dict[Printed, int]:
        return {number.spread_of: number.end for number in self.numbers if number.spread_of}

    @cached_property
    def _measures(self) -> frozenset[str]:
        return frozenset(stems(self.text)) & MEASURES

    def is_beside(self, mention: Mention, number: Printed) -> bool:
        text, end = self.passage.text, self._spread_ends.get(number, number.end)
        if mention.end <= number.start:
            return bool(_JUST_BEFORE.fullmatch(text, mention.end, number.start))
        return bool(_JUST_AFTER.fullmatch(text, end, mention.start))

    def traced(self, *, wide: bool = False) -> list[Trace]:
        numbers = [*(self.previous.numbers if wide and self.previous else ()), *self.numbers]
        traces = (
            self.paper.traces.get(n) for n in numbers if not n.spread_of and n not in self.changes
        )
        return [trace for trace in traces if trace and trace.status != "ignored"][-OPERANDS:]

    def metric_words(self, trace: Trace) -> frozenset[str]:
        path = self.binder.facts.path(trace.fact) if trace.fact is not None else ()
        named = (self.binder.segments[s].telling for s in path if self.binder.is_metric(s))
        return frozenset().union(*named) or self._measures
