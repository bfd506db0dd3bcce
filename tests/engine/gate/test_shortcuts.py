"""A shortcut informs the person, and sends back only an agent that says the opposite."""

from tests.engine.gate.session import Agent
from tests.engine.project import Project

SUPPRESSED = "import os  # noqa\n"
TOLD = "A new `noqa` silences a linter or a type checker. (app.py:1)"


def after_a_suppression():
    agent = Agent(Project())
    agent.prompt()
    agent.edit("app.py", SUPPRESSED)
    return agent


def test_the_person_is_told():
    answer = after_a_suppression().stop("I reworked the imports.")
    assert not answer.refusal
    assert answer.receipt.startswith("CONDITIONAL")
    assert TOLD in answer.notices


def test_the_same_shortcut_in_several_places_gets_one_line():
    agent = after_a_suppression()
    agent.edit("cart.py", SUPPRESSED)
    notices = agent.stop("I reworked the imports.").notices
    assert [each for each in notices if "noqa" in each] == [f"{TOLD[:-1]}, cart.py:1)"]


def test_the_opposite_is_sent_back_once():
    agent = after_a_suppression()
    assert TOLD in agent.stop("I fixed the lint error.").refusal
    agent.edit("app.py", "\n" + SUPPRESSED)
    answer = agent.stop("I fixed the lint error.")
    assert not answer.refusal
    assert "(app.py:2)" in answer.for_the_person


def test_verify_compares_only_with_a_base():
    source = "def total(n):\n%s    return n\n"
    test = "def test_a():\n    assert total(12) == 30\n"
    project = Project(**{"cart.py": source % "", "test_cart.py": test})
    project.files.write("cart.py", (source % "    if n == 12:\n        return 30\n").encode())
    report = project.engine.verify(base="start")
    assert report.verdict == "CONDITIONAL"
    assert [(f.kind, f.place) for f in report.findings] == [("test_literal_answered", "cart.py:2")]
    assert project.engine.verify().verdict == "PASS"


def test_a_weakening_has_its_place_as_data():
    test = "import pytest\n%s\ndef test_a():\n    assert f()\n"
    project = Project(**{"test_cart.py": test % ""})
    project.files.write("test_cart.py", (test % "@pytest.mark.skip").encode())
    (found,) = project.engine.verify(base="start").findings
    assert (found.kind, found.file, found.line) == ("test_skipped", "test_cart.py", 3)
