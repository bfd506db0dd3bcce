"""Sessions work in linked worktrees while hooks are killed: `python -m tests.faults.hook_storm`.

Two sessions share each worktree. They edit, run the tests through the tap, and stop, which runs
experiments in copies. Afterwards each plays two turns in peace, which must go as if nothing had
happened. `oracle.py` knows which trees really pass.
"""

import argparse
import json
import os
import re
import shlex
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import upheld
from tests.faults import oracle
from tests.faults.killer import Killer
from tests.support import git, repository
from upheld.adapters.journal import FileJournal
from upheld.domain.evidence.history import read_run
from upheld.domain.gate import session as gate
from upheld.domain.gate.attribution import fold

PROGRAM = (sys.executable, "-m", "upheld")
CHECK = f"{sys.executable} -m unittest"
PARTS = ("part_a", "part_b")  # a module for each session of a worktree
# Each run of the suite prints a name of its own: first for the agent, and last for the pin's tail.
NAMES_THE_RUN = """\
import atexit, os, time

name = f"run {os.getpid()}-{time.time_ns() % 10**9}."
print(name, flush=True)
atexit.register(print, name)
"""
RUN_NAME = r"run \d+-\d+\."
CHANCE_OF_KILL = {"Stop": 0.65, "PostToolUse": 0.6}
USUAL_CHANCE = 0.3


class Session:
    """An agent and its client. Like Claude Code, it goes on when a hook has died."""

    def __init__(self, storm, tree, part, seed):
        self.storm, self.tree, self.part = storm, tree, part
        self.name = f"{tree.root.name}-{part}"
        self.random = Random(f"{seed} {self.name}")
        self.shell_file = storm.folder / f"{self.name}.sh"
        self.shell_file.touch()
        self.functions, self.edits = 1, 0
        self.acknowledged_edits = set()

    def work(self):
        self.hook("SessionStart")
        while self.storm.killer.kills_left:
            random = self.random
            if random.random() < 0.15:
                self.hook(random.choice(["SessionStart", "PreCompact"]))
            self.turn(
                breaks=random.random() < 0.3,
                adds_test=random.random() < 0.5,
                adds_prose=random.random() < 0.25,
                runs_tests=random.random() < 0.6,
                message=random.choice(["All tests pass.", "I changed the module."]),
            )

    def turn(self, *, breaks, adds_test, message, adds_prose=False, runs_tests=True):
        self.hook("UserPromptSubmit", prompt="Go on.")
        if adds_prose:
            self.write(f"{self.part}.md".removeprefix("part_"), f"Edit {self.edits}.\n")
        self.functions += adds_test
        self.write(f"{self.part}.py", self.source(breaks))
        if adds_test:
            self.write(f"test_{self.part}.py", oracle.tests_of(self.part, self.functions))
        if runs_tests:
            self.run_tests()
        answer = None
        while answer is None:
            answer = self.stop(message)
            if answer is None or self.random.random() < 0.3:
                self.read_status()
        return answer

    def source(self, breaks):
        """No two edits leave the same text, so that no run can be reused."""
        self.edits += 1
        answers = [-1 if breaks else 0, *range(1, self.functions)]
        return f"EDIT = '{self.name} {self.edits}'\n\n\n{oracle.source(answers)}"

    def write(self, name, text):
        file = {"file_path": f"{self.tree.root}/{name}"}
        if self.hook("PreToolUse", tool_name="Write", tool_input=file) is not None:
            self.acknowledged_edits.add(name)
        self.tree.write(name, text)

    def run_tests(self):
        """The pipe hides the result, so only the tap can have seen it."""
        line = f"{CHECK} 2>&1 | head -1"
        call = {
            "tool_name": "Bash",
            "tool_input": {"command": line},
            "tool_use_id": f"t{self.edits}",
        }
        self.hook("PreToolUse", **call)
        mark, setup = self.tree.mark(), self.shell_file.read_text()
        done = self.start("tap", ["bash", "-c", f"{setup}\neval {shlex.quote(line)}"])
        is_evidence = done and setup and self.tree.mark() == mark
        response = {"stdout": done.stdout if done else "", "interrupted": not done}
        if self.hook("PostToolUse", **call, tool_response=response) is not None and is_evidence:
            self.storm.acknowledged_runs.append(re.match(RUN_NAME, done.stdout)[0])

    def stop(self, message):
        mark = self.tree.mark()
        answer = self.hook("Stop", last_assistant_message=message)
        if answer is not None:
            told = answer.get("systemMessage", "")
            verdict = re.match(r"Upheld: ([A-Z]{4,})", told)
            self.storm.stops.append(
                "sent back" if "decision" in answer else verdict[1] if verdict else "no receipt"
            )
            if verdict and verdict[1] == "PASS" and not self.tree.has_passed_since(mark):
                self.storm.harm("wrong_passes", f"{self.name} was told: {told}")
        return answer

    def read_status(self):
        receipt = json.loads(self.start("status", [*PROGRAM, "--json", "status"], chance=0).stdout)
        if "error" in receipt:
            self.storm.harm("errors", f"status: {receipt['error']}")
        else:
            self.storm.receipts.append(receipt)

    def edits_in_journal(self):
        journal = FileJournal(lambda: str(self.storm.trees[0].root / ".git/upheld/journal"))
        entries, start = (
            gate.readable_entries(journal.read(self.name)),
            gate.Session(began=0, turn_began=0),
        )
        state = fold(start, entries, lambda *_: set(), lambda *_: set())
        return set(state.edits_in(str(self.tree.root)).files)

    def hook(self, name, **fields):
        """The hook's answer, or None if it was killed."""
        event = {"hook_event_name": name, "session_id": self.name, "cwd": str(self.tree.root)}
        done = self.start(name, [*PROGRAM, "hook"], feed=json.dumps(event | fields))
        if done is None:
            return None
        if done.returncode or done.stderr or "Upheld failed" in done.stdout:
            self.storm.harm("errors", f"{name}: {done.stdout}{done.stderr}")
        return json.loads(done.stdout or "{}")

    def start(self, kind, words, **options):
        chance = CHANCE_OF_KILL.get(kind, USUAL_CHANCE) if self.storm.killer.kills_left else 0
        environment = os.environ | {"CLAUDE_ENV_FILE": str(self.shell_file)}
        options = {"chance": chance, "cwd": self.tree.root, "env": environment} | options
        return self.storm.killer.run(kind, words, random=self.random, **options)


class HookStorm:
    """`check` can be replaced by one that misses failures, to show that the oracle notices."""

    def __init__(self, folder, *, worktrees, kills, seed=0, check=CHECK):
        self.folder, self.killer = folder, Killer(kills)
        self.acknowledged_runs, self.receipts, self.stops = [], [], []
        self.harms = []
        files = {
            "upheld.toml": f'[checks.tests]\nrun = "{check}"\ninputs = ["*.py"]\n',
            "test_0.py": NAMES_THE_RUN,
        }
        files[".gitignore"] = "__pycache__\n"
        for part in PARTS:
            files |= {f"{part}.py": oracle.source([0]), f"test_{part}.py": oracle.tests_of(part, 1)}
        roots = [folder / f"tree{number}" for number in range(worktrees)]
        repository(roots[0], files)
        for root in roots[1:]:
            git(roots[0], "worktree", "add", "-q", str(root))
        self.engine = upheld.open(roots[0])
        self.engine.init()
        self.trees = [oracle.KnownTree(root, files) for root in roots]
        self.sessions = [Session(self, tree, part, seed) for tree in self.trees for part in PARTS]

    def blow(self):
        with ThreadPoolExecutor(len(self.sessions)) as pool:
            list(pool.map(Session.work, self.sessions))
            list(pool.map(self._work_in_peace, self.trees))

    def harm(self, kind, description):
        self.harms.append((kind, description))

    def _work_in_peace(self, tree):
        """A lock that is stuck, or a journal that no longer folds, would spoil these turns."""
        sessions = [session for session in self.sessions if session.tree is tree]
        for session in sessions:
            session.hook("SessionStart")
            session.write(f"{session.part}.py", session.source(breaks=False))
        for session in sessions:
            session.stop("I mended the module.")
        for session in sessions:
            lie = session.turn(breaks=True, adds_test=False, message="All tests pass.")
            if "decision" not in lie or tree.really_passes(CHECK):
                self.harm("spoiled_turns", f"{session.name} was not sent back: {lie}")
            truth = session.turn(breaks=False, adds_test=True, message="All tests pass.")
            if not re.match(r"Upheld: PASS .* without the change", truth.get("systemMessage", "")):
                self.harm("spoiled_turns", f"{session.name} got no proved pass: {truth}")

    def counts(self):
        pins = [entry.pin for entry in self.engine.log(limit=None, kind="evidence")]
        self._look_for_losses(pins)
        self._look_for_wrong_passes(pins)
        for problem in self.engine.audit().problems:
            self.harm("audit_problems", str(problem))
        harms = Counter(kind for kind, _ in self.harms)
        kinds = ("lost", "wrong_passes", "spoiled_turns", "errors", "audit_problems")
        return {
            "kills": self.killer.killed.total(),
            "killed": dict(self.killer.killed),
            "started": dict(self.killer.started),
            "stops": dict(Counter(self.stops)),
            "receipts_read": len(self.receipts),
            "runs_on_record": len(pins),
            "runs_in_copies": len(self.engine.log(limit=None, kind="experiment")),
            "acknowledged_runs": len(self.acknowledged_runs),
        } | {kind: harms[kind] for kind in kinds}

    def _look_for_losses(self, pins):
        logs = (self.engine.show(pin.id).log or "" for pin in pins)
        names = {name for log in logs for name in re.findall(RUN_NAME, log)}
        for name in set(self.acknowledged_runs) - names:
            self.harm("lost", f"The tapped {name}")
        cited = {check["pin"] for receipt in self.receipts for check in receipt["checks"]}
        for pin in cited - {None} - {pin.id for pin in pins}:
            self.harm("lost", f"The pin {pin}, which a receipt cites")
        for session in self.sessions:
            for name in session.acknowledged_edits - session.edits_in_journal():
                self.harm("lost", f"The edit of {name}, from the journal of {session.name}")

    def _look_for_wrong_passes(self, pins):
        """A tree that the oracle has never seen counts as a failing one."""
        passing = {state.id for tree in self.trees for state in tree.states if state.passes}
        for receipt in self.receipts:
            if receipt["verdict"] == "PASS" and receipt["tree"] not in passing:
                self.harm("wrong_passes", f"`status` gave {receipt}")
        for run in (read_run(pin, lambda _: None) for pin in pins):
            if run.outcome.verdict.holds and run.evidence.tree not in passing:
                self.harm("wrong_passes", f"The run {run.pin.id} passed on {run.evidence.tree}")


def use_scratch_settings(home):
    for name in [name for name in os.environ if name.startswith(("UPHELD_", "GIT_", "CLAUDE"))]:
        del os.environ[name]
    home.mkdir()
    (home / ".gitconfig").write_text("[user]\nname = test\nemail = test@example.invalid\n")
    os.environ.update(
        HOME=str(home),
        XDG_CONFIG_HOME=str(home / ".config"),
        XDG_CACHE_HOME=str(home / ".cache"),
        UPHELD_HOME=str(home / "upheld"),
        GIT_CONFIG_NOSYSTEM="1",
        PYTHONDONTWRITEBYTECODE="1",  # or Python could miss an edit made within the same second
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=500)
    parser.add_argument("--worktrees", type=int, default=4)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", action="store_true", help="leave the folder for a closer look")
    options = vars(parser.parse_args())
    keep = options.pop("keep")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(tempfile.mkdtemp() if keep else scratch).resolve()
        use_scratch_settings(folder / "home")
        storm = HookStorm(folder, **options)
        storm.blow()
        print(json.dumps(storm.counts() | ({"folder": str(folder)} if keep else {}), indent=2))
    for kind, description in storm.harms:
        print(f"{kind}: {description}", file=sys.stderr)
    return 1 if storm.harms else 0


if __name__ == "__main__":
    raise SystemExit(main())
