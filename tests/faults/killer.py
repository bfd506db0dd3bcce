"""Starting processes, and killing some of them at a random moment of their life."""

import os
import signal
import subprocess
from collections import Counter
from statistics import median
from threading import Lock
from time import monotonic

STUCK_SECONDS = 300
_LIVES_REMEMBERED = 9


class Killer:
    def __init__(self, kills):
        self.kills_left = kills
        self.started, self.killed = Counter(), Counter()
        self._lives = {}  # by kind: how long those took that were spared
        self._lock = Lock()

    def run(self, kind, words, *, random, chance=0.0, feed="", **options):
        """The finished process, or None if it was killed. Raises TimeoutExpired if it is stuck."""
        delay = self._delay(kind, random) if random.random() < chance else None
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        began = monotonic()
        with subprocess.Popen(
            words, text=True, start_new_session=True, **pipes, **options
        ) as child:
            with self._lock:
                self.started[kind] += 1
            try:
                output = child.communicate(feed, delay or STUCK_SECONDS)
            except subprocess.TimeoutExpired:
                if delay is None:
                    os.killpg(child.pid, signal.SIGKILL)
                    raise
                if self._kill(kind, child, random):
                    return None
                output = child.communicate(timeout=STUCK_SECONDS)
        self._lives.setdefault(kind, []).append(monotonic() - began)
        return subprocess.CompletedProcess(words, child.returncode, *output)

    def _delay(self, kind, random):
        """Late moments are likelier, since a process spends its early ones on imports."""
        lives = self._lives.get(kind, [])[-_LIVES_REMEMBERED:]
        return random.triangular(0, 1.3, 0.8) * median(lives) if lives else None

    def _kill(self, kind, child, random):
        """A hook dies with its git calls, or leaves them running. A shell dies with its tap."""
        with self._lock:
            if not self.kills_left or child.poll() is not None:
                return False
            is_alone = kind != "tap" and random.random() < 0.5
            (os.kill if is_alone else os.killpg)(child.pid, signal.SIGKILL)
            if child.wait() != -signal.SIGKILL:
                return False
            self.kills_left -= 1
            self.killed[kind] += 1
            return True
