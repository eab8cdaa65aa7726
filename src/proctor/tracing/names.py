"""Where a text names a segment of the results: a run, a metric, a dataset."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise

from proctor.tracing.segments import Segments
from proctor.tracing.words import WEAK, Word, is_minor, stems, words

COMMON = 400  # a word in more names than this finds none of them by itself


@dataclass(frozen=True)
class Mention:
    segment: int
    matched: frozenset[str]
    cover: float
    """The share of the name's telling words that the text has."""
    spans: tuple[tuple[int, int], ...]
    firm: bool = True
    """Whether it may count against a value, and not only for one."""

    @property
    def weight(self) -> float:
        return self.cover * (1 + len(self.matched) / 4)

    def moved(self, by: int) -> "Mention":
        return replace(self, spans=tuple((start + by, end + by) for start, end in self.spans))

    @property
    def start(self) -> int:
        return self.spans[0][0]

    @property
    def end(self) -> int:
        return self.spans[-1][1]


@dataclass(frozen=True)
class _Name:
    segment: int
    words: tuple[str, ...]
    whole: bool
    """An alias, which counts only when all of it is there."""
    firm: bool

    @cached_property
    def telling(self) -> frozenset[str]:
        return frozenset(self.words) - WEAK


class Names:
    def __init__(self, segments: Segments) -> None:
        self.segments = segments
        self._by_word: dict[str, list[_Name]] = defaultdict(list)
        self._joined: dict[str, list[_Name]] = defaultdict(list)
        self._initials: dict[str, list[_Name]] = defaultdict(list)
        self._labels: dict[str, list[Mention]] = {}
        self._texts: dict[str, list[Mention]] = {}
        for number, segment in enumerate(segments.all):
            for name in filter(None, (segment.name, *segments.other_names.get(number, ()))):
                self._add(_Name(number, stems(name), whole=False, firm=True))

    def _add(self, name: _Name) -> None:
        for word in name.telling:
            self._by_word[word].append(name)
        if (
            name.telling
            or name.words in (("score",), ("value",))
            or self.segments[name.segment].slot.kind == "field"
        ):
            self._joined["".join(name.words)].append(name)
        if len(name.telling) > 1 and not name.whole and not any(map(is_minor, name.telling)):
            self._initials["".join(word[0] for word in name.words if word not in WEAK)].append(name)

    def alias(self, text: str, segment: int, *, firm: bool = True) -> None:
        self._add(_Name(segment, stems(text), whole=True, firm=firm))
        self._labels.clear()
        self._texts.clear()

    def exactly(self, text: str) -> list[int]:
        """The segments whose name is this text, but for case and separators."""
        return list(dict.fromkeys(n.segment for n in self._joined.get("".join(stems(text)), ())))

    def written(self, text: str) -> list[int]:
        return [
            n
            for n, segment in enumerate(self.segments.all)
            if segment.written.strip("/#") == text.strip("/")
        ]

    def in_label(self, text: str) -> list[Mention]:
        """A table's labels are short, so there an abbreviation or a lone number names too."""
        if text not in self._labels:
            best: dict[int, Mention] = {}
            for mention in self._mentions(text, label=True):
                if mention.segment not in best or mention.weight > best[mention.segment].weight:
                    best[mention.segment] = mention
            self._labels[text] = list(best.values())
        return self._labels[text]

    def in_prose(self, text: str) -> list[Mention]:
        if text not in self._texts:
            self._texts[text] = list(self._mentions(text, label=False))
        return self._texts[text]

    @cached_property
    def _by_prefix(self) -> dict[str, list[str]]:
        prefixes = defaultdict(list)
        for word in self._by_word:
            if len(word) > 2 and word.isalpha():
                prefixes[word[:3]].append(word)
        return prefixes

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        endings = defaultdict(list)
        for word in self._by_word:
            for start in range(2, min(5, len(word) - 2)) if word.isalpha() else ():
                if word[:start] in ("no", "non", "low", "high", "pre", "with"):
                    endings[word[start:]].append(word)
        return endings

    def _mentions(self, text: str, *, label: bool) -> Iterator[Mention]:
        found = words(text)
        whole = list(self._run_together(text, found, label=label))
        yield from whole
        spent = {span for mention in whole if mention.firm for span in mention.spans}
        positions: dict[str, list[int]] = defaultdict(list)
        for index, word in enumerate(found):
            if word.stem[0].isdigit() and re.match(r"(?:–|--?)\d", text[word.end : word.end + 3]):
                continue  # "seeds 0-4" names no one seed
            positions[word.stem].append(index)
            if (
                label
                and len(word.stem) > 2
                and word.stem not in self._by_word
                and word.stem not in WEAK
            ):
                for other in self._by_prefix.get(word.stem[:3], ()):
                    if other.startswith(word.stem) or (
                        len(other) > 4 and word.stem.startswith(other)
                    ):
                        positions[other].append(index)
            if label and len(word.stem) > 2 and word.stem not in WEAK and word[1:] not in spent:
                for other in self._by_ending.get(word.stem, ()):  # the "budget" of `lowbudget`
                    positions[other].append(index)
        stated = {
            i
            for i, word in enumerate(found)
            if re.match(r"\s?[=<>≤≥(]", text[word.end : word.end + 2])
        }
        # Words on two sides of a stated value or a comma are not one name.
        parts = (
            [0] * len(found)
            if label
            else list(
                accumulate(
                    bool(re.search(r"[=;]|, ", text[a.end : b.start]))
                    for a, b in pairwise([*found[:1], *found])
                )
            )
        )
        lists = (self._by_word.get(word, ()) for word in positions)
        for name in dict.fromkeys(
            name for names in lists if len(names) <= COMMON for name in names
        ):
            hits = sorted(
                (index, word) for word in name.telling for index in positions.get(word, ())
            )
            for cluster in _clusters(hits, len(found) if label else 4, parts):
                yield from self._mention(
                    name,
                    cluster,
                    found,
                    set(range(len(found)))
                    if label and len(found) == 1
                    else {i for i in stated if found[i].stem.isalpha()},
                )

    def _mention(
        self, name: _Name, hits: list[tuple[int, str]], found: list[Word], alone: set[int]
    ) -> Iterator[Mention]:
        def supported(index: int) -> bool:
            return index in alone or any(
                0 < abs(index - other) <= (1 if len(name.telling) == 2 else 2) for other, _ in hits
            )

        hits = [(index, word) for index, word in hits if not is_minor(word) or supported(index)]
        matched = frozenset(word for _, word in hits)
        cover = len(matched) / len(name.telling)
        if matched and (cover == 1 or not name.whole):
            spans = tuple((found[index].start, found[index].end) for index, _ in hits)
            yield Mention(name.segment, matched, cover, spans, name.firm)

    def _run_together(self, text: str, found: list[Word], *, label: bool) -> Iterator[Mention]:
        """`ResNet-50` for `resnet50`, `EM` for `exact_match`, and the other way round."""
        for first in range(len(found)):
            joined = initials = ""
            for last in range(first, min(first + 8, len(found))):
                joined += found[last].stem
                initials += text[found[last].start].lower()
                if joined not in self._joined and initials not in self._joined:
                    continue
                spans = tuple(word[1:] for word in found[first : last + 1])
                ranged = re.match(r"\d(?:–|--?)\d", text[spans[-1][1] - 1 : spans[-1][1] + 3])
                for name in () if ranged else self._joined.get(joined, ())[:COMMON]:
                    if label or (len(joined) > 1 and not joined[0].isdigit()):
                        yield Mention(
                            name.segment,
                            name.telling or frozenset(name.words),
                            1,
                            spans,
                            name.firm and (label or bool(name.telling)),
                        )
                if 3 <= len(initials) <= 5:
                    for name in self._joined.get(initials, ())[:COMMON]:
                        yield Mention(name.segment, name.telling, 1, spans, firm=False)
            if text[found[first].start : found[first].end].isupper():
                for name in self._initials.get(found[first].stem, ())[:COMMON]:
                    yield Mention(name.segment, name.telling, 1, (found[first][1:],), firm=False)


def _clusters(
    hits: Sequence[tuple[int, str]], gap: int, parts: Sequence[int]
) -> Iterator[list[tuple[int, str]]]:
    """Words of one name count together only while they stand near each other."""
    cluster: list[tuple[int, str]] = []
    for index, word in hits:
        if cluster and (
            index - cluster[-1][0] > gap
            or parts[index] != parts[cluster[-1][0]]
            or word in (seen for _, seen in cluster)
        ):
            yield cluster
            cluster = []
        cluster.append((index, word))
    if cluster:
        yield cluster
