"""A stranger reads the worst news first, and CI shows it on its line."""

import json
import re

import pytest
from attrs import evolve

from tests.engine.gate.session import Agent
from tests.engine.gate.test_experiments import FIXED, OLD, VACUOUS, Shop
from tests.engine.maip.panel import PANEL, PASSPHRASE, position
from tests.engine.report.scene import HOSTILE, Scene, section, words
from tests.support import kinds
from upheld.cli.output import as_json
from upheld.cli.report.annotations import as_sarif, as_workflow_commands
from upheld.cli.report.formats import as_markdown, as_page
from upheld.domain.review.dossier import packet_text


def top_of(report):
    page, markdown = as_page(report), as_markdown(report)
    return page[page.index("<main>") : page.index('id="change"')], markdown.partition("Tree `")[0]


def test_a_mended_false_claim_sinks_and_is_not_buried_by_many_good_turns():
    scene = Scene()
    scene.edit("bug")
    scene.claim("hasty")
    scene.edit("mended")
    for _ in range(25):
        scene.claim("careful")
    report = scene.engine.report()
    assert report.verdict == "PASS"
    assert not any("hasty" in text for text in top_of(report))
    assert "older claims, of which 1 refuted" in as_page(report)
    assert "| hasty | 0 of 1 |" in as_markdown(report)


def test_many_false_claims_do_not_bury_the_newest_true_ones():
    scene = Scene()
    scene.edit("bug")
    for _ in range(25):
        scene.claim("hasty")
    scene.edit("mended")
    for _ in range(3):
        scene.claim("careful")
    shown = scene.engine.report().claims.shown
    assert [each.verdict for each in shown[:4]] == ["PASS", "PASS", "PASS", "FAIL"]


def test_an_old_false_claim_says_which_test_failed():
    scene = Scene()
    scene.edit("bug")
    scene.claim("hasty")
    scene.edit("mended")
    report = scene.engine.report()
    assert "test_total" in section(as_page(report), "claims")
    assert "test_total" in as_markdown(report).partition("Claims on record")[2]


def test_a_broken_handoff_names_each_bad_file_in_order_and_says_how():
    scene, names = Scene(), [f"file{number:02}.txt" for number in range(13)]
    for name in names:
        scene.files.write(name, name)
    offer = scene.engine.handoff.offer("default", files=names).offer
    for name in names[:4]:
        del scene.files.contents[name]
    for name in names[4:]:
        scene.files.write(name, "other")
    scene.engine.handoff.ack(offer)
    report = scene.engine.report()
    for text in (words(as_page(report)), as_markdown(report).replace("`", "")):
        assert f"Missing at the successor's: {', '.join(names[:4])}" in text
        assert f"Changed at the successor's: {', '.join(names[4:])}" in text

    scene.clock.advance(60)
    scene.engine.handoff.ack(scene.engine.handoff.offer("default", files=names[4:]).offer)
    assert (len(report.bad_news), scene.engine.report().bad_news) == (1, ())


def test_a_broken_handoff_is_not_buried_by_the_hooks_own():
    scene = Scene()
    offer = scene.engine.handoff.offer("default", files=["app.py"]).offer
    scene.edit("other")
    scene.engine.handoff.ack(offer)
    agent = Agent(scene)
    for number in range(25):
        agent.edit("app.py", f"edit {number}")
        agent.stop("Edited.")
    report = scene.engine.report()
    assert [handoff.state for handoff in report.handoffs.shown] == ["BROKEN"]
    assert all("BROKEN" in text for text in top_of(report))


def test_what_the_gate_found_in_these_files_is_told_without_a_base():
    project = Shop(OLD + VACUOUS)
    agent = Agent(project)
    agent.edit("test_app.py", OLD)
    agent.stop("I removed a test.")
    report = project.engine.report()
    assert (report.verdict, kinds(report.verification)) == ("CONDITIONAL", ["test_removed"])


def reviewed(scene, verdicts, **fields):
    maip, tree = scene.engine.maip, scene.engine.verify().tree
    packet = packet_text("Fit?", tree, "PASS", [], [], "", {})
    maip.open("fit", "Fit?", adjudicator="judge", bearer="team", evidence={"packet": packet})
    for agent, terms in PANEL.items():
        maip.accept("fit", agent, *terms)
    maip.call("fit")
    for agent, verdict in zip(PANEL, verdicts, strict=True):
        maip.submit("fit", agent, position(verdict=verdict, **fields))
    return maip.broadcast("fit")


def test_a_review_of_an_earlier_tree_is_stale():
    scene = Scene()
    reviewed(scene, ["PASS", "PASS", "PASS", "FAIL"])
    assert "Stale" not in as_page(scene.engine.report())
    scene.edit("bug")
    report = scene.engine.report()
    for text in (as_page(report), as_markdown(report)):
        assert "Stale:" in text
        assert "3 PASS, 1 FAIL" in text
    assert "badge good" not in section(as_page(report), "reviews")


def test_three_votes_for_fail_leave_no_green_top_and_a_persons_outcome_shows():
    scene = Scene()
    scene.engine.human("judge", PASSPHRASE)
    scene.edit("better")
    reviewed(scene, ["FAIL", "FAIL", "FAIL", "PASS"])
    for base in (None, "start"):
        page = as_page(scene.engine.report(base=base))
        assert "hero good" not in page
        assert "The votes are 3 FAIL, 1 PASS." in page
        assert "Dissent" not in page
    scene.engine.maip.report("fit", void=True)
    scene.engine.maip.outcome("fit", "FAIL", passphrase=PASSPHRASE)
    report = scene.engine.report()
    assert all("A person found that FAIL" in draw(report) for draw in (as_page, as_markdown))


def test_a_conditional_turn_is_not_forgotten_when_another_file_changes():
    project = Shop(OLD + VACUOUS)
    agent = Agent(project)
    agent.edit("test_app.py", OLD)
    agent.stop("I removed a test.")
    project.workspace.commit("turn")
    project.files.write("README.md", "more")
    project.engine.verify()
    report = project.engine.report()
    assert (report.verdict, kinds(report.verification)) == ("CONDITIONAL", ["test_removed"])
    assert "assert total() &lt; 9" in as_page(report)


def test_no_word_of_the_protocols_and_no_backtick_reaches_the_page():
    scene = Scene().full()
    scene.engine.revoke("night-shift")
    text = words(as_page(scene.engine.report(claim="All tests pass.")))
    assert re.findall(r"`|idq1|\bE[1-4]\b|VER-", text) == []


def test_the_reports_json_names_the_dissenter_and_shows_each_position():
    scene = Scene()
    reviewed(scene, ["FAIL", "PASS", "PASS", "PASS"])
    [review] = as_json(scene.engine.report())["reviews"]["shown"]
    [played] = review["rounds"]
    assert (review["credit"], review["dissenters"]) == ("trusted", [next(iter(PANEL))])
    assert {each["agent"] for each in played["positions"]} == set(PANEL)


def test_a_persons_fail_ruling_is_under_the_verdict():
    scene = Scene()
    scene.engine.human("judge", PASSPHRASE)
    scene.edit("fine")
    maip = scene.engine.maip
    adjudicate = maip.adjudicate
    maip.adjudicate = lambda case, _, why, **more: adjudicate(
        case, "FAIL", why, basis="Risk.", **more
    )
    scene.review("rounding")
    assert all("A person ruled FAIL" in text for text in top_of(scene.engine.report()))


def test_a_page_says_what_it_is_about_in_plain_words():
    scene = Scene()
    scene.edit("better")
    scene.claim("careful")
    report = scene.engine.report()
    for text in (as_page(report), as_markdown(report)):
        assert report.subject.commit[:12] in text
        assert "1 changed file" in text
        assert not any(word in text for word in (" pin ", "Pin ", "by default", "by <bdi>default"))


def test_findings_and_failures_are_put_on_their_lines():
    project = Shop()
    project.files.write("app.py", FIXED)
    project.files.write("test_app.py", OLD + VACUOUS)
    project.engine.prove()
    report = project.engine.report()
    assert as_workflow_commands(report) == (
        "::warning file=test_app.py,line=3,title=Upheld%3A test_passes_without_change"
        "::test_total passes without the change.\n"
    )
    [result] = json.loads(as_sarif(report))["runs"][0]["results"]
    assert result["ruleId"] == "test_passes_without_change"
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "test_app.py"},
        "region": {"startLine": 3},
    }


@pytest.mark.parametrize("name", [HOSTILE, "a,b::c%0A"])
def test_no_text_can_start_a_workflow_command_of_its_own(name):
    scene = Scene()
    scene.files.write(f".github/{name.replace('/', '')}", "x")
    lines = as_workflow_commands(scene.engine.report()).splitlines()
    assert len(lines) == len(scene.engine.report().verification.findings)
    [line] = (each for each in lines if "%3A protect::" in each)
    properties = line.removeprefix("::error ").partition("::")[0]
    assert [each.partition("=")[0] for each in properties.split(",")] == ["file", "title"]


def test_sarif_reads_no_placeholder_or_link_in_a_reason():
    project = Shop()
    project.files.write("app.py", FIXED)
    project.files.write("test_app.py", OLD + VACUOUS)
    project.engine.prove()
    report = project.engine.report()
    [finding] = report.verification.findings
    verification = evolve(report.verification, found=(evolve(finding, reason="{0} [a](1)"),))
    [result] = json.loads(as_sarif(evolve(report, verification=verification)))["runs"][0]["results"]
    assert result["message"]["text"] == r"{{0}} \[a\](1)"
