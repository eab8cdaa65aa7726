"""A scripted provider. It runs the Python in SCRIPTS/<unit or gate>.py, and keeps its prompt."""

import json
import os
import sys
from pathlib import Path

scripts = Path(sys.argv[1])
name = next(filter(None, (os.environ.get(f"PROCTOR_{kind}") for kind in ("UNIT", "GATE", "TRIAL"))))
prompt = sys.stdin.read()
(scripts / f"{name}.prompt").write_text(prompt)
with (scripts / "calls").open("a") as calls:
    calls.write(f"{name}\n")


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def reply(outcome, **more):
    print(json.dumps({"outcome": outcome, **more}))


script = scripts / f"{name}.py"
exec(compile(script.read_text(), str(script), "exec"))
