"""What format 1 stored opens, whole, in every later release. Never regenerate these fixtures.

Their keys protect nothing, and the human's passphrase is the one in `tests.maip.panel`.
"""

import json
import shutil

import pytest

import upheld
from tests.cli.program import Program
from tests.maip.panel import PASSPHRASE
from tests.support import FIXTURES, commit, git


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
    assert engine.verify(run=False).verdict == "PASS"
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
