"""Every view of a change gives the same verdict and the same findings."""

import html
import json
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.gate.session import Agent
from tests.engine.gate.test_experiments import BUGGY, FIXED, NEEDS_FIX, OLD, VACUOUS, Shop
from tests.engine.project import FAILED, PASSED, Project
from upheld.cli.output import as_json
from upheld.cli.report.annotations import as_sarif, as_workflow_commands
from upheld.cli.report.formats import as_markdown, as_page
from upheld.domain.verdicts import worst

SOURCES = [
    None,
    FIXED,
    "def total(): return 0\n",
    BUGGY + "def one(): return 1  # noqa\n",
    "def total():\n    try:\n        return 1\n    except Exception:\n        pass\n",
]
TESTS = [
    None,
    OLD + NEEDS_FIX,
    OLD + VACUOUS,
    "def test_any():\n    total()\n",
    "def test_other():\n    assert total() < 5\n",
]
OTHER_FILES = ["web/page.js", "README.md", "LICENSE"]
MESSAGES = [
    "Edited.",
    "All tests pass.",
    "Done. test_any fails.",
    "I removed a test. Lint is clean.",
]
# A turn is work in progress, and that is the one difference.
IN_PROGRESS = ("old_failure", "test_first")


def project_with(tests):
    project = Shop(tests, terms='protect = ["LICENSE"]')
    contract = project.files.contents["upheld.toml"].decode()
    project.files.write(
        "upheld.toml", contract.replace("run_files", 'inputs = ["*.py"]\nrun_files')
    )
    project.workspace.commit("start")
    project.engine.accept()
    return project


def listing(findings):
    return sorted((each["kind"], each["verdict"], each["file"] or "") for each in findings)


def assert_drawn_alike(overview):
    """The page, the Markdown, SARIF and the annotations, against the report's own data."""
    findings = overview.verification.findings
    page, markdown = as_page(overview), as_markdown(overview)
    assert f"<title>{overview.verdict} " in page
    assert f"**{overview.verdict}**" in markdown.partition("\n")[0]
    assert re.findall(r'data-finding="(\w+)"', html.unescape(page)) == [f.kind for f in findings]
    top = re.split(r"\nElsewhere|Tree `", markdown)[0]
    lowering = re.findall(r"(?m)^- \S+ \*\*(\w+)\*\*", top)
    assert lowering == [each.verdict for each in findings]
    kinds = {each.kind for each in findings}
    assert {
        each["ruleId"] for each in json.loads(as_sarif(overview))["runs"][0]["results"]
    } == kinds
    assert set(re.findall(r"title=Upheld%3A (\w+)", as_workflow_commands(overview))) == kinds


@settings(max_examples=120)
@given(
    old_tests=st.sampled_from([OLD, OLD + NEEDS_FIX.replace("test_total", "test_old")]),
    was_verified=st.booleans(),
    source=st.sampled_from(SOURCES),
    tests=st.sampled_from(TESTS),
    others=st.sets(st.sampled_from(OTHER_FILES)),
    message=st.sampled_from(MESSAGES),
)
def test_any_change(old_tests, was_verified, source, tests, others, message):
    project = project_with(old_tests)
    if was_verified:
        project.engine.verify()
    agent, engine = Agent(project), project.engine
    edits = {"app.py": source or BUGGY + "# read\n", "test_app.py": tests}
    for path, text in (edits | dict.fromkeys(sorted(others), "new")).items():
        if text:
            agent.edit(path, text)
    answer = agent.stop(message)

    receipt = as_json(engine.status())
    signed = engine.log(kind="stop")[0].pin.payload
    without_base = engine.report()
    for view in (signed, as_json(without_base.verification)):
        assert view["verdict"] == receipt["verdict"]
        assert listing(view["findings"]) == listing(receipt["findings"])
    assert answer.refusal or answer.receipt.startswith(receipt["verdict"])

    expected = [
        each | {"verdict": "FAIL"} if each["kind"] in IN_PROGRESS else each
        for each in receipt["findings"]
    ]
    verified = engine.verify(base="start", claim=message)
    with_base = engine.report(base="start", claim=message)
    for view in map(as_json, (verified, with_base.verification)):
        assert listing(view["findings"]) == listing(expected)
        assert {f["reason"] for f in view["findings"]} == {f["reason"] for f in expected}
        assert view["verdict"] == worst(["PASS", *(each["verdict"] for each in expected)])
    assert_drawn_alike(without_base)
    assert_drawn_alike(with_base)


def test_a_flaky_result_is_in_every_view():
    agent = Agent(project := Project())
    agent.edit("app.py", "better")
    agent.shell("pytest", FAILED, exit_code=1)
    agent.shell("pytest", PASSED)
    assert "flaky" in agent.stop("All tests pass.").for_the_person
    overview = project.engine.report()
    views = (project.engine.status(), project.engine.verify(base="start"), overview.verification)
    assert [[each.kind for each in view.findings] for view in views] == [["flaky"]] * 3
    assert project.engine.log(kind="stop")[0].pin.payload["findings"][0]["kind"] == "flaky"
    assert_drawn_alike(overview)
