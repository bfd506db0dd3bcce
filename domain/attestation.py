"""Runs as in-toto Statements, in DSSE envelopes."""

from base64 import b64encode
from collections.abc import Callable, Mapping
from typing import Any

from upheld.domain.canonical import canonical_json
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.errors import InputError
from upheld.domain.evidence.history import Run
from upheld.domain.evidence.record import Kind
from upheld.domain.verdicts import Verdict

PAYLOAD_TYPE = "application/vnd.in-toto+json"
STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
TEST_RESULT = "https://in-toto.io/attestation/test-result/v0.1"
# It has the same fields. A policy that asks for passing tests must not be content with a linter.
CHECK_RESULT = "urn:upheld:check-result:v1"

# The predicate has no word for UNKNOWN, and each of these would say too much.
_RESULTS = {Verdict.PASS: "PASSED", Verdict.CONDITIONAL: "WARNED", Verdict.FAIL: "FAILED"}


def unless_disputed(own: CheckVerdict, team: CheckVerdict) -> CheckVerdict:
    """The verdict by the user's own trusted keys, unless the contract's `[keys]` give another.

    An agent can add to `[keys]` on disk, so their runs can hold a result back, and never give one.
    """
    if not team.is_settled or own.verdict in (Verdict.FAIL, team.verdict):
        return own
    return CheckVerdict(
        name=own.name,
        verdict=Verdict.UNKNOWN,
        reason=f"It is {team.verdict} by a key that only `[keys]` vouches for.",
        advice="To sign for that key's runs, check whose it is and use `upheld trust add`.",
    )


def statement_of(run: Run, *, on_git_tree: bool) -> dict[str, Any]:
    """What a run showed about the tree that it ran on. Raises InputError if it showed nothing."""
    evidence, outcome = run.evidence, run.outcome
    if outcome.verdict not in _RESULTS:
        raise InputError(
            f"Run {run.pin.id[:12]} neither passed nor failed, so it has no result to export. "
            f"{outcome.reason} {outcome.advice}".rstrip()
        )
    predicate: dict[str, Any] = {
        "result": _RESULTS[outcome.verdict],
        "configuration": [_configuration(run)],
    }
    if evidence.counts and evidence.counts.failing:
        predicate["failedTests"] = list(evidence.counts.failing)
    ran_tests = evidence.kind == Kind.TESTS or (evidence.kind == Kind.OTHER and evidence.counts)
    digest_name = "gitTree" if on_git_tree else "upheldTree"
    return {
        "_type": STATEMENT_TYPE,
        "subject": [{"name": "work tree", "digest": {digest_name: evidence.tree}}],
        "predicateType": TEST_RESULT if ran_tests else CHECK_RESULT,
        "predicate": predicate,
    }


def envelope_of(
    statement: Mapping[str, Any], *, key: str, sign: Callable[[bytes], str]
) -> dict[str, Any]:
    """The statement, signed by `key`. Both the key and what `sign` returns are in hex."""
    body = canonical_json(statement)
    signature = bytes.fromhex(sign(signed_bytes(PAYLOAD_TYPE, body)))
    return {
        "payloadType": PAYLOAD_TYPE,
        "payload": b64encode(body).decode(),
        "signatures": [{"keyid": key, "sig": b64encode(signature).decode()}],
    }


def signed_bytes(payload_type: str, body: bytes) -> bytes:
    """DSSE's pre-authentication encoding. No pin starts so, so neither can pass for the other."""
    kind = payload_type.encode()
    return b"DSSEv1 %d %b %d %b" % (len(kind), kind, len(body), body)


def _configuration(run: Run) -> dict[str, Any]:
    """The command as a resource descriptor, with the facts that the predicate has no field for."""
    evidence, counts = run.evidence, run.evidence.counts
    tally = {name: getattr(counts, name) for name in ("passed", "failed", "skipped") if counts}
    return {
        "name": evidence.check or evidence.command,
        "digest": {"upheldInvocation": evidence.invocation},
        "annotations": {
            "command": evidence.command,
            "cwd": evidence.cwd,
            "kind": evidence.kind,
            "grade": evidence.grade.value,
            **tally,
            "summary": run.outcome.reason,
            "pin": run.pin.id,
            "recordedBy": run.pin.key,
            "recordedAt": run.pin.time,
        },
    }
