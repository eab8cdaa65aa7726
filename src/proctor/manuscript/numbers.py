"""The numbers in a passage, in all their spellings, with their precision."""

import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import Literal
from unicodedata import normalize

from proctor.manuscript.model import Passage

_SUPERSCRIPT = "⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹"
_GAP = "[ \u2060]?"
_POWER = (
    rf"10(?:\^\{{\s*([-−+]?\s*\d{{1,3}})\s*\}}|\^\(?([-−+]?\d{{1,3}})\)?|([{_SUPERSCRIPT}]{{1,4}}))"
)
_NUMBER = re.compile(
    rf"""(?P<sign>(?<![\w%)\]}}×–−-])(?<![\d%]\ )[-−–+](?!-)|(?<=[\d%]\ )[−+-](?=[\d.]))?
    (?:(?<![\d.])(?P<power>{_POWER})
      |(?P<digits>[1-9]\d{{0,2}}(?:[,\u2060]\d{{3}}){{1,9}}(?!\d)(?:\.\d{{1,40}})?
        |\d{{1,40}}(?:\.\d{{1,40}})?|(?<![\w.])\.\d{{1,40}})
       (?:\((?P<compact>\d{{1,2}})\))?
       (?P<exponent>[eE][-−+]?\d{{1,3}}(?!\d)|{_GAP}[×x·*]{_GAP}{_POWER})?)
    (?P<percent>{_GAP}(?:%|％|per\ ?cent\b))?""",
    re.X,
)
_PLUS_MINUS = re.compile(
    r"(?:[ \u2060]?[a-zA-Zµ%/]{0,5})[\s(\u2060$]*(?:±|\+/?[-−]|\\pm)[\s\u2060$]*"
)
_NAMED_SPREAD = re.compile(
    r"(?i)\s?[a-z%]{0,3}\s*[(,;]\s*(?:s\.?d\.?|s\.?e\.?m?\.?|std\.?|σ|standard (?:deviation|"
    r"error))\s*(?:=|:|of)?\s*"
)
_RANGE = re.compile(r"\s?(?:–|—|--?)\s?")
_HEDGE = re.compile(
    r"(?i)(?:\b(?:about|around|approximately|approx\.|roughly|nearly|almost|circa|close to|some)|"
    r"[≈~∼])\s*$"
)
_ABOVE = re.compile(
    r"(?i)(?:\b(?:over|above|more than|greater than|exceed(?:s|ed|ing)?|at least|upwards of)|"
    r"[>≥])\s*$"
)
_BELOW = re.compile(
    r"(?i)(?:\b(?:under|below|less than|fewer than|at most|within|no more than)|[<≤])\s*$"
)
_SLACK = 1e-9


@dataclass(eq=False)
class Printed:
    passage: Passage
    start: int
    end: int
    value: float
    unit: float
    """The size of its last printed digit."""
    whole: bool = False
    percent: bool = False
    signed: bool = False
    bound: Literal["", "about", "above", "below"] = ""
    spread_of: "Printed | None" = None
    range_with: "Printed | None" = None
    interval_end: Literal["", "low", "high"] = ""

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end].replace("\u2060", " ").strip()

    @property
    def span(self) -> tuple[int, int]:
        """Where it stands in the sources."""
        return self.passage.starts[self.start], self.passage.ends[self.end - 1]

    def before(self, reach: int = 80) -> str:
        return self.passage.text[max(0, self.start - reach) : self.start].replace("\u2060", " ")

    def after(self, reach: int = 80) -> str:
        return self.passage.text[self.end : self.end + reach].replace("\u2060", " ")

    @property
    def coarse_unit(self) -> float:
        """As `unit`, but taking the final zeros of a whole number for rounding."""
        digits = str(int(abs(self.value))) if self.whole else ""
        return self.unit * 10.0 ** (len(digits) - len(digits.rstrip("0") or digits))

    @property
    def digits(self) -> int:
        """How many significant digits it has."""
        return len(str(round(abs(self.value) / self.coarse_unit)))

    @property
    def interval(self) -> tuple[float, float]:
        """The values that it may stand for. A tie rounds both ways."""
        low = high = self.unit / 2
        if self.bound:
            step = (
                self.coarse_unit
                if self.digits > 1 or not self.whole
                else max(self.unit, self.coarse_unit / 2)
            )
            rough = max(self.coarse_unit / 2, self.unit)
            low, high = {
                "about": (min(rough, max(self.unit, abs(self.value) / 10)),) * 2,
                "above": (0.0, max(step * 2, abs(self.value) / 4)),
                "below": (abs(self.value) if self.value > 0 else step, 0.0),
            }[self.bound]
        slack = _SLACK * self.unit + 1e-13 * abs(self.value)
        return self.value - low - slack, self.value + high + slack

    def fits(self, value: float) -> bool:
        low, high = self.interval
        return low <= value <= high


def _exponent(text: str) -> int:
    text = normalize("NFKC", re.sub(r"^.*?10(?=[\^⁻⁺⁰-⁹¹²³])|^[eE]", "", text)).replace("−", "-")
    return int(re.sub(r"[^-\d]", "", text))


def _read(passage: Passage, match: re.Match[str]) -> list[Printed]:
    power = (
        _exponent(match["power"] or match["exponent"]) if match["power"] or match["exponent"] else 0
    )
    digits = Decimal(normalize("NFKC", re.sub("[,\u2060]", "", match["digits"] or "1")))
    power = max(-250, min(250, power))
    value = float(digits.scaleb(power)) * (-1 if match["sign"] and match["sign"] != "+" else 1)
    unit = 10.0 ** (int(digits.as_tuple().exponent) + power)
    whole = not power and "." not in (match["digits"] or "")
    compact = match["compact"] if not whole else None  # siunitx writes 0.95(2) for 0.95 ± 0.02
    end = match.end("digits") if match["compact"] else match.end()
    number = Printed(
        passage, match.start(), end, value, unit, whole, bool(match["percent"]), bool(match["sign"])
    )
    before = number.before(24)
    for pattern, bound in ((_HEDGE, "about"), (_BELOW, "below"), (_ABOVE, "above")):
        if pattern.search(before):
            number.bound = bound  # type: ignore[assignment]
            break
    if not compact:
        return [number]
    return [
        number,
        Printed(passage, *match.span("compact"), int(compact) * unit, unit, spread_of=number),
    ]


def _is_interval(low: Printed, high: Printed) -> bool:
    between, before = low.passage.text[low.end : high.start].strip(), low.before(40)
    if low.spread_of or between not in (",", ";", "to", "–", "-", "--"):
        return False
    after_value = re.search(r"\d%?\s?[\[(]\s?$", before) or (
        low.passage.kind == "cell" and before in "[(" and before
    )
    closed = high.after(2).lstrip()[:1] in ("]", ")")
    named = re.search(r"(?i)\b(?:CI|CrI|HDI|intervals?)\b[^\d.;]{0,26}$", before)
    if low.value > high.value:  # only a name and brackets make that an interval, and a wrong one
        return bool(named and closed and before.rstrip().endswith(("[", "(")))
    return bool(named or (after_value and closed and not (low.whole and high.whole)))


def find_numbers(passage: Passage) -> list[Printed]:
    numbers = [n for match in _NUMBER.finditer(passage.text) for n in _read(passage, match)]
    for index, (first, second) in enumerate(pairwise(numbers), 1):
        between = passage.text[first.end : second.start + second.signed]
        if _is_interval(first, second):
            first.interval_end, second.interval_end, first.bound = "low", "high", ""
        elif not first.spread_of and _PLUS_MINUS.fullmatch(between):
            second.start, second.value, second.signed = (
                second.start + second.signed,
                abs(second.value),
                False,
            )
            second.spread_of = first
        elif _NAMED_SPREAD.fullmatch(between):
            second.spread_of = first
        elif _RANGE.fullmatch(between) and not second.signed:
            if index % 20 == 0 and first.range_with:  # so long a chain is no range
                continue
            first.range_with, second.range_with = second, first
            second.bound = first.bound
        else:
            continue
        first.percent = second.percent = first.percent or second.percent
    return numbers
