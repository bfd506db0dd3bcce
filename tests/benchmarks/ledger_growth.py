"""What a year of use costs: the bytes of a turn, and the commands that meet a million pins."""

import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path
from uuid import NAMESPACE_URL, uuid5

from hooks import MESSAGE, edit, hook, peak_megabytes, project
from ledgers import fill
from measure import compare

import upheld
from upheld.events import Agent, FileWillChange, SessionStarts, Stops, TurnBegins

PINS = int(os.environ.get("PINS", "1000000"))
TURNS, TURNS_IN_A_SESSION, FILES_IN_A_TURN = 200, 20, 3
RELEASED_BYTES = 22_000  # what a turn stored in the first release
OUTPUT = f"""{" test session starts ":=^80}
platform linux -- Python 3.11.2, pytest-9.2.0, pluggy-1.7.0
rootdir: /srv/shop
configfile: pyproject.toml
collected 3 items

{"tests/test_cart.py ...":<74}[100%]

{" 3 passed in 0.01s ":=^80}
"""


def bytes_of_a_turn(root):
    """Each turn edits three files, has the check run, and claims that the tests pass."""
    project(root, 200)
    engine, paths = upheld.open(root), sorted(root.glob("package*/*/*.py"))
    (root / "output").write_text(OUTPUT)
    (root / "upheld.toml").write_text('[checks.tests]\nrun = "cat output"\n')
    engine.accept()
    before = ledger_bytes(root)
    for turn in range(TURNS):
        agent = Agent(
            name="claude-code", session=str(uuid5(NAMESPACE_URL, str(turn // TURNS_IN_A_SESSION)))
        )
        if turn % TURNS_IN_A_SESSION == 0:
            engine.gate.handle(SessionStarts(agent=agent))
        engine.gate.handle(TurnBegins(agent=agent))
        for path in paths[turn % 30 :][:FILES_IN_A_TURN]:
            engine.gate.handle(FileWillChange(agent=agent, path=str(path)))
            path.write_text(f"turn = {turn}\n")
        engine.gate.handle(Stops(agent=agent, message="All 3 tests pass."))
    size, target = (ledger_bytes(root) - before) / TURNS, RELEASED_BYTES / 4
    pins = engine.audit().pins / TURNS
    print(f"{'A turn in the ledger':<40}{size:8.0f} bytes, {pins:.1f} pins (target {target:.0f})")
    return size <= target


def ledger_bytes(root):
    with closing(sqlite3.connect(root / ".git/upheld/ledger.sqlite")) as ledger:
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return ledger.execute(query).fetchone()[0]


def large_ledger(folder):
    (full, in_full), (empty, in_empty) = (
        (root, project(root, 200)) for root in (folder / "full", folder / "empty")
    )
    fill(full, PINS)

    def turn(root, path):
        edit(root, path)
        hook(root, "Stop", last_assistant_message=MESSAGE)

    def doctor(root):
        command = [sys.executable, "-m", "upheld", "doctor"]
        assert b"intact" in subprocess.run(command, cwd=root, capture_output=True).stdout

    large, small = partial(turn, full, in_full), partial(turn, empty, in_empty)
    met = compare(f"A turn, {PINS:,} pins / none", large, small, target=1.2, runs=9)
    large, small = partial(doctor, full), partial(doctor, empty)
    met &= compare(f"`doctor`, {PINS:,} pins / none", large, small, target=1.5, runs=7)
    edit(full, in_full)
    megabytes = peak_megabytes(full, "Stop", last_assistant_message=MESSAGE)
    print(f"{'A stop there: peak memory':<40}{megabytes:8.1f} MB (target 60)")
    return met and megabytes < 60


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["UPHELD_HOME"] = os.path.join(scratch, "home")
        folder = Path(scratch).resolve()
        sys.exit(not bytes_of_a_turn(folder / "turns") & large_ledger(folder))
