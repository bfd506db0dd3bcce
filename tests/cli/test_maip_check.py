import json
import resource

import pytest

from tests.cli.program import LimitedProgram, Program
from tests.support.round_files import CASES, load, receipt, signed, unsealed
from upheld.cli.call import MAX_INPUT_BYTES
from upheld.domain.maip.referee import check

CLEAN = (CASES / "valid-non-ascii.json").read_text("utf-8")


@pytest.fixture
def upheld(tmp_path):
    """The program, outside any repository."""
    return Program(tmp_path)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "round.json"


def test_a_file_saved_on_windows_gives_the_clean_file_s_ruling(upheld, file):
    file.write_text(CLEAN, "utf-8-sig", newline="\r\n")
    ruling = upheld.json("maip", "check", "round.json")
    assert ruling == {"file": "round.json"} | check(json.loads(CLEAN)).to_json()
    assert list(file.parent.iterdir()) == [file]


def test_a_person_sees_the_tally_and_each_violation_with_its_clause(upheld):
    done = upheld("maip", "check", CASES / "invalid-content-tampered.json")
    assert done.returncode == 1
    for words in ("S8_SUSPENDED", "Agreement", "§4.1", "changed after it was sealed", "BLOCKED"):
        assert words in done.stdout


def test_the_file_s_text_stays_text(upheld):
    document = load() | {"case_id": "\x1b[2J[bold]{x}\nPASS"}
    done = upheld("maip", "check", "-", input=json.dumps(document))
    assert "\\x1b[2J[bold]{x} PASS" in done.stdout
    assert "\x1b" not in done.stdout
    assert "\nPASS" not in done.stdout


def test_a_report_survives_an_ascii_terminal(upheld, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    done = upheld("maip", "check", CASES / "valid-non-ascii.json")
    assert (done.returncode, "No MUST is broken" in done.stdout) == (0, True)


def test_a_lone_receipt_is_checked(upheld):
    done = upheld("maip", "check", "-", input=json.dumps(receipt()))
    assert (done.returncode, "outside-agent says PASS" in done.stdout) == (0, True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(CLEAN.encode("utf-16"), "not UTF-8"), (b"[{}]", "no round file")],
    ids=["utf-16", "array"],
)
def test_a_file_error_is_json_too(upheld, file, content, cause):
    file.write_bytes(content)
    assert cause in upheld.json("maip", "check", file, "--fill", exit_code=2)["error"]
    assert file.read_bytes() == content


def test_a_huge_file_is_refused(upheld, file):
    with file.open("wb") as sparse:
        sparse.truncate(MAX_INPUT_BYTES + 1)
    assert "over the limit" in upheld.json("maip", "check", file, exit_code=2)["error"]


def test_fill_seals_in_place_and_names_the_seals_it_replaces(upheld, file):
    draft = unsealed(load())
    draft["messages"][0]["hash"] = "stale"
    file.write_text(json.dumps(draft))
    done = upheld("maip", "check", file, "--fill")
    assert (done.returncode, done.stdout.count("replaced its hash")) == (0, 1)
    assert json.loads(file.read_bytes()) == load()


def test_a_refused_fill_loses_nothing(upheld, file):
    document = signed()
    document["messages"][1]["payload"]["note"] = "added later"
    file.write_text(json.dumps(document))
    assert "Ed25519" in upheld.json("maip", "check", file, "--fill", exit_code=2)["error"]
    assert file.read_text() == json.dumps(document)


def test_a_fill_that_cannot_finish_writing_loses_nothing(upheld, file):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    file.write_text(draft := json.dumps(unsealed(load())))
    limited = LimitedProgram(upheld.folder, limit_file_size)
    error = limited.json("maip", "check", file, "--fill", exit_code=2)
    assert "Cannot write" in error["error"]
    assert (file.read_text(), list(file.parent.iterdir())) == (draft, [file])
