"""The diff in a report: what it shows, what stands beside it, and what it never shows."""

import re

import pytest
from attrs import evolve

import upheld
from tests.engine.gate.session import Agent
from tests.engine.gate.test_experiments import FIXED, OLD, VACUOUS, Shop
from tests.engine.project import Project
from tests.engine.report.scene import HOSTILE, Scene, section, words
from tests.support import repository, write
from upheld.cli.output import as_json
from upheld.cli.report.annotations import as_sarif, as_workflow_commands
from upheld.cli.report.formats import as_markdown, as_page
from upheld.domain.change.proof.model import Proof
from upheld.domain.change.trace.execution import ChangedStatement, Execution
from upheld.domain.masking.shapes import without_secrets
from upheld.engine.report.changes import MOST_FILES, MOST_LINES
from upheld.engine.report.listing import Remark, listing_of


def lines_in(report, path):
    [file] = (each for each in report.change.files if each.path == path)
    return [line for hunk in file.listing.hunks for line in hunk]


def remarked(report, path):
    return [(line.sign, line.text) for line in lines_in(report, path) if line.remarks]


def test_a_deleted_test_is_shown_as_code_with_its_finding():
    project = Shop(OLD + VACUOUS)
    project.files.write("test_app.py", OLD)
    project.engine.verify()
    report = project.engine.report()
    assert remarked(report, "test_app.py") == [("-", "def test_total():")]
    assert all("total() < 9" in text for text in (words(as_page(report)), as_markdown(report)))


def test_an_experiments_finding_has_its_code_a_link_and_a_next_step_and_nothing_green():
    project = Shop()
    project.files.write("app.py", FIXED)
    project.files.write("test_app.py", OLD + VACUOUS)
    project.engine.prove()
    report = project.engine.report(base="start")
    page = as_page(report)
    assert remarked(report, "test_app.py") == [("+", "def test_total():")]
    assert 'href="#finding-0"' in page
    assert all(f'id="{target}"' in page for target in re.findall(r'href="#([^"]*)"', page))
    assert report.verification.next_step in words(section(page, "verdict"))
    assert "good" not in section(page, "verdict")


def test_a_skip_is_shown_on_its_line():
    project = Shop(OLD + VACUOUS)
    project.files.write("test_app.py", f"{OLD}@pytest.mark.skip\n{VACUOUS}")
    report = project.engine.report(base="start")
    [(_, text)] = remarked(report, "test_app.py")
    assert text in ("@pytest.mark.skip", "def test_total():")


def test_without_a_base_the_diff_is_the_last_turns_even_if_it_was_committed():
    project = Shop()
    project.files.write("notes.txt", "a person's edit")
    agent = Agent(project)
    agent.edit("app.py", FIXED)
    agent.stop("Edited.")
    project.workspace.commit("turn")
    report = project.engine.report()
    assert (report.scope, [each.path for each in report.change.files]) == ("turn", ["app.py"])
    assert [line.sign for line in lines_in(report, "app.py")] == ["-", "+"]


def test_twelve_failing_tests_are_each_named_once_and_lint_comes_before_the_code():
    scene = Scene()
    failed = "".join(f"FAILED test_app.py::test_n{n:02} - assert {n} == 7\n" for n in range(12))
    output = f"=== short test summary info ===\n{failed}12 failed in 0.01s\n"
    scene.commands.respond("pytest", lambda command: (1, output))
    scene.commands.respond("ruff check .", lambda command: (1, "Found 1 error.\n"))
    scene.edit("bad")
    report = scene.engine.report()
    page = re.sub(r"(?s)<pre>.*?</pre>", "", as_page(report))  # a run's output, which is folded
    assert sorted(re.findall(r"test_n(\d\d)", page)) == [f"{n:02}" for n in range(12)]
    assert "lint fails" in words(section(page, "verdict"))
    named = re.findall(r"test_n\d\d", as_markdown(report))
    assert len(named) == len(set(named)) > 3


def test_lines_that_no_test_ran_are_annotated_by_the_stretch():
    report = Project().engine.report()
    spans = [(1, 1, True), (2, 3, False), (4, 4, False), (9, 9, False)]
    execution = Execution(tuple(ChangedStatement("app.py", *span) for span in spans))
    traced = evolve(report.verification, found=(), proof=Proof((), (), execution))
    report = evolve(report, verification=traced)
    title = "title=Upheld%3A lines_not_run"
    assert as_workflow_commands(report).splitlines() == [
        f"::notice file=app.py,line=2,endLine=4,{title}::No test ran these lines.",
        f"::notice file=app.py,line=9,endLine=9,{title}::No test ran this line.",
    ]
    assert as_sarif(report).count('"level": "note"') == 2


@pytest.mark.parametrize("name", [".env", "web/.env.local", "prod.env", ".dev.vars", "id_rsa"])
def test_a_file_of_secrets_is_named_and_never_shown(name):
    project = Project(**{name: "COLOUR=earlier\n"})
    project.files.write(name, "COLOUR=present\n")
    report = project.engine.report(base="start")
    everything = as_page(report) + as_markdown(report) + str(as_json(report))
    assert "a file of secrets" in everything
    assert "COLOUR" not in everything


def test_the_diff_is_masked_by_value_and_by_shape(tmp_path):
    token, value = "ghp_" + "a1B2" * 9, "plum-walrus-ledge"
    files = {"upheld.toml": '[checks.tests]\nrun = "true"\n', ".gitignore": ".env\n"}
    engine = upheld.open(repository(tmp_path, files | {"app.py": f"call({token!r})\n"}))
    engine.init()
    write(tmp_path, {".env": f"GREETING={value}\n", "app.py": f"call({value!r})\n"})
    for base in (None, "HEAD"):
        report = engine.report(base=base)
        assert [line.text for line in lines_in(report, "app.py")] == ["call('[secret]')"] * 2
        everything = as_page(report) + as_markdown(report) + str(as_json(report))
        assert (token in everything, value in everything) == (False, False)


def test_a_key_of_many_lines_is_masked_and_the_lines_after_it_keep_their_numbers():
    body = "".join(f"{'MIIEvQIBADANBgkq' * 4}{n}\n" for n in range(9))
    text = f'KEY = """-----BEGIN PRIVATE KEY-----\n{body}-----END PRIVATE KEY-----"""\nlast = 1\n'
    edited = text.replace("q4\n", "q5\n").replace("last = 1", "last = 2")
    listing = listing_of((text, edited), {12: False}, [], mask=without_secrets, most=99)
    lines = [line for hunk in listing.hunks for line in hunk]
    assert not any("MIIE" in line.text for line in lines)
    assert (lines[-1].number, lines[-1].text, lines[-1].ran) == (12, "last = 2", False)


def test_a_remark_keeps_its_line_when_a_file_is_cut_short():
    text = "".join(f"line {number}\n" for number in range(1, 1001))
    remarks = [Remark(text="Look.", line=900), Remark(text="Gone.", line=2000)]
    listing = listing_of(("", text), {}, remarks, mask=str, most=50)
    assert [line.text for hunk in listing.hunks for line in hunk if line.remarks] == ["line 900"]
    assert (listing.length, listing.left_out, listing.remarks) == (50, 950, (remarks[1],))


def test_a_large_change_makes_a_page_of_bounded_size_that_says_what_is_left_out():
    project = Project()
    for number in range(500):
        project.files.write(f"notes/{number}.txt", "a line\n" * 100)
    report = project.engine.report()
    change, page = report.change, as_page(report)
    assert len(change.files) <= MOST_FILES
    assert sum(each.listing.length for each in change.files) == MOST_LINES
    assert f"Left out to fit: {500 - len(change.files)} changed files" in page
    assert len(page) < 1_000_000


def test_code_stays_text():
    project = Shop(OLD + f"def test_odd():\n    assert {HOSTILE!r}\n    '''\n```\n::error::x'''\n")
    project.files.write("test_app.py", OLD)
    report = project.engine.report(base="start")
    markdown = as_markdown(report)
    assert "<script>" in markdown
    assert "<script>" not in as_page(report)
    assert re.findall(r"(?m)^ *(?:```|::)|##\[", markdown) == ["```", "```"]
