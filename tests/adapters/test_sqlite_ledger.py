"""What only a ledger on disk can meet: processes, copies, damage and other versions."""

import os
import re
import shutil
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support import FIXTURES, ROOT
from tests.support.pinning import OURS, THEIRS, audit_of
from upheld.adapters.sqlite import database, rows
from upheld.adapters.sqlite.ledger import CHAIN, GREATEST_ORDER, SqliteLedger
from upheld.domain.errors import LedgerError

PRELUDE = """
import os, sys
from tests.support.pinning import OURS
from upheld.adapters.sqlite.ledger import CHAIN, GREATEST_ORDER, SqliteLedger
ledger = SqliteLedger(lambda: sys.argv[1])
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "odd ?#% folder" / "ledger.db"


@pytest.fixture
def ledger(path):
    return at(path)


def at(path):
    return SqliteLedger(lambda: str(path))


def sql(path, statement, *parameters):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement, parameters).fetchall()


def start(path, script):
    command = [sys.executable, "-uc", PRELUDE + script, path]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, cwd=ROOT, stdin=pipe, stdout=pipe, text=True)


def test_nothing_is_created_before_the_first_write(ledger, path):
    SqliteLedger(lambda: pytest.fail("located too early"))
    assert audit_of(ledger).pins == ledger.merge([]) == 0
    assert ledger.recall("name") is None
    ledger.forget("", 0)
    assert not path.parent.exists()
    OURS.append(ledger)
    assert sql(path, "SELECT * FROM pragma_user_version, pragma_journal_mode") == [(1, "wal")]


def test_processes_race_to_create_it_and_kills_lose_no_acknowledged_pin(ledger, path):
    script = """
print("ready"); sys.stdin.readline()
for _ in range({}):
    print(OURS.append(ledger).id)
    ledger.revise("tally", lambda old: (old or b"") + b".")
"""
    victims = [start(path, script.format(10**6)) for _ in range(2)]
    survivors = [start(path, script.format(8)) for _ in range(4)]
    workers = victims + survivors
    for worker in workers:
        worker.stdout.readline()
    for worker in workers:
        print(file=worker.stdin, flush=True)
    acknowledged = []
    for victim in victims:
        acknowledged += [victim.stdout.readline().strip() for _ in range(3)]
        victim.kill()
    for worker in workers:
        with worker:
            acknowledged += worker.stdout.read().split()

    pins = list(ledger.find())
    assert [worker.returncode for worker in survivors] == [0] * 4
    assert set(acknowledged) <= {pin.id for pin in pins}
    assert [pin.order for pin in pins] == list(range(len(pins), 0, -1))
    assert len(ledger.recall("tally")) >= len(acknowledged) - len(victims)
    assert audit_of(ledger).ok


def test_a_writer_continues_across_processes_and_symbolic_links(ledger, path, tmp_path):
    first = OURS.append(ledger)
    (tmp_path / "link").symlink_to(path)
    assert OURS.append(at(tmp_path / "link")).prev == first.id


def test_a_copy_starts_new_writers_and_merges_back_without_a_fork(ledger, path, tmp_path):
    OURS.append(ledger), THEIRS.append(ledger)
    copy = at(shutil.copytree(path.parent, tmp_path / "copy") / path.name)
    assert [OURS.append(copy).seq, THEIRS.append(copy).seq, OURS.append(copy).seq] == [1, 1, 2]
    assert OURS.append(ledger).seq == 2
    assert ledger.merge(copy.find()) == 3
    assert audit_of(ledger).ok


@pytest.mark.parametrize("whole_folder", [False, True])
def test_a_restored_ledger_starts_a_new_writer(ledger, path, tmp_path, whole_folder):
    OURS.append(ledger)
    backup = shutil.copytree(path.parent, tmp_path / "backup")
    lost = [OURS.append(ledger) for _ in range(10)]
    if whole_folder:
        shutil.copytree(backup, path.parent, dirs_exist_ok=True)
    else:
        shutil.copy2(backup / path.name, path)
    assert OURS.append(ledger).seq == 1
    ledger.merge(lost)
    assert audit_of(ledger).ok


def test_a_cut_tail_stays_missing_after_more_appends(ledger, path):
    _, cut = OURS.append(ledger), OURS.append(ledger)
    sql(path, "DELETE FROM pins WHERE seq = 2")
    before = audit_of(ledger).problems
    assert OURS.append(ledger).order == 3
    assert audit_of(ledger).problems == before
    assert [(problem.kind, problem.pin) for problem in before] == [("missing", cut.id)]


@pytest.mark.parametrize(
    "change",
    [
        "payload = '{'",
        "payload = x'ff00'",
        "payload = CAST(x'ff' AS TEXT)",
        "payload = printf('%.*c', 100000, '[')",
        """payload = '{"subject":"hidden","subject":"s"}'""",
        "seq = 'two'",
        "\"order\" = 'last'",
        '"order" = 9223372036854775807',
        "key = x'00'",
        "prev = x'00'",
        "id = x'00'",
    ],
)
def test_a_garbled_row_is_one_altered_pin(ledger, path, change):
    for _ in range(3):
        OURS.append(ledger, {"subject": "s"})
    sql(path, f"UPDATE pins SET {change} WHERE seq = 2")
    assert OURS.append(ledger).order == 4
    assert [(problem.kind, problem.seq) for problem in audit_of(ledger).problems] == [
        ("altered", 2)
    ]
    assert sum(pin.is_intact() for pin in ledger.find(where=("subject", "s"))) == 2


def foreign(path):
    path.unlink()
    sql(path, "CREATE TABLE recipes (name)")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_text("my notes\n" * 50), "damaged"),
        (lambda path: path.write_text("x"), "damaged"),
        (lambda path: os.truncate(path, 5000), "damaged"),
        (lambda path: sql(path, "PRAGMA user_version = 2"), "newer Upheld"),
        (foreign, "another program's"),
    ],
)
def test_an_unusable_file_is_refused_and_left_alone(ledger, path, spoil, cause):
    OURS.append(ledger)
    spoil(path)
    before = path.read_bytes(), sorted(path.parent.iterdir())
    for use in (audit_of, OURS.append, lambda ledger: ledger.revise("name", lambda _: b"")):
        with pytest.raises(LedgerError, match=f"{re.escape(str(path))} .*{cause}"):
            use(at(path))
    assert (path.read_bytes(), sorted(path.parent.iterdir())) == before


def test_a_path_that_cannot_be_a_file_is_refused(tmp_path):
    (tmp_path / "file").touch()
    for path in (tmp_path, tmp_path / "file" / "ledger.db"):
        with pytest.raises(LedgerError, match="Check the path"):
            OURS.append(at(path))


def test_a_locked_ledger_can_be_read_but_not_written(ledger, path, monkeypatch):
    pin = OURS.append(ledger)
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.01)
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(LedgerError, match="locked by another process"):
            OURS.append(ledger)
        assert list(ledger.find()) == [pin]


@pytest.mark.parametrize(
    ("limit", "cause"), [("max_page_count", "full"), ("query_only", "read-only")]
)
def test_a_refused_write_loses_nothing(ledger, monkeypatch, limit, cause):
    """SQLite's own limits stand in for a full or read-only disk."""
    pin, connect = OURS.append(ledger), sqlite3.connect

    def limited(*args, **options):
        connection = connect(*args, **options)
        connection.execute(f"PRAGMA {limit} = 1")
        return connection

    monkeypatch.setattr(sqlite3, "connect", limited)
    with pytest.raises(LedgerError, match=cause):
        OURS.append(ledger, {"text": "x" * 100_000})
    assert list(ledger.find()) == [pin]


@pytest.mark.parametrize("field", [*rows.INDEXED_FIELDS, "added_later"])
def test_a_search_by_field_uses_an_index_and_sorts_only_ties(ledger, path, monkeypatch, field):
    OURS.append(ledger)
    monkeypatch.setattr(rows, "INDEXED_FIELDS", (*rows.INDEXED_FIELDS, "added_later"))
    OURS.append(at(path))  # as a later release would open it
    assert f"INDEX pins_by_path_and_{field} " in plan_of(path, "/note", field)
    assert "B-TREE FOR ORDER BY" not in plan_of(path, "/note", field)


def test_a_cases_pins_of_every_kind_are_found_by_index(ledger, path):
    OURS.append(ledger)
    assert "INDEX pins_by_path_and_case " in plan_of(path, None, "case")


@pytest.mark.parametrize("field", rows.INDEXED_FIELDS)
def test_the_indexes_of_a_released_ledger_still_serve(path, field):
    path.parent.mkdir(exist_ok=True)
    shutil.copy(FIXTURES / "format-1" / "ledger.sqlite", path)
    OURS.append(at(path))
    assert f"INDEX pins_by_path_and_{field} " in plan_of(path, "/note", field)


@pytest.mark.parametrize("is_released", [False, True])
def test_an_append_and_a_chain_pass_over_nobody_elses_pins(path, is_released):
    if is_released:
        path.parent.mkdir(exist_ok=True)
        shutil.copy(FIXTURES / "format-1" / "ledger.sqlite", path)
    OURS.append(at(path))
    for index, query, *parameters in [("key", GREATEST_ORDER, "k"), ("writer", CHAIN, "k", "w", 0)]:
        [(*_, search), *_] = sql(path, f"EXPLAIN QUERY PLAN {query}", *parameters)
        assert f"INDEX pins_by_{index} (" in search


def plan_of(path, kind, field):
    query, parameters = rows.search(kind, (field, "text"))
    return " ".join(step[-1] for step in sql(path, f"EXPLAIN QUERY PLAN {query}", *parameters))


def test_private_values_stay_out_of_the_ledgers_file(ledger, path):
    ledger.revise("salt", lambda _: b"a secret salt")
    OURS.append(ledger)
    with ledger.lock("name", 0):
        neighbours = [file for file in path.parent.rglob("*") if file.is_file() and file != path]
        assert {stat.S_IMODE(file.stat().st_mode) for file in neighbours} == {0o600}
    assert all(str(file).startswith(str(path)) for file in neighbours)
    assert b"a secret salt" not in path.read_bytes()


def test_a_holders_death_releases_its_locks_and_their_files_are_swept(ledger, path):
    script = """
held = [ledger.lock(str(name), 0) for name in range(100)]
print(all([lock.__enter__() for lock in held])); sys.stdin.read()
"""
    with start(path, script) as holder:
        assert holder.stdout.readline() == "True\n"
        with ledger.lock("7", 0) as had:
            assert not had
        holder.kill()
    with ledger.lock("7", 5) as had:
        assert had
    assert os.listdir(f"{path}.locks") == []
