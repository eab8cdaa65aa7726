"""What a table's labels and caption say about its cells."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from proctor.manuscript.model import Passage, Table
from proctor.manuscript.numbers import Printed
from proctor.tracing import wording
from proctor.tracing.binder import Binder
from proctor.tracing.context import Context, strongest
from proctor.tracing.grid import Entry, read_grid
from proctor.tracing.model import Trace
from proctor.tracing.roles import zone_of
from proctor.tracing.units import scales_for
from proctor.tracing.words import WEAK, stems, words


class Labels:
    def __init__(
        self, binder: Binder, table: Table, numbers: Mapping[Passage, Sequence[Printed]]
    ) -> None:
        self.binder, self.table = binder, table
        self.caption = " ".join(caption.text for caption in table.captions)
        self.grid = read_grid(table, numbers, self._is_key)

    def _names_metric(self, label: str) -> bool:
        mentions = self.binder.names.in_label(label)
        return any(self.binder.is_metric(m.segment) and m.cover >= 0.5 for m in mentions)

    def _is_key(self, header: str, column: int, cells: list[str]) -> bool:
        """Whether a column of numbers says which row this is."""
        if self._names_metric(header) and not wording.SETTING_LABEL.search(header):
            return False
        fields = (
            self.binder.segments[m.segment].slot
            for cell in cells[:3]
            for m in self.binder.names.in_label(f"{header} {cell}")
            if m.cover == 1 and m.end > len(header)
        )
        if any(
            slot.kind == "field" and set(stems(slot.name)) & set(stems(header)) for slot in fields
        ):
            return True
        return (
            not column
            and not wording.METRIC.search(header)
            and all(len(re.sub(r"\D", "", cell).strip("0")) < 4 for cell in cells)
        )

    def context(self, entry: Entry) -> Context:
        names, labels = self.binder.names, [*entry.row_labels, *entry.column_labels]
        header, number = " ".join(labels), entry.number
        context = Context(
            stems=frozenset(stems(f"{header} {self.caption}")),
            end=number.interval_end,
            in_table=True,
        )
        context.scales, context.unit = scales_for(number, f"{header} {'%' * ('%' in self.caption)}")
        joined = (" ".join(entry.column_labels), header)
        own = strongest(
            mention for label in (*labels, *joined) for mention in names.in_label(label)
        )
        context.add(names.in_label(" ".join(self.table.section[-1:])), 0.2)
        context.add(names.in_prose(self.caption), 0.5)
        context.add(own.values())
        context.against = [m for m in own.values() if m.firm and m.cover >= 0.5]
        # A caption speaks for every cell, but only of a kind of thing that no label speaks of.
        labelled = {self.binder.segments[m.segment].slot for m in context.against}
        captioned = [
            m
            for m in names.in_prose(self.caption)
            if self.binder.segments[m.segment].slot not in labelled
        ]
        context.shield = strongest((*captioned, *own.values()))
        context.against += [
            m
            for m in captioned
            if m.firm
            and m.cover == 1
            and re.search(r"(?i)(?:\b(?:on|for)(?: the)? |\()$", self.caption[: m.start])
        ]
        return context

    def is_setting(self, entry: Entry) -> bool:
        labels = [*entry.row_labels[-1:], *entry.column_labels[-1:]]
        header = " ".join(entry.column_labels)
        if (
            entry.number.digits > 2
            and not entry.number.whole
            and not wording.SETTING_LABEL.search(" ".join(labels))
        ):
            return False
        of_settings = wording.SETTINGS_TABLE.search(
            self.caption or self.grid.header
        ) and not wording.RESULTS_TABLE.search(f"{self.caption} {self.grid.header}")
        measured = wording.METRIC.search(header) or self._names_metric(header)
        if of_settings or (
            zone_of(self.table.section) == "setup"
            and not measured
            and not wording.RESULTS_TABLE.search(self.caption)
            and entry.number.digits < 3 + 9 * entry.number.whole
        ):
            return not wording.METRIC.search(" ".join(labels)) or bool(
                of_settings and entry.number.digits < 3
            )
        if (
            wording.SETTING_LABEL.search(header)
            and not wording.METRIC.search(f"{header} {' '.join(entry.row_labels)}")
            and not re.search(r"\d", header)
        ):
            return True
        return bool(
            entry.row_labels
            and not measured
            and entry.number.digits < 3 + 9 * entry.number.whole
            and wording.SETTING_LABEL.search(entry.row_labels[-1])
            and len({e.column for e in self.grid.entries[:9]}) < 3
        )

    def has_unknown_word(self, entry: Entry) -> bool:
        """Such a row may be a run that no file holds, and not a known one misprinted."""
        label = " ".join(entry.row_labels)
        named = {span for mention in self.binder.names.in_label(label) for span in mention.spans}
        return any(
            word[1:] not in named and word.stem not in WEAK | {"our"} for word in words(label)
        )

    def learn(self, traces: Mapping[Entry, Trace]) -> None:
        """A label whose cells all come from one run is the paper's name for that run."""
        facts, names = self.binder.facts, self.binder.names
        seen: dict[str, list[set[int]]] = defaultdict(list)
        bound = [
            (e, {*facts.choices(t.fact), int(facts.key[t.fact])})
            for e, t in traces.items()
            if t.status == "bound" and t.fact is not None
        ]
        everywhere = Counter(segment for _, segments in bound for segment in segments)
        for entry, segments in bound:
            for label in (*entry.row_labels, *entry.column_labels):
                seen[label].append(segments)
        for label, groups in seen.items():
            shared = [
                s for s in set.intersection(*groups) if everywhere[s] == len(groups) < len(bound)
            ]
            named = {mention.segment for mention in names.in_label(label) if mention.cover == 1}
            if len(groups) > 1 and len(shared) == 1 and not named and set(stems(label)) - WEAK:
                names.alias(re.sub(r"\(\D*\)|\[\D*\]", "", label), shared[0])
