"""Why a process failed, in words with a fix, and the fingerprint that tells failures apart."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath

from proctor.contract.staff import Agent
from proctor.files.secrets import mask
from proctor.findings import Finding
from proctor.runner.output import Said
from proctor.runner.process import STDERR, Ending, plain, tail

_STATUS = r"(?<!line )(?<![\w./-]){}\b(?![.:/]\d)"
_LOGIN = re.compile(
    _STATUS.format(401) + r"|unauthori[sz]ed|unauthenticated|authentication.(error|failed|required)"
    r"|not logged in|(please|must) (log|sign) ?in|auth (method|type)"
    r"|(invalid|incorrect|missing|no|specify)\b.{0,40}api.key|api.key.{0,30}(invalid|not valid)",
    re.I,
)
_RATE = re.compile(
    _STATUS.format(429) + r"|rate.?limit|too many requests|resource.exhausted|\bquota\b"
    r"|usage limit|hit your .{0,20}limit",
    re.I,
)
_DENIED = re.compile(
    r"permission (was |is )?denied|read-only (sandbox|file ?system)|(denied|rejected) by", re.I
)
_FRAME = re.compile(
    r'^ +File "(.+)", line (\d+)(?:, in (\S+))?\n(?:(?! +File ") .*\n)*+([\w.]+)', re.M
)


@dataclass(frozen=True)
class Ended:
    """A process that is over, with all that it left to go by."""

    program: str
    how: Ending
    logs: Path
    agent: Agent | None
    said: Said
    see: str = ""
    """How to get at its transcript."""

    @cached_property
    def stderr(self) -> str:
        return mask(plain(tail(self.logs / STDERR, 8000)))

    @property
    def last_words(self) -> str:
        return f"{self.stderr}\n{self.said.reply[-2000:]}"

    def failures(self) -> Iterator[Finding]:
        program, ending = self.program, self.how
        if ending.how == "interrupted":
            yield Finding("process-interrupted", f"{program} was interrupted", self.see)
        elif ending.how == "not started":
            message = f"{program} could not be started: {ending.cause}"
            yield Finding("process-failed", message, "Check its argv.")
        elif ending.how == "flooded":
            fix = f"Make it print less, or raise `log_mib` in gates.yaml. {self.see}"
            yield Finding(
                "process-flooded", f"{program} printed past the limit, and was ended", fix
            )
        elif ending.how == "timed out":
            yield from self._turned_away(self.said.error or self.stderr)  # some retry for minutes
            message = f"{program} timed out after {ending.seconds:.0f} s"
            yield Finding(
                "process-timeout", message, f"Make it faster, or raise the timeout. {self.see}"
            )
        elif ending.exit_code or self.said.failed:
            words = self.said.error or self.last_words
            # A provider's stderr stays out of the committed ledger: it may hold an unknown key.
            last = self.said.error if self.agent else self.stderr.strip().rpartition("\n")[2]
            what = f"exited with {ending.exit_code}" if ending.exit_code else "reported an error"
            yield from list(self._turned_away(words)) or [
                Finding("process-failed", f"{program} {what}{_quoting(last)}", self.see)
            ]

    def _turned_away(self, words: str) -> Iterator[Finding]:
        if not self.agent:
            return
        name, said = self.agent.provider, _quoting(self.said.error)
        if _RATE.search(words):
            fix = "Wait and try again, or assign another provider with `proctor setup`."
            yield Finding("provider-rate-limit", f"{name} hit a rate or usage limit{said}", fix)
        elif _LOGIN.search(words):
            fix = self.agent.spec.login.fix or f"Log in to {name}, or set its key."
            message = f"{name} has no login, or its login was refused{said}"
            yield Finding("provider-login", message, f"{fix} Then try again.")

    def denials(self) -> Iterator[Finding]:
        """For a provider whose outputs are missing. A denial that it worked around is no fault."""
        if self.agent and (self.said.denied or _DENIED.search(self.last_words)):
            name = self.agent.provider
            fix = f"Look for a deny rule in {name}'s own settings, or a sandbox. {self.see}"
            yield Finding("provider-denied", f"{name} was denied a permission that it needed", fix)

    def fingerprint(self, findings: Sequence[Finding]) -> str:
        """A Python exception with its last frame; else the codes, with any exit code."""
        crashed = any(finding.code == "process-failed" for finding in findings)
        if crashed and (frames := _FRAME.findall(self.stderr)):
            file, line, function, exception = frames[-1]
            return f"{exception} at {PurePath(file).name}:{line}{function and f' in {function}'}"
        return codes(findings) + (f", exit {self.how.exit_code}" if crashed else "")


def codes(findings: Sequence[Finding]) -> str:
    return ", ".join(sorted({finding.code for finding in findings}))


def _quoting(words: str) -> str:
    return f": {' '.join(words.split())[:300]}" if words.strip() else ""
