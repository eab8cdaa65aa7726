"""An audit of files as a user names them, with no study."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from proctor.errors import UsageError
from proctor.manuscript.read import included_files, read_manuscript
from proctor.tracing.audit import audit
from proctor.tracing.report import Audit
from proctor.tracing.results import SUFFIXES, Results, find_results


def audit_files(
    manuscript: Path,
    results: Iterable[str],
    aliases: Mapping[str, str],
    root: Path,
    *,
    strict: bool,
) -> Audit:
    paper, files = read_manuscript(root / manuscript, root), Results(find_results(results, root))
    report = audit(paper, files, aliases, strict=strict)
    if len(files.unread) == len(files.names):
        fix = f"Results are read from files that end in {', '.join(SUFFIXES)}."
        raise UsageError("--results names no file that can be read", fix, files.unread.values())
    return report


def is_input(file: Path, manuscript: Path, results: Sequence[str]) -> bool:
    """Whether writing `file` would lose something that the audit reads."""
    if not (file.is_file() and manuscript.is_file()):
        return False
    root = Path.cwd()
    read = [str(manuscript), *included_files(root / manuscript, root)]
    for typed in results:
        with suppress(UsageError):
            files = Results(find_results([typed], root))
            same = (name for name in files.names if file.samefile(files.paths[name]))
            read += [name for name in same if files.read(name) is not None or files.unread]
    return any(map(file.samefile, read))
