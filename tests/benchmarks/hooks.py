"""A hook's whole process, as the client starts it, against the interpreter's own start."""

import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from fingerprint import populate
from measure import compare, report, seconds

import upheld
from upheld.hosts.setup.launch import LAUNCH, launch_line

HOOK_LINE = launch_line(portable=False)
# Its check runs no code, so experiments are off. `traced_stop.py` times those.
CONTRACT = '[checks.tests]\nrun = "echo 3 passed in 0.01s"\n[contract]\nprove = false\n'
MESSAGE = "I fixed the rounding in `file0.py`.\n\n- All 3 tests pass.\n- Nothing else changed."


def hook(root, name, *, line=HOOK_LINE, **fields):
    event = {"hook_event_name": name, "session_id": "bench", "cwd": str(root), **fields}
    done = subprocess.run(line, shell=True, input=json.dumps(event).encode(), capture_output=True)
    assert done.returncode == 0, done
    if name != "SessionStart":
        assert b"Upheld: PASS" in done.stdout if name == "Stop" else not done.stdout, done


def interpreter():
    subprocess.run([sys.executable, "-c", "pass"], check=True, capture_output=True)


def project(root, count):
    root.mkdir()
    (root / "upheld.toml").write_text(CONTRACT)
    paths = populate(root, count)
    engine = upheld.open(root)
    engine.init()
    paths[0].write_text("edited\n")
    time.sleep(2)
    engine.run()
    hook(root, "SessionStart")
    return paths[0]


def edit(root, path):
    """A turn that brings a file to a state that has passed before, so that nothing is run."""
    hook(root, "UserPromptSubmit", prompt="Go on.")
    path.write_text("before\n")
    hook(root, "PreToolUse", tool_name="Edit", tool_input={"file_path": str(path)})
    path.write_text("edited\n")


def edit_and_test(root, path):
    """A turn that leaves a file as it has never been, and runs the check on that."""
    hook(root, "UserPromptSubmit", prompt="Go on.")
    hook(root, "PreToolUse", tool_name="Edit", tool_input={"file_path": str(path)})
    path.write_text(path.read_text() + "edited\n")
    upheld.open(root).run()


def benchmark(folder):
    met = True
    for count in (200, 20_000):
        root = folder / str(count)
        path = project(root, count)
        listing = partial(hook, root, "PreToolUse", tool_name="Bash", tool_input={"command": "ls"})
        stop = partial(hook, root, "Stop", last_assistant_message=MESSAGE)
        met &= compare(f"`ls`, {count:,} files", listing, interpreter, target=2.2, runs=31)
        prepare = partial(edit_and_test, root, path)
        compare(f"Stop after an edit, {count:,} files", stop, interpreter, prepare=prepare)
    met &= whole_turn(folder / "turn")
    if other := os.environ.get("AGAINST"):
        met &= against_another_install(folder, other)
    return met


def whole_turn(root):
    """One prompt, ten reading commands, ten edits, ten writing commands and a stop.

    Every edit and every writing command changes another file. Only the hooks are timed.
    """
    project(root, 2000)
    paths = sorted(root.glob("package*/*/*.py"))
    hook(root, "UserPromptSubmit", prompt="Warm up.")
    turns, starts = [], []
    for turn in range(7):
        spent = 0
        for step in turn_steps(root, paths[turn * 20 :]):
            spent += seconds(step)
            starts.append(seconds(interpreter))
        turns.append(spent)
    return report("A whole turn, 2,000 files", median(turns), median(starts), target=180)


def against_another_install(folder, python):
    """The hooks of a turn before its stop, step by step beside those of that Python's Upheld."""
    sides = []
    for name, each in (("ours", sys.executable), ("theirs", python)):
        root = folder / name
        root.mkdir()
        (root / "upheld.toml").write_text(CONTRACT)
        paths = populate(root, 2000)
        subprocess.run([each, "-m", "upheld", "init"], cwd=root, capture_output=True, check=True)
        send = partial(hook, root, line=HOOK_LINE.replace(sys.executable, each))
        send("SessionStart")
        sides.append((send, paths))
    turns = []
    for turn in range(7):
        both = zip(
            *(steps_before_stop(send, paths[turn * 20 :]) for send, paths in sides), strict=True
        )
        times = [[seconds(step) for step in pair] for pair in both]
        turns.append([sum(side) for side in zip(*times, strict=True)])
    ours, theirs = map(median, zip(*turns, strict=True))
    return report("Before a stop, against the other", ours, theirs, target=1)


def turn_steps(root, paths):
    yield from steps_before_stop(partial(hook, root), paths)
    upheld.open(root).run()
    message = MESSAGE.replace("file0.py", paths[9].name)
    yield partial(hook, root, "Stop", last_assistant_message=message)


def steps_before_stop(send, paths):
    """The hook calls. Between them it does what the agent's tools would."""

    def bash(command, effect=lambda: None):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": command}
        yield partial(send, "PreToolUse", **call)
        effect()
        yield partial(send, "PostToolUse", **call, tool_response={"stdout": ""})

    yield partial(send, "UserPromptSubmit", prompt="Go on.")
    for edited, written in zip(paths[:10], paths[10:20], strict=True):
        yield from bash(f"grep -n NAME {edited}")
        yield partial(send, "PreToolUse", tool_name="Edit", tool_input={"file_path": str(edited)})
        edited.write_text("edited\n")
        yield from bash(
            f"sed -i 's/NAME/name/' {written}", partial(written.write_text, "written\n")
        )


def peak_megabytes(root, name, **fields):
    """From a small parent, since a child's peak starts at the size of what forked it."""
    measuring = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    event = json.dumps({"hook_event_name": name, "session_id": "bench", "cwd": str(root), **fields})
    command = [sys.executable, "-c", measuring, sys.executable, *LAUNCH, "hook"]
    return int(subprocess.check_output(command, input=event, text=True).split()[-1]) / 1024


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["UPHELD_HOME"] = os.path.join(scratch, "home")
        sys.exit(not benchmark(Path(scratch).resolve()))
