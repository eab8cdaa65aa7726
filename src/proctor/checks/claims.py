"""`claims`: each is in the manuscript, has evidence, and keeps below the ceiling; and every
registered comparison and outcome is reported."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Self

from pydantic import Field, model_validator

from proctor.checks.base import Check, Evidence
from proctor.checks.reading import grounds, manuscripts, read
from proctor.contract.base import Name
from proctor.contract.brief import LEVELS, Ceiling, Level
from proctor.contract.gates import CheckOptions
from proctor.findings import Finding, counted, nearest
from proctor.manuscript.model import Passage
from proctor.research.ceiling import Grounds
from proctor.research.documents import Claim, Claims, Estimate, Matrix
from proctor.research.estimates import compute_estimates
from proctor.research.passages import find_sentence

if TYPE_CHECKING:
    from proctor.manuscript.numbers import Printed

Fault = tuple[str, str, str]
_BEATS = r"outperform\w*|superior|beats?\b|better than"
_SUPERIOR = rf"{_BEATS}|significantly"
_WORDING: dict[Level, str] = {
    "comparative": _SUPERIOR,
    "confirmatory": r"confirm(?:s|ed)\b|prove[sd]? that\b|proven\b",
    "reproduced": r"(?:was|were|is|are|we) (?:\w+ly )?(?:reproduced|replicated)",
}
_VALIDATED = r"(?:validated|confirmed|held up|holds) (?:on|by|in) [\w ]{0,20}(?:hold|held)-? ?out"
_NEGATED = re.compile(r"(?i)\b(?:not|no|never|neither|nor|cannot|fail\w*|whether)\b|n['’]t\b")


class Options(CheckOptions):
    claims: Name
    manuscript: Name
    protocol: Name | None = Field(
        default=None, description="Not needed where only trials are cited."
    )
    results: Name | None = None
    quotes: Name | None = None

    def artifacts(self) -> list[str]:
        named = (self.protocol, self.results, self.claims, self.manuscript, self.quotes)
        return list(filter(None, named))

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if bool(self.protocol) != bool(self.results):
            raise ValueError("give `protocol` and `results` together")
        return self

    def grounds(self, evidence: Evidence) -> Grounds | None:
        named = self.protocol and self.results
        return grounds(evidence, self.protocol or "", self.results or "") if named else None


def _asserts(text: str, pattern: str) -> bool:
    return any(
        not _NEGATED.search(re.split("[,;:]", text[: match.start()])[-1])
        for match in re.finditer(rf"(?i)\b(?:{pattern})", text)
    )


def _ceiling(
    claim: Claim, found: Grounds | None, behind: list[Estimate], evidence: Evidence
) -> Ceiling:
    """The lowest of all that it rests on."""
    standing = evidence.standing
    trials = (standing.search.trials.get(name) for name in claim.trials)
    ceilings = [standing.ceiling(trial).within(evidence.brief) for trial in trials if trial]
    if found and (claim.comparisons or claim.outcomes or not ceilings):
        ceilings.append(found.ceiling(behind))
    bare = Ceiling("descriptive", "`comparative` needs a trial or a comparison")
    return min(ceilings, key=lambda ceiling: ceiling.height, default=bare)


def _strength(
    claim: Claim, found: Grounds | None, true: Mapping[str, Estimate], evidence: Evidence
) -> Iterator[Fault]:
    """A claim is as strong as it is labelled, or as it is worded, whichever is more."""
    worded = [level for level, pattern in _WORDING.items() if _asserts(claim.text, pattern)]
    of_others = (
        bool(claim.evidence)
        and not claim.comparisons
        and not (claim.outcomes or claim.trials)
        and not re.search(r"(?i)\b(?:we|our)\b", claim.text)
    )
    worded += ["validated"] if claim.trials and _asserts(claim.text, _VALIDATED) else []
    level = max([claim.level, *([] if of_others else worded)], key=LEVELS.index)
    behind = [true[name] for name in claim.comparisons if name in true]
    ceiling = _ceiling(claim, found, behind, evidence)
    if not ceiling.allows(level):
        how = "is" if level == claim.level else "is worded as"
        unlock = ceiling.unlock or "`validated` needs a trial that passed its holdout"
        what = f"{how} `{level}`, above its ceiling of `{ceiling.level or 'none'}`: {unlock}"
        yield "claim-too-strong", what, "Claim less, or supply that."
    for estimate in behind:
        if claim.comparisons[estimate.id] != estimate.result:
            what = (
                f"says `{estimate.id}` came out {claim.comparisons[estimate.id]}, and the rows "
                f"make it {estimate.result}"
            )
            yield "claim-too-strong", what, "State what was found."
    if (
        behind
        and _asserts(claim.text, _SUPERIOR)
        and all(e.result in ("inconclusive", "equivalent") for e in behind)
    ):
        yield (
            "claim-too-strong",
            "is worded as a difference, and none was found",
            "State what was found.",
        )


def _contradictions(claim: Claim, found: Grounds, true: Mapping[str, Estimate]) -> Iterator[Fault]:
    """The sentence itself, against the comparisons that it is mapped to."""
    behind = [true[name] for name in claim.comparisons if name in true]
    subject = re.split(rf"(?i)\b(?:{_BEATS})", claim.text)[0].casefold()
    baselines = [
        c.baseline.casefold()
        for c in found.observed.protocol.comparisons
        if c.id in claim.comparisons
    ]
    if (
        behind
        and _asserts(claim.text, _BEATS)
        and all(e.result == "worse" for e in behind)
        and not any(name in subject for name in baselines)
    ):
        yield (
            "claim-too-strong",
            "is worded as a win, and the arm did worse",
            "State what was found.",
        )
    size = len(claim.text)
    sentence = [Passage("prose", (), claim.text, [0] * size, [0] * size, bytes(size))]
    printed = [estimate.id for estimate in true.values() if _is_printed(estimate, sentence)]
    if behind and printed and not claim.comparisons.keys() & set(printed):
        yield (
            "claim-unsupported",
            f"prints the estimate of `{printed[0]}`, and is mapped to another",
            "Correct the map.",
        )


def _printed(passages: Sequence[Passage]) -> Iterator["Printed"]:
    from proctor.manuscript.numbers import find_numbers

    return (number for passage in passages for number in find_numbers(passage))


def _is_printed(estimate: Estimate, passages: Sequence[Passage]) -> bool:
    size = estimate.estimate
    return any(
        not number.bound and (number.unit <= abs(size) / 5 or not size) and number.fits(form)
        for number in _printed(passages)
        for form in (
            size,
            -size,
            *((100 * abs(size), 100 * abs(size - 1)) if number.percent else ()),
        )
    )


def run(options: Options, evidence: Evidence) -> Iterator[Finding]:
    listing, papers = (
        read(Claims, evidence, options.claims),
        manuscripts(evidence, options.manuscript),
    )
    found, search = options.grounds(evidence), evidence.standing.search
    true = {e.id: e for e in compute_estimates(found.observed)} if found else {}
    outcomes = found.observed.protocol.outcomes if found else {}
    comparisons = found.observed.protocol.comparisons if found else []
    quotes = (
        [quote.id for quote in read(Matrix, evidence, options.quotes).value.evidence]
        if options.quotes
        else []
    )
    claims = listing.value.claims
    for index, claim in enumerate(claims):
        faults = [*_strength(claim, found, true, evidence)]
        faults += _contradictions(claim, found, true) if found else ()
        if claim.id in (earlier.id for earlier in claims[:index]):
            faults.append(("link-broken", "has the id of an earlier one", "Give each its own id."))
        if not any(find_sentence(paper, claim.text) for paper in papers):
            faults.append(
                (
                    "claim-not-found",
                    "is not in the manuscript",
                    "Copy a whole sentence, word for word.",
                )
            )
        if not (claim.comparisons or claim.outcomes or claim.evidence or claim.trials):
            faults.append(
                (
                    "claim-unsupported",
                    "names no evidence",
                    "Give a comparison, an outcome, a trial or a quote.",
                )
            )
        for names, valid in (
            (claim.comparisons, true),
            (claim.outcomes, outcomes),
            (claim.trials, search.trials),
            (claim.evidence, quotes),
        ):
            faults += [
                ("claim-unsupported", f"rests on `{n}`, which does not exist", nearest(n, valid))
                for n in names
                if n not in valid
            ]
        for code, what, fix in faults:
            yield listing.finding(("claims", index), code, f"the claim `{claim.id}` {what}", fix)

    cells = (
        cell.passage
        for paper in papers
        for table in paper.tables
        for row in table.rows
        for cell in row.cells
    )
    passages = (*cells, *(passage for paper in papers for passage in paper.passages))
    claimed = {name for claim in claims for name in claim.comparisons}
    covered = {c.metric for c in comparisons} | {
        name for claim in claims for name in claim.outcomes
    }
    unreported = [
        f"no claim reports the comparison `{name}`" for name in true if name not in claimed
    ]
    unreported += [
        f"the manuscript never prints the estimate of `{e.id}`, {e.estimate:.3g}"
        for e in true.values()
        if e.id in claimed and not _is_printed(e, passages)
    ]
    unreported += [
        f"no claim reports the outcome `{name}`" for name in outcomes if name not in covered
    ]
    for message in unreported:
        yield listing.finding(
            (), "outcome-unreported", message, "Report all that was registered, whatever it showed."
        )
    if any(claim.trials for claim in claims) and not any(
        n.unit == 1 and n.fits(search.count) for n in _printed(passages)
    ):
        message = (
            "the manuscript cites a trial, and never says that there were "
            f"{counted(search.count, 'trial')}"
        )
        yield listing.finding((), "trials-unreported", message, "Print the count.", "warning")


def ceiling(options: Options, evidence: Evidence) -> Ceiling | None:
    found = options.grounds(evidence)
    return found.ceiling(compute_estimates(found.observed)) if found else None


CHECK = Check(Options, run, ceiling)
