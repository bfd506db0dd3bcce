"""A run counts while its surroundings last, and no longer."""

import pytest

from tests.engine.project import FAILED, PASSED, Project
from tests.support import kinds

SETTINGS = "fee = environ['FEE']\nBaseSettings(env_prefix='shop_')\nenviron['MAIL_' + name]\n"


@pytest.fixture
def project():
    """Its tests have passed."""
    project = Project(**{"settings.py": SETTINGS, "NOTES.md": "Set TOKEN."})
    project.surroundings.put_program("pytest", "8")
    project.surroundings.install("node_modules", "left")
    project.surroundings.put_ignored(".env", "A=1")
    project.clock.advance(1)
    assert project.check().verdict == "PASS"
    project.clock.advance(1)
    return project


def assert_stale(project, difference):
    check = project.check(run=False)
    assert (check.verdict, difference in check.reason) == ("UNKNOWN", True)
    project.clock.advance(1)
    assert project.check().ran
    assert not project.check().ran


@pytest.mark.parametrize(
    ("control", "arguments", "difference"),
    [
        ("install", ("node_modules", "left", "right"), "the installed packages"),
        ("edit_within", ("node_modules",), "the installed packages"),
        ("put_program", ("pytest", "9"), "the program `pytest`"),
        ("put_ignored", (".env", "A=2"), "the ignored .env"),
        ("put_ignored", (".env", None), "the ignored .env"),
        ("put_ignored", ("local.py", "x = 1"), "the ignored local.py"),
    ],
)
def test_a_pass_is_stale_once_its_surroundings_change(project, control, arguments, difference):
    getattr(project.surroundings, control)(*arguments)
    assert_stale(project, difference)


@pytest.mark.parametrize("name", ["FEE", "TZ", "PYTEST_ADDOPTS", "MAIL_HOST", "SHOP_TAX_RATE"])
def test_so_it_is_after_a_variable_that_the_code_or_its_tool_reads(project, name):
    project.environment.exported[name] = "5"
    assert_stale(project, f"the variable {name}")


def test_a_failure_goes_stale_too(project):
    project.files.write("app.py", "bug")
    assert project.check().verdict == "FAIL"
    project.surroundings.put_program("pytest", "9")
    assert_stale(project, "it failed on these files")


@pytest.mark.parametrize("name", ["TERM", "CI", "SHLVL", "CLAUDECODE", "TOKEN", "MAILBOX_SIZE"])
def test_the_shells_variables_and_those_that_no_code_reads_change_nothing(project, name):
    project.files.write("shell.py", "TERM, CI, SHLVL, CLAUDECODE")
    project.check()
    project.environment.exported[name] = "5"
    assert project.check(run=False).verdict == "PASS"


@pytest.mark.parametrize("path", ["run.log", ".coverage", "app.pyc", ".eslintcache"])
def test_nor_do_caches_and_logs(project, path):
    project.surroundings.put_ignored(path, "noise")
    assert project.check(run=False).verdict == "PASS"


def test_nor_does_a_program_that_the_check_does_not_start(project):
    project.surroundings.put_program("node", "24")
    assert project.check(run=False).verdict == "PASS"


def test_nor_does_what_the_run_itself_writes(project):
    def write_database(_):
        project.surroundings.put_ignored("test.sqlite", f"run {len(project.ran)}")
        return 0, PASSED

    project.commands.respond("pytest", write_database)
    for text in ("one", "two"):
        project.files.write("app.py", text)
        assert project.check().ran
        project.clock.advance(1)
    project.files.write("app.py", "one")
    assert project.check(run=False).verdict == "PASS"


def test_a_teammates_pass_counts_as_theirs_until_a_run_here_disagrees():
    ours, theirs = Project(), Project(seed=1)
    ours.engine.trust(theirs.engine.identity().line, name="teammate")
    theirs.surroundings.put_program("pytest", "9")
    [run] = theirs.engine.run()
    ours.ledger.merge(theirs.ledger.pins.values())
    check = ours.check()
    assert (check.verdict, ours.ran) == ("PASS", [])
    assert check.reason.endswith(f"It was run elsewhere, by {run.pin.creator}.")
    ours.commands.on("pytest", output=FAILED, exit_code=1)
    ours.engine.run()
    check = ours.check()
    assert (check.verdict, "elsewhere" in check.reason) == ("FAIL", False)
    assert kinds(ours.engine.verify()) == ["check_fails"]
