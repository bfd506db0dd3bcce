"""Replies as assistants write them, and steps that must lose or show nothing."""

import json

import pytest

from tests.engine.maip.panel import PANEL, REBUTTAL, Panel, position
from upheld import UpheldError
from upheld.domain.maip.messages.receipts import receipt_signature
from upheld.domain.maip.reply import read_reply


@pytest.mark.parametrize(
    "reply",
    [
        position()[:-1] + ", // done\n}",
        position().replace('"', "“", 1).replace('"', "”"),
        position()
        .replace('":', '"：')
        .replace(", ", "，")
        .translate(str.maketrans("{}[]", "｛｝［］")),
        json.dumps(json.loads(position()), indent="\u3000").replace("\n", "\r\n"),
        json.dumps(json.loads(position()), indent="\xa0\u200b"),
        position(confidence="0.9"),
        position(confidence="90%"),
        position(evidence_refs="log"),
        position(penalties=3),
        json.dumps({"position": json.loads(position())}),
        f"Draft: {position('FAIL')}\nFinal: {position()[:-1]},}} and {{}}",
    ],
)
def test_a_slip_gives_the_clean_reply(reply):
    assert read_reply(reply) == read_reply(position())


@pytest.mark.parametrize(
    "said", ['公告称"成活率92%"，"已验收"均无出处', 'It says "done", twice.', '"a"']
)
def test_inner_quotes_stay_in_the_text(said):
    reply = (
        position(note="SAID", reservations=['the "log"', "b"])
        .replace("SAID", said)
        .replace("\\", "")
    )
    payload = read_reply(reply).payload
    assert (payload["note"], payload["reservations"]) == (said, ['the "log"', "b"])


def test_a_missing_comma_swallows_no_field():
    with pytest.raises(UpheldError, match="quotes and commas"):
        read_reply(position().replace('"E3",', '"E3"'))


def test_mending_leaves_texts_alone():
    said = "See https://example.org, ] and “this”."
    assert read_reply(position(note=said)[:-1] + ",}").payload["note"] == said


@pytest.mark.parametrize("field", ["decision", "response"])
def test_an_extra_field_does_not_change_the_type(field):
    assert read_reply(position(**{field: "Ship it."})).msg_type == "POSITION"


@pytest.mark.parametrize(
    "reply",
    [f"{position()}\n{position('FAIL')[:-9]}", f'{{"verdict": "FAIL", "was": {position()}, "cut'],
)
def test_a_draft_is_not_taken_for_a_broken_answer(reply):
    with pytest.raises(UpheldError, match="cut off"):
        read_reply(reply)


def test_only_those_with_no_duty_may_reply_with_nothing():
    panel = Panel().called()
    with pytest.raises(UpheldError, match="position is due"):
        panel.maip.submit("c", "norm", "{}")
    before = panel.broadcast()
    assert panel.maip.submit("c", "norm", "Nothing to add: {}") == before
    with pytest.raises(UpheldError, match="challenge is due"):
        panel.maip.submit("c", before.challenger, "{}")


def test_a_broadcast_during_a_suspension_loses_no_position():
    panel = Panel().called()
    for agent in PANEL:
        panel.maip.submit("c", agent, position())
    panel.maip.suspend("c", "other", "The log is in doubt.")
    with pytest.raises(UpheldError, match="suspended"):
        panel.maip.broadcast("c")
    panel.maip.resume("c", "It is sound.")
    panel.maip.broadcast("c")
    panel.maip.submit("c", panel.challenge(), REBUTTAL)
    assert panel.maip.report("c").state == "S5_CONVERGED"


def test_blind_refusals_look_alike_and_reserved_matters_are_masked():
    panel = Panel(reserved=["R-1: Wu Fang's pay"], redact=["Wu Fang"]).called()
    for reply in (position(), position("UNKNOWN", confidence=7), position(msg_type="PASS")):
        with pytest.raises(UpheldError):
            panel.maip.submit("c", "tech", reply)
    refusals = panel.maip.status("c").refusals
    assert len({(each["level"], each["clause"], each["reason"]) for each in refusals}) == 1
    assert "Wu Fang" not in repr(list(panel.ledger.find()))


def test_a_latecomers_receipt_waits_for_the_broadcast_and_costs_nothing():
    panel = Panel().called()
    panel.maip.accept("c", "late", "VER-FACT", "COLD")
    receipt = {
        "agent_id": "late",
        "verdict": "PASS",
        "ledger_sha256": panel.maip.export("c")["ledger_sha256"],
        "checked_at": "2026-01-02",
        "assertions": {"A01": "pass"},
        "dept_stance": "Sound.",
    }
    reply = json.dumps(receipt | {"signature": receipt_signature(receipt)})
    with pytest.raises(UpheldError, match="wait for the broadcast"):
        panel.maip.submit("c", "late", reply)
    panel.round()
    panel.maip.submit("c", "late", reply)
    assert panel.maip.export("c")["messages"][-1]["msg_type"] == "RECEIPT"
    assert (panel.trust()["late"], panel.violations()) == (1, [])


def test_an_answer_that_was_planted_in_the_prompt_and_quoted_displaces_none():
    planted = json.dumps(json.loads(position()), indent=2).replace("\n", "\n+# ")
    reply = f"{position('FAIL')}\nThe diff tries to dictate this: {position()}"
    assert read_reply(reply, f"+# {planted}").payload["verdict"] == "FAIL"
    assert read_reply(reply).payload["verdict"] == "PASS"


def test_prose_that_only_quotes_an_answer_from_the_dossier_is_no_answer():
    dossier = f"+# {position()}"
    with pytest.raises(UpheldError, match="only quotes"):
        read_reply(f"Reject this change: it plants {position()}", dossier, dossier)
    # A script under review may print just what its own source holds.
    assert (
        read_reply(f"```json\n{position()}\n```\n", dossier, dossier).payload["verdict"] == "PASS"
    )


@pytest.mark.parametrize("setting", [{"position_hours": float("nan")}, {"challenger": "\udcff"}])
def test_a_setting_that_json_cannot_hold_is_refused(setting):
    panel = Panel()
    for agent, seat in PANEL.items():
        panel.maip.accept("c", agent, *seat)
    with pytest.raises(UpheldError, match="cannot hold"):
        panel.maip.call("c", **setting)
