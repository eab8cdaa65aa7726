"""`protocol`: nothing that the analysis needs is left open, and it keeps to the brief."""

from collections import Counter
from collections.abc import Iterator, Sequence

from proctor.checks.base import Check, Evidence
from proctor.checks.reading import read
from proctor.contract.base import Name
from proctor.contract.brief import Brief
from proctor.contract.gates import CheckOptions
from proctor.files.pointer import Location
from proctor.findings import Finding, nearest
from proctor.research.documents import Protocol
from proctor.research.grid import spelled

Gap = tuple[Location, str, str]


class Options(CheckOptions):
    protocol: Name

    def artifacts(self) -> list[str]:
        return [self.protocol]


def _gaps(protocol: Protocol) -> Iterator[Gap]:
    grid = protocol.grid
    lists: dict[str, Sequence[object]] = {
        "seeds": grid.seeds,
        "arms": grid.arms,
        **grid.conditions,
        "comparisons": [c.id for c in protocol.comparisons],
    }
    for name, values in lists.items():
        for value, times in Counter(map(spelled, values)).items():
            if times > 1:
                yield ("grid", name), f"`{name}` lists {value} {times} times", "List it once."
    for index, comparison in enumerate(protocol.comparisons):
        named = {"metric": protocol.outcomes, "arm": grid.arms, "baseline": grid.arms}
        for key, valid in named.items():
            if (name := getattr(comparison, key)) not in valid:
                yield (
                    ("comparisons", index, key),
                    f"`{comparison.id}` has the unplanned {key} `{name}`",
                    nearest(name, valid),
                )
        if comparison.arm == comparison.baseline:
            yield (
                ("comparisons", index),
                f"`{comparison.id}` compares an arm with itself",
                "Name another baseline.",
            )
        for column, kept in comparison.where.items():
            planned = {spelled(value) for value in grid.conditions.get(column, ())}
            if (
                not {spelled(value) for value in (kept if isinstance(kept, list) else [kept])}
                <= planned
            ):
                message = (
                    f"`{comparison.id}` filters on {column} = {kept}, which is no planned condition"
                )
                yield ("comparisons", index, "where"), message, "Add it to the grid."


def _departures(protocol: Protocol, brief: Brief) -> Iterator[Gap]:
    fix = "Follow the brief, or have its author change it."
    directions = {spelled(metric): way for metric, way in protocol.outcomes.items()}
    if brief.metric and spelled(brief.metric) not in directions:
        yield ("outcomes",), f"the brief's metric `{brief.metric}` is no outcome", fix
    elif brief.metric and brief.direction not in (None, directions[spelled(brief.metric)]):
        yield (
            ("outcomes",),
            f"the brief says that {brief.direction} `{brief.metric}` is better",
            fix,
        )
    if brief.baseline and spelled(brief.baseline) not in (
        spelled(c.baseline) for c in protocol.comparisons
    ):
        yield (
            ("comparisons",),
            f"nothing is compared with the brief's baseline `{brief.baseline}`",
            fix,
        )
    if len(protocol.grid.seeds) < brief.least_cases:
        message = (
            f"the brief wants {brief.least_cases} independent cases, and there are "
            f"{len(protocol.grid.seeds)} seeds"
        )
        yield ("grid", "seeds"), message, fix


def run(options: Options, evidence: Evidence) -> Iterator[Finding]:
    protocol = read(Protocol, evidence, options.protocol)
    departures = _departures(protocol.value, evidence.brief) if evidence.brief else ()
    for place, message, fix in (*_gaps(protocol.value), *departures):
        yield protocol.finding(place, "protocol-incomplete", message, fix)


CHECK = Check(Options, run)
