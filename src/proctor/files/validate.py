"""Files held against a schema: as one document, or row by row."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from proctor.errors import Unreadable
from proctor.files import documents, pointer, tables
from proctor.files.schemas import Schema
from proctor.findings import Finding, counted, listed

MOST = 20  # findings for one file


def validate_files(paths: Mapping[str, str], schema: Schema, *, rows: bool) -> list[Finding]:
    """In a folder, the schema applies to each file of a type that it can apply to."""
    suffixes = tables.SUFFIXES if rows else documents.SUFFIXES
    names = [name for name in paths if len(paths) == 1 or name.lower().endswith(suffixes)]
    if not names:
        message = f"no file is of a type that {schema.name} can check ({listed(suffixes)})"
        return [Finding("schema-violation", message, "Add the files.", file=next(iter(paths)))]
    findings: list[Finding] = []
    for name in names:
        found = (_row_findings if rows else _document_findings)(Path(paths[name]), name, schema)
        try:
            findings.extend(islice(found, MOST))
        except Unreadable as error:
            findings.append(error.finding)
    return findings


def schema_columns(schema: Schema) -> tables.Columns:
    """A column whose schema takes only strings is never read as a number: `007` stays text."""
    properties = _properties(schema, schema.value)
    text = [name for name, rule in properties.items() if _is_text(schema, rule)]
    return tables.Columns(list(properties), text)


def _parts(schema: Schema, rule: Any, depth: int = 0) -> Iterator[dict[str, Any]]:
    """A rule, and those that it refers to or combines."""
    if not isinstance(rule, dict) or depth > 10:
        return
    yield rule
    inner = [part for key in ("allOf", "anyOf", "oneOf") for part in rule.get(key, ())]
    if "$ref" in rule:
        inner.append(schema.lookup(rule["$ref"]))
    for part in inner:
        yield from _parts(schema, part, depth + 1)


def _properties(schema: Schema, rule: Any) -> dict[str, Any]:
    return {k: v for part in _parts(schema, rule) for k, v in part.get("properties", {}).items()}


def _is_text(schema: Schema, rule: Any) -> bool:
    kinds: set[str] = set()
    for part in _parts(schema, rule):
        stated = part.get("type", [])
        kinds.update([stated] if isinstance(stated, str) else stated)
        values = [*part.get("enum", ()), *([part["const"]] if "const" in part else ())]
        kinds.update("string" if isinstance(v, str) else "other" for v in values if v is not None)
    return kinds - {"null"} == {"string"}


def _violation(
    name: str, line: int | None, schema: Schema, place: pointer.Location, cause: str
) -> Finding:
    cause = cause if len(cause) <= 300 else f"{cause[:140]} … {cause[-140:]}"
    message = f"{pointer.join(place)}: {cause}" if place else cause
    return Finding("schema-violation", message, f"Make it fit {schema.name}.", file=name, line=line)


def _document_findings(path: Path, name: str, schema: Schema) -> Iterator[Finding]:
    document = documents.read_document(path, name)
    for place, cause in schema.violations(document.value):
        yield _violation(name, document.line(place), schema, place, cause)


def _row_findings(path: Path, name: str, schema: Schema) -> Iterator[Finding]:
    missing: Counter[str] = Counter()
    rows, is_valid = 0, schema.screen.is_valid
    columns = schema_columns(schema)
    for line, row in tables.read_rows(path, name, columns):
        rows += 1
        if None in row.values():
            missing.update(column for column, value in row.items() if value is None)
        if not is_valid(row):
            yield from _explain_row(name, line, schema, row)
    if not rows:
        yield Finding("no-rows", "the table has no rows", "Produce it again.", file=name)
    if lines := columns.passed_over:
        message = f"{counted(len(lines), 'full row')} above the header went unchecked, as a title"
        yield Finding(
            "rows-skipped",
            message,
            "If it is data, move the header up.",
            "warning",
            file=name,
            line=lines[0],
        )
    if missing:
        where = listed(f"{count:,} in `{column}`" for column, count in missing.items())
        message = f"{counted(missing.total(), 'missing value')} in {counted(rows, 'row')}: {where}"
        yield Finding("missing-values", message, severity="note", file=name)


def _explain_row(name: str, line: int, schema: Schema, row: dict[str, Any]) -> Iterator[Finding]:
    """A missing value is null where the schema takes null, and otherwise an absent column."""
    refused = {
        error.instance_path[0] for error in schema.screen.iter_errors(row) if error.instance_path
    }
    absent = [column for column, value in row.items() if value is None and column in refused]
    for place, cause in schema.violations({k: v for k, v in row.items() if k not in absent}):
        if empty := next((c for c in absent if cause == f"{c!r} is a required property"), None):
            message = f"`{empty}` has a missing value (empty, NaN or null) where one is required"
            fix = f"Fill it in, or let {schema.name} take null for this column."
            yield Finding("schema-violation", message, fix, file=name, line=line)
        else:
            yield _violation(name, line, schema, place, cause)
