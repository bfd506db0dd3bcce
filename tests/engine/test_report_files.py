"""`junit` as a file, a folder or a pattern. Only what this run wrote counts."""

import pytest

from tests.engine.project import Project
from upheld import Verdict


def report(name, inside=""):
    return f"<testsuite><testcase name='{name}'>{inside}</testcase></testsuite>"


@pytest.mark.parametrize("junit", ["out", "out/", "out/*/*.xml", "**/unit/*.xml", "o*/**"])
def test_the_reports_of_this_run_are_added_up(junit):
    project = Project(f'[checks.tests]\nrun = "suite"\ncwd = "api"\njunit = "{junit}"\n')
    project.files.write("api/out/unit/old.xml", report("old", "<failure/>"))
    before = project.engine.verify(run=False).tree

    def suite(_):
        for name in "ab":
            project.files.write(f"api/out/unit/{name}.xml", report(name))
        return 0, ""

    project.commands.respond("suite", suite)
    check = project.check()
    assert (check.verdict, check.evidence.counts.passed) == (Verdict.PASS, 2)
    assert check.evidence.tree == before


def test_source_in_a_folder_of_reports_still_counts():
    project = Project('[checks.tests]\nrun = "pytest"\njunit = "out"\n')
    before = project.engine.verify(run=False).tree
    project.files.write("out/code.py", "")
    assert project.engine.verify(run=False).tree != before
