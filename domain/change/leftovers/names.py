"""Names that a change took away, and that the project still uses.

A word that only looks the same is no use. It must be imported from the very file that lost it, or
be asked for as an endpoint that nothing defines any longer.
"""

from collections.abc import Callable, Collection, Iterator, Mapping

from upheld.domain.canonical import escaped
from upheld.domain.change.leftovers import endpoints, javascript, python
from upheld.domain.change.model import Change
from upheld.domain.files import FileRole, is_vendored, language_of, role_of
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.wording import listed

_MOST_NAMES = 40  # each takes a search of the whole tree
_PLACES_NAMED = 5
_LANGUAGES = {"py": python, "js": javascript}

TextsNaming = Callable[[str], Mapping[str, str]]  # by path, each file that holds a word


def dangling_names(
    change: Change, texts_naming: TextsNaming, paths: Callable[[], Collection[str]]
) -> Iterator[Finding]:
    """`paths` gives all in the tree."""
    uses: dict[str, list[tuple[str, int]]] = {}
    for name, home, is_endpoint in [*_removed(change)][:_MOST_NAMES]:
        texts = {path: text for path, text in texts_naming(name).items() if _is_in_use(path)}
        if is_endpoint:
            places = endpoints.uses(name, texts, change)
        else:
            places = _LANGUAGES[language_of(home)].uses(name, home, texts, {home, *paths()})
        for place in places:
            uses.setdefault(name, []).append(place)
    if uses:
        path, line = next(iter(uses.values()))[0]
        each = [
            f"`{name}` in {listed([f'{p}:{n}' for p, n in dict.fromkeys(places)], 2)}"
            for name, places in uses.items()
        ]
        yield Finding(
            kind=FindingKind.NAME_STILL_USED,
            file=escaped(path),
            line=line,
            reason=f"Removed or renamed, and still used: {listed(each, _PLACES_NAMED)}.",
            names=tuple(uses),
        )


def _removed(change: Change) -> Iterator[tuple[str, str, bool]]:
    """Each name, the file that had it, and whether it is an endpoint's."""
    for path, file in change.files.items():
        if (language := _LANGUAGES.get(language_of(path))) and file.before and _is_in_use(path):
            if language is python:
                yield from ((name, path, True) for name in sorted(endpoints.removed(*file.texts)))
            yield from ((name, path, False) for name in sorted(language.removed(*file.texts)))


def _is_in_use(path: str) -> bool:
    is_sample = not {"fixtures", "__fixtures__", "testdata"}.isdisjoint(path.split("/"))
    return role_of(path) is not FileRole.PROSE and not (is_vendored(path) or is_sample)
