"""Evidence from a command that an agent ran by itself. When in doubt there is none.

A tap sees the run itself, and `tapped.py` says which check it was. In a host with no tap, all that
there is to go by is the line and what it printed:

1. Every step of the line is understood, and is a check, a filter, or only reads.
2. A run is a contract's check only if its words, folder and environment mean the same.
3. Its result is the line's exit code, where the line's shape makes that the run's own.
   A summary never stands in for that: a check can fail after it, as on a coverage limit.
4. A line that goes on to commit counts only by exit code 0.

`plan.py` sorts the steps, and `results.py` decides.
For both ways, `sameness.py` says whether a command is a check of the contract.
"""

from upheld.domain.observed_runs.results import ObservedRun, observe_runs
from upheld.domain.observed_runs.sameness import Surroundings

__all__ = ["ObservedRun", "Surroundings", "observe_runs"]
