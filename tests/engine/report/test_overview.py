import pytest

import upheld
from tests.engine.maip.panel import RATIONALE
from tests.engine.project import CONTRACT, Project
from tests.engine.report.scene import Scene
from tests.support.pinning import THEIRS
from upheld.cli.report.formats import as_markdown, as_page
from upheld.domain.claims.verdict import CLAIM
from upheld.domain.errors import UpheldError
from upheld.domain.evidence.record import EVIDENCE
from upheld.domain.handoff.manifest import HANDOFF
from upheld.domain.maip.pins import MESSAGE, OPENING
from upheld.fakes import World
from upheld.wiring import real_ports


def everything(report):
    return as_page(report) + as_markdown(report)


def test_it_agrees_with_verify_rank_and_the_handoff_list():
    engine = Scene().full().engine
    report = engine.report()
    assert report.verification == engine.verify(run=False, base="HEAD")
    assert [each.rank for each in report.ranking.agents.shown] == engine.ranking.rank()
    assert [each.state for each in report.handoffs.shown] == ["OPEN", "SETTLED"]
    assert [(c.verdict, c.runs[0].verdict) for c in report.claims.shown][:2] == [
        ("FAIL", "FAIL"),
        ("PASS", "PASS"),
    ]
    [challenge] = report.reviews.shown[0].rounds[0].challenges
    assert challenge.rebuttal.grounds == "Its first line names the commit."
    assert everything(report).count("does not show that all was offered") == 2


def test_it_runs_and_records_nothing():
    scene = Scene()
    before = dict(scene.ledger.pins)
    assert scene.engine.report(claim="All tests pass.").verdict == "UNKNOWN"
    assert (scene.ran, scene.ledger.pins) == ([], before)


def test_a_ledger_is_shown_with_no_contract_and_no_key():
    scene, reader = Scene().full(), World(seed=1)
    reader.ledger.merge(scene.ledger.find())
    report = upheld.Engine(**reader.ports).report()
    assert (report.verdict, report.ranking.agents.shown) == ("UNKNOWN", ())
    assert {run.credit for run in report.runs.shown} == {"untrusted"}
    assert everything(report).count("Nothing was judged. This repository has no") == 2


def test_so_it_is_on_a_machine_that_has_never_had_a_key(tmp_path):
    ledger = tmp_path / "ledger.sqlite"
    real_ports(str(tmp_path), str(ledger))["ledger"].merge(Scene().full().ledger.find())
    report = upheld.open(tmp_path, ledger=ledger).report()
    assert report.verdict == "UNKNOWN"
    assert {claim.credit for claim in report.claims.shown} == {"untrusted"}
    assert "Nothing was judged" in everything(report)


def test_a_blind_position_is_counted_and_never_shown():
    scene = Scene()
    scene.engine.human("judge", "a long passphrase")
    scene.blind_round("c")
    report = scene.engine.report()
    assert report.reviews.shown[0].blind == 4
    assert RATIONALE not in repr(report) + everything(report)
    scene.engine.maip.broadcast("c")
    assert RATIONALE in as_page(scene.engine.report())


def test_untrusted_and_altered_pins_are_marked_and_do_not_count():
    scene, stranger = Scene(), Scene(seed=1).full()
    run = scene.ledger.pins[scene.edit("a bug").checks[0].pin]
    scene.alter(scene.claim("coder"), verdict="PASS", text="forged words")
    scene.alter(run, command="forged words")
    scene.ledger.merge(stranger.ledger.find())
    report = scene.engine.report()
    assert {claim.credit for claim in report.claims.shown} == {"untrusted", "altered"}
    assert report.reviews.shown[0].credit == "untrusted"
    assert (report.verdict, report.ranking.agents.shown) == ("UNKNOWN", ())
    for text in (as_page(report), as_markdown(report)):
        assert "Untrusted key: does not count" in text
        assert "Altered: does not count" in text
        assert "forged words" not in text


def test_a_ruling_counts_only_while_its_key_is_trusted():
    engine = Scene().full().engine
    assert engine.report().reviews.shown[0].verdict == "PASS"
    engine.revoke("judge")
    report = engine.report()
    assert report.reviews.shown[0].verdict is None
    assert everything(report).count("Untrusted key: does not count") == 2


def test_weakened_tests_are_shown_with_the_verdict():
    scene = Scene()
    scene.files.contents["test_app.py"] = b"def test_total():\n    assert total() == 2\n"
    scene.workspace.commit("test")
    del scene.files.contents["test_app.py"]
    scene.engine.verify()
    report = scene.engine.report(base="HEAD", claim="I removed test_total.")
    assert report.verdict == "CONDITIONAL"
    assert all("test_app.py" in text for text in (as_page(report), as_markdown(report)))


def test_the_keys_of_the_base_commit_count():
    scene, ci = Scene(), Scene(seed=1)
    line = f'[keys]\nci = "ed25519:{ci.engine.identity().key}"\n'
    for world in (scene, ci):
        world.files.contents["upheld.toml"] += line.encode()
    scene.workspace.commit("team")
    ci.engine.verify()
    scene.ledger.merge(ci.ledger.find())
    assert scene.engine.report().runs.shown[0].credit == "untrusted"
    report = scene.engine.report(base="HEAD")
    assert (report.verdict, report.runs.shown[0].signer) == ("PASS", "ci")


@pytest.mark.parametrize("junk", [None, 7, "text", [[]], {"a": 1}])
def test_a_stranger_cannot_break_the_report_with_a_misshapen_pin(junk):
    scene, models = Scene(), Scene(seed=1)
    models.edit("a bug")
    models.claim("coder")
    models.engine.handoff.offer("default")
    for path in (EVIDENCE, CLAIM, HANDOFF):
        payload = next(models.ledger.find(path)).payload
        for field in payload:
            THEIRS.append(scene.ledger, payload | {field: junk}, path)
    opening = dict.fromkeys(("question", "recorder", "adjudicator", "bearer"), junk)
    THEIRS.append(scene.ledger, opening | {"case": "c"}, OPENING)
    THEIRS.append(scene.ledger, {"case": "c", "text": junk}, MESSAGE)
    report = scene.engine.report(limit=100)
    assert report.reviews.shown[0].credit == "unreadable"
    assert "Unreadable: does not count" in everything(report)


def test_each_window_is_stated(monkeypatch):
    monkeypatch.setattr("upheld.engine.report.overview.CLAIMS_RANKED", 2)
    report = Scene().full().engine.report(limit=2)
    assert (len(report.runs.shown), report.runs.more, report.handoffs.more) == (2, True, False)
    for text in (as_page(report), as_markdown(report)):
        assert "newest 2 runs" in text
        assert "From the newest 2 claims and 1 case" in text


@pytest.mark.parametrize("options", [{"limit": 0}, {"limit": 1001}, {"base": "nowhere"}])
def test_bad_arguments_are_refused(options):
    with pytest.raises(UpheldError):
        Scene().engine.report(**options)


def test_a_run_that_signed_by_leaves_out_is_marked():
    demand = f'[keys]\nci = "ed25519:{THEIRS.key}"\n[contract]\nsigned_by = ["ci"]\n'
    project = Project(CONTRACT + demand)
    project.engine.run()
    assert [run.credit for run in project.engine.report().runs.shown] == ["untrusted"]
