"""Calling git, whatever the caller's environment and settings."""

import os
from collections.abc import Iterable
from subprocess import Popen

from upheld.adapters.process import inherited_environment, launch
from upheld.adapters.work_trees import is_exposed
from upheld.domain.errors import WorkspaceError

_FIXED = {
    # A path means itself, whatever the user has asked of their own git.
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_GLOB_PATHSPECS": "0",
    "GIT_ICASE_PATHSPECS": "0",
    "GIT_NOGLOB_PATHSPECS": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
}

# A hook is a file, or else a setting. These are the events that Upheld's own commands can cause.
NO_HOOKS = (
    "core.hooksPath=/dev/null",
    "hook.post-index-change.enabled=false",
    "hook.pre-auto-gc.enabled=false",
    "hook.pre-push.enabled=false",
    "hook.reference-transaction.enabled=false",
)

# Turn off each shortcut that lets git overlook an edit, and all that would write elsewhere.
_SETTINGS = (
    *NO_HOOKS,
    "core.checkStat=default",
    "core.fsmonitor=",
    "core.ignoreStat=false",
    "core.protectHFS=false",
    "core.protectNTFS=false",
    "core.safecrlf=false",
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.trustctime=true",
    "core.untrackedCache=false",
    "index.sparse=false",
)


class GitFailedError(WorkspaceError):
    """Git ran and refused."""

    def __init__(self, folder: str, complaint: str) -> None:
        super().__init__(f"git failed in {folder}: {complaint}")
        self.complaint = complaint


class GitCall:
    """A git process that has started. Start several to have them run side by side."""

    def __init__(self, folder: str, process: Popen[bytes]) -> None:
        self._folder = folder
        self._process = process

    def __enter__(self) -> "GitCall":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.__exit__(None, None, None)

    def output(self, feed: bytes = b"", *, may_find_nothing: bool = False) -> bytes:
        """Wait for the end. Commands that look something up exit with 1 if it is not there."""
        output, complaint = self._process.communicate(feed)
        status = self._process.returncode
        if status == 0 or (status == 1 and may_find_nothing):
            return output
        said = " ".join(complaint.decode(errors="replace").split())
        raise GitFailedError(self._folder, said or f"exit status {status}")


class Git:
    """Git in one folder, with some variables of its environment set."""

    def __init__(self, folder: str, **variables: str) -> None:
        self._folder = folder
        self._variables = variables

    def using(self, **variables: str) -> "Git":
        return Git(self._folder, **self._variables | variables)

    def start(self, *args: str) -> GitCall:
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        environment = inherited_environment() | _FIXED | self._variables
        if is_exposed(self._folder):  # a partial clone would fetch, by a command of its own choice
            environment["GIT_ALLOW_PROTOCOL"] = "none"
        try:
            process = launch(["git", "-C", self._folder, *settings, *args], environment)
        except OSError as error:
            raise WorkspaceError(
                f"Cannot run git: {error.strerror}. Install git and put it on the PATH."
            ) from error
        return GitCall(self._folder, process)

    def run(self, *args: str, feed: bytes = b"") -> bytes:
        with self.start(*args) as call:
            return call.output(feed)

    def look_up(self, *args: str) -> str | None:
        """The one line that a command answers with, or None if it found nothing."""
        with self.start(*args) as call:
            return call.output(may_find_nothing=True).decode(errors="replace").strip() or None


def records(output: bytes) -> list[str]:
    """Split what a command wrote under `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def joined(lines: Iterable[str], end: str) -> bytes:
    return os.fsencode("".join(line + end for line in lines))


def quoted(path: str) -> str:
    """A path in git's C style, for the places that have no `-z`."""
    return '"' + path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
