"""The options of the units that proctor carries out itself (`use:`)."""

from typing import Self

from pydantic import Field, model_validator

from proctor.contract.base import Model, Name, Names


class Statistics(Model):
    """Computes the protocol's comparisons from the rows."""

    protocol: Name
    results: Name


class Reproduce(Model):
    """Runs again the unit that made `results`, and then once without each of `without`."""

    results: Name
    without: Names = ()


class Use(Model):
    statistics: Statistics | None = None
    reproduce: Reproduce | None = None

    @property
    def artifacts(self) -> list[str]:
        if self.statistics:
            return [self.statistics.protocol, self.statistics.results]
        return [self.reproduce.results] if self.reproduce else []

    @model_validator(mode="after")
    def _one(self) -> Self:
        if bool(self.statistics) == bool(self.reproduce):
            raise ValueError("name one of `statistics` and `reproduce`, with its options")
        return self


class Tolerance(Model):
    """How far a number may move when a unit is run again. By default the bytes must be the same."""

    relative: float = Field(default=0.0, ge=0, lt=1)
    absolute: float = Field(default=0.0, ge=0)

    @property
    def declared(self) -> tuple[float, float]:
        return self.relative, self.absolute
