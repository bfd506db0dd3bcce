"""Tools that are known by little more than a name. One that gains more gets its own module."""

from upheld.domain.evidence.record import Kind
from upheld.domain.tools.tool import Options, Tasks, Tool, spoken_of

_FILTERED = Options(filters="--filter")
_TASK_RUNNERS = (
    *("just", "mise", "task", "turbo", "nx", "deno task", "bazel", "rake", "composer"),
    *("gradle", "gradlew", "mvn", "mvnw"),
)

TOOLS = (
    *(Tool(name, tasks=Tasks()) for name in _TASK_RUNNERS),
    *(Tool(name, launches=True) for name in ("bundle exec", "php")),
    *spoken_of(Kind.TESTS, "rspec", "minitest", "junit", "ctest", "bats"),
    Tool("phpunit", Kind.TESTS, spoken=("phpunit",), options=_FILTERED),
    Tool("pest", Kind.TESTS, spoken=("pest",), options=_FILTERED),
    Tool("dotnet test", Kind.TESTS, options=_FILTERED),
    Tool("swift test", Kind.TESTS, options=_FILTERED),
    Tool("mix test", Kind.TESTS),
    Tool("dart test", Kind.TESTS, aliases=("flutter test",)),
    *spoken_of(Kind.LINT, "rubocop", "shellcheck", "swiftlint", "ktlint", "actionlint"),
    Tool("mix credo", Kind.LINT, spoken=("credo",)),
    Tool("dart analyze", Kind.LINT, aliases=("flutter analyze",)),
    *spoken_of(Kind.TYPES, "phpstan"),
    Tool("srb tc", Kind.TYPES, spoken=("sorbet",)),
    *spoken_of(Kind.BUILD, "gcc", "javac", "msbuild", "xcodebuild"),
    *(Tool(f"{name} build", Kind.BUILD) for name in ("dotnet", "swift", "zig", "docker")),
    Tool("cmake --build", Kind.BUILD),
)
