"""What `export` signs, what it refuses to, and that other people's tools accept the result."""

import json
from base64 import b64decode, b64encode

import pytest
from attrs import evolve
from google.protobuf.json_format import Parse, ParseDict
from in_toto_attestation.predicates.test_result.v0 import test_result_pb2
from in_toto_attestation.v1 import statement_pb2
from in_toto_attestation.v1.resource_descriptor import ResourceDescriptor
from in_toto_attestation.v1.statement import Statement
from securesystemslib.dsse import Envelope
from securesystemslib.exceptions import VerificationError
from securesystemslib.signer import SSlibKey

from tests.cli.program import Program
from tests.engine.project import CONTRACT, Project
from tests.support import SHARED, commit, git, repository, write
from upheld.domain.attestation import signed_bytes
from upheld.domain.errors import InputError

SHELL_CONTRACT = {"upheld.toml": '[checks.tests]\nrun = "true"\n'}


def statement_in(envelope):
    return json.loads(b64decode(envelope["payload"]))


def only_statement(engine, *pins):
    (envelope,) = engine.export(*pins).envelopes
    return statement_in(envelope)


@pytest.mark.conformance
def test_the_signed_bytes_are_those_of_the_dsse_vector():
    vector = json.loads((SHARED / "vectors/dsse/hello-world.json").read_text())
    assert signed_bytes(vector["payloadType"], vector["body"].encode()) == vector["pae"].encode()


def test_lengths_count_bytes():
    assert signed_bytes("é", "过".encode()) == "DSSEv1 2 é 3 过".encode()


def test_securesystemslib_verifies_an_envelope_until_it_is_changed(project):
    project.engine.verify()
    public = project.engine.identity().key
    key = SSlibKey(public, "ed25519", "ed25519", {"public": public})
    (envelope,) = project.engine.export().envelopes
    received = Envelope.from_dict(json.loads(json.dumps(envelope)))
    assert received.payload_type == "application/vnd.in-toto+json"
    assert received.verify([key], 1) == {public: key}

    envelope["payload"] = b64encode(received.payload.replace(b"PASSED", b"FAILED")).decode()
    with pytest.raises(VerificationError):
        Envelope.from_dict(envelope).verify([key], 1)


@pytest.mark.parametrize(
    ("code", "result", "failed"),
    [
        ("fine", "PASSED", []),
        ("bug", "FAILED", ["test_app.py::test_total"]),
    ],
)
def test_in_totos_bindings_read_each_result(project, code, result, failed):
    project.files.write("app.py", code.encode())
    tree = project.engine.verify().tree
    (envelope,) = project.engine.export().envelopes

    statement = Parse(b64decode(envelope["payload"]), statement_pb2.Statement())
    Statement.copy_from_pb(statement).validate()
    assert statement.predicate_type == "https://in-toto.io/attestation/test-result/v0.1"
    assert dict(statement.subject[0].digest) == {"gitTree": tree}
    predicate = ParseDict(statement_in(envelope)["predicate"], test_result_pb2.TestResult())
    ResourceDescriptor.copy_from_pb(predicate.configuration[0]).validate()
    assert (predicate.result, list(predicate.failed_tests)) == (result, failed)


def test_a_stale_run_is_exported_only_by_name_and_about_its_own_tree(project):
    before = project.engine.verify()
    project.files.write("app.py", b"edited")
    export = project.engine.export()
    assert (export.envelopes, [check.name for check in export.missing]) == ((), ["tests"])
    pin = before.checks[0].pin
    statement = only_statement(project.engine, pin[:8], pin)
    assert statement["subject"][0]["digest"] == {"gitTree": before.tree}
    assert project.ran == ["pytest"]


def test_an_inconclusive_run_is_never_exported(project):
    project.commands.respond("pytest", lambda _: (0, "3 skipped in 0.01s\n"))
    (run,) = project.engine.run()
    assert project.engine.export().envelopes == ()
    with pytest.raises(InputError, match="neither passed nor failed"):
        project.engine.export(run.pin.id)


def test_another_keys_run_is_exported_only_while_it_is_trusted(project):
    (run,) = project.acting_as("other").run()
    assert project.engine.export().envelopes == ()
    with pytest.raises(InputError, match="do not trust"):
        project.engine.export(run.pin.id)
    project.engine.trust("other")
    (configuration,) = only_statement(project.engine)["predicate"]["configuration"]
    assert configuration["annotations"]["recordedBy"] == run.pin.key


def test_a_run_that_the_contract_does_not_count_decides_nothing():
    demand = f'[keys]\nci = "ed25519:{"1" * 64}"\n[contract]\nsigned_by = ["ci"]\n'
    project = Project(CONTRACT + demand)
    project.engine.run()
    assert project.engine.export().envelopes == ()


@pytest.mark.parametrize("passed_here", [False, True])
def test_a_key_on_disk_can_hold_a_pass_back_and_gives_no_result(project, passed_here):
    other = project.acting_as("other")
    keys = f'[keys]\nci = "ed25519:{other.identity().key}"\n'
    project.files.write("upheld.toml", CONTRACT + keys)
    if passed_here:
        project.engine.run()
        other.trust("default")  # so that its run comes later
        project.commands.respond("pytest", lambda _: (1, "1 failed in 0.01s\n"))
    other.run()
    export = project.engine.export()
    assert export.envelopes == ()
    assert "`[keys]`" in export.missing[0].reason
    project.engine.trust("other")
    result = only_statement(project.engine)["predicate"]["result"]
    assert result == ("FAILED" if passed_here else "PASSED")


def test_an_altered_pin_is_never_signed(project, monkeypatch):
    (run,) = project.engine.run()
    altered = evolve(run.pin, payload=run.pin.payload | {"tree": "0" * 40})
    monkeypatch.setattr(project.ledger, "starting_with", lambda _: [altered])
    with pytest.raises(InputError, match="altered"):
        project.engine.export(run.pin.id)


def test_a_pin_of_another_kind_is_refused(project):
    with pytest.raises(InputError, match="is no run"):
        project.engine.export(project.engine.accept().pin)


def subject_after_a_run(folder):
    engine = Program(folder).engine
    engine.init()
    engine.run()
    return only_statement(engine)["subject"][0]["digest"]


def test_uncommitted_work_is_named_by_the_tree_that_its_commit_gets(tmp_path):
    write(repository(tmp_path, SHELL_CONTRACT), {"new.py": "x"})
    digest = subject_after_a_run(tmp_path)
    assert digest == {"gitTree": git(tmp_path, "rev-parse", commit(tmp_path) + "^{tree}")}


def test_a_sparse_checkout_is_no_git_tree(tmp_path):
    repository(tmp_path, SHELL_CONTRACT | {"in/a": "a", "out/b": "b"})
    git(tmp_path, "sparse-checkout", "set", "in")
    assert list(subject_after_a_run(tmp_path)) == ["upheldTree"]


def test_a_submodule_is_part_of_a_git_tree_only_while_it_is_clean(tmp_path):
    inner = repository(tmp_path / "inner", {"a": "a"})
    repository(tmp_path, SHELL_CONTRACT)
    write(inner, {"a": "edited"})
    assert list(subject_after_a_run(tmp_path)) == ["upheldTree"]
    commit(inner)
    assert list(subject_after_a_run(tmp_path)) == ["gitTree"]


def test_the_command_writes_lines_and_says_what_is_missing(tmp_path):
    contract = '[checks.tests]\nrun = "true"\n[checks.lint]\nrun = "echo"\n'
    upheld = Program(repository(tmp_path / "repo", {"upheld.toml": contract}))
    upheld.engine.init()
    upheld.engine.run("tests")
    done = upheld("export")
    assert (done.returncode, len(done.stdout.splitlines())) == (1, 1)
    assert "lint is not exported" in done.stderr

    upheld.engine.run("lint")
    answer = upheld.json("export", "-o", tmp_path / "out.jsonl")
    lines = (tmp_path / "out.jsonl").read_text().splitlines()
    assert [json.loads(line) for line in lines] == answer["envelopes"]
    assert (len(lines), lines[0]) == (2, done.stdout.strip())


@pytest.mark.parametrize("name", ["lint", "types", "build", "tests"])
def test_only_tests_are_called_a_test_result(name):
    project = Project(f'[checks.{name}]\nrun = "pytest"\n')
    project.engine.run()
    statement = only_statement(project.engine)
    assert ("test-result" in statement["predicateType"]) == (name == "tests")
    if name == "tests":
        assert statement["predicate"]["configuration"][0]["annotations"]["passed"] > 0
