"""`init --adopt`: gate work that already exists."""

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unicodedata import normalize

from proctor.actions import init
from proctor.actions.seal import record
from proctor.actions.session import Actor, refuse, writing
from proctor.contract.graph import Artifact
from proctor.errors import Refused, UsageError
from proctor.files import layout
from proctor.files.digest import Hasher
from proctor.files.walk import leaves_folder
from proctor.files.yaml_text import dump_yaml
from proctor.findings import errors
from proctor.manuscript.read import SUFFIXES
from proctor.study.artifacts import Artifacts

OWN_FILES = (layout.BRIEF, layout.GRAPH, layout.GATES, layout.PROVIDERS, layout.ASSIGNMENT)
GIT_FILES = (".gitattributes", ".gitignore")
WRITING = ("*.tex", "*.bib", "*.bst", "*.cls", "*.sty", "*.md", "*.qmd")


def _pattern(root: Path, typed: str) -> str:
    """What was typed, as a path from the study's folder. A name that exists is never a glob."""
    path = root / typed
    name = Path(os.path.relpath(path.parent.resolve() / path.name, root)).as_posix()
    if leaves_folder(name):
        fix = "Run init in a folder that holds the paper, the results and the code."
        raise UsageError(f"{typed} is outside this folder", fix)
    name = normalize("NFC", name)
    return glob.escape(name) + "/" * path.is_dir() if path.exists() else name


def _artifacts(paths: dict[str, list[str]]) -> dict[str, dict[str, Any]]:
    """Where one path lies inside another, the wider artifact leaves it out."""
    artifacts: dict[str, dict[str, Any]] = {}
    for name, own in paths.items():
        selection = Artifact(path=tuple(own)).selection
        others = [path for other in paths if other != name for path in paths[other]]
        inside = [
            path
            for path in (*others, *OWN_FILES, *GIT_FILES)
            if path not in own and selection.covers(re.sub(r"/$", "/x", path))
        ]
        ignore = [f"/{path}" for path in inside]
        if paths["paper"][0] in inside:  # daily writing must not disturb the seal
            ignore += [*WRITING, "/" + str(Path(paths["paper"][0]).with_suffix(".pdf").as_posix())]
        artifacts[name] = {"path": own[0] if len(own) == 1 else own}
        artifacts[name] |= {"ignore": ignore} if ignore else {}
    artifacts["paper"]["live"] = True
    return artifacts


def _files(root: Path, paths: dict[str, list[str]], responsible: str) -> dict[str, bytes]:
    names = list(paths)
    units = {
        name: {**({"needs": [names[i - 1]]} if i else {}), "produces": [name]}
        for i, name in enumerate(names)
    }
    gate: dict[str, Any] = {"kind": "auto", "inputs": names}
    if paths["paper"][0].lower().endswith(SUFFIXES):
        gate["checks"] = [{"numbers": {"manuscript": "paper", "results": ["results"]}}]
    documents: dict[str, Any] = {
        layout.GRAPH: {"format": 1, "artifacts": _artifacts(paths), "units": units},
        layout.GATES: {"format": 1, "gates": {"evidence": gate}},
    }
    if not (root / layout.BRIEF).exists():
        question = f"Does {paths['paper'][0]} still rest on its recorded results?"
        documents[layout.BRIEF] = {"question": question, "responsible": responsible}
    return {name: dump_yaml(value).encode() for name, value in documents.items()}


def adopt(
    root: Path,
    paper: str,
    results: Sequence[str],
    code: Sequence[str],
    actor: Actor,
    hasher: Hasher,
) -> init.Created:
    if not (root / paper).is_file():
        raise UsageError(f"--paper {paper} is not a file", "Name the manuscript's main file.")
    typed = {"code": code, "results": results, "paper": [paper]}
    paths = {k: list(dict.fromkeys(_pattern(root, p) for p in v)) for k, v in typed.items() if v}
    plan = init.blueprint(root, _files(root, paths, actor.name))
    present = Artifacts(root, plan.contract, hasher)
    for name in paths:
        found = present.scan(name)
        if found.unmatched:
            fix = "Name a file, a folder or a quoted glob that has files."
            raise UsageError(f"--{name} {found.unmatched[0]} matches no file", fix)
        if problems := errors(found.problems or present.validate(name)):
            raise Refused(f"--{name} cannot be sealed as it is", findings=problems)
        if found.unfetched:
            raise UsageError(f"{next(iter(found.unfetched))} was not fetched", "Fetch it first.")
    created = init.create(plan, actor, hasher)
    study = created.study
    for name in paths:
        with writing(study) as study:
            refuse(study.obstacles.seal(name))
            record(study, name, actor)
        study = study.reread()
    return init.Created(study, created.written, created.renormalize)
