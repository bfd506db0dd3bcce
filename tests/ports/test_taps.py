import pytest

from upheld.adapters.tap.spool import FolderTaps
from upheld.domain.tap import TappedRun, TapPlan
from upheld.fakes.taps import FakeTaps

PLAN = TapPlan(["pytest"], ["."], [["pytest"]], [], 60)
RUN = TappedRun("/p", "/p", ["pytest"], "/bin/pytest", [], {}, "salt", "a", "a", {}, 0, 1.0, 2.0)


@pytest.fixture(params=["real", "fake"])
def taps(request, tmp_path):
    taps = FakeTaps() if request.param == "fake" else FolderTaps(lambda: f"{tmp_path}/t", ["true"])
    assert taps.install("/p", PLAN)
    return taps


def leave(taps, run, output):
    if isinstance(taps, FakeTaps):
        taps.leave(run, output)
        return
    with taps.recording() as (file, finish):
        file.write(output)
        finish(run)


def collected(taps):
    with taps.collect() as spooled:
        return [(run, b"".join(output())) for run, output in spooled]


def test_runs_come_once_and_oldest_first(taps):
    later = RUN._replace(began=5.0)
    leave(taps, later, b"second")
    leave(taps, RUN, b"first")
    assert collected(taps) == [(RUN, b"first"), (later, b"second")]
    assert collected(taps) == []


def test_removing_the_taps_empties_the_spool(taps):
    leave(taps, RUN, b"")
    taps.remove()
    assert collected(taps) == []


def test_pausing_loses_no_run(taps):
    leave(taps, RUN, b"")
    taps.pause(True)
    taps.pause(False)
    assert collected(taps) == [(RUN, b"")]
