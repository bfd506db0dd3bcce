"""A scripted reviewer, which the demo seats in place of a model. It is run as a program."""

import json
import os
from typing import Any

_APPROVAL = {
    "verdict": "PASS",
    "confidence": 0.9,
    "evidence_grade": "E2",
    "evidence_refs": ["cart.py:2"],
    "rationale": "The total cannot fall below zero.",
}
_RESERVATION = _APPROVAL | {
    "verdict": "CONDITIONAL",
    "confidence": 0.7,
    "rationale": "The code is right, but no test has a negative discount.",
    "reservations": ["Add a test for a negative discount."],
}
_DOUBTER = "delta"


def answer(request: dict[str, Any]) -> dict[str, Any]:
    if request["phase"] == "position":
        return _RESERVATION if request["agent"] == _DOUBTER else _APPROVAL
    if request["phase"] == "rebuttal":
        return {"response": "REJECT", "grounds": "max(0, ...) on line 2 shows it."}
    return _challenge(request) if request["must_challenge"] else {}


def _challenge(request: dict[str, Any]) -> dict[str, Any]:
    target = next(
        message
        for message in request["messages"]
        if (message["msg_type"], message["round"]) == ("POSITION", request["round"])
        and message["from"]["agent_id"] not in (request["agent"], _DOUBTER)
    )
    return {
        "target_msg_id": target["msg_id"],
        "target_claim": target["payload"]["rationale"],
        "challenge_type": "EVIDENCE_GAP",
        "grounds": "One example does not show that.",
    }


if __name__ == "__main__":
    with open(os.environ["UPHELD_REQUEST"], encoding="utf-8") as file:
        print(json.dumps(answer(json.load(file))))
