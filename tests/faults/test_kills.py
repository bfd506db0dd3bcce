import json
import subprocess
import sys

from tests.support import ROOT


def test_killed_writers_lose_no_acknowledged_pin():
    storm = [sys.executable, "-m", "tests.faults.storm", "--kills", "40"]
    done = subprocess.run(storm, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    counts = json.loads(done.stdout)
    assert (counts["lost"], counts["audit_problems"], counts["writer_errors"]) == (0, 0, 0)
    assert counts["mid_write"] > 0
