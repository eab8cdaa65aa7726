"""providers.yaml and assignment.yaml: which program plays which role. Not part of the rules."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import Field

from proctor.contract.base import Argv, ConfigError, Model, Name, Text, parse, problem
from proctor.errors import UsageError
from proctor.files import layout
from proctor.files.documents import CONFIG_LIMIT, Document, read_document
from proctor.findings import Finding, nearest


class Provider(Model):
    argv: Argv = Field(description="Gets the prompt on stdin. `{model}` stands for the model.")


class Providers(Model):
    """The programs that can play a role."""

    format: Literal[1] = 1
    providers: dict[Name, Provider] = {}


class Choice(Model):
    provider: Name
    model: Text | None = None


class Assignment(Model):
    """Which provider and model plays each role."""

    format: Literal[1] = 1
    roles: dict[Name, Choice] = {}


@dataclass(frozen=True)
class Agent:
    provider: str
    model: str | None
    argv: tuple[str, ...]


@dataclass(frozen=True)
class Staff:
    agents: dict[str, Agent] = field(default_factory=dict)
    problems: tuple[Finding, ...] = ()
    """Kept, not raised: a study verifies whatever state the provider files are in."""

    def agent(self, role: str) -> Agent:
        if self.problems:
            raise ConfigError(list(self.problems))
        if role not in self.agents:
            raise UsageError(f"no provider is assigned to the role `{role}`", how_to_assign(role))
        return self.agents[role]


def how_to_assign(role: str) -> str:
    return (
        "In providers.yaml, write `providers: {mine: {argv: [PROGRAM, ARGUMENT]}}`; "
        f"in assignment.yaml, `roles: {{{role}: {{provider: mine, model: MODEL}}}}`."
    )


def load_staff(root: Path) -> Staff:
    try:
        return Staff(_agents(root))
    except UsageError as error:
        return Staff(problems=error.findings)


def _layers(root: Path, name: str) -> list[Document]:
    """The packaged file, the user's and the study's, as far as they exist."""
    paths = [folder / name for folder in (layout.packaged(), layout.user_config(), root)]
    return [
        read_document(path, name if path.parent == root else str(path), CONFIG_LIMIT)
        for path in paths
        if path.is_file()
    ]


def _agents(root: Path) -> dict[str, Agent]:
    providers: dict[str, Provider] = {}
    for document in _layers(root, layout.PROVIDERS):
        providers |= parse(Providers, document).providers
    agents = {}
    for document in _layers(root, layout.ASSIGNMENT)[-1:]:
        for role, choice in parse(Assignment, document).roles.items():
            place = ("roles", role, "provider")
            if choice.provider not in providers:
                message = f"no provider is named `{choice.provider}`"
                fix = f"{nearest(choice.provider, providers)} Providers are in providers.yaml."
                raise ConfigError([problem(document, place, "unknown-name", message, fix)])
            argv = providers[choice.provider].argv
            if not choice.model and any("{model}" in word for word in argv):
                message = f"the provider `{choice.provider}` needs a model"
                raise ConfigError(
                    [problem(document, place, "missing-key", message, "Add `model:`.")]
                )
            argv = tuple(word.replace("{model}", choice.model or "") for word in argv)
            agents[role] = Agent(choice.provider, choice.model, argv)
    return agents
