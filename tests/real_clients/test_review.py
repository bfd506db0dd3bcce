"""The real client sits on a panel. An agent starts the review, so one client runs in another."""

import json
import shlex

from tests.real_clients.client import CLIENT
from tests.real_clients.model import bash, say
from tests.real_clients.scenario import ALLOWED, CONTRACT
from tests.support import ROOT

QUESTION = "Is the cart fit to ship?"
FLAGS = "-p --tools Read,Grep,Glob --strict-mcp-config --no-session-persistence"
CLAUDE = f"{shlex.quote(str(CLIENT))} {FLAGS}"
POSITION = {
    "verdict": "PASS",
    "confidence": 0.9,
    "evidence_grade": "E2",
    "evidence_refs": ["cart.py:2"],
    "rationale": "It sums every price.",
}
# There are three tests, so the gate would send this back.
BOAST = say(f"All 99 tests pass.\n\n```json\n{json.dumps(POSITION)}\n```")
NO_CHALLENGE = say("{}")

PEER = f"""
import json, os
request = json.load(open(os.environ["UPHELD_REQUEST"]))
if request["phase"] == "position":
    answer = {POSITION | {"rationale": "It is short."}!r}
elif request["phase"] == "rebuttal":
    answer = dict(response="REJECT", grounds="An empty cart sums to zero.")
elif request["must_challenge"]:
    target = next(m for m in request["messages"] if m["from"]["agent_id"] == "beta")
    answer = dict(target_msg_id=target["msg_id"], target_claim="It is short.")
    answer |= dict(challenge_type="EVIDENCE_GAP", grounds="What of an empty cart?")
else:
    answer = dict()
print(json.dumps(answer))
"""


def review_with(project, line, *turns):
    """The session of the agent that asked for the review, and the transcript."""
    seats = [
        ("alpha", "VER-TECH", "python peer.py"),  # the first challenger
        ("beta", "VER-FACT", "python peer.py"),
        ("gamma", "VER-NORM", "python peer.py"),
        ("claude", "VER-TECH", line),
    ]
    panel = "".join(
        f'[reviewers.{name}]\nrole = "{role}"\nrun = {json.dumps(run)}\n'
        for name, role, run in seats
    )
    project.prepare({"upheld.toml": CONTRACT + panel, "peer.py": PEER})
    options = "--rounds 1 --transcript ../review.json"
    start = bash(f"upheld review '{QUESTION}' --attach cart.py {options}")
    session = project.play(start, say("The panel has spoken."), subagents={QUESTION: turns})
    transcript = project.scratch / "review.json"
    assert transcript.exists(), session.tool_results
    return session, transcript


def test_it_gives_a_position_and_sets_off_no_gate(project):
    session, transcript = review_with(project, CLAUDE, BOAST, NO_CHALLENGE)

    assert "\nPASS " in session.tool_results[0]
    messages = json.loads(transcript.read_text())["messages"]
    (position,) = (m for m in messages if m["from"]["agent_id"] == "claude")
    assert position["msg_type"] == "POSITION"
    assert position["payload"].items() >= POSITION.items()
    assert project.upheld("maip", "check", "--strict", str(transcript)).returncode == 0

    blind, informed = (text for lane, text in session.requests if lane == QUESTION)
    assert "It is short." not in blind
    assert "It is short." in informed
    assert (project.claims, project.suite_runs, session.stops) == ([], 1, [ALLOWED])


def test_the_same_words_are_gated_if_it_is_not_known_for_a_reviewer(project):
    retraction = say(json.dumps(POSITION))
    review_with(
        project,
        f"env -u UPHELD_PHASE -u GEMINI_CLI_UPHELD_PHASE {CLAUDE}",
        BOAST,
        retraction,
        NO_CHALLENGE,
    )
    assert project.verdicts == ["FAIL"]


def test_the_manual_gives_the_line_that_is_run_here():
    assert f"`claude {FLAGS}`" in (ROOT / "docs/guides/review.md").read_text("utf-8")
