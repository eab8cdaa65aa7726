"""`doctor`: whether this machine and this assignment can take a study through every gate."""

import shutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from pydantic import TypeAdapter

from proctor.actions.setup import needs
from proctor.contract.contract import Contract
from proctor.contract.gates import Level
from proctor.contract.staff import SETUP, Agent
from proctor.files import atomic, layout
from proctor.findings import Finding, errors, listed
from proctor.history.spend import Spending
from proctor.runner.probe import Installed, installed, probe_model
from proctor.verdict.model import Verdict
from proctor.verdict.planned import limits_set, over_limit
from proctor.verdict.separation import as_producer, expected_separation, too_weak, weaker

VERIFIED = "verified.json"
_STORE = TypeAdapter(dict[str, str])


@dataclass
class Diagnosis:
    providers: dict[str, Installed]
    verified: dict[str, str]
    """For each `provider/model`, the day on which it last answered a probe."""
    probed: dict[str, str] = field(default_factory=dict)
    gates: dict[str, tuple[bool, Level | None]] = field(default_factory=dict)
    """For each gate, whether it can be passed, and the separation that its review will have."""
    findings: list[Finding] = field(default_factory=list)


def diagnose(
    contract: Contract, verdict: Verdict | None, probing: Callable[[Agent], None] | None
) -> Diagnosis:
    staff, roles = contract.staff, needs(contract)
    agents = {role: agent for role, agent in staff.agents.items() if role in roles}
    store = layout.user_config() / VERIFIED
    try:
        verified = _STORE.validate_json(store.read_bytes())
    except (OSError, ValueError):
        verified = {}
    found = Diagnosis(installed(staff.known.providers), verified)
    distinct = {str(agent): agent for agent in agents.values()}
    failed: dict[str, list[Finding]] = {}
    for name, agent in distinct.items():
        if probing and found.providers[agent.provider].path:
            probing(agent)
            failed[name] = _probe(agent, found)
    if failed:
        store.parent.mkdir(parents=True, exist_ok=True)
        atomic.write_bytes(store, _STORE.dump_json(verified, indent=2))
    faults = {
        name: [*_of_agent(agent, found), *failed.get(name, ())] for name, agent in distinct.items()
    }
    found.findings += dict.fromkeys(finding for some in faults.values() for finding in some)
    unusable = {role for role, agent in agents.items() if errors(faults[str(agent)])}
    for role, wanted in roles.items():
        if role not in agents and "review" not in wanted:
            message = f"the role `{role}` has no provider, so its units must be done by hand"
            found.findings.append(Finding("role-unassigned", message, SETUP, "warning"))
        elif role in agents and (lack := agents[role].lacks(sorted(wanted))):
            message = f"{lack}, which the role `{role}` needs"
            found.findings.append(Finding("capability-missing", message, SETUP))
            unusable.add(role)
    _of_gates(contract, verdict, unusable, found)
    found.findings += _of_launchers(contract)
    found.findings += _of_limits(contract, verdict.spend if verdict else Spending(), distinct)
    return found


def _probe(agent: Agent, found: Diagnosis) -> list[Finding]:
    said, failures = probe_model(agent)
    found.verified.pop(str(agent), None)
    if not failures:
        found.verified[str(agent)] = f"{datetime.now(UTC):%Y-%m-%d}"
        found.probed[str(agent)] = listed(said.models)
    return [replace(f, message=f"the probe of {agent} failed: {f.message}") for f in failures]


def _of_agent(agent: Agent, found: Diagnosis) -> Iterator[Finding]:
    name, spec, here = agent.provider, agent.spec, found.providers[agent.provider]
    if not here.path:
        message = f"the program `{(*spec.launcher, *spec.argv)[0]}` is not on PATH"
        yield Finding("provider-missing", message, f"Install it, or assign another. {SETUP}")
        return
    if here.login in ("no", "not found") and str(agent) not in found.probed:
        sure = here.login == "no" and str(agent) not in found.verified
        message = f"{name} is not logged in" if sure else f"no login was found for {name}"
        fix = f"{spec.login.fix or ''} `--probe-models` tries a call.".strip()
        yield Finding("provider-login", message, fix, "error" if sure else "warning")
    if spec.version and not spec.verified:
        message = f"proctor's entry for {name} is unverified: it was never run"
        yield Finding("provider-unverified", message, severity="note")
    elif spec.version and here.version != spec.verified:
        message = f"{name} is version {here.version or 'unknown'}; {spec.verified} was tested"
        yield Finding("provider-unverified", message, severity="note")


def _of_gates(
    contract: Contract, verdict: Verdict | None, unusable: set[str], found: Diagnosis
) -> None:
    for name, gate in contract.gates.items():
        agent = contract.staff.agents.get(gate.role)
        if gate.kind != "challenge" or (verdict and verdict.gates[name].holds):
            found.gates[name] = True, None
        elif not agent:
            message = f"the gate `{name}` has no reviewer"
            fix = f"{SETUP} Or relay a review with `proctor challenge {name} --export FILE`."
            found.findings.append(Finding("role-unassigned", message, fix, gate=name))
            found.gates[name] = False, None
        else:
            reviewer, units = as_producer(agent), verdict.units if verdict else {}
            level, why = expected_separation(contract, units, name, reviewer)
            fix = f"Assign another model or provider to the role `{gate.role}`. {SETUP}"
            if weak := too_weak(gate, reviewer, level, why):
                message = f"at `{name}`, {weak}"
                found.findings.append(Finding("separation-too-weak", message, fix, gate=name))
            elif weaker(level, wanted := gate.separation.preferred):
                message = f"`{name}` will pass with a caveat: `{wanted}` is preferred, and {why}"
                found.findings.append(Finding("separation-weaker", message, "", "warning", name))
            found.gates[name] = not weak and gate.role not in unusable, level


def _of_launchers(contract: Contract) -> Iterator[Finding]:
    launchers = (contract.staff.known.launcher, *(u.launcher for u in contract.units.values()))
    for program in dict.fromkeys(launcher[0] for launcher in launchers if launcher):
        if not shutil.which(program):
            message = f"the launcher `{program}` is not on PATH"
            yield Finding("provider-missing", message, "Install it, or change `launcher:`.")


def _of_limits(
    contract: Contract, spending: Spending, agents: Mapping[str, Agent]
) -> Iterator[Finding]:
    if reached := over_limit(contract.limits, spending):
        yield Finding("spend-limit", reached.message, reached.fix, "warning")
    for agent in agents.values():
        for key, _, _ in limits_set(contract.limits, spending):
            if blind := agent.escapes(key):
                yield Finding("spend-limit", blind, "Limit calls as well.", "warning")
