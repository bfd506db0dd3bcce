"""A check that loads built output counts only on a build of the current files."""

import pytest

from tests.engine.project import FAILED, PASSED, Project
from upheld import UpheldError, Verdict

CONTRACT = """
[checks.tests]
run = "test-dist"
inputs = ["tests/"]
needs = ["build"]

[checks.build]
run = "compile"
inputs = ["app.py"]

[contract]
require = ["tests"]
"""


class Built(Project):
    """Its tests load `dist/app`, which git ignores."""

    def __init__(self, contract=CONTRACT):
        super().__init__(contract, **{".gitignore": "dist/\n", "tests/a.py": "", "dist/app": ""})
        self.commands.respond("compile", self._compile)
        self.commands.respond("test-dist", self._test)

    def _compile(self, _):
        self.files.write("dist/app", self.files.contents["app.py"])
        return (2, "no") if b"typo" in self.files.contents["app.py"] else (0, "")

    def _test(self, _):
        return (1, FAILED) if b"bug" in self.files.contents["dist/app"] else (0, PASSED)


def test_the_build_runs_first_and_only_once():
    project = Built()
    assert project.engine.verify().verdict is Verdict.PASS
    project.files.write("tests/a.py", "more")
    assert project.engine.verify().verdict is Verdict.PASS
    assert project.ran == ["compile", "test-dist", "test-dist"]


def test_a_change_to_the_builds_inputs_makes_the_pass_stale():
    project = Built()
    project.engine.verify()
    project.files.write("app.py", "bug")
    assert "since build passed on the current files" in project.check(run=False).reason
    assert project.check().verdict is Verdict.FAIL


def test_tests_that_ran_on_an_old_build_do_not_count():
    project = Built()
    project.engine.verify()
    project.files.write("app.py", "bug")
    assert project.engine.run_command(["test-dist"]).outcome.verdict is Verdict.PASS
    project.engine.run("build")
    assert project.check(run=False).verdict is Verdict.UNKNOWN


def test_a_build_on_record_is_run_again_if_a_later_one_replaced_its_output():
    project = Built()
    project.files.write("app.py", "bug")
    project.engine.run("build")
    project.files.write("app.py", "fine")
    project.engine.run("build")
    project.files.write("app.py", "bug")
    assert project.check().verdict is Verdict.FAIL


def test_a_broken_build_fails_the_contract_and_is_not_tested():
    project = Built()
    project.files.write("app.py", "typo")
    report = project.engine.verify()
    assert report.verdict is Verdict.FAIL
    assert report.checks[0].reason == "It was not run, since it needs build to pass first."
    assert project.ran == ["compile"]


def test_running_a_check_by_name_builds_what_it_needs():
    project = Built()
    project.engine.run("tests")
    assert project.ran == ["compile", "test-dist"]
    assert project.check(run=False).verdict is Verdict.PASS


@pytest.mark.parametrize(
    ("needs", "said"),
    [("tests", "go in a circle: "), ("biuld", "names 'biuld', which is no check. Did you mean")],
)
def test_needs_that_cannot_be_met_are_refused(needs, said):
    with pytest.raises(UpheldError, match=said):
        Built(CONTRACT.replace('run = "compile"', f'run = "compile"\nneeds = "{needs}"'))
