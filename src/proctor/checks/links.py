"""`links`: the ids that one document uses are those that another registers."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pydantic import Field

from proctor.checks.assertion import Place
from proctor.checks.base import Check, Evidence
from proctor.contract.gates import CheckOptions
from proctor.files import pointer
from proctor.findings import Finding, nearest


class Options(CheckOptions):
    uses: Place = Field(alias="from", description="`*` in a pointer stands for every item.")
    to: Place
    every: bool = Field(default=False, description="Each registered id must also be used.")

    def artifacts(self) -> list[str]:
        return [self.uses.artifact, self.to.artifact]


def _ids(place: Place, evidence: Evidence) -> list[tuple[str, Finding]]:
    """Each id, with an unfinished finding at its line."""
    document = evidence.document(place.artifact, place.file)
    found: list[tuple[pointer.Location, Any]] = [((), document.value)]
    for part in pointer.split(place.pointer):
        inside = (
            (at, value.items() if isinstance(value, dict) else enumerate(value))
            for at, value in found
            if isinstance(value, dict | list)
        )
        found = [
            ((*at, key), item)
            for at, items in inside
            for key, item in items
            if part in ("*", str(key))
        ]
    return [
        (str(value), Finding("link-broken", "", file=document.name, line=document.line(at)))
        for at, value in found
        if value is not None
    ]


def run(options: Options, evidence: Evidence) -> Iterator[Finding]:
    used, registered = _ids(options.uses, evidence), _ids(options.to, evidence)
    times, user = Counter(name for name, _ in registered), options.uses.artifact
    file = evidence.document(user, options.uses.file).name
    if not used:
        yield Finding(
            "link-broken",
            f"`{user}` has nothing at {options.uses.pointer}",
            "Name the ids there.",
            file=file,
        )
    for name, place in used:
        if name not in times:
            yield replace(
                place,
                message=f"`{name}` is not registered in `{options.to.artifact}`",
                fix=nearest(name, times),
            )
    for name, place in registered:
        if times[name] > 1:
            yield replace(
                place,
                message=f"`{name}` is registered {times[name]} times",
                fix="Give each its own id.",
            )
        elif options.every and used and name not in dict(used):
            yield Finding(
                "link-broken", f"nothing in `{user}` covers `{name}`", "Cover every one.", file=file
            )


CHECK = Check(Options, run)
