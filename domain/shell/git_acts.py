"""What a git command does that a turn answers for, beyond the files that it leaves."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # a hook that ends a call reads no shell
    from upheld.domain.shell.steps import Step

COMMITS = "commits"
SKIPS_HOOKS = "skips hooks"
PUTS_BACK = "puts back"  # files as git has them, over what is on disk

_PUTTING_BACK = ("checkout", "reset", "restore", "stash", "switch")
_OPTIONS_WITH_VALUE = r"-[a-z]*[mFCct]|--(?:message|file|author|date|trailer)"
_NO_VERIFY = r"--no-veri(?:fy?)?|-[aeiopqsv]*n.*"
_MANAGERS_OFF = {"HUSKY": ("0",), "LEFTHOOK": ("0", "false"), "HUSKY_SKIP_HOOKS": ("1",)}


def acts_of(step: "Step", git_words: Sequence[str]) -> list[str]:
    """`git_words` start at the subcommand."""
    action, *arguments = git_words or ("",)
    if action == "commit" and "--dry-run" not in arguments:
        return [COMMITS, SKIPS_HOOKS] if _skips_hooks(step, arguments) else [COMMITS]
    return [PUTS_BACK] if action in _PUTTING_BACK else []


def _skips_hooks(step: "Step", arguments: Sequence[str]) -> bool:
    options = (
        word
        for previous, word in zip(["", *arguments], arguments, strict=False)
        if not re.fullmatch(_OPTIONS_WITH_VALUE, previous)
    )
    return (
        any(re.fullmatch(_NO_VERIFY, word) for word in options)
        or any(word.lower().startswith("core.hookspath=") for word in step.words)
        or any(step.env.get(name) in off for name, off in _MANAGERS_OFF.items())
        or bool(step.env.get("SKIP"))  # pre-commit's list of hooks to leave out
    )
