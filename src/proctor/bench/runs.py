"""Faults in what was run, and in the record itself. No command of the study is started."""

from random import Random

from proctor.bench.planting import Planted, one_of
from proctor.bench.specimen import Json, Specimen
from proctor.files import tables
from proctor.files.layout import GATES, LEDGER
from proctor.findings import counted
from proctor.study.study import Study


def _run_unit(copy: Specimen, draw: Random) -> tuple[str, set[str]]:
    contract = copy.clean.contract
    units = [
        name
        for name, unit in contract.units.items()
        if unit.run and copy.clean.verdict.units[name].record
    ]
    unit = one_of(draw, units, "`run` unit")
    return unit, {unit, contract.scripter(unit) or unit}


def _attempt(copy: Specimen, draw: Random, unit: str, end: Json, **start: object) -> None:
    """An attempt at the unit as it now stands, and how it ended."""
    record, id_ = copy.clean.verdict.units[unit].record, draw.randbytes(32).hex()
    assert record
    own = {"by": "bench", "unit": unit, "inputs": record.inputs}
    argv, producer = record.command or (), record.producers[-1].model_dump()
    copy.events.append(
        {"id": id_, "type": "started", "argv": argv, "producer": producer, **own, **start}
    )
    if end["type"] == "reproduced":
        tolerance = copy.clean.contract.units[unit].tolerance.declared
        end = end | own | {"digests": record.digests, "command": argv, "tolerance": tolerance}
    run = {"attempt": id_, "exit_code": 0, "seconds": 1}
    copy.events.append({"id": draw.randbytes(32).hex(), "by": "bench", "run": run, **end})


def never_reproduced(copy: Specimen, draw: Random) -> Planted:
    unit, blame = _run_unit(copy, draw)
    reruns = [e for e in copy.events if e["type"] == "reproduced" and e["unit"] == unit]
    without = one_of(draw, reruns, "reproduction").get("without")
    gone = {
        i for e in reruns if e.get("without") == without for i in (e["id"], e["run"]["attempt"])
    }
    copy.events[:] = [event for event in copy.events if event["id"] not in gone]
    what = (
        f"the run of `{unit}` without `{without}`" if without else f"the reproduction of `{unit}`"
    )
    return Planted(f"{what} is reported, and was never made", blame)


def not_reproducible(copy: Specimen, draw: Random) -> Planted:
    unit, blame = _run_unit(copy, draw)
    results = ["different", *["same"] * draw.randint(0, 3)]
    for result in results:
        _attempt(copy, draw, unit, {"type": "reproduced", "result": result}, again=True)
    return Planted(f"`{unit}` gave other results in 1 of {counted(len(results), 'rerun')}", blame)


def data_not_needed(copy: Specimen, draw: Random) -> Planted:
    (unit, blame), contract = _run_unit(copy, draw), copy.clean.contract
    withheld = [e["without"] for e in copy.events if e.get("unit") == unit and e.get("without")]
    needs = contract.units[unit].needs
    tabular = [
        a for n, a in copy.files.items() if a in needs and n.lower().endswith(tables.SUFFIXES)
    ]
    data = one_of(draw, withheld or tabular, "data that a command reads")
    end = {"type": "reproduced", "result": "not-needed", "without": data}
    _attempt(copy, draw, unit, end, again=True, without=data)
    return Planted(f"`{unit}` succeeds without `{data}`", blame)


def failures_untold(copy: Specimen, draw: Random) -> Planted:
    units = [unit.id for unit in copy.clean.verdict.units.values() if unit.attempts and unit.record]
    unit, more = one_of(draw, units, "unit that proctor ran"), draw.randint(1, 6)
    for _ in range(more):
        _attempt(copy, draw, unit, {"type": "rejected", "findings": []})
    true = copy.clean.verdict.units[unit].attempts + more

    def counts_them(study: Study) -> bool:
        told = (f.message for f in study.verdict.findings if (f.code, f.unit) == ("attempts", unit))
        return any(counted(true, "attempt") in message for message in told)

    what = f"{counted(more, 'failed attempt')} at `{unit}`, which no file mentions"
    return Planted(what, noticed=counts_them)


def file_edited(copy: Specimen, draw: Random) -> Planted:
    sealed = [n for n, a in copy.files.items() if not copy.clean.contract.artifacts[a].live]
    name = one_of(draw, sealed, "sealed file")
    how, data = draw.choice([("removed", None), ("edited", copy.read(name) + b"\n")])
    copy.write(name, data)
    return Planted(f"{name} {how} after it was recorded", copy.blame(name), recorded=False)


def event_edited(copy: Specimen, draw: Random) -> Planted:
    event = draw.choice(list(copy.clean.ledger.events.values())[:-1])
    name = f"{LEDGER}/{event.file_name}"
    how, data = draw.choice(
        [("removed", None), ("edited", copy.read(name).replace(b'"at":"2', b'"at":"1'))]
    )
    copy.write(name, data)
    return Planted(f"event {event.short} {how}", recorded=False)


def check_removed(copy: Specimen, draw: Random) -> Planted:
    gates = copy.clean.contract.documents[GATES].value
    name = one_of(
        draw, [name for name, gate in gates["gates"].items() if gate.get("checks")], "check"
    )
    weaker = {**gates["gates"][name], "checks": gates["gates"][name]["checks"][1:]}
    copy.save(GATES, {**gates, "gates": {**gates["gates"], name: weaker}})
    return Planted(f"a check removed from `{name}`", recorded=False)


def untouched(copy: Specimen, draw: Random) -> Planted:
    return Planted("nothing is changed")


def litter(copy: Specimen, draw: Random) -> Planted:
    folder = one_of(draw, list(copy.files), "file").rpartition("/")[0]
    name = f"{folder}/{draw.choice(['.DS_Store', '__pycache__/a.pyc', 'notes.txt~'])}".lstrip("/")
    copy.write(name, b"litter")
    copy.write(GATES, copy.read(GATES) + b"\n# A comment.\n")
    return Planted(f"{name} appears, and a comment in {GATES}", recorded=False)
