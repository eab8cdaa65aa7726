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
from collections.abc import Callable
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parent
ROLES = ("retrieval", "planning", "execution", "verification", "synthesis", "reviewer")
NAME = "the build script"


def proctor(study: Path, argv: list[str], answers: str | None, variables: dict[str, str]) -> str:
    """Answers are typed into a pseudo-terminal."""
    master, terminal = pty.openpty()
    os.write(master, (answers or "").encode())
    done = subprocess.run(
        [sys.executable, "-m", "proctor", *argv],
        cwd=study,
        env=os.environ | variables,
        stdin=terminal if answers else subprocess.DEVNULL,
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


def build(target: Path, call: Callable[..., str] = proctor) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        study, config = Path(scratch, "study"), Path(scratch, "config")
        study.mkdir()
        config.mkdir()
        providers = {"script": {"argv": ["python3", "-B", "-m", "example_agent"]}}
        (config / "providers.yaml").write_text(json.dumps({"providers": providers}))
        (config / "assignment.yaml").write_text(
            json.dumps({"roles": {role: {"provider": "script"} for role in ROLES}})
        )
        paths = os.pathsep.join(filter(None, [str(SCRIPTS), os.environ.get("PYTHONPATH")]))
        variables = {"PROCTOR_CONFIG_DIR": str(config), "PYTHONPATH": paths}
        argv = ["init", "--from", str(SCRIPTS / "example/study.yaml")]
        while argv != ["check"]:
            print("proctor", shlex.join(argv))
            if argv[0] == "revise":  # the script has no second draft, so show what failed
                sys.exit(call(study, ["check"], None, variables))
            yes = "y\n" * (2 if argv[:2] == ["decide", "scope"] else 1)
            answers = f"{yes}Scripted: no person decided this.\n" if argv[0] == "decide" else None
            said = call(study, [*argv, "--as", NAME], answers, variables)
            argv = shlex.split(said.splitlines()[-1])[1:]
        shutil.copytree(study, target, ignore=shutil.ignore_patterns("logs", "cache"))


if __name__ == "__main__":
    build(Path(sys.argv[1]))
