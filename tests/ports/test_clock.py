from datetime import UTC, datetime, timedelta, timezone

import pytest

from upheld.adapters.system import SystemClock
from upheld.fakes.clock import FakeClock


@pytest.mark.parametrize("clock", [SystemClock(), FakeClock()], ids=["real", "fake"])
def test_the_time_is_in_utc(clock):
    assert clock.now().utcoffset() == timedelta(0)


def test_the_fake_moves_only_when_told():
    clock = FakeClock(datetime(2030, 1, 1, 8, tzinfo=timezone(timedelta(hours=8))))
    assert clock.now().isoformat() == "2030-01-01T00:00:00+00:00"
    clock.advance(90)
    assert clock.now() == datetime(2030, 1, 1, 0, 1, 30, tzinfo=UTC)
