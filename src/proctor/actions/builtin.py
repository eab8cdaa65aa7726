"""The units that proctor carries out itself. Each writes one JSON document."""

from typing import Any

from proctor.actions.attempt import Watch
from proctor.actions.reproduce import reproduce
from proctor.actions.session import Actor
from proctor.checks.reading import observe
from proctor.contract.builtins import Use
from proctor.errors import Refused
from proctor.ledger.events import Rejected
from proctor.research.estimates import estimates_document
from proctor.study.study import Study


def carry_out(study: Study, use: Use, actor: Actor, watch: Watch) -> Any:
    if use.statistics:
        return estimates_document(
            observe(study.evidence, use.statistics.protocol, use.statistics.results)
        )
    assert use.reproduce
    unit, runs = study.contract.producer[use.reproduce.results], []
    for without in (None, *use.reproduce.without):
        ended = reproduce(study.reread(), unit, without, actor, watch)
        if isinstance(ended, Rejected) or ended.result == "failed":
            message = f"`{unit}` could not be run again here"
            raise Refused(message, f"See `proctor log {ended.short}`.", ended.findings)
        runs.append({"without": without, "result": ended.result})
    return {"unit": unit, "runs": runs}
