"""`quotes`: each quote is looked up in its source's stored text, where its locator says."""

from collections.abc import Iterator
from functools import cache

from proctor.checks.base import Check, Evidence
from proctor.checks.reading import read
from proctor.contract.base import Name
from proctor.contract.gates import CheckOptions
from proctor.findings import Finding, nearest
from proctor.research.documents import Matrix, Sources
from proctor.research.passages import SHORTEST, holds, located, read_source


class Options(CheckOptions):
    quotes: Name
    sources: Name
    texts: Name

    def artifacts(self) -> list[str]:
        return [self.quotes, self.sources, self.texts]


def run(options: Options, evidence: Evidence) -> Iterator[Finding]:
    matrix, files = read(Matrix, evidence, options.quotes), evidence.files(options.texts)
    sources = {
        source.id: source for source in read(Sources, evidence, options.sources).value.sources
    }
    text_of = cache(lambda name: read_source(files[name], name))
    for index, entry in enumerate(matrix.value.evidence):
        place, source = ("evidence", index), sources.get(entry.source)
        if not source:
            message = f"`{entry.id}` quotes `{entry.source}`, which is no source"
            yield matrix.finding(place, "source-unknown", message, nearest(entry.source, sources))
        elif source.retracted:
            yield matrix.finding(
                place,
                "source-retracted",
                f"`{entry.id}` quotes the retracted `{source.id}`",
                "Drop it.",
            )
        elif source.text not in files:
            message = (
                f"`{entry.id}` cannot be looked up: `{options.texts}` holds no text of "
                f"`{source.id}`"
            )
            yield matrix.finding(
                place, "quote-not-found", message, "Store it, and name it under `text`."
            )
        elif not holds(text_of(source.text), entry.quote):
            message = f"the quote `{entry.id}` is not in {source.text}"
            fix = f"Copy it word for word, in parts of at least {SHORTEST} letters."
            yield matrix.finding((*place, "quote"), "quote-not-found", message, fix)
        elif not holds(located(text_of(source.text), entry.locator) or "", entry.quote):
            message = f"the quote `{entry.id}` is in {source.text}, but not at `{entry.locator}`"
            fix = "Give `page N`, counted from the file's first, `line N` or `section TITLE`."
            yield matrix.finding((*place, "locator"), "quote-misplaced", message, fix)


CHECK = Check(Options, run)
