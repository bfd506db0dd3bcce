"""Git calls that never prompt, never outlast their time, and never repeat a credential."""

import os
import re
import signal
from contextlib import suppress
from subprocess import PIPE, TimeoutExpired
from typing import Any, NamedTuple

from git import Git

from upheld.adapters.git.location import Location
from upheld.domain.errors import RemoteError
from upheld.domain.redaction import redact

ANSWER_SECONDS = 60
TRANSFER_SECONDS = 900
_LONGEST_COMPLAINT = 600

_SETTINGS = (
    "advice.pushUpdateRejected=false",  # it would suggest `git pull`
    "core.bigFileThreshold=32m",  # git streams a larger blob to disk
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "fetch.writeCommitGraph=false",
    "http.lowSpeedLimit=1",
    f"http.lowSpeedTime={ANSWER_SECONDS}",
)
_NO_PROMPTS = {
    "GCM_INTERACTIVE": "never",
    "GIT_TERMINAL_PROMPT": "0",
    "SSH_ASKPASS_REQUIRE": "never",
}


class Answer(NamedTuple):
    ok: bool
    output: str
    complaint: str


class Clone:
    def __init__(self, location: Location) -> None:
        self.location = location
        self.git = Git(location.root)
        # Inside one of git's hooks, the inherited values may name another repository.
        self.git.update_environment(
            GIT_DIR=location.git_dir,
            GIT_COMMON_DIR=location.common_dir,
            GIT_OBJECT_DIRECTORY=os.path.join(location.common_dir, "objects"),
            GIT_WORK_TREE=location.root,
            GIT_NO_LAZY_FETCH="1",
            GIT_NO_REPLACE_OBJECTS="1",
            **_NO_PROMPTS,
        )

    def attempt(self, *args: str, feed: bytes = b"", seconds: float = ANSWER_SECONDS) -> Answer:
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        # In a session of its own, ssh has no terminal to prompt at, and a kill that is meant for
        # us does not stop git while it holds a lock on a remote in a local folder.
        options: dict[str, Any] = {"as_process": True, "istream": PIPE, "start_new_session": True}
        running = self.git.execute(["git", *settings, *args], **options)
        process = running.proc
        try:
            output, complaint = process.communicate(feed, timeout=seconds)
        except TimeoutExpired:
            raise RemoteError(
                f"Git had no answer in {seconds:g} seconds. Check the connection, and sync again."
            ) from None
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGTERM)  # git removes its locks on this one
        said = masked(" ".join(complaint.decode(errors="replace").split()))
        return Answer(process.returncode == 0, os.fsdecode(output), said[:_LONGEST_COMPLAINT])

    def run(self, *args: str, feed: bytes = b"") -> str:
        answer = self.attempt(*args, feed=feed)
        if not answer.ok:
            raise RemoteError(f"git failed in {self.location.root}: {answer.complaint}")
        return answer.output.removesuffix("\n")


def without_credentials(text: str) -> str:
    """The text, with no user, password or query in any URL."""
    text = re.sub(r"://\S*@", "://", text)
    return re.sub(r"(://[^\s?]*)\?[^\s']*", r"\1", text)


def masked(text: str) -> str:
    return redact(without_credentials(text))
