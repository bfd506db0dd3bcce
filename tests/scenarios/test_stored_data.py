"""What format 1 stored opens, whole, in every later release. Never regenerate these fixtures.

Their keys protect nothing, and the human's passphrase is the one in `tests.engine.maip.panel`.
"""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

import upheld
from tests.cli.program import Program
from tests.engine.maip.panel import PASSPHRASE
from tests.support import FIXTURES, commit, git
from upheld.domain.gate.receipt import read_receipt


@pytest.fixture
def stored(tmp_path, monkeypatch):
    shutil.copytree(FIXTURES / "format-1", tmp_path, dirs_exist_ok=True)
    git(tmp_path / "project", "init", "-q")
    commit(tmp_path / "project")
    monkeypatch.setenv("UPHELD_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("UPHELD_LEDGER", str(tmp_path / "ledger.sqlite"))
    return tmp_path


@pytest.fixture
def engine(stored):
    return upheld.open(stored / "project")


def test_every_pin_is_intact_and_understood(engine):
    entries = engine.log(limit=None)
    assert (engine.audit().ok, len(entries)) == (True, 36)
    assert [each.pin.path for each in entries if "cannot read" in each.summary] == []


def test_the_contract_still_matches_its_evidence_and_its_acceptance(engine):
    [check] = engine.verify(run=False).checks
    assert check.verdict == "UNKNOWN"
    assert (
        "it passed on these files, with a difference in surroundings that were not" in check.reason
    )
    [accepted] = engine.log(kind="acceptance")
    assert engine.accept().contract == accepted.pin.payload["contract"]


def test_what_is_derived_is_unchanged(engine):
    assert [each.state for each in engine.handoff.list()] == ["SETTLED", "OPEN"]
    assert engine.maip.status("c").state == "S7_PUBLISHED"
    assert {each.agent: each.n for each in engine.ranking.rank()}["claude-code:model-a"] == 1
    assert engine.ranking.reputation("norm").coefficient == 0.9


def test_both_keys_still_sign_and_the_ledger_still_grows(engine):
    assert engine.maip.revoke("c", "No.", ["log"], passphrase=PASSPHRASE).state == "S9_REVOKED"
    assert engine.audit().ok


def test_the_files_that_travel(stored):
    program = Program(stored)
    offer = json.loads((stored / "bundle.json").read_text())["offer"]
    assert program.json("handoff", "state", offer, "--pins", "bundle.json")["missing"] == []
    assert program.json("handoff", "prove", "--verify", "proof.json")["ok"]
    assert program.json("maip", "check", "transcript.json", "--strict")["verdict"] == "PASS"
    assert len(program.json("maip", "bait", "list")["baits"]) == 2


@pytest.fixture
def remote(stored):
    """What a new remote holds, as text."""
    git(stored, "init", "-q", "--bare", "remote.git")
    git(stored / "project", "remote", "add", "origin", str(stored / "remote.git"))
    return lambda: git(stored / "remote.git", "log", "--all", "-p")


def test_old_output_is_synced_only_when_asked_and_holds_up_no_new_record(engine, remote):
    [run] = engine.run()
    result = engine.sync()
    assert (result.ok, result.withheld > 0, '"tail"' in remote()) == (True, True, False)
    assert run.pin.id in remote()
    asked = engine.sync(with_old_records=True)
    assert (len(asked.sent), asked.withheld, '"tail"' in remote()) == (result.withheld, 0, True)
    assert engine.sync().withheld == 0


def test_old_output_that_was_taken_off_the_remote_is_not_put_back(engine, stored, remote):
    engine.sync(with_old_records=True)
    for ref in git(stored / "remote.git", "for-each-ref", "--format=%(refname)").split():
        git(stored / "remote.git", "update-ref", "-d", ref)
    assert [problem.kind for problem in engine.sync().problems] == ["cut"]
    assert (engine.sync().ok, '"tail"' in remote()) == (True, False)


def test_a_chain_that_the_first_release_left_open_is_not_continued(engine, stored):
    [first], [second] = engine.run(), engine.run()
    with closing(sqlite3.connect(stored / "ledger.sqlite")) as ledger, ledger:
        witness = stored / "ledger.sqlite.witness"
        status = witness.stat()
        as_it_wrote = f"{witness.read_bytes().hex()} {status.st_ino} {status.st_ctime_ns}"
        ledger.execute("UPDATE witness SET stamp = ?", (as_it_wrote,))
    [third] = engine.run()
    assert first.pin.writer == second.pin.writer != third.pin.writer


def test_old_output_is_handed_over_only_when_asked(engine):
    old_run = engine.log(kind="evidence")[0].pin.id
    offer = engine.handoff.offer("default", pins=[old_run]).offer
    with pytest.raises(upheld.UpheldError, match="--with-old-records"):
        engine.handoff.export(offer)
    assert '"tail"' in engine.handoff.export(offer, with_old_records=True)


def test_a_receipt_of_version_1_opens_whole():
    lines = [
        '"Lint is clean" is not verified. Nothing on record shows it.',
        "A new `noqa` silences a linter or a type checker. (cart.py:2)",
        "The tests were weakened. test_cart.py: test_zero was removed.",
        "Not checked: web/page.js (no check covers it)",
    ]
    finding = {"kind": "suppression_added", "file": "cart.py", "line": 2, "test": None}
    check = {"name": "tests", "verdict": "PASS", "summary": "1 passed", "reason": "", "pin": None}
    stored = {
        "version": 1,
        "verdict": "UNKNOWN",
        "headline": "UNKNOWN · tests 1 passed",
        "lines": lines,
        "checks": [check],
        "claims": [{"kind": "lint_clean", "text": "", "verdict": "UNKNOWN", "reason": ""}],
        "findings": [finding | {"reason": lines[1].removesuffix(" (cart.py:2)")}],
        "weakened": ["test_cart.py: test_zero was removed"],
        "unchecked": ["web/page.js"],
        "changed": ["cart.py"],
        "experiments": ["Tests load cart.py."],
        "agent": "claude-code",
    }
    receipt = read_receipt(json.dumps(stored).encode())
    assert (receipt.headline, sorted(receipt.lines)) == (stored["headline"], sorted(lines))
    assert (receipt.unchecked, receipt.notes) == (("web/page.js",), ("Tests load cart.py.",))
    assert (receipt.agent, receipt.claims[0].kind) == ("claude-code", "lint_clean")
