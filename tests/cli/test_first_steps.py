"""What a newcomer sees: the help, `init` and `doctor`."""

import os
import re

import pytest

from tests.cli.conftest import CONTRACT
from tests.cli.program import Program
from tests.support import repository, write
from upheld.domain.errors import WorkspaceError
from upheld.engine import doctor


def test_help_puts_the_everyday_commands_first(upheld):
    headings = re.findall(r"(?m)^(\w.*):\n  (\S+)", upheld("--help").stdout)
    assert headings[1:3] == [("Every day", "status"), ("Set up", "demo")]


@pytest.mark.parametrize(
    ("options", "settings"),
    [((), None), (("--hooks",), ".claude"), (("--hooks", "codex"), ".codex")],
)
def test_init_says_what_comes_next_and_can_install_the_hooks(tmp_path, options, settings):
    program = Program(repository(tmp_path / "repo", {"upheld.toml": CONTRACT}))
    last_step = program("init", *options).stdout.splitlines()[-1]
    assert ("Start your agent" if settings else "upheld hooks install") in last_step
    assert {path.name for path in program.folder.glob(".c*")} == ({settings} - {None})


def test_everyday_output_has_no_word_of_the_protocols(upheld):
    lines = ["init", "run", "verify", "status", "log", "audit", "doctor", "report", "rank", "-h"]
    said = "".join(done.stdout + done.stderr for done in map(upheld, lines))
    assert re.findall(r"(?i)\bpins?\b|\bE[1-4]\b|§", said) == []


def test_doctor_shows_what_each_store_takes(upheld):
    upheld("run")
    [disk] = (each for each in upheld.json("doctor")["findings"] if each["name"] == "disk")
    assert re.match(r"ledger \d+ KiB, private store \d+ KiB, trees \d+ KiB", disk["message"])


def test_doctor_says_so_when_it_checks_only_the_newest_records(upheld, monkeypatch):
    monkeypatch.setattr(doctor, "_MOST_AUDITED", 2)
    upheld("run"), upheld("run")
    [ledger] = (each for each in upheld.engine.doctor() if each.name == "ledger")
    assert (ledger.ok, ledger.message.startswith("The newest 2 records")) == (True, True)


def test_an_unreadable_file_is_named_with_its_cure(upheld, monkeypatch):
    write(upheld.folder, {"dump.bin": "data"})
    access = os.access  # root may read any file, whatever its mode
    monkeypatch.setattr(os, "access", lambda p, m: not str(p).endswith("dump.bin") and access(p, m))
    with pytest.raises(WorkspaceError, match=r"may not read 'dump\.bin'.*\.gitignore"):
        upheld.engine.verify()


CI = "on: push\njobs:\n  test:\n    steps:\n      - run: uv run pytest\n"


@pytest.mark.parametrize("has_pytest", [True, False])
def test_a_command_that_starts_only_in_ci_gives_way_or_is_warned_of(tmp_path, has_pytest):
    files = {".github/workflows/ci.yml": CI, "pytest.ini": "", "tests/test_a.py": ""}
    program = Program(repository(tmp_path / "repo", files | {".gitignore": ".venv"}))
    write(
        program.folder, {".venv/pyvenv.cfg": "", ".venv/bin/python": f"exit {int(not has_pytest)}"}
    )
    (program.folder / ".venv/bin/python").chmod(0o755)
    said = program("init", env=os.environ | {"PATH": "/usr/bin:/bin"}).stdout
    assert (".venv/bin/python -m pytest" in said, "cannot start yet" in said) == (
        has_pytest,
        not has_pytest,
    ), said


def test_a_missing_tool_is_no_problem_if_its_check_is_not_required(upheld):
    lint = '[checks.lint]\nrun = "python3 -m absent_linter"\n[contract]\nrequire = ["tests"]\n'
    write(upheld.folder, {"upheld.toml": CONTRACT + lint})
    upheld("accept")
    done = upheld("doctor")
    assert re.search(r"note +check lint .* no module absent_linter", done.stdout)
    assert done.returncode == 0
