"""What a provider said, read from its output by the places that providers.yaml gives."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from proctor.contract.providers import Output, Pick
from proctor.contract.staff import Agent
from proctor.files import pointer
from proctor.files.secrets import mask
from proctor.runner.process import STDERR, STDOUT, tail
from proctor.runner.reply import REPLY_LIMIT

READ_LIMIT = 16 << 20
# A JSON value on one line, or indented over several. Other lines are passed over.
_VALUE = re.compile(r'^(?:(?:\[ *)?\{ *".*|[{\[]\r?\n(?:[ \t].*\n)*+[}\]])', re.M)


@dataclass(frozen=True)
class Said:
    """None stands for unknown."""

    reply: str = ""
    failed: bool = False
    error: str = ""
    denied: bool = False
    models: tuple[str, ...] = ()
    input_tokens: int | None = None
    cached_tokens: int | None = None
    output_tokens: int | None = None
    usd: float | None = None
    priced: bool = False


def _values(text: str) -> Iterator[Any]:
    for match in _VALUE.finditer(text):
        with suppress(ValueError, RecursionError):
            value = json.loads(match[0])
            yield from value if isinstance(value, list) else [value]


def _under(value: Any, parts: tuple[str, ...]) -> Iterator[Any]:
    if not parts:
        yield value
    elif isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        for key, inner in items:
            if parts[0] in ("*", str(key)):
                yield from _under(inner, parts[1:])


def _picked(values: Iterable[Any], picks: tuple[Pick, ...]) -> list[Any]:
    return [
        found
        for value in (values if picks else ())
        for pick in picks
        if all(wanted in _under(value, pointer.split(at)) for at, wanted in pick.where.items())
        for found in _under(value, pointer.split(pick.at))
    ]


def _last_text(found: list[Any]) -> str:
    texts = (value if isinstance(value, str) else json.dumps(value) for value in found if value)
    return ["", *texts][-1].encode(errors="replace").decode()


def _sum(found: list[Any]) -> float | None:
    sound = all(type(n) in (int, float) and 0 <= n < 1e15 for n in found)
    return math.fsum(found) if found and sound else None


def read_output(agent: Agent, logs: Path) -> Said:
    places = agent.spec.output
    values = list(_values(tail(logs / STDOUT, READ_LIMIT))) if places != Output() else []
    reply = _last_text(_picked(values, places.reply))
    errors = _picked(values, places.error) or _picked(
        _values(tail(logs / STDERR, REPLY_LIMIT)), places.error
    )
    names = (
        name
        for found in _picked(values, places.model)
        for name in (found if isinstance(found, dict) else [found])
    )
    models = tuple(dict.fromkeys(n[:200] for n in names if n and isinstance(n, str)))[:20]
    counted = values if (logs / STDOUT).stat().st_size <= READ_LIMIT else []  # no sum of a part
    given, cached, made = (
        None if (total := _sum(_picked(counted, picks))) is None else round(total)
        for picks in (places.input_tokens, places.cached_tokens, places.output_tokens)
    )
    usd = _sum(_picked(counted, places.usd))
    unknown = usd is None or (usd == 0 and bool(given or made))  # some print 0 for "no price"
    return Said(
        reply=mask(reply if places.reply else tail(logs / STDOUT, REPLY_LIMIT)),
        failed=any(_picked(values, places.failed)),
        error=mask(_last_text(errors)),
        denied=any(_picked(values, places.denied)),
        models=models,
        input_tokens=given,
        cached_tokens=cached,
        output_tokens=made,
        usd=(usd := _price(agent, models, given, cached or 0, made) if unknown else usd),
        priced=unknown and usd is not None,
    )


def _price(
    agent: Agent, served: tuple[str, ...], given: int | None, cached: int, made: int | None
) -> float | None:
    prices = agent.spec.prices
    names = (*(served if len(served) == 1 else ()), agent.model)
    price = next((prices[name] for name in names if name in prices), None)
    if not price or given is None or made is None:
        return None
    cached, for_cached = min(cached, given), price.input if price.cached is None else price.cached
    return ((given - cached) * price.input + cached * for_cached + made * price.output) / 1e6
