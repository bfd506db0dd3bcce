"""The tap in real shells: it sees a check however that is piped, and nothing sees the tap."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

import upheld
from tests.cli.program import Program
from tests.hosts.played_client import Client
from tests.support import git, repository, write
from upheld import Verdict
from upheld.engine.context import Context
from upheld.engine.traces import trace_of
from upheld.wiring import real_ports

pytestmark = pytest.mark.slow

CONTRACT = '[checks.tests]\nrun = "pytest -q"\n\n[contract]\ngate_budget = 2\n'
# It stands in for pytest, and runs the project's `suite.py`. Each run leaves a mark.
PYTEST = f'#!/bin/sh\nprintf . >> "$MARKS"\nexec {sys.executable} -u suite.py "$@"\n'
PASSES = "for n in range(50000): print('line', n)\nprint('3 passed in 0.01s')\n"
FAILS = PASSES.replace("3 passed", "1 failed, 2 passed") + "raise SystemExit(1)\n"


class Shell:
    """A session whose commands run as the client runs them: after its file of settings."""

    def __init__(self, scratch, name, monkeypatch):
        self.name, self.scratch = name, scratch
        self.root = repository(scratch / "project", {"upheld.toml": CONTRACT, "suite.py": PASSES})
        write(scratch, {"bin/pytest": PYTEST, "marks": "", "settings.sh": ""})
        (scratch / "bin/pytest").chmod(0o755)
        monkeypatch.setenv("PATH", f"{scratch / 'bin'}:{os.environ['PATH']}")
        monkeypatch.setenv("MARKS", str(scratch / "marks"))
        monkeypatch.setenv("CLAUDE_ENV_FILE", str(scratch / "settings.sh"))
        self.engine, self.client = upheld.open(self.root), Client(self.root)
        self.engine.init()
        self.client.send("SessionStart")

    def given(self, files):
        write(self.root, files)
        if "upheld.toml" in files:
            self.engine.accept()
            self.client.send("SessionStart")

    def start(self, line, tapped=True, before=""):
        setup = (self.scratch / "settings.sh").read_text() if tapped else ""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        script = f"{before}\n{setup}\neval {shlex.quote(line)}"
        words = [self.name, "-c", script]
        return subprocess.Popen(words, cwd=self.root, start_new_session=True, **pipes)

    def run(self, line, feed=b"", **options):
        with self.start(line, **options) as process:
            return (*process.communicate(feed), process.returncode)

    def verdict(self):
        """After a hook that is told nothing of any command."""
        self.client.send("PostToolUse", tool_name="Bash", tool_input={"command": "./other"})
        return self.engine.verify(run=False).verdict

    @property
    def runs(self):
        return len((self.scratch / "marks").read_text())

    @property
    def spool(self):
        folder = self.root / ".git/upheld/tap"
        return [path for path in folder.iterdir() if path.suffix in (".run", ".output")]


@pytest.fixture(params=["bash", "zsh"])
def shell(request, tmp_path, monkeypatch):
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not installed")
    return Shell(tmp_path, request.param, monkeypatch)


def test_a_secret_that_only_the_agents_shell_has_is_masked(shell):
    suite = "import os, sys\nprint(os.environ['API_TOKEN'], *sys.argv)\n" + "raise SystemExit(1)\n"
    shell.given({"suite.py": suite})
    export = "export API_TOKEN=plumWalrusKettle91"
    output, _, _ = shell.run('pytest -q -k "$API_TOKEN"', before=export)
    assert output.count(b"plumWalrusKettle91") == 2
    assert not any(b"Walrus" in path.read_bytes() for path in shell.spool)
    shell.verdict()
    [run] = shell.engine.log(kind="evidence")
    assert shell.engine.show(run.pin.id).log == "[secret] suite.py -q -k [secret]\n"


def eventually(condition):
    for _ in range(600):
        if condition():
            return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize(
    ("line", "suite", "verdict"),
    [
        ("pytest -q | head -3", PASSES, Verdict.PASS),
        ("pytest -q 2>&1 | head -3", FAILS, Verdict.FAIL),
        ("pytest | grep 'line 7$'", FAILS, Verdict.FAIL),
        ("pytest -q > /dev/null || true", FAILS, Verdict.FAIL),
        ('said=$(pytest -v); echo "${#said}"', PASSES, Verdict.PASS),
        ("(NO_COLOR=1 timeout 60 pytest -q) | wc -l", PASSES, Verdict.PASS),
        ("export PATH=/made/up/rm-guard/41:$PATH; pytest | head -1", PASSES, Verdict.PASS),
        ("pytest -q > ../log & wait", PASSES, Verdict.PASS),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_run_counts_however_it_is_piped(shell, line, suite, verdict):
    shell.given({"suite.py": suite})
    output, _, status = shell.run(line)
    assert (shell.runs, shell.verdict(), shell.spool) == (1, verdict, [])
    assert (output, status) == shell.run(line, tapped=False)[::2]


def test_a_check_may_name_the_python_that_runs_the_recorder(shell):
    check = f"{sys.executable} suite.py"
    shell.given({"upheld.toml": f'[checks.tests]\nrun = "{check}"\n', "suite.py": FAILS})
    output, errors, _ = shell.run(f"{check} | head -1", before="FUNCNEST=20")
    assert (output, errors, shell.verdict()) == (b"line 0\n", b"", Verdict.FAIL)


def test_streams_input_environment_and_status_are_as_without_it(shell, monkeypatch):
    monkeypatch.setenv("LANG", "C")
    monkeypatch.delenv("LC_ALL", raising=False)
    monkeypatch.delenv("LC_CTYPE", raising=False)
    tells = 'cat; echo "$1" >&2; echo 2; echo 3 >&2; env | cut -d= -f1 | sort; echo 4 >&3; exit 7'
    write(shell.scratch, {"bin/pytest": f"#!/bin/sh\n{tells}\n"})
    for command in ("pytest 'a  b'", "pytest '*' 2>&1"):
        line = f"{command} 3>../third; code=$?; cat ../third; exit $code"
        assert shell.run(line, b"\xff in") == shell.run(line, b"\xff in", tapped=False)
    assert len(shell.spool) == 4


@pytest.mark.parametrize(
    "line",
    [
        "pytest -k cart",
        "TZ=UTC pytest -q",
        "export PYTEST_ADDOPTS='-k cart'; pytest -q",
        "PATH=.:$PATH pytest -q",
        "PATH=/made/up/rm-guard/41:.:$PATH pytest -q",
        "pytest -q > log",
        "echo '# other' >> suite.py; pytest -q; git checkout -q suite.py",
    ],
)
def test_what_might_have_tested_something_else_is_not_the_check(shell, line):
    shell.run(line)
    assert (shell.runs, shell.verdict()) == (1, Verdict.UNKNOWN)


def test_a_checks_own_variables_count_and_no_value_is_spooled(shell):
    shell.given({"upheld.toml": CONTRACT.replace("\n\n", '\nenv = { ZONE = "north-7" }\n\n')})
    shell.run("pytest; ZONE=south-7 pytest")
    assert not any(b"south-7" in path.read_bytes() for path in shell.spool)
    assert {path.stat().st_mode & 0o777 for path in shell.spool} == {0o600}
    assert shell.verdict() is Verdict.UNKNOWN
    shell.run("ZONE=north-7 pytest | head -1")
    assert shell.verdict() is Verdict.PASS


def test_only_the_check_itself_loses_its_cache(shell, monkeypatch):
    monkeypatch.setenv("GOFLAGS", "-mod=mod")
    write(shell.scratch, {"bin/go": '#!/bin/sh\necho "$GOFLAGS"\n'})
    (shell.scratch / "bin/go").chmod(0o755)
    shell.given({"upheld.toml": '[checks.tests]\nrun = "go test ./..."\n'})
    assert shell.run("go test ./...")[0] == b"-mod=mod -count=1\n"
    assert shell.run("go test ./cart")[0] == b"-mod=mod\n"


def test_a_check_of_several_commands_needs_them_all(shell):
    shell.given({"upheld.toml": CONTRACT.replace("pytest -q", "pytest a && pytest b")})
    shell.run("pytest a | tail -1")
    assert shell.verdict() is Verdict.UNKNOWN
    shell.run("pytest a | tail -1; pytest b | tail -1")
    assert shell.verdict() is Verdict.PASS


def test_the_reports_that_it_wrote_are_read(shell):
    report = "<testsuite><testcase name='a'><skipped/></testcase></testsuite>"
    suite = f"import os; os.mkdir('out'); open('out/a.xml', 'w').write({report!r})"
    shell.given({"suite.py": suite, "upheld.toml": CONTRACT.replace("\n\n", '\njunit = "out"\n\n')})
    shell.run("pytest -q | cat")
    assert shell.verdict() is Verdict.UNKNOWN
    assert shell.engine.verify(run=False).checks[0].evidence.counts.skipped == 1


def test_a_run_in_another_worktree_counts_there(shell):
    git(shell.root, "worktree", "add", "-q", "../other")
    write(shell.scratch, {"other/suite.py": FAILS})
    shell.run("cd ../other && pytest | tail -1")
    assert shell.verdict() is Verdict.UNKNOWN
    assert upheld.open(shell.scratch / "other").verify(run=False).verdict is Verdict.FAIL


def test_an_endless_run_meets_its_closed_pipe_after_the_budget(shell):
    shell.given({"suite.py": "import time\nwhile True: print('again'); time.sleep(0.01)\n"})
    assert shell.run("pytest | head -1")[0] == b"again\n"
    assert shell.spool == []


def test_a_death_by_signal_is_passed_on(shell):
    shell.given({"suite.py": "import os; os.kill(os.getpid(), 15)"})
    assert shell.run("pytest; echo $?")[0] == b"143\n"


@pytest.mark.parametrize("command", ["pytest", "pytest --watch"])
def test_killing_a_background_run_ends_it(shell, command):
    waits = (
        "import signal, time\n"
        "signal.signal(15, lambda *_: exit(open('../ended', 'w').close()))\n"
        "open('../began', 'w').close(); time.sleep(100)\n"
    )
    shell.given({"suite.py": waits})
    shell.run(f"{command} >/dev/null 2>&1 & until [ -e ../began ]; do sleep 0.1; done; kill $!")
    assert eventually((shell.scratch / "ended").exists)
    assert shell.verdict() is Verdict.UNKNOWN


def test_a_daemon_that_it_started_can_go_on_printing(shell):
    late = "(until [ -e ../go ]; do sleep 0.1; done; echo late) &"
    write(shell.scratch, {"bin/pytest": f"#!/bin/sh\n{late}\n"})
    with shell.start("pytest; touch ../go") as process:
        try:
            assert process.communicate(timeout=60)[0] == b"late\n"
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


def test_other_commands_and_the_users_own_functions_are_left_alone(shell):
    shell.run("pytest --watch; pytest --version; timeout 5 true; env >/dev/null")
    assert shell.run("pytest", before="pytest() { echo mine; }")[0] == b"mine\n"
    assert shell.run("which pytest")[0] == f"{shell.scratch}/bin/pytest\n".encode()
    assert shell.spool == []


def test_it_steps_aside_when_paused_uninstalled_or_unable_to_write(shell):
    person, plain = Program(shell.root), shell.run("pytest | tail -1", tapped=False)
    person.engine.pause()
    assert (shell.run("pytest | tail -1"), shell.spool) == (plain, [])
    person.engine.resume()
    assert shell.run("mv .git/upheld ../kept; pytest | tail -1; mv ../kept .git/upheld") == plain
    person("hooks", "uninstall")
    assert (shell.run("pytest | tail -1"), shell.spool, shell.runs) == (plain, [], 4)


def traced(shell):
    shell.verdict()
    [entry] = shell.engine.log(kind="evidence")
    return trace_of(Context(**real_ports(str(shell.root))), entry)


def test_a_run_of_python_tests_is_traced_unseen(shell):
    suite = "import shop\nopen('page.html').close(), open('app.js').close()\n" + PASSES
    files = {"shop.py": "A = 1\ndef f():\n    return 2\n", "page.html": "<p>", "app.js": "f()"}
    shell.given({"suite.py": suite, "unused.py": "B = 1\n", **files})
    assert shell.run("pytest | tail -1") == shell.run("pytest | tail -1", tapped=False)
    trace = traced(shell)
    assert set(trace["shop.py"].ran) == {(1, 0), (2, 0)}
    assert (trace["page.html"].is_reached, trace["unused.py"].is_reached) == (True, False)
    assert "app.js" not in trace
    assert shell.engine.verify(run=False).checks[0].verdict is Verdict.PASS
    assert not [*shell.root.glob(".git/upheld/tap/*.trace")]


def test_only_tests_are_traced_and_a_killed_run_leaves_no_probes(shell):
    contract = CONTRACT + '[checks.lint]\nrun = "python3 lint.py"\n'
    tells = "import os\nprint('.trace' in os.getenv('PYTHONPATH', ''))\n"
    kills = tells + "os.kill(os.getpid(), 9)\n"
    shell.given({"upheld.toml": contract, "lint.py": tells, "suite.py": kills})
    assert shell.run("python3 lint.py; pytest")[0] == b"False\nTrue\n"
    assert not [*shell.root.glob(".git/upheld/tap/*.trace")]


def test_a_contract_can_turn_it_off(shell):
    shell.given({"upheld.toml": CONTRACT + "tap = false\n"})
    shell.run("pytest | head -1")
    assert shell.verdict() is Verdict.UNKNOWN


def test_the_agent_is_told_that_it_may_pipe_only_where_it_may(shell, monkeypatch):
    assert "You may pipe" in str(shell.client.send("SessionStart"))
    with monkeypatch.context() as another_host:
        another_host.delenv("CLAUDE_ENV_FILE")
        assert "whole and alone" in str(shell.client.send("SessionStart"))
    shell.given({"upheld.toml": CONTRACT + "tap = false\n"})
    assert "whole and alone" in str(shell.client.send("SessionStart"))


def test_a_trace_shows_no_variable(shell, monkeypatch):
    monkeypatch.setenv("ZONE", "north-7")
    line = "set -x; pytest | tail -1"
    assert len(shell.run(line)[1]) == len(shell.run(line, tapped=False)[1])
    assert b"north-7" not in shell.run("set -fx; pytest | tail -1")[1]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can enlarge a pipe")
def test_a_program_that_does_not_wait_for_a_full_pipe_loses_nothing(shell):
    as_node_does = "import os; os.set_blocking(1, False); os.write(1, b'x' * 900_000)"
    shell.given({"suite.py": as_node_does})
    shell.run("pytest > ../log")
    assert ((shell.scratch / "log").stat().st_size, len(shell.spool)) == (900_000, 2)


def test_a_pass_is_kept_beside_a_run_that_an_edit_disturbed(shell):
    """The suite stands in for the editor, and for a tapped run that begins after the edit."""
    own = {name: os.environ.get(name) for name in ("PYTHONPATH", "NODE_OPTIONS")}
    untraced = [f"export {k}={shlex.quote(v)}" if v else f"unset {k}" for k, v in own.items()]
    tapped = shlex.quote("; ".join([*untraced, f". {shell.scratch}/settings.sh", "pytest -q"]))
    edits = f"open('suite.py', 'w').write({PASSES!r})\n"
    runs = f"import os; os.system({f'{shell.name} -c {tapped}'!r})\n"
    shell.given({"suite.py": edits + runs})
    assert shell.engine.verify().verdict is Verdict.UNKNOWN
    assert (shell.runs, shell.verdict()) == (2, Verdict.PASS)


def test_a_pass_that_waited_to_be_signed_hides_no_later_failure(shell):
    shell.given({"suite.py": "import os; raise SystemExit(os.path.exists('../broken'))"})
    shell.run("pytest | cat; touch ../broken")
    shell.engine.run("tests")
    assert shell.verdict() is Verdict.FAIL


def test_a_run_counts_only_if_its_build_had_ended(shell):
    contract = CONTRACT.replace("\n\n", '\nneeds = ["build"]\n[checks.build]\nrun = "pytest b"\n')
    suite = (
        "import os, sys, time\n"
        "open('../began', 'w').close()\n"
        "while 'b' in sys.argv and os.path.exists('../hold'): time.sleep(0.05)\n"
        "print('3 passed in 0.01s')\n"
    )
    shell.given({"upheld.toml": contract, "suite.py": suite})
    shell.run("pytest | cat")
    shell.engine.run("build")
    assert shell.verdict() is Verdict.UNKNOWN
    building = "rm ../began; touch ../hold; pytest b & until [ -e ../began ]; do sleep 0.1; done"
    shell.run(f"{building}; pytest | cat; rm ../hold; wait")
    assert shell.verdict() is Verdict.UNKNOWN
    shell.run("pytest b | cat; pytest | cat")
    assert shell.verdict() is Verdict.PASS
