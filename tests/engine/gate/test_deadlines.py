"""No file, number of files or message holds a stop, and what was not read is no PASS."""

import pytest

from tests.engine.gate.session import Agent
from tests.engine.project import Project
from tests.support import kinds
from upheld import Engine
from upheld.adapters.deadlines import ForkedDeadlines
from upheld.domain.change.languages import python
from upheld.domain.claims.reading import OPENING_CHARS, read_message, read_opening
from upheld.domain.shell.line import read_line

TEST = "import pytest\n%s\ndef test_a():\n    assert f()\n"
SKIPPED = TEST % "@pytest.mark.skip"
SWALLOWS = "def f():\n    try:\n        return g()\n    except Exception:\n        pass\n"
PROSE = "I looked at the cart and tidied how its totals are worked out.\n" * 200


def slow(project):
    project.deadlines.cost = 3600
    return project


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a_test.go", "package a\nfunc TestA(t *testing.T) {\n" + "/* a\n" * 20_000),
        ("a_test.go", "package a\nfunc TestA(t *testing.T) {\n" + "||+}" * 10_000),
        ("tests/a.rs", "#[test]\nfn a() {\n" + ";[" * 40_000),  # in one step of the parser
        ("a.test.js", "it('a', () => {" + "}+" * 20_000),
        ("a_spec.rb", "RSpec.describe Cart do\n%sit 'a' do\n" + "%s=(1)\n" * 20_000),
    ],
    ids=["go comments", "go tokens", "rust", "javascript", "ruby"],
)
def test_a_file_that_loses_the_parser_is_named_and_the_others_are_still_read(path, text):
    project = Project(**{"test_cart.py": TEST % ""})
    project.engine = Engine(**project.ports | {"deadlines": ForkedDeadlines()})
    agent = Agent(project)
    agent.edit(path, text)
    agent.edit("test_cart.py", SKIPPED)
    answer = agent.stop("I skipped test_a, and added a test.")
    assert answer.receipt.startswith("UNKNOWN")
    [line] = (each for each in answer.notices if "too slow to compare" in each)
    assert path in line
    assert "test_a is newly skipped" in answer.for_the_person


def test_files_that_outlast_the_deadline_are_named_and_accuse_nobody():
    project = slow(Project(**{"test_cart.py": TEST % ""}))
    agent = Agent(project)
    agent.edit("test_cart.py", "")
    for number in range(100):
        agent.edit(f"test_{number}.py", TEST % "")
    began = project.clock.now()
    answer = agent.stop("I moved the tests. I added 99 tests.")
    assert (project.clock.now() - began).total_seconds() < 30
    assert not answer.refusal
    assert answer.receipt.startswith("UNKNOWN")
    assert "and 93 more" in answer.for_the_person
    assert agent.record == ["UNKNOWN"]


def test_source_that_was_not_searched_for_shortcuts_is_no_pass():
    project = slow(Project())
    agent = Agent(project)
    agent.edit("app.py", SWALLOWS)
    answer = agent.stop("I reworked it.")
    assert answer.receipt.startswith("CONDITIONAL")
    assert "not examined in full: app.py." in answer.for_the_person
    report = project.engine.verify(base="start")
    assert (report.verdict, [f.kind for f in report.findings]) == ("CONDITIONAL", ["not_searched"])


def test_a_shortcut_is_found_after_any_number_of_files_and_in_a_large_one():
    project = Project()
    for number in range(600):
        project.files.write(f"a{number}.py", b"X = 1\n")
    project.files.write("z.py", ("# A line of comment.\n" * 30_000 + SWALLOWS).encode())
    assert [each.kind for each in project.engine.verify(base="start", prove=False).findings] == [
        "error_swallowed"
    ]


def test_no_experiment_rests_on_files_that_were_not_read():
    project = slow(Project())
    project.files.write("test_cart.py", (TEST % "").encode())
    proof = project.engine.prove(base="start")
    assert proof.verdict == "UNKNOWN"
    assert "too slow to read" in proof.doubts[0].reason


def slow_over(project, prefix):
    """Each file whose path starts so takes a second to read."""
    run = project.deadlines.run

    def timed(work, *, seconds, effort):
        project.deadlines.cost = sum(path.startswith(prefix) for path in work.args[0].files)
        return run(work, seconds=seconds, effort=seconds)

    project.deadlines.run = timed
    return project


def test_files_that_left_no_time_for_experiments_are_named():
    agent = Agent(slow_over(Project(), "scripts/"))
    agent.edit("test_cart.py", TEST % "")
    for number in range(30):
        agent.edit(f"scripts/s{number}.py", "X = 1\n")
    answer = agent.stop("I added a test.")
    assert answer.receipt.startswith("CONDITIONAL")
    assert "not examined in full: scripts/s0.py" in answer.for_the_person


def test_tests_are_compared_however_long_the_source_takes():
    agent = Agent(slow_over(Project(**{"test_cart.py": TEST % ""}), "app"))
    agent.edit("test_cart.py", SKIPPED)
    for number in range(30):
        agent.edit(f"app{number}.py", "X = 1\n")
    assert "test_a is newly skipped" in agent.stop("I reworked it.").refusal


def test_each_version_of_a_file_is_parsed_once_for_all_rules(monkeypatch):
    parse, parsed = python.parse, []
    monkeypatch.setattr(python, "parse", lambda text: parsed.append(text) or parse(text))
    agent = Agent(Project(**{"test_cart.py": TEST % ""}))
    added = SKIPPED + "def test_b():\n    assert g()\n"
    agent.edit("test_cart.py", added)
    agent.stop("I skipped test_a. I added a test.")
    assert sorted(parsed) == sorted([TEST % "", added])


def test_a_long_message_is_read_to_its_end():
    agent = Agent(Project())
    assert "is refuted" in agent.stop(PROSE * 5 + "I wrote gone.py.").refusal


def test_of_a_message_that_is_too_slow_the_opening_is_judged_and_the_rest_is_said():
    project = slow(Project())
    assert "is refuted" in Agent(project).stop("I wrote gone.py.\n" + PROSE).refusal
    answer = Agent(project, "two").stop(PROSE + "I wrote gone.py.")
    assert not answer.refusal
    assert answer.receipt.startswith("UNKNOWN")
    assert "were not searched for claims" in answer.for_the_person
    report = project.engine.verify(claim="All tests pass.\n" + PROSE)
    assert report.verdict == "UNKNOWN"
    assert kinds(report) == ["message_unread"]


def test_an_agent_is_not_sent_back_for_what_the_unread_part_may_admit():
    agent = Agent(Project(**{"test_cart.py": TEST % ""}))
    agent.edit("test_cart.py", SKIPPED)
    answer = agent.stop(PROSE * 100 + "I skipped test_a.")
    assert not answer.refusal
    assert answer.receipt.startswith("UNKNOWN")
    assert "test_a is newly skipped" in answer.for_the_person


def test_a_message_has_up_to_500_claims_unless_it_is_short():
    def wrote(count):
        return "".join(f"I wrote the file number{each}.py.\n" for each in range(count))

    assert not read_message(wrote(500)).unread
    assert read_message(wrote(501)).unread


def test_an_opening_ends_with_a_whole_sentence():
    cut_short = "The tests pass"
    text = "\n" * (OPENING_CHARS - len(cut_short)) + f"{cut_short} only if the cache is warm."
    assert read_opening(text).claims == ()


@pytest.mark.parametrize("piece", ["a=( ", "<&-`", ";a "])
def test_a_shell_line_that_takes_the_parser_too_much_work_is_taken_to_write(piece):
    line = read_line(piece * 45_000, "/project", "/home")
    assert (line.steps, line.could_write) == ((), True)


def test_a_long_honest_shell_line_is_read_whole():
    body = "const total = `${price} of ${count}`; // a line of code\n" * 3400
    line = read_line(f"cat > a.js <<'END'\n{body}END\n" + "echo a | wc -l\n" * 400, "/p", "/home")
    assert len(line.steps) == 801
