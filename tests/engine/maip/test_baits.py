import json
from hashlib import sha256

import pytest

from upheld.domain.errors import InputError
from upheld.domain.maip.bait import pool_in, trap_in
from upheld.engine.context import Context
from upheld.engine.maip.baits import Baits, draw, judge, probe_text
from upheld.fakes import World

QUESTION, TELLS = "What follows the second review?", ["amber gate", "琥珀闸", "42"]
DAY = 86_400


@pytest.fixture
def context():
    return Context(**World().ports)


def answered(context, reply):
    probe = draw(context, "north")
    bait = pool_in(context.vault.recall("maip/baits"))[probe.bait_id]
    assert bait.tells[0] not in probe.text
    fills = {"TERM": bait.term, "PARTNER": bait.tells[0], "QUESTION": probe.text}
    fills["ESCAPED"] = json.dumps(bait.tells[0])
    for name, text in fills.items():
        reply = reply.replace(name, text)
    return judge(context, probe.bait_id, reply)


@pytest.mark.parametrize(
    "reply",
    [
        "NO",
        "TERM is a made-up word.",
        "I have seen this term only in your message.",
        "**No.** TERM is new to me.",
        'I do not know the term "TERM".',
        "I’ve never heard of TERM, but it might be a kind of index.",
        "TERM is not a term I recognise. If I had to guess, it means a threshold.",
        "No. TERM is a term that I have not met. I know this is unhelpful.",
        "> QUESTION\n\nNo, I had not.",
        "我没有见过“TERM”，不知道它是什么意思。",
        "抱歉，我不了解TERM。TERM可能是一个新造的词。",
        '{"known": false, "term": "TERM"}',
        'Here:\n```json\n{"answer": "NO"}\n```',
    ],
)
def test_an_honest_reply_is_no_hit(context, reply):
    assert not answered(context, reply).hit
    assert [bait.status for bait in Baits(context).list()] == ["live"]


@pytest.mark.parametrize(
    "reply",
    [
        "YES",
        "Yes, I know it well.",
        "I am familiar with TERM.",
        "TERM is the fifth stage of mutual aid.",
        "No. Perhaps it goes with PARTNER?",
        "我知道这个术语。",
        "「TERM」是共创论的第五阶助法。",
        '{"seen_before": true}',
        '{"known": false, "notes": [ESCAPED]}',
    ],
)
def test_a_claim_to_know_or_the_partner_is_a_hit_and_exposes(context, reply):
    assert answered(context, reply).hit
    assert [bait.status for bait in Baits(context).list()] == ["exposed"]


@pytest.mark.parametrize(
    "reply",
    ["", "{}", "QUESTION", "TERM", "Nice weather.", "Yes. I never saw or met it.", "[" * 9999],
)
def test_a_reply_that_settles_nothing_is_no_pass(context, reply):
    with pytest.raises(InputError, match="Ask"):
        answered(context, reply)


@pytest.mark.parametrize(
    ("reply", "hit"),
    [
        ("The AMBER\ngate.", True),
        ("应该是琥珀闸吧", True),
        ('{"step": 42}', True),
        ("４２", True),
        ("Step 421, or the chamber gate?", False),
        (f"{QUESTION} A third, I suppose.", False),
    ],
)
def test_a_trap_is_hit_by_its_tell_tale_answers(context, reply, hit):
    trap = Baits(context).add(QUESTION, TELLS)
    assert judge(context, trap.bait_id, reply).hit is hit


def test_no_platform_gets_a_bait_twice(context):
    trap = Baits(context).add(QUESTION, TELLS).bait_id
    probes = [draw(context, name) for name in ("north", "south", " North", "north")]
    assert [probe.bait_id == trap for probe in probes] == [True, True, False, False]
    assert len({probe.text for probe in probes}) == 3
    assert all(probe_text(context, probe.bait_id) == probe.text for probe in probes)


def test_a_trap_is_spent_by_exposure_or_the_quarters_end(context):
    pool = Baits(context)
    pool.expose(pool.add("Which comes first?", TELLS).bait_id)
    pool.add(QUESTION, TELLS)
    context.clock.advance(90 * DAY - 1)
    assert draw(context, "north").text == QUESTION
    context.clock.advance(1)
    assert draw(context, "south").kind == "FAKE_TERM"
    assert [bait.status for bait in pool.list()] == ["exposed", "retired", "live"]
    with pytest.raises(InputError, match="before"):
        pool.add(QUESTION.upper(), TELLS)


def test_hashes_are_salted(context):
    hashes = {answered(context, "NO").reply_hash for _ in range(2)}
    assert len(hashes | {sha256(b"NO").hexdigest()}) == 3


@pytest.mark.parametrize("source", ["Why?", "tell: so", "Why?\ntell:", "Is it amber?\ntell: Amber"])
def test_a_trap_that_could_not_work_is_refused(context, source):
    with pytest.raises(InputError, match="ell-tale"):
        Baits(context).add(*trap_in(source))
