import attrs
import pytest

from tests.engine.project import PASSED, Project
from upheld import UpheldError, Verdict


def verdict(project):
    return project.check(run=False).verdict


def test_revoking_changes_verdicts_and_never_the_record(project):
    project.acting_as("ci").run()
    assert "not trusted" in project.check(run=False).reason
    project.engine.trust("ci")
    assert verdict(project) is Verdict.PASS
    before = dict(project.ledger.pins)
    project.engine.revoke("ci")
    assert verdict(project) is Verdict.UNKNOWN
    assert before.items() <= project.ledger.pins.items()
    assert project.engine.audit().ok


def test_a_key_is_trusted_only_for_what_was_said(project):
    project.acting_as("ci").run()
    project.engine.trust("ci", purposes=["claims"])
    assert verdict(project) is Verdict.UNKNOWN
    project.engine.trust("ci", purposes=["evidence"])
    assert project.engine.revoke("ci", purposes=["claims"]).purposes == ("evidence",)
    assert verdict(project) is Verdict.PASS


@pytest.mark.parametrize(("clock_ahead", "expected"), [(0, Verdict.UNKNOWN), (3600, Verdict.PASS)])
def test_a_later_failure_by_a_key_that_never_saw_the_pass(project, clock_ahead, expected):
    project.check()
    ci = project.acting_as("ci")
    project.engine.trust("ci")
    project.commands.on("pytest", exit_code=1)
    project.clock.advance(60 + clock_ahead)
    (failure,) = ci.run()
    project.clock.advance(-clock_ahead)
    assert failure.pin.order == 1
    assert verdict(project) is expected
    project.commands.on("pytest", output=PASSED)
    assert (project.check().verdict, project.check().flaky) == (Verdict.PASS, True)


def test_trust_is_not_passed_along(project):
    project.acting_as("stranger").run()
    project.acting_as("ci").trust("stranger")
    project.engine.trust("ci")
    assert verdict(project) is Verdict.UNKNOWN


def test_an_altered_revocation_does_not_restore_trust(project):
    project.acting_as("ci").run()
    project.engine.trust("ci")
    project.engine.revoke("ci")
    pin = project.engine.log()[0].pin
    project.ledger.pins[pin.id] = attrs.evolve(pin, payload=pin.payload | {"for": ["evidence"]})
    assert verdict(project) is Verdict.UNKNOWN


def test_users_may_revoke_their_own_key_and_trust_it_again(project):
    project.check()
    project.engine.revoke("default")
    assert verdict(project) is Verdict.UNKNOWN
    project.engine.trust("default")
    assert verdict(project) is Verdict.PASS


def test_a_name_belongs_to_one_trusted_key(project):
    theirs = Project(seed=1).engine.identity()
    with pytest.raises(UpheldError, match="--name"):
        project.engine.trust(theirs.line)
    assert project.engine.trust(theirs.pem, name="them").identity.key == theirs.key


def test_anothers_acceptance_is_not_ours(project):
    project.files.write("upheld.toml", '[checks.tests]\nrun = "true"')
    project.acting_as("ci").accept()
    project.engine.trust("ci")
    assert not project.engine.verify(run=False).accepted
