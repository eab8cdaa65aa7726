"""Reading a manuscript, with all the files that it includes."""

import re
from collections.abc import Collection
from pathlib import Path

from proctor.errors import Unreadable
from proctor.manuscript.model import Manuscript
from proctor.manuscript.sources import Sources
from proctor.manuscript.writer import Writer

LATEX = (".tex", ".ltx")
SUFFIXES = (*LATEX, ".md", ".markdown", ".qmd", ".rmd")
_MAY_INCLUDE = re.compile(r"\\(input|include|subfile|(sub)?import)\b|\{\{<\s*include")


def read_manuscript(path: Path, root: Path, *, confined: bool = False) -> Manuscript:
    """Files are named from `root`. With `confined`, none outside it is read."""
    if path.suffix.lower() not in SUFFIXES:
        fix = "Give its Markdown, Quarto or LaTeX source. pandoc can convert a Word file."
        raise Unreadable(path.name, f"a manuscript must end in one of {', '.join(SUFFIXES)}", fix)
    out = Writer(Manuscript(Sources(root, confined)))
    file = out.manuscript.sources.open(path)
    if path.suffix.lower() in LATEX:
        from proctor.manuscript.latex import read_latex

        read_latex(file, out)
    else:
        from proctor.manuscript.markdown import read_markdown

        read_markdown(file, out)
    return out.manuscript


def included_files(path: Path, root: Path) -> list[str]:
    """The files under `root` that a manuscript includes; none if it cannot be read."""
    try:
        if not _MAY_INCLUDE.search(Sources(root).open(path).text):
            return []
        return [file.name for file in read_manuscript(path, root, confined=True).sources.files[1:]]
    except Unreadable:
        return []


def main_files(names: Collection[str], root: Path) -> list[str]:
    """The manuscripts among `names`: LaTeX documents, or else whatever no other file includes."""
    texts = [name for name in names if name.lower().endswith(SUFFIXES)]
    if len(texts) < 2:
        return texts
    whole = [
        n
        for n in texts
        if n.lower().endswith(LATEX) and b"\\documentclass" in (root / n).read_bytes()
    ]
    included = {file for name in whole or texts for file in included_files(root / name, root)}
    return [name for name in whole or texts if name not in included]
