"""Which variables can sway a check. Their values are never stored."""

import re
from collections.abc import Callable, Mapping
from typing import Self

from attrs import frozen

from upheld.domain.tap import value_digest

_DIGEST_LENGTH = 8
# These differ between a terminal, an agent's shell and a hook, whatever the project does with them.
# What the PATH and a virtualenv decide shows in the programs and packages.
_OF_THE_SHELL_OR_HOST = re.compile(
    r"_.*|PATH|(?:OLD)?PWD|SHLVL|SHELL|HOME|USER|LOGNAME|HOSTNAME|TMPDIR|TE?MP|TMPPREFIX|PS\d|CI"
    r"|EDITOR|VISUAL|\w*PAGER|LESS\w*|LANG|LC_CTYPE|DISPLAY|COLUMNS|LINES|\w*COLOU?R\w*|\w*TERM\w*"
    r"|AI_AGENT|AGENT|VIRTUAL_ENV\w*|CLAUDE\w*|(?i:\w*_PROXY)|BASH_\w+|npm_\w+|INIT_CWD"
    r"|(?:CODEX|GEMINI_CLI|COPILOT|CURSOR|OPENCODE|VSCODE|UPHELD|GIT|SSH|XDG|TMUX|CONDA)(?:_\w+)?"
    r"|PYTHON(?:DONTWRITEBYTECODE|PYCACHEPREFIX|UNBUFFERED|STARTUP|IOENCODING)"
    r"|PYTEST_(?:CURRENT_TEST|VERSION|XDIST_\w+)"
)
# Interpreters and runners read these, so the project need not name them.
_OF_TOOLS = re.compile(
    r"TZ|PYTHON[A-Z]+|(?:PYTEST|DJANGO|FLASK|HYPOTHESIS|JEST|VITEST|MOCHA|RAILS|RACK|MIX|CGO)_\w+"
    r"|TOXENV|NODE_(?:ENV|OPTIONS|PATH)|GO(?:FLAGS|OS|ARCH|DEBUG|EXPERIMENT|TOOLCHAIN|WORK)"
    r"|RUST(?:FLAGS|UP_TOOLCHAIN)|JAVA_(?:HOME|TOOL_OPTIONS)|CLASSPATH|RUBY(?:OPT|LIB)|PERL5\w+"
    r"|\w+ENV_VERSION|(?:DY)?LD_LIBRARY_PATH"
)


@frozen
class Variables:
    salt: str
    digests: Mapping[str, str]  # by name

    @classmethod
    def of(cls, salt: str, whole_digests: Mapping[str, str]) -> Self:
        telling = (name for name in whole_digests if not _OF_THE_SHELL_OR_HOST.fullmatch(name))
        return cls(salt, {name: whole_digests[name][:_DIGEST_LENGTH] for name in telling})

    @classmethod
    def of_values(cls, salt: str, values: Mapping[str, str]) -> Self:
        return cls.of(salt, {name: value_digest(salt, value) for name, value in values.items()})

    def differing(self, values: Mapping[str, str], is_read: Callable[[str], bool]) -> list[str]:
        """The names of those that matter, and are now set otherwise or not at all."""
        now = self.of_values(self.salt, values)
        names = sorted({name for name, _ in now.digests.items() ^ self.digests.items()})
        return [
            name for name in names if _OF_TOOLS.fullmatch(name) or any(map(is_read, _words(name)))
        ]


def _words(name: str) -> list[str]:
    """By which code may read it. Settings are often read by a prefix, in either case."""
    prefixes = [name[: found.end()] for found in re.finditer("_", name)]
    return [name, *prefixes, *map(str.lower, prefixes)]
