"""The numbers of a table: by their labels, then by its structure, then by its own arithmetic."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from proctor.manuscript.model import Passage, Table
from proctor.manuscript.numbers import Printed
from proctor.tracing import wording
from proctor.tracing.binder import LIKELY, Match
from proctor.tracing.context import Context, scales_for, strongest
from proctor.tracing.grid import Entry, read_grid
from proctor.tracing.model import FLAGGED, SOUND, Trace
from proctor.tracing.prose import Paper
from proctor.tracing.roles import is_no_claim, zone_of
from proctor.tracing.structure import Structure
from proctor.tracing.table_formulas import Lines
from proctor.tracing.words import WEAK, stems, words

_COMPUTED = re.compile(
    rf"(?i){wording.CHANGE.pattern}|\b(?:avg|average|mean|overall|total|sum|ratio|rel|relative|vs|diff)\b"
)
_SPREAD = re.compile(
    r"(?i)^\W*(?:std|sd|s\.d|se|sem|stderr|stdev|standard (?:dev|err)\w*|std\.? (?:dev|err)\w*|±)"
    r"\W*$"
)
SENTENCE = 8  # a cell with more words than this is read as prose


def trace_table(
    paper: Paper, table: Table, numbers: Mapping[Passage, Sequence[Printed]]
) -> list[Passage]:
    """Gives back the cells that are to be read as prose."""
    tracer = _Tracer(paper, table, numbers)
    tracer.run()
    prose = [
        cell
        for cell in tracer.grid.labels
        if len(cell.text.split()) > SENTENCE
        or re.search(r"\d\.\d{2}.*(?:%|±)|\d\.\d{3}", cell.text)
    ]
    for cell in (
        cell.passage for row in table.rows for cell in row.cells if cell.passage not in prose
    ):
        for number in numbers[cell]:
            if number not in paper.traces:
                value = paper.traces.get(number.spread_of) if number.spread_of else None
                paper.keep(
                    paper.spreads.trace(number, value)
                    if value
                    else Trace(number, "ignored" if is_no_claim(number) else "setting")
                )
                if paper.traces[number].status == "setting":
                    paper.settings.add((number.value, number.percent))
    return prose


@dataclass
class _Tracer:
    paper: Paper
    table: Table
    numbers: Mapping[Passage, Sequence[Printed]]
    traces: dict[Entry, Trace] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.binder = self.paper.binder
        self.caption = " ".join(caption.text for caption in self.table.captions)
        self.grid = read_grid(self.table, self.numbers, self._is_key)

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
            if m.cover == 1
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

    def _context(self, entry: Entry) -> Context:
        names, labels = self.binder.names, [*entry.row_labels, *entry.column_labels]
        header = " ".join(labels)
        context = Context(stems=frozenset(stems(f"{header} {self.caption}")), in_table=True)
        context.scales = scales_for(entry.number, f"{header} {'%' * ('%' in self.caption)}")
        own = [
            m
            for label in (*labels, " ".join(entry.column_labels), header)
            for m in names.in_label(label)
        ]
        captioned = names.in_prose(self.caption)
        context.add(names.in_label(" ".join(self.table.section[-1:])), 0.2)
        context.add(captioned, 0.5)
        context.add(own)
        context.shield = strongest((*own, *captioned))
        context.against = [m for m in strongest(own).values() if m.firm and m.cover >= 0.5]
        # A caption speaks for every cell, but only of a kind of thing that no label speaks of.
        slots = {self.binder.segments[m.segment].slot for m in own}
        context.against += [
            m
            for m in captioned
            if m.firm
            and m.cover == 1
            and self.binder.segments[m.segment].slot not in slots
            and self._caption_decides(m.segment)
        ]
        for mention in context.against:
            if mention in own:  # a label outranks the caption
                slot = self.binder.segments[mention.segment].slot
                for other in captioned:
                    if self.binder.segments[other.segment].slot == slot and other.segment not in {
                        m.segment for m in own
                    }:
                        context.shield.pop(other.segment, None)
        return context

    def _caption_decides(self, segment: int) -> bool:
        """Not if the caption only compares with it."""
        name = self.binder.segments[segment].name
        return not re.search(r"(?i)baseline|\bours?\b", name) and bool(
            re.search(r"(?i)\b(?:on|for)\b|\(", self.caption)
        )

    def _is_setting(self, entry: Entry) -> bool:
        labels = [*entry.row_labels[-1:], *entry.column_labels[-1:]]
        header = " ".join(entry.column_labels)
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

    def run(self) -> None:
        binder, entries = self.binder, self.grid.entries
        contexts = {entry: self._context(entry) for entry in entries}
        found = {entry: binder.credible(entry.number, contexts[entry]) for entry in entries}
        structure = Structure(
            binder.facts, {entry: standing for entry, (standing, _) in found.items()}
        )
        for entry in entries:
            declared = self.paper.traces.get(entry.number)
            self.traces[entry] = declared or self._trace(
                entry, contexts[entry], *found[entry], structure
            )
        self._drop_coincidences(contexts)
        self._own_arithmetic()
        self._spreads_and_intervals()
        self._excuse()
        for entry in entries:
            if entry.number not in self.paper.traces:
                self.paper.keep(self.traces[entry])
        self._learn_labels()

    def _trace(
        self,
        entry: Entry,
        context: Context,
        standing: list[Match],
        fallen: list[Match],
        structure: Structure,
    ) -> Trace:
        binder, number = self.binder, entry.number
        forecasts = [f for f in structure.forecasts(entry) if binder.rival(f.fact, context) is None]
        for forecast in forecasts:
            if number.fits(float(binder.facts.value[forecast.fact]) * forecast.scale):
                return binder.trace(number, "bound", forecast.fact, forecast.scale)
        chosen = structure.chosen.get(entry)
        tied = chosen and binder.tied(chosen.fact, context)
        if forecasts and not tied:
            best = forecasts[0]
            other_key = (
                chosen
                and binder.facts.key[chosen.fact] != binder.facts.key[best.fact]
                and best.votes > 1
            )
            if (
                (
                    not chosen
                    and (best.votes > 1 or binder.chance(number, context.scales) < 2 * LIKELY)
                )
                or other_key
                or best.columns > 1
                or (best.votes > 1 and binder.chance(number, context.scales) > LIKELY)
            ):
                trace = binder.trace(number, "mismatch", best.fact, best.scale)
                trace.why = "the rest of its row and column lead there"
                if chosen and binder.chance(number, context.scales) < LIKELY:
                    trace.why += f", and it is the value at {binder.facts.source(chosen.fact)}"
                return trace
        if not chosen:
            return binder.refute(number, fallen, context)
        trace = binder.accept(number, [chosen, *standing], context, set())
        if (
            trace.status == "matched"
            and structure.in_line(entry)
            and not binder.is_single(chosen.fact)
        ):
            trace.status, trace.chance = "bound", None
        return trace

    def _drop_coincidences(self, contexts: Mapping[Entry, Context]) -> None:
        """A lone match is no evidence where its labels lead elsewhere, or its row has no other."""
        rows: dict[int, list[Entry]] = defaultdict(list)
        for entry in self.traces:
            rows[entry.row].append(entry)
        for row in rows.values():
            adrift = sum(self.traces[entry].status == "unsupported" for entry in row) * 2 > len(row)
            unknown = all(
                self.traces[entry].status in FLAGGED for entry in row
            ) and self._has_unknown_word(row[0])
            for entry in row:
                trace = self.traces[entry]
                if unknown and trace.status == "mismatch" and not trace.why and trace.source:
                    self.traces[entry] = Trace(
                        entry.number, "unsupported", nearest=[(trace.source, trace.expected or 0)]
                    )
                if trace.status == "matched" and (trace.chance or 0) > LIKELY:
                    refuted = self.binder.refute(entry.number, [], contexts[entry])
                    if adrift or refuted.status == "mismatch":
                        self.traces[entry] = refuted

    def _has_unknown_word(self, entry: Entry) -> bool:
        """Such a row may be a run that no file holds, and not a known one misprinted."""
        label = " ".join(entry.row_labels)
        named = {span for mention in self.binder.names.in_label(label) for span in mention.spans}
        return any(
            word[1:] not in named and word.stem not in WEAK | {"our"} for word in words(label)
        )

    def _own_arithmetic(self) -> None:
        lines: dict[tuple[bool, object], list[Entry]] = defaultdict(list)
        for entry in self.grid.entries:
            if entry.column[1] or _COMPUTED.search(" ".join(entry.column_labels)):
                lines[False, entry.column].append(entry)
            if _COMPUTED.search(" ".join(entry.row_labels[-1:])):
                lines[True, entry.row].append(entry)
        for (turned, _), line in lines.items():
            if any(self.traces[entry].status != "bound" for entry in line):
                by_number = {entry.number: entry for entry in line}
                for trace in list(
                    Lines(self.grid.entries, self.traces, turned=turned).explain(line)
                ):
                    entry = by_number[trace.number]
                    if self.traces[entry].status not in ("bound", "derived"):
                        self.traces[entry] = trace

    def _spreads_and_intervals(self) -> None:
        """A spread in brackets or in a column of its own, and the ends of an interval."""
        rows: dict[int, list[Entry]] = defaultdict(list)
        for entry in self.grid.entries:
            earlier, spreads = rows[entry.row], self.paper.spreads
            if earlier and self.traces[entry].status not in ("bound", "derived"):
                named = _SPREAD.match(" ".join(entry.column_labels[-1:]))
                bracketed = (
                    entry.column[1] == 1
                    and entry.number.before(2).endswith("(")
                    and not entry.number.signed
                )
                ends = (spreads.interval_end(entry.number, self.traces[e]) for e in earlier[-2:])
                if named or bracketed:
                    spread = spreads.trace(entry.number, self.traces[earlier[-1]])
                    if (
                        named
                        or spread.status in SOUND
                        or self.traces[entry].status == "unsupported"
                    ):
                        self.traces[entry] = spread
                elif re.search(
                    r"(?i)\bCI\b|interval|\[",
                    " ".join((*entry.column_labels, entry.number.passage.text)),
                ):
                    self.traces[entry] = next(filter(None, ends), self.traces[entry])
            earlier.append(entry)

    def _excuse(self) -> None:
        """Settings, and figures that are credited to others, need no result behind them."""
        cells = Counter(entry.row for entry in self.traces)
        bound = Counter(
            entry.row for entry, trace in self.traces.items() if trace.status == "bound"
        )
        bound_rows = {row for row in bound if bound[row] * 2 >= cells[row]}
        borrowed = wording.CITED.search(self.caption) and wording.CREDITED.search(self.caption)
        for entry, trace in self.traces.items():
            labels = " ".join(entry.row_labels)
            cited = wording.CITED.search(labels) or (
                borrowed and not re.search(r"(?i)\bours?\b|proposed", labels)
            )
            cited = (cited and entry.row not in bound_rows) or (
                wording.CITED.search(" ".join(entry.column_labels[-1:]))
                and trace.status == "unsupported"
            )
            if trace.status in (*FLAGGED, "matched") and (
                cited
                or (
                    self._is_setting(entry)
                    and not (
                        trace.status == "mismatch"
                        and trace.fact is not None
                        and self.binder.facts.stat[trace.fact]
                    )
                )
            ):
                self.traces[entry] = Trace(entry.number, "setting")
                self.paper.settings.add((entry.number.value, entry.number.percent))

    def _learn_labels(self) -> None:
        """A label whose cells all come from one run is the paper's name for that run."""
        facts, names = self.binder.facts, self.binder.names
        seen: dict[str, list[set[int]]] = defaultdict(list)
        bound = [
            (e, set(facts.choices(t.fact)))
            for e, t in self.traces.items()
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
                names.alias(label, shared[0])
