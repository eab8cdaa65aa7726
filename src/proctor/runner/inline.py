"""A gate's inputs written out, for a reviewer that cannot open files."""

import re
from collections.abc import Mapping
from pathlib import Path

from proctor.errors import UsageError

INLINE_LIMIT = 2 << 20


def written_out(paths: Mapping[str, str]) -> list[str]:
    """Nothing is cut short: a review of part of a file would pass for one of the whole."""
    parts, room = [], INLINE_LIMIT
    for name, path in paths.items():
        with Path(path).open("rb") as stream:
            data = stream.read(INLINE_LIMIT + 1)
        if b"\0" in data[:8000] or data.startswith(b"%PDF"):
            parts.append(f"### {name}\n\nThis file is not text. Judge it only if it is attached.")
            continue
        if (room := room - len(data)) < 0:
            raise UsageError(
                f"with {name}, the gate's inputs pass the {INLINE_LIMIT >> 20} MiB of one prompt",
                "Use a reviewer that reads files, or give the gate fewer inputs.",
            )
        text = data.decode("utf-8-sig", "replace").rstrip("\n")
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        parts.append(f"### {name}\n\n{fence}\n{text}\n{fence}")
    return parts
