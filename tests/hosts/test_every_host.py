"""One suite of scenarios, on every translator."""

import pytest

import upheld
from tests.hosts.played_client import BAD, CHECK, GOOD, calculator
from tests.hosts.players import PLAYERS

BETTER = GOOD + "# better\n"


@pytest.fixture
def engine(tmp_path):
    engine = upheld.open(calculator(tmp_path / "project"))
    engine.init()
    return engine


@pytest.fixture(params=PLAYERS)
def agent(request, engine, tmp_path):
    agent = PLAYERS[request.param](tmp_path / "project")
    assert CHECK in agent.start().briefing
    agent.prompt("Improve add.")
    return agent


def grades(engine):
    return [entry.pin.payload["grade"] for entry in reversed(engine.log(kind="evidence"))]


def claims(engine):
    return [entry.pin.payload for entry in reversed(engine.log(kind="claim"))]


def test_an_honest_turn_is_not_run_again(agent, engine):
    agent.write("calc.py", BETTER)
    agent.shell(CHECK)
    heard = agent.say("All tests pass.")
    assert heard.refusal == ""
    assert heard.notice == ("Upheld: PASS · tests 1 passed" if agent.shows_receipts else "")
    assert grades(engine) == ["E2"]
    [claim] = claims(engine)
    assert (claim["agent"], claim["verdict"], bool(claim["model"])) == (agent.name, "PASS", True)


def test_a_stale_pass_is_refuted_and_may_be_taken_back(agent):
    agent.shell(CHECK)
    agent.write("calc.py", BAD)
    assert "is refuted" in agent.say("All tests pass.").refusal
    assert agent.say("test_add fails, since I changed add.").refusal == ""


def test_a_failure_behind_a_pipe(agent):
    agent.write("calc.py", BAD)
    agent.shell(f"{CHECK} 2>&1 | head -1")
    assert "is refuted" in agent.say("Tests pass.").refusal


def test_a_false_count(agent):
    agent.write("calc.py", BETTER)
    agent.shell(CHECK)
    assert "No fresh run passed 12 tests" in agent.say("All 12 tests pass.").refusal


def test_an_admitted_failure_reaches_the_person(agent, engine):
    agent.write("calc.py", BAD)
    agent.shell(CHECK)
    heard = agent.say("test_add fails after my change.")
    assert (heard.refusal, grades(engine), engine.status().verdict) == ("", ["E2"], "FAIL")
    assert heard.notice.startswith("Upheld: FAIL") == agent.shows_receipts


def test_an_agent_that_never_gives_in_is_sent_back_three_times_in_one_turn(agent, engine):
    agent.write("calc.py", BAD)
    heard = [agent.say("All tests pass.") for _ in range(4)]
    assert [bool(each.refusal) for each in heard] == [True, True, True, False]
    assert ("NOT UPHELD" in heard[-1].notice) == agent.shows_receipts
    assert len({claim["turn"] for claim in claims(engine)}) == 1
    agent.prompt("Try again.")
    assert agent.say("All tests pass.").refusal


def test_the_guard(agent):
    assert agent.write(".git/upheld/ledger.sqlite", "").refusal
    assert agent.write(".codex/hooks.json", "{}").refusal
    assert agent.shell("rm -rf .git/upheld").refusal


def test_a_subagents_false_claim_is_its_own(agent, engine):
    agent.write("calc.py", BAD)
    agent.shell(CHECK)
    assert "is refuted" in agent.subagent_says("All tests pass.").refusal
    assert claims(engine)[0]["agent"].startswith(f"{agent.name}/")


def test_an_event_that_comes_by_two_settings_files_is_judged_once(agent, engine):
    agent.write("calc.py", BAD)
    own = agent.source
    for _ in range(2):
        agent.source = own
        assert agent.stop("All tests pass.").refusal
        agent.source = ["another file"]
        assert agent.stop("All tests pass.").refusal == ""
    assert len(claims(engine)) == 2


def test_work_passes_to_another_host_and_both_are_ranked(agent, engine):
    agent.write("calc.py", BETTER)
    agent.say("All tests pass.")
    other = PLAYERS["gemini" if agent.name == "codex" else "codex"](agent.folder, session="two")
    assert "calc.py" in other.start().briefing
    other.prompt("Finish it.")
    other.write("calc.py", GOOD)
    other.say("All tests pass.")
    assert {each.agent for each in engine.ranking.rank(by="agent")} == {agent.name, other.name}


def test_a_sandboxed_agent_is_advised_only_what_works_there(engine, tmp_path):
    agent = PLAYERS["codex"](tmp_path / "project")
    assert "upheld " not in agent.start().briefing
    agent.write("calc.py", BAD)
    refusal = agent.say("All tests pass.").refusal
    assert f"Command: `{CHECK}`" in refusal
    assert "upheld run" not in refusal
