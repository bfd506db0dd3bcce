"""Moving refs between a clone and one remote, and touching nothing else of either."""

from collections.abc import Callable, Collection, Mapping
from hashlib import sha256

from upheld.adapters.remote.leftovers import clear_own_locks, clear_remote_locks
from upheld.adapters.remote.objects import Objects
from upheld.adapters.remote.process import TRANSFER_SECONDS, Clone, masked, without_credentials
from upheld.domain.errors import RemoteError
from upheld.domain.sync import NAMESPACE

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


class GitConnection(Objects):
    """Use it only while holding the clone's lock."""

    def __init__(self, clone: Clone, remote: str, url: str) -> None:
        super().__init__(clone)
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

    def push(self, tips: Mapping[str, str]) -> Mapping[str, str]:
        clear_remote_locks(self._clone.location, self.address, tips)
        refspecs = [f"{tip}:{ref}" for ref, tip in tips.items()]
        refused: dict[str, str] = {}
        for start in range(0, len(refspecs), _REFS_A_PUSH):
            refused |= self._push(refspecs[start : start + _REFS_A_PUSH])
        refused |= self._gone_elsewhere(tips)
        moves = (f"update {self._copy_of(ref)} {tips[ref]}\n" for ref in tips.keys() - refused)
        clear_own_locks(self._clone.location, self._copies)
        # If this fails, the next fetch makes the copies.
        self._clone.attempt("update-ref", "--stdin", feed="".join(moves).encode())
        return refused

    def _push(self, refspecs: list[str]) -> dict[str, str]:
        # Git takes no refspec for a remote that is set up as a mirror.
        settings = ("-c", f"remote.{self._remote}.mirror=false") if self._is_named else ()
        answer = self._clone.attempt(
            *settings, *_PUSH, "--", self._remote, *refspecs, seconds=TRANSFER_SECONDS
        )
        refused = {}
        for line in answer.output.splitlines():
            if line.startswith("!\t"):
                _, refspec, summary = line.split("\t", 2)
                refused[refspec.partition(":")[2]] = f"{masked(summary)} {answer.complaint}"
        if not (answer.ok or refused):
            raise self._failure("push to", answer.complaint)
        return refused

    def _gone_elsewhere(self, tips: Mapping[str, str]) -> dict[str, str]:
        """Pins pushed to another repository than the one that is read would later seem cut."""
        if not self._is_named:
            return {}
        urls = self._clone.attempt("remote", "get-url", "--push", "--all", "--", self._remote)
        targets = without_credentials(urls.output).splitlines()
        if not targets or self.address in targets:
            return {}
        listed = self._listed()  # two addresses may well be one repository
        reason = (
            f"{self.name} pushes to {targets[0]}, and {self.address} does not have it. "
            "If those are two repositories, sync with one by its URL"
        )
        return {ref: reason for ref, tip in tips.items() if listed.get(ref) != tip}

    def _listed(self) -> dict[str, str]:
        answer = self._clone.attempt("ls-remote", "--refs", "--", self._remote, f"{NAMESPACE}*")
        if not answer.ok:
            raise self._failure("reach", answer.complaint)
        rows = (line.partition("\t") for line in answer.output.split("\n"))
        return {ref: tip for tip, _, ref in rows if ref.startswith(NAMESPACE)}

    def _copied(self) -> dict[str, str]:
        listing = self._clone.run("for-each-ref", "--format=%(objectname) %(refname)", self._copies)
        rows = (line.partition(" ") for line in listing.splitlines())
        return {NAMESPACE + copy.removeprefix(self._copies): tip for tip, _, copy in rows}

    def _copy(self, refs: Collection[str]) -> str | None:
        """Git's complaint, if it failed. Only our copies are forced, so as to see a rewrite."""
        clear_own_locks(self._clone.location, self._copies)
        refspecs = "".join(f"+{ref}:{self._copy_of(ref)}\n" for ref in refs).encode()
        answer = self._clone.attempt(
            *_FETCH, "--", self._remote, feed=refspecs, seconds=TRANSFER_SECONDS
        )
        self._clone.git.clear_cache()
        return None if answer.ok else answer.complaint or "nothing"

    def _copy_of(self, ref: str) -> str:
        return self._copies + ref.removeprefix(NAMESPACE)

    def _failure(self, action: str, complaint: str) -> RemoteError:
        return RemoteError(
            f"Cannot {action} {self.name} ({self.address}). Nothing was lost. Check the connection "
            f"and that git has access with no prompt, then sync again. Git said: {complaint}"
        )
