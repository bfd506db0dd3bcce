"""A review says what to do next, and spends nothing in vain."""

import pytest
from attrs import evolve

from tests.engine.maip.panel import PASSPHRASE
from tests.engine.review.test_on_the_fakes import Bench, crashing, positions
from upheld import UpheldError

pytestmark = pytest.mark.asyncio


@pytest.mark.parametrize(
    ("verdicts", "headline"),
    [
        ("PASS PASS PASS PASS", "4 PASS. The reviewers agree."),
        ("FAIL FAIL PASS FAIL", "3 FAIL, 1 PASS. Most reviewers reject"),
        ("PASS PASS PASS FAIL", "3 PASS, 1 FAIL. An objection stands"),
        ("PASS CONDITIONAL CONDITIONAL PASS", "2 CONDITIONAL, 2 PASS. Nobody rejects"),
        ("PASS PASS PASS UNKNOWN", "3 PASS, 1 abstained. Too few votes"),
    ],
)
async def test_the_headline_counts_the_votes_and_says_what_follows(verdicts, headline):
    said = {name: {"verdict": each} for name, each in zip("abcd", verdicts.split(), strict=True)}
    assert (await Bench(positions(**said), names="abcd").review()).reason.startswith(headline)


async def test_nothing_is_never_reviewed_but_an_attachment_is():
    bench = Bench()
    bench.workspace.commit("all of it")
    for options in ({}, {"base": "HEAD"}, {"attachments": {"plan.md": "\n"}}):
        with pytest.raises(UpheldError, match="Nothing differs from HEAD"):
            await bench.review(**options)
    assert (bench.requests, bench.ran) == ([], [])
    assert (await bench.review(attachments={"plan.md": "Round down."})).holds


async def test_a_client_that_is_logged_out_costs_one_call_a_seat_and_the_review_resumes():
    bench = Bench(crashing("b", "d"), names="abcd")
    stopped = await bench.review()
    assert (stopped.calls, stopped.finished, stopped.verdict) == (4, False, "UNKNOWN")
    assert "Mend b, d" in stopped.reason
    assert "Out of credit." in stopped.reason
    bench.quirk, bench.requests = lambda request: None, []
    resumed = await bench.review()
    assert (resumed.case, resumed.holds, resumed.rounds) == (stopped.case, True, 1)
    assert [each.agent for each in bench.requests if each.phase == "position"] == ["b", "d"]


async def test_equal_findings_are_one_comment_and_different_ones_are_kept():
    def found(file, text):
        return {"findings": [{"file": file, "line": 1, "text": text}]}

    quirk = positions(
        a=found("app.py", "Use `a < b`."),
        b=found("./app.py", "use a < b"),
        c=found("/home/ada/shop/app.py", "Use  a < b."),
        d=found("b/app.py", "Use a > b."),
    )
    comments = (await Bench(quirk).review()).comments
    assert [(c.file, c.by) for c in comments] == [("app.py", ("a", "b", "c")), ("app.py", ("d",))]


async def test_a_numbered_seat_ranks_with_its_agent_and_a_models_version_does_not():
    bench = Bench(names="abcd")
    names = ["codex", "codex-2", "gpt", "gpt-5"]
    bench.panel = [evolve(seat, name=name) for seat, name in zip(bench.panel, names, strict=True)]
    bench.engine.human("judge", PASSPHRASE)
    bench.engine.maip.adjudicate((await bench.review()).case, "PASS", "Yes.", passphrase=PASSPHRASE)
    ranking = bench.engine.ranking.rank(by="model")
    assert {each.agent: each.n for each in ranking} == {"codex": 2, "gpt": 1, "gpt-5": 1}
    assert len({round(each.mean, 6) for each in ranking}) == 1


@pytest.mark.slow
async def test_a_reviewer_with_a_bad_record_still_sits_and_can_recover():
    bench = Bench(positions(d={"verdict": "FAIL", "evidence_grade": "E3"}), names="abcd")
    bench.engine.human("judge", PASSPHRASE)

    async def factor_after(reviews):
        for _ in range(reviews):
            result = await bench.review(rounds=1)
            if result.holds:
                bench.engine.maip.adjudicate(result.case, "PASS", "Merge.", passphrase=PASSPHRASE)
            else:
                bench.engine.maip.outcome(result.case, "PASS", passphrase=PASSPHRASE)
        return bench.engine.ranking.reputation("d").calibration.factor

    assert await factor_after(15) == 0.05
    bench.quirk = lambda request: None
    result = await bench.review()
    assert result.holds
    assert "d has done no better than chance" in result.notes[0]
    assert await factor_after(2) > 0.05
