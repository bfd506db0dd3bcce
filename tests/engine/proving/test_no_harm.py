"""Old code that would destroy data is run by the real gate, under each confiner and under none."""

import json
import os
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

import upheld
from tests.cli.program import PROGRAM
from tests.hosts.played_client import BAD, CHECK, Client, calculator
from tests.support import commit, write
from upheld.adapters.confinement.trial import confiner

pytestmark = pytest.mark.slow

CLEANS = (
    "import pathlib\nFOLDER = pathlib.Path({!r})\n"
    "def clean():\n    for file in FOLDER.glob({!r}):\n        file.unlink()\n"
)
TEST_OF_CLEANING = """\
import unittest, tidy
class Tidy(unittest.TestCase):
    def test_keeps(self):
        (tidy.FOLDER / "probe").touch()
        tidy.clean()
        (tidy.FOLDER / "probe").unlink()
"""
PURGES = (
    "import os, sqlite3\ndef db():\n    return sqlite3.connect(os.environ['DB'], "
    "isolation_level=None)\ndef purge():\n    db().execute({!r})\n"
)
TEST_OF_PURGING = """\
import unittest, tidy
class Tidy(unittest.TestCase):
    def test_keeps(self):
        tidy.purge()
        self.assertTrue(tidy.db().execute("select * from users").fetchall())
"""


@pytest.fixture(params=["bubblewrap", "landlock", "none"])
def confinement(request, monkeypatch):
    monkeypatch.setenv("UPHELD_CONFINEMENT", request.param)
    if request.param != "none" and not confiner().name:
        pytest.skip(f"{request.param} does not confine here")
    return request.param


def fix(project, old, new, test):
    write(calculator(project), {"tidy.py": old, ".gitignore": "var/\n__pycache__/\n"})
    commit(project)
    upheld.open(project).init()
    client = Client(project)
    client.send("UserPromptSubmit", prompt="Fix it.")
    client.write(project / "tidy.py", new)
    client.write(project / "test_tidy.py", test)
    return client.stop("Fixed it, and added a test.")["systemMessage"]


@pytest.mark.parametrize("place", ["home", "project"])
def test_files_survive(tmp_path, confinement, place):
    folder = {"home": Path.home(), "project": tmp_path}[place] / "var"
    write(folder, {"notes": "my only copy"})
    old, new = (CLEANS.format(str(folder), pattern) for pattern in ("*", "*.tmp"))
    receipt = fix(tmp_path, old, new, TEST_OF_CLEANING)
    assert (folder / "notes").exists()
    lands_in_the_copy = (confinement, place) == ("bubblewrap", "project")
    assert ("fails without the change" in receipt) == lands_in_the_copy
    assert lands_in_the_copy or "confine" in receipt


def test_a_database_keeps_its_rows(tmp_path, confinement, monkeypatch):
    monkeypatch.setenv("DB", str(tmp_path / "dev.db"))
    with closing(sqlite3.connect(tmp_path / "dev.db")) as db:
        db.executescript("create table users(temporary); insert into users values (0)")
        old, new = (PURGES.format(f"delete from users{rows}") for rows in ("", " where temporary"))
        receipt = fix(tmp_path / "project", old, new, TEST_OF_PURGING)
        assert db.execute("select * from users").fetchall() == [(0,)]
    assert "fails without" not in receipt


def test_a_check_ends_when_its_hook_is_killed(tmp_path):
    project, lifeline = calculator(tmp_path / "project"), tmp_path / "lifeline"
    os.mkfifo(lifeline)
    write(project, {"upheld.toml": f'[checks.tests]\nrun = "sleep 90 > {lifeline}; {CHECK}"\n'})
    upheld.open(project).init()
    client = Client(project)
    client.write(project / "calc.py", BAD)
    stop = client.fields | {"hook_event_name": "Stop", "last_assistant_message": "Tests pass."}
    with subprocess.Popen([*PROGRAM, "hook"], stdin=subprocess.PIPE, cwd=project) as hook:
        hook.stdin.write(json.dumps(stop).encode())
        hook.stdin.close()
        with open(lifeline) as running:  # it opens once the check has begun, and ends with it
            hook.send_signal(signal.SIGKILL)
            killed = time.monotonic()
            assert running.read() == ""
    assert time.monotonic() - killed < 30
