"""`grid`: the rows that were observed, against those that the protocol planned."""

from collections.abc import Iterator

from proctor.checks.base import Check, Evidence
from proctor.checks.reading import observe
from proctor.contract.base import Name
from proctor.contract.gates import CheckOptions
from proctor.findings import Finding


class Options(CheckOptions):
    protocol: Name
    results: Name

    def artifacts(self) -> list[str]:
        return [self.protocol, self.results]


def run(options: Options, evidence: Evidence) -> Iterator[Finding]:
    return observe(evidence, options.protocol, options.results).faults()


CHECK = Check(Options, run)
