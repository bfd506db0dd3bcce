"""`verify --base`: a branch cannot choose its own judge."""

import pytest

import upheld
from tests.engine.project import CONTRACT, Project
from tests.support import kinds
from upheld.domain.errors import IdentityError

TEST = "def test_a():\n    assert f() == 1\n\n\ndef test_b():\n    assert g() == 2\n"


@pytest.fixture
def ci():
    return Project(seed=1)


def team(ci, terms=""):
    return f'{CONTRACT}[keys]\nci = "{ci.engine.identity().line}"\n{terms}'


def fetch_a_run(project, ci):
    ci.files.contents.update(project.files.contents)
    ci.engine.run()
    project.ledger.merge(list(ci.ledger.find()))


def test_the_teams_keys_come_from_the_base_alone(ci):
    listed, unlisted = Project(team(ci)), Project()
    unlisted.files.write("upheld.toml", team(ci).encode())
    for project in (listed, unlisted):
        fetch_a_run(project, ci)
    assert listed.engine.verify(base="start", run=False).verdict == "PASS"
    assert listed.engine.verify(run=False).verdict == "UNKNOWN"
    assert unlisted.engine.verify(base="start", run=False).verdict == "UNKNOWN"


def test_a_key_that_the_user_revoked_stays_revoked(ci):
    project = Project(team(ci))
    fetch_a_run(project, ci)
    project.engine.trust(ci.engine.identity().line, name="ci")
    project.engine.revoke("ci")
    assert project.engine.verify(base="start", run=False).verdict == "UNKNOWN"


def test_a_contract_can_demand_one_keys_evidence(ci):
    project = Project(team(ci, '[contract]\nsigned_by = ["ci"]\n'))
    project.engine.run()
    report = project.engine.verify(base="start")
    assert (report.verdict, project.ran) == ("UNKNOWN", ["pytest"])
    assert "signed by ci" in report.notes[0]
    assert report.checks[0].advice.startswith("Have ci run it")
    fetch_a_run(project, ci)
    assert project.engine.verify(base="start").verdict == "PASS"


def test_weakened_tests_are_reported():
    project = Project(**{"test_app.py": TEST})
    project.files.write("test_app.py", TEST.partition("\n\n")[0].encode())
    report = project.engine.verify(base="start", claim="All tests pass.")
    assert report.verdict == "CONDITIONAL"
    assert [(each.kind, each.test) for each in report.findings] == [("test_removed", "test_b")]


def test_a_test_file_that_cannot_be_parsed_is_never_passed():
    project = Project(**{"app.test.js": "`\nit('a', () => {})\nlog(`b`)"})
    project.files.write("app.test.js", b"`\nit.skip('a', () => {})\nlog(`b`)")
    report = project.engine.verify(base="start")
    assert (report.verdict, kinds(report)) == ("UNKNOWN", ["not_compared"])
    assert report.findings[0].names == ("app.test.js",)


def test_a_change_to_the_contract_is_pointed_out():
    project = Project()
    assert project.engine.verify(base="start").notes == ()
    project.files.remove("upheld.toml")
    assert kinds(project.engine.verify(base="start")) == ["contract_changed"]


def test_a_mistyped_identity_gets_no_key():
    with pytest.raises(IdentityError):
        upheld.Engine(**Project().ports, identity="tpyo").verify(base="start")
