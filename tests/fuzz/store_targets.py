"""Fuzz targets for what Upheld keeps between hooks, and for the files that a bundle carries."""

import json
from unittest.mock import patch

from tests.fuzz import seeds
from upheld.adapters.tap.spool import run_in
from upheld.domain import tap
from upheld.domain.claims.model import ClaimKind
from upheld.domain.claims.verdict import ClaimVerdict
from upheld.domain.contracts.parsing import parse_contract
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.gate import attribution
from upheld.domain.gate.receipt import Receipt, read_receipt, stored_form
from upheld.domain.gate.session import Session, readable_entries
from upheld.domain.handoff import carried, values
from upheld.domain.journal import entries
from upheld.domain.masking.masker import Masker
from upheld.domain.observed_runs.matching import Whereabouts
from upheld.domain.observed_runs.tapped import checks_among
from upheld.domain.verdicts import Verdict

CHECKS = parse_contract(b'[checks.tests]\nrun = "A=b pytest -q"\n').checks
CALL = entries.CallBegan(2.0, "/r", "", "c", "t1", "/r", ["a.py"], brings_history=True)
TURN = (
    entries.Started(0.0, "model"),
    entries.Prompted(1.0, "model", by_person=True),
    entries.HeadSeen(1.0, "/r", "commit"),
    entries.FileEdited(1.5, "/r", "", "b.py", "t0"),
    entries.NamedElsewhere(1.6, ["/a"]),
    CALL,
    entries.CallEnded(3.0, "/r", "c", "t2", "t1", goes_on=True),
    entries.StopReached(4.0, "/r", "t3"),
    entries.Told(4.0, ["key"]),
    entries.TreeJudged(5.0, "/r", "t3", {"tests": "pin"}),
    entries.StopAnswered(5.0, "", "model", refused=False, closes_turn=True),
)
RUN = tap.TappedRun(
    "/r", "/r", ["pytest", "-q"], "/bin/pytest", ["A"], {"A": "d"}, "s", "t", "t", {}, 0, 1.0, 2.0
)
RECEIPT = Receipt(
    summary=("tests failed",),
    checks=(CheckVerdict(name="a", verdict=Verdict.FAIL, reason="c"),),
    claims=(ClaimVerdict(kind=ClaimKind.DONE, text="a", verdict=Verdict.PASS, reason="b"),),
    found=(Finding(kind=FindingKind.GOLDEN_REWRITTEN, file="a", line=1, reason="b"),),
    time="2026-01-01T00:00:00Z",
)


def _diff(_root, _old, _new):
    return {"a.py", "b.py"}


def _folded(entries):
    return attribution.fold(Session(began=0, turn_began=0), entries, _diff, lambda *_: set())


def journal_lines(data):
    """The lines are folded in the middle of a turn, and read as another session's."""
    entries = [*TURN[:6], *readable_entries(data.split(b"\n")), *TURN[3:]]
    _folded(entries).roots_to_judge("", "/r")
    list(attribution.edits_between(entries, "/r", 0, 9, _diff, {}))


def journal_seeds():
    session = _folded([*TURN[:6], TURN[6]._replace(goes_on=False)])
    checkpoint = entries.Checkpoint(3.0, session.to_json())
    return [*map(entries.encoded, TURN), *[entries.encoded(checkpoint)] * 3]


def spooled_run(data):
    if run := run_in(data):
        round((run.ended - run.began) * 1000)
        list(checks_among([run], CHECKS, Whereabouts("/r", "/home")))


def receipt(data):
    found = read_receipt(data)
    " ".join([found.headline, found.time, *found.lines, *found.changed, *found.notes])
    " ".join(each.reason for each in (*found.checks, *found.claims, *found.findings))
    assert not found or found.verdict in (Verdict.PASS, Verdict.CONDITIONAL)


def carried_files(data):
    """Whoever makes a bundle can sign anything, so the signature is taken to hold."""
    bundle = values.parse_json(data.decode(errors="replace"), "bundle")
    with patch.object(carried, "signature_holds", lambda *_: True):
        files = carried.carried_in(bundle) if isinstance(bundle, dict) else []
    for file in files:
        carried.apparent_secret(file.path, None, file.content, Masker())
        if carried.may_be_written(file.path):
            assert {"", "..", ".git"}.isdisjoint(file.path.lower().split("/"))
            assert "\0" not in file.path


def carried_seeds():
    files = [carried.CarriedFile("a/b.py", b"a = 1\n", None), carried.CarriedFile("c", None, "d")]
    section = carried.section_of("offer", files, lambda _: "sig")
    return seeds.as_json({"offer": "offer", "key": "key", "contents": section})


TARGETS = {
    "journal": (journal_lines, journal_seeds),
    "spool": (spooled_run, lambda: seeds.as_json({"version": 1, "run": RUN._asdict()})),
    "receipt": (receipt, lambda: seeds.as_json(json.loads(stored_form(RECEIPT)))),
    "carried-files": (carried_files, carried_seeds),
}
