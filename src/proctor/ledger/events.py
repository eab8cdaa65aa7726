"""The events of the ledger. This is the stored format: fields are added, never changed."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter
from pydantic.json_schema import SkipJsonSchema

from proctor.findings import Finding

Sha256 = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
Digests = dict[str, Sha256]
Outcome = Literal["pass", "revise", "block", "release", "null-result", "narrow", "stop"]
Rerun = Literal[
    "same", "close", "different", "failed", "needed", "not-needed", "causal", "looks-ahead", "uncut"
]
PASSING = ("pass", "release", "null-result")
BLOCKING = ("block", "stop")


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Pin(Part):
    """One version of an artifact: a single file's digest, or that of a manifest in objects/."""

    sha256: Sha256
    size: int
    blake3: Sha256 | None = None
    path: str | None = Field(
        default=None, description="Given for a single file, absent for a manifest."
    )


class Producer(Part):
    """Who made an output or gave a review."""

    kind: Literal["person", "model", "command", "unknown"]
    provider: str | None = None
    model: str | None = None
    served: tuple[str, ...] = Field(default=(), description="The models that the provider named.")
    relayed: bool = Field(default=False, description="A person carried the prompt and the reply.")

    def __str__(self) -> str:
        return "/".join(filter(None, (self.provider, self.model))) or self.kind


class Usage(Part):
    """What one provider call used. What is absent is unknown."""

    input_tokens: int | None = Field(default=None, description="With the cached ones.")
    cached_tokens: int | None = None
    output_tokens: int | None = None
    usd: float | None = None
    priced: bool = Field(default=False, description="`usd` is from a price in providers.yaml.")
    models: tuple[str, ...] = ()

    @property
    def tokens(self) -> int | None:
        if self.input_tokens is None and self.output_tokens is None:
            return None
        return (self.input_tokens or 0) + (self.output_tokens or 0)


class Run(Part):
    """How the process of an attempt ended."""

    attempt: Sha256 = Field(description="The `started` event.")
    exit_code: int | None = None
    seconds: float
    usage: Usage | None = None


class Answer(Part):
    question: str
    yes: bool


class Cut(Part):
    """An input table, with its rows from some time on removed."""

    file: str
    column: str
    at: str


class Event(Part):
    id: SkipJsonSchema[str] = Field(default="", exclude=True)
    depth: SkipJsonSchema[int] = Field(default=0, exclude=True)

    format: Literal[1] = 1
    type: str
    parents: tuple[Sha256, ...] = Field(
        default=(), description="The ledger's heads when it was written."
    )
    at: str = Field(
        default="", description="UTC, by the writer's clock. Order comes from `parents`."
    )
    nonce: str = Field(default="", description="Keeps the same act on two branches two events.")
    by: str = Field(description="The name that the writer gave. It is self-declared.")

    imported: bool = Field(default=False, description="Taken over from another tool's records.")

    @property
    def short(self) -> str:
        return self.id[:8]

    @property
    def file_name(self) -> str:
        return f"{self.depth:08d}-{self.id}.json"


class Pinned(Event):
    """`init` pinned the rules."""

    type: Literal["pinned"] = "pinned"
    rules: Digests = Field(description="Each rules file, and its copy in objects/.")


class Started(Event):
    """A process is about to start, for a unit or a trial, or as the reviewer of either."""

    type: Literal["started"] = "started"
    unit: str | None = None
    gate: str | None = None
    trial: str | None = None
    level: float | None = Field(default=None, description="What this trial's p must be within.")
    holdout: bool = Field(default=False, description="The trial's one run on the holdout.")
    argv: tuple[str, ...]
    launcher: tuple[str, ...] = ()
    inputs: Digests
    producer: Producer
    prompt: Sha256 | None = None
    again: bool = Field(
        default=False, description="A reproduction, whose outputs are only compared."
    )
    without: str | None = Field(default=None, description="The input that was withheld.")
    platform: str | None = None
    commit: str | None = None
    dirty: bool | None = Field(default=None, description="The study had uncommitted changes.")
    reason: str | None = None

    @property
    def subject(self) -> str:
        if not self.trial:
            return f"`{self.unit}`" if self.unit else f"the review of `{self.gate}`"
        review = "the review of " * (self.producer.kind == "model")
        return f"{review}the trial `{self.trial}`{' on the holdout' * self.holdout}"


class Recorded(Event):
    """A unit's outputs, pinned to its inputs."""

    type: Literal["recorded"] = "recorded"
    unit: str
    outputs: dict[str, Pin]
    inputs: Digests
    producers: tuple[Producer, ...]
    command: tuple[str, ...] | None = Field(default=None, description="The argv of a `run` unit.")
    run: Run | None = None
    reason: str | None = None
    carry: bool = Field(
        default=False, description="Unchanged outputs were sealed over changed inputs."
    )
    freezes: Digests = Field(
        default_factory=dict, description="Frozen outputs, reworked by leave of an amendment."
    )

    @property
    def digests(self) -> dict[str, str]:
        return {artifact: pin.sha256 for artifact, pin in self.outputs.items()}


class Rejected(Event):
    """An attempt ended with nothing accepted."""

    type: Literal["rejected"] = "rejected"
    run: Run
    findings: tuple[Finding, ...]
    fingerprint: str | None = Field(default=None, description="The same for the same failure.")
    disowns: tuple[Sha256, ...] = Field(
        default=(), description="Events that the process wrote itself."
    )


class Reproduced(Event):
    """A `run` unit or a trial was run again, and held against its record."""

    type: Literal["reproduced"] = "reproduced"
    unit: str = Field(description="For a trial, `trials/ID`.")
    inputs: Digests
    digests: Digests = Field(description="The recorded outputs.")
    command: tuple[str, ...]
    without: str | None = None
    cut: Cut | None = None
    tolerance: tuple[float, float] = Field(description="Relative and absolute.")
    result: Rerun
    findings: tuple[Finding, ...] = ()
    run: Run


class SendBack(Part):
    """The unit that must be reworked."""

    route: str
    unit: str
    outputs: Digests = Field(description="What the unit had produced when it was sent back.")
    budget: int = Field(description="The gate's budget at that time.")


class Decided(Event):
    """A person, a reviewer or a failed check ruled on a gate."""

    type: Literal["decided"] = "decided"
    gate: str
    source: Literal["person", "reviewer", "checks", "waivers"] = Field(
        description="`waivers` is a person who accepted a gate's waivers, and decided nothing else."
    )
    outcome: Outcome
    inputs: Digests
    send_back: SendBack | None = None
    freezes: Digests = Field(default_factory=dict)
    findings: tuple[Finding, ...] = ()
    answers: tuple[Answer, ...] = ()
    comment: str | None = None
    disclosed: tuple[Finding, ...] = Field(
        default=(), description="Warnings and notes shown at the time."
    )
    waivers: tuple[str, ...] = Field(default=(), description="The waivers that a person accepted.")
    reviewer: Producer | None = None
    reply: Sha256 | None = None
    run: Run | None = None


class Amended(Event):
    """A person changed what had been fixed, and said why."""

    type: Literal["amended"] = "amended"
    reason: str
    after_results: bool = Field(description="Results already existed.")
    rules: Digests | None = None
    retires: tuple[str, ...] = Field(
        default=(), description="Gates whose earlier passes no longer count."
    )
    freezes: Digests = Field(
        default_factory=dict, description="Frozen artifacts, at their accepted new digests."
    )
    thaws: tuple[str, ...] = Field(
        default=(), description="Frozen artifacts that may be reworked once."
    )
    repairs: dict[str, Digests] = Field(
        default_factory=dict,
        description="For each `run` unit, inputs whose changes were only repairs.",
    )
    reopens: str | None = None
    budget: int | None = None
    keeps: str | None = None
    kept: Sha256 | None = Field(default=None, description="The decision that `keeps` carries.")
    inputs: Digests = Field(default_factory=dict, description="The inputs that it is carried to.")


class Signed(Event):
    """A person signed an earlier event, and with it all that the event follows."""

    type: Literal["signed"] = "signed"
    event: Sha256
    signature: str = Field(description="An SSH signature of that event's bytes, armored.")


class Plan(Part):
    """The terms of a search."""

    score: str = Field(description="The column of scores.csv. Higher is better, and 0 is nothing.")
    cases: Literal["ordered", "independent"]
    alpha: float = Field(gt=0, lt=1)
    rule: Literal["spending", "lond"]
    budget: int | None = Field(default=None, ge=1)
    best_by: str | None = Field(default=None, description="Default: the scores' lower bound.")
    minimize: bool = False
    scenarios: tuple[str, ...] = ()
    timeout: float | None = None


class Planned(Event):
    """The terms of the search were set."""

    type: Literal["planned"] = "planned"
    plan: Plan


class Registered(Event):
    """A trial's criterion, expectation and command were fixed."""

    type: Literal["registered"] = "registered"
    trial: str
    criterion: str
    expectation: str
    expectation_file: str | None = None
    parent: str | None = None
    needs: dict[str, Sha256 | None] = Field(description="Each path, with its digest if it existed.")
    argv: tuple[str, ...]


class Explored(Event):
    """Analyses were made outside proctor. They count as trials."""

    type: Literal["explored"] = "explored"
    count: int = Field(ge=1, le=10**9)
    what: str


class Measured(Part):
    """The test of a trial's scores. What could not be computed is absent."""

    n: int = 0
    mean: float | None = None
    p: float = 1.0
    lower_bound: float | None = None
    error: float | None = None
    freedom: float | None = None
    sharpe: float | None = None
    skewness: float | None = None
    kurtosis: float | None = None
    effective_n: float | None = None
    note: str | None = None


class Judgement(Part):
    """What follows from a trial's files. `check` computes it again."""

    unmet: tuple[str, ...] = Field(description="Why the trial fails. Empty, where it passes.")
    metrics: dict[str, float] = Field(description="Those that are judged or ranked by.")
    scores: Measured


class Tried(Event):
    """A trial's command ended, and its results were judged."""

    type: Literal["tried"] = "tried"
    trial: str
    holdout: bool = False
    needs: dict[str, Pin]
    outputs: Pin
    judgement: Judgement
    run: Run


class Reviewed(Event):
    """A trial's results were compared with its expectation."""

    type: Literal["reviewed"] = "reviewed"
    trial: str
    outcome: Literal["pass", "revise", "block"]
    findings: tuple[Finding, ...] = Field(default=(), description="The discrepancies.")
    reviewer: Producer
    reply: Sha256 | None = None
    run: Run | None = None


class Titled(Event):
    """A trial was named the best."""

    type: Literal["titled"] = "titled"
    trial: str


class Closed(Event):
    """The search was ended."""

    type: Literal["closed"] = "closed"
    reason: str


class Protected(Event):
    """A holdout was hashed and made unreadable."""

    type: Literal["protected"] = "protected"
    path: str
    pin: Pin
    replaces: str | None = Field(default=None, description="The input that it stands in for.")


class Unsealed(Event):
    """A holdout was opened for a trial, or found spoiled."""

    type: Literal["unsealed"] = "unsealed"
    holdout: Sha256 = Field(description="The `protected` event.")
    trial: str | None = None
    spoiled: str | None = Field(default=None, description="How it was found.")


SearchEvent = (
    Planned | Registered | Explored | Tried | Reviewed | Titled | Closed | Protected | Unsealed
)
End = Recorded | Decided | Rejected | Reproduced | Tried | Reviewed
"""The events that can end an attempt."""
AnyEvent = (
    Pinned | Started | Recorded | Rejected | Reproduced | Decided | Amended | Signed | SearchEvent
)
EVENT: TypeAdapter[AnyEvent] = TypeAdapter(Annotated[AnyEvent, Field(discriminator="type")])
