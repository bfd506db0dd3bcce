"""Whole reviews with async functions for reviewers, and no real waiting."""

import asyncio
import json

import pytest

from tests.engine.maip.panel import PASSPHRASE
from tests.engine.project import CONTRACT, Project
from tests.support import kinds
from upheld import UpheldError
from upheld.domain.maip.referee import check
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

    def __init__(self, quirk=lambda request: None, cold=(), names="abcde", contract=CONTRACT):
        super().__init__(contract)
        self.files.write("app.py", b"finer")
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
    assert "says FAIL on E2" in " ".join(standing.objections)
    invented = await Bench(
        positions(e={"verdict": "FAIL", "evidence_refs": ["app.py:99"]})
    ).review()
    assert invented.holds
    assert "The evidence of e is weaker than it says" in invented.notes[0]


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
    assert "contract's verdict is FAIL" in " ".join(result.objections)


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


async def test_no_pass_over_a_check_that_could_not_be_run():
    result = await Bench(contract='[checks.tests]\nrun = "no-such-program"\n').review()
    assert (result.holds, result.rounds) == (False, 1)
    assert kinds(result) == ["check_unverified"]


async def test_a_contract_that_requires_nothing_stands_in_nobodys_way():
    assert (await Bench(contract="[contract]\nversion = 1\n").review()).holds


@pytest.mark.parametrize("edit", [{}, {"upheld.toml": CONTRACT}])
async def test_no_pass_for_a_branch_that_fails_the_contract_of_its_base(edit):
    bench = Bench(contract=f'{CONTRACT}[contract]\nprotect = ["README.md"]\n')
    base = bench.workspace.commit_of("HEAD")
    for path, text in {"README.md": "changed", **edit}.items():
        bench.files.write(path, text.encode())
    bench.workspace.commit("meddle")
    result = await bench.review(base=base)
    assert not result.holds
    assert "protect" in kinds(result)
    assert "protected paths" in bench.requests[0].packet


@pytest.mark.parametrize(
    ("ref", "grade"),
    [
        ("/home/ada/shop/app.py:1", "E2"),
        ("see `app.py:1`, the total", "E2"),
        ("The sum (app.py).", "E2"),
        ("/home/ada/shop/app.py:9", "E3"),
        ("/home/ada/shop/other.py", "E3"),
        ("no evidence in the diff", "E3"),
    ],
)
async def test_a_place_may_be_cited_as_agents_do(ref, grade):
    result = await Bench(positions(e={"evidence_refs": [ref]})).review()
    assert result.votes[-1].grade == grade


def crashing(*wanted):
    def quirk(request):
        if {request.agent, (request.agent, request.phase, request.round)} & {*wanted}:
            raise RuntimeError("Out of credit.")

    return quirk


async def test_a_challenger_that_crashed_pays_in_that_case_only():
    bench = Bench(crashing(("a", "challenge", 1)))
    result = await bench.review()
    assert (result.holds, result.rounds, result.votes[0].weight) == (True, 2, 0.405)
    assert "Round 1 is void" in result.notes[0]
    assert "Out of credit." in result.notes[0]
    assert bench.engine.ranking.reputation("a").coefficient == 1


async def test_rounds_lost_to_a_crash_are_not_quiet_rounds():
    bench = Bench(crashing("e"))
    for _ in range(3):
        assert (await bench.review()).holds
    trust = {name: bench.engine.ranking.reputation(name).coefficient for name in "de"}
    assert trust == {"d": 0.8, "e": 1}


async def test_a_challenger_with_nobody_to_challenge_keeps_its_record():
    bench = Bench(crashing(*"bcde"))
    assert not (await bench.review()).holds
    assert bench.engine.ranking.reputation("a").coefficient == 1


async def test_one_that_has_just_failed_is_not_made_challenger():
    bench = Bench(crashing("b", ("a", "challenge", 1)), names="abcde")
    assert (await bench.review(rounds=2)).holds


async def test_a_reviewer_that_breaks_the_contract_file_suspends():
    bench = Bench(lambda r: bench.files.write("upheld.toml", b"["))
    assert "upheld.toml" in (await bench.review()).reason


async def test_a_refused_adjudicator_can_be_replaced():
    bench = Bench()
    with pytest.raises(UpheldError, match="a is the adjudicator"):
        await bench.review(adjudicator="a")
    assert (await bench.review(adjudicator="boss")).holds


async def test_a_reviewer_that_took_a_bait_sits_as_hot_in_the_next_review():
    bench = Bench(lambda r: "YES" if r.phase == "probe" else None, cold="a")
    assert not (await bench.review()).holds
    bench.requests.clear()
    assert (await bench.review()).holds
    assert {request.tier for request in bench.requests} == {"HOT"}


async def test_after_two_baits_a_reviewer_is_not_called_nor_a_panel_that_needs_it():
    bench = Bench(lambda r: "YES" if r.agent == "a" else None, cold="a")
    bench.engine.human("judge", "a long passphrase")
    case = (await bench.review()).case
    bench.engine.maip.restore(case, "a", "A slip.", passphrase="a long passphrase")
    await bench.review()
    bench.requests.clear()
    assert (await bench.review()).holds
    assert "a" not in {request.agent for request in bench.requests}
    del bench.panel[-1]
    with pytest.raises(UpheldError, match=r"never converge.*a has taken two baits"):
        await bench.review()


@pytest.mark.parametrize(("extra", "trust"), [({}, 1), ({"human_signature": "e"}, 0.9)])
async def test_a_decision_is_a_slip_unless_it_is_signed_as_a_humans(extra, trust):
    slip = positions(e=json.dumps({"decision": "approve"} | extra))
    bench = Bench(lambda r: None if r.error else slip(r))
    assert (await bench.review()).holds
    assert bench.engine.ranking.reputation("e").coefficient == trust


async def test_no_reviewer_is_sent_a_file_of_secrets():
    bench = Bench()
    bench.files.write("api/.env.local", b"STRIPE=madeup")
    await bench.review()
    packet = bench.requests[0].packet
    assert ("api/.env.local differs" in packet, "madeup" in packet) == (True, False)


async def test_a_reviewer_whose_answer_to_a_probe_is_unclear_is_asked_a_new_one():
    bench = Bench(lambda r: "Hm." if r.phase == "probe" and not r.error else None, cold="a")
    await bench.review()
    terms = [r.prompt.split('"')[1] for r in bench.requests if r.phase == "probe"]
    assert len(terms) == len(set(terms)) == 2
