"""A computation in a forked process, which the kernel ends when its time is up.

Nothing less can stop a parser. On some broken code tree-sitter spends minutes in one step, where it
calls nobody back, and Python runs no signal handler until it returns.
"""

import gc
import os
import signal
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO, NoReturn, TypeVar, cast

from upheld.domain.errors import OutOfTimeError

Answer = TypeVar("Answer")


class ForkedDeadlines:
    def run(self, work: Callable[[], Answer], *, seconds: float, effort: float) -> Answer:
        import pickle  # a stop that changed nothing is spared it

        def pickled_outcome() -> bytes:
            try:
                return pickle.dumps((work(), None))
            except Exception as error:
                return pickle.dumps((None, error))

        try:
            answer, error = pickle.loads(_from_child(pickled_outcome, seconds, effort))
        except (EOFError, pickle.UnpicklingError):  # it was ended before it had told all
            raise OutOfTimeError from None
        if error is not None:
            raise error
        return cast("Answer", answer)


def _from_child(work: Callable[[], bytes], seconds: float, effort: float) -> bytes:
    read_end, write_end = os.pipe()
    with open(read_end, "rb") as reader:
        # Python warns that the child may wait for another thread's lock. Its timer would end that.
        with open(write_end, "wb") as writer, warnings.catch_warnings(action="ignore"):
            if (child := os.fork()) == 0:
                _serve(work, writer, seconds, effort)
        try:
            return reader.read()
        except BaseException:
            os.kill(child, signal.SIGKILL)
            raise
        finally:
            with suppress(ChildProcessError):  # a host that ignores SIGCHLD leaves none to wait for
                os.waitpid(child, 0)


def _serve(work: Callable[[], bytes], writer: BinaryIO, seconds: float, effort: float) -> NoReturn:
    """The child keeps its own time, so it ends even if its parent is killed."""
    try:
        gc.disable()  # to collect the parent's garbage could close the parent's files
        alarms = (signal.SIGALRM, signal.SIGPROF)
        for alarm in alarms:
            signal.signal(alarm, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, alarms)
        signal.setitimer(signal.ITIMER_REAL, seconds)
        signal.setitimer(signal.ITIMER_PROF, effort)
        writer.write(work())
        writer.flush()
    finally:
        os._exit(0)
