"""The numbers of a table: by their labels, then by its structure, then by its own arithmetic."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from proctor.manuscript.model import Passage, Table
from proctor.manuscript.numbers import Printed
from proctor.tracing import wording
from proctor.tracing.binder import LIKELY, Match
from proctor.tracing.context import Context
from proctor.tracing.grid import Entry
from proctor.tracing.labels import Labels
from proctor.tracing.model import FLAGGED, SOUND, Trace
from proctor.tracing.paper import Paper
from proctor.tracing.refute import refute
from proctor.tracing.roles import is_no_claim
from proctor.tracing.structure import Structure
from proctor.tracing.table_formulas import Lines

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
    cells = (cell.passage for row in table.rows for cell in row.cells if cell.passage not in prose)
    rest = [number for cell in cells for number in numbers[cell] if number not in paper.traces]
    for number in (number for number in rest if not number.spread_of):
        paper.keep(Trace(number, "ignored" if is_no_claim(number) else "setting"))
        if not is_no_claim(number):
            paper.settings.add((number.value, number.percent))
    spreads = [(number, paper.traces[number.spread_of]) for number in rest if number.spread_of]
    for trace in paper.spreads.trace_together(spreads):
        paper.keep(trace)
    return prose


@dataclass
class _Tracer:
    paper: Paper
    table: Table
    numbers: Mapping[Passage, Sequence[Printed]]
    traces: dict[Entry, Trace] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.binder = self.paper.binder
        self.labels = Labels(self.binder, self.table, self.numbers)
        self.grid = self.labels.grid

    def run(self) -> None:
        binder, entries = self.binder, self.grid.entries
        contexts = {entry: self.labels.context(entry) for entry in entries}
        found = {entry: binder.credible(entry.number, contexts[entry]) for entry in entries}
        self._lift_rivalries(found, contexts)
        # A match that seemed a coincidence is none if a rectangle of the table bears it out.
        usable = {
            e: standing or [m for m in fallen if binder.rival(m.fact, contexts[e]) is None]
            for e, (standing, fallen) in found.items()
        }
        cells, found_in = (
            Counter(e.row for e in entries),
            Counter(e.row for e in entries if usable[e]),
        )
        for entry in entries:  # one match in a long row is luck, unless its labels vouch for it
            lone = found_in[entry.row] == 1 and cells[entry.row] > 3
            if (
                lone
                and not any(binder.tied(m.fact, contexts[entry]) for m in usable[entry])
                and binder.chance(entry.number, contexts[entry].scales) > LIKELY / 10
            ):
                usable[entry], found[entry] = [], ([], [])
        structure = Structure(binder.facts, usable)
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
        self.labels.learn(self.traces)

    def _lift_rivalries(
        self,
        found: Mapping[Entry, tuple[list[Match], list[Match]]],
        contexts: Mapping[Entry, Context],
    ) -> None:
        """A label that seems to name what another cell already prints is a variant of that."""
        printed = {standing[0].fact for standing, _ in found.values() if standing}
        for entry, (standing, fallen) in found.items():
            for match in [] if standing else fallen[:3]:
                if (
                    match.fact not in printed
                    and self.binder.rival(match.fact, contexts[entry]) in printed
                    and self.labels.has_unknown_word(entry)
                ):
                    contexts[entry].against = [
                        m
                        for m in contexts[entry].against
                        if m.segment in self.binder.facts.path(match.fact)
                    ]
                    standing.append(match)
                    break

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
        chosen = structure.chosen.get(entry) if standing else None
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
            return refute(binder, number, fallen, context)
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
            ) and self.labels.has_unknown_word(row[0])
            for entry in row:
                trace = self.traces[entry]
                if unknown and trace.status == "mismatch" and not trace.why and trace.source:
                    self.traces[entry] = Trace(
                        entry.number, "unsupported", nearest=[(trace.source, trace.expected or 0)]
                    )
                if trace.status == "matched" and (trace.chance or 0) > LIKELY:
                    refuted = refute(self.binder, entry.number, [], contexts[entry])
                    if adrift or (
                        refuted.status == "mismatch" and not self.labels.has_unknown_word(entry)
                    ):
                        self.traces[entry] = refuted

    def _own_arithmetic(self) -> None:
        lines: dict[tuple[bool, object], list[Entry]] = defaultdict(list)
        for entry in self.grid.entries:
            if entry.number.interval_end:
                continue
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
                    and not entry.number.interval_end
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
                elif entry.number.interval_end or re.search(
                    r"(?i)\bCI\b|interval", " ".join(entry.column_labels)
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
        traced = Counter(
            entry.column for entry, trace in self.traces.items() if trace.status == "bound"
        )
        heights = Counter(entry.column for entry in self.traces)
        borrowed = wording.CITED.search(self.labels.caption) and wording.CREDITED.search(
            self.labels.caption
        )
        for entry, trace in self.traces.items():
            labels = " ".join(entry.row_labels)
            cited = wording.CITED.search(labels) or (
                borrowed and not re.search(r"(?i)\bours?\b|proposed", labels)
            )
            header = " ".join(entry.column_labels)
            quoted = wording.CITED.search(header) or wording.QUOTED.search(header)
            from_results = (
                traced[entry.column] * (2 if entry.number.digits < 3 else 4)
                >= heights[entry.column]
            )
            credited = (cited and entry.row not in bound_rows) or (quoted and not from_results)
            if trace.status in (*FLAGGED, "matched") and (
                credited or (self.labels.is_setting(entry) and not from_results)
            ):
                self.traces[entry] = Trace(entry.number, "setting")
                self.paper.settings.add((entry.number.value, entry.number.percent))
