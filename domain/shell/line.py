"""What a command line may do, as far as its text tells."""

import posixpath
import re
from collections.abc import Collection
from typing import NamedTuple

from upheld.domain.shell.git_acts import acts_of
from upheld.domain.shell.steps import Step, steps_of
from upheld.domain.shell.syntax import TooComplexError
from upheld.domain.shell.words import absolute, is_literal
from upheld.domain.shell.wrappers import bare_name

MAX_PATH_CHARS = 4096
# fmt: off
_BRINGS_HISTORY = frozenset({
    "am", "bisect", "checkout", "cherry-pick", "lfs", "merge", "pull", "rebase", "reset", "revert",
    "sparse-checkout", "submodule", "switch",
})
# fmt: on
_NEW_BRANCH = (["-b"], ["-B"], ["-c"], ["-C"], ["--create"], ["-q", "-b"], ["-qb"], ["-q", "-c"])
_GIT_OPTIONS_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")
_DETACHERS = frozenset({"at", "coproc", "disown", "nohup", "screen", "setsid", "tmux"})
_QUOTED_PATH = re.compile(r"""["']([\w./~@+-][\w./~@+ -]*)["']""")
_INTERPRETER = re.compile(r"(?:python|node|perl|ruby|php|deno|bun|[gm]?awk)[\d.]*")


class Line(NamedTuple):
    text: str
    cwd: str
    home: str
    folder: str  # where its work happens
    steps: tuple[Step, ...] = ()  # none if the line is past a limit
    could_write: bool = True
    brings_history: bool = False  # its changes are other commits', not the agent's own edits
    detached: bool = False  # it leaves something running
    pushes_untracked: bool = False  # to a place for which git keeps no remote-tracking ref
    file_names: tuple[str, ...] = ()  # absolute; words that may name what it writes

    @property
    def acts(self) -> list[str]:
        return sorted({act for step in self.steps for act in acts_of(step, git_call(step)[1])})

    def may_start(self, programs: Collection[str]) -> bool:
        """Whether one of these is among its words, since a launcher may start any of them."""
        names = {bare_name(word) for step in self.steps for word in step.words}
        return not names or not names.isdisjoint(programs)


def read_line(line: str, cwd: str, home: str) -> Line:
    cwd = absolute(cwd, "/")
    try:
        steps = steps_of(line, cwd, home)
    except TooComplexError:
        return Line(text=line, cwd=cwd, home=home, folder=cwd)
    writers = [step for step in steps if step.outputs or not step.program_only_reads]
    names = [name for step in writers for name in (*step.outputs, *paths_named(step, home))]
    unparsed = any(not step.plain and not step.words for step in steps)
    return Line(
        text=line,
        cwd=cwd,
        home=home,
        steps=steps,
        could_write=bool(writers) or unparsed,
        brings_history=any(map(_brings_history, steps)),
        detached=any(map(_detaches, steps)),
        pushes_untracked=any(map(_pushes_untracked, steps)),
        folder=git_call((writers or steps)[-1])[0] if steps else cwd,
        file_names=tuple(dict.fromkeys(filter(is_literal, names))),
    )


def git_call(step: Step) -> tuple[str, tuple[str, ...]]:
    """Where the step works and, if it is git, its words from the subcommand on."""
    folder, words, at = step.folder, step.words, 1
    if posixpath.basename(step.program) != "git":
        return folder, ()
    while at < len(words) - 1 and words[at].startswith("-"):
        if words[at] == "-C" and is_literal(words[at + 1]):
            folder = absolute(words[at + 1], folder)
        at += 2 if words[at] in _GIT_OPTIONS_WITH_VALUE else 1
    return folder, words[at:]


def paths_named(step: Step, home: str) -> list[str]:
    """Every argument that could be a path, and the quoted paths in code given to an interpreter."""
    if step.program_only_reads:
        return []
    folder, git_words = git_call(step)
    arguments = (git_words or step.words)[1:]
    names = [word for word in arguments if not word.startswith("-")]
    names += [word.partition("=")[2] for word in arguments if re.match(r"[\w-]+=", word)]
    if any(_INTERPRETER.fullmatch(posixpath.basename(word)) for word in step.words):
        quoted = _QUOTED_PATH.findall("\n".join([*arguments, step.fed]))
        names += [home + name[1:] if name.startswith("~/") else name for name in quoted]
    return [
        absolute(name, folder)
        for name in names
        if 0 < len(name) <= MAX_PATH_CHARS and "\n" not in name
    ]


def _brings_history(step: Step) -> bool:
    if step.words[:3] in (("gh", "pr", "checkout"), ("gh", "repo", "sync")):
        return True
    action, *arguments = git_call(step)[1] or ("",)
    if action == "stash":
        return arguments[:1] in (["pop"], ["apply"], ["branch"])
    if action in ("checkout", "switch") and arguments[:-1] in _NEW_BRANCH:
        return False  # with no start point, the files stay as they are
    # With paths, these two put back chosen files, which is an edit like any other.
    return action in _BRINGS_HISTORY and not (action in ("checkout", "reset") and "--" in arguments)


def _pushes_untracked(step: Step) -> bool:
    """Git tracks only the branches of a remote that has a name."""
    action, *arguments = git_call(step)[1] or ("",)
    if action != "push":
        return action == "review"
    remote, *refspecs = [word for word in arguments if not word.startswith("-")] or [""]
    is_address = bool(re.search("[/:]", remote))
    is_no_branch = any(re.search(":refs/(?!heads/|tags/)", each) for each in refspecs)
    return is_address or is_no_branch or not is_literal(remote, *refspecs)


def _detaches(step: Step) -> bool:
    return step.background or not _DETACHERS.isdisjoint([step.program, *step.wrappers])
