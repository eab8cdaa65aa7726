"""The Verdict: the one answer that every command and view shows."""

from dataclasses import dataclass, field
from typing import Literal

from proctor.contract.brief import Brief, Ceiling
from proctor.findings import Finding
from proctor.history.gates import GateHistory
from proctor.history.spend import Spending
from proctor.ledger.events import AnyEvent, Decided, Pin, Recorded
from proctor.trials.standing import Standing
from proctor.verdict.evidence import Integrity, Observation, Signatures

ArtifactState = Literal["missing", "unrecorded", "current", "changed", "stale", "unavailable"]
UnitState = Literal["done", "due", "waiting", "unavailable"]
GateState = Literal[
    "pass", "caveat", "fail", "stale", "blocked", "pending", "awaiting", "unavailable"
]
Status = Literal["pass", "fail", "incomplete"]

HOLDS = ("pass", "caveat")
FAILS = ("fail", "stale", "blocked")
DISCLAIMER = "proctor checks the evidence. It does not judge whether the science is right."


@dataclass
class ArtifactVerdict:
    id: str
    state: ArtifactState
    seen: Observation
    pin: Pin | None
    problems: list[Finding]
    """Why it could not be recorded as it stands, and notes from validating it."""
    breaks_freeze: bool = False

    @property
    def digest(self) -> str | None:
        """What those who read it are bound to. Content that is not here is taken as recorded."""
        return self.pin.sha256 if self.pin and self.state == "unavailable" else self.seen.digest

    @property
    def spoiled(self) -> bool:
        """It was recorded or frozen, and no longer stands."""
        gone = self.state == "missing" and self.pin is not None
        return gone or self.breaks_freeze or self.state in ("changed", "stale")


@dataclass
class UnitVerdict:
    id: str
    record: Recorded | None
    inputs: dict[str, str]
    """The present digests of those of its inputs that exist."""
    current: bool
    """Its outputs are as recorded, and were made from its inputs as they are."""
    outdated: bool
    """Its record names other inputs or another command, or a merge left two records."""
    attempts: int
    state: UnitState = "waiting"
    waits_for: list[str] = field(default_factory=list)
    sent_back: list[Decided] = field(default_factory=list)
    to_repair: list[Finding] = field(default_factory=list)
    blames: str | None = None
    """The unit whose script this one's command failed on, at its last attempt."""


@dataclass
class GateVerdict:
    id: str
    state: GateState
    inputs: dict[str, str]
    history: GateHistory
    budget: int | None
    findings: list[Finding] = field(default_factory=list)
    failed_checks: list[Finding] = field(default_factory=list)
    waits_for: list[str] = field(default_factory=list)
    objection: Decided | None = None
    """A no that still stands, because what it was said of has not changed."""
    separation: str | None = None
    open_waivers: list[Finding] = field(default_factory=list)
    """A model's unaccepted waivers, where nothing else keeps the gate from holding."""

    ceiling: Ceiling | None = None
    unsigned: Decided | None = None
    """A pass that lacks signatures, where nothing else keeps the gate from holding."""

    @property
    def only_awaits_a_rerun(self) -> bool:
        return {finding.code for finding in self.failed_checks} == {"reproduction-missing"}

    @property
    def holds(self) -> bool:
        return self.state in HOLDS


@dataclass(frozen=True)
class Step:
    argv: tuple[str, ...]
    """What follows `proctor` on the command line."""
    why: str
    unit: str | None = None
    gate: str | None = None


@dataclass
class Verdict:
    artifacts: dict[str, ArtifactVerdict]
    units: dict[str, UnitVerdict]
    gates: dict[str, GateVerdict]
    findings: list[Finding]
    integrity: Integrity
    changed_rules: list[str]
    closed_by: str | None
    """The gate at which a person stopped the study."""
    brief: Brief | None
    spend: Spending
    standing: Standing
    signatures: Signatures
    unvouched: list[AnyEvent]
    """Under keys from outside the study, the events that came after their newest signature."""
    next: Step = Step(("check",), "")

    @property
    def status(self) -> Status:
        if any(finding.severity == "error" for finding in self.findings):
            return "fail"
        if any(gate.state in FAILS for gate in self.gates.values()):
            return "fail"
        settled = all(gate.holds for gate in self.gates.values())
        return "pass" if settled and not (self.unavailable or self.unvouched) else "incomplete"

    @property
    def unavailable(self) -> bool:
        states = (
            *(a.state for a in self.artifacts.values()),
            *(g.state for g in self.gates.values()),
        )
        return "unavailable" in states or self.standing.unavailable

    @property
    def ceiling(self) -> Ceiling | None:
        """That of the protocol's results or of the leading trial, whichever is higher."""
        planned = [gate.ceiling for gate in self.gates.values() if gate.ceiling][:1]
        best = self.standing.search.best
        tried = [
            self.standing.ceiling(t).within(self.brief)
            for t in ([best] if best else self.standing.ranked())
        ]
        return max((*planned, *tried), key=lambda ceiling: ceiling.height, default=None)

    def exit_code(self, *, allow_pending: bool = False) -> int:
        if self.status == "incomplete":
            return 0 if allow_pending and not self.unavailable else 3
        return 0 if self.status == "pass" else 1
