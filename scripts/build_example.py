"""Build the example study through proctor's real commands, doing whatever `status` says next.

Usage: python scripts/build_example.py FOLDER    (the folder must not exist)
"""

import json
import os
import pty
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parent
ROLES = ("retrieval", "planning", "execution", "verification", "synthesis", "reviewer")
NAME = "the build script"


def proctor(study: Path, config: Path, *argv: str) -> str:
    """Decisions are typed into a pseudo-terminal: a yes to each question, then a comment."""
    master, terminal = pty.openpty()
    questions = 2 if argv[:2] == ("decide", "scope") else 1
    os.write(master, b"y\n" * questions + b"Scripted: no person decided this.\n")
    paths = os.pathsep.join(filter(None, [str(SCRIPTS), os.environ.get("PYTHONPATH")]))
    environment = {**os.environ, "PROCTOR_CONFIG_DIR": str(config), "PYTHONPATH": paths}
    command = [sys.executable, "-m", "proctor", *argv]
    done = subprocess.run(
        command,
        cwd=study,
        env=environment,
        stdin=terminal if argv[0] == "decide" else subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    os.close(master)
    os.close(terminal)
    if done.returncode:
        sys.exit(
            f"proctor {shlex.join(argv)} exited {done.returncode}:\n{done.stdout}{done.stderr}"
        )
    return done.stdout


def build(target: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        study, config = Path(scratch, "study"), Path(scratch, "config")
        study.mkdir()
        config.mkdir()
        providers = {"script": {"argv": ["python3", "-B", "-m", "example_agent"]}}
        (config / "providers.yaml").write_text(json.dumps({"providers": providers}))
        (config / "assignment.yaml").write_text(
            json.dumps({"roles": {role: {"provider": "script"} for role in ROLES}})
        )
        said = proctor(
            study, config, "init", "--from", str(SCRIPTS / "example/study.yaml"), "--as", NAME
        )
        while (argv := shlex.split(said.splitlines()[-1])[1:]) != ["check"]:
            print("proctor", shlex.join(argv))
            if argv[0] == "revise":  # the script has no second draft, so show what failed
                argv = ["check"]
            said = proctor(study, config, *argv, *(["--as", NAME] if argv != ["check"] else []))
        shutil.copytree(study, target, ignore=shutil.ignore_patterns("logs", "cache"))


if __name__ == "__main__":
    build(Path(sys.argv[1]))
