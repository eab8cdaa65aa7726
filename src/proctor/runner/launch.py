"""From what was planned to a process that has ended: launcher, environment, files and logs."""

import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from proctor.contract.providers import Job
from proctor.contract.staff import Agent
from proctor.files.secrets import scrub
from proctor.runner import process
from proctor.runner.failures import Ended
from proctor.runner.output import Said, read_output


@dataclass(frozen=True)
class Launch:
    argv: tuple[str, ...]
    timeout: float | None
    launcher: tuple[str, ...] = ()
    prompt: str | None = None
    agent: Agent | None = None
    job: Job = "write"
    venv: Path | None = None
    told: Mapping[str, str] = field(default_factory=dict)
    """Variables that tell a command about its task."""

    @property
    def variables(self) -> dict[str, str]:
        own = self.agent.spec.env | self.agent.form(self.job).env if self.agent else {}
        return {**process.environment(self.venv), **own, **self.told}

    def program(self, folder: Path) -> str:
        """Behind a launcher, the command may exist only in a container or on another machine."""
        return process.find_program((*self.launcher, *self.argv)[0], folder, self.variables)

    def run(
        self,
        folder: Path,
        logs: Path,
        marks: Mapping[str, str],
        log_limit: float,
        tick: Callable[[float], None] = lambda seconds: None,
        see: str = "",
    ) -> Ended:
        variables = {**self.variables, **marks}
        if self.prompt:
            (logs / process.PROMPT).write_text(self.prompt, "utf-8", "replace")
        with tempfile.TemporaryDirectory(prefix="proctor-", ignore_cleanup_errors=True) as files:
            for name, text in self.agent.form(self.job).files.items() if self.agent else ():
                Path(files, name).write_text(text, "utf-8")

            def filled(words: tuple[str, ...]) -> list[str]:
                return [
                    w.replace("{workspace}", str(folder)).replace("{files}", files) for w in words
                ]

            argv = [*filled(self.launcher), *(filled(self.argv) if self.agent else self.argv)]
            argv[0] = self.program(folder)
            ending = process.run_process(
                argv, folder, variables, logs, self.timeout, log_limit, tick
            )
        for name in (process.STDOUT, process.STDERR):
            scrub(logs / name, variables)
        said = read_output(self.agent, logs) if self.agent and ending.how != "flooded" else Said()
        name = self.agent.provider if self.agent else Path(self.argv[0]).name
        return Ended(name, ending, logs, self.agent, said, see)
