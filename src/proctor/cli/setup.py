from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from proctor.cli.common import Directory, actor, prefix, study_root
from proctor.errors import NotYet, UsageError

if TYPE_CHECKING:
    from proctor.actions.setup import Needs
    from proctor.cli.person import PersonAtTerminal
    from proctor.contract.providers import Provider
    from proctor.contract.staff import Agent

INSTALL = (
    "Install claude, codex, gemini, qwen or opencode. Without one, do the units by hand, and "
    "relay reviews with `proctor challenge GATE --export FILE`."
)


def setup(
    context: typer.Context,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Take the proposal.")] = False,
    here: Annotated[
        bool, typer.Option("--here", help="Save it in this study, not in your config folder.")
    ] = False,
    directory: Directory = None,
) -> None:
    """Find the agent CLIs on this machine, and assign them to the roles.

    It proposes the assignment that puts the reviewer furthest from the work. No model is called.

    \b
    Examples:
      proctor setup
      proctor setup --yes --here
    """
    from proctor.actions import setup as action
    from proctor.checks.registry import KnownChecks
    from proctor.cli.person import PersonAtTerminal
    from proctor.contract.load import in_folder, load_contract
    from proctor.contract.staff import Staff
    from proctor.files.layout import ASSIGNMENT, user_config
    from proctor.render.doctor import show_providers
    from proctor.render.verdict import show_next
    from proctor.runner.probe import installed
    from proctor.verdict.model import Step

    if not actor(None).at_terminal and not yes:
        raise UsageError(
            "setup asks at a terminal", "Take its proposal with `proctor setup --yes`."
        )
    root, person = study_root(), PersonAtTerminal()
    own = [load_contract(in_folder(root), KnownChecks())] if root else []
    roles = action.needs(*own, *([] if here and own else [action.packaged_workflow()]))
    folder = (root or Path.cwd()) if here else user_config()
    # Your own assignment serves every study, so it cannot name a provider that only one defines.
    providers = Staff(folder).known.providers
    found = installed(providers)
    show_providers(person.out, providers, found)
    if not (usable := {name: spec for name, spec in providers.items() if found[name].path}):
        raise UsageError("no agent CLI was found on PATH", INSTALL)
    agents = action.propose(providers, found, roles)
    _show(person, roles, agents)
    while not yes and _change(person, roles, agents, usable):
        _show(person, roles, agents)
    kept = action.save(folder / ASSIGNMENT, agents)
    person.tell(
        ["", f"Saved {folder / ASSIGNMENT}", *([f"The last one is {kept}"] if kept else [])]
    )
    if root and not here and (root / ASSIGNMENT).is_file():
        person.tell(
            [f"This study keeps its own {ASSIGNMENT}. `proctor setup --here` changes that."]
        )
    show_next(person.out, Step(("doctor",), "check that every gate can be passed"), prefix(context))


def _show(person: "PersonAtTerminal", roles: "Needs", agents: Mapping[str, "Agent"]) -> None:
    from proctor.actions.setup import level
    from proctor.render.doctor import show_roles

    meanings = {
        "provider": "another provider reviews the work",
        "model": "another model of the same provider reviews the work; a second CLI is better",
        "context": "the same model reviews its own work, in a fresh context",
    }
    show_roles(person.out, roles, agents)
    workers, reviewers = (
        [agent for role, agent in agents.items() if job in roles[role]]
        for job in ("write", "review")
    )
    if apart := level(workers, reviewers):
        person.tell(["", f"Separation `{apart}`: {meanings[apart]}."])


def _menu(person: "PersonAtTerminal", question: str, options: Sequence[str]) -> str:
    """An option by its number, or else whatever was typed."""
    numbered = {str(number): option for number, option in enumerate(options, 1)}
    person.tell(f"  {number}. {option}" for number, option in numbered.items())
    answer = person.ask(question)
    return numbered.get(answer, answer)


def _change(
    person: "PersonAtTerminal",
    roles: "Needs",
    agents: dict[str, "Agent"],
    usable: Mapping[str, "Provider"],
) -> bool:
    """Lets the person change one role. False once they are content."""
    from proctor.contract.staff import Agent

    answer = person.ask("Enter saves this, a role's number changes it, q quits").lower()
    if answer in ("q", "quit", "n", "no"):
        raise NotYet("stopped; nothing was written")
    numbered = {str(number): role for number, role in enumerate(roles, 1)}
    if (role := numbered.get(answer.rstrip("."), answer)) not in roles:
        return answer not in ("", "y", "yes")
    able = [name for name, spec in usable.items() if all(map(spec.can, roles[role]))]
    while (name := _menu(person, f"Provider for {role}", [*able, "nobody"])) not in able:
        if name == "nobody":
            agents.pop(role, None)
        if name in ("", "nobody"):
            return True
    spec = usable[name]
    question = "Model, by number or name" + " (Enter for its default)" * (not spec.needs_model)
    while not (model := _menu(person, question, spec.models)) and spec.needs_model:
        person.tell([f"{name} has no default model."])
    effort = (
        person.ask("Effort, such as low or high (Enter for its default)") if spec.effort else ""
    )
    agents[role] = Agent(name, spec, model or None, effort or None)
    return True
