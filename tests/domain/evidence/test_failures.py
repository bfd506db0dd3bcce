import pytest

from upheld.domain.evidence.commands import Ending
from upheld.domain.evidence.failures import has_grown
from upheld.domain.evidence.record import Counts, Evidence


def run(*failing, failed=None, tail=None):
    counts = (
        None if tail else Counts(runner="pytest", failed=failed or len(failing), failing=failing)
    )
    blank = dict.fromkeys(("subject", "invocation", "inputs", "tree", "command"), "")
    return Evidence(**blank, ending=Ending(exit_code=1), counts=counts, tail=tail or "")


@pytest.mark.parametrize(
    ("known", "now", "grown"),
    [
        (run("a", "b"), run("a"), False),
        (run("a", "b"), run("a", "c"), True),
        (run(failed=2), run("a", "b"), False),
        (run(failed=2), run("a", "b", "c"), True),
        (run("a"), run(failed=2), True),
        (run("a"), run(tail="SyntaxError"), True),
        (run(tail="a.py:3:1: F401 unused"), run(tail="a.py:9:1: F401 unused"), False),
        (run(tail="a.py:3:1: F401 unused"), run(tail="b.py:3:1: F401 unused"), True),
        (run(tail="it broke"), run(tail="it broke again"), False),
    ],
)
def test_growth(known, now, grown):
    assert has_grown(now, [known]) is grown
