"""Whole reviews with async functions for reviewers, and no real waiting."""

import asyncio
import json

import pytest

from tests.engine.project import Project
from tests.maip.panel import PASSPHRASE
from upheld import UpheldError
from upheld.domain.maip.refereeing.referee import check
from upheld.ports import Reviewer

pytestmark = pytest.mark.asyncio
ROLES = {"a": "VER-TECH", "b": "VER-FACT", "c": "VER-NORM", "d": "VER-FACT", "e": "VER-TECH"}


def usual(request):
    if request.phase == "probe":
        return "NO"
    if request.phase == "position":
        said = {"verdict": "PASS", "confidence": 0.9, "evidence_grade": "E2"}
        return said | {"evidence_refs": ["app.py:1"], "rationale": f"Secret of {request.agent}."}
    if request.phase == "rebuttal":
        return {"response": "REJECT", "grounds": "The first line shows it."}
    if not request.must_challenge:
        return {}
    positions = [
        m for m in request.messages if (m["msg_type"], m["round"]) == ("POSITION", request.round)
    ]
    others = (
        m
        for m in positions
        if m["from"]["agent_id"] != request.agent and "filed_for" not in m["payload"]
    )
    target = min(others, key=lambda m: m["from"]["agent_id"])
    quote = {"target_msg_id": target["msg_id"], "target_claim": target["payload"]["rationale"]}
    return quote | {"challenge_type": "EVIDENCE_GAP", "grounds": "No test covers that line."}


class Bench(Project):
    """`quirk(request)` gives an answer, or changes to the usual one, or None."""

    def __init__(self, quirk=lambda request: None, cold=(), names="abcde"):
        super().__init__()
        self.requests, self.quirk = [], quirk
        self.panel = [
            Reviewer(
                name=name, role=ROLES[name], run=self.answer, tier="COLD" if name in cold else "HOT"
            )
            for name in names
        ]

    async def answer(self, request):
        self.requests.append(request)
        await asyncio.sleep(0)
        odd = self.quirk(request)
        return usual(request) | odd if isinstance(odd, dict) else odd or usual(request)

    async def review(self, **options):
        result = await self.engine.review_async("Is it right?", panel=self.panel, **options)
        transcript = self.engine.maip.export(result.case)
        assert (
            check(transcript, strict=result.state == "S5_CONVERGED").to_json()["violations"] == []
        )
        return result


def positions(**by_agent):
    return lambda r: by_agent.get(r.agent) if r.phase == "position" else None


async def test_convergence_with_blind_positions_and_shuffled_broadcasts():
    bench = Bench(cold="ab")
    result = await bench.review()
    assert (result.holds, result.rounds, result.calls, result.notes) == (True, 1, 13, ())
    blind = [r for r in bench.requests if r.phase in ("probe", "position")]
    assert not any("Secret" in r.prompt + json.dumps(r.messages) for r in blind)
    orders = {
        tuple(m["msg_id"] for m in r.messages) for r in bench.requests if r.phase == "challenge"
    }
    assert len(orders) > 1


async def test_the_ruling_feeds_the_ranking():
    bench = Bench()
    bench.engine.human("judge", PASSPHRASE)
    bench.engine.maip.adjudicate(
        (await bench.review()).case, "PASS", "Merge.", passphrase=PASSPHRASE
    )
    assert len(bench.engine.ranking.rank()) == 5


async def test_a_split_goes_to_a_second_round():
    split = positions(a={"verdict": "CONDITIONAL"}, b={"verdict": "CONDITIONAL"})
    result = await Bench(lambda r: split(r) if r.round == 1 else None).review()
    assert (result.holds, result.rounds) == (True, 2)


async def test_a_void_round_reopens_with_the_next_challenger():
    bench = Bench(lambda r: "{}" if (r.phase, r.round) == ("challenge", 1) else None)
    result = await bench.review()
    assert (result.holds, result.rounds) == (True, 2)
    assert bench.engine.ranking.reputation("a").coefficient == 0.9


async def test_an_objection_on_real_evidence_stands_and_an_invented_one_does_not():
    standing = await Bench(positions(e={"verdict": "FAIL"})).review(rounds=2)
    assert (standing.state, standing.verdict) == ("S8_SUSPENDED", "UNKNOWN")
    assert "says FAIL on E2" in standing.reason
    invented = await Bench(
        positions(e={"verdict": "FAIL", "evidence_refs": ["app.py:99"]})
    ).review()
    assert invented.holds
    assert "fell from E2 to E3" in invented.notes[0]


async def test_e1_needs_a_fresh_pin():
    bench = Bench()
    stale = bench.engine.run()[0].pin.id
    bench.files.write("app.py", b"better")
    fresh = bench.engine.run()[0].pin.id
    cited = {"a": fresh[:12], "b": stale, "c": "https://example.org/x"}
    bench.quirk = positions(
        **{a: {"evidence_grade": "E1", "evidence_refs": [r]} for a, r in cited.items()}
    )
    result = await bench.review()
    assert {v.agent: v.grade for v in result.votes if v.agent in cited} == {
        "a": "E1",
        "b": "E3",
        "c": "E2",
    }
    assert any("unchecked" in note for note in result.notes)


async def test_no_pass_over_a_failing_contract():
    bench = Bench()
    bench.files.write("app.py", b"bug")
    result = await bench.review()
    assert (result.holds, result.rounds) == (False, 1)
    assert "contract's checks fail" in result.reason


@pytest.mark.parametrize("trouble", [TimeoutError(), RuntimeError("boom"), "No JSON here."])
async def test_a_failing_reviewer_abstains_alone(trouble):
    def quirk(request):
        if request.agent == "e" and isinstance(trouble, Exception):
            raise trouble
        return trouble if request.agent == "e" else None

    bench = Bench(quirk)
    result = await bench.review()
    assert result.holds
    assert "e abstains" in result.notes[0]
    told = [bool(r.error) for r in bench.requests if r.agent == "e"]
    assert told == ([False, True] if isinstance(trouble, str) else [False])


async def test_an_unanswered_challenge_forfeits_the_vote():
    result = await Bench(lambda r: "Hm." if r.phase == "rebuttal" else None).review()
    assert [vote.agent for vote in result.votes if not vote.weight] == ["b"]


async def test_a_bait_hit_suspends_before_any_position():
    bench = Bench(lambda r: "YES" if r.agent == "a" else None, cold="ab")
    assert (await bench.review()).state == "S8_SUSPENDED"
    assert {request.phase for request in bench.requests} == {"probe"}


async def test_a_change_to_the_tree_suspends():
    bench = Bench(lambda r: bench.files.write("app.py", b"meddled"))
    assert "app.py" in (await bench.review()).reason


async def test_a_unanimous_fail_stops_at_once_and_a_person_may_confirm_it():
    bench = Bench(positions(**dict.fromkeys(ROLES, {"verdict": "FAIL"})))  # noqa: RUF024
    result = await bench.review()
    assert (result.verdict, result.rounds, result.holds) == ("FAIL", 1, False)
    bench.engine.human("judge", PASSPHRASE)
    bench.engine.maip.outcome(result.case, "FAIL", passphrase=PASSPHRASE)
    assert all(each.mean > 0.5 for each in bench.engine.ranking.rank())
    assert len(bench.engine.ranking.rank()) == 5


@pytest.mark.parametrize("cap", [1, 4, 9, 12])
async def test_resuming_pays_for_no_answer_twice(cap):
    bench = Bench(cold="ab")
    stopped = await bench.review(max_calls=cap)
    assert (stopped.holds, len(bench.requests)) == (False, cap)
    resumed = await bench.review()
    assert (resumed.case, resumed.holds, len(bench.requests)) == (stopped.case, True, 13)


async def test_a_hopeless_panel_or_an_oversized_packet_costs_nothing():
    for bench, options, words in (
        (Bench(names="abc"), {}, "needs 4"),
        (Bench(names="abde"), {}, "no VER-NORM"),
        (Bench(), {"attachments": {"big": "x" * 2_000_000}}, "2,000,"),
    ):
        with pytest.raises(UpheldError, match=words):
            await bench.review(**options)
        assert bench.requests == []
