"""`assert`: a value in an artifact, against a constant or a value in another artifact."""

import json
from collections.abc import Callable, Iterator
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from proctor.checks.base import Check, Evidence
from proctor.contract.base import Model, Name, Text
from proctor.contract.gates import CheckOptions
from proctor.files import pointer
from proctor.files.documents import Document
from proctor.findings import Finding, nearest


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _same(one: Any, other: Any) -> bool:
    """JSON's equality: 1 equals 1.0, and true does not equal 1."""
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same, one, other))
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def _contains(value: Any, part: Any) -> bool:
    if isinstance(value, list):
        return any(_same(item, part) for item in value)
    return isinstance(value, str | dict) and isinstance(part, str) and part in value


def _at_least(value: Any, bound: Any) -> bool:
    return _is_number(value) and _is_number(bound) and value >= bound


def _count(value: Any) -> int | None:
    return len(value) if isinstance(value, list | dict) else None


def _size(bound: Any) -> Any:
    return bound if _is_number(bound) else _count(bound)


TESTS: dict[str, tuple[str, Callable[[Any, Any], bool]]] = {
    "equals": ("equal {}", _same),
    "not_equals": ("differ from {}", lambda value, other: not _same(value, other)),
    "gte": ("be a number of at least {}", _at_least),
    "lte": ("be a number of at most {}", lambda value, bound: _at_least(bound, value)),
    "min_items": ("have at least {} items", lambda v, bound: _at_least(_count(v), _size(bound))),
    "max_items": ("have at most {} items", lambda v, bound: _at_least(_size(bound), _count(v))),
    "contains": ("contain {}", _contains),
    "one_of": (
        "be one of {}",
        lambda v, options: isinstance(options, list) and _contains(options, v),
    ),
}


def _pointer(text: str) -> str:
    if text and not text.startswith("/"):
        raise ValueError(f"a JSON pointer starts with a slash, as in /{text.replace('.', '/')}")
    return text


class Place(Model):
    artifact: Name
    pointer: Annotated[str, AfterValidator(_pointer)] = Field(
        default="", description="Empty for the whole."
    )
    file: Text | None = Field(
        default=None, description="Which file, in an artifact that has several."
    )


def _place(operand: Any) -> Place | None:
    """An operand is a constant, unless it is a mapping with the key `artifact`."""
    is_place = isinstance(operand, dict) and "artifact" in operand
    return Place.model_validate(operand) if is_place else None


class Options(Place, CheckOptions):
    equals: Any = None
    not_equals: Any = None
    gte: Any = None
    lte: Any = None
    min_items: Any = None
    max_items: Any = None
    contains: Any = None
    one_of: Any = None

    @property
    def tests(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in TESTS if name in self.model_fields_set}

    def artifacts(self) -> list[str]:
        places = (self, *map(_place, self.tests.values()))
        return [place.artifact for place in places if place]

    @model_validator(mode="after")
    def _can_fail_and_pass(self) -> Self:
        if not self.tests:
            raise ValueError(f"say what must hold, with one of: {', '.join(TESTS)}")
        for name, operand in self.tests.items():
            if _place(operand):
                continue
            if name in ("gte", "lte", "min_items", "max_items") and not _is_number(operand):
                raise ValueError(f"`{name}` takes a number, or {{artifact: …, pointer: …}}")
            if name == "one_of" and not isinstance(operand, list):
                raise ValueError("`one_of` takes a list, or {artifact: …, pointer: …}")
        return self


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 80 else f"{text[:79]}…"


def _finding(place: Place, document: Document, message: str, fix: str) -> Finding:
    line = document.line(pointer.split(place.pointer))
    return Finding("assert-failed", message, fix, file=document.name, line=line)


def _look_up(place: Place, evidence: Evidence) -> Any:
    """The value, or the Finding that there is none."""
    document = evidence.document(place.artifact, place.file)
    try:
        return pointer.resolve(document.value, place.pointer)
    except LookupError as error:
        part, present = error.args
        fix = nearest(part, present) if present else "Add the value."
        return _finding(place, document, f"`{place.artifact}` has nothing at {place.pointer}", fix)


def run(options: Options, evidence: Evidence) -> Iterator[Finding]:
    value = _look_up(options, evidence)
    if isinstance(value, Finding):
        yield value
        return
    subject = (
        f"`{options.artifact}` at {options.pointer}" if options.pointer else f"`{options.artifact}`"
    )
    for name, operand in options.tests.items():
        source = ""
        if place := _place(operand):
            operand, source = _look_up(place, evidence), f" (`{place.artifact}` {place.pointer})"
        if isinstance(operand, Finding):
            yield operand
            continue
        wanted, holds = TESTS[name]
        if not holds(value, operand):
            counts = name.endswith("_items")
            wanted = wanted.format(_shown(_size(operand) if counts else operand))
            found = (
                f"has {len(value)}"
                if counts and _count(value) is not None
                else f"is {_shown(value)}"
            )
            document = evidence.document(options.artifact, options.file)
            message = f"{subject} must {wanted}{source}, but {found}"
            yield _finding(options, document, message, "Rework it so that this holds.")


CHECK = Check(Options, run)
