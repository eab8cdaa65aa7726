"""Whether a number in prose reads as a result, a setting, or no claim at all."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from proctor.manuscript.model import CODE, MATH
from proctor.manuscript.numbers import Printed
from proctor.tracing import wording
from proctor.tracing.names import Mention

Role = Literal["result", "doubtful", "setting", "ignored"]
"""A doubtful number is traced if it can be, and is otherwise taken for a setting."""
Zone = Literal["results", "setup", "introduction", "plain"]

_UNIT = re.compile(r"(?:[mµμn]?s|sec|min|h|x|pp|dB|[kKMGT]i?B|[kKM]|[mck]?m|[mk]?g)\b")
_SYMBOL = re.compile(
    r"(?<![^\W\d_])([^\W\d_])(?:[_^]\{[^{}]*\}|_\w+|[²\d]|\([\d, ]+\))*\s?[=≈∈<>≤≥]\s?[\[{(]?\s?$"
)
_STATISTICS = set("prtFzdρτχηκΔRMUWH")
_IN_SCRIPT = re.compile(r"[_^](?:\{[^}]*)?$")
_OPERATOR_BEFORE = re.compile(r"(?:[\w)}\]|]\s?[-+−*/·×]|[\w}]\(|[/|{√]|[^\W\d_])\s?$")
_OPERATOR_AFTER = re.compile(r"\s?(?:[-+−*/·(|^_]|×\s?\w|[^\W\d_]|,\s?…|[<≤]\s?[^\W\d])")


def zone_of(section: Sequence[str]) -> Zone:
    """The innermost heading that says anything decides, unless it is a part of the results."""
    zones: list[Zone] = []
    for title in section:
        if re.search(r"(?i)\bintroduction\b", title):
            zones.append("introduction")
        elif (
            wording.ONLY_SETUP.search(title)
            and len(title) < 40
            and not wording.RESULTS_TABLE.search(title)
        ):
            zones.append("setup")
        elif wording.RESULT_SECTION.search(title) and not (
            zones and zones[-1] == "setup" and not re.search(r"(?i)result", title)
        ):
            zones.append(
                "results"
                if not re.search(r"(?i)evaluation (metric|protocol|set)", title)
                else "setup"
            )
        elif wording.SETUP_SECTION.search(title) and len(title) < 60:
            zones.append("plain" if zones and zones[-1] == "results" else "setup")
    return zones[-1] if zones else "plain"


def is_no_claim(number: Printed) -> bool:
    """Years, pointers, names, indices and the parts of formulas."""
    passage, before, after = number.passage, number.before(), number.after()
    mode, plain = passage.modes[number.start], not number.percent and not number.spread_of
    if (
        mode == CODE
        or _IN_SCRIPT.search(before)
        or any(map(wording.BACK_MATTER.match, passage.section))
    ):
        return True
    if (
        re.search(r"(?:[^\W\d]|[^\W\d][-‐‑@]|\d\.|\d:)$", before)
        and not number.signed
        and not number.spread_of
    ):
        return not (
            mode == MATH and before[-1].isalpha() and passage.modes[number.start - 1] != MATH
        )
    if re.match(r"\.\d|:\d\d|_\w", after) or (
        after[:1].isalpha() and plain and (mode == MATH or not _UNIT.match(after))
    ):
        return True
    if mode == MATH and plain and _in_formula(number):
        return True
    if not plain or number.signed or number.interval_end:
        return False
    if number.range_with and number.range_with.start < number.start:
        return is_no_claim(number.range_with)
    if (
        number.start == 0
        and passage.kind != "cell"
        and re.match(r"[.)]\s|\s[A-Z]", after)
        and number.value < 20
    ):
        return number.whole or after[0] == "." or len(passage.text) < 60
    if (pointer := wording.POINTER.search(before)) and (
        number.whole or re.match(r"(?i)sec|tab|fig|eq|app|chap|theo|lem|def|prop|§|v", pointer[0])
    ):
        return True
    if (
        wording.SOFTWARE.search(before)
        and re.fullmatch(r"\d{1,2}\.\d{1,2}|\d{1,4}", number.text)
        and not wording.METRIC.search(before[-12:])
    ):
        return True
    return number.whole and (
        (
            1900 <= number.value <= 2100
            and "," not in number.text
            and not re.match(r"\s(?:steps|epochs|iter|tokens|ms|s\b|sec)", after)
            and passage.kind != "cell"
        )
        or bool(
            re.search(r"\[[\d,\s–-]*$", before)
            and re.match(r"[\d,\s–-]*\]", after)
            and number.value < 400
        )
        or (before.endswith("(") and after.startswith(")") and number.value < 10)
        or bool(wording.MONTH.search(f"{before[-10:]} {after[:10]}") and number.value <= 31)
        or bool(re.search(r"\b(?:19|20)\d\d-(?:\d\d-)?$", before))
    )


def _in_formula(number: Printed) -> bool:
    passage, start, end = number.passage, number.start, number.end
    while start and passage.modes[start - 1] == MATH and number.start - start < 20:
        start -= 1
    while end < len(passage.text) and passage.modes[end] == MATH and end - number.end < 20:
        end += 1
    before, after = passage.text[start : number.start], passage.text[number.end : end]
    if number.range_with or (not number.whole and re.search(r"\d/$", before)):
        return False
    operand = number.signed and re.search(r"[\w)}]\s?$", before)
    follows = (
        _OPERATOR_AFTER.match(after)
        and not _UNIT.match(after.lstrip())
        and not re.match(r"/\d*\.\d", after)
    )
    return bool(operand or _OPERATOR_BEFORE.search(before) or follows)


def is_change(number: Printed) -> bool:
    """Whether it is said to be a difference, a ratio or a relative change."""
    if (
        number.range_with
        and number.range_with.start > number.start
        and is_change(number.range_with)
    ):
        return True
    before, after = number.before(), number.after(60)
    if number.range_with and number.range_with.start < number.start:
        before = number.range_with.before()
    multiple = wording.TIMES.match(after)
    if multiple and (
        not number.whole or "times" not in multiple[0] or wording.CHANGE.search(after[:20])
    ):
        return True
    return bool(
        wording.CHANGE_BEFORE.search(before)
        or ((number.percent or not number.whole) and wording.CHANGE_AFTER.match(after))
        or (wording.POINTS.match(after) and (not number.whole or "point" not in after[:7]))
        or (
            number.signed
            and (number.percent or (number.text[0] == "+" and not number.whole))
            and not number.spread_of
        )
    )


@dataclass(frozen=True)
class Cues:
    """What the sentence around a number has already shown."""

    sentence: str
    metrics: Sequence[Mention]
    """The recorded metrics that it names, placed in the passage."""
    change: bool
    in_name: bool
    known_setting: bool
    """The same number is a setting elsewhere in the paper."""


def role_in_prose(number: Printed, cues: Cues) -> Role:
    if is_no_claim(number):
        return "ignored"
    before, after = number.before(), number.after()
    if cues.in_name or re.match(r"[-‐‑](?!fold|point)[^\W\d]", after):
        return "setting"
    if re.match(r"\s?[kKMB]\b|\s(?:thousand|million|billion)", after):
        return "doubtful"
    tight = any(
        re.fullmatch(r"\W*(?:of|is|was)?\W*", number.passage.text[m.end : number.start])
        for m in cues.metrics
        if m.end <= number.start and m.cover == 1
    )
    if not number.whole and wording.INFERRED.match(after) and before.rstrip().endswith("="):
        return "setting" if _is_credited(number, cues.sentence) else "result"
    symbol = found[1] if (found := _SYMBOL.search(before)) else ""
    worded = wording.SETTING_AFTER.match(after) or wording.SETTING_BEFORE.search(before)
    statistic = symbol in _STATISTICS or (symbol in ("b", "β") and number.signed)
    if not cues.change and not number.interval_end and (worded or (symbol and not statistic)):
        return "doubtful" if tight or (number.digits > 2 and not number.whole) else "setting"
    if _is_credited(number, cues.sentence):
        return "setting"
    reach = 16 if number.whole and not number.percent else 60
    named = any(m.start - reach < number.end and number.start < m.end + reach for m in cues.metrics)
    measured = named or bool(symbol or wording.METRIC.search(f"{before[-50:]} {after[:30]}"))
    reported = bool(wording.RESULT_VERB.search(cues.sentence))
    if _out_of_place(number, cues.sentence, named=named, stated=measured and reported):
        return "doubtful"
    if cues.change or number.interval_end:
        return "result"
    if number.whole and not number.percent:
        return _role_of_count(
            number,
            cues,
            tight=tight,
            named=named,
            stated=reported and (measured or bool(_UNIT.match(after.lstrip()))),
        )
    if symbol == "p" and number.bound:  # p < 0.05 mostly states the level, and no finding
        return "doubtful" if number.value >= 0.05 or "*" in before[-8:] else "result"
    if cues.known_setting and not tight:
        return "doubtful"
    if number.bound in ("above", "below") and number.digits < 2:
        return "result" if reported and named and number.percent else "doubtful"
    among_results = zone_of(number.passage.section) == "results"
    if among_results and wording.OUTCOME.search(before) and not number.whole:
        return "result"  # as in "the error is 0.008", however few its digits
    hints = (number.digits > 1) + measured + reported + among_results
    return (
        "result"
        if number.digits > 2 or tight or symbol or hints - (number.digits < 2 and among_results) > 1
        else "doubtful"
    )


def _is_credited(number: Printed, sentence: str) -> bool:
    clause = re.split(r"[;,]\s", number.before())[-1] + re.split(r"[;,]\s", number.after())[0]
    others = not wording.OURSELVES.search(sentence) and zone_of(number.passage.section) != "results"
    return bool(wording.CITED.search(sentence) and (others or wording.CREDITED.search(clause)))


def _out_of_place(number: Printed, sentence: str, *, named: bool, stated: bool) -> bool:
    """In a hope, the set-up or the introduction, it takes more for a number to be a result."""
    passage, ours = number.passage, named or bool(wording.OURSELVES.search(sentence))
    if wording.HOPED.search(sentence) and number.digits < 3:
        return True
    match zone_of(passage.section):
        case "setup":
            return not (stated and ours and number.digits > 1)
        case "introduction":
            return not (
                ours or passage.lead or wording.OURSELVES.search(passage.text[: number.start])
            )
    return False


def _role_of_count(number: Printed, cues: Cues, *, tight: bool, named: bool, stated: bool) -> Role:
    before, after = number.before(), number.after()
    if wording.COUNTED.match(after) and not named:
        return "setting"
    trained = re.search(r"(?i)\b(?:for|over|after|within|of|at)\s$", before) and re.match(
        r"(?i)\s(?:\w+\s)?(?:step|epoch|iter|round|episode|update)", after
    )
    if abs(number.value) <= 10 or cues.known_setting or trained:
        return "doubtful"
    spelled_out = any(
        m.cover == 1 and len(m.matched) > 1 and 0 <= m.start - number.end < 3 for m in cues.metrics
    )
    precise = number.digits > 1 and (tight or (stated and not number.bound))
    return "result" if spelled_out or precise else "doubtful"
