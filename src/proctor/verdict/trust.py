"""Who vouches for a study: signed and self-declared decisions, and what outside keys cover."""

from collections.abc import Iterable, Iterator

from proctor.files.layout import LEDGER
from proctor.findings import Finding, Severity, counted, listed
from proctor.history.history import History
from proctor.ledger.events import Amended, AnyEvent, Decided, Signed
from proctor.verdict.evidence import Signatures
from proctor.verdict.model import GateVerdict


def standing(event: AnyEvent, signatures: Signatures) -> str:
    """How far the name on a person's event can be believed."""
    if names := signatures.names(event.id):
        return f"signed by {listed(names)}"
    unknown = "untrusted" if signatures.outside else "unlisted"
    return "self-declared" + f", signed with an {unknown} key" * (event.id in signatures.of)


def unvouched(history: History, signatures: Signatures) -> list[AnyEvent]:
    """Under outside keys, the events that no trusted signature covers."""
    if not signatures.outside:
        return []
    events = history.events.values()
    signed = history.order.newest([event for event in events if signatures.counting(event.id)])
    return [
        event
        for event in events
        if not isinstance(event, Signed)
        if not any(event is newer or history.order.follows(newer, event) for newer in signed)
    ]


def trust_findings(
    history: History, signatures: Signatures, gates: Iterable[GateVerdict], open_: list[AnyEvent]
) -> Iterator[Finding]:
    """Whoever can write the folder can write the rules, so outside keys ask more than they do."""
    yield from signatures.findings
    if not signatures.outside:
        return

    def finding(code: str, event: AnyEvent, what: str, severity: Severity = "error") -> Finding:
        message = f"no key in {signatures.outside} has signed {what} (event {event.short})"
        fix = f"If it is genuine, one of them can run `proctor sign {event.short}`."
        gate = event.gate if isinstance(event, Decided) and severity == "error" else None
        return Finding(code, message, fix, severity, gate, file=f"{LEDGER}/{event.file_name}")

    rulings = (ruling for gate in gates for ruling in gate.history.rulings)
    acts: list[Decided | Amended] = [
        *(r.decision for r in rulings if r.passed and not r.retired if not r.decision.reviewer),
        *(d for ds in history.decisions.values() for d in ds if d.source == "waivers"),
        *history.amendments,
    ]
    unsigned = [act for act in acts if not signatures.counting(act.id)]
    for act in unsigned:
        what = f"decision on `{act.gate}`" if isinstance(act, Decided) else "amendment"
        yield finding("signature-untrusted", act, f"{act.by}'s {what}")
    uncovered = {event.id for event in open_}
    if pins := [pin for pin in history.pins if pin.id in uncovered and pin not in unsigned]:
        yield finding("signature-untrusted", pins[-1], "the rules, or anything after them")
    elif open_:
        yield finding(
            "signature-missing", open_[-1], f"the newest {counted(len(open_), 'event')}", "warning"
        )
