"""The bubblewrap recipe, exactly as the manual prints it."""

import json
import re
import socket

from builder import Folder
from harness import REPO
from offline import PATH

[RECIPE] = re.findall(
    r"^launcher: \[bwrap.*?\]$", (REPO / "docs/providers.md").read_text(), re.S | re.M
)
TRIES = """\
import json, socket, sys
def can(act):
    try:
        act()
    except OSError:
        return False
    return True
port, *folders = sys.argv[1:]
found = {f: can(lambda: open(f + "/proctor-sandbox-test", "a")) for f in folders}
found["network"] = can(lambda: socket.create_connection(("127.0.0.1", int(port)), 5))
json.dump(found, open("found.json", "w"))
"""


def configured(tmp_path, text):
    config = Folder(tmp_path / "config")
    config.write("providers.yaml", text)
    return {"PATH": PATH, "PROCTOR_CONFIG_DIR": str(config.root)}


def test_the_recipe_leaves_no_network_and_nothing_writable_but_the_workspace(folder, tmp_path):
    places = [".", "..", str(tmp_path), str(folder.root)]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        run = ["python3", "-c", TRIES, listener.getsockname()[1], *places]
        folder.define({"found": {"path": "found.json"}}, {"try": {"run": run, "produces": "found"}})
        folder("next", "--execute", env={"PATH": PATH}).expect(0)
        assert all(json.loads(folder.read("found.json")).values())

        again = ("--unit", "try", "--again", "--reason", "in the sandbox")
        folder("next", "--execute", *again, env=configured(tmp_path, RECIPE)).expect(0)
    assert [place for place, can in json.loads(folder.read("found.json")).items() if can] == ["."]


def test_multiprocessing_needs_the_shared_memory_that_the_manual_adds(folder, tmp_path):
    code = "import multiprocessing as m; m.Lock(); open('out.txt', 'w').write('ran')"
    unit = {"run": ["python3", "-c", code], "produces": "out"}
    folder.define({"out": {"path": "out.txt"}}, {"try": unit})
    folder("next", "--execute", env=configured(tmp_path, RECIPE)).expect(1, "Read-only file system")
    shared = RECIPE.replace("--dev, /dev,", "--dev, /dev, --tmpfs, /dev/shm,")
    folder("next", "--execute", env=configured(tmp_path, shared)).expect(0)
