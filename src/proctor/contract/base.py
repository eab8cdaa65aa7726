"""What the config models share, and their errors turned into findings with a line."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from proctor.errors import UsageError
from proctor.files.documents import Document
from proctor.files.pointer import Location
from proctor.findings import Finding, nearest

_SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
_SPAN = r"(\d+(?:\.\d+)?)\s*(min|[smhd])\s*"


def seconds(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if not re.fullmatch(f"(?:{_SPAN})+", value.lower()):
        raise ValueError("write a duration such as 90s, 30m, 2h or 1h30m")
    return sum(float(n) * _SECONDS[unit] for n, unit in re.findall(_SPAN, value.lower()))


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _as_text(value: Any) -> Any:
    return str(value) if type(value) in (int, float) else value


def _as_argv(value: Any) -> Any:
    if isinstance(value, str):
        raise ValueError("no shell is used, so write a list, such as [python3, code/run.py]")
    return [_as_text(word) for word in value] if isinstance(value, list) else value


NAME, LONGEST_NAME = r"^\w[\w.-]*$", 64  # a count in the pattern takes 20 ms to compile
Name = Annotated[str, Field(pattern=NAME, max_length=LONGEST_NAME)]
Text = Annotated[str, Field(pattern=r"\S"), BeforeValidator(_as_text)]
Names = Annotated[
    tuple[Name, ...], BeforeValidator(_as_list, json_schema_input_type=str | list[str])
]
Texts = Annotated[
    tuple[Text, ...], BeforeValidator(_as_list, json_schema_input_type=str | list[str])
]
Argv = Annotated[tuple[str, ...], Field(min_length=1), BeforeValidator(_as_argv)]
Words = Annotated[tuple[str, ...], BeforeValidator(_as_argv)]
Duration = Annotated[
    float, Field(gt=0), BeforeValidator(seconds, json_schema_input_type=str | float)
]


class Model(BaseModel):
    # A validator takes milliseconds to build, so defaults are made with `model_construct`.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


M = TypeVar("M", bound=BaseModel)


class ConfigError(UsageError):
    def __init__(self, findings: list[Finding]) -> None:
        files = " and ".join(dict.fromkeys(finding.file or "" for finding in findings))
        super().__init__(f"{files} cannot be used", findings=findings)


def problem(document: Document, place: Location, code: str, message: str, fix: str) -> Finding:
    return Finding(code, message, fix, file=document.name, line=document.line(place))


def parse(model: type[M], document: Document, value: Any = ..., at: Location = ()) -> M:
    """The document as a model; or `value`, which stands at `at` in the document."""
    value = document.value if value is ... else value
    try:
        return model.model_validate({} if value is None else value)
    except ValidationError as failure:
        details = failure.errors(include_url=False)
        schema = model.model_json_schema()
        found = {at + tuple(d["loc"]): _explain(d, schema, document, at) for d in details}
        # One mistake often brings others in its train, around it or as the key that it misspells.
        misspelt = {place[:-1] for place, one in found.items() if one.code == "unknown-key"}
        raise ConfigError(
            [
                finding
                for place, finding in found.items()
                if not any(other != place and other[: len(place)] == place for other in found)
                and not (finding.code == "missing-key" and place[:-1] in misspelt)
            ]
        ) from None


def _explain(detail: ErrorDetails, schema: Any, document: Document, at: Location) -> Finding:
    place = at + tuple(part for part in detail["loc"] if part != "[key]")
    path, key = ".".join(map(str, place)) or "the file", place[-1] if place else ""
    within = f" in `{'.'.join(map(str, place[:-1]))}`" if len(place) > 1 else ""
    context, code, fix = detail.get("ctx", {}), "invalid-value", "Correct the value."
    message = f"`{path}`: {detail['msg'].removeprefix('Value error, ')}"
    match detail["type"]:
        case "extra_forbidden":
            code, message = "unknown-key", f"unknown key `{key}`{within}"
            fix = nearest(str(key), _keys(schema, schema, tuple(detail["loc"][:-1])))
        case "missing":
            code, message, fix = "missing-key", f"`{key}` is missing{within}", f"Add `{key}:`."
        case "literal_error":
            message = f"`{path}` cannot be {detail['input']!r}"
            fix = nearest(
                str(detail["input"]),
                re.findall(r"[\w-]+", context["expected"].replace(" or ", ",")),
            )
        case "model_type" | "dict_type":
            message = f"{f'`{path}`' if place else path} must be a mapping of `key: value`"
        case "tuple_type":
            message = f"`{path}` must be a list"
        case "too_short":
            message = f"`{path}` must not be empty"
        case "string_pattern_mismatch" | "string_too_long" if context.get("pattern", NAME) == NAME:
            message = f"{detail['input']!r} is not a usable name"
            fix = "Use up to 64 letters, digits, `_`, `-` and `.`."
        case "string_pattern_mismatch" if context["pattern"] == r"\S":
            message = f"`{path}` must not be empty"
    return problem(document, place, code, message, fix)


def _keys(root: Any, schema: Any, place: Location) -> Iterator[str]:
    """The keys that a model's JSON Schema allows at `place`."""
    if not isinstance(schema, dict):
        return
    if "$ref" in schema:
        yield from _keys(root, root["$defs"][schema["$ref"].rpartition("/")[2]], place)
    for option in schema.get("anyOf", ()):
        yield from _keys(root, option, place)
    if not place:
        yield from schema.get("properties", ())
        return
    named = schema.get("properties", {}).get(place[0])
    unnamed = (*schema.get("patternProperties", {}).values(), schema.get("additionalProperties"))
    for inner in (named, schema.get("items"), *unnamed):
        yield from _keys(root, inner, place[1:])
