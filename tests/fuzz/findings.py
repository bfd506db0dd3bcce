"""Trying one input. A finding is any exception but an UpheldError, or a slow answer."""

import signal
import traceback
from pathlib import Path

from upheld.domain.errors import UpheldError

SLOW_SECONDS = 2  # of processor time


class _TooSlow(BaseException):
    """No parser catches this kind of exception."""


class Findings:
    """Keeps one input for each place that fails, in a file beside the corpus."""

    def __init__(self, folder, name, target):
        self._folder, self._prefix, self._target = Path(folder), f"finding-{name}-", target
        self.accepted = 0
        signal.signal(signal.SIGVTALRM, _give_up)

    def attempt(self, data):
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, SLOW_SECONDS)
            self._target(data)
            self.accepted += 1
        except UpheldError:
            pass
        except _TooSlow:
            (self._folder / f"{self._prefix}slow").write_bytes(data)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            finding = f"{type(error).__name__}-{place.name}-{place.lineno}"
            (self._folder / f"{self._prefix}{finding}").write_bytes(data)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def files(self):
        return sorted(self._folder.glob(f"{self._prefix}*"))


def _give_up(*_):
    raise _TooSlow
