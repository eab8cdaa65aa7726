"""The provider files laid over each other, and the agent that each role comes to."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from proctor.contract.base import ConfigError, parse, problem
from proctor.contract.providers import Assignment, Choice, Form, Job, Provider, Providers
from proctor.errors import UsageError
from proctor.files import layout
from proctor.files.documents import CONFIG_LIMIT, Document, parse_document, read_limited
from proctor.findings import Finding, listed, nearest

SETUP = "Run `proctor setup`."


@dataclass(frozen=True)
class Agent:
    provider: str
    spec: Provider
    model: str | None = None
    effort: str | None = None

    def __str__(self) -> str:
        return f"{self.provider}/{self.model}" if self.model else self.provider

    def form(self, job: Job) -> Form:
        return self.spec.write if job == "write" else self.spec.review

    def argv(self, job: Job) -> tuple[str, ...]:
        words = (
            *self.spec.argv,
            *(self.spec.model if self.model else ()),
            *(self.spec.effort if self.effort else ()),
            *self.form(job).args,
        )
        return tuple(
            word.replace("{model}", self.model or "").replace("{effort}", self.effort or "")
            for word in words
        )

    def escapes(self, limit: str) -> str | None:
        """Why a limit on spend will not see this agent's calls, if it will not."""
        output = self.spec.output
        counts = bool(output.input_tokens or output.output_tokens)
        priced = self.model in self.spec.prices or bool(self.spec.prices and output.model)
        if limit.startswith("tokens") and not counts:
            return f"{self} reports no tokens, so `{limit}` cannot count its calls"
        if limit.startswith("usd") and not (output.usd or (counts and priced)):
            return f"{self} reports no cost and has no price, so `{limit}` cannot count its calls"
        return None

    def lacks(self, capabilities: Iterable[str]) -> str | None:
        missing = [f"`{name}`" for name in capabilities if not self.spec.can(name)]
        return f"{self.provider} lacks the capability {listed(missing)}" if missing else None


@dataclass(frozen=True)
class Staff:
    """Read when it is first asked for: a study verifies whatever state these files are in."""

    root: Path | None = None

    def _layers(self, name: str) -> list[Document]:
        """The packaged file, the user's and the study's, as far as they exist."""
        folders = dict.fromkeys((layout.packaged(), layout.user_config(), self.root))
        return [
            parse_document(read_limited(path, shown, CONFIG_LIMIT), shown)
            for folder in folders
            if folder and (path := folder / name).is_file()
            for shown in [name if folder == self.root else str(path)]
        ]

    @cached_property
    def known(self) -> Providers:
        written: Any = {}
        known = Providers()
        for document in self._layers(layout.PROVIDERS):
            written = _overlay(written, document.value or {})
            known = parse(Providers, document, written)
            if document.name == layout.PROVIDERS and self.root != layout.user_config():
                _refuse_launcher(document)
        return known

    @cached_property
    def _assigned(self) -> dict[str, Agent] | UsageError:
        try:
            return {
                role: _agent(document, role, choice, self.known.providers)
                for document in self._layers(layout.ASSIGNMENT)[-1:]
                for role, choice in parse(Assignment, document).roles.items()
            }
        except UsageError as error:
            return error

    @property
    def agents(self) -> dict[str, Agent]:
        return self._assigned if isinstance(self._assigned, dict) else {}

    @property
    def problems(self) -> tuple[Finding, ...]:
        try:
            _ = self.known
        except UsageError as error:
            return error.findings
        return self._assigned.findings if isinstance(self._assigned, UsageError) else ()

    def agent(self, role: str, capabilities: Iterable[str] = ()) -> Agent:
        if role not in self.agents:
            if self.problems:
                raise ConfigError(list(self.problems))
            raise UsageError(f"no provider is assigned to the role `{role}`", SETUP)
        if lack := self.agents[role].lacks(capabilities):
            raise UsageError(f"{lack}, which the role `{role}` needs here", SETUP)
        return self.agents[role]


def _refuse_launcher(document: Document) -> None:
    """A launcher can stand in for a pinned command, and a study's providers.yaml is not pinned."""
    if "launcher" in (document.value or {}):
        message = "a study's providers.yaml cannot set the launcher of commands"
        fix = f"Put it on the unit in graph.yaml, or in {layout.user_config() / layout.PROVIDERS}."
        raise ConfigError([problem(document, ("launcher",), "invalid-value", message, fix)])


def _overlay(below: Any, above: Any) -> Any:
    """Key by key, except that an entry with its own `argv` is another program."""
    if not (isinstance(below, dict) and isinstance(above, dict)) or "argv" in above:
        return above
    return below | {key: _overlay(below.get(key), value) for key, value in above.items()}


def _agent(document: Document, role: str, choice: Choice, providers: dict[str, Provider]) -> Agent:
    def wrong(key: str, code: str, message: str, fix: str) -> ConfigError:
        return ConfigError([problem(document, ("roles", role, key), code, message, fix)])

    name = choice.provider
    if not (spec := providers.get(name)):
        fix = f"{nearest(name, providers)} Providers are in providers.yaml."
        raise wrong("provider", "unknown-name", f"no provider is named `{name}`", fix)
    if spec.needs_model and not choice.model:
        raise wrong(
            "provider", "missing-key", f"the provider `{name}` needs a model", "Add `model:`."
        )
    if choice.effort and not spec.effort:
        raise wrong(
            "effort", "invalid-value", f"the provider `{name}` takes no effort", "Remove it."
        )
    return Agent(name, spec, choice.model, choice.effort)
