"""The one command behind `npm test` or `make test`, where the project's files leave no doubt."""

import json
import posixpath
import re
from collections.abc import Callable

from upheld.domain.contracts.model import Check
from upheld.domain.shell.runs import Run, relative, runs_of

Reader = Callable[[str], str]  # a file's text by its path in the work tree; empty if there is none

# With these, a makefile's text no longer says what a target does.
_INDIRECT = (
    r"(?m)^\s*(?:-?include|sinclude|if\w*|define|\.IGNORE|(?:export )?(?:MAKEFLAGS|SHELL))\b"
)


def run_behind(run: Run, read: Reader, root: str, home: str) -> Run | None:
    folder = relative(run.step.folder, root)

    def beside(name: str) -> str:
        return read(posixpath.normpath(f"{folder}/{name}"))

    match run.call.words:
        case ("npm" | "pnpm" | "yarn", "run", name):
            text = _package_script(beside("package.json"), name)
        case ("make", target):
            text = _recipe(
                beside("GNUmakefile") or beside("makefile") or beside("Makefile"), target
            )
        case _:
            return None
    runs = runs_of(Check(name="", run=text, cwd=folder), root, home)
    return runs[0] if len(runs) == 1 and runs[0].call.direct else None


def _package_script(manifest: str, name: str) -> str:
    try:
        package = json.loads(manifest)
        scripts = package["scripts"]
        alone = {"workspaces", f"pre{name}", f"post{name}"}.isdisjoint([*package, *scripts])
        return str(scripts[name]) if alone else ""
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""


def _recipe(makefile: str, target: str) -> str:
    """Only that of a target with one rule, no prerequisite and one line."""
    lines = [line for line in makefile.splitlines() if line.partition("#")[0].strip()]
    rules = [
        at
        for at, line in enumerate(lines)
        if line[0] != "\t" and target in line.partition(":")[0].split()
    ]
    if len(rules) != 1 or re.search(_INDIRECT, "\n".join(lines)):
        return ""
    rule, recipe, after = [*lines[rules[0] :], "", ""][:3]
    is_bare = rule.partition("#")[0].rstrip() == f"{target}:"
    is_one_line = recipe[:1] == "\t" and after[:1] != "\t" and "$" not in recipe
    return recipe.lstrip("\t @") if is_bare and is_one_line else ""
