"""What every verdict and release lists: amendments, carries, re-seals and the true counts."""

import shlex
from collections import Counter
from collections.abc import Iterator

from proctor.contract.contract import Contract, Node
from proctor.files.layout import TRIALS
from proctor.findings import Finding, counted, listed
from proctor.history.history import History
from proctor.ledger.events import Amended, Pinned, Rejected, Reproduced
from proctor.verdict.artifacts import Provenance
from proctor.verdict.evidence import Signatures
from proctor.verdict.trust import standing


def describe_amendment(event: Amended) -> str:
    parts = ["changed the rules"] if event.rules is not None else []
    parts += [f"changed the frozen `{name}`" for name in event.freezes]
    parts += [f"allowed a rework of the frozen `{name}`" for name in event.thaws]
    parts += [f"reopened `{event.reopens}`"] if event.reopens else []
    parts += [f"kept the review of `{event.keeps}` over an edit"] if event.keeps else []
    parts += [f"declared the changes behind `{unit}` a repair" for unit in event.repairs]
    when = "after results existed" if event.after_results else "before any run or later record"
    return f"{event.by} {listed(parts)} {when}: {event.reason}"


def qualifies(gate: str, chain: Provenance) -> bool:
    """Whether an amendment or a carry touches what the gate rests on."""
    contract, node = chain.contract, Node("gate", gate)
    gates = {gate, *contract.upstream(node, "gate")}
    units = contract.upstream(node, "unit")
    artifacts = {*contract.reads(gate), *(a for u in units for a in contract.units[u].produces)}
    records = (chain.units[unit].record for unit in units)
    return any(record and (record.carry or record.imported) for record in records) or any(
        contract.gates[gate].kind == "release"
        or gates & {*event.retires, event.reopens, event.keeps}
        or artifacts & {*event.freezes, *event.thaws}
        or event.repairs.keys() & set(units)
        for event in chain.history.amendments
    )


def disclosures(contract: Contract, history: History, signatures: Signatures) -> Iterator[Finding]:
    for event in history.amendments:
        message = (
            f"{describe_amendment(event)} (event {event.short}, {standing(event, signatures)})"
        )
        yield Finding("amendment", message, severity="warning")
    for unit, records in history.records.items():
        for record in (record for record in records if record.carry):
            message = f"{record.by} carried `{unit}` unchanged over changed inputs: {record.reason}"
            yield Finding(
                "carry", f"{message} (event {record.short})", severity="warning", unit=unit
            )
        if again := [record for record in records[1:] if not record.run and not record.carry]:
            message = f"`{unit}` was sealed again {counted(len(again), 'time')}, last because: "
            yield Finding(
                "sealed-again", f"{message}{again[-1].reason}", severity="note", unit=unit
            )
    if repins := sum(isinstance(pin, Pinned) and bool(pin.parents) for pin in history.pins):
        message = (
            f"`init` pinned edited rules {counted(repins, 'time')}, before any run or decision"
        )
        yield Finding("rules-repinned", message, severity="note")
    if imported := sum(event.imported for event in history.events.values()):
        message = (
            f"{counted(imported, 'event')} came from another tool: proctor ran and recomputed "
            "none of that work"
        )
        yield Finding("imported", message, severity="warning")
    reruns = Counter((event.unit, event.result) for event in history.every(Reproduced))
    for name in dict.fromkeys(unit for unit, _ in reruns):
        results = listed(
            f"{count} {result}" for (unit, result), count in reruns.items() if unit == name
        )
        yield Finding(
            "reproductions",
            f"`{name}` was run again to test it: {results}",
            severity="note",
            unit=None if name.startswith(f"{TRIALS}/") else name,
        )
    for unit in history.records:
        yield from _failed_reruns(unit, contract, history)
    starts = (attempt.started for attempt in history.attempts.values())
    launched = ((s.unit, s.launcher) for s in starts if s.launcher and s.producer.kind == "command")
    for (launched_unit, launcher), count in Counter(launched).items():
        what = f"`{launched_unit}`" if launched_unit else "trials"
        message = f"{what} ran {counted(count, 'time')} behind: {shlex.join(launcher)}"
        yield Finding("launcher", message, severity="note", unit=launched_unit)
    for (worker, gate), attempts in history.attempts_by_subject.items():
        rejected = sum(type(attempt.ended) is Rejected for attempt in attempts)
        unfinished = sum(attempt.ended is None for attempt in attempts)
        if len(attempts) > 1 or rejected or unfinished:
            counts = {
                "accepted": len(attempts) - rejected - unfinished,
                "rejected": rejected,
                "unfinished": unfinished,
            }
            detail = ", ".join(f"{count} {word}" for word, count in counts.items() if count)
            total = counted(len(attempts), "attempt" if worker else "review")
            message = f"`{worker or gate}` has had {total}: {detail}"
            yield Finding("attempts", message, severity="note", gate=gate, unit=worker)


def _failed_reruns(unit: str, contract: Contract, history: History) -> Iterator[Finding]:
    """No gate may ask for a reproduction, but one that went wrong is never passed over."""
    if "looks-ahead" in history.reruns(unit, None):
        message = f"`{unit}` looks ahead: cutting its input changed earlier rows"
        yield Finding(
            "look-ahead", message, "Use only what was known at the time.", "warning", unit=unit
        )
    if not (spec := contract.units.get(unit)):
        return
    checks = [c for c in contract.options_of("reproduced") if c.results in spec.produces]
    if not checks and "different" in history.reruns(unit, spec.tolerance.declared):
        message = f"`{unit}` gave other results when it was run again"
        fix = "Seed it, or declare a `tolerance`. A `reproduced` check makes this an error."
        yield Finding("not-reproduced", message, fix, "warning", unit=unit)
    for name in spec.needs:
        checked = any(name in check.without for check in checks)
        if not checked and "not-needed" in history.reruns(unit, None, name):
            message = f"`{unit}` succeeds without `{name}`, so its results do not come from it"
            fix = "Remove the constants or the fallback."
            yield Finding("input-not-needed", message, fix, "warning", unit=unit)
