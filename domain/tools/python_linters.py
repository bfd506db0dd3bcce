"""Python's linters, formatters and type checkers."""

from collections.abc import Iterator

from upheld.domain.evidence.record import Kind
from upheld.domain.tools.project import Folder, Proposal
from upheld.domain.tools.python import Setup, environment_of, find_sources
from upheld.domain.tools.tool import Options, Tool, spoken_of


def _start(setup: Setup, *, standalone: bool = False) -> str:
    """A manager has only what the project depends on. Any other tool is the user's own copy."""
    environment = environment_of(setup.folder)
    if environment.manager and not setup.is_dependency():
        return setup.tool
    return environment.start(setup.tool, standalone=standalone)


def _propose_ruff(folder: Folder) -> Iterator[Proposal]:
    setup, environment = Setup(folder, "ruff", ("ruff.toml", ".ruff.toml")), environment_of(folder)
    if setup.is_configured():
        ruff = _start(setup, standalone=True)
        no_fix = " --no-fix" if setup.sets("fix") else ""
        yield environment.proposal(Kind.LINT, f"{ruff} check{no_fix} .")


def _propose_flake8(folder: Folder) -> Iterator[Proposal]:
    setup, environment = Setup(folder, "flake8", (".flake8",)), environment_of(folder)
    # Its settings are often there only for editors. Unlike ruff, it would walk into a virtualenv.
    if setup.is_configured() and setup.is_dependency():
        flake8 = environment.start("flake8")
        yield environment.proposal(Kind.LINT, f"{flake8} {find_sources(folder)}")


def _propose_mypy(folder: Folder) -> Iterator[Proposal]:
    setup, environment = Setup(folder, "mypy", ("mypy.ini", ".mypy.ini")), environment_of(folder)
    if setup.is_configured():
        targets = "" if setup.sets("files|packages|modules") else f" {find_sources(folder)}"
        yield environment.proposal(Kind.TYPES, _start(setup) + targets)


def _propose_pyright(folder: Folder) -> Iterator[Proposal]:
    setup, environment = Setup(folder, "pyright", ("pyrightconfig.json",)), environment_of(folder)
    # Its settings are often there only for editors.
    if setup.is_configured() and setup.is_dependency():
        yield environment.proposal(Kind.TYPES, environment.start("pyright", standalone=True))


_RUFF_OPTIONS = Options(
    cosmetic=r"-[qv]|--quiet|--verbose|--no-cache|--output-format[= ](?:concise|full)",
    idle="--show-settings|--show-files|--fix-only",
    valued="--output-format",
    defaults_to_here=True,
)

TOOLS = (
    Tool("ruff check", Kind.LINT, spoken=("ruff",), options=_RUFF_OPTIONS, propose=_propose_ruff),
    Tool("ruff format --check", Kind.LINT, layout_only=True, options=_RUFF_OPTIONS),
    Tool("black --check", Kind.LINT, layout_only=True),
    Tool("flake8", Kind.LINT, spoken=("flake8",), propose=_propose_flake8),
    Tool("pylint", Kind.LINT, spoken=("pylint",), options=Options(floors="--fail-under")),
    Tool(
        "mypy",
        Kind.TYPES,
        spoken=("mypy",),
        options=Options(
            cosmetic="--pretty|--no-color-output|--show-error-codes|--no-error-summary",
            valued="--config-file",
        ),
        propose=_propose_mypy,
    ),
    Tool("pyright", Kind.TYPES, spoken=("pyright",), propose=_propose_pyright),
    Tool("ty check", Kind.TYPES),
    Tool("pyrefly check", Kind.TYPES, spoken=("pyrefly",)),
    *spoken_of(Kind.TYPES, "basedpyright"),
)
