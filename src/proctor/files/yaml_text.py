"""YAML 1.2 (core schema) read into JSON types, with a line for every value.

Values are built from the parser's events, so that dates stay text, keys are always text, and
nesting and aliases are refused as soon as they pass their limits.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import StringIO
from typing import Any, NamedTuple

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from proctor.errors import Unreadable, past_limit
from proctor.files import pointer
from proctor.files.text import NESTING_LIMIT, duplicate_key, not_finite

ALIAS_LIMIT = 1_000_000
_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_INTEGER = re.compile(r"[-+]?[0-9]{1,300}|0o[0-7]{1,300}|0x[0-9a-fA-F]{1,250}")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_SPECIAL = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")
_SLIPS = {  # of pasting from a page or a chat
    r"(?m)^[\w \-]*:?\xa0": "Line {line} has a no-break space where a plain one is needed.",
    r"(?m)^```": "Remove the code fence on line {line}, and the one that closes it.",
}


class _Node(NamedTuple):
    value: Any
    size: int = 1
    depth: int = 0


def parse_yaml(text: str, name: str, *, finite: bool = True) -> tuple[Any, dict[str, int]]:
    builder = _Builder(YAML(typ="safe", pure=True).parse(text), name, finite)
    try:
        documents = [
            (event.start_mark.line + 1, builder.node(next(builder.stream), "", 0).value)
            for event in builder.stream
            if isinstance(event, events.DocumentStartEvent)
        ]
    except (YAMLError, AssertionError) as error:  # the parser asserts on an unknown %YAML version
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        fix = "Indent with spaces, not tabs, and quote text that holds `: ` or starts with a sign."
        for slip, cure in _SLIPS.items():
            if found := re.search(slip, text):
                fix = cure.format(line=text.count("\n", 0, found.start()) + 1)
        raise Unreadable(name, f"not valid YAML: {problem}", fix, mark and mark.line + 1) from None
    documents = [(line, value) for line, value in documents if value is not None]
    if len(documents) > 1:
        fix = "Remove the `---` line, or make the documents items of one list."
        raise Unreadable(name, "the file holds more than one YAML document", fix, documents[1][0])
    return documents[0][1] if documents else None, builder.lines


def dump_yaml(value: dict[str, Any]) -> str:
    writer, output = YAML(typ="safe", pure=True), StringIO()
    nested = any(isinstance(inner, dict) for inner in value.values())
    writer.default_flow_style = None if nested else False  # or all would be on one line
    writer.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    writer.width = 100
    writer.dump(value, output)
    return output.getvalue()


@dataclass
class _Builder:
    stream: Iterator[Any]
    name: str
    finite: bool
    lines: dict[str, int] = field(default_factory=dict)
    anchors: dict[str, _Node] = field(default_factory=dict)
    aliased: int = 0

    def node(self, event: Any, place: str, depth: int) -> _Node:
        line = event.start_mark.line + 1
        self.lines.setdefault(place, line)
        if isinstance(event, events.AliasEvent):
            return self._alias(event.anchor, depth, line)
        if isinstance(event, events.ScalarEvent):
            node = _Node(self._scalar(event, line))
        else:
            self._bound(depth + 1, line)
            read = self._mapping if isinstance(event, events.MappingStartEvent) else self._sequence
            value, parts = read(place, depth + 1)
            deepest = max((part.depth for part in parts), default=0)
            node = _Node(value, 1 + sum(part.size for part in parts), deepest + 1)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def _bound(self, depth: int, line: int) -> None:
        if depth > NESTING_LIMIT:
            raise past_limit(self.name, f"{NESTING_LIMIT} levels of nesting", line)

    def _alias(self, anchor: str, depth: int, line: int) -> _Node:
        if anchor not in self.anchors:
            message = f"not valid YAML: no anchor &{anchor} is complete before this alias"
            raise Unreadable(self.name, message, "Quote text that starts with `*`.", line)
        node = self.anchors[anchor]
        self._bound(depth + node.depth, line)
        self.aliased += node.size
        if self.aliased > ALIAS_LIMIT:
            raise past_limit(self.name, f"{ALIAS_LIMIT:,} values repeated by YAML aliases", line)
        return node

    def _scalar(self, event: Any, line: int) -> Any:
        text: str = event.value
        if event.style or str(event.tag).endswith(":str"):
            return text
        if text in _WORDS:
            return _WORDS[text]
        if _INTEGER.fullmatch(text):
            return int(text, 0 if text[:2] in ("0o", "0x") else 10)
        if _FLOAT.fullmatch(text) and math.isfinite(float(text)):
            return float(text)
        if _FLOAT.fullmatch(text) or _SPECIAL.fullmatch(text):
            if self.finite:
                raise not_finite(self.name, text, line)
            return None
        return text

    def _sequence(self, place: str, depth: int) -> tuple[Any, list[_Node]]:
        parts: list[_Node] = []
        while not isinstance(event := next(self.stream), events.SequenceEndEvent):
            parts.append(self.node(event, f"{place}/{len(parts)}", depth))
        return [part.value for part in parts], parts

    def _mapping(self, place: str, depth: int) -> tuple[Any, list[_Node]]:
        parts: dict[str, _Node] = {}
        while not isinstance(event := next(self.stream), events.MappingEndEvent):
            line = event.start_mark.line + 1
            if not isinstance(event, events.ScalarEvent):
                fix = 'Quote a value that is in braces, as in "{model}".'
                raise Unreadable(self.name, "a key must be plain text", fix, line)
            if event.value in parts:
                raise duplicate_key(self.name, event.value, line)
            below = place + pointer.join([event.value])
            self.lines[below] = line
            parts[event.value] = self.node(next(self.stream), below, depth)
        mapping = {key: part.value for key, part in parts.items()}
        merged: Any = mapping.get("<<")
        bases = merged if isinstance(merged, list) else [merged]
        if all(isinstance(base, dict) for base in bases):
            del mapping["<<"]
            for base in bases:
                mapping = {**base, **mapping}
        return mapping, list(parts.values())
