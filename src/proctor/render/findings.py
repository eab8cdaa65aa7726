"""Findings and errors as text."""

from collections import Counter
from collections.abc import Iterable

from proctor.errors import ProctorError
from proctor.findings import Finding
from proctor.render.terminal import Terminal

STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold cyan"}
ALWAYS = ("amendment", "carry", "waiver")
MOST = 20  # of one code; --format json has them all


def show_findings(out: Terminal, findings: Iterable[Finding]) -> None:
    seen: Counter[str] = Counter()
    for finding in sorted(findings, key=lambda finding: list(STYLES).index(finding.severity)):
        seen[finding.code] += 1
        if seen[finding.code] > MOST and finding.code not in ALWAYS:
            continue
        label = (f"{finding.severity}[{finding.code}]", STYLES[finding.severity])
        out.line(label, ": ", finding.message)
        if finding.file:
            out.line(("--> ", "blue"), finding.place, indent=2, wrap=False)
        if finding.fix:
            out.line(("fix: ", "green"), finding.fix, indent=2)
    for code, count in seen.items():
        if count > MOST and code not in ALWAYS:
            out.line((f"{count - MOST} more of {code}; --format json lists them all", "dim"))


def show_error(out: Terminal, error: ProctorError) -> None:
    show_findings(out, error.findings)
    out.line(("error", "bold red"), ": ", (error.message, "bold"))
    if error.fix:
        out.line(("fix: ", "green"), error.fix, indent=2)
