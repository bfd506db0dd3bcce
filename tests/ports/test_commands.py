import os
import select
import signal
import tracemalloc

import pytest
from attrs import evolve

from upheld.adapters import process
from upheld.adapters.commands import ShellCommands
from upheld.domain.confinement import Confinement
from upheld.domain.evidence.commands import Command, Ending
from upheld.fakes.clock import FakeClock
from upheld.fakes.commands import FakeCommands

SCRIPTS = {
    "echo a; echo b >&2; echo c": {"output": "a\nb\nc\n"},
    r"printf '\377\0'; exit 3": {"output": b"\xff\0", "exit_code": 3},
    "kill -KILL $$": {"signal": "SIGKILL"},
    "echo begun; sleep 600": {"output": "begun\n", "seconds": 600},
    "cat": {},
}


@pytest.fixture
def shell(tmp_path):
    return ShellCommands(lambda: str(tmp_path))


@pytest.fixture(params=["real", "fake"])
def commands(request, shell):
    fake = FakeCommands()
    for line, script in SCRIPTS.items():
        fake.on(line, **script)
    return shell if request.param == "real" else fake


@pytest.fixture
def lifeline(tmp_path):
    """A named pipe that reaches its end once every process that opened it has died."""
    os.mkfifo(tmp_path / "lifeline")
    descriptor = os.open(tmp_path / "lifeline", os.O_RDONLY | os.O_NONBLOCK)
    yield descriptor
    os.close(descriptor)


def run(commands, line, **options):
    chunks = []
    ending = commands.run(Command(line, **options), chunks.append)
    return evolve(ending, duration_ms=0), b"".join(chunks)


def test_a_command_that_cannot_be_confined_does_not_start(commands, monkeypatch):
    monkeypatch.setenv("UPHELD_CONFINEMENT", "none")
    monkeypatch.setattr(commands, "can_confine", False, raising=False)
    ending, output = run(commands, "echo a; echo b >&2; echo c", confinement=Confinement())
    assert (commands.confiner().name, bool(ending.error), output) == ("", True, b"")
    assert commands.confiner().advice


def interrupt(_):
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("line", "ending", "output"),
    [
        ("echo a; echo b >&2; echo c", Ending(exit_code=0), b"a\nb\nc\n"),
        (r"printf '\377\0'; exit 3", Ending(exit_code=3), b"\xff\0"),
        ("kill -KILL $$", Ending(signal="SIGKILL"), b""),
        ("cat", Ending(exit_code=0), b""),
    ],
)
def test_a_command_ends_with_a_code_or_a_signal(commands, line, ending, output):
    assert run(commands, line) == (ending, output)


def test_an_unknown_program_ends_with_127(commands):
    ending, output = run(commands, "no-such-program --flag")
    assert ending == Ending(exit_code=127)
    assert b"no-such-program" in output


def test_a_timeout_keeps_the_output_so_far(commands):
    assert run(commands, "echo begun; sleep 600", timeout=0.5) == (
        Ending(signal="SIGTERM", timed_out=True),
        b"begun\n",
    )


def test_output_streams_and_an_exception_is_raised_again(commands):
    with pytest.raises(KeyboardInterrupt):
        commands.run(Command("echo begun; sleep 600"), interrupt)


@pytest.mark.parametrize("trap", ["", "trap '' TERM;"], ids=["obedient", "stubborn"])
@pytest.mark.parametrize("cause", ["timeout", "interrupt"])
def test_the_whole_group_is_ended(shell, lifeline, monkeypatch, trap, cause):
    monkeypatch.setattr(process, "GRACE_SECONDS", 0.1)
    line = f"exec 3>lifeline; ({trap} echo begun; sleep 600) & wait"
    if cause == "timeout":
        assert run(shell, line, timeout=0.5)[0].timed_out
    else:
        with pytest.raises(KeyboardInterrupt):
            shell.run(Command(line), interrupt)
    assert select.select([lifeline], [], [], 60)[0]


@pytest.mark.parametrize("line", ["yes", "exec >/dev/null 2>&1; sleep 600"])
def test_neither_a_flood_nor_a_closed_pipe_escapes_the_timeout(shell, line):
    assert shell.run(Command(line, timeout=0.1), lambda _: None).timed_out


def test_a_background_child_does_not_hold_up_the_end(shell):
    ending, output = run(shell, "sleep 600 & echo $!")
    os.kill(int(output), signal.SIGKILL)
    assert ending == Ending(exit_code=0)


def test_memory_stays_flat(shell):
    sizes = []
    tracemalloc.start()
    shell.run(Command("head -c 100000000 /dev/zero"), lambda chunk: sizes.append(len(chunk)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert sum(sizes) == 100_000_000
    assert peak < 5_000_000


@pytest.mark.parametrize(
    ("options", "cause"), [({"cwd": "gone"}, "gone"), ({"env": {"A": "\0"}}, "null")]
)
def test_failure_to_start_is_an_ending(shell, options, cause):
    ending, _ = run(shell, "true", **options)
    assert cause in ending.error
    assert (ending.exit_code, ending.signal) == (None, None)


def test_the_folder_and_the_environment(shell, tmp_path, monkeypatch):
    (tmp_path / "sub").mkdir()
    for name in ("KEPT", "SET", "UPHELD_SIGNING_KEY", "GIT_DIR", "GIT_INDEX_FILE"):
        monkeypatch.setenv(name, "outer")
    line = 'echo "${PWD##*/} $KEPT $SET [$UPHELD_SIGNING_KEY$GIT_DIR$GIT_INDEX_FILE]"'
    assert run(shell, line, cwd="sub", env={"SET": "inner"})[1] == b"sub outer inner []\n"


def test_the_fake_records_acts_and_spends_time():
    clock, effects = FakeClock(), []
    fake, start = FakeCommands(clock), clock.now()
    fake.on("slow", seconds=90, effect=lambda: effects.append("done"))
    fake.respond("count", lambda command: (len(effects), command.cwd))
    assert fake.run(Command("slow"), print).duration_ms == 90_000
    assert fake.run(Command("slow", timeout=10), print).duration_ms == 10_000
    assert run(fake, "count", cwd="sub") == (Ending(exit_code=2), b"sub")
    assert (clock.now() - start).total_seconds() == 100
    assert [command.line for command in fake.ran] == ["slow", "slow", "count"]


def test_loader_variables_outlive_a_shell_that_drops_them(shell, monkeypatch):
    def start_as_macos_does(argv, environment, *others, **options):
        kept = {name: value for name, value in environment.items() if "DYLD_" not in name}
        return process.ProcessGroup(argv, kept, *others, **options)

    monkeypatch.setattr("upheld.adapters.commands.ProcessGroup", start_as_macos_does)
    env = {"DYLD_LIBRARY_PATH": "/it's a/$folder"}
    assert run(shell, "printenv DYLD_LIBRARY_PATH", env=env)[1] == b"/it's a/$folder\n"
