import os
import sys
from pathlib import Path

import pytest
from builder import Folder, Key, Study
from harness import PACKAGED, UNFORKED
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="Every fault point, seed and series.")


def pytest_configure(config):
    if config.getoption("thorough"):
        UNFORKED.clear()


@pytest.fixture
def thorough(request):
    return request.config.getoption("thorough")


@pytest.fixture(autouse=True, scope="session")
def isolated(tmp_path_factory):
    """No test sees the user's config, git settings or terminal preferences."""
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text("[user]\nname = Tester\nemail = tester@example.org\n")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if (
                name.startswith(("GIT_", "PROCTOR_", "XDG_"))
                or "COLOR" in name
                or name in ("COLUMNS", "GITHUB_ACTIONS", "PYTHONDONTWRITEBYTECODE")
            ):
                patch.delenv(name)
        patch.setenv("GIT_CONFIG_GLOBAL", str(home / ".gitconfig"))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("PROCTOR_CONFIG_DIR", str(home / "config"))
        patch.setenv("TMPDIR", str(tmp_path_factory.mktemp("temporary")))
        patch.setattr("tempfile.tempdir", None)
        patch.setenv("TERM", "xterm")
        path = (_tripwires(home), Path(sys.executable).parent, os.environ["PATH"])
        patch.setenv("PATH", os.pathsep.join(map(str, path)))
        yield
    assert not (home / "tripped").exists(), "a test tried to start an agent CLI from PATH"


def _tripwires(home):
    """These stand before any real agent CLI on PATH."""
    programs = Folder(home / "tripwires")
    for provider in PACKAGED.values():
        programs.write(provider["argv"][0], f"#!/bin/sh\n: > '{home}/tripped'\nexit 1\n").chmod(
            0o755
        )
    return programs.root


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "study")


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path / "study").create()


@pytest.fixture
def released(study):
    return study.through("release")


@pytest.fixture
def ada(tmp_path_factory):
    return Key(tmp_path_factory.mktemp("keys"), "Ada")


@pytest.fixture
def bob(tmp_path_factory):
    return Key(tmp_path_factory.mktemp("keys"), "Bob", "ecdsa")


@pytest.fixture
def model():
    from model_server import ModelServer  # of the opt-in group

    server = ModelServer()
    yield server
    server.stop()


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its threads spin, and starve the other workers
    return min(os.cpu_count() + 1, 8)  # tests also wait
