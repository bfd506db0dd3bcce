"""The shell functions of a tap, in the syntax that bash and zsh share.

They are loaded before every command of the agent, so they start no program to decide anything.
"""

import json
import os
import re
import shlex
from collections.abc import Sequence

from upheld.domain.tap import EXPORTS_BEFORE, EXPORTS_NOW, TapPlan

_MAX_EXPORTS_CHARS = 30_000  # in UTF-8 this fits the 128 KiB that Linux allows one variable
_NEVER_A_CHECK = ("--watch", "--watchAll", "--help", "--version", "install", "add")

# In the background a function is a subshell, and `kill $!` would end that and spare the program.
# A trace would print every variable's value. So a line that holds one of these gets no functions.
_LINES_LEFT_ALONE = (
    *("*'$!'*", "*'$\\!'*", "*'${!}'*", "*'jobs -'*p*", "*kill*' %'*"),
    *("*'set -x'*", "*'set -ex'*", "*'set -eux'*", "*xtrace*"),
)

# `function NAME` is safe from an alias of that name, where `NAME()` is not. Names that start with
# one underscore are avoided, since hosts take them for completions.
_SCRIPT = """\
case "${{BASH_EXECUTION_STRING-}}${{ZSH_EXECUTION_STRING-}}" in
  {left_alone}) return 0 ;;
esac
upheld_exports=$(export -p) upheld_path=$PATH
function upheld_exports_now {{
  # Claude Code puts a folder with its own `rm` on the PATH after this file is loaded.
  if [[ ${{PATH%%:*}} == */rm-guard/* && ${{PATH#*:}} == "$upheld_path" ]]; then
    PATH=$upheld_path
  fi
  export -p
}}
function upheld_tap {{
  case " $* " in
    {never}) ;;
    {cues})
      if [ ! -t 1 ] && [ ! -e {paused} ] && [ -x {python} ] && [ -f {own_file} ] &&
        [[ $- != *x* ]] && upheld_has "$1" && [ "${{#upheld_exports}}" -lt {limit} ]; then
        {now}=$(upheld_exports_now) {before}=$upheld_exports {recorder} "$@"
        return
      fi ;;
  esac
  command "$@"
}}
if [ -n "${{ZSH_VERSION-}}" ]; then
  function upheld_has {{ whence -p -- "$1" >/dev/null; }}
  # In zsh, `which` would print the function where a path is expected.
  typeset -f which >/dev/null || function which {{
    case "$#:${{functions[${{1-}}]-}}" in
      1:*upheld_tap*) whence -p -- "$1" ;;
      *) builtin which "$@" ;;
    esac
  }}
else
  function upheld_has {{ type -P -- "$1" >/dev/null; }}
fi
{functions}
true
"""
_FUNCTION = (
    "upheld_has {place} && ! typeset -f {name} >/dev/null &&"
    ' function {name} {{ upheld_tap {name} "$@"; }}'
)


def line_that_loads(path: str) -> str:
    return f"if [ -r {shlex.quote(path)} ]; then . {shlex.quote(path)}; fi"


def functions_for(
    root: str, plan: TapPlan, recorder: Sequence[str], spool: str, paused: str
) -> str:
    settings = {
        "spool": spool,
        "reports": plan.reports,
        "drain_seconds": plan.drain_seconds,
        "uncached": plan.uncached,
        "traced": plan.traced,
    }
    names = [name for name in plan.programs if re.fullmatch(r"(?a)[\w./][\w./+-]*", name)]
    places = [_place(name, root, plan) for name in names]
    return _SCRIPT.format(
        left_alone="|".join(_LINES_LEFT_ALONE),
        never="|".join(f"*' {word} '*" for word in _NEVER_A_CHECK),
        cues="|".join(pattern for cue in plan.cues for pattern in _patterns(cue)) or "''",
        paused=shlex.quote(paused),
        python=shlex.quote(recorder[0]),
        own_file=shlex.quote(__file__),
        limit=_MAX_EXPORTS_CHARS,
        before=EXPORTS_BEFORE,
        now=EXPORTS_NOW,
        # A check may name the very Python that runs the recorder, which is then a function too.
        recorder=shlex.join(["command", *recorder, json.dumps(settings)]),
        functions="\n".join(
            _FUNCTION.format(name=name, place=shlex.quote(place))
            for name, place in zip(names, places, strict=True)
        ),
    )


def _patterns(cue: Sequence[str]) -> list[str]:
    """The words side by side, where the first may be the end of a path."""
    text = " ".join(cue)
    return [f"*{shlex.quote(f'{start}{text} ')}*" for start in " /"]


def _place(program: str, root: str, plan: TapPlan) -> str:
    """Where to look for a program. A relative path is typed from the folder of its check."""
    if "/" not in program:
        return program
    paths = (os.path.join(root, folder, program) for folder in plan.folders)
    return next(filter(os.path.exists, paths), os.path.join(root, program))
