"""A reviewer's reply: one JSON object, bare or fenced."""

import re
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, ValidationError

from proctor.errors import Unreadable
from proctor.files.json_text import parse_json

REPLY_LIMIT = 1 << 20
_FENCE = re.compile(
    r"^[ \t]*```[\w-]*[ \t]*\r?\n(.*?)^[ \t]*```|```(?:json)?[ \t]*(\{[^\n]*?\})[ \t]*```",
    re.S | re.M,
)


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


class Remark(BaseModel):
    message: str
    fix: str = ""
    file: str | None = None
    line: int | None = None


def _remarks(value: Any) -> list[Remark]:
    """Findings in any shape are kept: a slip in them must not undo a revise or a block."""
    remarks = []
    for item in value if isinstance(value, list) else [value] if value else []:
        try:
            remarks.append(Remark.model_validate(item))
        except ValidationError:
            said = item.get("message", item) if isinstance(item, dict) else item
            remarks.append(Remark(message=str(said)))
    return remarks


class Reply(BaseModel):
    outcome: Annotated[Literal["pass", "revise", "block"], BeforeValidator(_lower)]
    reason: Annotated[str, BeforeValidator(lambda value: str(value or ""))] = ""
    findings: Annotated[list[Remark], BeforeValidator(_remarks)] = Field(
        default=[], validation_alias=AliasChoices("findings", "discrepancies")
    )


def parse_reply(text: str) -> Reply:
    """Raises ValueError, saying why, where the text holds no single verdict."""
    found, cause = [], "it holds no JSON object with an `outcome`"
    for candidate in (text, *(block or inline for block, inline in _FENCE.findall(text))):
        try:
            value = parse_json(candidate.strip().removeprefix("\ufeff"), "reply")
        except Unreadable as error:
            if candidate.lstrip().startswith("{") and '"outcome"' in candidate:
                raise ValueError(error.finding.message) from None
            continue
        if isinstance(value, dict) and "outcome" in value:
            found.append(value)
            if candidate is text:
                break
    try:
        replies = [Reply.model_validate(value) for value in found]
    except ValidationError:
        raise ValueError("its `outcome` is not pass, revise or block") from None
    if len({reply.outcome for reply in replies}) > 1:
        raise ValueError("it holds verdicts that disagree")
    if not replies:
        raise ValueError(cause)
    return replies[-1]
