"""What the stamp of the surroundings adds to a stop, beside a large `node_modules`."""

import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from fingerprint import populate
from hooks import CONTRACT, HOOK_LINE, MESSAGE, edit_and_test, hook, interpreter
from measure import report, seconds

import upheld

PACKAGES, FILES_EACH = 1000, 100
# Both sides start alike, since of two different hooks for one event only the first answers.
_SWITCH = (
    "import os, upheld.adapters.surroundings as port; "
    'os.getenv("STAMP") or setattr(port, "DiskSurroundings", lambda _: None); '
)
WITHOUT_STAMP = HOOK_LINE.replace("from upheld.__main__", f"{_SWITCH}from upheld.__main__")
WITH_STAMP = f"STAMP=1 {WITHOUT_STAMP}"


def project(root):
    root.mkdir()
    (root / "upheld.toml").write_text(CONTRACT)
    (root / ".gitignore").write_text("node_modules/\n")
    paths = populate(root, 200)
    for package in range(PACKAGES):
        folder = root / f"node_modules/package{package}"
        folder.mkdir(parents=True)
        for file in range(FILES_EACH):
            (folder / f"file{file}.js").touch()
    (root / "node_modules/.package-lock.json").write_text("{}")
    upheld.open(root).init()
    time.sleep(2)
    hook(root, "SessionStart")
    return paths[0]


def writing_command(root):
    call = {"tool_name": "Bash", "tool_input": {"command": "./tidy"}, "tool_use_id": "tidy"}
    hook(root, "PreToolUse", **call)
    hook(root, "PostToolUse", **call, tool_response={"stdout": ""})


def added_to_a_stop(name, root, path, after_the_run, target=None):
    stop = partial(hook, root, "Stop", last_assistant_message=MESSAGE)
    added, starts = [], []
    for _ in range(15):
        times = []
        for line in (WITH_STAMP, WITHOUT_STAMP):
            edit_and_test(root, path)
            after_the_run()
            times.append(seconds(partial(stop, line=line)))
            starts.append(seconds(interpreter))
        added.append(times[0] - times[1])
    return report(name, median(added), median(starts), target)


def benchmark(root):
    path = project(root)
    met = added_to_a_stop("The stamp at a stop", root, path, lambda: None, target=2)
    added_to_a_stop("The same, after a writing command", root, path, partial(writing_command, root))
    return met


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["UPHELD_HOME"] = os.path.join(scratch, "home")
        sys.exit(not benchmark(Path(scratch).resolve() / "project"))
