"""The manual's host, on the real Agent SDK and the real client."""

import sys

import pytest

from tests.real_clients import client
from tests.real_clients.model import MAIN
from tests.real_clients.scenario import BREAK, CHECK, CLAIM, MEND
from tests.support import example_host, write

pytest.importorskip("claude_agent_sdk")


def test_a_false_claim_is_sent_back_and_the_person_gets_a_receipt(unhooked):
    scratch = unhooked.scratch
    write(scratch, {"host.py": example_host.SOURCE})
    (scratch / "bin").mkdir()
    (scratch / "bin/claude").symlink_to(client.CLIENT)

    host, lanes = [sys.executable, str(scratch / "host.py")], {MAIN: [BREAK, CLAIM, MEND, CLAIM]}
    played = client.run_program(host, unhooked.folder, lanes, "Do it.", unhooked.environment())

    first, *_, last = (heard for lane, heard in played["requests"] if lane == MAIN)
    assert CHECK in first  # the briefing
    assert "is refuted" in last
    assert "test_total" in last
    assert unhooked.verdicts == ["FAIL", "PASS"]
    assert f"Running {CHECK}" in played["output"]  # the swapped port
    receipt = unhooked.upheld.engine.status()
    assert not receipt.sent_back
    assert f"Upheld: {receipt.verdict} · tests 3 passed" in played["output"]
    assert "Upheld failed" not in played["output"]
