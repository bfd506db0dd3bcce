"""The recorder that a tap runs a check under. `domain/tap.py` explains the whole.

Whatever goes wrong here, the program runs once, and the agent sees only what the program printed.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import Any, BinaryIO, NoReturn

from upheld.adapters.tap.relay import Relay, become, end_as
from upheld.adapters.tap.spool import FolderTaps
from upheld.adapters.work_trees import program_file, watched_root
from upheld.domain import tap
from upheld.wiring import real_workspace


def main() -> NoReturn:
    _, settings, *words = sys.argv
    environment = dict(os.environ)
    before, now = environment.pop(tap.EXPORTS_BEFORE), environment.pop(tap.EXPORTS_NOW)
    if "LC_CTYPE" not in tap.exports(now):  # Python sets it for itself in the C locale
        environment.pop("LC_CTYPE", None)
    program = environment["_"] = program_file(words[0]) or words[0]
    with ExitStack() as spooling:
        try:
            recording = _Recording(json.loads(settings), spooling)
            relay = Relay(program, words, environment)
        except Exception:  # such as a sandbox that keeps the spool read-only
            spooling.close()
            become(program, words, environment)
        status = relay.run(recording.keep, recording.drain_seconds)
        if status >= 0 and not relay.was_disturbed:
            with suppress(Exception):
                recording.finish(program, words, status, (before, now))
    end_as(status)


class _Recording:
    """Made just before the program starts."""

    def __init__(self, settings: Mapping[str, Any], spooling: ExitStack) -> None:
        self.drain_seconds: float = settings["drain_seconds"]
        self._variables: Sequence[str] = settings["variables"]
        self._report_places: Sequence[str] = settings["reports"]
        self._folder = os.getcwd()
        root = watched_root(self._folder)
        if root is None:
            raise LookupError("This is no work tree of Upheld's.")
        self._root = root
        self._workspace = real_workspace(root)
        self._output: BinaryIO
        self._publish: Callable[[tap.TappedRun], None]
        spool = FolderTaps(lambda: str(settings["spool"]))
        self._output, self._publish = spooling.enter_context(spool.recording())
        self._is_whole = True
        self._tree = self._workspace.fingerprint(self._report_places)
        self._reports = self._report_stamps()
        self._began = time.time()

    def keep(self, chunk: bytes) -> None:
        try:
            self._is_whole &= self._output.tell() < tap.MAX_OUTPUT_BYTES
            self._is_whole = self._is_whole and self._output.write(chunk) == len(chunk)
        except OSError:  # a full disk
            self._is_whole = False

    def finish(
        self, program: str, words: Sequence[str], exit_code: int, listings: tuple[str, str]
    ) -> None:
        if not self._is_whole:
            return
        ended, salt = time.time(), os.urandom(16).hex()
        virtualenv = os.path.realpath(os.environ.get("VIRTUAL_ENV", "/"))
        is_own = virtualenv.startswith(f"{self._root}/")
        changed = tap.changed_variables(*listings, in_own_virtualenv=is_own)
        wanted = os.environ.keys() & {*changed, *self._variables}
        run = tap.TappedRun(
            root=self._root,
            folder=self._folder,
            words=words,
            program=os.path.abspath(program),
            changed=changed,
            digests={name: tap.value_digest(salt, os.environ[name]) for name in wanted},
            salt=salt,
            tree_before=self._tree,
            tree_after=self._workspace.fingerprint(self._report_places),
            reports=dict(self._report_stamps().items() - self._reports.items()),
            exit_code=exit_code,
            began=self._began,
            ended=ended,
        )
        self._publish(run)

    def _report_stamps(self) -> dict[str, str]:
        if not self._report_places:
            return {}
        from upheld.adapters.files import DiskFiles
        from upheld.engine.report_files import report_stamps

        files = DiskFiles(lambda: self._root)
        found = (report_stamps(files, place) for place in self._report_places)
        return {path: stamp for stamps in found for path, stamp in stamps.items()}
