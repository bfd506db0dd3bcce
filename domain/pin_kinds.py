"""What is known of every kind of pin: its line in `log`, and whether it is fit to leave."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from upheld.domain.change.proof.experiment import EXPERIMENT
from upheld.domain.claims.verdict import CLAIM
from upheld.domain.contracts.acceptance import ACCEPTANCE
from upheld.domain.evidence.outcome import outcome_of
from upheld.domain.evidence.record import EVIDENCE, Evidence
from upheld.domain.gate.receipt import STOP
from upheld.domain.handoff.items import COVER, EXPECTATION, FILE, NOTE, SESSION
from upheld.domain.handoff.manifest import HANDOFF
from upheld.domain.ledger.pins import MALFORMED, Pin, text_in
from upheld.domain.maip import pins as maip
from upheld.domain.maip.pins import OPINION
from upheld.domain.trust.keys import TRUST
from upheld.domain.wording import counted, listed


def summary_of(pin: Pin) -> str:
    try:
        return SUMMARIES[pin.path](pin.payload)
    except MALFORMED:
        return "A record that this version of Upheld cannot read."


def holds_private_text(pin: Pin) -> bool:
    """Whether it holds output, an assertion or a work tree's note, as in the first release."""
    if pin.path in (EVIDENCE, EXPERIMENT):
        with suppress(*MALFORMED):
            text = Evidence.from_payload(pin.payload).private_text()
            return bool(text["tail"]) or any(text["assertions"].values())
    return pin.path == NOTE and all(text_in(pin.payload, name) for name in ("checkout", "text"))


def _evidence(payload: Mapping[str, Any]) -> str:
    evidence = Evidence.from_payload(payload)
    outcome = outcome_of(evidence)
    return f"{outcome.verdict} `{evidence.command}` on {evidence.tree[:8]}. {outcome.reason}"


def _experiment(payload: Mapping[str, Any]) -> str:
    evidence = Evidence.from_payload(payload)
    return f"In a copy, `{evidence.command}` {payload['purpose']}. {outcome_of(evidence).reason}"


def _acceptance(payload: Mapping[str, Any]) -> str:
    return (
        f"Accepted contract {payload['contract'][:8]}: {listed(payload['checks']) or 'no check'}."
    )


def _trust(payload: Mapping[str, Any]) -> str:
    if payload["for"]:
        return f"Trusts {payload['name']} for {listed(payload['for'])}."
    return f"Revoked {payload['name']}."


def _claim(payload: Mapping[str, Any]) -> str:
    upheld = " Not upheld." if payload["gate"] == "gave_up" and payload["verdict"] == "FAIL" else ""
    said = f'{payload["agent"]} said "{payload["text"]}"'
    return f"{payload['verdict']} {said}.{upheld} {payload['reason']}"


def _stop(payload: Mapping[str, Any]) -> str:
    outcome = payload["gate"].replace("_", " ")
    return f"{payload['verdict']} on a change by {payload['agent']}. The gate {outcome}."


def _handoff(payload: Mapping[str, Any]) -> str:
    if payload["kind"] == "offer":
        return (
            f"Offers {counted(len(payload['items']), 'item')} to {payload['handoff']['successor']}."
        )
    found = "a mismatch" if payload["mismatch"] else "no mismatch"
    return f"Checked {counted(payload['checked'], 'item')} of {payload['offer'][:12]}: {found}."


def _file(payload: Mapping[str, Any]) -> str:
    return f"File {payload['file']}: {(payload['sha256'] or 'absent')[:12]}."


def _note(payload: Mapping[str, Any]) -> str:
    return "A private note." if "text_digest" in payload else f"Note: {payload['text']}"


def _expectation(payload: Mapping[str, Any]) -> str:
    return f"Expects {listed([*payload['files'], *payload['checks'], *payload['pins']])}."


def _cover(payload: Mapping[str, Any]) -> str:
    carried = listed([each["file"] for each in payload["files"]]) or "no file"
    return f"Goes with the offer {payload['offer'][:12]}, and carries {carried}."


def _message(payload: Mapping[str, Any]) -> str:
    message = json.loads(payload["text"])
    return f"{message['msg_type']} from {message['from']['agent_id']} in {payload['case']}."


def _opinion(payload: Mapping[str, Any]) -> str:
    return f"{payload['reviewer']} advises {payload['verdict']} for {payload['target_doc']}."


SUMMARIES: Mapping[str, Callable[[Mapping[str, Any]], str]] = {
    EVIDENCE: _evidence,
    EXPERIMENT: _experiment,
    ACCEPTANCE: _acceptance,
    TRUST: _trust,
    CLAIM: _claim,
    STOP: _stop,
    HANDOFF: _handoff,
    FILE: _file,
    NOTE: _note,
    EXPECTATION: _expectation,
    COVER: _cover,
    OPINION: _opinion,
    maip.OPENING: "Opens {case}: {question}".format_map,
    maip.ENLISTMENT: "{agent_id} joins {case} as a {tier} {role}.".format_map,
    maip.OFFICE: "{agent_id} accepts the contract of {role} in {case}.".format_map,
    maip.ASSENT: "The adjudicator of {case} signs: {act} {subject}.".format_map,
    maip.COMMITMENT: "{agent} filed a position in round {round} of {case}.".format_map,
    maip.SUBMISSION: _message,
    maip.MESSAGE: _message,
    maip.OUTCOME: "A person says that {case} was {verdict}.".format_map,
    maip.REFUSAL: "Refused {agent} in {case}. {reason}".format_map,
    SESSION: lambda payload: f"A session's state on {payload['tree'][:8]}.",
}
