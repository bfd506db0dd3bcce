import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from upheld.adapters.deadlines import ForkedDeadlines
from upheld.domain.errors import InputError, OutOfTimeError
from upheld.fakes import FakeClock, FakeDeadlines

AMPLE = {"seconds": 60, "effort": 60}


def spin():
    sum(range(10**12))  # one call, which no signal handler can interrupt


@pytest.fixture(params=["real", "fake"])
def port(request):
    """The port, and work that takes far too long by its clock."""
    if request.param == "real":
        return ForkedDeadlines(), spin
    clock = FakeClock()
    return FakeDeadlines(clock), lambda: clock.advance(3600)


def test_an_answer_of_any_size_comes_back(port):
    deadlines, _ = port
    assert deadlines.run(lambda: {"a": b"x" * 3_000_000}, **AMPLE) == {"a": b"x" * 3_000_000}


def test_so_does_an_error(port):
    def refuse():
        raise InputError("No.")

    with pytest.raises(InputError, match="No"):
        port[0].run(refuse, **AMPLE)


@pytest.mark.parametrize("limit", AMPLE)
def test_either_limit_ends_the_work_on_any_thread(port, limit):
    deadlines, endless = port
    with ThreadPoolExecutor() as pool, pytest.raises(OutOfTimeError):
        pool.submit(deadlines.run, endless, **AMPLE | {limit: 0.05}).result(timeout=30)


def test_waiting_for_a_processor_is_no_effort():
    assert ForkedDeadlines().run(lambda: time.sleep(0.3), seconds=60, effort=0.2) is None


def test_a_parser_that_dies_takes_nothing_with_it():
    with pytest.raises(OutOfTimeError):
        ForkedDeadlines().run(lambda: os.kill(os.getpid(), signal.SIGKILL), **AMPLE)


def test_no_process_is_left_behind():
    child = ForkedDeadlines().run(os.getpid, **AMPLE)
    with pytest.raises(ProcessLookupError):
        os.kill(child, 0)
