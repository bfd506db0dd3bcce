"""Finding the repository that a folder belongs to."""

import os
from contextlib import suppress
from typing import NamedTuple

from upheld.adapters.git.process import Git, GitFailedError
from upheld.domain.errors import WorkspaceError

_QUESTIONS = ("--show-toplevel", "--git-dir", "--git-common-dir", "--show-object-format")
_UNUSUAL = (b"worktree", b"[extensions", b"[include")  # settings that may change an answer


class Location(NamedTuple):
    root: str
    git_dir: str
    common_dir: str
    object_format: str  # sha1 or sha256

    @property
    def worktree(self) -> str:
        """Git's name for a linked worktree. Empty for the main one."""
        return "" if self.git_dir == self.common_dir else os.path.basename(self.git_dir)


def locate(start: str) -> Location:
    return _plain_clone(start) or _ask_git(start)


def _plain_clone(start: str) -> Location | None:
    """Spares each hook a process, at the root of an ordinary clone that Upheld has used before."""
    root = os.path.realpath(start)
    git_dir = os.path.realpath(f"{root}/.git")
    with suppress(OSError), open(f"{git_dir}/config", "rb") as file:
        config, is_ours = file.read().lower(), os.fstat(file.fileno()).st_uid == os.geteuid()
        is_plain = b"bare = false" in config and not any(word in config for word in _UNUSUAL)
        if is_ours and is_plain and os.path.isdir(f"{git_dir}/upheld"):
            return Location(root, git_dir, git_dir, "sha1")
    return None


def _ask_git(start: str) -> Location:
    def ask(*questions: str) -> str:
        return os.fsdecode(Git(start).run("rev-parse", *questions)).removesuffix("\n")

    try:
        answers = ask(*_QUESTIONS).split("\n")
        if len(answers) != len(_QUESTIONS):  # a folder's name holds a line break
            answers = [ask(question) for question in _QUESTIONS]
    except GitFailedError as error:
        if "safe.directory" in error.complaint:  # there is one, and git says how to allow it
            raise
        raise WorkspaceError(
            f"{os.path.abspath(start)} is not in the work tree of a git repository. "
            f"Go to one, or run `git init`. Git said: {error.complaint}"
        ) from error
    *folders, object_format = answers
    if object_format == _QUESTIONS[-1]:  # git repeats an option that it does not know
        raise WorkspaceError("This git is older than 2.25, which Upheld needs. Upgrade git.")
    root, git_dir, common_dir = (os.path.realpath(os.path.join(start, name)) for name in folders)
    return Location(root, git_dir, common_dir, object_format)
