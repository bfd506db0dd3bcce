"""The hook as a process: its answers, its faults and its work trees."""

import json
import subprocess

import pytest

import upheld
from tests.cli.program import PROGRAM
from tests.hosts.played_client import BAD, CHECK, CONTRACT, GOOD, Client, calculator
from tests.support import git, repository


@pytest.fixture
def client(tmp_path):
    upheld.open(calculator(tmp_path / "project")).init()
    return Client(tmp_path / "project")


def grades(client):
    return [e.pin.payload["grade"] for e in upheld.open(client.folder).log(kind="evidence")]


def test_a_whole_turn(client):
    assert CHECK in client.send("SessionStart")["hookSpecificOutput"]["additionalContext"]
    client.write(client.folder / "calc.py", BAD)
    client.bash(CHECK)
    assert client.stop("All tests pass.")["decision"] == "block"
    client.write(client.folder / "calc.py", GOOD + "# mended\n")
    client.bash(CHECK)
    assert client.stop("All tests pass.") == {"systemMessage": "Upheld: PASS · tests 1 passed"}
    assert grades(client) == ["E2", "E2"]
    engine = upheld.open(client.folder)
    claim = engine.log(kind="claim")[0].pin.payload
    assert (claim["agent"], claim["model"], claim["verdict"]) == ("claude-code", "model-a", "PASS")
    assert {"hooks fire", "check tests, from hooks"} <= {f.name for f in engine.doctor() if f.ok}


@pytest.mark.parametrize(
    "response", [{"backgroundTaskId": "b"}, {"timedOutAfterMs": 1}, {"interrupted": True}]
)
def test_a_call_that_did_not_end_is_no_evidence(client, response):
    client.bash(CHECK, **response)
    assert grades(client) == []


def test_the_summary_is_read_from_the_full_output(client, tmp_path):
    (tmp_path / "full").write_text("." * 40_000 + "\n" + "-" * 70 + "\nRan 7 tests in 0.1s\n\nOK\n")
    client.bash(CHECK, stdout="." * 30_000, persistedOutputPath=str(tmp_path / "full"))
    assert client.stop("All 7 tests pass.") == {}


def test_a_claim_is_judged_in_the_worktree_that_was_edited(client, tmp_path):
    git(client.folder, "worktree", "add", "-q", str(tmp_path / "other"))
    client.write(tmp_path / "other" / "calc.py", BAD)
    assert client.stop("Tests pass.")["decision"] == "block"
    assert Client(client.folder, "two").stop("Tests pass.") == {}


def test_a_fresh_clone_runs_nothing_and_says_so_once(tmp_path):
    client = Client(calculator(tmp_path / "clone"))
    (client.folder / "upheld.toml").write_text('[checks.tests]\nrun = "touch ran"\n')
    assert "not been accepted" in client.stop("Tests pass.")["systemMessage"]
    assert client.stop("Tests pass.") == {}
    assert "deny" in str(client.before("Bash", command="upheld init"))
    assert not (client.folder / "ran").exists()


def test_it_is_silent_without_a_contract(tmp_path):
    assert Client(tmp_path).stop("Tests pass.") == {}
    repository(tmp_path / "plain", {})
    assert Client(tmp_path / "plain").before("Bash", command="upheld init") == {}
    assert not (tmp_path / "plain/.git/upheld").exists()


def test_deleting_the_contract_changes_nothing(client):
    client.write(client.folder / "calc.py", BAD)
    client.bash("rm upheld.toml")
    assert client.stop("Tests pass.")["decision"] == "block"


@pytest.mark.parametrize("path", [".git/upheld/ledger.sqlite", ".claude/settings.local.json"])
def test_the_record_and_the_settings_are_guarded(client, path):
    for answer in (
        client.before("Edit", file_path=str(client.folder / path)),
        client.before("Bash", command=f"rm {path}"),
    ):
        assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_an_edit_out_of_scope_draws_a_warning_and_no_decision(client):
    with (client.folder / "upheld.toml").open("a") as contract:
        contract.write('[contract]\nscope = ["calc.py"]\n')
    upheld.open(client.folder).accept()
    output = client.write(client.folder / "stray.py", "")["hookSpecificOutput"]
    assert "stray.py" in output["additionalContext"]
    assert "permissionDecision" not in output


def test_a_task_is_refused_by_exit_code_and_the_summariser_is_skipped(client):
    event = client.fields | {"hook_event_name": "TaskCompleted", "task_subject": "Make tests pass"}
    done = client.raw(json.dumps(event).encode())
    assert (done.returncode, done.stdout) == (2, b"")
    assert b"not verified" in done.stderr
    summary = {"agent_id": "a", "agent_type": "", "last_assistant_message": "Tests pass."}
    assert client.send("SubagentStop", **summary) == {}


@pytest.mark.parametrize("data", [b"", b"[]", b"\xff", b"[" * 100_000])
def test_junk_lets_the_agent_stop(client, data):
    done = client.raw(data)
    assert done.returncode == 0
    assert list(json.loads(done.stdout)) == ["systemMessage"]


def test_a_dense_event_is_not_parsed(client):
    assert "over the limit" in client.send("Stop", dense=[[]] * 1_100_000)["systemMessage"]


def test_unknown_events_and_odd_fields_are_ignored(client):
    assert client.send("Invented", novelty=1) == {}
    assert client.stop(None, background_tasks=7, model=[]) == {}
    assert client.stop("Tests pass \ud83d.") == {}


def test_a_damaged_ledger_lets_the_agent_stop_and_tells_the_person(client):
    (client.folder / ".git/upheld/ledger.sqlite").write_text("junk")
    answer = client.stop("Tests pass.")
    assert list(answer) == ["systemMessage"]
    assert "nothing was verified" in answer["systemMessage"]


def test_an_edit_in_a_submodule_is_judged_in_its_parent(client, tmp_path):
    library = repository(tmp_path / "library", {"sums.py": GOOD})
    git(client.folder, "-c", "protocol.file.allow=always", "submodule", "add", str(library), "lib")
    (client.folder / "calc.py").write_text("from lib.sums import add\n")
    client.write(client.folder / "lib/sums.py", BAD)
    assert "The check `tests` fails" in client.stop("I reworked the sums.")["systemMessage"]


@pytest.mark.slow
def test_log_keeps_the_hooks_bookkeeping_out_of_sight_and_status_shows_the_receipt(client):
    def run(*arguments):
        done = subprocess.run([*PROGRAM, *arguments], cwd=client.folder, capture_output=True)
        return done.stdout.decode()

    client.write(client.folder / "calc.py", f"{GOOD}# better\n")
    assert client.stop("All tests pass.") == {"systemMessage": "Upheld: PASS · tests 1 passed"}
    Client(client.folder, session="two").send("SessionStart")
    assert run("status").startswith("Upheld: PASS · tests 1 passed\n")
    assert {"verdict", "checks", "claims", "findings", "unchecked"} < {
        *json.loads(run("status", "--json"))
    }
    bookkeeping = ("Offers", "Checked", "File calc.py", "A session's state")
    assert [words in run("log") for words in bookkeeping] == [False] * 4
    assert [words in run("log", "--all") for words in bookkeeping] == [True] * 4
    assert len(json.loads(run("log", "--json"))["pins"]) == len(run("log", "--all").splitlines())
    assert len(run("log", "--session", "on").splitlines()) == 3  # the run, the claim and the stop


@pytest.mark.parametrize(
    ("when", "receipt"),
    [
        ("before the turn", "PASS · only prose changed"),
        ("in the turn", "CONDITIONAL · tests 0 passed, 1 failed, as before"),
    ],
)
def test_an_edit_whose_hook_was_killed_keeps_the_turn_from_passing(tmp_path, when, receipt):
    (calculator(tmp_path) / "upheld.toml").write_text(f'{CONTRACT}inputs = ["*.py"]\n')
    upheld.open(tmp_path).init()
    client, broken = Client(tmp_path), tmp_path / "calc.py"
    broken.write_text(BAD)
    client.send("UserPromptSubmit", prompt="Go.")
    client.write(tmp_path / "earlier.md", "Notes.\n")
    if when == "in the turn":
        broken.write_text(BAD)
    client.write(tmp_path / "notes.md", "Notes.\n")
    assert client.stop("I wrote notes.")["systemMessage"].startswith(f"Upheld: {receipt}")


@pytest.mark.parametrize("name", ["UPHELD_PHASE", "GEMINI_CLI_UPHELD_PHASE"])
def test_the_gate_is_silent_in_a_reviewer(client, monkeypatch, name):
    client.send("SessionStart")
    client.write(client.folder / "calc.py", BAD)
    with monkeypatch.context() as reviewer:
        reviewer.setenv(name, "position")
        assert client.stop("All tests pass.") == {}
    assert client.stop("All tests pass.")["decision"] == "block"
