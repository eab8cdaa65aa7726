"""What was stored with format 1 must open in every release, and nothing stored may crash it.

`frozen/format-1.zip` is never made again. It is a signed bundle of a small study that holds every
type of event, made by scripts with a throwaway key, whose public half is beside it.
"""

import shutil
import subprocess
import sys

from builder import Folder
from harness import REPO

FROZEN = REPO / "tests/frozen"
TRUSTING = ("--signers", FROZEN / "format-1.signers", "--format", "json")


def test_the_bundle_and_the_study_of_format_1(folder, tmp_path):
    verified = folder("bundle", "verify", FROZEN / "format-1.zip", *TRUSTING).expect(0).json
    assert [gate["state"] for gate in verified["gates"]] == ["caveat"] * 3
    assert verified["gates"][-1]["signed_by"] == ["test"]
    assert (verified["search"]["best"], verified["ceiling"]["level"]) == ("real", "validated")
    shutil.unpack_archive(FROZEN / "format-1.zip", tmp_path / "bag")
    study = Folder(tmp_path / "bag/data/study")
    assert study("check", "--format", "json").expect(0).json["gates"] == verified["gates"]
    assert study("check", *TRUSTING).expect(0).json["gates"][0]["signed_by"] == ["test@example.org"]
    events = study("log", "--format", "json").json["events"]
    assert len({event["type"] for event in events}) == 17
    study("amend", "--reopen", "claims", "--reason", "r", answers="y\n").expect(2, "not blocked")
    study("reproduce", "experiment").expect(0)


def test_a_short_fuzz():
    """Manuscripts have a property test of their own."""
    done = subprocess.run(
        [
            sys.executable,
            REPO / "tests/fuzz.py",
            "2",
            "12",
            "events",
            "bundles",
            "criteria",
            "formulas",
            "files",
            "commands",
        ],
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
