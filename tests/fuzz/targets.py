"""Each parser, and its seeds. A target returns or raises UpheldError; all else is a finding."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.fuzz import seeds
from tests.pinning import OURS
from upheld.domain import observed_runs, sync
from upheld.domain.change.proof import canary, clues, code, hunks
from upheld.domain.change.weakening.finding import find_weakening
from upheld.domain.claims.reading.messages import read_goal, read_message
from upheld.domain.contracts.model import Check
from upheld.domain.contracts.narrowing import narrowed
from upheld.domain.contracts.parsing import parse_contract
from upheld.domain.evidence.reports import read_reports
from upheld.domain.gate import shell_guard
from upheld.domain.handoff import bundles, digests, sightings, state, values
from upheld.domain.maip import referee, reply
from upheld.domain.maip.transcript import parse_document
from upheld.domain.ranking.outcome_files import read_outcomes
from upheld.domain.redaction import redact
from upheld.domain.shell import line, read_only
from upheld.domain.tools import read_output
from upheld.domain.trust.identities import Identity, read_identity
from upheld.events import CommandResult
from upheld.hosts.setup.settings_file import SettingsFile
from upheld.hosts.setup.subscriptions import CLAUDE_CODE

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
TEST_FILES = {
    "tests/test_a.py": b"def test_a():\n    assert a() == 1\n",
    "a.test.ts": b"test('a', () => { expect(a()).toBe(1) })\n",
    "a_test.go": b"func TestA(t *testing.T) { t.Fatal(1) }\n",
    "tests/a.rs": b"#[test]\nfn a() { assert_eq!(a(), 1); }\n",
    "conftest.py": b"",
    "pyproject.toml": b"",
    "setup.cfg": b"",
    "jest.config.js": b"",
    "package.json": b'{"scripts": {"test": "jest"}}',
    "Makefile": b"test:\n\tpytest\n",
}
SETTINGS = b'{"model": "a", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "b"}]}]}}'


def text(data):
    return data.decode(errors="replace")


def claims(data):
    read_message(text(data))
    read_goal(text(data))


def shell(data):
    read_only.plainly_reads(text(data))
    read = line.read_line(text(data), "/repo", "/home/me")
    shell_guard.refusal(read, ["/repo/.git/upheld", "/home/me/.config/upheld"])
    observed_runs.observe_runs(read, PASSED, CHECKS, observed_runs.Surroundings("/repo", "/home"))


def weakening(data):
    for path, content in TEST_FILES.items():
        find_weakening({path: content}, {path: data}, CHECKS)
        find_weakening({path: data}, {path: content}, CHECKS)


def changed_source(data):
    for path, content in TEST_FILES.items():
        if canary.can_hold_canary(path):
            canary.with_canary(path, data)
            code.does_nothing(path, data)
            list(hunks.mutations_of(path, content, data))


def narrowing(data):
    narrowed(Check(name="tests", run=text(data)), list(TEST_FILES), TEST_FILES, {}.get)


def pins_file(data):
    seen = sightings.sightings_in(text(data))
    for sighting in seen:
        state.derive(sighting.pin_id, seen)


def bundle(data):
    _, pins = bundles.read_bundle(values.parse_json(text(data), "bundle"))
    for pin in pins:
        sightings.hash_of(sightings.sighting_of(pin))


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


def settings(data):
    with TemporaryDirectory() as folder:
        path = Path(folder, "settings.json")
        path.write_bytes(data)
        installed = SettingsFile.read(str(path)).with_hooks(CLAUDE_CODE.entries(portable=True))
    assert installed.ours
    assert not installed.without_hooks().ours


def settings_seeds():
    return [
        SETTINGS,
        SettingsFile("", text(SETTINGS))
        .with_hooks(CLAUDE_CODE.entries(portable=True))
        .text.encode(),
    ]


def identity_seeds():
    identity = Identity("ours", OURS.key)
    return [identity.line.encode(), identity.pem.encode()]


TARGETS = {
    "transcript": (transcript, lambda: seeds.files("maip/cases/valid-*.json")),
    "contract": (parse_contract, lambda: [CONTRACT, *seeds.literals("test_contract_*.py")]),
    "shell": (shell, lambda: seeds.column("shell/*.jsonl", "command")),
    "weakening": (weakening, lambda: seeds.literals("weakening/*.py")),
    "source": (changed_source, lambda: seeds.literals("weakening/*.py")),
    "narrowing": (narrowing, lambda: seeds.column("shell/*.jsonl", "command")),
    "clues": (lambda data: clues.missing_names(text(data)), lambda: seeds.files("runners/*.txt")),
    "claims": (claims, lambda: seeds.column("claims/*.jsonl", "text")),
    "output": (read_output, lambda: seeds.files("runners/*.txt")),
    "junit": (lambda data: read_reports([data]), lambda: seeds.files("runners/*.xml")),
    "pins": (pins_file, seeds.pins_files),
    "outcomes": (lambda data: read_outcomes(data, "f"), lambda: seeds.literals("test_tables.py")),
    "settings": (settings, settings_seeds),
    "reply": (lambda data: reply.read_reply(text(data)), seeds.payloads),
    "redaction": (lambda data: redact(text(data), ["Ada"]), lambda: seeds.literals("*redact*.py")),
    "bundle": (bundle, seeds.bundle),
    "proof": (proof, seeds.proof),
    "batch": (batch, seeds.batch),
    "identity": (lambda data: read_identity(text(data)), identity_seeds),
}
