"""A Summary as SARIF, JUnit XML, GitHub annotations and Markdown."""

import re
from collections import Counter
from collections.abc import Callable
from importlib.metadata import version
from urllib.parse import quote
from xml.etree import ElementTree

from proctor.files.digest import sha256
from proctor.findings import Finding, errors
from proctor.render.as_json import dumps
from proctor.render.summary import Summary
from proctor.render.terminal import inert

SARIF_RESULTS = 25_000  # GitHub refuses a file with more
MARKDOWN_FINDINGS = 100  # and a comment of more than 65,536 characters


def _said(finding: Finding) -> str:
    return inert(f"{finding.message}{f'. {finding.fix}' * bool(finding.fix)}")


def sarif(summary: Summary) -> str:
    seen: Counter[str] = Counter()
    results, findings = [], summary.located()[:SARIF_RESULTS]
    for finding in findings:
        identity = sha256(ascii((finding.code, finding.file, finding.message)).encode())[:32]
        seen[identity] += 1
        region = {"startLine": finding.line or 1, "startColumn": finding.column or 1}
        uri = quote(finding.file or "", errors="surrogateescape")
        place = {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
        results.append(
            {
                "ruleId": finding.code,
                "level": finding.severity,
                "message": {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", _said(finding))},  # or a link
                "locations": [place] * bool(finding.file),
                "partialFingerprints": {"proctor/v1": f"{identity}:{seen[identity]}"},
                "properties": {"gate": finding.gate, "unit": finding.unit},
            }
        )
    rules = [
        {"id": code, "shortDescription": {"text": code.replace("-", " ")}}
        for code in sorted({finding.code for finding in findings})
    ]
    run = {
        "tool": {"driver": {"name": "proctor", "version": version("proctor"), "rules": rules}},
        "invocations": [{"executionSuccessful": all(c.state != "error" for c in summary.cases)}],
        "columnKind": "unicodeCodePoints",
        "results": results,
        "properties": {"status": summary.status, "notes": list(summary.footer)},
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return dumps({"$schema": schema, "version": "2.1.0", "runs": [run]})


_JUNIT = {
    **dict.fromkeys(("fail", "stale", "blocked"), "failure"),
    **dict.fromkeys(("unavailable", "error"), "error"),
    **dict.fromkeys(("pending", "awaiting"), "skipped"),
}


def junit(summary: Summary) -> str:
    def xml(text: str) -> str:
        return re.sub("[\ufffe\uffff]", "\ufffd", inert(text))

    name = f"proctor {summary.command}"
    kinds = Counter(_JUNIT.get(case.state) for case in summary.cases)
    counts = {
        "tests": str(len(summary.cases)),
        "failures": str(kinds["failure"]),
        "errors": str(kinds["error"]),
        "skipped": str(kinds["skipped"]),
    }
    suites = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(suites, "testsuite", {"name": name, **counts})
    for case in summary.cases:
        element = ElementTree.SubElement(suite, "testcase", classname=name, name=xml(case.name))
        lines = "\n".join(
            xml(f"{f.severity}[{f.code}] {f.place}: {_said(f)}") for f in case.findings
        )
        if kind := _JUNIT.get(case.state):
            why = next((finding.message for finding in errors(case.findings)), case.detail)
            message = xml(f"{case.state}: {why}")
            ElementTree.SubElement(element, kind, message=message).text = lines
        elif lines:
            ElementTree.SubElement(element, "system-out").text = lines
    ElementTree.SubElement(suite, "system-out").text = "\n".join(map(xml, summary.footer))
    ElementTree.indent(suites)
    return str(ElementTree.tostring(suites, "us-ascii", xml_declaration=True), "ascii")


def github(summary: Summary) -> str:
    def escaped(text: object, marks: str = "%") -> str:
        return re.sub(f"[{marks}]", lambda mark: f"%{ord(mark[0]):02X}", inert(str(text)))

    lines = []
    for f in summary.located():
        place = {"file": f.file, "line": f.line, "col": f.column, "title": f"proctor {f.code}"}
        properties = ",".join(f"{k}={escaped(v, '%:,')}" for k, v in place.items() if v)
        level = "notice" if f.severity == "note" else f.severity
        lines.append(f"::{level} {properties}::{escaped(_said(f))}")
    closing = " ".join([f"{summary.status.upper()}: {summary.headline}.", *summary.footer])
    return "\n".join([*lines, inert(closing)])


def _markdown_text(text: str) -> str:
    """What is between backticks stays code. Nothing else is markup, a link or a mention."""
    parts = re.split(r"(`[^`|\\]+`)(?!`)", inert(text))
    parts[::2] = [
        re.sub(
            r"[\\`*_\[\]<>|&~$]",
            r"\\\g<0>",
            re.sub(r"@|#|://|(?<=www)\.", "\u200b\\g<0>\u200b", part),
        )
        for part in parts[::2]
    ]
    return "".join(parts)


def markdown(summary: Summary) -> str:
    def table(*rows: tuple[str, ...]) -> str:
        lines = [f"| {' | '.join(map(_markdown_text, row))} |" for row in rows]
        return "\n".join([lines[0], "|" + "---|" * len(rows[0]), *lines[1:]])

    findings = summary.located()
    blocks = [
        f"### proctor {summary.command}: {summary.status.upper()}",
        _markdown_text(f"{summary.headline}."),
        table(("Part", "State", "Detail"), *((c.name, c.state, c.detail) for c in summary.cases)),
    ]
    if shown := findings[:MARKDOWN_FINDINGS]:
        rows = ((f"{f.severity} `{f.code}`", f.place, _said(f)[:400]) for f in shown)
        blocks.append(table(("Finding", "Where", "What"), *rows))
    if more := len(findings) - len(shown):
        blocks.append(f"{more:,} more findings are not shown. `--format json` has them all.")
    return "\n\n".join([*blocks, *map(_markdown_text, summary.footer)])


RENDERERS: dict[str, Callable[[Summary], str]] = {
    "sarif": sarif,
    "junit": junit,
    "github": github,
    "markdown": markdown,
}
