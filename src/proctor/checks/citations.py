"""`citations`: each key that the manuscript cites is a source, and none is retracted."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Self

from pydantic import model_validator

from proctor.checks.base import Check, Evidence
from proctor.checks.reading import manuscripts, read
from proctor.contract.base import Name
from proctor.contract.gates import CheckOptions
from proctor.findings import Finding, nearest
from proctor.research.documents import Sources
from proctor.research.passages import read_source

_ENTRY = re.compile(
    r"(?ims)^\s*@(?!comment|string|preamble)\w+\s*[{(]\s*([^,\s]+)\s*,(.*?)(?=^\s*@|\Z)"
)
_RETRACTED = re.compile(
    r"""(?i)\b(?:note|status|pubstate|keywords)\s*=\s*[{"][^=]*?(?<!not )\bretracted"""
    r"""|\btitle\s*=\s*[{"]+retracted(?: article)?\W*:"""
    r"""|\bretracted\s*=\s*[{"]?(?:true|yes)"""
)


class Options(CheckOptions):
    manuscript: Name
    sources: Name | None = None
    bibliography: Name | None = None

    def artifacts(self) -> list[str]:
        return [name for name in (self.manuscript, self.sources, self.bibliography) if name]

    @model_validator(mode="after")
    def _has_a_list(self) -> Self:
        if not (self.sources or self.bibliography):
            raise ValueError("give `sources`, `bibliography`, or both")
        return self


def _lists(options: Options, evidence: Evidence) -> Iterator[tuple[str, dict[str, bool]]]:
    """Each list of keys, with whether the work is retracted."""
    if options.sources:
        yield (
            options.sources,
            {s.id: s.retracted for s in read(Sources, evidence, options.sources).value.sources},
        )
    if options.bibliography:
        texts = (
            read_source(path, name)
            for name, path in evidence.files(options.bibliography).items()
            if name.lower().endswith(".bib")
        )
        yield (
            options.bibliography,
            {
                key: bool(_RETRACTED.search(body))
                for text in texts
                for key, body in _ENTRY.findall(text)
            },
        )


def run(options: Options, evidence: Evidence) -> Iterator[Finding]:
    lists = list(_lists(options, evidence))
    for paper in manuscripts(evidence, options.manuscript):
        for key, at in paper.citations:
            for name, known in lists:
                if key not in known:
                    found = paper.sources.finding(
                        at,
                        "source-unknown",
                        f"`{key}` is cited, and is not in `{name}`",
                        nearest(key, known),
                    )
                    yield replace(found, severity="error")
                elif known[key]:
                    found = paper.sources.finding(
                        at,
                        "source-retracted",
                        f"`{key}` is cited, and is marked retracted",
                        "Drop it.",
                    )
                    yield replace(found, severity="error")
        if not paper.citations:
            message, fix = "the manuscript cites nothing by key", "Cite as [@key] or \\cite{key}."
            yield Finding(
                "nothing-checked", message, fix, "warning", file=paper.sources.files[0].name
            )


CHECK = Check(Options, run)
