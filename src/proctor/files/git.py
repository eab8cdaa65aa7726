"""The few things that proctor asks git. All of them only read."""

import os
import shutil
import subprocess
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

from proctor.errors import UsageError
from proctor.files.layout import STATE

# Hooks export these, and they would point a child git at the wrong place.
LEAKED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_LITERAL_PATHSPECS")


class GitFailed(UsageError):
    pass


def run(root: Path, *arguments: str, stdin: bytes = b"", ok: Collection[int] = (0,)) -> bytes:
    environment = {name: value for name, value in os.environ.items() if name not in LEAKED}
    done = subprocess.run(
        ["git", "--no-optional-locks", "--no-replace-objects", *arguments],
        cwd=root,
        env=environment,
        input=stdin,
        capture_output=True,
    )
    if done.returncode not in ok:
        cause = " ".join(done.stderr.decode(errors="replace").split())
        raise GitFailed(f"git {arguments[0]} failed: {cause}")
    return done.stdout


def names(output: bytes) -> list[str]:
    """The fields of an output that git wrote under `-z`."""
    return [os.fsdecode(name) for name in output.split(b"\0") if name]


def under_git(root: Path) -> bool:
    return any((folder / ".git").exists() for folder in (root, *root.parents))


@cache
def installed() -> bool:
    return shutil.which("git") is not None


def position(root: Path) -> tuple[str | None, bool | None]:
    """The commit, and whether the folder differs from it in more than proctor's own state."""
    if not (under_git(root) and installed()):
        return None, None
    commit = run(root, "rev-parse", "-q", "--verify", "HEAD", ok=range(256)).decode().strip()
    changes = run(root, "status", "--porcelain", "--", ".", f":!{STATE}", ok=range(256))
    return (commit, bool(changes)) if commit else (None, None)


def holds(root: Path, path: str) -> bool:
    """Whether the index, or any commit, has a file at or under `path`."""
    if not (under_git(root) and installed()):
        return False
    asked = (("ls-files",), ("log", "--all", "-1", "--format=%H"))
    return any(run(root, *words, "--", f":(literal){path}", ok=range(256)) for words in asked)


def blobs(root: Path, revisions: Sequence[str]) -> list[bytes | None]:
    """The bytes of each object, or None where git does not have it."""
    request = b"".join(os.fsencode(revision) + b"\n" for revision in revisions)
    output, at = run(root, "cat-file", "--batch", stdin=request), 0
    found: list[bytes | None] = []
    for _ in revisions:
        end = output.index(b"\n", at)
        size, at = output[at:end].split()[-1], end + 1
        found.append(output[at : at + int(size)] if size.isdigit() else None)
        at += int(size) + 1 if size.isdigit() else 0
    return found


def ignored(root: Path, files: Collection[str]) -> set[str]:
    """Those of `files` that git ignores, or will ignore once the folder is a repository."""
    if files and under_git(root) and installed():
        request = b"".join(os.fsencode(f"./{name}") + b"\0" for name in files)
        try:
            output = run(root, "check-ignore", "-z", "--stdin", stdin=request, ok=(0, 1))
            return {name.removeprefix("./") for name in names(output)}
        except GitFailed:
            pass  # git cannot answer for paths behind a link or in a submodule
    if not files or not (root / ".gitignore").is_file():
        return set()
    from pathspec import GitIgnoreSpec

    lines = (root / ".gitignore").read_text("utf-8-sig", errors="replace").splitlines()
    spec = GitIgnoreSpec.from_lines(lines)
    return {name for name in files if spec.match_file(name)}
