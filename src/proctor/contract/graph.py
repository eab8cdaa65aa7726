"""graph.yaml: artifacts, and the units that produce them."""

import json
import posixpath
from functools import cached_property
from typing import Annotated, Literal, Self
from unicodedata import normalize

from pydantic import AfterValidator, Field, model_validator

from proctor.contract.base import Argv, Duration, Model, Name, Names, Text, Texts, Words
from proctor.contract.builtins import Tolerance, Use
from proctor.files.layout import BRIEF
from proctor.files.walk import Selection

STUDY = "study"


def _tidy(path: str) -> str:
    path = normalize("NFC", path).replace("\\", "/")
    return posixpath.normpath(path) + "/" * path.endswith("/")


SchemaPath = Annotated[Text, AfterValidator(_tidy)]


class Artifact(Model):
    path: Texts = Field(min_length=1, description="A file, a folder, a glob, or a list of them.")
    description: Text | None = Field(default=None, description="Goes into prompts.")
    schema_: SchemaPath | None = Field(
        default=None, alias="schema", description="The JSON Schema of a JSON or YAML document."
    )
    rows: SchemaPath | None = Field(
        default=None, description="The JSON Schema of every row of CSV, TSV or JSON Lines."
    )
    ignore: Texts = Field(default=(), description="Patterns to leave out, as in .gitignore.")
    live: bool = Field(default=False, description="Needs no seal: checks read it as it is.")
    link: bool = Field(
        default=False, description="Linked into workspaces, and verified afterwards."
    )
    external: bool = Field(default=False, description="May lie, or link, outside the study.")
    snapshot: bool = Field(
        default=True, description="Keep copies of its small text files in objects/."
    )

    @cached_property
    def selection(self) -> Selection:
        return Selection(tuple(_tidy(path) for path in self.path), self.ignore, self.external)

    @property
    def schema_file(self) -> str | None:
        return self.schema_ or self.rows

    @property
    def where(self) -> str:
        return ", ".join(self.selection.patterns)

    @model_validator(mode="after")
    def _one_schema(self) -> Self:
        if self.schema_ and self.rows:
            raise ValueError("give `schema` for a document or `rows` for a table, not both")
        return self


class Unit(Model):
    produces: Names = Field(min_length=1)
    needs: Names = Field(default=(), description="The artifacts that it reads.")
    after: Names = Field(default=(), description="The gates that must pass first.")
    description: Text | None = Field(default=None, description="The task. Goes into prompts.")
    role: Name | None = Field(default=None, description="Done by one call to this role's provider.")
    run: Argv | None = Field(default=None, description="Done by this command, which proctor runs.")
    use: Use | None = Field(default=None, description="Done by proctor itself.")
    requires: Names = Field(default=(), description="Capabilities that its provider must have.")
    launcher: Words | None = Field(
        default=None, description="Put before its argv, in place of the user's own launcher."
    )
    timeout: Duration | None = None
    tolerance: Tolerance = Tolerance.model_construct()

    @property
    def command(self) -> tuple[str, ...] | None:
        """What proctor does for a unit whose outputs nobody else may write."""
        if not self.use:
            return self.run
        [(name, options)] = self.use.model_dump(exclude_defaults=True).items()
        return "use", name, json.dumps(options, sort_keys=True)

    @property
    def kind(self) -> Literal["run", "role", "hand"]:
        return "run" if self.command else "role" if self.role else "hand"

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if bool(self.role) + bool(self.run) + bool(self.use) > 1:
            raise ValueError("a unit has only one of `role`, `run` and `use`")
        if self.use and (len(self.produces) != 1 or not set(self.use.artifacts) <= set(self.needs)):
            raise ValueError("a built-in unit produces one artifact, and needs those that it names")
        return self


class Graph(Model):
    """A study's artifacts, and the units that produce them."""

    format: Literal[1] = 1
    artifacts: dict[Name, Artifact]
    units: dict[Name, Unit] = {}


# Every study has its brief, without declaring it.
BRIEF_ARTIFACT = Artifact.model_construct(
    path=(BRIEF,), description="The study's question and scope."
)
BRIEF_UNIT = Unit.model_construct(
    produces=(STUDY,), description="State the question, and who is responsible."
)
