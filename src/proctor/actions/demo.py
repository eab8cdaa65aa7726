"""`demo`: faults planted in throwaway copies of the example study."""

import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from proctor.actions.seal import seal
from proctor.actions.session import Actor
from proctor.files import layout
from proctor.files.digest import Hasher
from proctor.study.study import Study, open_study


@dataclass(frozen=True)
class Scenario:
    title: str
    story: str
    code: str | None = None
    """The finding that must catch it."""
    file: str = ""
    change: Callable[[str], str] = str
    sealed_by: str | None = None


def _last_digit(text: str) -> str:
    return re.sub(
        r"(\d\.\d\d)(\d)", lambda match: f"{match[1]}{(int(match[2]) + 4) % 10}", text, count=1
    )


SCENARIOS = (
    Scenario("A clean study", "Nothing is touched."),
    Scenario(
        "A missing source",
        "The writer cites a source that was never retrieved, and seals the paper properly.",
        "source-unknown",
        "paper.md",
        lambda text: text.replace("[@", "[@never-retrieved; @", 1),
        "write",
    ),
    Scenario(
        "Data changed after the freeze",
        "One value in the data is edited, after the protocol was frozen and the experiment run.",
        "artifact-changed",
        "data/population.csv",
        _last_digit,
    ),
    Scenario(
        "An altered number",
        "The writer changes one digit of a result, and seals the paper properly.",
        "number-mismatch",
        "paper.md",
        _last_digit,
        "write",
    ),
)


@contextmanager
def staged(scenario: Scenario) -> Iterator[Study]:
    with tempfile.TemporaryDirectory(prefix="proctor-demo-") as folder:
        root = Path(folder).resolve() / "study"
        shutil.copytree(layout.packaged() / layout.EXAMPLE, root, copy_function=shutil.copyfile)
        if scenario.file:
            path = root / scenario.file
            path.write_bytes(scenario.change(path.read_text("utf-8")).encode())
        study = open_study(root, Hasher())
        if scenario.sealed_by:
            seal(study, scenario.sealed_by, Actor("demo", at_terminal=False), "the demo's edit")
            study = study.reread()
        yield study
