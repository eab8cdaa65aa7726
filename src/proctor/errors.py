"""Exceptions are for usage and I/O. What is wrong with the evidence is a Finding."""

from collections.abc import Iterable

from proctor.findings import Finding


class ProctorError(Exception):
    """A command cannot go on. The CLI shows the message and exits with `exit_code`."""

    exit_code = 2

    def __init__(self, message: str, fix: str = "", findings: Iterable[Finding] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.fix = fix
        self.findings = tuple(findings)


class UsageError(ProctorError):
    """The command or the configuration is wrong."""


class Refused(ProctorError):
    """The study's evidence or history forbids the command."""

    exit_code = 1


class NotYet(ProctorError):
    """Something else has to happen first."""

    exit_code = 3


class Unreadable(UsageError):
    """A file cannot be parsed. A config error in a rules file, a finding in an artifact."""

    def __init__(
        self, file: str, message: str, fix: str, line: int | None = None, code: str = "unreadable"
    ) -> None:
        self.finding = Finding(code, message, fix, file=file, line=line)
        super().__init__(f"cannot read {file}", findings=[self.finding])


def past_limit(file: str, limit: str, line: int | None = None) -> Unreadable:
    fix = "Make the file smaller or flatter. Rows and plain data files have no limit."
    return Unreadable(file, f"the file is past the limit of {limit}", fix, line, "limit-exceeded")
