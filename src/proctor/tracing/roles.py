"""Whether a number in prose reads as a result, a setting, or no claim at all."""

import re
from collections.abc import Sequence
from typing import Literal

from proctor.manuscript.model import CODE, MATH
from proctor.manuscript.numbers import Printed
from proctor.tracing import wording
from proctor.tracing.names import Mention

Role = Literal["result", "doubtful", "setting", "ignored"]
"""A doubtful number is traced if it can be, and is otherwise taken for a setting."""
Zone = Literal["results", "setup", "introduction", "plain"]

_UNIT = re.compile(r"(?:[mµμn]?s|sec|min|h|x|pp|dB|[kKMG]i?B|[mck]?m|[mk]?g)\b")
_SYMBOL = re.compile(
    r"(?<![^\W\d_])([^\W\d_])(?:[_^]\{[^{}]*\}|_\w+|[²\d])*\s?[=≈∈<>≤≥]\s?[\[{(]?\s?$"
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
        after[:1].isalpha() and not _UNIT.match(after) and plain
    ):
        return True
    if mode == MATH and plain and _in_formula(number):
        return True
    if not plain or number.signed:
        return False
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
        or (number.text.startswith("+") and not number.spread_of)
    )


def role_in_prose(
    number: Printed,
    sentence: str,
    metrics: Sequence[Mention],
    *,
    change: bool,
    in_name: bool,
    known_setting: bool,
) -> Role:
    """`metrics` are the recorded metrics that the sentence names, placed in the passage."""
    before, after = number.before(), number.after()
    if is_no_claim(number):
        return "ignored"
    if in_name or re.match(
        r"[-‐‑](?!fold|point)[^\W\d]|\s?[KMB]\b|\s(?:thousand|million|billion)", after
    ):
        return "setting"
    reach = 16 if number.whole and not number.percent else 60
    named = any(m.start - reach < number.end and number.start < m.end + reach for m in metrics)
    tight = any(
        re.fullmatch(r"\W*(?:of|is|was)?\W*", number.passage.text[m.end : number.start])
        for m in metrics
        if m.end <= number.start and m.cover == 1
    )
    symbol = _SYMBOL.search(before)
    if not change and (
        wording.SETTING_AFTER.match(after)
        or wording.SETTING_BEFORE.search(before)
        or (symbol and symbol[1] not in _STATISTICS)
    ):
        return "doubtful" if tight else "setting"
    zone, ours = zone_of(number.passage.section), wording.OURSELVES.search(sentence)
    credited = wording.CITED.search(sentence) and (
        (not ours and zone != "results")
        or wording.CREDITED.search(re.split(r"[;,]\s", before)[-1] + re.split(r"[;,]\s", after)[0])
    )
    if credited:
        return "setting"
    measured = named or bool(wording.METRIC.search(f"{before[-50:]} {after[:30]}") or symbol)
    reported = bool(wording.RESULT_VERB.search(sentence))
    if wording.HOPED.search(sentence) and number.digits < 3:
        return "doubtful"
    if zone == "setup" and not (measured and reported and (ours or named) and number.digits > 1):
        return "doubtful"
    if zone == "introduction" and not (
        ours
        or named
        or wording.OURSELVES.search(number.passage.text[: number.start])
        or number.passage.lead
    ):
        return "doubtful"
    if change:
        return "result"
    if number.whole and not number.percent:
        if wording.COUNTED.match(after) and not named:
            return "setting"
        trained = re.search(r"(?i)\b(?:for|over|after|within|of|at)\s$", before) and re.match(
            r"(?i)\s(?:\w+\s)?(?:step|epoch|iter|round|episode|update)", after
        )
        spelled_out = any(
            m.cover == 1 and len(m.matched) > 1 and 0 <= m.start - number.end < 3 for m in metrics
        )
        plausible = abs(number.value) > 10 and not known_setting and not trained
        stated = reported and (measured or _UNIT.match(after.lstrip())) and not number.bound
        return (
            "result"
            if plausible and (spelled_out or (number.digits > 1 and (tight or stated)))
            else "doubtful"
        )
    if known_setting and not tight:
        return "doubtful"
    if (
        number.bound in ("above", "below")
        and number.digits < 2
        and not (symbol and symbol[1] == "p")
    ):
        return "result" if reported and named and number.percent else "doubtful"
    return (
        "result"
        if number.digits > 2
        or tight
        or (measured and (reported or number.digits > 1))
        or (reported and number.digits > 1)
        else "doubtful"
    )
