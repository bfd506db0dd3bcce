"""Each parser, and its seeds. A target returns or raises UpheldError; all else is a finding.

The larger families have a module each, whose targets are gathered here.
"""

from contextlib import suppress

from tests.fuzz import host_targets, project_targets, seeds, source_targets, store_targets
from tests.support.pinning import OURS
from upheld.domain import sync
from upheld.domain.change.proof import output_marks
from upheld.domain.claims.reading.messages import read_goal, read_message
from upheld.domain.contracts.model import Check
from upheld.domain.contracts.narrowing import narrowed
from upheld.domain.contracts.parsing import parse_contract
from upheld.domain.evidence.reports import read_reports
from upheld.domain.handoff import bundles, digests, reported_pins, state, values
from upheld.domain.journal import shell_guard
from upheld.domain.maip import referee, reply
from upheld.domain.maip.transcript import parse_document
from upheld.domain.masking.shapes import redact
from upheld.domain.observed_runs.matching import Whereabouts
from upheld.domain.observed_runs.untapped import observe_runs
from upheld.domain.ranking.outcome_files import read_outcomes
from upheld.domain.review.attached_tests import attached_to
from upheld.domain.shell import line, read_only
from upheld.domain.tools import failing_tests, read_output
from upheld.domain.trust.identities import Identity, read_identity
from upheld.events import CommandResult

CONTRACT = b"""
[checks.tests]
run = "pytest -q"
[checks.unit]
run = "npm test"
[checks.lint]
run = "make test"
"""
CHECKS = parse_contract(CONTRACT).checks
PASSED = CommandResult(
    exit_code=0, output=b"3 passed in 0.1s\n", complete=True, suspect=False, duration_ms=1
)
TEST_FILES = ("tests/test_a.py", "a.test.ts", "a_test.go", "tests/a.rs")
REVIEWER_EVENTS = (
    {"type": "message", "role": "assistant", "content": '{"verdict": ', "delta": True},
    {"type": "result", "result": '{"verdict": "PASS"}'},
    {"type": "item.completed", "item": {"type": "agent_message", "text": "{}"}},
    {"response": '```json\n{"verdict": "FAIL"}\n```', "stats": {}},
    {"type": "assistant.message", "data": {"content": "No challenge."}},
    {"type": "text", "part": {"text": '{"a": [1]}'}},
)
CTRF_CASE = {"name": "a", "status": "failed", "suite": ["s"], "filePath": "a.js", "message": "no"}
CTRF = {
    "results": {
        "tests": [CTRF_CASE | {"line": 3}, {"name": "b", "status": "passed", "flaky": True}]
    }
}
ATTACHED = {"test": {"path": "tests/test_new.py", "content": "def test_a():\n    assert 1\n"}}


def text(data):
    return data.decode(errors="replace")


def claims(data):
    read_message(text(data))
    read_goal(text(data))


def shell(data):
    read_only.plainly_reads(text(data))
    read = line.read_line(text(data), "/repo", "/home/me")
    shell_guard.refusal(read, ["/repo/.git/upheld", "/home/me/.config/upheld"])
    observe_runs(read, PASSED, CHECKS, Whereabouts("/repo", "/home"))


def output(data):
    failing_tests(read_output(data).counts)


def report(data):
    failing_tests(read_reports([data]))


def reports_with(*marks):
    found = [*seeds.literals("test_reports.py"), *seeds.files("runners/*.trx")]
    return lambda: [each for each in found if any(mark in each for mark in marks)]


def reviewer_event_seeds():
    events = seeds.as_json(*REVIEWER_EVENTS)
    return [*events, b"\n".join(events), *seeds.as_json(REVIEWER_EVENTS)]


def attached_test(data):
    challenge = values.parse_json(text(data), "challenge")
    if isinstance(challenge, dict) and challenge.get("test"):
        path = attached_to(challenge, TEST_FILES).path
        assert not path.startswith("/")
        assert {"..", ".git"}.isdisjoint(path.split("/"))


def narrowing(data):
    narrowed(Check(name="tests", run=text(data)), TEST_FILES, TEST_FILES, {}.get)


def pins_file(data):
    seen = reported_pins.reported_in(text(data))
    for reported in seen:
        state.derive(reported.pin_id, seen)


def bundle(data):
    _, pins = bundles.read_bundle(values.parse_json(text(data), "bundle"))
    for pin in pins:
        reported_pins.hash_of(reported_pins.as_reported(pin))


def proof(data):
    value = values.parse_json(text(data), "proof")
    digests.proof_holds(value)
    digests.content_hash(value)
    digests.set_digest(digests.items_in(value))


def batch(data):
    with suppress(sync.ChainError):  # a sync reports it as a problem of that chain
        sync.read_batch(data)


def transcript(data):
    document = parse_document(text(data), "round")
    referee.check(document).to_json()
    # Filling mends the seals, so that the changed message is judged on what it says.
    referee.check(referee.fill(document).document, strict=True).to_json()


def commands():
    return [line for line in seeds.column("shell/*.jsonl", "command") if len(line) < 70]


def sentences():
    return seeds.excerpts(seeds.column("claims/*.jsonl", "text"), 90)


def outputs():
    return seeds.excerpts(seeds.files("runners/*.txt"), 250)


def identity_seeds():
    identity = Identity("ours", OURS.key)
    return [identity.line.encode(), identity.pem.encode()]


TARGETS = {
    "transcript": (transcript, lambda: seeds.files("maip/cases/valid-*.json")),
    "contract": (parse_contract, lambda: [CONTRACT, *seeds.literals("contracts/test_*.py")]),
    "shell": (shell, commands),
    "narrowing": (narrowing, commands),
    "output_marks": (lambda data: output_marks.missing_names(text(data)), outputs),
    "claims": (claims, sentences),
    "output": (output, outputs),
    "trx": (report, reports_with(b"<TestRun")),
    "nunit": (report, reports_with(b"<test-run", b"<test-results")),
    "xunit": (report, reports_with(b"<assembl")),
    "ctrf": (report, lambda: seeds.as_json(CTRF)),
    "reviewer-events": (lambda data: reply.read_reply(text(data)), reviewer_event_seeds),
    "attached-test": (attached_test, lambda: seeds.as_json(ATTACHED)),
    "junit": (report, lambda: seeds.files("runners/*.xml")),
    "pins": (pins_file, seeds.pins_files),
    "outcomes": (lambda data: read_outcomes(data, "f"), lambda: seeds.literals("test_tables.py")),
    "reply": (lambda data: reply.read_reply(text(data)), seeds.payloads),
    "redaction": (lambda data: redact(text(data), ["Ada"]), lambda: seeds.literals("masking/*.py")),
    "bundle": (bundle, seeds.bundle),
    "proof": (proof, seeds.proof),
    "batch": (batch, seeds.batch),
    "identity": (lambda data: read_identity(text(data)), identity_seeds),
    **host_targets.TARGETS,
    **project_targets.TARGETS,
    **source_targets.TARGETS,
    **store_targets.TARGETS,
}
