"""Tools that are known by little more than a name. One that gains more gets its own module."""

from upheld.domain.evidence.record import Kind
from upheld.domain.tools.tool import Launcher, Tasks, Tool, spoken_of

_TASK_RUNNERS = ("task", "bazel")

TOOLS = (
    Tool("fnm exec", launches=Launcher()),
    *(Tool(name, tasks=Tasks()) for name in _TASK_RUNNERS),
    *spoken_of(Kind.TESTS, "junit"),
    Tool("dart test", Kind.TESTS, aliases=("flutter test",)),
    *spoken_of(Kind.LINT, "shellcheck", "ktlint", "actionlint"),
    Tool("dart analyze", Kind.LINT, aliases=("flutter analyze",)),
    *spoken_of(Kind.BUILD, "gcc", "javac", "msbuild", "xcodebuild"),
    *(Tool(f"{name} build", Kind.BUILD) for name in ("zig", "docker")),
)
