"""`grid`: the rows that were observed, against those that the protocol planned."""

from collections.abc import Iterator

from proctor.checks.base import Check, Evidence
from proctor.checks.reading import observe, read
from proctor.contract.base import Name
from proctor.contract.brief import Direction
from proctor.contract.gates import CheckOptions
from proctor.findings import Finding
from proctor.research.documents import Grid, Line, Protocol
from proctor.research.grid import CELL_LIMIT, Observed


class Plan(Grid):
    """The lean workflow's plan is a grid of its own, with one outcome in the column `value`."""

    allowed_failures: int = CELL_LIMIT
    direction: Direction = "higher"
    stopping_rule: Line


class Options(CheckOptions):
    protocol: Name
    results: Name

    def artifacts(self) -> list[str]:
        return [self.protocol, self.results]


def run(options: Options, evidence: Evidence) -> Iterator[Finding]:
    document = evidence.document(options.protocol).value
    if isinstance(document, dict) and "arms" in document and "grid" not in document:
        plan = read(Plan, evidence, options.protocol).value
        protocol = Protocol(
            grid=plan, outcomes={"value": plan.direction}, stopping_rule=plan.stopping_rule
        )
        return Observed(protocol, evidence.document(options.results)).faults()
    return observe(evidence, options.protocol, options.results).faults()


CHECK = Check(Options, run)
