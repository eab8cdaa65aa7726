"""An audit as a compiler would print it, and as JSON."""

from dataclasses import asdict
from statistics import fmean
from typing import Any

from rich.cells import cell_len

from proctor.findings import Finding, counted, errors, listed
from proctor.render.findings import STYLES
from proctor.render.terminal import Terminal, inert
from proctor.tracing.report import Audit, percent

LIMIT = "A traced number can still be false: proctor does not judge the results."
WINDOW = 68
_LOOKS = {
    "bound": "green",
    "derived": "green",
    "mismatch": "red",
    "unsupported": "red",
    "matched": "yellow",
    "waived": "yellow",
}


def audit_json(audit: Audit) -> dict[str, Any]:
    return {
        "format": 1,
        "status": "fail" if errors(audit.findings) else "pass",
        "checked": audit.checked,
        "counts": audit.counts,
        "results": {"files": audit.files, "values": audit.values},
        "numbers": [vars(number) for number in audit.numbers],
        "findings": [asdict(finding) for finding in audit.findings],
        "disclaimer": LIMIT,
    }


def _excerpt(out: Terminal, finding: Finding, line: str, length: int) -> None:
    """The part of the line around the number, with a caret under it."""
    at = (finding.column or 1) - 1
    start = max(0, min(at - WINDOW // 2, len(line) - WINDOW))
    line = line.replace("\t", " ")
    head = "…" * bool(start) + line[start:at]
    tail = line[at : start + WINDOW] + "…" * (start + WINDOW < len(line))
    gutter = str(finding.line)
    out.line((f"{gutter} | ", "blue"), head, tail, indent=2, wrap=False)
    caret = ("^" * length, STYLES[finding.severity])
    out.line(
        (f"{' ' * len(gutter)} | ", "blue"),
        " " * cell_len(inert(head)),
        caret,
        indent=2,
        wrap=False,
    )


def show_audit(out: Terminal, audit: Audit, *, verbose: bool) -> None:
    lengths = {(n.file, n.line, n.column): len(n.text) for n in audit.numbers}
    fixes: set[str] = set()
    for finding in audit.findings:
        out.line(
            (f"{finding.severity}[{finding.code}]", STYLES[finding.severity]), ": ", finding.message
        )
        out.line(("--> ", "blue"), finding.place, indent=2, wrap=False)
        if line := audit.lines.get((finding.file, finding.line)):
            _excerpt(
                out,
                finding,
                line,
                lengths.get((finding.file or "", finding.line or 0, finding.column or 0), 1),
            )
        if finding.fix and finding.fix not in fixes:
            fixes.add(finding.fix)
            out.line(("fix: ", "green"), finding.fix, indent=2)
        out.line()
    for number in audit.numbers if verbose else ():
        chance = f" (chance {percent(number.chance)})" if number.chance is not None else ""
        status = (f"{number.status:<12}", _LOOKS.get(number.status, "dim"))
        detail = (
            f"  {number.source or number.reason}{chance}" if number.source or number.reason else ""
        )
        out.line(
            status,
            f"{number.file}:{number.line}:{number.column}  ",
            (number.text, "bold"),
            (detail, "dim"),
            wrap=False,
        )
    _summary(out, audit, verbose=verbose)


def _summary(out: Terminal, audit: Audit, *, verbose: bool) -> None:
    counts = audit.counts
    verdict = ("FAIL", "bold red") if errors(audit.findings) else ("PASS", "bold green")
    against = f"{counted(audit.values, 'value')} in {counted(audit.files, 'file')}"
    out.line(verdict, f": checked {counted(audit.checked, 'number')} against {against}")
    checked = ("bound", "derived", "matched", "mismatch", "unsupported")
    out.line(", ".join(f"{counts[s]:,} {s}" for s in counts if s in checked), indent=2)
    out.line(
        "not checked: ",
        ", ".join(f"{counts[s]:,} {s}" for s in counts if s not in checked),
        indent=2,
    )
    unread = [finding.place for finding in audit.findings if finding.code == "not-read"]
    out.line("not read: ", listed([*unread, "numbers in images, code or words"]), indent=2)
    if chances := [n.chance or 0 for n in audit.numbers if n.status == "matched"]:
        more = "" if verbose else " -v lists them."
        often = percent(fmean(chances))
        out.line(f"A wrong number would be matched by chance {often} of the time.{more}", indent=2)
    out.line((LIMIT, "dim"))
