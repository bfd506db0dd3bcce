"""`upheld review` with stand-ins for the clients: what it reviews, whom it asks, and its log."""

import os
import pty
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.cli.program import PROGRAM, Program
from tests.engine.maip.panel import PASSPHRASE
from tests.engine.review.panel import REVIEWER
from tests.support import repository, write


@pytest.fixture
def upheld(tmp_path, monkeypatch):
    """A project with a change and no panel, on a PATH whose only clients are two stand-ins."""
    write(tmp_path / "log", {"script.json": "{}"})
    line = shlex.join([sys.executable, "-IS", str(REVIEWER), str(tmp_path / "log")])
    for name in ("claude", "codex"):
        write(tmp_path / "bin", {name: f"#!/bin/sh\nexec {line}\n"})
        (tmp_path / "bin" / name).chmod(0o755)
    for name in ("git", "tee", "rm"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    program = Program(repository(tmp_path / "repo", {"app.py": "total = 0\n"}))
    program.engine.identity(create=True)
    write(program.folder, {"app.py": "total = sum\n"})
    return program


def calls(upheld):
    return len(list((upheld.folder.parent / "log").glob("*.call")))


def git(upheld, *args):
    subprocess.run(["git", *args], cwd=upheld.folder, check=True, capture_output=True)


def test_with_nothing_uncommitted_the_branch_is_reviewed(upheld):
    git(upheld, "branch", "-M", "main")
    git(upheld, "checkout", "-b", "work")
    git(upheld, "commit", "-am", "Sum")
    said = upheld("review", "--dry-run").stdout
    assert "+total = sum" in said
    assert "--base main" in said
    write(upheld.folder, {"new.py": "size = 1\n"})
    assert "+total = sum" not in upheld("review", "--dry-run").stdout
    assert "+total = sum" in upheld("review", "--dry-run", "--base").stdout


def test_with_no_terminal_a_proposed_panel_is_only_printed(upheld):
    done = upheld("review", "Is it right?", "--max-calls", "20", "--run-tests", "--base")
    command = "upheld review 'Is it right?' --run-tests --base --max-calls=20 --with claude,codex"
    assert (done.returncode, calls(upheld)) == (2, 0)
    assert f"at most 20 calls: {command}" in " ".join(done.stderr.split())


@pytest.mark.slow
@pytest.mark.parametrize(("answer", "status"), [(b"y\n", 0), (b"\n", 2)])
def test_on_a_terminal_it_asks_before_it_spends(upheld, answer, status):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer)
    streams = {"stdin": terminal, "stderr": terminal, "stdout": subprocess.DEVNULL}
    with subprocess.Popen([*PROGRAM, "review"], cwd=upheld.folder, **streams) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # how Linux says that the terminal has closed
            while chunk := os.read(keyboard, 4096):
                shown += chunk
    os.close(keyboard)
    assert b"Go on? [y/N]" in shown
    assert (process.returncode, calls(upheld) > 0) == (status, status == 0)


@pytest.mark.slow
@pytest.mark.parametrize("redirection", ["> said.txt 2>&1", "2>&1 | tee said.log"])
def test_its_own_log_is_no_change(upheld, redirection):
    line = f"{shlex.join(PROGRAM)} review --with claude {redirection}"
    subprocess.run(line, shell=True, cwd=upheld.folder, capture_output=True, check=True)
    assert "PASS  4 PASS." in next(upheld.folder.glob("said.*")).read_text()


def test_rank_says_how_many_rows_it_left_out(upheld):
    rows = "agent,status\na,pass\na,timeout\nb,\nb,n/a\n"
    assert (
        "3 rows with no pass or failure: 2 of b" in upheld("rank", "--from", "-", input=rows).stderr
    )
    assert upheld.json("rank", "--from", "-", input=rows)["unscored"] == {"a": 1, "b": 2}


def test_one_model_is_one_agent_whatever_its_seat(upheld):
    case = upheld.json("review", "--with", "claude,codex:gpt-5")["case"]
    upheld.engine.human("judge", PASSPHRASE)
    upheld.engine.maip.adjudicate(case, "PASS", "Merge.", passphrase=PASSPHRASE)
    for by, name in {"both": "codex:gpt-5", "agent": "codex", "model": "gpt-5"}.items():
        ranking = upheld.json("rank", "--by", by)["ranking"]
        assert {each["agent"] for each in ranking} == {"claude-code", name}
