"""The block in .gitattributes that stops git from converting the line endings of evidence."""

import json
import re
from pathlib import Path

from proctor.contract.contract import Contract
from proctor.files import atomic, git
from proctor.files.layout import STATE, TRIALS
from proctor.files.walk import leaves_folder
from proctor.history.search import Search
from proctor.manuscript.read import SUFFIXES

BEGIN = b"# >>> proctor: digests are of raw bytes, so git must not convert line endings"
END = b"# <<< proctor"
_BLOCK = re.compile(re.escape(BEGIN) + b".*?" + re.escape(END), re.S)


def _lines(pattern: str) -> list[str]:
    if pattern in (".", "./"):
        return ["* -text"]
    forms = [f"/{pattern}**"] if pattern.endswith("/") else [f"/{pattern}", f"/{pattern}/**"]
    quoted = (json.dumps(f, ensure_ascii=False) if re.search(r'[\s"]', f) else f for f in forms)
    return [f"{form} -text" for form in quoted]


def write_block(root: Path, contract: Contract, search: Search | None = None) -> bool:
    """True where files that git already tracks need `git add --renormalize .`."""
    patterns = [p for artifact in contract.artifacts.values() for p in artifact.selection.patterns]
    if search and search.plan:
        needs = (n.removeprefix("./") for t in search.trials.values() for n in t.registered.needs)
        patterns += [f"{TRIALS}/", *sorted(set(needs))]
    patterns += [
        f"**/*{suffix}" for suffix in SUFFIXES if any(p.endswith(suffix) for p in patterns)
    ]
    lines = [line for p in (f"{STATE}/", *patterns) if not leaves_folder(p) for line in _lines(p)]
    block = b"\n".join((BEGIN, *(line.encode() for line in lines), END))
    path = root / ".gitattributes"
    old = path.read_bytes() if path.exists() else b""
    if _BLOCK.search(old):
        new = _BLOCK.sub(lambda _: block, old)
    else:
        new = old + (b"\n" if old and not old.endswith(b"\n") else b"") + block + b"\n"
    if new == old:
        return False
    atomic.write_bytes(path.resolve(), new)
    return _converted(root)


def _converted(root: Path) -> bool:
    if not (git.under_git(root) and git.installed()):
        return False
    listing = git.run(root, "ls-files", "--eol", "-z", ok=range(256))
    states = (entry.split("\t")[0].split() for entry in git.names(listing))
    return any(
        "attr/-text" in rest
        and index[2:] != tree[2:]
        and {index[2:], tree[2:]} <= {"lf", "crlf", "mixed"}
        for index, tree, *rest in states
    )
