"""`sources`: each has its own id and identifier, and under `--online` its DOI resolves."""

import re
from collections.abc import Iterator

from proctor.checks.base import UNAVAILABLE, Check, Evidence
from proctor.checks.reading import read
from proctor.contract.base import Name
from proctor.contract.gates import CheckOptions
from proctor.findings import Finding
from proctor.research.documents import Sources

_DOI = re.compile(r"(?i)(?:doi:\s*|https?://(?:dx\.)?doi\.org/)?(10\.\d{4,9}/\S+)")


class Options(CheckOptions):
    sources: Name

    def artifacts(self) -> list[str]:
        return [self.sources]


def run(options: Options, evidence: Evidence) -> Iterator[Finding]:
    listing, seen = read(Sources, evidence, options.sources), set[str]()
    for index, source in enumerate(listing.value.sources):
        place, doi = ("sources", index), _DOI.fullmatch(source.identifier.strip())
        marks = {f"id {source.id}", f"identifier {(doi[1] if doi else source.identifier).lower()}"}
        if repeated := sorted(marks & seen):
            yield listing.finding(
                place, "source-repeated", f"two sources have the {repeated[0]}", "List each once."
            )
        seen |= marks
        match evidence.resolve_doi(doi[1]) if doi else None:
            case "unregistered":
                message = f"the DOI of `{source.id}`, {source.identifier}, is not registered"
                yield listing.finding(
                    place, "source-unknown", message, "Correct it, or drop the source."
                )
            case "unreachable":
                message = f"the DOI of `{source.id}` was not checked: the resolver gave no answer"
                yield listing.finding(place, UNAVAILABLE, message, "Try again later.", "warning")


CHECK = Check(Options, run)
