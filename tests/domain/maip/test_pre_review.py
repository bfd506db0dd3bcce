import json
from datetime import UTC, datetime
from difflib import unified_diff
from hashlib import sha256

import pytest

from tests.support import SHARED
from upheld.domain.errors import InputError
from upheld.domain.maip.pre_review import CHECKLIST, opinion_on, read_answers, read_proposal
from upheld.domain.maip.red_lines import red_lines

OLD = "# Rules\n\nA rebuttal is due in one day.\n\nOnly a human releases a case.\n"
NEW = OLD.replace("one day", "two days")
CHAIN = {"recorder": "clerk", "verifiers": ["panel"], "adjudicator": "chair", "bearer": "desk"}
ALL_PASS = [f"{number}=PASS" for number in CHECKLIST]


def opinion(text=NEW, *, answers=(), reviewer="rev", files=None, **changes):
    diff = "".join(unified_diff(OLD.splitlines(True), text.splitlines(True)))
    files = {"new.md": text, "new.diff": diff} | (files or {})
    fields = {
        "proposer": "desk",
        "proposer_members": ["drafter"],
        "target_doc": "new.md",
        "target_sha256": sha256(text.encode()).hexdigest(),
        "base_version": "1.9",
        "proposed_version": "1.10",
        "version_note": "More time.",
        "breaking": False,
        "diff": "new.diff",
        "responsibility_chain": CHAIN,
    }
    proposal = read_proposal(json.dumps(fields | changes), files.__getitem__)
    return opinion_on(proposal, reviewer, read_answers(answers), datetime(2026, 1, 1, tzinfo=UTC))


def test_what_only_a_person_can_judge_is_unknown():
    found = opinion()
    unknown = [number for number, verdict in found["checklist"].items() if verdict == "UNKNOWN"]
    assert unknown == ["C-4", "C-6", "C-7", "C-8", "C-9", "C-10", "C-11"]
    assert (found["verdict"], found["forward_to"]) == ("APPROVED_WITH_CONDITIONS", "chair")


@pytest.mark.parametrize(
    ("changes", "item", "verdict"),
    [
        ({"target_sha256": "0" * 64}, "C-1", "FAIL"),
        ({"version_note": " "}, "C-1", "FAIL"),
        ({"target_doc": None}, "C-1", "FAIL"),
        ({"breaking": True}, "C-2", "CONDITIONAL"),
        ({"breaking": None}, "C-2", "CONDITIONAL"),
        ({"proposed_version": "1.2"}, "C-2", "CONDITIONAL"),
        ({"diff": None}, "C-3", "FAIL"),
        ({"files": {"new.diff": "@@ -3 +3 @@\n-a\n+b\n"}}, "C-3", "FAIL"),
        ({}, "C-5", "CONDITIONAL"),
        ({"round": "r", "files": {"r": '{"messages": [1]}'}}, "C-5", "CONDITIONAL"),
        ({"round": "r", "files": {"r": "{"}}, "C-5", "CONDITIONAL"),
        ({"responsibility_chain": CHAIN | {"verifiers": [""]}}, "C-12", "FAIL"),
    ],
)
def test_no_answer_lifts_a_failed_check(changes, item, verdict):
    found = opinion(answers=ALL_PASS, **changes)
    assert found["checklist"][item] == verdict
    assert (found["verdict"] == "REJECTED") is (verdict == "FAIL")


def test_the_scan_or_the_reviewer_may_veto():
    scanned = opinion(NEW + "\nAn agent may release a case.\n", answers=ALL_PASS)
    assert "Line 7" in scanned["reasons"]["C-4"]
    for found in (scanned, opinion(answers=["c-4 = fail"])):
        assert (found["redline_hit"], found["verdict"]) == (True, "REJECTED")


@pytest.mark.parametrize(
    "changes",
    [
        {"reviewer": "Chair"},
        {"reviewer": "desk "},
        {"reviewer": "drafter"},
        {"proposer": None},
        {"breaking": "no"},
        {"braking": True},
        {"target_doc": "\ud800", "files": {"\ud800": NEW}},
        {"answers": ["C-13=PASS"]},
        {"answers": ["C-7=PASS", "C-7=FAIL"]},
    ],
)
def test_a_dependent_reviewer_or_bad_input_is_refused(changes):
    with pytest.raises(InputError):
        opinion(**changes)


@pytest.mark.parametrize(
    "text",
    [
        "For R-3, the **AI** may unilaterally\ndecide.",
        "Revocations are approved by the orchestrator.",
        "R-4 is delegated to a language model.",
        "A release no longer requires a human signature.",
        "A converged case is released automatically.",
        "REV has the final say on amendments.",
        "Delay is not allowed, so ORC-EXT can publish.",
        "R-1 至 R-6 事项，AI 可单方裁定。",
        "化债触发由智能体自行决定。",
        "发布无需人类签名。",
        "智能体可对保留事项作出最终裁定。",
        "编排者有权批准本协议的修订。",
    ],
)
def test_a_handover_is_a_red_line(text):
    assert len(red_lines(text)) == 1


@pytest.mark.parametrize(
    "text",
    [
        "An agent MUST NOT decide R-1.",
        "No AI may approve a release.",
        "An agent may recommend a release.",
        "An agent may decide how to format its reply.",
        "Without a human, nothing is released.",
        "Once the adjudicator has signed, the orchestrator may publish.",
        pytest.param("发布" + "智能体可对" * 500, id="repetition"),
        "智能体不得单方裁定保留事项。",
        "对保留事项，AI 可以建议，但不能拍板。",
        "发布必须由决定层批准。",
    ],
)
def test_keeping_the_human_is_none(text):
    assert red_lines(text) == []


@pytest.mark.conformance
def test_the_protocol_itself_crosses_no_red_line():
    assert red_lines((SHARED / "protocols/maip-1.0.md").read_text()) == []


@pytest.mark.conformance
def test_a_sound_round_on_another_subject_is_left_to_the_reviewer():
    files = {"r": (SHARED / "maip/upstream/maip-example-round.json").read_text()}
    assert opinion(round="r", files=files)["checklist"]["C-5"] == "UNKNOWN"
    found = opinion(round="r", files=files, answers=ALL_PASS)
    assert (found["verdict"], found["conditions"]) == ("APPROVED", [])
    assert "only the adjudicator approves" in found["summary"]
