"""What `doctor` and `setup` show."""

from collections.abc import Iterable, Mapping
from typing import Any

from proctor.actions.doctor import Diagnosis
from proctor.contract.contract import Contract
from proctor.contract.providers import Provider
from proctor.contract.staff import Agent
from proctor.findings import errors
from proctor.render.as_json import findings_json
from proctor.render.findings import show_findings
from proctor.render.terminal import Terminal
from proctor.runner.probe import Installed

_LOGINS = {"yes": "has a login", "no": "logged out", "not found": "no login found"}


def show_providers(
    out: Terminal, specs: Mapping[str, Provider], found: Mapping[str, Installed]
) -> None:
    rows = [
        (
            name,
            here.version or "installed",
            _LOGINS.get(here.login, ""),
            ", ".join(specs[name].capabilities or ()),
            here.path,
        )
        if here.path
        else (name, "not on PATH", "", "", "")
        for name, here in found.items()
    ]
    out.table("Providers", rows)


def _agent(agent: Agent | None) -> str:
    if not agent:
        return "nobody"
    return f"{agent}{'' if agent.model else ' (its default model)'}" + (
        f", effort {agent.effort}" if agent.effort else ""
    )


def show_roles(out: Terminal, roles: Iterable[str], agents: Mapping[str, Agent]) -> None:
    out.table("Roles", [(f"{n}.", r, _agent(agents.get(r))) for n, r in enumerate(roles, 1)])


def _standing(agent: Agent | None, found: Diagnosis) -> str:
    if not agent:
        return ""
    day, served = found.verified.get(str(agent)), found.probed.get(str(agent))
    return f"answered on {day}{f', as {served}' if served else ''}" if day else "model unverified"


def show_diagnosis(out: Terminal, found: Diagnosis, contract: Contract, roles: list[str]) -> None:
    agents = contract.staff.agents
    show_providers(out, contract.staff.known.providers, found.providers)
    if roles:
        rows = [(r, _agent(agents.get(r)), _standing(agents.get(r), found)) for r in roles]
        out.table("Roles", rows)
    gates = [
        (
            name,
            contract.gates[name].kind,
            "can be passed" if passable else "CANNOT be passed",
            f"separation: {level}" if level else "",
        )
        for name, (passable, level) in found.gates.items()
    ]
    out.table("Gates", gates)
    out.line()
    if found.findings:
        show_findings(out, found.findings)
        out.line()
    if errors(found.findings):
        out.line(("NOT READY", "bold red"), ": repair the errors above")
    else:
        out.line(("READY", "bold green"), ": every gate can be passed with this assignment")
    if any(str(agents[role]) not in found.verified for role in roles if role in agents):
        out.line(("`proctor doctor --probe-models` makes one small call for each model.", "dim"))


def diagnosis_json(found: Diagnosis, contract: Contract, roles: list[str]) -> dict[str, Any]:
    specs, agents = contract.staff.known.providers, contract.staff.agents
    verdict = findings_json("fail" if errors(found.findings) else "pass", found.findings)
    return {key: verdict[key] for key in ("format", "status", "findings")} | {
        "providers": [
            {
                "id": name,
                **vars(here),
                "tested_version": specs[name].verified,
                "capabilities": specs[name].capabilities,
            }
            for name, here in found.providers.items()
        ],
        "roles": [
            {
                "id": role,
                **{k: getattr(agents.get(role), k, None) for k in ("provider", "model", "effort")},
                "verified": found.verified.get(str(agents[role])) if role in agents else None,
            }
            for role in roles
        ],
        "gates": [
            {"id": name, "passable": passable, "separation": level}
            for name, (passable, level) in found.gates.items()
        ],
    }
