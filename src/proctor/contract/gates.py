"""gates.yaml: gates, limits and signers."""

from abc import abstractmethod
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from proctor.contract.base import Duration, Model, Name, Names, Text, Texts
from proctor.files.ssh import fingerprint

REVIEWER = "reviewer"
Level = Literal["context", "model", "provider"]
LEVELS: tuple[Level, ...] = ("context", "model", "provider")


def _as_routes(value: Any) -> Any:
    return {"default": value} if isinstance(value, str) else value


Routes = Annotated[
    dict[Name, Name], BeforeValidator(_as_routes, json_schema_input_type=str | dict[str, str])
]


def _public_keys(keys: tuple[str, ...]) -> tuple[str, ...]:
    for key in keys:
        fingerprint(key)
    return keys


Keys = Annotated[Texts, Field(min_length=1), AfterValidator(_public_keys)]


class CheckOptions(Model):
    """What a check is given in gates.yaml. Each check has its own subclass."""

    @abstractmethod
    def artifacts(self) -> list[str]:
        """The artifacts that the check reads. It runs once all of them are current."""


class Separation(Model):
    required: Level = "context"
    preferred: Level | None = None


class Revise(Model):
    budget: int = Field(ge=0, strict=True, description="How many reworks, each of them reviewed.")
    to: Routes = Field(min_length=1, description="The unit that each reason sends work back to.")

    def route(self, reason: str | None) -> str:
        """The route for a reason. One that is not listed takes the default, or the first."""
        spelled = {name.lower().replace("-", "_"): name for name in self.to}
        wanted = (reason or "").strip().lower().replace("-", "_").replace(" ", "_")
        return spelled.get(wanted) or spelled.get("default") or next(iter(self.to))


class Gate(Model):
    kind: Literal["auto", "challenge", "human", "release"]
    inputs: Names = Field(min_length=1, description="The artifacts that a decision is bound to.")
    after: Names = Field(default=(), description="The gates that must pass first.")
    description: Text | None = None
    role: Name = Field(default=REVIEWER, description="Who reviews, in a challenge gate.")
    questions: Texts = Field(default=(), description="What the person or the reviewer must affirm.")
    freezes: Names = Field(
        default=(), description="Inputs that only an amendment may change after a pass."
    )
    checks: tuple[dict[str, Any], ...] = ()
    separation: Separation = Separation.model_construct()
    revise: Revise | None = None
    signers: Texts = Field(default=(), description="Whose signatures on a pass count.")
    signatures: int | None = Field(
        default=None, ge=1, strict=True, description="How many it needs. Default: all `signers`."
    )

    @property
    def signatures_needed(self) -> int:
        return self.signatures or len(set(self.signers))

    @property
    def by_person(self) -> bool:
        return self.kind in ("human", "release")

    @model_validator(mode="after")
    def _keys_fit_kind(self) -> Self:
        unused = set() if self.kind == "challenge" else {"role", "separation"}
        unused |= {"freezes", "questions"} if self.kind == "auto" else set()
        unused |= set() if self.by_person else {"signers", "signatures"}
        if given := sorted(key for key in unused & self.model_fields_set if getattr(self, key)):
            raise ValueError(f"`{given[0]}` has no effect in a gate of kind {self.kind}")
        return self


class Limits(Model):
    provider_timeout: Duration = Field(default=1800.0, description="For one provider call.")
    log_mib: float = Field(
        default=1024, gt=0, description="A process that prints more than this is ended."
    )
    usd_per_day: float | None = Field(default=None, ge=0, description="A day is one of UTC.")
    usd_per_study: float | None = Field(default=None, ge=0)
    tokens_per_day: int | None = Field(default=None, ge=0)
    tokens_per_study: int | None = Field(default=None, ge=0)
    calls_per_day: int | None = Field(default=None, ge=0)
    calls_per_study: int | None = Field(default=None, ge=0)


class Gates(Model):
    """A study's gates, limits and signers."""

    format: Literal[1] = 1
    limits: Limits = Limits.model_construct()
    signers: dict[Text, Keys] = Field(default={}, description="Each person's public SSH keys.")
    gates: dict[Name, Gate] = Field(min_length=1)
