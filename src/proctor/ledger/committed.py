"""A hash chain cannot see its newest events removed, so git is asked what it once held."""

import posixpath
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from proctor.errors import UsageError
from proctor.files import git
from proctor.files.layout import LEDGER
from proctor.findings import Finding, counted, listed
from proctor.ledger.events import AnyEvent
from proctor.ledger.read import EVENT_NAME, Ledger, parse_event


@dataclass
class Committed:
    names: set[str] = field(default_factory=set)
    """Every event that was ever committed here."""
    lost: dict[str, bytes] = field(default_factory=dict)
    """This study's events that git has, and that the folder lacks or holds damaged."""
    findings: list[Finding] = field(default_factory=list)


def compare_with_git(root: Path, ledger: Ledger, since: str | None = None) -> Committed:
    if not git.under_git(root):
        if since:
            raise UsageError("--since needs a git repository, and this study is not in one")
        return Committed()
    try:
        if not git.installed():
            raise git.GitFailed("git is not installed")
        return _compare(root, ledger, since)
    except git.GitFailed as error:
        if since:
            raise
        message = f"removed events would go unseen, because {error.message}"
        return Committed(findings=[Finding("git-unusable", message, "Repair git here.", "warning")])


def _compare(root: Path, ledger: Ledger, since: str | None) -> Committed:
    asked = ("--is-shallow-repository", "--show-prefix", "--verify", "--quiet", "HEAD")
    answer = git.run(root, "rev-parse", *asked, ok=(0, 1)).decode(errors="surrogateescape")
    shallow, prefix, head, *_ = answer.split("\n")
    if since and not git.run(root, "rev-parse", "-q", "--verify", f"{since}^{{commit}}", ok=(0, 1)):
        raise UsageError(f"--since {since}: git knows no such commit", "Fetch it first.")
    if not head:
        return Committed()
    blobs = _ever_committed(root, prefix + LEDGER, f"{since}..HEAD" if since else "HEAD")
    result = Committed(set(blobs))
    if shallow == "true":
        message = "this clone is shallow, so events removed in older commits would go unseen"
        fix = "Run `git fetch --unshallow`; in GitHub Actions, check out with `fetch-depth: 0`."
        result.findings.append(Finding("shallow-clone", message, fix, "warning"))
    sound = {event.file_name for event in ledger.events.values()}
    wanted = [(name, blob) for name in sorted(blobs.keys() - sound) for blob in blobs[name]]
    found: dict[str, tuple[AnyEvent, bytes]] = {}
    contents = git.blobs(root, [blob for _, blob in wanted]) if wanted else []
    for (name, _), data in zip(wanted, contents, strict=True):
        with suppress(ValueError):
            found[name] = (parse_event(name, data or b""), data or b"")
    result.lost = _of_this_study(found, ledger)
    if gone := sorted(result.lost.keys() - set(ledger.names)):
        which = listed(name[9:17] for name in gone)
        message = f"{counted(len(gone), 'event')} that git holds left the ledger: {which}"
        fix = "Run `proctor restore --ledger`."
        result.findings.append(
            Finding("ledger-truncated", message, fix, file=f"{LEDGER}/{gone[0]}")
        )
    if others := len(found) - len(result.lost):
        message = (
            f"this ledger replaced an earlier study's, whose {counted(others, 'event')} git holds"
        )
        fix = f"See what was dropped with `git log -- {LEDGER}`."
        result.findings.append(Finding("ledger-replaced", message, fix, "warning", file=LEDGER))
    return result


def _ever_committed(root: Path, folder: str, span: str) -> dict[str, set[str]]:
    """The blobs of each event that `folder` has held, under its earlier names too."""
    options = "--full-history -m --root --raw --no-abbrev --no-renames --no-relative -z"
    quiet = "--no-show-signature --no-color --no-follow --format=%H"
    everywhere = f":(top,glob)**/{LEDGER}/*"
    log = git.run(root, "log", *options.split(), *quiet.split(), span, "--", everywhere)
    held: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    roots: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    fields, commit = iter(git.names(log)), ""
    for entry in fields:
        if not entry.lstrip().startswith(":"):
            commit = entry
            continue
        *_, old, new, change = entry.split()
        parent, name = posixpath.split(next(fields))
        if EVENT_NAME.fullmatch(name):
            held[parent][name].update(blob for blob in (old, new) if blob.strip("0"))
            if not int(name[:8]):
                roots[commit, name][parent] = change
    folders = {folder}
    for changes in roots.values():  # newest first: a first event that left one folder for another
        if any(changes.get(known) == "A" for known in folders):
            folders.update(parent for parent, change in changes.items() if change == "D")
    blobs: dict[str, set[str]] = defaultdict(set)
    for known in folders:
        for name, versions in held[known].items():
            blobs[name] |= versions
    for entry in git.names(git.run(root, "ls-tree", "-z", "HEAD", "--", f"{LEDGER}/")):
        mode_type_blob, path = entry.split("\t", 1)
        if EVENT_NAME.fullmatch(name := posixpath.basename(path)):
            blobs[name].add(mode_type_blob.split()[2])
    return blobs


def _of_this_study(found: dict[str, tuple[AnyEvent, bytes]], ledger: Ledger) -> dict[str, bytes]:
    """The events that are chained, through any others, to one that is still here."""
    ours = {name[9:73] for name in ledger.names}
    ours.update(parent for event in ledger.events.values() for parent in event.parents)
    if not ledger.names:
        return {name: data for name, (_, data) in found.items()}
    events = [event for event, _ in found.values()]
    for event in (*reversed(events), *events):  # back to the ancestors, then on to the descendants
        if event.id in ours or ours.intersection(event.parents):
            ours.update((event.id, *event.parents))
    return {name: data for name, (event, data) in found.items() if event.id in ours}
