"""Asking a provider's program about itself: is it here, which version, logged in, answering?"""

import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from proctor.contract.providers import Job, Provider
from proctor.contract.staff import Agent
from proctor.errors import UsageError
from proctor.findings import Finding
from proctor.runner import process
from proctor.runner.failures import Ended
from proctor.runner.launch import Launch
from proctor.runner.output import READ_LIMIT, Said

QUICK, PATIENT = 30.0, 120.0
LoginState = Literal["yes", "no", "not found", "not probed"]


@dataclass(frozen=True)
class Installed:
    path: str | None
    version: str | None = None
    login: LoginState = "not probed"
    """`no` is the program's own word. `not found` only means that no key or file was seen."""


@contextmanager
def _ran(launch: Launch) -> Iterator[Ended]:
    with tempfile.TemporaryDirectory(prefix="proctor-", ignore_cleanup_errors=True) as top:
        folder = Path(top, "work")
        folder.mkdir()
        ended = launch.run(folder, Path(top), {process.MARK: secrets.token_hex(32)}, READ_LIMIT)
        if ended.how.how == "interrupted":
            raise KeyboardInterrupt
        yield ended


def _ask(agent: Agent, argv: tuple[str, ...]) -> str | None:
    """What it prints, if it exits 0."""
    try:
        with _ran(Launch(argv, QUICK, agent.spec.launcher, agent=agent)) as ended:
            printed = process.tail(ended.logs / process.STDOUT, 2000)
            return process.plain(printed) if ended.how.exit_code == 0 else None
    except UsageError:
        return None


def _login(agent: Agent) -> LoginState:
    login, variables = agent.spec.login, {**os.environ, **agent.spec.env}
    files = (Path(os.path.expanduser(name)) for name in login.files)
    if any(map(variables.get, login.variables)) or any(path.is_file() for path in files):
        return "yes"
    if login.probe:
        return "no" if _ask(agent, login.probe) is None else "yes"
    return "not found" if login.variables or login.files else "not probed"


def _look(name: str, spec: Provider) -> Installed:
    agent = Agent(name, spec)
    if not (path := shutil.which((*spec.launcher, *spec.argv)[0], path=spec.env.get("PATH"))):
        return Installed(None)
    printed = _ask(agent, spec.version) if spec.version else None
    number = re.search(r"\d+(\.\d+)+", printed or "")
    return Installed(path, number[0] if number else None, _login(agent))


def installed(providers: Mapping[str, Provider]) -> dict[str, Installed]:
    """No model is called."""
    with ThreadPoolExecutor() as pool:
        return dict(zip(providers, pool.map(_look, providers, providers.values()), strict=True))


def probe_model(agent: Agent) -> tuple[Said, list[Finding]]:
    """One small call, in an empty folder, read-only where the provider has such a form."""
    job: Job = "review" if agent.spec.can("review") else "write"
    prompt = "Reply with the one word: ready. Use no tool.\n"
    with _ran(Launch(agent.argv(job), PATIENT, agent.spec.launcher, prompt, agent, job)) as ended:
        failures = list(ended.failures())
        if not failures and not ended.said.reply.strip():
            fix = "Check `output.reply` in providers.yaml."
            failures = [Finding("reply-malformed", f"{agent.provider} gave no reply", fix)]
        return ended.said, failures
