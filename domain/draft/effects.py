"""What a command line would do, as far as the project's scripts and the names of its jobs tell."""

import posixpath
import re
from collections.abc import Sequence

from attrs import frozen

from upheld.domain.evidence.record import Kind
from upheld.domain.shell.wrappers import bare_name
from upheld.domain.tools.commands import checker_among, invocation_of
from upheld.domain.tools.invocation import Effect
from upheld.domain.tools.project import Behind, Project
from upheld.domain.tools.tasks import Trace, trace_in_project

# The programs by which a command shows its ecosystem.
_ECOSYSTEMS = {
    "python": "python|uvx?|pipx|poetry|pdm|pipenv|hatch|tox|nox|pytest|coverage|ruff|black|flake8"
    "|pylint|mypy|pyright",
    "node": "node|p?npm|p?npx|yarn|bunx?|turbo|nx|jest|vitest|mocha|eslint|tsc",
    "deno": "deno",
    "rust": "cargo",
    "go": "go|gotestsum|golangci-lint",
    "jvm": "mvnw?|gradlew?",
    "dotnet": "dotnet",
    "ruby": "ruby|bundle|rake|rails|rspec|rubocop",
    "php": "php|composer|phpunit|pest|phpstan",
    "elixir": "mix",
    "swift": "swift|swiftlint|xcodebuild",
    "cmake": "cmake|ctest",
}
_SKIPS_TESTS = (
    r"-D(skipTests|maven\.test\.skip)(?!=false)|(-x|--exclude-task) test\b|--no-run\b"
    r"|--collect-only|--version\b|--help\b|--list\b|-run[= ]'?\^\$"
)
_REWRITES = (
    r"--(fix|write|apply|autocorrect|snapshot-update|update-?[sS]napshots?)(?![\w-]|=false)"
    r"|\bprettier\b.* -w\b|\bgofmt\b.* -w\b|\brubocop\b.* -[aA]\b|\b(jest|vitest)\b.* -u\b"
    r"|\b(black|isort|ruff format|(cargo|deno|go) fmt|mix format)(?!\S)(?!.*--(check|diff))"
    r"|\bpre-commit run|\bspotless(Apply|:apply)|\bphpcbf\b|\bclang-format\b.* -i\b"
    r"|^(php )?(\S*/)?(pint|rector|php-cs-fixer(\.phar)? fix)(?!\S)(?!.*--(test|dry-run))"
    r"|\bdotnet format(?!\S)(?!.*--verify-no-changes)|\bktlint\b.* (-F|--format)\b"
    r"|\b(go (generate|mod tidy)|goimports .*-w|gofumpt .*-w|remark .*-[a-z]*o)\b"
    # These keep a part of the README, the changelog or the sources up to date.
    r"|\b(automd|doctoc|embedme|md-magic|markdown-toc|eslint-doc-generator|auto-changelog"
    r"|graphql-codegen|api-extractor run)(?!\S)(?!.*--(check|verify|dry-?run))"
    # A job that cannot be followed, such as one of Deno's or Rake's, has only its name to go by.
    r"| (\w[\w-]*:|(lint|style|format)-)(fix|auto_?correct(_all)?)(?!\S)"
)
_NEEDS_SERVICE = r"\b(docker|docker-compose|podman|kubectl|playwright test|cypress run)\b"
_INSTALLS = r"\b(p?npm|yarn|bun|pip3?|apt-get|brew|go|cargo|gem) (install|add|get|ci)\b"
# CI throws its machine away afterwards. Anywhere else, these change the user's own.
_INSTALLS_ON_MACHINE = r"^(sudo )?((python[\d.]* -m )?pip3?|apt(-get)?|brew|gem)( -\S+)* install\b"
_PUBLISHES = r"(?<!\S)(publish|deploy|upload|release:\w+|push)(?!\S)"
# nx's `affected` asks git what changed, and its `test` runs one project.
_IS_PARTIAL = r"\bnx (affected|test)\b|--(changed|onlyChanged|since)\b"


@frozen
class CommandEffects:
    kind: Kind | None  # the check that it is
    kinds: frozenset[Kind]  # all that it checks on the way
    ecosystem: str  # empty if no program tells
    commands: tuple[str, ...]  # those that do the work
    tools: frozenset[str]  # the known checkers among them
    watches: bool

    @property
    def rewrites(self) -> bool:
        return self.runs(_REWRITES)

    @property
    def needs_service(self) -> bool:
        return self.runs(_NEEDS_SERVICE)

    @property
    def installs(self) -> bool:
        return self.runs(_INSTALLS)

    @property
    def installs_on_machine(self) -> bool:
        return self.runs(_INSTALLS_ON_MACHINE)

    @property
    def is_unfit(self) -> bool:
        """It never ends, or ships something, or covers a part of the project that varies."""
        return self.watches or self.runs(f"{_PUBLISHES}|{_IS_PARTIAL}")

    def runs(self, pattern: str) -> bool:
        return any(re.search(pattern, command) for command in self.commands)


def behind(project: Project, line: str, folder: str) -> Behind:
    commands = trace_of(project, line, folder).commands
    known = [each.checker for each in commands if each.checker]
    return Behind(
        commands=[" ".join(command.words) for command in commands],
        watches=any(each.having(Effect.WATCHES) for each in known),
        builds_into=[
            each.tool.builds_into for each in known if each.tool and each.tool.builds_into
        ],
    )


def effects_of(project: Project, line: str, folder: str) -> CommandEffects:
    heads = [each.words for each in Trace(line, folder, lambda _: None).commands]
    finals = [each.words for each in trace_of(project, line, folder).commands]
    checked = [_kinds(words) for words in finals]
    kinds = frozenset(kind for each in checked for kind in each)
    named = frozenset(kind for words in heads for kind in _kinds(words))
    if not all(checked):
        # The job's name speaks for the commands that are not known. With no such name, a script
        # that lints on its way to something else is no check.
        is_check = named or Kind.TESTS in kinds or re.search(r"\b(check|ci|verify|validate)", line)
        kinds = kinds | named if is_check else frozenset()
    known = [checker for words in finals if (checker := checker_among(words))]
    by_weight = (Kind.TESTS, Kind.LINT, Kind.TYPES, Kind.BUILD)
    return CommandEffects(
        kind=next((kind for kind in by_weight if kind in (named & kinds or kinds)), None),
        kinds=kinds,
        ecosystem=next(filter(None, map(_ecosystem, [*heads, *_tests_first(finals)])), ""),
        commands=tuple(" ".join(words) for words in finals),
        tools=frozenset(each.tool.name for each in known if each.tool and each.is_direct),
        watches=any(each.having(Effect.WATCHES) for each in known),
    )


def trace_of(project: Project, line: str, folder: str) -> Trace:
    return trace_in_project(line, folder, project.text)


def _tests_first(commands: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    return sorted(commands, key=lambda words: (Kind.TESTS not in _kinds(words), not _kinds(words)))


def _ecosystem(words: Sequence[str]) -> str:
    program = bare_name(words[0])
    return next((name for name, known in _ECOSYSTEMS.items() if re.fullmatch(known, program)), "")


def _kinds(words: Sequence[str]) -> set[Kind]:
    if re.search(_SKIPS_TESTS, " ".join(words)):
        return set()
    command = checker_among(words) or invocation_of(words)
    if command.is_direct or command.is_task:
        return set(command.kinds)
    script = posixpath.splitext(posixpath.basename(words[-1] if len(words) == 2 else words[0]))[0]
    is_script = "/" in " ".join(words[:2]) and script in ("test", "tests", "runtests", "run-tests")
    return {Kind.TESTS} if is_script else set()
