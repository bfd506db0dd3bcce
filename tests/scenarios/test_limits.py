"""docs/reference/limits.md, tried on the real program with its memory and processor time capped."""

import json
import os
import resource
import sys

import pytest

from tests.cli.program import LimitedProgram
from tests.domain.change.edits import change_of, kinds
from tests.fuzz.project_targets import OneFile
from tests.fuzz.store_targets import RECEIPT, RUN, journal_seeds
from tests.fuzz.targets import TARGETS
from tests.support import repository, write
from upheld.adapters.journal import FileJournal
from upheld.adapters.tap.spool import FolderTaps
from upheld.domain.contracts.parsing import parse_contract
from upheld.domain.documents import parse_toml
from upheld.domain.draft import draft_contract
from upheld.domain.errors import InputError, LedgerError, UpheldError
from upheld.domain.gate.receipt import read_receipt, stored_form
from upheld.domain.gate.session import readable_entries
from upheld.domain.handoff.reported_pins import reported_in
from upheld.domain.handoff.values import parse_json
from upheld.domain.journal.entries import Checkpoint, Told, encoded
from upheld.domain.maip.transcript import parse_document, transcript_in
from upheld.domain.ranking import outcome_files
from upheld.hosts.registry import CLAUDE_CODE
from upheld.hosts.setup.launch import entries_for
from upheld.hosts.setup.settings_file import SettingsFile

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
SECONDS = 10
SETTINGS = ".claude/settings.local.json"
DEEP = "[" * 100_000 + "]" * 100_000
DENSE = "[" + "{}," * 1_000_000 + "{}]"
LONG_KEY = "a." * 400_000 + "a = 1"

SIZES = [
    ("verify --no-run", "upheld.toml", MIB),
    ("hooks install", SETTINGS, MIB),
    ("claims file", "file", 4 * MIB),
    ("trust add ./file --name ada", "file", 64 * KIB),
    ("rank --from file", "file", 64 * MIB),
    ("handoff import file", "file", 64 * MIB),
    ("maip check file", "file", 64 * MIB),
    ("maip pre-review file --reviewer ada", "file", MIB),
    ("maip bait add file", "file", 64 * KIB),
]
SHAPES = {
    "deep contract": ("verify --no-run", "upheld.toml", f"a = {DEEP}", "nested too deeply"),
    "long key": ("verify --no-run", "upheld.toml", LONG_KEY, "32 parts"),
    "deep settings": ("hooks install", SETTINGS, DEEP, "too deeply"),
    "deep outcomes": ("rank --from file", "file", DEEP, "too deeply"),
    "wide outcomes": ("rank --from file", "file", "ab," * MIB, "1,000,000 characters"),
    "deep pins": ("handoff state abcdef --pins file", "file", DEEP, "200 levels"),
    "deep transcript": ("maip check file", "file", DEEP, "200 levels"),
}


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (GIB, GIB))


@pytest.fixture
def refusal(tmp_path):
    folder = repository(tmp_path, {"upheld.toml": '[checks.tests]\nrun = "true"\n'})
    program = LimitedProgram(folder, cap)
    program.engine.init()
    return lambda command: program.json(*command.split(), exit_code=2)["error"]


@pytest.mark.slow
@pytest.mark.parametrize(("command", "name", "limit"), SIZES)
def test_a_file_far_over_its_limit_is_refused_unread(refusal, tmp_path, command, name, limit):
    write(tmp_path, {name: ""})
    with open(tmp_path / name, "wb") as sparse:
        sparse.truncate(4 * GIB)
    assert f"limit of {limit:,} bytes" in refusal(command)


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
def test_a_small_file_of_a_costly_shape_is_refused(refusal, tmp_path, shape):
    command, name, content, cause = SHAPES[shape]
    write(tmp_path, {name: content})
    assert cause in refusal(command)


@pytest.mark.parametrize(
    "read",
    [
        lambda: parse_json(DENSE, "file"),
        lambda: parse_document(DENSE, "file"),
        lambda: reported_in("{}\n" * 2_000_001),
        lambda: outcome_files.read_outcomes(DENSE.encode(), "file"),
    ],
)
def test_json_values_are_counted_before_they_are_built(read):
    with pytest.raises(InputError, match="2,000,000 commas"):
        read()


@pytest.mark.parametrize("part", ["a", '"a.b"', "'a' ", r' "\""'])
@pytest.mark.parametrize("line", ["{} = 1", "[{}]", "a = {{ {} = 1 }}"])
def test_a_dotted_name_has_up_to_32_parts(part, line):
    assert parse_toml(line.format(".".join([part] * 32)))
    with pytest.raises(ValueError, match="32 parts"):
        parse_toml(line.format(".".join([part] * 33)))


def test_a_long_key_does_not_stall_the_search_for_weakened_tests():
    assert kinds(change_of({}, {"pyproject.toml": LONG_KEY})) == []


def test_a_contract_has_up_to_1000_checks():
    checks = [b'[checks.c%d]\nrun = "true"\n' % number for number in range(1001)]
    assert len(parse_contract(b"".join(checks[1:])).checks) == 1000
    with pytest.raises(InputError, match="1,000 checks"):
        parse_contract(b"".join(checks))


def test_a_transcript_has_up_to_50000_messages():
    assert len(transcript_in({"messages": [{}] * 50_000}).messages) == 50_000
    with pytest.raises(InputError, match="50,000 messages"):
        transcript_in({"messages": [{}] * 50_001})


def test_outcomes_have_a_limit_of_agents_and_of_rows(monkeypatch):
    content = b"agent,success\n" + b"".join(b"a%d,1\n" % number for number in range(10_000))
    assert len(outcome_files.read_outcomes(content, "file").outcomes) == 10_000
    with pytest.raises(InputError, match=r"row 10002: .* 10,000 agents"):
        outcome_files.read_outcomes(content + b"b,1\n", "file")
    monkeypatch.setattr(outcome_files, "MAX_OUTCOMES", 5)
    with pytest.raises(InputError, match=r"row 7: .* 5 outcomes"):
        outcome_files.read_outcomes(content, "file")


def test_settings_are_not_written_larger_than_they_can_be_read(tmp_path):
    path = tmp_path / "settings.json"
    path.write_text(saved := json.dumps({"note": "a" * (MIB - 100)}))
    with pytest.raises(InputError, match="would be over the limit"):
        SettingsFile.read(str(path)).with_hooks(entries_for(CLAUDE_CODE, portable=True)).save()
    assert path.read_text() == saved


def test_settings_hold_up_to_100_of_our_hooks(tmp_path):
    path = tmp_path / "settings.json"
    path.write_text(
        json.dumps({"hooks": {"Stop": [{"hooks": [{"command": "upheld hook"}] * 101}]}})
    )
    with pytest.raises(InputError, match="100 hooks"):
        SettingsFile.read(str(path))


def test_a_journal_over_its_limit_is_refused_unread_and_spoils_no_other_session(tmp_path):
    journal = FileJournal(lambda: str(tmp_path))
    journal.append("large", b"a")
    os.truncate(next(tmp_path.glob("large*")), 4 * GIB)
    journal.append("small", b"b")
    with pytest.raises(LedgerError, match=f"limit of {64 * MIB:,} bytes"):
        journal.read("large")
    assert list(journal.others("third")) == [[b"b"]]


@pytest.mark.parametrize(
    ("changes", "runs"),
    [
        ({}, 1),
        ({"words": ["a" * 4 * MIB]}, 0),
        ({"words": []}, 0),
        ({"began": None}, 0),
        ({"salt": "\ud800"}, 0),
    ],
)
def test_a_spooled_run_that_is_too_large_or_damaged_is_dropped(tmp_path, changes, runs):
    taps = FolderTaps(lambda: str(tmp_path))
    with taps.recording() as (_, finish):
        finish(RUN._replace(**changes))
    with taps.collect() as spooled:
        assert len(spooled) == runs
    assert os.listdir(tmp_path) == ["lock"]


@pytest.mark.parametrize(
    "damaged",
    [
        DEEP.encode(),
        encoded(Told(None, ["key"])),
        encoded(Told(1.0, "key")),
        encoded(Checkpoint(1.0, {})),
        encoded(Checkpoint(1.0, {"began": "now", "turn_began": 0, "trees": {}})),
    ],
    ids=range(5),
)
def test_a_damaged_line_of_a_journal_is_passed_over(damaged):
    lines = [*journal_seeds(), damaged]
    assert list(map(encoded, readable_entries(lines))) == lines[:-1]


@pytest.mark.parametrize(
    "changes", [{"found": [{"kind": "good"}]}, {"time": 1}, {"checks": [None]}]
)
def test_a_damaged_receipt_is_refused(changes):
    assert read_receipt(stored_form(RECEIPT)) == RECEIPT
    with pytest.raises(LedgerError, match="receipt is damaged"):
        read_receipt(json.dumps(json.loads(stored_form(RECEIPT)) | changes).encode())


@pytest.mark.parametrize(("depth", "is_read"), [(32, True), (33, False)])
def test_a_ci_file_has_up_to_32_open_brackets(depth, is_read):
    project = OneFile(".gitlab-ci.yml", f"a: {'[' * depth}{']' * depth}\nb:\n  script: pytest\n")
    assert bool(draft_contract(project)) == is_read


@pytest.mark.parametrize("duration", [float("inf"), float("nan"), 10**30, -1])
def test_a_duration_that_no_run_can_have_is_left_out(duration):
    call = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_response": {"stdout": ""}}
    with_it = CLAUDE_CODE.events_of(call | {"duration_ms": duration}, "/", None)
    assert with_it == CLAUDE_CODE.events_of(call, "/", None)


@pytest.mark.parametrize("name", TARGETS)
def test_each_fuzz_target_accepts_one_of_its_seeds(name):
    target, seeds = TARGETS[name]

    def accepts(seed):
        try:
            target(seed)
        except UpheldError:
            return False
        return True

    assert any(map(accepts, seeds()))
