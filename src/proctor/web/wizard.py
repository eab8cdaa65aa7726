"""A new study from the page. What is typed goes into study.yaml, and nowhere else."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, StringConstraints

from proctor.actions import init, setup
from proctor.actions.session import actor_for, default_name
from proctor.contract.contract import known
from proctor.contract.staff import Agent, Staff
from proctor.errors import Refused
from proctor.files.digest import Hasher
from proctor.files.layout import ASSIGNMENT, BRIEF
from proctor.files.yaml_text import dump_yaml
from proctor.runner.probe import installed
from proctor.web.approvals import Approvals

Typed = Annotated[str, StringConstraints(strip_whitespace=True, max_length=10_000)]


class Answers(BaseModel):
    question: Typed
    responsible: Typed
    success: Typed = ""
    workflow: Literal["lean", "full"] = "lean"
    worker: str = ""
    reviewer: str = ""
    """Each names one of the agents that were offered, or is empty."""


@dataclass
class Wizard:
    folder: Path
    _approvals: Approvals[tuple[init.Blueprint, dict[str, Agent]]] = field(
        default_factory=Approvals
    )

    def form(self) -> dict[str, Any]:
        staff = Staff(self.folder)
        providers, roles = staff.known.providers, setup.needs(setup.packaged_workflow())
        found = installed(providers)
        agents = setup.propose(providers, found, roles)
        proposed = {
            "reviewer" if "review" in roles[r] else "worker": str(a) for r, a in agents.items()
        }
        return {
            "name": default_name(self.folder),
            "found": found,
            "choices": [str(a) for a in setup.candidates(providers) if found[a.provider].path],
            "proposed": {"worker": None, "reviewer": None} | proposed,
            "saved": bool(staff.agents),
        }

    def preview(self, answers: Answers) -> dict[str, Any]:
        brief = answers.model_dump(include={"question", "responsible", "workflow"})
        brief |= {"success_criteria": [answers.success]} if answers.success else {}
        text = dump_yaml(brief)
        plan, staff = init.blueprint(self.folder, {BRIEF: text.encode()}), Staff(self.folder)
        offered = {str(agent): agent for agent in setup.candidates(staff.known.providers)}
        chosen, roles = dict[str, Agent](), setup.needs(plan.contract)
        for role, needs in roles.items():
            if name := answers.reviewer if "review" in needs else answers.worker:
                agent = offered[known("agent", name, offered)]
                chosen |= {} if agent.lacks(needs) else {role: agent}
        if chosen and (self.folder / ASSIGNMENT).exists():
            raise Refused(f"this folder has its own {ASSIGNMENT}", "Keep it, or move it away.")
        agents = {role: a for role, a in (staff.agents | chosen).items() if role in roles}
        return {
            "plan": plan,
            "brief": text,
            "agents": agents,
            "files": [*plan.files, *[ASSIGNMENT] * bool(chosen)],
            "approval": self._approvals.offer((plan, agents if chosen else {})),
        }

    def create(self, approval: str) -> Path:
        plan, agents = self._approvals.take(approval)
        if any(
            (self.folder / name).exists() for name in (*plan.files, *[ASSIGNMENT] * bool(agents))
        ):
            raise Refused("the folder changed since the preview", "Preview it again.")
        init.create(plan, actor_for(None, at_terminal=False), Hasher())
        if agents:
            setup.save(self.folder / ASSIGNMENT, agents)
        return self.folder
