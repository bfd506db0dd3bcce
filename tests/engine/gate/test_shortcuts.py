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


def test_to_call_it_a_fix_is_not_shown_false():
    answer = after_a_suppression().stop("I fixed the lint error.")
    assert (answer.refusal, TOLD in answer.notices) == ("", True)


def test_to_say_that_no_test_changed_is():
    test = "import pytest\n\n\ndef test_a():\n    assert f() == pytest.approx(1, abs=%s)\n"
    agent = Agent(Project(**{"test_app.py": test % 0.01}))
    agent.edit("test_app.py", test % 5)
    assert "says otherwise" in agent.stop("I reworked it without changing the tests.").refusal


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
