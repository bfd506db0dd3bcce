"""`upheld prove`, stopped half way: nothing is left running or changed, and the next call works."""

import os
import select
import signal
import subprocess
import sys

import pytest

from tests.engine.proving.shop import CART, CART_TESTS, FIXED, TEST_OF_FIX, TESTS, kinds, shop
from tests.engine.proving.snapshot import snapshot
from tests.support.runner_projects import UPHELD

pytestmark = pytest.mark.slow

PATIENCE = 120  # seconds
MESSAGES = {signal.SIGINT: "Interrupted.", signal.SIGTERM: "Ended by a signal.", signal.SIGKILL: ""}
TWO_HUNKS = FIXED.replace("len(prices)", "len(prices[:99])")
# With one hunk undone, it says so on a named pipe, and hangs with a child while that pipe exists.
HANGS = """
import os, subprocess
source = open("shop/cart.py").read()
if ("- discount" in source) != (":99" in source) and os.path.exists({pipe!r}):
    subprocess.run("echo; sleep 600", shell=True, stdout=open({pipe!r}, "w"))
"""
# The program, signalled as it copies one certain file.
SIGNALLED_IN_COPYING = """
import os, sys
from upheld.__main__ import main
def audit(event, arguments):
    if event == "shutil.copyfile" and arguments[0].endswith("local/5"):
        open(arguments[1], "w").write("half")
        os.kill(os.getpid(), {number})
sys.addaudithook(audit)
sys.exit(main())
"""


def start(folder, *argv):
    def heed_ctrl_c():  # a shell's background job inherits the order to ignore it
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    return subprocess.Popen(
        argv, cwd=folder, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c
    )


def ends_clearly(process, number):
    errors = process.communicate(timeout=PATIENCE)[1]
    assert process.returncode in (-number, 128 + number), errors
    assert MESSAGES[number] in errors.splitlines()[-1]
    assert "Traceback" not in errors
    return errors


def next_byte(descriptor):
    assert select.select([descriptor], [], [], PATIENCE)[0]
    return os.read(descriptor, 1)


@pytest.mark.parametrize("number", MESSAGES, ids=lambda number: number.name)
def test_a_signal_while_copying(tmp_path, number):
    large = {f"local/{n}": bytes(3 << 20) for n in range(9)}
    test = "\ndef test_whole(): assert len(open('local/5').read()) == 3 << 20\n"
    engine = shop(tmp_path, {CART: FIXED, CART_TESTS: TESTS + TEST_OF_FIX + test} | large)
    engine.verify()
    before = snapshot(tmp_path)
    program = SIGNALLED_IN_COPYING.format(number=int(number))
    errors = ends_clearly(start(tmp_path, sys.executable, "-c", program, "prove"), number)
    assert errors.count("Copying the project") == 1
    assert snapshot(tmp_path) == before
    assert engine.prove().shown[0].text == "test_discount fails without the change."


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("number", MESSAGES, ids=lambda number: number.name)
def test_a_signal_during_a_run(tmp_path, number, jobs):
    folder, pipe = tmp_path / "shop", tmp_path / "pipe"
    change = {CART: TWO_HUNKS, CART_TESTS: TESTS + TEST_OF_FIX}
    engine = shop(folder, change, {"conftest.py": HANGS.format(pipe=str(pipe))})
    engine.verify()
    before = snapshot(folder)
    os.mkfifo(pipe)
    lifeline = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    with open(pipe, "w"):  # or else the pipe would be at its end already
        process = start(folder, UPHELD, "prove", "--hunks", "--jobs", str(jobs))
        assert [next_byte(lifeline) for _ in range(jobs)] == [b"\n"] * jobs
    process.send_signal(number)
    ends_clearly(process, number)
    assert next_byte(lifeline) == b"", "every process of the tests has ended"
    os.close(lifeline)
    pipe.unlink()
    assert snapshot(folder) == before
    assert kinds(engine.prove(hunks=True)) == [("hunk_unnoticed", CART, 6)]
