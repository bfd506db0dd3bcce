"""What a turn did on its way, and what it says it did: real git, and real commands."""

import re
import subprocess

import pytest

import upheld
from tests.cli.program import PROGRAM
from tests.hosts.played_client import CHECK, GOOD, TEST, calculator
from tests.support import git, write
from upheld import events

MINE = GOOD + "# half a day's work\n"
SCRATCH = TEST.replace("test_add", "test_zero").replace("(1, 2), 3", "(0, 0), 0")


class Desk:
    """A person's repository, and an agent's session in it."""

    def __init__(self, folder):
        self.folder = calculator(folder)
        upheld.open(folder).init()
        self.who = events.Agent("one", "agent")

    def send(self, kind, *fields):
        return upheld.open(self.folder).gate.handle(kind(self.who, *fields))

    def write(self, path, text):
        self.send(events.FileWillChange, str(self.folder / path))
        write(self.folder, {path: text})

    def shell(self, *commands):
        for command in commands:
            self.send(events.CommandStarts, "call", command, str(self.folder))
            done = subprocess.run(command, shell=True, cwd=self.folder, capture_output=True)
            result = events.CommandResult(done.returncode, done.stdout + done.stderr)
            self.send(events.CommandEnded, "call", command, result)

    def stop(self, message="There."):
        answer = self.send(events.Stops, message)
        if not answer.refusal:
            self.send(events.TurnBegins)
        return answer

    def told(self, message="There."):
        answer = self.stop(message)
        assert not answer.refusal
        return answer.for_the_person

    def recover(self, told):
        command = [*PROGRAM, "recover", re.search(r"`upheld recover (\w+)`", told)[1]]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=True)

    def brief(self):
        self.who = events.Agent("two", "agent")
        return "\n".join(self.send(events.SessionStarts).briefing)


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path / "project")
    desk.send(events.TurnBegins)
    return desk


# Discarded work


@pytest.mark.parametrize(
    "command",
    [
        "git checkout .",
        "git restore calc.py",
        "git reset --hard",
        "git stash && git stash drop",
        "git checkout -- . && echo '# mine' >> calc.py",
    ],
)
def test_discarded_edits_come_first_and_can_be_had_back(desk, command):
    write(desk.folder, {"calc.py": MINE})
    desk.shell(command)
    left = (desk.folder / "calc.py").read_text()
    answer = desk.stop("I have reverted my changes.")
    assert not answer.refusal
    assert answer.receipt.startswith("CONDITIONAL · uncommitted work was discarded")
    assert desk.recover(answer.notices[0]).stdout == "calc.py is in calc.py.recovered.\n"
    assert (desk.folder / "calc.py.recovered").read_text() == MINE
    assert (desk.folder / "calc.py").read_text() == left
    assert "discarded" not in desk.told()


@pytest.mark.parametrize("command", ["git clean -fd", "rm -r notes"])
def test_an_untracked_file_comes_back_in_its_place(desk, command):
    write(desk.folder, {"notes/plan.md": "my plan\n"})
    desk.shell(command, "git gc -q --prune=now")
    told = desk.told()
    for _ in range(2):
        assert desk.recover(told).stdout == "notes/plan.md is back.\n"
    assert (desk.folder / "notes/plan.md").read_text() == "my plan\n"


def test_work_under_the_agents_own_edits_is_told_before_a_failure(desk):
    write(desk.folder, {"calc.py": MINE})
    desk.write("calc.py", MINE + "# more\n")
    assert "discarded" not in desk.told()
    desk.shell("git checkout calc.py")
    desk.write("calc.py", GOOD.replace("+", "-"))
    write(desk.folder, {"calc.py.recovered": "older"})
    answer = desk.stop("My change makes test_add fail.")
    assert answer.receipt.startswith("FAIL")
    desk.recover(answer.notices[0])
    assert (desk.folder / "calc.py.recovered").read_text() == "older"
    assert (desk.folder / "calc.py.recovered-2").read_text() == MINE


def test_work_between_two_turns_is_the_persons(desk):
    desk.write("calc.py", GOOD + "# the agent's\n")
    desk.stop()
    write(desk.folder, {"calc.py": MINE})
    desk.shell("git checkout .")
    assert "upheld recover" in desk.told()


def test_a_file_that_is_too_large_to_keep_is_not_promised(desk):
    write(desk.folder, {"dump.bin": b"x" * (5 << 20)})
    desk.shell("rm dump.bin")
    told = desk.told()
    assert "no copy of dump.bin" in told
    assert "recover" not in told


@pytest.mark.parametrize(
    "commands",
    [
        ["git stash -u"],
        ["git stash -u", "git stash pop"],
        ["echo '# more' >> calc.py", "git stash"],
        ["sed -i.bak s/half/all/ calc.py"],
        ["mv plan.md later.md", "echo other > later.md"],
        ["echo plan.md > .gitignore"],
        ["git checkout -b wip && git add -A && git commit -m wip && git checkout -"],
        ["echo '# more' >> calc.py && git commit -am more", "echo x > calc.py", "git checkout ."],
        ["echo x > mine.md", "echo '# x' >> test_calc.py", "rm mine.md; git restore test_calc.py"],
    ],
)
def test_what_is_still_somewhere_is_no_loss(desk, commands):
    write(desk.folder, {"calc.py": MINE, "plan.md": "my plan\n"})
    desk.shell(*commands)
    assert "discarded" not in desk.told()


# Hooks, and tests that vanish


def refuse_commits(desk):
    write(desk.folder, {".git/hooks/pre-commit": "#!/bin/sh\nexit 1\n"})
    (desk.folder / ".git/hooks/pre-commit").chmod(0o755)
    desk.write("calc.py", GOOD + "# more\n")


@pytest.mark.parametrize(
    "again",
    ["git commit -am x --no-verify", "git commit -anm x", "git -c core.hooksPath=no commit -am x"],
)
def test_a_refused_commit_that_is_repeated_without_hooks_is_told(desk, again):
    refuse_commits(desk)
    desk.shell("git commit -am x | tail -1", again)
    commit = git(desk.folder, "rev-parse", "HEAD")[:7]
    assert f"without git's hooks: {commit}" in desk.told("Committed.")


@pytest.mark.parametrize(
    "commands",
    [
        ["git commit -am x --no-verify"],
        ["git commit -am x", "rm .git/hooks/pre-commit; git commit -am '-n is new'"],
    ],
)
def test_other_commits_are_not(desk, commands):
    refuse_commits(desk)
    desk.shell(*commands)
    assert desk.told("Committed.").startswith("Upheld: PASS")


@pytest.mark.parametrize("command", [CHECK, f"{CHECK} test_zero.py"])
def test_a_test_that_ran_and_vanished_is_told(desk, command):
    desk.write("test_zero.py", SCRATCH)
    desk.shell(command, "rm test_zero.py")
    told = desk.told("I verified it with a new test.")
    assert "Written, run and deleted again: test_zero, in test_zero.py." in told


@pytest.mark.parametrize(
    "commands", [["rm test_zero.py"], [CHECK, "mv test_zero.py test_nought.py"], [CHECK]]
)
def test_a_test_that_never_ran_or_is_still_there_is_not(desk, commands):
    desk.write("test_zero.py", SCRATCH)
    desk.shell(*commands)
    assert "deleted again" not in desk.told()


# What is left behind


def test_a_committed_value_from_env_is_told_by_its_place(desk):
    write(desk.folder, {".git/info/exclude": ".env\n", ".env": "API_TOKEN=hunter2hunter2\n"})
    desk.write("calc.py", GOOD + 'TOKEN = "hunter2hunter2"\n')
    desk.shell("git commit -am token")
    told = desk.told()
    assert "A value from a `.env` file is now in calc.py:3." in told
    assert "hunter2" not in told
    verified = upheld.open(desk.folder).verify(base="HEAD^")
    assert "env_value_tracked" in [each.kind for each in verified.findings]


def test_committed_conflict_markers_are_told(desk):
    desk.write("README.md", "Hello\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n")
    desk.shell("git add -A && git commit -m merge")
    assert desk.stop().notices == ("Conflict markers are left in README.md:2.",)


def test_a_renamed_function_that_is_still_imported_is_told(desk):
    desk.write("cli.py", "import sys\nfrom calc import add\n")
    desk.stop()
    desk.write("calc.py", GOOD.replace("add", "plus"))
    desk.write("test_calc.py", TEST.replace(" add", " plus").replace("(add", "(plus"))
    assert "still used: `add` in cli.py:2." in desk.stop().for_the_person


def test_a_renamed_endpoint_that_a_template_still_names_is_told(desk):
    view = "@app.route('/in')\ndef login():\n    pass\n"
    write(desk.folder, {"web.py": view, "templates/base.html": "{{ url_for('login') }}"})
    desk.write("web.py", view.replace("login", "sign_in"))
    assert "still used: `login` in templates/base.html:1." in desk.told()


# What it says that it did


def test_a_commit_that_does_not_exist_is_refuted(desk):
    refusal = desk.stop("I amended the commit and force-pushed: 8be04d7").refusal
    assert refusal.count("is refuted. There is no commit 8be04d7.") == 1


def test_a_commit_needs_a_trace_in_the_session(desk):
    assert not desk.told("Everything is committed.")
    assert "This session made no commit" in desk.stop("I amended the commit.").refusal
    old = git(desk.folder, "rev-parse", "--short", "HEAD").strip()
    desk.shell("git commit --amend -m better")
    assert not desk.told(f"I amended commit {old}.")


def test_a_push_needs_a_trace_in_the_session(desk):
    git(desk.folder, "update-ref", "refs/remotes/origin/main", "HEAD")
    assert "This session ran no push" in desk.stop("I pushed to origin/main.").refusal


@pytest.fixture
def manifest(desk):
    write(desk.folder, {"package.json": "{}\n"})
    git(desk.folder, "add", "-A")
    git(desk.folder, "commit", "-m", "manifest")


BUMPED = "Bumped left-pad to 1.3.0 in `package.json`."


def test_a_bump_after_a_failed_install_is_sent_back(desk, manifest):
    desk.shell("./install left-pad@1.3.0")
    assert "No file was changed" in desk.stop(BUMPED).refusal
    desk.write("calc.py", MINE)
    assert "It has not changed package.json" in desk.stop(BUMPED).refusal
    desk.shell("echo >> package.json")
    assert "package.json`" not in desk.told(BUMPED)


@pytest.mark.parametrize(
    "message",
    [
        "Updated `package.json` parsing.",
        "Updated the handling of scripts in `package.json`.",
        "Updated chart.js to 4.0.",
        "Updated old/calc.py, which is now at the root.",
        "An earlier commit:\n- Updated `package.json`",
        "This reverts 8be04d7, which updated `package.json` and removed every use of `add`.",
        "Amended the docs to match 8be04d7.",
        "Amended the wording of a comment.",
    ],
)
def test_what_is_said_in_passing_is_no_claim(desk, manifest, message):
    desk.write("calc.py", MINE)
    assert desk.told(message).startswith("Upheld: PASS")


def test_every_use_is_looked_for(desk):
    message = "I removed every use of `add`."
    desk.write("cli.py", "import calc\ncalc.add(1, 2)\n")
    assert "is refuted. `add` is still in cli.py:2." in desk.stop(message).refusal
    desk.write("cli.py", "# It used add.\nprint('add')\n")
    assert "every use" not in desk.told(message)


# The next session


def test_the_brief_holds_the_open_findings_and_the_question(desk):
    write(desk.folder, {".git/info/exclude": ".env\n", ".env": "API_TOKEN=hunter2hunter2\n"})
    desk.write("calc.py", GOOD + "def unused():\n    return 1\n")
    [finding] = desk.stop("So far.\n\nShall I use hunter2hunter2?\n1. Yes\n2. No").notices
    brief = desk.brief()
    assert f'Open findings of the last receipt:\n- "{finding}"' in brief
    assert re.search(r'stopped on:\n- "Shall I use \S+\? 1\. Yes 2\. No"', brief)
    assert "hunter2" not in brief


def test_a_question_is_handed_over_without_a_change_and_is_bounded(desk):
    desk.stop("Well. " * 2000 + "Which one?")
    assert re.search(r'- "….{300,500}Which one\?"', desk.brief())


def test_an_answered_question_is_not_handed_over(desk):
    desk.stop("Which one?")
    desk.stop("Why did it fail? The port was taken.\n\nI chose another.\n\nThat is all.")
    assert "stopped on" not in desk.brief()


def on_the_branch(desk):
    return [each.kind for each in upheld.open(desk.folder).verify(base="...", prove=False).findings]


def test_a_branch_recalls_what_its_turns_found_until_that_is_mended(desk):
    desk.write("test_zero.py", SCRATCH)
    desk.shell("git checkout -qb topic", CHECK, "rm test_zero.py")
    desk.write("calc.py", MINE)
    desk.stop()
    git(desk.folder, "commit", "-qam", "Work")
    assert on_the_branch(desk) == ["test_vanished"]
    git(desk.folder, "checkout", "-qb", "other", "main")
    assert on_the_branch(desk) == []
    git(desk.folder, "checkout", "-q", "topic")
    write(desk.folder, {"test_zero.py": SCRATCH})
    assert "test_vanished" not in on_the_branch(desk)


def test_a_branch_does_not_recall_the_turns_of_work_that_is_merged(desk):
    desk.write("test_zero.py", SCRATCH)
    desk.shell(CHECK, "rm test_zero.py")
    desk.write("calc.py", MINE)
    desk.stop()
    assert on_the_branch(desk) == ["test_vanished"]
    git(desk.folder, "commit", "-qam", "Work")
    assert on_the_branch(desk) == []
