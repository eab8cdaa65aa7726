"""study.yaml: the brief."""

from typing import Literal

from pydantic import Field

from proctor.contract.base import Model, Text, Texts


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
    workflow: Literal["lean"] = Field(
        default="lean", description="What `init` copies in, where the folder has no graph.yaml."
    )
    scope: Scope = Scope()
    constraints: Texts = ()
    success_criteria: Texts = ()
    governance: Governance = Governance()
