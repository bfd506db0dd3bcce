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

from upheld.adapters.environment import ProcessEnvironment
from upheld.adapters.tap.relay import Relay, become, end_as
from upheld.adapters.tap.spool import FolderTaps
from upheld.adapters.work_trees import program_file, watched_root
from upheld.domain import tap
from upheld.domain.evidence.terminal import without_escapes
from upheld.domain.masking.masker import Masker
from upheld.domain.masking.secrets import in_variables
from upheld.domain.run_variables import RunVariable, values_for
from upheld.wiring import real_workspace

_BLOCK_BYTES = 256 << 10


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
            added = recording.uncaching(words) | recording.tracing(words)
            relay = Relay(program, words, environment | added)
        except Exception:  # such as a sandbox that keeps the spool read-only
            spooling.close()
            become(program, words, environment)
        status = relay.run(recording.keep, recording.drain_seconds)
        if status >= 0 and not relay.was_disturbed:
            with suppress(Exception):
                recording.finish(program, words, status, (before, now))
    end_as(status)


def _text_of(path: str) -> str | None:
    with suppress(OSError), open(path, errors="replace") as file:
        return file.read()
    return None


def _masker_of(root: str) -> Masker:
    """For the variables of the agent's shell. The hook that signs the run may not have them."""
    environment = ProcessEnvironment(lambda: root)
    secrets = in_variables(environment.variables())
    return Masker(secrets, lambda value: environment.is_committed(value, "HEAD"))


class _Recording:
    """Made just before the program starts."""

    def __init__(self, settings: Mapping[str, Any], spooling: ExitStack) -> None:
        self.drain_seconds: float = settings["drain_seconds"]
        self._report_places: Sequence[str] = settings["reports"]
        self._folder = os.getcwd()
        root = watched_root(self._folder)
        if root is None:
            raise LookupError("This is no work tree of Upheld's.")
        self._root = root
        self._workspace = real_workspace(root)
        self._output: BinaryIO
        self._publish: Callable[[tap.TappedRun], None]
        self._spool = FolderTaps(lambda: str(settings["spool"]))
        self._output, self._publish = spooling.enter_context(self._spool.recording())
        self._salt, self._is_published = os.urandom(16).hex(), False
        spooling.callback(self._tidy)
        self._is_whole = True
        self._masker = _masker_of(root)
        self._unwritten = bytearray()
        self._uncached = settings.get("uncached", ())
        self._traced = settings.get("traced", ())
        self._workspace.remove_stale_bytecode()
        self._tree = self._workspace.fingerprint(self._report_places)
        self._reports = self._report_stamps()
        self._began = time.time()

    def uncaching(self, words: list[str]) -> dict[str, str]:
        """Only a check loses its caches, since a replay of it would be no evidence."""
        wanted = (RunVariable(*v) for own, each in self._uncached if own == words for v in each)
        return values_for(wanted, os.environ, _text_of)

    def tracing(self, words: Sequence[str]) -> dict[str, str]:
        """Only the program gets these, so they are not among the variables of the run."""
        line = f" {' '.join(words)} "
        if any(f"{start}{' '.join(cue)} " in line for cue in self._traced for start in " /"):
            from upheld.adapters.tap.probes import set_probes

            with suppress(Exception):  # the run is evidence without a trace too
                paths = self._workspace.uncommitted(self._tree)
                folder = self._spool.trace_folder(self._salt)
                return set_probes(folder, self._root, paths, os.environ)
        return {}

    def keep(self, chunk: bytes) -> None:
        """In blocks of whole lines, so that no secret is cut in two before it is masked."""
        self._unwritten += chunk
        if len(self._unwritten) > _BLOCK_BYTES:
            self._write(self._unwritten.rfind(b"\n") + 1 or len(self._unwritten))

    def _write(self, size: int) -> None:
        chunk = bytes(self._unwritten[:size])
        del self._unwritten[:size]
        if self._is_whole and self._masker.knows_values:
            text = without_escapes(chunk.decode(errors="surrogateescape"))
            chunk = self._masker.mask_values(text).encode(errors="surrogateescape")
        try:
            self._is_whole &= self._output.tell() < tap.MAX_OUTPUT_BYTES
            self._is_whole = self._is_whole and self._output.write(chunk) == len(chunk)
        except OSError:  # a full disk
            self._is_whole = False

    def finish(
        self, program: str, words: Sequence[str], exit_code: int, listings: tuple[str, str]
    ) -> None:
        self._write(len(self._unwritten))
        if not self._is_whole:
            return
        ended, salt = time.time(), self._salt
        virtualenv = os.path.realpath(os.environ.get("VIRTUAL_ENV", "/"))
        is_own = virtualenv.startswith(f"{self._root}/")
        changed = tap.changed_variables(*listings, in_own_virtualenv=is_own)
        run = tap.TappedRun(
            root=self._root,
            folder=self._folder,
            words=[*map(self._masker.mask_values, words)],
            program=os.path.abspath(program),
            changed=changed,
            digests={name: tap.value_digest(salt, value) for name, value in os.environ.items()},
            salt=salt,
            tree_before=self._tree,
            tree_after=self._workspace.fingerprint(self._report_places),
            reports=dict(self._report_stamps().items() - self._reports.items()),
            exit_code=exit_code,
            began=self._began,
            ended=ended,
            search_path=os.environ.get("PATH", ""),
        )
        self._publish(run)
        self._is_published = True

    def _tidy(self) -> None:
        if not self._is_published:
            with suppress(OSError):
                self._spool.forget_trace(self._salt)

    def _report_stamps(self) -> dict[str, str]:
        if not self._report_places:
            return {}
        from upheld.adapters.files import DiskFiles
        from upheld.engine.report_files import report_stamps

        files = DiskFiles(lambda: self._root)
        found = (report_stamps(files, place) for place in self._report_places)
        return {path: stamp for stamps in found for path, stamp in stamps.items()}
