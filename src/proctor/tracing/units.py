"""Units, as papers print them and as keys end in them."""

import re
from typing import NamedTuple

from proctor.manuscript.numbers import Printed
from proctor.tracing.wording import POINTS


class Unit(NamedTuple):
    dimension: str
    sizes: tuple[float, ...]
    """More than one where usage differs, as with MB."""


def _units(dimension: str, **sizes: float | tuple[float, ...]) -> dict[str, Unit]:
    return {
        name: Unit(dimension, size if isinstance(size, tuple) else (size,))
        for names, size in sizes.items()
        for name in names.split("_")
    }


_UNITS = {
    **_units(
        "time",
        ns=1e-9,
        us_microsecond=1e-6,
        ms_millisecond=1e-3,
        s_sec_second=1,
        min_minute=60,
        h_hr_hour=3600,
    ),
    **_units(
        "size",
        byte=1,
        kb_kib=(1e3, 2**10),
        mb_mib=(1e6, 2**20),
        gb_gib=(1e9, 2**30),
        tb_tib=(1e12, 2**40),
    ),
}
_RECORDED_IN = {"time": (1, 1e-3, 1e-6), "size": (1, 1e6, 2**20)}
_MULTIPLES = {
    "k": 1e3,
    "K": 1e3,
    "M": 1e6,
    "G": 1e9,
    "B": 1e9,
    "thousand": 1e3,
    "million": 1e6,
    "billion": 1e9,
}


def _unit(word: str) -> Unit | None:
    word = word.lower().replace("μ", "u").replace("µ", "u")
    return _UNITS.get(word) or (_UNITS.get(word.removesuffix("s")) if len(word) > 3 else None)


def unit_of_key(name: str) -> Unit | None:
    """`recover_ms` is a time, but `ops_per_sec` is none, and `loss_min` is a minimum."""
    parts = [
        part
        for part in re.split(r"[\W_]+", name.lower())
        if part not in ("", "mean", "avg", "median")
    ]
    if (
        len(parts) < 2
        or "per" in parts
        or "/" in name
        or (parts[-1] in ("min", "s", "h") and not re.search("time|dur|lat|wall", name.lower()))
    ):
        return _unit(parts[0]) if len(parts) == 1 and len(parts[0]) > 3 else None
    return _unit(parts[-1])


def printed_unit(number: Printed, header: str) -> tuple[Unit | None, float]:
    """Its unit of time or size, and the multiple that a prefix such as K stands for."""
    stated = re.match(
        (r"(?:\s?(?:vs\.?|to|and|[–±-])\s?[\d.,]*\d)?\s?([^\W\d]+)(/)?"), number.after(40)
    )
    for word, rate in (
        *([stated.groups()] if stated else ()),
        *reversed(re.findall(r"[(\[]([^\W\d]+)(/)?\w*[)\]]", header)),
    ):
        if unit := _unit(word):
            return (None, 1.0) if rate and unit.dimension == "time" else (unit, 1.0)
        prefix = (
            word
            if word in _MULTIPLES
            else word[0]
            if rate or word[1:] in ("FLOPs", "FLOPS")
            else ""
        )
        if prefix in _MULTIPLES:
            return None, _MULTIPLES[prefix]
    spelled = re.search(r"(?i)(?<!per )\b(?:milli)?(?:seconds|minutes|hours)\b", header)
    return _unit(spelled[0]) if spelled else None, 1.0


def conversions(printed: Unit, recorded: Unit | None) -> list[float]:
    if recorded and recorded.dimension != printed.dimension:
        return []
    sources = recorded.sizes if recorded else _RECORDED_IN[printed.dimension]
    return [
        *(source / size for source in sources for size in printed.sizes),
        *([] if recorded else [1.0]),
    ]


def scales_for(number: Printed, header: str = "") -> tuple[tuple[float, ...], Unit | None]:
    """What a recorded value may have been multiplied by on its way into print."""
    unit, multiple = printed_unit(number, header)
    scales = [1.0, 1 / multiple]
    if unit and not number.percent:
        scales += [s for other in dict.fromkeys(_UNITS.values()) for s in conversions(unit, other)]
    elif (
        number.percent
        or "%" in header
        or POINTS.match(number.after(24))
        or (
            1 < abs(number.value) <= 100
            and number.digits > 2 - (number.passage.kind == "cell")
            and not number.whole
            and multiple == 1
        )
    ):
        scales.append(100.0)
    if factor := re.search(r"(?:10\^\{?|1e)([-−]?\d{1,2})", header):
        exponent = int(factor[1].replace("−", "-"))
        scales += [10.0**exponent, 10.0**-exponent]
    return tuple(dict.fromkeys(scales)), None if number.percent else unit
