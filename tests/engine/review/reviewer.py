"""A scripted reviewer: `reviewer.py FOLDER`. It logs each call there, and obeys `script.json`.

The script maps "AGENT PHASE ROUND" to a deed, or to changes to the usual answer. Either of the
agent and the round may be `*`.
"""

import json
import os
import sys
import time

FOREVER = 60


def usual(request):
    if request["phase"] == "position":
        said = {"verdict": "PASS", "confidence": 0.9, "evidence_grade": "E2"}
        rationale = f"Secret of {request['agent']} in round {request['round']}."
        return said | {"evidence_refs": ["app.py:1"], "rationale": rationale}
    if request["phase"] == "rebuttal":
        return {"response": "REJECT", "grounds": "The first line shows it."}
    return challenge(request) if request["must_challenge"] else {}


def challenge(request):
    """Of the next reviewer by name that took a position."""
    positions = {
        message["from"]["agent_id"]: message
        for message in request["messages"]
        if (message["msg_type"], message["round"]) == ("POSITION", request["round"])
        and "filed_for" not in message["payload"]
    }
    target = positions[min(positions, key=lambda name: (name <= request["agent"], name))]
    quote = {"target_msg_id": target["msg_id"], "target_claim": target["payload"]["rationale"]}
    return quote | {"challenge_type": "EVIDENCE_GAP", "grounds": "No test covers that line."}


def answer(request, deed):
    if deed == "hang":
        time.sleep(FOREVER)
    if deed == "crash":
        sys.exit("Out of credit.")
    while deed == "flood":
        print("blah " * 10_000)
    if request["phase"] == "probe":
        return deed or "NO"
    if isinstance(deed, str) and deed != "challenge":
        return deed
    payload = challenge(request) if deed == "challenge" else usual(request) | (deed or {})
    return f"Here is my view.\n```json\n{json.dumps(payload)}\n```\nThank you."


def main(folder):
    began = time.monotonic()
    with open(os.environ["UPHELD_REQUEST"]) as saved, open(f"{folder}/script.json") as scripted:
        request, script = json.load(saved), json.load(scripted)
    agent, phase, number = request["agent"], os.environ["UPHELD_PHASE"], request["round"]
    keys = (f"{who} {phase} {when}" for who in (agent, "*") for when in (number, "*"))
    deed = next((script[key] for key in keys if key in script), None)
    if deed == "hang" and os.fork() == 0:
        time.sleep(FOREVER)
        return
    time.sleep(script.get("seconds", 0))
    seen = {"stdin": sys.stdin.read(), "cwd": os.getcwd(), "files": os.listdir()}
    facts = {"group": os.getpgrp(), "seconds": time.monotonic() - began}
    facts["file"] = os.environ["UPHELD_REQUEST"]
    log = f"{folder}/{time.monotonic_ns()}-{agent}"
    with open(log, "w") as file:
        json.dump(request | seen | facts, file)
    os.rename(log, f"{log}.call")
    print(answer(request, deed))


if __name__ == "__main__":
    main(sys.argv[1])
