"""A verdict or an audit, cut down to what CI systems show."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from proctor.files.layout import GATES
from proctor.findings import Finding, counted, errors

if TYPE_CHECKING:
    from proctor.contract.contract import Contract
    from proctor.tracing.report import Audit
    from proctor.verdict.model import Verdict


@dataclass(frozen=True)
class Case:
    """A gate, or another part that holds or fails by itself."""

    name: str
    state: str
    detail: str
    findings: Sequence[Finding]


@dataclass(frozen=True)
class Summary:
    command: str
    status: str
    headline: str
    cases: Sequence[Case]
    footer: Sequence[str] = ()
    root: Path | None = None
    """The folder from which the findings name their files."""

    def located(self) -> list[Finding]:
        """The findings, the worst first, with files named from the top of the repository."""
        root = self.root or Path.cwd()
        top = next((f for f in (root, *root.parents) if (f / ".git").exists()), root)
        findings = (finding for case in self.cases for finding in case.findings)
        return [
            replace(f, file=f.file and Path(os.path.relpath(root / f.file, top)).as_posix())
            for f in sorted(findings, key=lambda f: ("error", "warning", "note").index(f.severity))
        ]


def of_verdict(
    verdict: "Verdict", contract: "Contract", root: Path, prefix: Sequence[str] | None
) -> Summary:
    from proctor.render.verdict import command, gate_detail, headline
    from proctor.verdict.model import DISCLAIMER, FAILS

    def placed(finding: Finding) -> Finding:
        """Code scanning drops a finding that has no file."""
        line = contract.documents[GATES].line(("gates", finding.gate)) if finding.gate else None
        return finding if finding.file else replace(finding, file=GATES, line=line)

    own = [placed(f) for f in verdict.findings if f.gate not in verdict.gates]
    state = "fail" if errors(own) else "awaiting" if verdict.unvouched else "pass"
    state = "unavailable" if verdict.unavailable and state != "fail" else state
    cases = [Case("the record", state, "the ledger, the rules and the artifacts", own)]
    for gate in verdict.gates.values():
        found = [finding for finding in verdict.findings if finding.gate == gate.id]
        detail = gate_detail(gate, verdict, contract)
        if not gate.holds and not errors(found):
            message = f"`{gate.id}` is {gate.state}{f': {detail}' * bool(detail)}"
            failed = gate.state in FAILS
            found.append(Finding("gate-open", message, "", "error" if failed else "note", gate.id))
        state = "fail" if gate.holds and errors(found) else gate.state
        cases.append(Case(f"gate {gate.id}", state, detail, [placed(f) for f in found]))
    footer = [verdict.brief.notice] if verdict.brief and verdict.brief.notice else []
    if verdict.status != "pass" and prefix:
        footer.append(f"Next, {verdict.next.why}: `{command(verdict.next, prefix)}`")
    return Summary("check", verdict.status, headline(verdict), cases, [*footer, DISCLAIMER], root)


def of_audit(audit: "Audit", manuscript: str) -> Summary:
    from proctor.render.audit import LIMIT

    status = "fail" if errors(audit.findings) else "pass"
    counts = ", ".join(f"{count:,} {status}" for status, count in audit.counts.items() if count)
    case = Case(manuscript, status, counts, audit.findings)
    return Summary("audit", status, f"checked {counted(audit.checked, 'number')}", [case], [LIMIT])


def of_findings(
    command: str, headline: str, findings: Sequence[Finding], root: Path | None
) -> Summary:
    """Where no evidence was judged."""
    state = "error" if errors(findings) else "pass"
    case = Case("the configuration", state, headline, findings)
    return Summary(command, "fail" if errors(findings) else "pass", headline, [case], root=root)
