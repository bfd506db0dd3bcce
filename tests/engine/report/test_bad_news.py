"""A stranger reads the worst news first, and CI shows it on its line."""

import json

import pytest
from attrs import evolve

from tests.engine.gate.session import Agent
from tests.engine.gate.test_experiments import FIXED, OLD, VACUOUS, Shop
from tests.engine.maip.panel import PANEL, PASSPHRASE, position
from tests.engine.report.scene import HOSTILE, Scene
from tests.support import kinds
from upheld.cli.output import as_json
from upheld.cli.report.annotations import _result, as_sarif, as_workflow_commands
from upheld.cli.report.formats import as_markdown, as_page
from upheld.domain.review.dossier import packet_text


def above_the_checks(report):
    page, markdown = as_page(report), as_markdown(report)
    return page[page.index("<main>") : page.index('class="rows"')], markdown.partition("| Verdict")[
        0
    ]


def test_a_false_claim_stays_under_the_verdict_after_many_good_turns():
    scene = Scene()
    scene.edit("bug")
    scene.claim("hasty")
    scene.edit("mended")
    for _ in range(25):
        scene.claim("careful")
    report = scene.engine.report()
    assert (report.verdict, report.claims.shown[0].verdict) == ("PASS", "FAIL")
    page, markdown = above_the_checks(report)
    assert '<a href="#claims">On ' in page
    assert "hasty said" in markdown
    assert "| hasty | 0 of 1 |" in as_markdown(report)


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
    assert all("BROKEN" in text for text in above_the_checks(report))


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


def test_a_review_of_an_earlier_tree_is_stale_and_shows_its_dissent():
    scene = Scene()
    reviewed(scene, ["PASS", "PASS", "PASS", "FAIL"])
    assert "Stale" not in as_page(scene.engine.report())
    scene.edit("bug")
    report = scene.engine.report()
    assert report.reviews.shown[0].dissenters == (list(PANEL)[-1],)
    for text in (as_page(report), as_markdown(report)):
        assert "Stale:" in text
        assert "Dissent:" in text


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
    assert all("A person ruled FAIL" in text for text in above_the_checks(scene.engine.report()))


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
    [finding] = project.engine.report().verification.findings
    result = _result(evolve(finding, reason="{0} [a](1)"))
    assert result["message"]["text"] == r"{{0}} \[a\](1)"
