"""The prose that no check reads, so that an edit to it reruns nothing. In doubt, it is read."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from upheld.domain.draft.model import Draft
from upheld.domain.draft.text import literal_pattern
from upheld.domain.draft.workspaces import Package
from upheld.domain.evidence.record import Kind
from upheld.domain.files import MANUAL_FOLDERS, is_document
from upheld.domain.tools.project import Folder

MAX_FILES = 20_000  # in a larger project, no prose is left out
MAX_CHARS = 100 << 20

_CHANGELOG = "CHANGELOG.md"  # each package of a workspace may have one
_PROSE_FOLDERS = (*MANUAL_FOLDERS, ".changeset", "changelog.d")
_CODE = (
    r".*\.(py|[cm]?[jt]sx?|vue|svelte|astro|rs|go|java|kts?|gradle|scala|[cf]s|rb|php|exs?|swift"
    r"|c|cc|cpp|h|hpp|cmake|sh|bats)|(.*/)?CMakeLists\.txt"
)
_DEPENDENCIES = frozenset({"node_modules", "vendor", "venv", "site-packages", "__pycache__"})
_TEST_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", "pytest.toml")
_RUNS_PROSE = r"(?i)doctest[-_]glob|sybil|markdown[-_]docs|codeblocks|mktestdocs|pytest[-_]examples"
_READS_PROSE = (
    r"\b(prettier|oxfmt|dprint|deno fmt|markdownlint|remark|c(ode)?spell|typos|vale|sphinx|mkdocs"
    r"|mdbook|vitepress|docusaurus|astro|next|nux[ti]|doctest|spotless|pre-commit)|\.(md|rst)\b"
    r"|\bdeno test.* --doc|\bdocs?/"
)
_NOT_CODE = r"(?m)https?://\S+|^[ \t]*(?:# |//(?!go:embed)|\* ).*"
# Code that searches for files by their ending may reach any prose.
_ANY_PROSE = r"""(?i)(glob|walk|find|embed|readdir|Dir\[).{0,80}[*"'`]\.(md|rst|adoc)\b"""


def unread_prose(root: Folder, packages: Sequence[Package]) -> tuple[str, ...]:
    """Patterns for the prose at the root and in its usual folders that no code names."""
    files = [name for name in root.names() if is_document(name) and name.isprintable()]
    folders = [name for name in _PROSE_FOLDERS if root.names(name)]
    code = _code(root) if files or folders or packages else None
    if code is None or re.search(_RUNS_PROSE, "".join(map(root.text, _TEST_SETTINGS)) + code):
        return ()
    if re.search(_ANY_PROSE, code):
        return ()
    unread = [
        literal_pattern(name) for name in files if not _names(code, name) and not root.names(name)
    ]
    for folder in folders:
        if not re.search(rf"""["'`/ ]{re.escape(folder)}["'`/]""", code):
            names = [name.rpartition(".")[2] for name in root.at(folder).walk()]
            unread += [f"/{folder}/**/*.{ending}" for ending in ("md", "rst") if ending in names]
    if not _names(code, _CHANGELOG):
        places = (each.folder.path for each in packages if each.folder.has(_CHANGELOG))
        shelves = sorted({posixpath.dirname(place) for place in places})
        unread += [f"{literal_pattern(each).rstrip('/')}/*/{_CHANGELOG}" for each in shelves]
    return tuple(f"!{pattern}" for pattern in unread)


def may_read_prose(draft: Draft) -> bool:
    """A linter that is not known may be one for prose."""
    is_unknown_lint = draft.proposal.kind is Kind.LINT and not draft.effects.tools
    return is_unknown_lint or draft.effects.runs(_READS_PROSE)


def _names(code: str, file: str) -> bool:
    return file in code and re.search(rf"(?<![\w-]){re.escape(file)}(?![\w-])", code) is not None


def _code(root: Folder) -> str | None:
    """All of it, less comments and links. None if there is too much to look through."""
    texts, chars = [], 0
    for count, path in enumerate(_paths(root)):
        if re.fullmatch(_CODE, path):
            texts.append(re.sub(_NOT_CODE, "", root.text(path)))
            chars += len(texts[-1])
        if count > MAX_FILES or chars > MAX_CHARS:
            return None
    return "\n".join(texts)


def _paths(root: Folder) -> Iterator[str]:
    """Examples and fixtures count, since tests run them. The tools of a docs build do not."""
    paths = [name for name in root.names() if name not in _PROSE_FOLDERS]
    for path in paths:  # grows as it goes
        name = path.rpartition("/")[2]
        if not name.startswith(".") and name not in _DEPENDENCIES:
            yield path
            names = () if re.fullmatch(_CODE, path) else root.names(path)
            if names and not root.ignores(f"{path}/"):
                paths += [f"{path}/{each}" for each in names]
