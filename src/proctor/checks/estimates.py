"""`estimates`: each reported estimate, interval, p and n, recomputed from the raw rows."""

import math
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from proctor.checks import grid
from proctor.checks.base import Check, Evidence
from proctor.checks.reading import grounds, observe, read
from proctor.contract.base import Name
from proctor.contract.brief import Ceiling
from proctor.findings import Finding
from proctor.research.documents import Estimate, Estimates
from proctor.research.estimates import compute_estimates


class Options(grid.Options):
    estimates: Name

    def artifacts(self) -> list[str]:
        return [*super().artifacts(), self.estimates]


def _agrees(reported: Any, true: Any) -> bool:
    """A reported value may be rounded, to two digits at the least."""
    if not isinstance(reported, float) or not isinstance(true, float):
        return bool(reported == true)
    half_unit = 10.0 ** int(Decimal(repr(reported)).as_tuple().exponent) / 2
    return math.isclose(
        reported, true, rel_tol=1e-6, abs_tol=min(half_unit * 1.000001, abs(true) / 20 + 1e-12)
    )


def run(options: Options, evidence: Evidence) -> Iterator[Finding]:
    report = read(Estimates, evidence, options.estimates)
    true = {
        e.id: e for e in compute_estimates(observe(evidence, options.protocol, options.results))
    }
    fix = "Compute it from the rows; the built-in unit `statistics` does."
    for index, reported in enumerate(report.value.comparisons):
        place = ("comparisons", index)
        if reported.id not in true:
            message = f"`{reported.id}` is no comparison of the protocol"
            yield report.finding(
                place, "estimate-mismatch", message, "Report only what was registered."
            )
            continue
        for key in Estimate.model_fields:
            said, right = getattr(reported, key), getattr(true[reported.id], key)
            if key in reported.model_fields_set - {"note"} and not _agrees(said, right):
                right = f"{right:.6g}" if isinstance(right, float) else right
                message = f"`{reported.id}` reports {key} as {said}, and the rows give {right}"
                yield report.finding((*place, key), "estimate-mismatch", message, fix)
    for name in sorted(true.keys() - {reported.id for reported in report.value.comparisons}):
        yield report.finding(
            (), "outcome-unreported", f"the comparison `{name}` has no estimate", fix
        )
    if not true:
        message = "the protocol has no comparison, so nothing was recomputed"
        yield report.finding((), "nothing-checked", message, "", "warning")


def ceiling(options: grid.Options, evidence: Evidence) -> Ceiling:
    found = grounds(evidence, options.protocol, options.results)
    return found.ceiling(compute_estimates(found.observed))


CHECK = Check(Options, run, ceiling)
