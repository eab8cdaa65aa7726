"""`reproduced`: the ledger, and no report, shows that proctor ran a unit again."""

from collections.abc import Iterator

from proctor.checks.base import Check, Evidence
from proctor.contract.base import Name, Names
from proctor.contract.gates import CheckOptions
from proctor.findings import Finding


class Options(CheckOptions):
    results: Name
    without: Names = ()

    def artifacts(self) -> list[str]:
        return [self.results, *self.without]


def run(options: Options, evidence: Evidence) -> Iterator[Finding]:
    contract, file = evidence.contract, next(iter(evidence.files(options.results)))
    unit = contract.producer.get(options.results, "")
    if not unit or not contract.units[unit].run:
        message = f"`{options.results}` is not made by a `run` unit, so it cannot be reproduced"
        yield Finding("not-reproduced", message, "Have proctor run it.", file=file)
        return
    for withheld in (None, *options.without):
        results = evidence.history.reruns(unit, contract.units[unit].tolerance.declared, withheld)
        if "different" in results:
            message = f"`{unit}` gave other results when it was run again"
            yield Finding(
                "not-reproduced", message, "Seed it, or declare a `tolerance`.", file=file
            )
        elif "looks-ahead" in results:
            message = f"`{unit}` looks ahead: cutting its input changed earlier rows"
            yield Finding("look-ahead", message, "Use only what was known at the time.", file=file)
        elif "not-needed" in results:
            message = f"`{unit}` succeeds without `{withheld}`, so its results do not come from it"
            yield Finding(
                "input-not-needed", message, "Remove the constants or the fallback.", file=file
            )
        elif not {"same", "close", "needed"} & set(results):
            command = f"proctor reproduce {unit}{f' --without {withheld}' if withheld else ''}"
            message = f"the ledger holds no completed `{command}` of these results"
            yield Finding("reproduction-missing", message, f"Run `{command}`.", file=file)


CHECK = Check(Options, run)
