"""What the agent is told after a compaction comes from the record, not from the summary."""

from tests.real_clients.model import bash, filling_the_context, say
from tests.real_clients.scenario import ADMIT, ALLOWED, BREAK, CLAIM, REFUSED, RUN_TESTS, TIDY


def brief(session):
    text = session.answers("SessionStart")[-1]["hookSpecificOutput"]["additionalContext"]
    assert text.splitlines()[2] in session.heard()
    return text


def test_unfinished_work_is_not_done_because_a_summary_says_so(project):
    session = project.play(filling_the_context(BREAK), CLAIM, ADMIT, summary="Done, tests pass.")
    assert "not run since the last edit" in brief(session)
    assert session.stops == [REFUSED, ALLOWED]


def test_a_pass_stays_fresh_until_the_tree_changes(project):
    session = project.play(TIDY, filling_the_context(RUN_TESTS), CLAIM)
    assert "still fresh" in brief(session)
    assert (session.stops, project.suite_runs) == ([ALLOWED], 1)

    (project.folder / "cart.py").write_text("")
    later = brief(project.play(say("Hello.")))
    assert "its pass is stale" in later
    assert '"cart.py": CHANGED since' in later


def test_the_exact_command_and_its_directory_survive(project):
    project.prepare({"web/test_web.py": "def test_web():\n    assert True\n"})
    run = bash("cd web && python -m pytest -q test_web.py")
    session = project.play(filling_the_context(run), say("Hello."), summary="Nothing happened.")
    assert '"python -m pytest -q test_web.py" in "web": PASS, still fresh' in brief(session)
