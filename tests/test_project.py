"""The docs and the packaging, held against the code."""

import ast
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import zipfile

from builder import Folder
from harness import REPO

README = (REPO / "README.md").read_text()


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.S)


def test_generated_files_are_fresh():
    for name, text in runpy.run_path(str(REPO / "scripts/generate.py"))["generated"]().items():
        assert (REPO / name).read_text() == text, "run scripts/generate.py"


def test_every_finding_code_is_documented():
    documented = set(re.findall(r"`([a-z-]+)`", (REPO / "docs/verdicts.md").read_text()))
    used = set()
    for path in (REPO / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            name = getattr(getattr(node, "func", None), "id", None) or getattr(
                getattr(node, "func", None), "attr", None
            )
            if name in ("Finding", "say", "problem", "Unreadable") or isinstance(node, ast.Yield):
                parts = node.args if name else getattr(node.value, "elts", [])
                used |= {
                    p.value
                    for p in parts
                    if isinstance(p, ast.Constant)
                    and re.fullmatch(r"[a-z]+(-[a-z]+)+", str(p.value))
                }
    assert len(used) > 40
    assert used <= documented


def test_the_readmes_commands_work(tmp_path):
    setup, tests = (block.strip() for block in blocks(README, "sh")[:2])
    assert tests in (REPO / ".ci/run").read_text().splitlines()
    shutil.copytree(REPO / "examples", tmp_path / "examples")
    for command in setup.split("pip install -q . && ")[1].split(" && "):
        subprocess.run(shlex.split(command), cwd=tmp_path, check=True, capture_output=True)
    example = Folder(tmp_path / "examples/paper")
    typed = [
        line
        for block in blocks(README, "console")
        for line in block.splitlines()
        if line.startswith("$ ")
    ]
    for line in typed:
        example(*shlex.split(line)[2:]).expect(0)
    assert typed


def test_the_examples_results_are_what_its_experiment_writes(tmp_path):
    copy = Folder(shutil.copytree(REPO / "examples/paper", tmp_path / "paper"))
    before = copy.files()
    (copy / "results/errors.csv").unlink()
    subprocess.run([sys.executable, copy / "experiment.py"], check=True)
    assert copy.files() == before


def test_the_workflow_in_the_manual_loads(folder):
    texts = blocks((REPO / "docs/workflows.md").read_text(), "yaml")
    for name, text in zip(("study.yaml", "graph.yaml", "gates.yaml"), texts, strict=True):
        folder.write(name, text)
    folder("check", "--static").expect(0)
    folder("init").expect(0)


def test_links_in_the_docs_lead_somewhere():
    for page in (REPO / "README.md", *(REPO / "docs").glob("*.md")):
        for file, anchor in re.findall(r"\]\(([^)#:]+)#?([^)]*)\)", page.read_text()):
            target = (page.parent / file).read_text(errors="replace")
            headings = {
                heading.lower().replace(" ", "-") for heading in re.findall(r"(?m)^#+ (.*)", target)
            }
            assert not anchor or anchor in headings, (page.name, file, anchor)


def test_the_wheel_works_outside_the_checkout(folder, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "-o", tmp_path, REPO],
        check=True,
        capture_output=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    (tmp_path / "site/proctor/data/roles/reviewer.md").write_text("From the wheel.")
    folder.write("study.yaml", "question: Q\nresponsible: Ada\n")
    folder("init", installed=True, env={"PYTHONPATH": str(tmp_path / "site")}).expect(0)
    assert folder.read("roles/reviewer.md") == "From the wheel."
    assert folder.read("graph.yaml") == (REPO / "workflows/lean/graph.yaml").read_text()
