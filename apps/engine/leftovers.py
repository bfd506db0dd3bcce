"""What a change leaves behind by mistake, with the whole tree and the `.env` files at hand."""

from collections.abc import Iterator, Mapping
from functools import cache

from upheld.domain.change.languages import MAX_PARSED_BYTES
from upheld.domain.change.leftovers.in_text import conflict_markers, env_values
from upheld.domain.change.leftovers.names import dangling_names
from upheld.domain.change.model import Change, FileChange
from upheld.domain.files import is_vendored, text_of
from upheld.domain.findings import Finding
from upheld.engine.check_runner import CheckRunner
from upheld.engine.contents import contents_of, versions_of

_MOST_FILES = 2000
_MOST_USERS = 200  # of one name


def leftovers(
    runner: CheckRunner, origins: Mapping[str, str], outcome: str, base: str
) -> Iterator[Finding]:
    """`base` is the commit that the change's author started from."""
    if not origins:
        return
    workspace, environment = runner.context.workspace, runner.context.environment
    paths = sorted(origins, key=is_vendored)[:_MOST_FILES]
    versions = versions_of(workspace, {path: origins[path] for path in paths}, outcome)
    change = Change({path: FileChange(path, *both) for path, both in sorted(versions.items())})
    yield from conflict_markers(change)
    if environment is not None:
        was_committed = cache(lambda value: environment.is_committed(value, base))
        yield from env_values(change, environment.env_files(), was_committed)
    yield from dangling_names(
        change,
        cache(lambda word: texts_naming(runner, word)),
        cache(lambda: [entry.path for entry in runner.status.entries(outcome)]),
    )


def texts_naming(runner: CheckRunner, word: str) -> dict[str, str]:
    """By path, the files of the tree that hold the word."""
    paths = sorted(runner.status.stamps.files_naming(word))[:_MOST_USERS]
    contents = contents_of(runner.context.workspace, runner.tree, paths)
    return {
        path: text_of(content)
        for path, content in sorted(contents.items())
        if content and len(content) <= MAX_PARSED_BYTES
    }
