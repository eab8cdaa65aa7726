"""Which files a path, glob or list names."""

import glob
import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase, translate
from functools import cached_property, lru_cache
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import TYPE_CHECKING
from unicodedata import normalize

from proctor.files.atomic import TEMPORARY
from proctor.files.layout import STATE

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# These lists are part of the format: changing them changes the digests of recorded folders.
LITTER = (
    f"{STATE} {TEMPORARY}* .git .venv __pycache__ *.pyc .ipynb_checkpoints .pytest_cache "
    ".mypy_cache .ruff_cache .Rhistory .Rproj.user .quarto .idea .vscode .DS_Store ._* Thumbs.db "
    "desktop.ini *~ .*.sw[a-p] .#* #*# ~$* .~lock.*# *.aux *.fls *.fdb_latexmk *.synctex.gz "
    "*.synctex(busy) *.blg *.run.xml"
)
# Litter only beside a .tex file of the same name: train.log and job.out may be results.
TEX_LITTER = {".log", ".out", ".toc", ".lof", ".lot", ".bbl", ".bcf", ".nav", ".snm", ".xdv"}
_LITTER = re.compile("|".join(translate(pattern) for pattern in LITTER.split()))
_DATA_STORE = re.compile(r"(^|/)(\.git/(.+/)?annex/objects|\.dvc/cache)/")
_MAGIC = re.compile(r"[*?\[]")


def is_litter(name: str, siblings: Collection[str] = ()) -> bool:
    stem, suffix = os.path.splitext(name)
    return bool(_LITTER.match(name)) or (suffix in TEX_LITTER and f"{stem}.tex" in siblings)


def leaves_folder(path: str) -> bool:
    return bool(PureWindowsPath(path).anchor) or ".." in PurePosixPath(path).parts


def within(name: str, path: str) -> bool:
    return name == path or name.startswith(f"{path}/")


def fixed_part(pattern: str) -> str:
    """The leading folders and name of a pattern that hold no wildcard."""
    parts = pattern.rstrip("/").split("/")
    fixed = next((i for i, part in enumerate(parts) if _MAGIC.search(part)), len(parts))
    return "/".join(parts[:fixed])


@dataclass(frozen=True)
class Selection:
    patterns: tuple[str, ...]
    ignore: tuple[str, ...] = ()
    external: bool = False
    also: tuple[str, ...] = ()
    """Single files that belong to it though no pattern names them."""
    withheld: tuple[str, ...] = ()
    """Files and folders that belong to nothing."""

    @cached_property
    def _ignore(self) -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec

        return GitIgnoreSpec.from_lines(normalize("NFC", line) for line in self.ignore)

    def ignores(self, name: str) -> bool:
        """`ignore` is read from the study's folder and from the artifact's own."""
        if self.withheld and any(within(name, path) for path in self.withheld):
            return True
        if not self.ignore:
            return False
        views = {name, *(name.removeprefix(fixed_part(p) + "/") for p in self.patterns)}
        return any(self._ignore.match_file(view) for view in views if view)

    def covers(self, name: str) -> bool:
        """Whether a file of this name would belong to the selection."""
        parts = _parts(name)
        named = any(_matches(_parts(pattern), parts) for pattern in self.patterns)
        return named and not self.ignores(name)


@lru_cache(1024)
def _parts(path: str) -> tuple[str, ...]:
    return PurePosixPath(path).parts


def _matches(pattern: tuple[str, ...], parts: tuple[str, ...]) -> bool:
    if not pattern or not parts:
        return not pattern
    if pattern[0] == "**":
        return any(_matches(pattern[1:], parts[skip:]) for skip in range(len(parts)))
    return fnmatchcase(parts[0], pattern[0]) and _matches(pattern[1:], parts[1:])


@dataclass
class Listing:
    files: dict[str, str] = field(default_factory=dict)
    """Name (POSIX, NFC, from the root) to the path that opens it."""
    unmatched: list[str] = field(default_factory=list)
    unfetched: list[str] = field(default_factory=list)
    escaping: list[str] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)


def walk(root: Path, selection: Selection) -> Listing:
    walker = _Walker(os.path.realpath(root), selection)
    for pattern in (*selection.patterns, *map(glob.escape, selection.also)):
        seen = walker.seen
        walker.expand("", walker.root, PurePosixPath(pattern).parts, frozenset([walker.root]))
        if walker.seen == seen and pattern in selection.patterns:
            walker.listing.unmatched.append(pattern)
    walker.listing.files = dict(sorted(walker.listing.files.items()))
    return walker.listing


@dataclass
class _Walker:
    root: str
    selection: Selection
    listing: Listing = field(default_factory=Listing)
    seen: int = 0

    def expand(
        self, prefix: str, folder: str, rest: tuple[str, ...], open_: frozenset[str]
    ) -> None:
        """Collect what `rest` matches below `folder`; an empty `rest` matches everything."""
        head = rest[0] if rest else "*"
        if head in ("..", "/"):
            self.expand(prefix + head.strip("/") + "/", os.path.join(folder, head), rest[1:], open_)
            return
        if head == "**":
            self.expand(prefix, folder, rest[1:], open_)
        for name, entry in self._entries(prefix, folder, head):
            below = rest if head == "**" else rest[1:]
            name = prefix + name
            is_folder = os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()
            if (below and not is_folder) or self.selection.ignores(name + "/" * is_folder):
                continue
            if entry.is_symlink() and not self._may_follow(name, entry.path, below):
                continue
            if not is_folder:
                self._add(name, entry)
            elif (real := os.path.realpath(entry)) not in open_:  # a link may lead back up
                self.expand(name + "/", entry.path, below, open_ | {real})

    def _entries(
        self, prefix: str, folder: str, head: str
    ) -> Iterator[tuple[str, os.DirEntry[str]]]:
        try:
            with os.scandir(folder) as scan:
                entries = [(normalize("NFC", entry.name), entry) for entry in scan]
        except OSError as error:
            self.listing.unreadable[prefix or "."] = error.strerror or str(error)
            return
        if _MAGIC.search(head):
            names = {name for name, _ in entries}
            for name, entry in entries:
                if not is_litter(name, names) and (head == "*" or fnmatchcase(name, head)):
                    yield name, entry
        else:
            yield from ((name, entry) for name, entry in entries if name == head)

    def _may_follow(self, name: str, link: str, below: tuple[str, ...]) -> bool:
        target = Path(os.path.realpath(link))
        inside = target.is_relative_to(self.root) and not target.is_relative_to(
            Path(self.root, STATE)
        )
        stored = _DATA_STORE.search(target.as_posix())
        if not (inside or stored or self.selection.external):
            # A glob that only passes by the link, and matches nothing behind it, has not left.
            behind = Selection(("/".join(below),), external=True)
            if not _MAGIC.search("".join(below)) or walk(target, behind).files:
                self.listing.escaping.append(name)
            return False
        if not os.path.exists(target) and (stored or not inside):
            self.listing.unfetched.append(name)
            self.seen += 1
            return False
        return True

    def _add(self, name: str, entry: os.DirEntry[str]) -> None:
        self.seen += 1
        if not (os.path.isfile(entry) if entry.is_symlink() else entry.is_file()):
            self.listing.unreadable[name] = "it is a broken link, a pipe or a device"
        elif self.listing.files.setdefault(name, entry.path) != entry.path:
            self.listing.unreadable[name] = "two files spell this name, with accents stored apart"
