"""Unpacking a stranger's zip file: plain files, inside one folder, of a bounded size."""

import hashlib
import re
import shutil
import stat
import zlib
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from proctor.errors import Refused, UsageError
from proctor.files.digest import MIB, FileDigest
from proctor.findings import Finding

MOST_FILES = 2_000_000
ALWAYS_ALLOWED, MOST_EXPANSION = 64 * MIB, 100
NEW_COPY = "Ask its maker for a new copy."
_ODD = re.compile(r"(^|/)(\.{0,2}|\.git)(/|$)|^[a-z]:|[\\\0\ud800-\udfff]", re.I)


def unsafe_name(name: str) -> bool:
    parts = name.encode(errors="replace").split(b"/")
    return bool(_ODD.search(name)) or len(parts) > 100 or max(map(len, parts)) > 255


def _dangers(entries: list[ZipInfo], packed_size: int) -> Iterator[str]:
    size = sum(entry.file_size for entry in entries)
    if len(entries) > MOST_FILES:
        yield f"it holds more than {MOST_FILES:,} files"
    if size > max(ALWAYS_ALLOWED, MOST_EXPANSION * packed_size):
        yield f"it would expand to {size // MIB:,} MiB, over {MOST_EXPANSION} times its size"
    seen = set()
    for entry in entries:
        name = entry.orig_filename.removesuffix("/")
        if not 0 <= entry.header_offset < packed_size:
            raise BadZipFile(f"{name} is said to lie outside the file")
        if unsafe_name(name):
            yield f"the path {name} could lead elsewhere"
        elif stat.S_IFMT(entry.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
            yield f"{name} is a link or a device"
        elif entry.flag_bits & 1 or entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            yield f"{name} is encrypted, or compressed by something other than deflate"
        elif name in seen:
            yield f"it holds {name} twice"
        seen.add(name)


def unpack(file: Path, folder: Path) -> dict[str, FileDigest]:
    """Nothing is written until every entry has been looked at."""
    with file.open("rb") as stream:
        try:
            with ZipFile(stream) as archive:
                entries = archive.infolist()
                if danger := next(_dangers(entries, file.stat().st_size), None):
                    finding = Finding("bundle-unsafe", danger, NEW_COPY, file=file.name)
                    raise Refused(f"{file} was not unpacked", findings=[finding])
                if sum(entry.file_size for entry in entries) > shutil.disk_usage(folder).free:
                    raise UsageError(f"{folder.parent} has no room for {file}", "Set TMPDIR.")
                files = (entry for entry in entries if not entry.is_dir())
                return {e.filename: _extract(archive, e, folder / e.filename) for e in files}
        except (
            BadZipFile,
            zlib.error,
            EOFError,
            ValueError,
            NotImplementedError,
            OverflowError,
        ) as error:
            why = f"it is no zip file, or is damaged: {error}"
        except (FileExistsError, NotADirectoryError):
            why = "two of its paths are the same file here"
    finding = Finding("bundle-damaged", why, NEW_COPY, file=file.name)
    raise Refused(f"{file} cannot be unpacked", findings=[finding])


def _extract(archive: ZipFile, entry: ZipInfo, path: Path) -> FileDigest:
    """zipfile reads no more than the size that an entry declares."""
    hasher, size = hashlib.sha256(), 0
    path.parent.mkdir(parents=True, exist_ok=True)
    with archive.open(entry) as source, path.open("xb") as target:
        while chunk := source.read(4 * MIB):
            hasher.update(chunk)
            size += target.write(chunk)
    return FileDigest(hasher.hexdigest(), size)
