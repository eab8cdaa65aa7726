"""study.yaml: the brief."""

from dataclasses import dataclass
from typing import Literal, get_args

from pydantic import Field

from proctor.contract.base import Model, Text, Texts

Level = Literal["descriptive", "comparative", "confirmatory", "reproduced", "validated"]
LEVELS: tuple[Level, ...] = get_args(Level)
Direction = Literal["lower", "higher"]
GRADED = ("metric", "direction", "baseline", "minimum_evidence", "forbidden_shortcuts", "ceiling")


@dataclass(frozen=True)
class Ceiling:
    level: Level | None
    """None where the results cannot even be described."""
    unlock: str | None
    """What the next level lacks."""

    @property
    def height(self) -> int:
        return LEVELS.index(self.level) if self.level else -1

    def allows(self, level: Level) -> bool:
        return LEVELS.index(level) <= self.height

    def within(self, brief: "Brief | None") -> "Ceiling":
        limit = brief.ceiling if brief else None
        if not limit or not self.allows(limit) or limit == LEVELS[-1]:
            return self
        above = LEVELS[LEVELS.index(limit) + 1]
        return Ceiling(limit, f"`{above}` is above the ceiling that the brief sets")


class Scope(Model):
    within: Texts = Field(default=(), alias="in")
    out: Texts = ()


class Governance(Model):
    ethics_review: bool | Text | None = Field(
        default=None, description="Whether one is needed, or its id."
    )
    data_rules: Texts = ()


class Brief(Model):
    """What a study asks, and who answers for it."""

    question: Text
    responsible: Text = Field(description="The person who answers for the study.")
    workflow: Literal["lean", "full"] = Field(
        default="lean", description="What `init` copies in, where the folder has no graph.yaml."
    )
    scope: Scope = Scope.model_construct()
    constraints: Texts = ()
    success_criteria: Texts = ()
    governance: Governance = Governance.model_construct()
    metric: Text | None = Field(
        default=None, description="The protocol must have it as an outcome."
    )
    direction: Direction | None = Field(default=None, description="Which way the metric is better.")
    baseline: Text | None = Field(default=None, description="The protocol must compare with it.")
    minimum_evidence: int | Texts = Field(
        default=(), description="A number of independent cases, or words for reviewers."
    )
    forbidden_shortcuts: Texts = Field(default=(), description="For agents and reviewers to read.")
    ceiling: Level | None = Field(default=None, description="No claim may be stronger.")
    notice: Text | None = Field(
        default=None, description="Shown on every screen. It waives nothing."
    )

    @property
    def least_cases(self) -> int:
        return self.minimum_evidence if isinstance(self.minimum_evidence, int) else 0

    @property
    def missing(self) -> list[str]:
        return [key for key in GRADED if not getattr(self, key)]

    @property
    def grade(self) -> str:
        return {0: "complete", len(GRADED): "minimal"}.get(len(self.missing), "partial")
