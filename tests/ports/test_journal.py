from concurrent.futures import ThreadPoolExecutor
from time import sleep

import pytest

from upheld.adapters.journal import FileJournal
from upheld.domain.errors import LedgerError
from upheld.fakes import FakeJournal


@pytest.fixture(params=["real", "fake"])
def journal(request, tmp_path):
    return FakeJournal() if request.param == "fake" else FileJournal(lambda: f"{tmp_path}/journal")


def write_in_turn(journal, *sessions):
    for session in sessions:
        journal.append(session, session.encode())
        sleep(0.02)  # a file's time moves in ticks


@pytest.mark.parametrize("session", ["", "../a", "a/b", "a-b", "é" * 500, "\udcff\n"])
def test_each_session_has_its_own_lines_in_order(journal, session):
    assert journal.read(session) == []
    journal.append(session, b"one")
    journal.append(session + "/", b"other")
    journal.append(session, b"two")
    assert journal.read(session) == [b"one", b"two"]


def test_parallel_writers_lose_nothing_while_it_is_condensed(journal):
    def write(number):
        journal.append("s", b"%d" % number)
        if lines := journal.read("s"):
            journal.condense("s", lines, b" ".join(lines))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(100)))
    assert sorted(map(int, b" ".join(journal.read("s")).split())) == list(range(100))


def test_only_the_lines_that_it_still_begins_with_are_condensed(journal):
    for line in (b"a", b"b", b"c"):
        journal.append("s", line)
    journal.condense("s", [b"a", b"b"], b"ab")
    journal.condense("s", [b"a"], b"late")
    assert journal.read("s") == [b"ab", b"c"]


def test_others_come_newest_first_and_the_oldest_are_forgotten(journal):
    assert list(journal.others("b")) == []
    journal.write_note(b"kept")
    write_in_turn(journal, "a", "b", "c", "a")
    assert list(journal.others("b")) == [[b"a", b"a"], [b"c"]]
    journal.forget(keep=1)
    assert list(journal.others("")) == [[b"a", b"a"]]
    assert journal.read_note() == b"kept"


def test_there_is_no_note_until_one_is_written(journal):
    assert journal.read_note() == b""


def test_half_a_line_on_disk_does_not_spoil_the_next(tmp_path):
    journal = FileJournal(lambda: str(tmp_path))
    journal.append("s", b"cut short")
    [file] = tmp_path.glob("*.jsonl")
    file.write_bytes(file.read_bytes()[:-6])
    journal.append("s", b"whole")
    assert journal.read("s") == [b"cut", b"whole"]


def test_a_folder_that_cannot_be_used_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(LedgerError, match="file/journal"):
        FileJournal(lambda: f"{tmp_path}/file/journal").append("s", b"line")
