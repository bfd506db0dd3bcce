"""Every benchmark in turn, each in a process of its own. Exits with 1 if any target is missed."""

import subprocess
import sys
from pathlib import Path

HELPERS = ("__main__", "ledgers", "measure")

missed = False
for script in sorted(Path(__file__).parent.glob("*.py")):
    if script.stem not in HELPERS:
        print(f"\n{script.stem}", flush=True)
        missed |= subprocess.run([sys.executable, script], check=False).returncode != 0
sys.exit(missed)
