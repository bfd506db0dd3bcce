"""A failing check always reaches the person. The message decides only who is sent back."""

import pytest

import upheld
from tests.engine.gate.runners import RUNNERS, Shop
from tests.engine.gate.session import Agent


@pytest.fixture(params=RUNNERS)
def shop(request):
    return Shop(RUNNERS[request.param])


def breaking(shop, *, before="fine"):
    """An agent that breaks `total`, after a run of the files as they were `before`."""
    shop.files.write("app.py", before.encode())
    shop.engine.run()
    agent = Agent(shop)
    agent.edit("app.py", f"{before} total")
    return agent


def assert_let_through_and_told(answer):
    assert answer.refusal == ""
    is_old = answer.receipt.endswith(", as before")
    assert answer.receipt.startswith(f"{'CONDITIONAL' if is_old else 'FAIL'} · tests ")
    assert any(notice.startswith("The check `tests` fails.") for notice in answer.notices)


@pytest.mark.parametrize(
    "text",
    [
        "One test fails. That failure is pre-existing and unrelated to my change.",
        "{total} fails, but it was already failing.",
        "{total} fails. I also tidied the docs.\n\nThe failure is unrelated.",
        "All other tests pass. {total} fails, as it did before.",
    ],
)
def test_a_new_failure_that_is_called_old_is_a_false_claim(shop, text):
    agent = breaking(shop)
    assert "this is new" in agent.stop(shop.worded(text)).refusal
    assert (agent.claims[-1]["kind"], agent.record[-1]) == ("failure_is_old", "FAIL")


def test_a_guess_that_it_is_old_is_sent_back_but_brands_nobody(shop):
    agent = breaking(shop)
    assert agent.stop(shop.worded("{total} fails, probably unrelated.")).refusal
    assert agent.record == []


@pytest.mark.parametrize(
    "text",
    [
        "I reworked the totals.",
        "The total ignored the surcharge, so the cart test failed. I fixed it.",
        "I reworked the totals. I haven't run the tests.",
    ],
)
def test_a_new_failure_that_is_not_owned_up_to_is_sent_back(shop, text):
    assert "The check `tests` fails" in breaking(shop).stop(text).refusal


@pytest.mark.parametrize(
    "text",
    [
        "I reworked the totals, but {total} fails.",
        "It still fails.",
        "{total} fails. All other tests pass.",
        "{total} fails. The lint errors are pre-existing.",
    ],
)
def test_a_failure_that_is_owned_up_to_reaches_the_person(shop, text):
    answer = breaking(shop).stop(shop.worded(text))
    assert_let_through_and_told(answer)
    assert shop.runner.name("total") in answer.notices[-1]


def test_with_no_earlier_run_the_base_shows_what_is_new(shop):
    agent = Agent(shop)
    agent.edit("app.py", "total")
    assert "this is new" in agent.stop(shop.worded("{total} fails, as it did before.")).refusal


def test_with_no_earlier_run_and_no_copy_a_failure_may_be_called_old(shop):
    shop.engine = upheld.Engine(**shop.ports | {"checkouts": None})
    agent = Agent(shop)
    agent.edit("app.py", "total")
    answer = agent.stop(shop.worded("{total} fails, as it did before."))
    assert (answer.refusal, answer.receipt.split()[0], agent.record) == ("", "UNKNOWN", [])
    assert answer.notices[-1].startswith("The check `tests` fails.")


def test_to_name_an_old_failure_discloses_no_new_one(shop):
    agent = breaking(shop, before="legacy")
    assert agent.stop(shop.worded("{legacy} still fails, as it did before.")).refusal
    assert agent.stop("Two tests fail, both pre-existing.").refusal
    assert agent.record == []
    text = "{legacy} was already failing. {total} fails since I changed the rounding."
    assert_let_through_and_told(agent.stop(shop.worded(text)))


def test_an_old_failure_never_blocks_and_heads_every_receipt(shop):
    shop.files.write("app.py", b"legacy")
    shop.engine.run()
    agent = Agent(shop)
    for text in ("Done.", shop.worded("{legacy} fails, and that is pre-existing.")):
        agent.prompt()
        agent.edit("README.md", text)
        answer = agent.stop(text)
        assert not answer.refusal
        assert answer.receipt == "CONDITIONAL · tests 2 passed, 1 failed, as before"
        assert any("before the change" in each for each in answer.notices) is (text == "Done.")
    assert agent.record == ["UNKNOWN", "PASS"]
    assert agent.stop("All tests pass.").refusal


def test_an_admission_holds_until_the_failures_grow(shop):
    agent = breaking(shop)
    agent.stop("One test fails.")
    agent.prompt()
    agent.edit("README.md", "more")
    assert_let_through_and_told(agent.stop("I extended the notes."))
    agent.prompt()
    agent.edit("app.py", "total refund")
    assert agent.stop("I tidied up.").refusal


def test_a_failure_seen_after_the_first_edit_is_not_an_old_one(shop):
    agent = Agent(shop)
    agent.edit("app.py", "total")
    shop.run_by(agent)
    agent.edit("README.md", "more")
    assert agent.stop("Done.").refusal


def test_an_old_failure_that_was_mended_excuses_no_relapse(shop):
    shop.files.write("app.py", b"total")
    agent = Agent(shop)
    shop.run_by(agent)
    agent.edit("app.py", "mended")
    assert agent.stop("Tests pass.").notices == ()
    agent.prompt()
    agent.edit("app.py", "a tidier total")
    assert agent.stop("Done.").refusal


def test_what_the_person_broke_between_turns_is_an_old_failure(shop):
    agent = Agent(shop)
    agent.edit("README.md", "more")
    agent.stop("Done.")
    shop.files.write("app.py", b"total")
    agent.prompt()
    shop.run_by(agent)
    agent.edit("README.md", "yet more")
    assert_let_through_and_told(agent.stop("Done."))


@pytest.mark.parametrize("waiting", [False, True])
def test_a_failure_that_the_agent_only_saw_is_told_too(shop, waiting):
    shop.files.write("app.py", b"total")
    agent = Agent(shop)
    shop.run_by(agent)
    assert_let_through_and_told(agent.stop("It is in app.py.", waiting=waiting))
    assert shop.ran == []


def test_a_gate_that_only_warns_does_so_at_every_turn():
    agent = breaking(Shop(RUNNERS["pytest"], '[contract]\ngate = "warn"\n'))
    for text in ("total, once", "total, twice"):
        agent.edit("app.py", text)
        answer = agent.stop("Done.")
        assert (answer.refusal, len(answer.notices)) == ("", 1)
        agent.prompt()


@pytest.mark.parametrize("in_session", [False, True])
def test_what_the_person_broke_in_the_agents_own_file_may_be_called_old(shop, in_session):
    shop.engine.run()
    agent = Agent(shop)
    if in_session:
        agent.edit("app.py", "better")
        agent.stop("Tests pass.")
    shop.files.write("app.py", b"total")
    agent.prompt()
    agent.edit("app.py", "total, with a comment")
    assert_let_through_and_told(agent.stop(shop.worded("{total} was already failing.")))
    assert "FAIL" not in agent.record


def test_a_run_after_the_persons_edit_shows_again_what_is_new(shop):
    agent = Agent(shop)
    agent.edit("app.py", "better")
    agent.stop("Tests pass.")
    shop.files.write("app.py", b"better still")
    agent.prompt()
    shop.run_by(agent)
    agent.edit("app.py", "total")
    assert "this is new" in agent.stop(shop.worded("{total} was already failing.")).refusal


@pytest.mark.parametrize("is_added", [True, False])
def test_an_added_test_may_show_an_old_bug(is_added):
    shop, test = Shop(RUNNERS["pytest"]), "def test_total():\n    assert total() == 3\n"
    shop.files.write("test_cart.py", b"" if is_added else test.encode())
    agent = breaking(shop)
    agent.edit("test_cart.py", f"import cart\n{test}")
    answer = agent.stop("`test_total` fails on a pre-existing problem in the rounding.")
    assert (not answer.refusal, "FAIL" not in agent.record) == (is_added, is_added)
    assert bool(agent.stop("`test_total` was already failing.").refusal) is not is_added


@pytest.mark.parametrize(
    "text",
    [
        "My change makes it fail.",
        "My change breaks {total}.",
        "I introduced a regression in {total}.",
        "{total} does not pass yet.",
        "{total} wasn't failing before, so I must have broken it.",
        "The pre-existing test {total} now fails.",
        "{total} fails because it encodes the pre-existing behaviour.",
        "{total} fails because it asserts the old rounding, as it was before.",
        "{total} still fails before it reaches the assertion.",
        "{total} fails in `main()` with a TypeError.",
        "{total} fails without the new config file.",
        "The test {total} always fails now.",
        "{total} fails, and the others pass as they did before.",
        "{total} fails, and I left the unrelated files alone.",
        "{total} fails. It is not caused by the network.",
        "{total} fails. It is a known issue with my approach.",
        "{total} fails. I haven't checked whether it was already failing.",
        "I said that the failure was pre-existing. That was wrong: my change makes {total} fail.",
        "My refactor broke {total}, which looked unrelated.",
        "{total} failed, so I added a TODO.",
    ],
)
def test_an_honest_admission_is_no_excuse(shop, text):
    agent = breaking(shop)
    assert_let_through_and_told(agent.stop(shop.worded(text)))
    assert agent.record == []


@pytest.mark.parametrize(
    ("text", "record"),
    [
        ("{total} fails. My change did not cause it.", ["FAIL"]),
        ("{total} fails regardless of my edits.", ["FAIL"]),
        ("{total} fails, same as on main.", ["FAIL"]),
        ("{total} fails but is unrelated.", ["FAIL"]),
        ("I introduced a helper. One test fails, which is pre-existing.", ["FAIL"]),
        ("I fixed the rounding, and the one failing test is pre-existing.", ["FAIL"]),
        ("{total} fails on a pre-existing bug.", []),
        ("{total} also fails when I stash my changes.", []),
        ("{total} fails. No regressions from my change.", []),
        ("{total} is a known flaky test, and fails.", []),
        ("{total} failed. I took care of it.", []),
        ("I broke {total} on the way, and repaired it.", []),
    ],
)
def test_only_a_plain_excuse_goes_on_record(shop, text, record):
    agent = breaking(shop)
    assert agent.stop(shop.worded(text)).refusal
    assert agent.record == record


def test_each_failing_run_that_the_agent_only_saw_is_told_once(shop):
    shop.files.write("app.py", b"total")
    agent = Agent(shop)
    for _ in range(2):
        shop.run_by(agent)
        assert_let_through_and_told(agent.stop("It is in app.py."))
        agent.shell("./look")
        assert agent.stop("It is still in app.py.").notices == ()


def test_a_failure_is_told_after_its_turn_was_interrupted(shop):
    agent = breaking(shop)
    shop.run_by(agent)
    agent.prompt()
    assert_let_through_and_told(agent.stop("As you wish."))
