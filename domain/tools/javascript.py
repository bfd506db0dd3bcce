"""JavaScript's linters, compilers and bundlers, and the runners whose output is not read."""

from upheld.domain.evidence.record import Kind
from upheld.domain.tools.tool import Launcher, Options, Settings, Tool, spoken_of

_WATCHES = Options(watches="-w")

TOOLS = (
    Tool("ava", Kind.TESTS, options=Options(watches="-w", filters="-m|--match")),
    Tool("cypress run", Kind.TESTS, spoken=("cypress",)),
    Tool("karma start", Kind.TESTS, spoken=("karma",)),
    *spoken_of(Kind.TESTS, "jasmine"),
    Tool(
        "nyc",
        aliases=("c8",),
        launches=Launcher(),
        settings=Settings(
            files={r"\.(nyc|c8)rc(\.json)?": "", r"package\.json": r"(nyc|c8)\b"},
            includes="include",
            excludes="exclude",
            floors="lines|branches|functions|statements",
        ),
    ),
    Tool("cross-env", launches=Launcher()),
    Tool("eslint", Kind.LINT, spoken=("eslint",), options=Options(idle="--print-config")),
    Tool("biome check", Kind.LINT, aliases=("biome lint", "biome ci"), spoken=("biome",)),
    Tool("prettier --check", Kind.LINT, aliases=("prettier -c",), layout_only=True),
    *spoken_of(Kind.LINT, "oxlint", "stylelint", "markdownlint", "markdownlint-cli2", "textlint"),
    Tool("oxfmt --check", Kind.LINT, layout_only=True),
    Tool("ultracite check", Kind.LINT, aliases=("ultracite lint",), spoken=("ultracite",)),
    Tool(
        "tsc",
        Kind.TYPES,
        spoken=("tsc",),
        options=Options(
            cosmetic="--pretty(?: true| false)?",
            idle="-v|--showConfig|--noCheck",
            watches="-w",
            valued="--project|--target",
        ),
    ),
    *spoken_of(Kind.TYPES, "vue-tsc", "tsgo", "svelte-check"),
    Tool("vite build", Kind.BUILD, builds_into="dist"),
    Tool("astro build", Kind.BUILD, builds_into="dist"),
    Tool("parcel build", Kind.BUILD, builds_into="dist"),
    Tool("next build", Kind.BUILD, builds_into=".next"),
    Tool("nuxt build", Kind.BUILD, aliases=("nuxi build",), builds_into=".output"),
    Tool("react-scripts build", Kind.BUILD, builds_into="build"),
    Tool("tsup", Kind.BUILD, spoken=("tsup",), builds_into="dist"),
    Tool("webpack", Kind.BUILD, spoken=("webpack",), options=_WATCHES),
    Tool("rollup", Kind.BUILD, spoken=("rollup",), options=_WATCHES),
    *spoken_of(Kind.BUILD, "esbuild"),
)
