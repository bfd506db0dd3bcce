"""Which ignored files a build made from which sources, as far as their names tell.

Few builds delete the output of a source that is gone. Left in a copy, it would carry a change's new
files into the base.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import takewhile

from upheld.domain.files import is_code

# The endings of some sources, and those of what is made from them.
_COMPILED = (
    (r"[cm]?[jt]sx?|coffee|vue|svelte", r"(?:d\.[cm]?ts|[cm]?jsx?)(?:\.map)?"),
    (r"java|kt|scala|groovy", "class"),
    (r"c|cc|cpp|cxx", r"(?:\w+\.)?o"),
    (r"exs?|erl", "beam"),
    (r"py", "pyc"),
)


def built_from(lacking: Collection[str], kept: Iterable[str], ignored: Iterable[str]) -> set[str]:
    """The `ignored` files whose likeliest source is `lacking`, and not among the `kept`."""
    stems = set(map(_stem, lacking))
    namesakes = defaultdict(list)
    for path in (*kept, *lacking) if lacking else ():
        if _stem(path) in stems:
            namesakes[_stem(path)].append(path)

    def is_orphan(path: str) -> bool:
        sources = [each for each in namesakes.get(_stem(path), ()) if _may_give(each, path)]
        # Of equals the first is taken, which is one that is kept.
        return max(sources, key=lambda each: _nearness(each, path), default=None) in lacking

    return set(filter(is_orphan, ignored)) if lacking else set()


def _stem(path: str) -> str:
    return re.split(r"(?<=.)[.$]", posixpath.basename(path))[0]


def _may_give(source: str, path: str) -> bool:
    name, _, ending = posixpath.basename(source).rpartition(".")
    made = re.sub(r"\$[^.]*", "", posixpath.basename(path))  # less a nested class
    if made == posixpath.basename(source):  # copied, as from src/ to build/
        inside = source.partition("/")[2] or source
        return is_code(source) and f"/{path}".endswith(f"/{inside}")
    return any(
        re.fullmatch(sources, ending) and re.fullmatch(rf"{re.escape(name)}\.(?:{outputs})", made)
        for sources, outputs in _COMPILED
    )


def _nearness(source: str, path: str) -> tuple[int, int]:
    """How many folders they share at their ends, as in a mirrored tree, then at their starts."""
    one, other = source.split("/")[:-1], path.split("/")[:-1]
    return _shared(one[::-1], other[::-1]), _shared(one, other)


def _shared(one: list[str], other: list[str]) -> int:
    return len([*takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))])
