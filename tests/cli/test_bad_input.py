import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest


def key_file():
    return Path(os.environ["UPHELD_HOME"]) / "keys" / "default.pem"


def ledger_file(upheld):
    return upheld.folder / ".git" / "upheld" / "ledger.sqlite"


def refusal(upheld, *args, **options):
    return upheld.json(*args, exit_code=2, **options)["error"]


def test_no_repository(upheld, tmp_path):
    done = upheld("init", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "repository" in done.stderr


def test_no_contract(upheld):
    (upheld.folder / "upheld.toml").unlink()
    assert "upheld init" in refusal(upheld, "verify")


def test_bad_usage_is_json_too(upheld):
    assert "--no-run" in refusal(upheld, "verify", "--norun")


def test_a_missing_key_is_reported_before_anything_runs(upheld):
    key_file().unlink()
    done = upheld("run", "tests")
    assert (done.returncode, done.stdout) == (2, "")
    assert "upheld init" in done.stderr


@pytest.mark.parametrize("command", ["verify", "init"])
@pytest.mark.parametrize("part", ["key", "ledger", "contract"])
def test_what_is_damaged_is_named_and_not_overwritten(upheld, part, command):
    files = {
        "key": key_file(),
        "ledger": ledger_file(upheld),
        "contract": upheld.folder / "upheld.toml",
    }
    files[part].write_bytes(b"rubbish " * 1000)
    assert files[part].name in refusal(upheld, command)
    assert files[part].read_bytes() == b"rubbish " * 1000


def test_a_ledger_from_a_newer_version(upheld):
    with closing(sqlite3.connect(ledger_file(upheld))) as ledger:
        ledger.execute("PRAGMA user_version = 99")
    before = ledger_file(upheld).read_bytes()
    assert "newer" in refusal(upheld, "verify")
    assert ledger_file(upheld).read_bytes() == before
