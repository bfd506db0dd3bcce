"""Which programs a check starts, and which ignored files it could load."""

import re
from collections.abc import Callable, Collection, Iterator
from posixpath import basename, dirname

from upheld.domain.contracts.inputs import depends_on_any, is_own_report
from upheld.domain.contracts.model import Check
from upheld.domain.evidence.record import Kind
from upheld.domain.files import FileRole, is_code, is_program, is_runner_settings, role_of
from upheld.domain.masking.secrets import is_env_file
from upheld.domain.shell.line import read_line
from upheld.domain.shell.wrappers import bare_name
from upheld.domain.surroundings.stamp import PartKind

_STARTS_NODE = ("npm", "npx", "pnpm", "yarn", "corepack")
_STARTS_ANYTHING = ("make", "just", "task", "sh", "bash", "zsh")
# A name in a check's folder or at the root, and what a script there is then likely to start.
_RUNTIMES = {
    r"package\.json|.+\.[cm]?js": "node",
    r"pyproject\.toml|requirements.*\.txt|.+\.py": "python3",
    r"go\.mod": "go",
    r"Gemfile": "ruby",
    r"composer\.json": "php",
}
_SCRATCH_FOLDER = re.compile(
    r"\..*|__pycache__|.+\.egg-info|te?mp|logs?|cache|coverage|htmlcov|test-results|.+-report"
)
_SCRATCH_FILE = re.compile(
    r".*(?:\.(?:log(?:\.\d+)?|out|pid|lock|sock|tmp|bak|orig|rej|sw[op]|py[co]|tsbuildinfo|prof"
    r"|patch|diff|md)|~|-(?:wal|shm|journal)|cache)|\.coverage.*|coverage\.\w+|lcov\.info"
    r"|\.DS_Store|Thumbs\.db|\.dmypy\.json|\.\w+_history"
)
_LOADED_UNASKED = ("sitecustomize.py", "usercustomize.py")


def programs_of(check: Check, names_in: Callable[[str], Collection[str]]) -> Iterator[str]:
    """As they are typed. What a script or a Makefile starts is told from the project's kind."""
    for step in read_line(check.run, "/", "/").steps:
        if not step.words or step.program_only_reads:
            continue
        yield step.program
        if bare_name(step.program) in _STARTS_NODE:
            yield "node"
        elif bare_name(step.program) in _STARTS_ANYTHING or step.program.endswith(".sh"):
            names = {*names_in("."), *names_in(check.cwd)}
            for pattern, runtime in _RUNTIMES.items():
                if any(re.fullmatch(pattern, name) for name in names):
                    yield runtime


def is_scratch_folder(name: str) -> bool:
    """Whether it holds caches, logs or an editor's state, if git ignores it."""
    return bool(_SCRATCH_FOLDER.fullmatch(name))


def kind_of_ignored(path: str) -> PartKind | None:
    """None for a file that no test loads."""
    name = basename(path)
    if is_env_file(name):
        return PartKind.ENV_FILE
    if _SCRATCH_FILE.fullmatch(name):
        return None
    return PartKind.IGNORED_CODE if is_program(name) else PartKind.IGNORED_DATA


def bears_on(check: Check, kind: PartKind, name: str) -> bool:
    if kind in (PartKind.PROGRAM, PartKind.TOP_FOLDER) or name.startswith("/"):
        return True
    if kind is PartKind.BYTES:
        return depends_on_any(check, [name])
    if is_own_report(check, name) or (check.kind is Kind.LINT and kind is not PartKind.PACKAGES):
        return False
    place = name.partition("/lib/python")[0] if kind is PartKind.PACKAGES else name
    own, beside = _as_folder(check.cwd), _as_folder(dirname(place.rstrip("/")))
    return beside.startswith(own) or own.startswith(beside) or depends_on_any(check, [name])


def steers_a_runner(path: str) -> bool:
    """Whether a runner loads it by its name alone, with no import to show for it."""
    is_of_tests = role_of(path) is FileRole.TESTS and is_code(path)
    return is_of_tests or is_runner_settings(path) or basename(path) in _LOADED_UNASKED


def module_of(path: str) -> str:
    """The word by which other code would import it."""
    stem = basename(path).partition(".")[0]
    return basename(dirname(path)) or stem if stem in ("__init__", "index") else stem


def _as_folder(path: str) -> str:
    return "" if path in ("", ".") else f"{path}/"
