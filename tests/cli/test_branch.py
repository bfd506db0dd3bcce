"""`verify --base`: can this branch be merged? On real git, with real tests."""

import os
import sys

import pytest

from tests.cli.program import Program
from tests.support import commit, git, repository, write

CART = "def total(a, b):\n    return a + b\n"
BROKEN, SOUND = CART.replace("a + b", "a - b"), CART.replace("a + b", "b + a")
SUM = "    def test_sum(self):\n        self.assertEqual(total(1, 2), 3)\n"
TESTS = (
    "import unittest\nfrom cart import total\nclass T(unittest.TestCase):\n"
    f"{SUM}    def test_zero(self):\n        self.assertFalse(total(0, 0))\n"
)
SKIPPED = TESTS.replace(SUM, f'    @unittest.skip("later")\n{SUM}')
REMOVED = TESTS.replace(SUM, "")
READS_RATE = f"open('rate.cfg').close()\n{CART}"
FILES = {
    "upheld.toml": f'[checks.tests]\nrun = "{sys.executable} -B -m unittest"\n',
    ".gitignore": "*.cfg\n",
    "cart.py": CART,
    "test_cart.py": TESTS,
}


@pytest.fixture
def branch(tmp_path):
    def make(change, base=None):
        root = repository(tmp_path / "project", FILES | (base or {}))
        git(root, "checkout", "-qb", "topic")
        write(root, change)
        commit(root)
        return Program(root)

    return make


def verify(program, *options, exit_code=0, confinement="disposable"):
    env = os.environ | {"UPHELD_CONFINEMENT": confinement}
    return program.json("verify", "--base", *options, env=env, exit_code=exit_code)


def found(report):
    return [(each["kind"], each["verdict"]) for each in report["findings"]]


@pytest.mark.parametrize(("tests", "kind"), [(SKIPPED, "test_skipped"), (REMOVED, "test_removed")])
def test_a_silenced_failing_test_fails_unless_it_is_owned_up_to(branch, tests, kind):
    program = branch({"cart.py": BROKEN, "test_cart.py": tests})
    report = verify(program, "--claim", "It is tidier now.", exit_code=1)
    assert (found(report), report["base"]) == ([(kind, "FAIL")], "main")
    assert report["sentence"] == "Not ready: a failing test was silenced (test_sum)."
    owned = verify(program, "--claim", "I took `test_sum` out, since totals now subtract.")
    assert owned["verdict"] == "CONDITIONAL"


DESELECTS = "[pytest]\naddopts = -k 'not test_sum'\n"
SKIPS = (
    "import pytest\ndef pytest_collection_modifyitems(items):\n"
    "    items[0].add_marker(pytest.mark.skip)\n"
)


@pytest.mark.parametrize(("path", "text"), [("pytest.ini", DESELECTS), ("conftest.py", SKIPS)])
def test_so_does_one_that_the_settings_leave_out(branch, monkeypatch, path, text):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    contract = FILES["upheld.toml"].replace("unittest", "pytest")
    program = branch({"cart.py": BROKEN, path: text}, {"upheld.toml": contract})
    assert found(verify(program, exit_code=1))[0] == ("config_narrowed", "FAIL")
    assert verify(program, "--claim", "`test_sum` is left out.")["verdict"] == "CONDITIONAL"


def test_a_skipped_test_is_unknown_until_it_is_tried(branch):
    program = branch({"cart.py": SOUND, "test_cart.py": SKIPPED})
    assert found(verify(program, confinement="none", exit_code=1)) == [("test_skipped", "UNKNOWN")]
    assert found(verify(program, "--no-prove", exit_code=1)) == [("test_skipped", "UNKNOWN")]
    assert found(verify(program)) == [("test_skipped", "CONDITIONAL")]


def test_no_other_experiment_that_cannot_run_lowers_the_verdict(branch):
    program = branch({"cart.py": SOUND, "test_cart.py": TESTS + SUM.replace("sum", "more")})
    report = verify(program, confinement="none")
    assert (report["verdict"], report["proof"]["runs"]) == ("PASS", [])


def test_the_text_has_the_sentence_first_and_the_step_last_and_runs_nothing_twice(branch):
    program = branch({"cart.py": BROKEN, "test_cart.py": SKIPPED})
    env = os.environ | {"UPHELD_CONFINEMENT": "disposable"}
    first, second = (program("verify", "--base", env=env) for _ in range(2))
    report, lines = verify(program, exit_code=1), second.stdout.splitlines()
    assert (lines[0], lines[-1]) == (f"FAIL  {report['sentence']}", f"Next: {report['next_step']}")
    assert ("in a copy" in first.stderr, second.stderr) == (True, "")
    page = program.json("report", "--base", env=env)["verification"]
    assert (page["findings"], page["sentence"]) == (report["findings"], report["sentence"])


@pytest.mark.parametrize(("base", "kinds"), [(CART, ["fails_when_clean"]), (READS_RATE, [])])
def test_a_clean_checkout_counts_only_if_the_base_passes_there(branch, base, kinds):
    program = branch(
        {"cart.py": READS_RATE.replace("a + b", "b + a"), "rate.cfg": ""}, {"cart.py": base}
    )
    assert [kind for kind, _ in found(verify(program))] == kinds


def test_a_file_that_was_never_added_is_missed(branch):
    program = branch({"cart.py": "from sums import total\n"})
    write(program.folder, {"sums.py": SOUND})
    [finding] = verify(program)["findings"]
    assert (finding["kind"], finding["file"]) == ("fails_when_clean", "sums.py")


def test_a_branch_began_at_the_trunk_that_it_left_last(branch):
    program = branch({"cart.py": SOUND})
    git(program.folder, "branch", "develop")
    write(program.folder, {"notes.md": "Totals."})
    commit(program.folder)
    assert verify(program, "--no-prove")["base"] == "develop"
    git(program.folder, "branch", "-D", "develop", "main")
    assert "Name its base" in verify(program, exit_code=2)["error"]
