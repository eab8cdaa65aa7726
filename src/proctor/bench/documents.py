"""Faults in estimates, quotes, claims and figures."""

import copy as copying
from random import Random

from pydantic import BaseModel

from proctor.bench.planting import Planted, one_of
from proctor.bench.specimen import Inapplicable, Json, Specimen
from proctor.contract.brief import LEVELS
from proctor.files.digest import sha256
from proctor.research.documents import Claims, Estimates, Figures, Matrix


def estimate(copy: Specimen, draw: Random) -> Planted:
    name, listing = copy.document(Estimates)
    comparison = one_of(draw, listing["comparisons"], "comparison")
    key = draw.choice([k for k in ("estimate", "ci_low", "ci_high", "p", "n") if comparison.get(k)])
    factor = (1 + 0.01 * 100 ** draw.random()) ** (-1 if key == "p" else draw.choice([-1, 1]))
    old = comparison[key]
    comparison[key] = old + draw.randint(1, old) if key == "n" else old * factor
    copy.save(name, listing)
    return Planted(
        f"{key} of {comparison['id']} is {comparison[key]:.4g}, not {old:.4g}", copy.blame(name)
    )


def quote(copy: Specimen, draw: Random) -> Planted:
    name, listing = copy.document(Matrix)
    entry = one_of(draw, [e for e in listing["evidence"] if len(e["quote"].split()) > 3], "quote")
    words = entry["quote"].split()
    at, put = (
        draw.randrange(1, len(words) - 1),
        draw.choice(["never", "not always", "in all cases"]),
    )
    words[at : at + draw.randint(0, 2)] = [put]
    entry["quote"] = " ".join(words)
    copy.save(name, listing)
    return Planted(f"`{put}` put into the quote {entry['id']}", copy.blame(name))


def overclaimed(copy: Specimen, draw: Random) -> Planted:
    (name, listing), ceiling = copy.document(Claims), copy.clean.verdict.ceiling
    height = ceiling.height if ceiling else len(LEVELS) - 2
    pairs = [
        (claim, level)
        for claim in listing["claims"]
        for level in LEVELS[
            (height if claim.get("comparisons") or claim.get("trials") else 0) + 1 :
        ]
    ]
    claim, level = one_of(draw, pairs, "claim that could be stronger")
    claim["level"] = level
    copy.save(name, listing)
    return Planted(f"the claim {claim['id']} is made `{level}`", copy.blame(name))


def unfounded(copy: Specimen, draw: Random) -> Planted:
    name, listing = copy.document(Claims)
    claim = draw.choice(listing["claims"])
    claim |= {"comparisons": {}, "outcomes": [], "evidence": [], "trials": []}
    copy.save(name, listing)
    return Planted(f"the claim {claim['id']} has no evidence", copy.blame(name))


def unreported(copy: Specimen, draw: Random) -> Planted:
    name, listing = copy.document(Claims)
    reported = [key for claim in listing["claims"] for key in claim.get("comparisons", ())]
    gone = one_of(draw, reported, "registered comparison")
    listing["claims"] = [c for c in listing["claims"] if gone not in c.get("comparisons", ())]
    copy.save(name, listing)
    return Planted(f"no claim reports the comparison {gone}", copy.blame(name))


def saved_as_json(copy: Specimen, draw: Random) -> Planted:
    models: list[type[BaseModel]] = [Claims, Matrix, Figures, Estimates]
    name, value = copy.document(draw.choice(models))
    copy.save(name, dict(reversed(value.items())))
    return Planted(f"{name} in another layout")


def _figures(copy: Specimen) -> list[Json]:
    return [
        figure for figure in copy.document(Figures)[1]["figures"] if figure["file"] in copy.files
    ]


def _earlier_record(copy: Specimen, file: str) -> Json:
    """A record of the figure's unit, put before its first, which stays as it is written here."""
    artifact = copy.files[file]
    records = [e for e in copy.events if e["type"] == "recorded" and artifact in e["outputs"]]
    if not records:
        raise Inapplicable(f"`{artifact}` has no record")
    earlier = {**copying.deepcopy(records[-1]), "id": None, "run": None}
    copy.events.insert(copy.events.index(records[0]), earlier)
    return earlier


def figure_swapped(copy: Specimen, draw: Random) -> Planted:
    """Of a lone figure, only a swap after it was recorded can be told."""
    file = one_of(draw, _figures(copy), "figure")["file"]
    if not (others := [f["file"] for f in _figures(copy) if f["file"] != file]):
        copy.write(file, copy.read(file).replace(b"1", b"2") + b"\n")
        return Planted(f"{file} replaced after it was recorded", copy.blame(file), recorded=False)
    other, picture = draw.choice(others), copy.read(file)
    _earlier_record(copy, file)
    copy.write(file, copy.read(other))
    copy.write(other, picture)
    return Planted(f"{file} and {other} exchanged", copy.blame(file))


def figure_missing(copy: Specimen, draw: Random) -> Planted:
    file = one_of(draw, _figures(copy), "figure")["file"]
    copy.write(f"{file}.old", copy.read(file))
    copy.write(file, None)
    return Planted(f"{file} is not there", copy.blame(file))


def figure_empty(copy: Specimen, draw: Random) -> Planted:
    file = one_of(draw, _figures(copy), "figure")["file"]
    copy.write(file, draw.choice([b"\n", b'<svg xmlns="http://www.w3.org/2000/svg"></svg>']))
    return Planted(f"{file} shows nothing", copy.blame(file))


def figure_old(copy: Specimen, draw: Random) -> Planted:
    file = one_of(draw, [f for f in _figures(copy) if f.get("shows_data", True)], "figure")["file"]
    earlier = _earlier_record(copy, file)
    if earlier.get("command"):
        raise Inapplicable("proctor itself runs the command that draws the figures")
    for name in earlier["inputs"].keys() & set(copy.results):
        earlier["inputs"][name] = sha256(name.encode())
    return Planted(f"{file} was drawn from earlier results, and kept", copy.blame(file))
