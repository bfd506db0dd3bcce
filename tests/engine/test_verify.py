import builtins
import json
import subprocess
import time

import attrs
import pytest

from tests.engine.project import CONTRACT, FAILED, PASSED, Project
from tests.support import kinds
from upheld import UpheldError, Verdict

PASS, FAIL, UNKNOWN = Verdict.PASS, Verdict.FAIL, Verdict.UNKNOWN


def test_the_whole_story_needs_no_disk_process_or_clock(monkeypatch):
    for module, name in ((builtins, "open"), (subprocess, "Popen"), (time, "time")):
        monkeypatch.setattr(module, name, None)
    project = Project()
    story = [project.check(run=False), project.check(), project.check()]
    project.workspace.commit()
    story.append(project.check())
    project.files.write("app.py", "bug")
    story += [project.check(run=False), project.check()]
    pin = project.ledger.pins[story[-1].pin]
    project.ledger.pins[pin.id] = attrs.evolve(pin, payload=pin.payload | {"counts": None})
    story.append(project.check(run=False))
    audit = project.engine.audit()
    monkeypatch.undo()

    assert [(step.verdict, step.ran) for step in story] == [
        (UNKNOWN, False),
        (PASS, True),
        (PASS, False),
        (PASS, False),
        (UNKNOWN, False),
        (FAIL, True),
        (UNKNOWN, False),
    ]
    assert "app.py changed since it passed" in story[4].reason
    assert story[5].evidence.counts.failing == ("test_app.py::test_total",)
    assert [(problem.kind, problem.pin) for problem in audit.problems] == [("altered", pin.id)]


def test_only_what_holds_is_true(project):
    assert not project.engine.verify(run=False)
    assert project.engine.verify()
    assert project.engine.audit()
    project.files.write("app.py", "bug")
    assert not project.engine.verify()
    del project.ledger.pins[project.check().pin]
    assert not project.engine.audit()


def test_evidence_survives_an_edit_that_is_undone(project):
    project.check()
    project.files.write("app.py", "bug")
    project.check()
    project.files.write("app.py", "fine")
    assert (project.check().verdict, len(project.ran)) == (PASS, 2)


def test_only_a_checks_inputs_make_it_stale():
    project = Project(CONTRACT + 'inputs = ["*.py"]')
    project.check()
    project.files.write("README.md", "more")
    assert project.check(run=False).verdict is PASS
    project.files.write("pkg/new.py", "")
    assert project.check(run=False).reason == "Stale: pkg/new.py changed since it passed."


def test_a_pattern_that_selects_nothing_is_pointed_out():
    project = Project(CONTRACT + 'inputs = ["*.py", "scr/", "!docs/"]')
    assert project.engine.verify().notes[0].endswith("Among its `inputs`, no file matches scr/.")


@pytest.mark.parametrize("folder", ["[id]", "[...slug]", "[[...all]]"])
def test_brackets_in_a_pattern_match_themselves(folder):
    project = Project(CONTRACT + f'[contract]\nprotect = ["app/{folder}/"]')
    project.files.write(f"app/{folder}/page.ts", "")
    assert project.engine.verify().verdict is FAIL


def test_braces_in_a_pattern_are_refused():
    with pytest.raises(UpheldError, match="braces do not expand"):
        Project(CONTRACT + 'inputs = ["*.{py,ts}", "tests/"]')


@pytest.mark.parametrize(
    ("line", "noted"),
    [
        ("lint\ncheck", "set -e"),
        ("lint; check", "set -e"),
        ("check 2>&1 | tee log", "`tee`"),
        ("false || true", "`||`"),
        ("check || cat log", "`||`"),
        ("test -f out || /bin/true", "`||`"),
        ("set -eu\nlint\ncheck", None),
        ("lint &&\n  check \\\n  -q", None),
        ("# why\ncd web\nexport A=1\ncheck", None),
        ("python -c 'a\nb | tee'", None),
        ("check || { cat log; exit 1; }", None),
        ("test -d .venv || make venv && check", None),
        ("git ls-files | xargs check", None),
        ("check; code=$?; stop-server; exit $code", None),
        ("set -o pipefail; check | tee log", None),
    ],
)
def test_a_command_that_discards_an_exit_code_is_pointed_out(line, noted):
    project = Project(f"[checks.tests]\nrun = {json.dumps(line)}")
    project.commands.on(line)
    findings = project.engine.verify().findings
    assert [noted in each.reason for each in findings] == [True] * bool(noted)


def test_inputs_that_match_nothing_prove_nothing():
    project = Project(CONTRACT + 'inputs = ["scr/"]')
    assert (project.check().verdict, project.ran) == (UNKNOWN, [])


@pytest.mark.parametrize(
    ("edited", "verdict"),
    [
        ('[checks.renamed]\nrun = "pytest"\n', PASS),
        ('[checks.tests]\nrun = "pytest -x"\n', UNKNOWN),
        (CONTRACT + 'cwd = "sub"\n', UNKNOWN),
        (CONTRACT + 'env = { FAST = "1" }\n', UNKNOWN),
    ],
)
def test_evidence_matches_by_what_ran_and_never_by_name(edited, verdict):
    inputs = 'inputs = ["*.py"]'
    project = Project(CONTRACT + inputs)
    project.check()
    project.files.write("upheld.toml", edited + inputs)
    assert project.check(run=False).verdict is verdict


def test_the_newest_run_decides_and_disagreement_is_noted(project):
    project.check()
    project.commands.on("pytest", output=FAILED, exit_code=1)
    assert project.check(rerun=True).verdict is FAIL
    project.commands.on("pytest", output=PASSED)
    assert project.check().verdict is FAIL
    project.clock.advance(-86_400)
    check = project.check(rerun=True)
    assert (check.verdict, check.flaky) == (PASS, True)
    assert kinds(project.engine.verify()) == ["flaky"]


def test_a_tie_between_teammates_goes_to_the_failure_and_a_run_here_outranks_both():
    ours, passing, failing = Project(), Project(seed=1), Project(seed=2)
    ours.engine.trust(passing.engine.identity().line, name="one")
    ours.engine.trust(failing.engine.identity().line, name="other")
    failing.commands.on("pytest", exit_code=1)
    [passed], [failed] = passing.engine.run(), failing.engine.run()
    ours.ledger.merge([*passing.ledger.pins.values(), *failing.ledger.pins.values()])
    assert passed.pin.order == failed.pin.order
    assert ours.check(run=False).verdict is FAIL
    assert ours.check(rerun=True).verdict.holds


def test_an_altered_failure_does_not_revive_the_pass_before_it(project):
    project.check()
    project.commands.on("pytest", exit_code=1)
    [run] = project.engine.run()
    project.ledger.pins[run.pin.id] = attrs.evolve(run.pin, key="00" * 32)
    assert project.check(run=False).verdict is UNKNOWN


@pytest.mark.parametrize(
    ("seconds", "verdict"), [(3_000, PASS), (4_000, UNKNOWN), (-9_000, UNKNOWN)]
)
def test_max_age(seconds, verdict):
    project = Project(CONTRACT + 'max_age = "1h"')
    project.check()
    project.clock.advance(seconds)
    assert project.check(run=False).verdict is verdict
    assert project.check().verdict is PASS


@pytest.mark.parametrize(
    ("script", "verdict", "reason"),
    [
        ({"seconds": 9_999}, UNKNOWN, "timed out after 60 min"),
        ({"exit_code": 127, "output": "sh: 1: pytest: not found"}, UNKNOWN, "pytest: not found"),
        ({"exit_code": 1, "output": "/bin/python3: No module named x"}, UNKNOWN, "could not start"),
        ({"signal": "SIGKILL"}, UNKNOWN, "stopped by SIGKILL"),
        ({"signal": "SIGSEGV"}, FAIL, "Ended by SIGSEGV"),
        ({"output": "no tests ran in 0.01s\n"}, UNKNOWN, "No test ran"),
        ({"output": "3 skipped in 0.01s\n"}, UNKNOWN, "No test ran"),
        ({"output": FAILED}, FAIL, "Exit 0: 1 passed, 1 failed"),
        ({"output": PASSED, "exit_code": 2}, FAIL, "Exit 2"),
        ({"output": "all good"}, UNKNOWN, "gave no counts"),
        ({"exit_code": 5}, UNKNOWN, "No test ran"),
        ({"output": "..  [100%]\n"}, PASS, "Exit 0: 2 passed."),
    ],
)
def test_how_a_run_ended(project, script, verdict, reason):
    project.commands.on("pytest", **script)
    check = project.check()
    assert (check.verdict, len(project.ran)) == (verdict, 1)
    assert reason in check.reason
    assert check.advice or verdict is PASS


FORMATTER = CONTRACT + '[checks.lint]\nrun = "fix"\nwrites = ["*.py"]\n'


def test_a_pass_that_changes_only_its_writes_is_evidence_for_the_result():
    project = Project(FORMATTER)
    project.commands.on("fix", effect=lambda: project.files.write("app.py", "tidy"))
    report = project.engine.verify()
    assert (report.verdict, report.tree) == (PASS, project.workspace.fingerprint())
    assert project.engine.verify().verdict is PASS
    assert project.ran == ["fix", "pytest"]


def test_a_check_made_stale_by_a_later_writer_runs_again():
    project = Project(FORMATTER.replace('"pytest"', '"pytest"\nwrites = ["*.snap"]'))
    project.commands.on("fix", effect=lambda: project.files.write("app.py", "bug"))
    assert project.engine.verify().verdict is FAIL
    assert project.ran == ["pytest", "fix", "pytest"]


@pytest.mark.parametrize(("path", "exit_code"), [("README.md", 0), ("app.py", 1)])
def test_any_other_run_that_changes_its_inputs_is_unknown(path, exit_code):
    project = Project(FORMATTER)
    project.commands.on("fix", exit_code=exit_code, effect=lambda: project.files.write(path, "x"))
    for report in (project.engine.verify(), project.engine.verify(run=False)):
        assert [check.verdict for check in report.checks] == [PASS, UNKNOWN]
        assert path in report.checks[1].reason


def test_writes_allowed_by_a_weaker_contract_do_not_count_under_ours():
    strict = CONTRACT + 'inputs = ["*.py"]\n'
    project = Project(strict + 'writes = ["*"]')
    project.commands.on(
        "pytest", output=PASSED, effect=lambda: project.files.write("app.py", "bug")
    )
    assert project.check().verdict is PASS
    project.files.write("upheld.toml", strict)
    assert project.check(run=False).verdict is UNKNOWN


def test_counts_come_from_a_junit_file_only_if_this_run_wrote_it():
    project = Project(CONTRACT + 'junit = "out.xml"')
    xml = '<testsuite><testcase name="a"><failure/></testcase></testsuite>'
    project.commands.on("pytest", effect=lambda: project.files.write("out.xml", xml))
    assert project.check().evidence.counts.failed == 1
    assert project.check().verdict is FAIL
    project.commands.on("pytest", output=PASSED)
    assert project.check(rerun=True).evidence.counts.passed == 2


def test_secrets_never_enter_a_pin():
    secret = "ghp_" + "a1B2" * 9
    project = Project(f'[checks.tests]\nrun = "t {secret}"\nenv = {{ KEY = "hunter2" }}')
    project.commands.on(f"t {secret}", output=f"using {secret} for jo@example.com")
    assert project.check().verdict is PASS
    stored = json.dumps([pin.payload for pin in project.ledger.pins.values()])
    assert not [text for text in (secret, "hunter2", "jo@") if text in stored]


def test_only_required_checks_run():
    project = Project(CONTRACT + '[checks.slow]\nrun = "x"\n[contract]\nrequire = ["tests"]')
    assert (project.engine.verify().verdict, project.ran) == (PASS, ["pytest"])


def test_a_contract_with_nothing_to_judge_upholds_nothing():
    assert Project("").engine.verify().verdict is UNKNOWN


@pytest.mark.parametrize(
    ("path", "failing"),
    [("src/a.py", []), ("docs/a.md", ["scope"]), ("src/ci/x", ["protect"]), ("upheld.toml", [])],
)
def test_scope_and_protect(path, failing):
    contract = CONTRACT + '[contract]\nscope = ["./src/"]\nprotect = "src/ci/"\n'
    project = Project(contract)
    project.files.write(path, contract + "# edited")
    report = project.engine.verify()
    assert [bound.kind for bound in report.bounds if bound.names == (path,)] == failing
    assert report.verdict is (FAIL if failing else PASS)


def test_with_a_base_a_branch_cannot_weaken_its_contract():
    project = Project(CONTRACT + '[contract]\nprotect = ["README.md"]')
    project.files.write("upheld.toml", '[checks.tests]\nrun = "true"')
    project.files.remove("README.md")
    project.workspace.commit()
    report = project.engine.verify(base="start")
    assert (report.verdict, report.bounds[0].names, project.ran) == (
        FAIL,
        ("README.md",),
        ["pytest"],
    )


def test_a_contract_that_nobody_accepted_is_used_and_said_to_be_so(project):
    project.files.write("upheld.toml", "# only a comment\r\n" + CONTRACT)
    assert project.engine.verify().accepted
    project.files.write("upheld.toml", CONTRACT + "timeout = 5")
    report = project.engine.verify()
    assert (report.verdict, report.accepted) == (PASS, False)
    assert "upheld accept" in report.notes[0]
    project.engine.accept()
    assert project.engine.verify().notes == ()


def test_a_command_that_is_a_check_counts_for_it(project):
    project.engine.run_command(["pytest", "-k", "a b"])
    assert project.check(run=False).verdict is UNKNOWN
    project.engine.run_command(["pytest"])
    assert project.check(run=False).verdict is PASS
    assert project.ran == ["pytest -k 'a b'", "pytest"]


def test_a_misspelt_check_runs_nothing(project):
    with pytest.raises(UpheldError, match="Did you mean `tests`"):
        project.engine.run("tests", "tets")
    assert project.ran == []


@pytest.mark.parametrize("later_pins", [0, 3])
@pytest.mark.parametrize("tamper", ["remove", "hide"])
def test_a_failure_taken_out_of_sight_does_not_revive_the_pass(project, tamper, later_pins):
    project.check()
    project.commands.on("pytest", exit_code=1)
    [run] = project.engine.run()
    for _ in range(later_pins):
        project.engine.accept()
    del project.ledger.pins[run.pin.id]
    if tamper == "hide":
        project.ledger.pins[run.pin.id] = attrs.evolve(run.pin, payload={"subject": "x"})
    assert project.check(run=False).verdict is UNKNOWN
    assert project.check().verdict is FAIL


def test_a_junit_file_that_was_not_written_leaves_it_unknown():
    inputs = 'inputs = ["*.py"]\n'
    project = Project(CONTRACT + inputs)
    project.check()
    project.commands.on("pytest", output="..\n")
    project.files.write("upheld.toml", CONTRACT + inputs + 'junit = "nope.xml"')
    assert project.check(run=False).verdict is UNKNOWN
    check = project.check()
    assert (check.verdict, "nope.xml" in check.reason) == (UNKNOWN, True)


@pytest.mark.parametrize(("argv", "cwd"), [("echo hi", "."), ([], "."), (["ls"], "/tmp")])
def test_a_command_that_makes_no_sense_is_refused(project, argv, cwd):
    with pytest.raises(UpheldError):
        project.engine.run_command(argv, cwd=cwd)
    assert project.ran == []
