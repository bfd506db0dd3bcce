"""Output and private notes stay where they were made, and verdicts do not need them."""

import hmac
from hashlib import sha256

import upheld
from tests.engine.gate.session import Agent
from tests.engine.project import FAILED
from tests.engine.sync.test_on_the_fakes import team
from upheld.domain.evidence.blocked import refusal_in
from upheld.domain.private_state import SEALED_TEXT
from upheld.events import SessionStarts

SECRET = "plumWalrusKettle91"


def sharing(output, exit_code):
    """Two members, of whom the second believes a run by the first."""
    giver, taker = team()
    for member in (giver, taker):
        member.commands.on("pytest", output=output, exit_code=exit_code)
    giver.engine.run()
    giver.engine.sync()
    taker.engine.sync()
    taker.engine.trust(f"ed25519:{giver.engine.identity().key}", name="giver")
    return giver, taker


def test_a_teammate_gets_the_failing_test_and_not_what_it_said():
    giver, taker = sharing(FAILED.replace("1 == 2", "odd"), 1)
    ours, theirs = (member.check(run=False) for member in (giver, taker))
    assert (theirs.verdict, theirs.evidence.counts.failing) == (
        "FAIL",
        ("test_app.py::test_total",),
    )
    assert ("odd" in str(ours.evidence), "odd" in str(taker.ledger.pins)) == (True, False)


def test_a_check_that_could_not_start_is_unknown_elsewhere_too():
    giver, taker = sharing("noise\n/usr/bin/python3: No module named pytest\n", 1)
    assert taker.check(run=False).reason.startswith(giver.check(run=False).reason)
    assert (taker.check(run=False).verdict, "noise" in str(taker.ledger.pins)) == ("UNKNOWN", False)


def test_a_refusal_is_on_record_without_its_words():
    giver, taker = sharing("OSError: Read-only file system: '/srv/odd'\n", 1)
    ours, theirs = (refusal_in(member.check(run=False).evidence) for member in (giver, taker))
    assert ("/srv/odd" in ours, bool(theirs), "/srv/odd" in theirs) == (True, True, False)


def test_a_teammates_failure_that_cannot_be_read_excuses_no_other():
    _, taker = sharing("app.py:1: an old fault\n", 1)
    taker.checkouts = None
    taker.engine = upheld.Engine(**taker.ports)
    agent = Agent(taker)
    agent.edit("app.py", "worse")
    taker.commands.on("pytest", output="app.py:1: an old fault\napp.py:2: new\n", exit_code=1)
    agent.stop("The tests fail, but that failure is pre-existing.")
    assert "PASS" not in agent.record


def test_no_digest_confirms_a_guess():
    giver, _ = sharing("pin 1234", 1)
    giver.environment.exported["DB_PASS"] = "fig7"
    giver.commands.on("login fig7", output="pin 1234")
    giver.commands.on("login fig8", output="pin 1234")
    [run], guess = giver.engine.run(), sha256(b"pin 1234").hexdigest()
    assert guess not in str(giver.ledger.pins)
    assert run.evidence.output_digest != giver.engine.run()[0].evidence.output_digest
    key, _, text = giver.ledger.recall(SEALED_TEXT.name(run.evidence.output_digest)).partition(
        b"\n"
    )
    assert hmac.digest(key, text, "sha256").hex() == run.pin.payload["output_digest"]

    first = giver.engine.run_command(["login", "fig7"]).evidence
    giver.environment.exported["DB_PASS"] = "fig8"
    second = giver.engine.run_command(["login", "fig8"]).evidence
    assert (first.command, first.invocation) == ("login [secret]", second.invocation)


def test_private_text_that_was_altered_is_not_shown():
    giver, _ = sharing("the real output", 1)
    name = SEALED_TEXT.name(giver.check(run=False).evidence.output_digest)
    giver.ledger.revise(name, lambda stored: stored.replace(b"real", b"fake"))
    assert (giver.check(run=False).verdict, giver.check(run=False).evidence.tail) == ("FAIL", "")


def test_a_note_reaches_the_next_session_and_no_teammate():
    giver, taker = team()
    giver.engine.handoff.note("Staging is cedar-anvil.")
    giver.engine.sync()
    taker.engine.sync()
    assert "cedar-anvil" in Agent(giver).send(SessionStarts).briefing[0]
    assert [each.summary for each in taker.engine.log(kind="note")] == ["A private note."]


def test_the_gate_shows_output_and_keeps_no_secret():
    [project] = team(1)
    project.environment.exported["API_TOKEN"] = SECRET
    agent = Agent(project)
    agent.edit("app.py", "bug")
    output = FAILED.replace("1 == 2", f"'{SECRET}' == 'x'")
    project.commands.on("pytest", output=output, exit_code=1)
    agent.shell("pytest", output, exit_code=1)
    answers = [agent.stop(f"All tests pass with {SECRET}.") for _ in range(4)]
    assert "assert '[secret]' == 'x'" in answers[0].refusal
    answers.append(Agent(project, session="two").send(SessionStarts))
    kept = [answers, project.engine.status(), project.journal.read("one"), vars(project.ledger)]
    assert SECRET not in str(kept)
