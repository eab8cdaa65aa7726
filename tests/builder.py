"""Builds a valid study, which each test then bends in one way."""

import hashlib
import json
import subprocess
import sys
import time
from pathlib import Path

from harness import Process, run

GRAPH = """\
format: 1
artifacts:
  plan: {path: plan.yaml, schema: schemas/recipe.json}
  code: {path: code/}
  results: {path: results/rows.csv, rows: schemas/line.json}
  paper: {path: paper.md}
units:
  plan: {needs: [study], produces: [plan]}
  implement: {role: execution, needs: [plan], after: [protocol], produces: [code]}
  experiment: {run: [python3, code/run.py], needs: [plan, code], produces: [results]}
  write: {role: synthesis, needs: [plan, results], produces: [paper]}
"""
GATES = """\
format: 1
gates:
  protocol:
    kind: human
    inputs: [plan]
    freezes: [plan]
    questions: [The seeds are fixed]
    revise: {budget: 2, to: {default: plan}}
  claims:
    kind: challenge
    after: [protocol]
    inputs: [paper, results]
    checks:
      - assert: {artifact: results, min_items: 3}
    separation: {required: context, preferred: provider}
    revise: {budget: 2, to: {default: write, code_defect: implement}}
  release:
    kind: release
    after: [claims]
    inputs: [paper]
    questions: [I stand behind it]
    revise: {budget: 2, to: {default: write, narrow: plan}}
"""
RECIPE = {
    "type": "object",
    "required": ["seeds"],
    "properties": {
        "seeds": {"type": "array", "items": {"type": "integer"}},
        "alpha": {"type": "number", "minimum": 0, "maximum": 1},
        "fixed_at": {"type": "string", "format": "date-time"},
    },
}
LINE = {
    "type": "object",
    "required": ["seed", "score"],
    "properties": {"seed": {"type": "integer"}, "score": {"type": ["number", "null"]}},
}
CODE = """\
import re
seeds = re.findall(r"\\d+", open("plan.yaml").readline())
with open("results/rows.csv", "w") as rows:
    rows.write("seed,score\\n" + "".join(f"{seed},{int(seed) / 4}\\n" for seed in seeds))
"""
STEPS = {
    "plan": ("seal", "plan"),
    "protocol": ("decide", "protocol", "--as", "Ada"),
    "implement": ("next", "--execute"),
    "experiment": ("next", "--execute"),
    "write": ("next", "--execute"),
    "claims": ("challenge", "claims"),
    "release": ("decide", "release", "--as", "Ada"),
}
_TAKEN = {}
YES = "y\n\n"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


class Folder:
    def __init__(self, root):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)

    def __call__(self, *argv, **options):
        return run(self.root, *argv, **options)

    def start(self, *argv, **options):
        return Process(self.root, argv, **options)

    def __truediv__(self, name):
        return self.root / name

    def check(self, *argv):
        return self("check", "--format", "json", *argv)

    def next(self):
        return self("status", "--format", "json").expect(0).json["next"]["command"]

    def write(self, name, content):
        path = self / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=1)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name):
        return (self / name).read_text()

    def edit(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new))

    def files(self, state=False):
        paths = (p for p in self.root.rglob("*") if p.is_file() and ".git" not in p.parts)
        return {
            str(p.relative_to(self.root)): p.read_bytes()
            for p in paths
            if state or ".proctor" not in p.parts
        }

    def events(self):
        return sorted((self / ".proctor/ledger").glob("*.json"))

    def last_event(self):
        return json.loads(self.events()[-1].read_bytes())

    def forge(self, **fields):
        """Append an event by hand, chained as proctor would chain it."""
        head = self.events()[-1].name
        data = json.dumps({"format": 1, "parents": [head[9:73]], "by": "Ada", **fields}).encode()
        digest = hashlib.sha256(data).hexdigest()
        self.write(f".proctor/ledger/{int(head[:8]) + 1:08d}-{digest}.json", data)
        return digest

    def git(self, *argv):
        done = subprocess.run(
            ["git", *map(str, argv)], cwd=self.root, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def commit(self):
        if not any((folder / ".git").exists() for folder in (self.root, self.root.parent)):
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "work")
        return self

    def clone(self, target, *options):
        self.git("clone", "-q", *options, self.root.as_uri(), target)
        return Folder(target)

    def define(self, artifacts, units, gates=None):
        """Start a study from a workflow of one's own. By default, one auto gate reads it all."""
        self.write("graph.yaml", {"artifacts": artifacts, "units": units})
        self.write(
            "gates.yaml", {"gates": gates or {"all": {"kind": "auto", "inputs": list(artifacts)}}}
        )
        self.write("study.yaml", "question: Does it hold?\nresponsible: Ada\n")
        return self("init")

    def holding(self, artifact, **gate):
        """A study of one by-hand artifact, `data`."""
        gates = {"all": {"kind": "auto", "inputs": ["data"], **gate}}
        self.define({"data": artifact}, {"collect": {"produces": ["data"]}}, gates).expect(0)
        return self


class Study(Folder):
    def __init__(self, root):
        super().__init__(root)
        self.scripts = Folder(self.root.parent / "scripts")

    def staff(self, reviewer=("two", "m2"), worker=("one", "m1")):
        argv = [
            sys.executable,
            "-IS",
            str(Path(__file__).with_name("agent.py")),
            str(self.scripts.root),
            "{model}",
        ]
        self.write("providers.yaml", {"providers": {"one": {"argv": argv}, "two": {"argv": argv}}})
        roles = {"planning": worker, "execution": worker, "synthesis": worker, "reviewer": reviewer}
        self.write(
            "assignment.yaml",
            {"roles": {r: {"provider": p, "model": m} for r, (p, m) in roles.items()}},
        )

    def script(self, name, code):
        self.scripts.write(f"{name}.py", code)

    def prompt(self, name):
        return self.scripts.read(f"{name}.prompt")

    def calls(self):
        return self.scripts.read("calls").split() if (self.scripts / "calls").exists() else []

    def create(self, graph=GRAPH, gates=GATES):
        self.write("graph.yaml", graph)
        self.write("gates.yaml", gates)
        self.write("schemas/recipe.json", RECIPE)
        self.write("schemas/line.json", LINE)
        self.write("study.yaml", "question: Does it hold?\nresponsible: Ada\n")
        self.staff()
        self.script("implement", f"write('code/run.py', {CODE!r})")
        self.script("write", "write('paper.md', '# Findings\\nThe score rose.\\n')")
        self.script("claims", "reply('pass')")
        self._step("init", "--from", "study.yaml")
        self.write("plan.yaml", "seeds: [1, 2, 3]\n")
        self.done = 0
        return self

    def through(self, last):
        for name in list(STEPS)[self.done : list(STEPS).index(last) + 1]:
            self._step(*STEPS[name])
            self.done += 1
        return self

    def _step(self, *argv):
        """A step that was taken from these very files before is copied, to save its time."""
        top = self.root.parent
        files = {
            p: p.read_bytes() for p in sorted(top.rglob("*")) if p.is_file() and not p.is_symlink()
        }
        key = (
            argv,
            *((p.relative_to(top), data.replace(bytes(top), b"")) for p, data in files.items()),
        )
        plain = (
            type(self) is Study
            and all(p.is_dir() or p in files for p in top.rglob("*"))
            and not any(top.rglob(".git"))
        )
        if plain and key in _TAKEN:
            for name, data in _TAKEN[key].items():
                Folder(top).write(name, data)
            return
        self(*argv, answers=YES if argv[0] == "decide" else None).expect(0)
        after = {p: p.read_bytes() for p in top.rglob("*") if plain and p.is_file()}
        if plain and files.keys() <= after.keys():
            _TAKEN[key] = {
                p.relative_to(top): data for p, data in after.items() if files.get(p) != data
            }

    def amend(self, *options):
        return self("amend", "--reason", "for the test", "--as", "Ada", *options, answers="y\n")

    def rewrite(self, text):
        self.script("write", f"write('paper.md', {text!r})")
        return self("next", "--execute")


class Key:
    """A person's SSH key."""

    def __init__(self, folder, name, kind="ed25519"):
        self.name, self.path = name, Path(folder) / f"{name}.key"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        argv = ["ssh-keygen", "-q", "-t", kind, "-N", "", "-C", name, "-f", self.path]
        subprocess.run(argv, check=True)
        self.public = Path(f"{self.path}.pub").read_text().strip()
        self.signers = self.path.with_suffix(".signers")
        self.signers.write_text(f"{name}@example.org {self.public}\n")

    def verifies(self, namespace, signature, message):
        """What ssh-keygen itself says."""
        file = self.path.with_suffix(".sig")
        file.write_text(signature)
        argv = ["-f", self.signers, "-I", f"{self.name}@example.org", "-n", namespace, "-s", file]
        done = subprocess.run(
            ["ssh-keygen", "-Y", "verify", *argv], input=message, capture_output=True
        )
        return done.returncode == 0
