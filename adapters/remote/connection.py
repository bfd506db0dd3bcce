"""Moving refs between a clone and one remote, and touching nothing else of either.

Git never prompts here, never outlasts its time, and never repeats a credential.
"""

import os
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from upheld.adapters.process import ProcessGroup, inherited_environment
from upheld.adapters.remote.clone import (
    SETTINGS,
    VARIABLES,
    Clone,
    as_input,
    complaint_in,
    without_credentials,
)
from upheld.domain.errors import RemoteError
from upheld.domain.sync import NAMESPACE

ANSWER_SECONDS = 60
TRANSFER_SECONDS = 900

# Copies of a remote's refs. They keep its objects, and tell git what need not be sent again.
_COPIES = "refs/upheld-fetched/"

_FETCH = (
    "fetch", "--quiet", "--stdin", "--refmap=", "--no-tags", "--no-prune", "--no-filter",
    "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc",
)  # fmt: skip
_PUSH = (
    "push", "--porcelain", "--no-verify", "--no-follow-tags", "--no-signed",
    "--recurse-submodules=no",
)  # fmt: skip
_REFS_A_PUSH = 200  # a command line has a limit
_ABANDONED_SECONDS = 3.0  # git holds a ref's lock for milliseconds

_SETTINGS = (
    *SETTINGS,
    "advice.pushUpdateRejected=false",  # it would suggest `git pull`
    "fetch.writeCommitGraph=false",
    "http.lowSpeedLimit=1",
    f"http.lowSpeedTime={ANSWER_SECONDS}",
)
_NO_PROMPTS = {
    "GCM_INTERACTIVE": "never",
    "GIT_TERMINAL_PROMPT": "0",
    "SSH_ASKPASS_REQUIRE": "never",
}


class _Transfer(NamedTuple):
    ok: bool
    output: str
    complaint: str


class GitConnection:
    """Use it only while holding the clone's lock."""

    def __init__(self, clone: Clone, remote: str) -> None:
        url = clone.url_of(remote)
        self._clone = clone
        self.name = without_credentials(remote)
        self.address = without_credentials(url)
        self._remote = remote
        self._is_named = remote != url
        self._copies = f"{_COPIES}{sha256(ascii(self.address).encode()).hexdigest()[:16]}/"

    def fetch(self, wanted: Callable[[str], object]) -> Mapping[str, str]:
        tips, copied = self._listed(), self._copied()
        behind = {ref for ref, tip in tips.items() if wanted(ref) and copied.get(ref) != tip}
        if not behind:
            return tips
        failed = set()
        if complaint := self._copy(behind):
            # One ref that is damaged, or has just gone, fails them all.
            tips = self._listed()
            behind &= tips.keys()
            failed = {ref for ref in behind if self._copy([ref])}
            if failed and failed == behind == tips.keys():
                raise self._failure("fetch from", complaint)
        copied = self._copied()  # a ref may have moved on since it was listed
        return tips | {ref: copied[ref] for ref in (behind - failed) & copied.keys()}

    def history(self, tip: str, since: str | None) -> Sequence[str] | None:
        return self._clone.history(tip, since)

    def read(self, commit: str, limit: int) -> bytes | None:
        return self._clone.read(commit, limit)

    def commit(self, parent: str | None, batch: bytes) -> str:
        return self._clone.commit(parent, batch)

    def push(self, tips: Mapping[str, str]) -> Mapping[str, str]:
        self._clear_remote_locks(tips)
        refspecs = [f"{tip}:{ref}" for ref, tip in tips.items()]
        refused: dict[str, str] = {}
        for start in range(0, len(refspecs), _REFS_A_PUSH):
            refused |= self._push(refspecs[start : start + _REFS_A_PUSH])
        refused |= self._gone_elsewhere(tips)
        self._clone.clear_locks(self._copies)
        # If this fails, the next fetch makes the copies.
        self._clone.try_to_move({self._copy_of(ref): tips[ref] for ref in tips.keys() - refused})
        return refused

    def _push(self, refspecs: list[str]) -> dict[str, str]:
        # Git takes no refspec for a remote that is set up as a mirror.
        settings = ("-c", f"remote.{self._remote}.mirror=false") if self._is_named else ()
        answer = self._exchange(
            *settings, *_PUSH, "--", self._remote, *refspecs, seconds=TRANSFER_SECONDS
        )
        refused = {}
        for line in answer.output.splitlines():
            if line.startswith("!\t"):
                _, refspec, summary = line.split("\t", 2)
                refused[refspec.partition(":")[2]] = f"{complaint_in(summary)} {answer.complaint}"
        if not (answer.ok or refused):
            raise self._failure("push to", answer.complaint)
        return refused

    def _gone_elsewhere(self, tips: Mapping[str, str]) -> dict[str, str]:
        """Pins pushed to another repository than the one that is read would later seem cut."""
        if not self._is_named:
            return {}
        targets = [without_credentials(url) for url in self._clone.push_urls_of(self._remote)]
        if not targets or self.address in targets:
            return {}
        listed = self._listed()  # two addresses may well be one repository
        reason = (
            f"{self.name} pushes to {targets[0]}, and {self.address} does not have it. "
            "If those are two repositories, sync with one by its URL"
        )
        return {ref: reason for ref, tip in tips.items() if listed.get(ref) != tip}

    def _listed(self) -> dict[str, str]:
        answer = self._exchange("ls-remote", "--refs", "--", self._remote, f"{NAMESPACE}*")
        if not answer.ok:
            raise self._failure("reach", answer.complaint)
        rows = (line.partition("\t") for line in answer.output.split("\n"))
        return {ref: tip for tip, _, ref in rows if ref.startswith(NAMESPACE)}

    def _copied(self) -> dict[str, str]:
        copies = self._clone.refs(self._copies)
        return {NAMESPACE + copy.removeprefix(self._copies): tip for copy, tip in copies.items()}

    def _copy(self, refs: Collection[str]) -> str | None:
        """Git's complaint, if it failed. Only our copies are forced, so as to see a rewrite."""
        self._clone.clear_locks(self._copies)
        refspecs = "".join(f"+{ref}:{self._copy_of(ref)}\n" for ref in refs).encode()
        answer = self._exchange(
            *_FETCH, "--", self._remote, feed=refspecs, seconds=TRANSFER_SECONDS
        )
        self._clone.close()  # so that its readers see the new objects
        return None if answer.ok else answer.complaint or "nothing"

    def _copy_of(self, ref: str) -> str:
        return self._copies + ref.removeprefix(NAMESPACE)

    def _exchange(
        self, *args: str, feed: bytes = b"", seconds: float = ANSWER_SECONDS
    ) -> _Transfer:
        """Git is detached, so a kill meant for us cannot stop it while it holds a remote's lock."""
        argv = ["git", *(word for setting in _SETTINGS for word in ("-c", setting)), *args]
        environment = inherited_environment() | VARIABLES | _NO_PROMPTS
        folder = self._clone.location.root
        output, errors = bytearray(), bytearray()
        with (
            as_input(feed) as stdin,
            ProcessGroup(
                argv, environment, folder, output.extend, errors.extend, stdin=stdin.fileno()
            ) as git,
        ):
            if not git.wait(seconds):
                raise RemoteError(
                    f"Git had no answer in {seconds:g} seconds. "
                    "Check the connection, and sync again."
                )
        complaint = complaint_in(errors.decode(errors="replace"))
        return _Transfer(git.status == 0, os.fsdecode(bytes(output)), complaint)

    def _clear_remote_locks(self, refs: Iterable[str]) -> None:
        """A remote in a local folder is served by our own git, and has nobody else to tidy up."""
        folder = Path(self._clone.location.root, self.address.removeprefix("file://"))
        for ref in refs:
            for lock in (folder / f"{ref}.lock", folder / ".git" / f"{ref}.lock"):
                with suppress(OSError):  # it is not there, or not ours to remove
                    made = lock.stat().st_mtime
                    age = max(time.time() - made, 0)
                    time.sleep(max(_ABANDONED_SECONDS - age, 0))
                    if lock.stat().st_mtime == made:
                        lock.unlink()

    def _failure(self, action: str, complaint: str) -> RemoteError:
        return RemoteError(
            f"Cannot {action} {self.name} ({self.address}). Nothing was lost. Check the connection "
            f"and that git has access with no prompt, then sync again. Git said: {complaint}"
        )
