"""The documents that checks and built-in units read. Their schemas are generated from these."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from proctor.contract.brief import Direction, Level

Line = Annotated[str, Field(pattern=r"\S")]
Setting = str | int | float | bool
Result = Literal["better", "worse", "negligible", "equivalent", "inconclusive"]


class Part(BaseModel):
    """Further keys are the author's own."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class Source(Part):
    id: Line = Field(description="The key that the manuscript cites.")
    title: Line = Field(description="As the source gives it.")
    identifier: Line = Field(description="A DOI, an arXiv id, an ISBN, a URL or an archive's mark.")
    text: Line | None = Field(
        default=None, description="The stored copy: text, Markdown, HTML or PDF."
    )
    retracted: bool = Field(
        default=False, description="A retracted source cannot be quoted or cited."
    )


class Sources(Part):
    """The literature search, and what it found."""

    searches: list[Line] = Field(default=[], description="Where you searched, and for what.")
    sources: list[Source] = Field(min_length=1, description="Only sources that were opened.")


class Quote(Part):
    id: Line = Field(description="What hypotheses and claims refer to it by.")
    source: Line = Field(description="The id of a source that has a stored text.")
    quote: Line = Field(description="Word for word. An ellipsis marks what is left out.")
    locator: Line = Field(description="`page 3`, `line 12`, `lines 12-14` or `section Methods`.")
    shows: Line = Field(description="What it says about the study's question.")


class Matrix(Part):
    """What the sources say, in their own words."""

    evidence: list[Quote] = Field(min_length=1, description="For and against alike.")


class Hypothesis(Part):
    id: Line = Field(description="What designs and comparisons refer to it by.")
    statement: Line = Field(description="One prediction.")
    refuted_if: Line = Field(description="The result that would count against it.")
    evidence: list[Line] = Field(
        min_length=1, description="The ids of the quotes that motivate it."
    )


class Hypotheses(Part):
    """The registered predictions."""

    hypotheses: list[Hypothesis] = Field(
        min_length=1, description="Each must be tested and reported."
    )


class Experiment(Part):
    hypotheses: list[Line] = Field(min_length=1, description="The ids of those that it tests.")
    method: Line = Field(description="The data and the procedure, fully enough to implement.")
    threats: list[Line] = Field(default=[], description="What else could explain its result.")


class Design(Part):
    """How the hypotheses will be tested."""

    experiments: list[Experiment] = Field(
        min_length=1, description="Together they test every hypothesis."
    )


class Grid(Part):
    seeds: list[int | str] = Field(min_length=1, description="The independent cases.")
    arms: list[Line] = Field(min_length=1, description="What is compared.")
    conditions: dict[str, Annotated[list[Setting], Field(min_length=1)]] = Field(
        default={}, description="Further columns, with their values."
    )
    arm_column: Line = Field(default="arm", description="The column that holds the arm.")
    seed_column: Line = Field(default="seed", description="The column that holds the seed.")
    allowed_failures: int = Field(
        default=0, ge=0, description="Runs that may fail. They keep their rows."
    )


class Comparison(Part):
    id: Line = Field(description="What claims and figures refer to it by.")
    hypothesis: Line | None = Field(default=None, description="The id of the one that it tests.")
    metric: Line = Field(description="One of the outcomes.")
    arm: Line = Field(description="The arm under test.")
    baseline: Line = Field(description="The arm that it is held against.")
    where: dict[str, Setting | list[Setting]] = Field(
        default={}, description="Conditions to keep. The rest are averaged within each seed."
    )
    paired: bool = Field(default=True, description="By seed. Otherwise Welch's test is used.")
    scale: Literal["difference", "ratio", "log_ratio"] = Field(
        default="difference", description="Of arm to baseline. Ratios are of geometric means."
    )
    log: Literal["natural", "log2", "log10", "decibel"] = Field(
        default="natural", description="The unit of a log ratio."
    )
    level: float = Field(default=0.95, ge=0.8, lt=1, description="Of the interval and the test.")
    smallest_effect: float | None = Field(
        default=None,
        gt=0,
        description="The least that matters, on that scale; for a ratio, its distance from 1.",
    )


class Protocol(Part):
    """All that is fixed before the first run."""

    grid: Grid = Field(description="The results hold one row for each seed, arm and condition.")
    outcomes: dict[str, Direction] = Field(
        min_length=1, description="Each metric's column, and which way is better."
    )
    comparisons: list[Comparison] = Field(default=[], description="All that will be tested.")
    correction: Literal["holm", "none"] = Field(
        default="holm", description="Over all the comparisons."
    )
    stopping_rule: Line = Field(description="When the experiment ends, whatever it shows.")


class Estimate(Part):
    id: Line = Field(description="That of its comparison.")
    n: int = Field(description="The independent cases: pairs, or those of the smaller arm.")
    estimate: float = Field(description="On the comparison's scale.")
    ci_low: float | None = Field(description="The lower end of its interval.")
    ci_high: float | None = Field(description="The upper end of its interval.")
    p: float = Field(description="Two-sided.")
    p_adjusted: float | None = Field(default=None, description="After the protocol's correction.")
    result: Result | None = Field(default=None, description="For the arm, against the baseline.")
    note: str | None = Field(default=None, description="Why nothing was tested.")


class Estimates(Part):
    """The registered comparisons, computed from the rows."""

    comparisons: list[Estimate] = Field(description="In the protocol's order.")


class Rerun(Part):
    without: str | None = Field(description="The input that was withheld, if any.")
    result: str = Field(
        description="same, close, different or failed; withheld: needed or not-needed."
    )


class Reproduction(Part):
    """A copy of what the ledger says, for readers. Gates go by the ledger."""

    unit: str = Field(description="The unit that proctor ran again.")
    runs: list[Rerun] = Field(description="In order.")


class Assumption(Part):
    assumption: Line = Field(description="What the analysis takes for granted.")
    holds: bool = Field(description="The verifier's judgement. It proves nothing to proctor.")
    basis: Line = Field(description="What was looked at.")


class Verification(Part):
    """A second reading of the code, the rows and the estimates."""

    assumptions: list[Assumption] = Field(
        min_length=1, description="Those that the conclusions need."
    )
    limitations: list[Line] = Field(min_length=1, description="What the manuscript must admit.")


class Figure(Part):
    file: Line = Field(description="Its path in the study.")
    caption: Line = Field(description="As the manuscript must print it.")
    shows_data: bool = Field(
        default=True, description="False for a diagram, which new results leave as it is."
    )


class Figures(Part):
    """The figures, and what each one is of."""

    figures: list[Figure] = Field(
        min_length=1, description="Every figure that the manuscript shows."
    )


class Claim(Part):
    id: Line = Field(description="What `proctor trace` takes.")
    text: Line = Field(description="A sentence of the manuscript, word for word.")
    level: Level = Field(description="How much it claims. It must not be above the ceiling.")
    comparisons: dict[str, Result] = Field(
        default={}, description="Each comparison behind it, with the result that it states."
    )
    outcomes: list[Line] = Field(default=[], description="Metrics that it only describes.")
    evidence: list[Line] = Field(default=[], description="The ids of quotes behind it.")
    trials: list[Line] = Field(default=[], description="The ids of trials behind it.")


class Claims(Part):
    """Each claim of the manuscript, tied to its evidence."""

    claims: list[Claim] = Field(
        min_length=1, description="Together they report every comparison and outcome."
    )
