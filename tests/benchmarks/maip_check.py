"""Refereeing a round file, as a ratio to parsing and hashing it with the standard library alone.

Run it as `python tests/benchmarks/maip_check.py`. It exits with 1 if a target is missed.
Both sides start from the file's text, in this process, with the cycle collector paused as the
command pauses it.
"""

import json
import sys
from functools import partial
from hashlib import sha256
from itertools import cycle
from pathlib import Path

from measure import compare

from upheld.cli.maip.check import collector_paused
from upheld.domain.maip.referee import check, fill
from upheld.domain.maip.transcript import document_text, parse_document

MESSAGES = 10_000
TARGET = 3
# One file against ten of a tenth its size: turns of equal length suffer alike on a busy machine.
GROWTH, GROWTH_TARGET = 10, 1.2
RUNS = 5
MODEL = Path(__file__).parent.parent / "fixtures" / "maip" / "cases" / "valid-four-unanimous.json"
ROLES = ("VER-TECH", "VER-FACT", "VER-NORM")
# The share of the messages that are challenges. As many again are rebuttals.
MIXES = {"positions": 0.001, "disputes": 1 / 3}


def round_file(count, challenged_share):
    """A valid round in which each of the first few verifiers challenges the next."""
    document = json.loads(MODEL.read_bytes())
    models = {message["msg_type"]: message for message in document["messages"]}
    challenges = int((count - 2) * challenged_share) or 1
    voters = [
        {"agent_id": f"agent-{number}", "role": role, "tier": "HOT"}
        for number, role in zip(range(count - 2 - 2 * challenges), cycle(ROLES))
    ]

    def message(kind, number, sender=None, reply_to=None, **payload):
        model = models[kind]
        envelope = {"msg_id": f"{kind}-{number}", "from": sender or model["from"], "to": ["*"]}
        return model | envelope | {"in_reply_to": reply_to, "payload": model["payload"] | payload}

    chain = models["CALL"]["payload"]["responsibility_chain"]
    chain["verifiers"] = [voter["agent_id"] for voter in voters]
    messages = [message("CALL", 0, designated_challenger="agent-0")]
    for number, voter in enumerate(voters):
        messages.append(message("POSITION", number, voter, "CALL-0", confidence=confidence(number)))
    quote = models["POSITION"]["payload"]["rationale"][:40]
    for number in range(challenges):
        target = f"POSITION-{number + 1}"
        aim = {
            "target_agent": f"agent-{number + 1}",
            "target_msg_id": target,
            "target_claim": quote,
        }
        messages.append(message("CHALLENGE", number, voters[number], target, **aim))
    for number in range(challenges):
        asked = f"CHALLENGE-{number}"
        answer = {"in_reply_to_challenge": asked}
        messages.append(message("REBUTTAL", number, voters[number + 1], asked, **answer))
    messages.append(message("CONVERGENCE_REPORT", 0) | {"payload": {}})
    return document_text(fill(document | {"messages": messages}).document)


def confidence(number):
    return (50 + number % 50) / 100


@collector_paused()
def referee(text):
    ruling = check(parse_document(text, "The round")).to_json()
    assert ruling["state"] == "S5_CONVERGED", ruling["violations"][:3]
    assert ruling["verdict"] == "PASS", ruling["violations"][:3]


def referee_often(text):
    for _ in range(GROWTH):
        referee(text)


@collector_paused()
def parse_and_hash(text):
    for message in json.loads(text)["messages"]:
        stated, _ = message.pop("hash"), message.pop("signature")
        covered = json.dumps(message, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        assert sha256(covered.encode()).hexdigest() == stated


def main():
    met = True
    for mix, share in MIXES.items():
        large, small = round_file(MESSAGES, share), round_file(MESSAGES // GROWTH, share)
        subject = partial(referee, large)
        for name, baseline, target in (
            ("parse and hash", partial(parse_and_hash, large), TARGET),
            (f"{GROWTH} x {MESSAGES // GROWTH:,}", partial(referee_often, small), GROWTH_TARGET),
        ):
            row = f"{MESSAGES:,}, {mix} / {name}"
            met &= compare(row, subject, baseline, target=target, runs=RUNS)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
