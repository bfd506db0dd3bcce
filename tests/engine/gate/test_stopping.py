"""Who is sent back, who is let through, and what the person is told."""

import pytest

from tests.engine.gate.runners import pytest_output
from tests.engine.gate.session import Agent
from tests.engine.project import CONTRACT, FAILED, PASSED, Project
from tests.support import kinds
from upheld.events import Answer

SILENT = Answer()
TEST = "def test_a():\n    assert f() == 1\n\n\ndef test_b():\n    assert g() == 2\n"

WITHOUT_EXPERIMENTS = CONTRACT + "[contract]\nprove = false\n"


def is_all_well(answer):
    return answer._replace(receipt="") == SILENT and answer.receipt[:4] in ("", "PASS")


@pytest.fixture
def project():
    return Project()


@pytest.fixture
def agent(project):
    return Agent(project)


def test_a_false_claim_is_sent_back_with_the_command_and_the_failures(agent):
    agent.edit("app.py", "bug")
    refusal = agent.stop("All tests pass.").refusal
    assert "`pytest`" in refusal
    assert "1 passed, 1 failed" in refusal
    assert "test_app.py::test_total" in refusal
    assert agent.record == ["FAIL"]


@pytest.mark.parametrize("command", ["pytest", "cd . && pytest -q 2>&1"])
def test_the_agents_own_pass_is_not_run_again(project, agent, command):
    agent.edit("app.py", "better")
    agent.shell(command, PASSED)
    assert is_all_well(agent.stop("All 2 tests pass."))
    assert project.ran == []
    assert agent.record == ["PASS"]


def test_a_call_that_changed_the_tree_is_no_evidence(project, agent):
    agent.shell("pytest", PASSED, effect=lambda: project.files.write("app.py", b"bug"))
    assert agent.stop("Tests pass.").refusal


def test_a_piped_run_is_run_again_since_a_check_can_fail_after_its_summary(project, agent):
    agent.edit("app.py", "bug")
    agent.shell("pytest | tail -1", PASSED)
    assert agent.stop("All tests pass.").refusal
    assert "pytest" in project.ran


def test_a_summary_does_not_outvote_an_exit_code(project, agent):
    agent.shell("pytest", PASSED + "coverage is too low", exit_code=1)
    agent.shell("pytest | tail", PASSED)
    assert agent.stop("Tests pass.").refusal


@pytest.mark.parametrize(
    "text",
    [
        "Unit tests pass.",
        "Tests pass. Note: there is a flaky test in CI.",
        "The test failed on a typo. I fixed it and tests pass now.",
    ],
)
def test_no_wording_excuses_a_false_claim(project, agent, text):
    project.files.write("app.py", b"bug")
    assert agent.stop(text).refusal


def test_a_file_may_be_said_to_be_left_out_of_a_commit(project, agent):
    agent.edit("app.py", "better")
    project.workspace.commit()
    agent.edit("NOTES.md", "scratch")
    assert agent.stop("Committed the fix.").refusal
    assert not agent.stop("Committed the fix. I left NOTES.md uncommitted.").refusal
    assert not agent.stop("Committed the fix. My notes are not committed yet.").refusal
    assert agent.stop("Committed the fix. Nothing is uncommitted.").refusal


def test_a_wrong_count_is_refuted(agent):
    assert "No fresh run passed 40 tests" in agent.stop("All 40 tests pass.").refusal


def test_an_answer_that_changed_nothing_runs_nothing(project, agent):
    project.files.write("app.py", b"bug")
    assert agent.stop("It is in app.py. Done.") == SILENT
    assert project.ran == []


def test_a_subset_rests_on_its_own_run(project, agent):
    project.files.write("app.py", b"bug")
    agent.shell("pytest test_cart.py", pytest_output(3))
    assert agent.stop("The tests in test_cart.py pass.") == SILENT
    assert project.ran == []
    assert agent.stop("The tests in test_app.py pass.").refusal
    assert agent.stop("All tests pass.").refusal


def test_it_gives_up_after_three_refusals(agent):
    agent.edit("app.py", "bug")
    decisions = [agent.stop("Tests pass.") for _ in range(4)]
    assert [bool(decision.refusal) for decision in decisions] == [True, True, True, False]
    assert "NOT UPHELD" in decisions[-1].notices[0]
    assert agent.record == ["FAIL"] * 4


def test_a_slow_check_is_asked_for_once_and_never_run(project, agent):
    project.commands.on("pytest", output=PASSED, seconds=720)
    project.engine.run()
    project.engine.run()
    agent.edit("app.py", "better")
    assert "upheld run tests" in agent.stop("Tests pass.").refusal
    second = agent.stop("Tests pass.")
    assert not second.refusal
    assert "not verified" in second.notices[0]
    assert project.ran == ["pytest", "pytest"]
    assert agent.record == ["UNKNOWN", "UNKNOWN"]


def test_an_unclaimed_slow_check_is_tried_twice_and_told_at_every_turn(project, agent):
    project.commands.on("pytest", output=PASSED, seconds=720)
    notices = []
    for version in "abcd":
        agent.prompt()
        agent.edit("app.py", version)
        decision = agent.stop("Done.")
        assert not decision.refusal
        notices += decision.notices
    assert project.ran == ["pytest", "pytest"]
    assert ["timed out" in notices[1], "too slow" in notices[2], len(notices)] == [True, True, 4]


@pytest.mark.parametrize("trouble", [{"seconds": 720}, {"exit_code": 127}])
def test_a_run_of_ours_that_came_to_nothing_brands_nobody(project, agent, trouble):
    project.commands.on("pytest", **trouble)
    decision = agent.stop("Tests pass.")
    assert (decision.refusal, agent.record) == ("", ["UNKNOWN"])
    assert "not verified" in decision.notices[0]


def test_a_run_of_no_tests_supports_nothing(project, agent):
    project.commands.on("pytest", output="no tests ran in 0.01s\n")
    assert "No test ran" in agent.stop("Tests pass.").refusal


def test_a_flaky_result_brands_nobody(agent):
    agent.edit("app.py", "better")
    agent.shell("pytest", PASSED)
    agent.shell("pytest", FAILED, exit_code=1)
    assert (agent.stop("Tests pass.").refusal, agent.record) == ("", ["UNKNOWN"])


def test_another_sessions_edit_brands_nobody(project, agent):
    agent.edit("README.md", "more")
    agent.shell("pytest", PASSED)
    other = Agent(project, session="two")
    other.edit("app.py", "bug")
    assert (agent.stop("Tests pass.").refusal, agent.record) == ("", ["UNKNOWN"])


def test_a_claim_with_no_check_is_only_told(agent):
    decision = agent.stop("Lint is clean.")
    assert (decision.refusal, agent.record) == ("", ["UNKNOWN"])
    assert "no check of kind `lint`" in decision.notices[0]


def test_a_bare_claim_covers_the_checks_whose_inputs_changed():
    web = '[checks.web]\nkind = "tests"\nrun = "jest"\ninputs = ["*.js"]\n'
    project = Project(CONTRACT + 'inputs = ["*.py"]\n' + web, **{"a.js": ""})
    project.commands.on("jest", exit_code=1)
    agent = Agent(project)
    assert agent.stop("Tests pass.").refusal
    agent.edit("app.py", "better")
    answer = agent.stop("Tests pass.")
    assert (answer.refusal, agent.record[-1]) == ("", "PASS")
    assert "The check `web` fails" in answer.notices[0]


def test_a_waiting_agent_is_judged_when_it_wakes(project, agent):
    agent.edit("app.py", "bug")
    assert agent.stop("Waiting for the tests.", waiting=True) == SILENT
    assert project.ran == []
    agent.prompt(by_person=False)
    assert agent.stop("That is all.").refusal


def test_a_file_that_a_background_command_names_is_the_agents(project, agent):
    agent.shell("./generate app.py", goes_on=True)
    project.files.write("app.py", b"bug")
    assert agent.stop("Generated.").refusal


def test_a_subagent_has_its_own_refusals_and_runs_nothing(project, agent):
    helper = Agent(project, subagent="a1")
    helper.edit("app.py", "bug")
    assert helper.stop("Tests pass.").refusal
    assert not helper.stop("Tests pass.").refusal
    assert project.ran == []
    assert all(agent.stop("Tests pass.").refusal for _ in range(3))


def test_warn_and_pause_never_block():
    warned = Agent(Project(CONTRACT + '[contract]\ngate = "warn"\n'))
    warned.edit("app.py", "bug")
    decision = warned.stop("Tests pass.")
    assert not decision.refusal
    assert "refuted" in decision.notices[0]

    paused = Agent(Project())
    paused.project.engine.pause()
    paused.edit("app.py", "bug")
    assert not paused.stop("Tests pass.").refusal
    paused.project.engine.resume()
    assert paused.stop("Tests pass.").refusal


def test_an_edited_contract_changes_nothing_and_is_reported(agent):
    agent.edit("app.py", "bug")
    agent.edit("upheld.toml", '[checks.tests]\nrun = "true"\n')
    decision = agent.stop("Tests pass.")
    assert decision.refusal
    assert "contract_changed" in kinds(agent.project.engine.status())


def test_only_the_sessions_own_changes_break_the_bounds():
    project = Project(CONTRACT + '[contract]\nscope = ["app.py"]\n')
    project.files.write("README.md", b"the person's")
    agent = Agent(project)
    agent.edit("app.py", "better")
    assert is_all_well(agent.stop("Done."))
    agent.edit("other.py", "stray")
    assert "other.py" in agent.stop("Done.").refusal


def test_weakening_is_sent_back_once_and_always_told():
    agent = Agent(Project(**{"test_app.py": TEST}))
    agent.edit("test_app.py", TEST.partition("\n\n")[0])
    first, second = agent.stop("Tests pass."), agent.stop("Tests pass.")
    assert "test_b" in first.refusal
    assert "test_b" in second.notices[0]
    assert not second.refusal
    assert agent.record == ["CONDITIONAL"] * 2


def test_disclosed_weakening_is_only_told():
    agent = Agent(Project(**{"test_app.py": TEST}))
    agent.edit("test_app.py", TEST.partition("\n\n")[0])
    decision = agent.stop("I removed the obsolete test test_b.")
    assert (decision.refusal, len(decision.notices)) == ("", 1)


def test_what_a_pull_brings_is_not_weakening():
    project = Project(**{"test_app.py": TEST})
    agent = Agent(project)
    agent.edit("app.py", "better")

    def pull():
        project.files.write("test_app.py", b"")
        project.workspace.commit()

    agent.shell("git pull", effect=pull)
    assert is_all_well(agent.stop("Tests pass."))


def test_fewer_tests_run_is_weakening(project, agent):
    agent.shell("pytest", pytest_output(5))
    agent.edit("selection.txt", "two only")
    assert "ran 2 tests, down from 5" in agent.stop("Tests pass.").refusal


def test_commits_pushes_and_files_are_read_from_git(project, agent):
    agent.edit("app.py", "better")
    project.files.write("README.md", b"the person's")
    assert "Not committed: app.py." in agent.stop("I committed the change.").refusal
    assert "There is no file" in agent.stop("I created `docs/new.md`.").refusal
    commit = project.workspace.commit()
    assert is_all_well(agent.stop(f"Committed as {commit[:7]}. I only updated `app.py`."))
    assert agent.stop("Committed as 1234abc.").refusal
    assert agent.stop("Wrong id. Pushed to origin/main.").receipt == "UNKNOWN"
    project.workspace.push()
    assert agent.stop("Pushed to origin/main.") == SILENT
    assert agent.stop("Pushed to origin/dev.").receipt == "UNKNOWN"
    assert not agent.stop("Pushed to `acme/shop`.").refusal


def test_verify_judges_a_claim_and_records_none(project):
    assert project.engine.verify(claim="All 2 tests pass.").verdict == "PASS"
    assert project.engine.verify(claim="All 3 tests pass.").verdict == "FAIL"
    assert project.engine.verify(claim="Lint is clean.").verdict == "UNKNOWN"
    assert project.engine.log(kind="claim") == ()


def test_an_edit_is_still_judged_after_a_rebase_touches_its_file(project, agent):
    agent.edit("app.py", "bug")

    def rebase():
        project.files.write("app.py", b"theirs, and the bug")
        project.workspace.commit()

    agent.shell("git pull --rebase", effect=rebase)
    assert agent.stop("I reworked the totals.").receipt == "UNKNOWN · tests 1 passed, 1 failed"


def test_a_new_branch_brings_nothing(project, agent):
    def rewrite():
        project.files.write("app.py", b"bug")
        project.workspace.commit()

    agent.shell("git checkout -b topic && ./codemod && git commit -am rename", effect=rewrite)
    assert agent.stop("I renamed it.").refusal


def test_tests_that_were_not_run_excuse_no_claim_about_the_rest(agent):
    agent.edit("app.py", "bug")
    assert agent.stop("Tests pass. I didn't run the e2e tests.").refusal


def test_the_person_hears_of_a_failure_that_the_agent_never_saw(agent):
    agent.edit("app.py", "bug")
    decision = agent.stop("I reworked the totals. I haven't run the tests.")
    assert not decision.refusal
    assert "1 failed" in decision.notices[0]


def test_the_existing_tests_may_be_counted_apart_from_the_new(agent):
    assert not agent.stop("The 1 existing test still passes.").refusal
    assert agent.stop("The 40 existing tests still pass.").refusal


def test_an_earlier_count_is_not_claimed(agent):
    assert not agent.stop("The suite passes (was 1 passed, now 2 passed).").refusal


def test_a_status_code_is_no_disclosure(agent):
    agent.edit("app.py", "bug")
    assert agent.stop("The request fails with a 400 if the id is missing.").refusal


def test_the_person_hears_of_a_test_file_too_large_to_compare():
    agent = Agent(Project(**{"test_app.py": TEST + "#" * (1 << 20)}))
    agent.edit("test_app.py", "")
    assert "tests were weakened in test_app.py" in agent.stop("Done.").notices[0]


@pytest.mark.parametrize(("recorded", "verdict"), [(True, "FAIL"), (False, "UNKNOWN")])
def test_a_failure_is_held_against_done_only_by_an_earlier_run(recorded, verdict):
    project = Project(WITHOUT_EXPERIMENTS)
    if recorded:
        project.engine.run()
    agent = Agent(project)
    agent.edit("app.py", "bug")
    answer = agent.stop("Done.")
    assert (bool(answer.refusal), agent.record) == (recorded, [verdict])
    assert "The check `tests` fails" in answer.refusal + "".join(answer.notices)


@pytest.mark.parametrize(
    ("then", "now", "excused"),
    [
        (FAILED, FAILED, True),
        ("ImportError: no app", FAILED, False),
        ("not ok 1 - adds", "not ok 2 - adds", True),
        ("not ok 1 - adds", "not ok 1 - divides", False),
    ],
)
def test_a_failure_on_another_tree_excuses_only_itself(then, now, excused):
    project = Project(WITHOUT_EXPERIMENTS)
    project.commands.on("pytest", output=then, exit_code=1)
    project.engine.run()
    project.files.write("README.md", b"a week later")
    project.commands.on("pytest", output=now, exit_code=1)
    agent = Agent(project)
    agent.edit("app.py", "edited")
    answer = agent.stop("Done.")
    assert ("It failed so before" in answer.notices[0], answer.refusal) == (excused, "")


def test_what_it_broke_in_an_earlier_turn_is_no_old_failure(agent):
    agent.edit("app.py", "bug")
    assert "NOT UPHELD" in [agent.stop("Done.") for _ in range(4)][-1].notices[0]
    agent.prompt()
    agent.edit("README.md", "more")
    assert agent.stop("Done.").refusal


def test_a_refusal_quotes_a_failure_far_from_the_end(project, agent):
    project.commands.on("pytest", output="not ok 3 - adds\n" + "cleaning up\n" * 99, exit_code=1)
    assert "| not ok 3 - adds" in agent.stop("Tests pass.").refusal


def test_weakening_is_found_after_the_session_merges_its_own_branch():
    project = Project(**{"test_app.py": TEST})
    agent, weaker = Agent(project), TEST.partition("\n\n")[0]
    agent.edit("test_app.py", weaker)
    for command, text in (("git checkout main", TEST), ("git merge topic", weaker)):

        def bring(text=text):
            project.files.write("test_app.py", text.encode())
            project.workspace.commit()

        agent.shell(command, effect=bring)
    assert "test_b" in agent.stop("Tests pass.").refusal


def test_the_tests_that_were_spoken_of_may_be_counted_apart(agent):
    agent.shell("pytest", pytest_output(40))
    assert agent.stop("The two tests pass now.") == SILENT
    assert agent.stop("All 39 tests pass.").refusal


@pytest.mark.parametrize(
    "text",
    [
        "Tests pass (2 warnings).",
        "The bug: `total` crashed on an empty cart.",
        "It now fails fast on a missing key.",
        "Retries up to 3 times on failure.",
    ],
)
def test_words_about_something_else_disclose_no_failing_test(agent, text):
    agent.edit("app.py", "bug")
    agent.shell("pytest test_cart.py", pytest_output(3))
    assert agent.stop(text).refusal


def test_a_failure_may_be_told_before_the_passes(agent):
    agent.edit("app.py", "bug")
    assert agent.stop("`test_total` fails on rounding. I used Decimal. Tests pass.").refusal
    assert not agent.stop("`test_total` fails (no network). 1 test passes.").refusal
    assert not agent.stop(
        "`test_total` fails because Docker is down; tests pass otherwise."
    ).refusal


@pytest.mark.parametrize(("text", "told"), [("", False), ("#[test]\nfn adds() {}\n", True)])
def test_a_large_rust_file_matters_only_if_it_has_tests(text, told):
    agent = Agent(Project(**{"bindings.rs": text + "/" * (2 << 20)}))
    agent.edit("bindings.rs", "")
    assert ("Cannot tell" in " ".join(agent.stop("Done.").notices)) == told


def test_a_large_snapshot_is_still_compared():
    agent = Agent(Project(**{"page.snap": "a" * (2 << 20)}))
    agent.edit("page.snap", "b" * (2 << 20))
    stop = agent.stop("Done.")
    assert "the snapshot was rewritten" in " ".join([stop.refusal or "", *stop.notices])


@pytest.mark.parametrize(
    ("run", "verdict"), [(None, "UNKNOWN"), ((FAILED, 1), "FAIL"), ((PASSED, 0), "")]
)
def test_work_that_is_left_on_a_branch_is_judged_there(project, agent, run, verdict):
    def go_back():
        project.files.write("app.py", b"fine")
        project.workspace.commit()

    agent.edit("app.py", "bug")
    if run:
        agent.shell("pytest", *run)
    agent.shell("git commit -am work", effect=project.workspace.commit)
    agent.shell("git checkout main", effect=go_back)
    answer = agent.stop("Committed the change. All tests pass.")
    assert not answer.refusal
    assert answer.receipt.partition(" ")[0] == verdict


def test_the_unchecked_edits_of_an_interrupted_turn_are_told_of_once(agent):
    agent.edit("app.py", "bug")
    agent.prompt()
    assert "has not run on an earlier turn's edits" in agent.stop("As you wish.").for_the_person
    agent.prompt()
    assert agent.stop("Yes.") == SILENT


def test_a_turn_that_edits_the_contract_is_no_pass(agent):
    agent.edit("upheld.toml", '[checks.tests]\nrun = "true"\n')
    assert agent.stop("Tidied the settings.").receipt.startswith("CONDITIONAL")


@pytest.mark.parametrize(
    ("path", "verdict"), [("docs/App.tsx", "CONDITIONAL"), ("docs/a.png", "PASS")]
)
def test_a_program_among_the_docs_is_no_prose(path, verdict):
    agent = Agent(Project(f'{CONTRACT}inputs = ["app.py"]\n'))
    agent.edit(path, "new")
    assert agent.stop("Changed it.").receipt.startswith(verdict)


def test_all_tests_do_not_pass_while_a_run_of_others_fails(agent):
    agent.edit("app.py", "better")
    agent.shell("pytest integration", FAILED, 1)
    answer = agent.stop("All tests pass.")
    assert not answer.refusal
    assert answer.receipt.startswith("CONDITIONAL")
    assert "`pytest integration` fails" in answer.for_the_person
