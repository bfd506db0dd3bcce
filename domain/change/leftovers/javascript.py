"""What a JavaScript or TypeScript module no longer offers, and the imports that ask for it."""

import re
from collections.abc import Collection, Iterator, Mapping
from posixpath import dirname, join, normpath, splitext

from upheld.domain.files import JAVASCRIPT

_IMPORTERS = (*JAVASCRIPT, ".vue", ".svelte", ".astro")
_DEFINITION = re.compile(
    r"^(?:export (?:declare |abstract )?)?(?:async )?"
    r"(?:function\*?|class|const|let|var|interface|type|enum) ([\w$]+)"
    r"|^(?:module\.)?exports\.([\w$]+) =",
    re.MULTILINE,
)
_LISTED = r"export (?:type )?\{([^{}]*)\}"
_OFFERS_ANYTHING = (
    r"export (?:type )?\*|export =|exports = (?!\{)|exports = \{[^{}]*\.\.\.|\(exports"
)
_COMMENT_LINES = r"(?m)^[ \t]*(?://|/?\*).*"
_IMPORT = re.compile(
    r"^[ \t]*(?:import|export|const|let|var) (?:type |[\w$]+, )?\{(?P<names>[^{}]*)\}"
    r"""\s*(?:from\s*|=\s*require\()["'](?P<module>[^"'\n]+)""",
    re.MULTILINE,
)


def removed(before: str, after: str) -> set[str]:
    if re.search(_OFFERS_ANYTHING, after):
        return set()
    defined = {a or b for a, b in _DEFINITION.findall(before)}
    defined.update(re.findall(r"([\w$]+)\s*(?:,|$)", ",".join(re.findall(_LISTED, before))))
    return defined - {"default", *re.findall(r"[\w$]+", re.sub(_COMMENT_LINES, "", after))}


def uses(
    name: str, home: str, texts: Mapping[str, str], paths: Collection[str]
) -> Iterator[tuple[str, int]]:
    asked = re.compile(rf"(?:^|,)\s*(?:type )?({re.escape(name)})(?![\w$])")
    for path, text in texts.items():
        for statement in _IMPORT.finditer(text) if path.endswith(_IMPORTERS) else ():
            entry = asked.search(statement["names"])
            is_quoted = text.count("`", 0, statement.start()) % 2
            if entry and not is_quoted and _resolve(statement["module"], path, paths) == [home]:
                yield path, text.count("\n", 0, statement.start("names") + entry.start(1)) + 1


def _resolve(module: str, importer: str, paths: Collection[str]) -> list[str]:
    """The files that it may name. By custom, `@/` and `~/` stand for the importer's project."""
    if module.startswith("."):
        places = {normpath(join(dirname(importer), module))}
    elif module.startswith(("@/", "~/")):
        above = {importer[:end] for end, char in enumerate(importer) if char == "/"} | {""}
        places = {normpath(join(root, sub, module[2:])) for root in above for sub in ("", "src")}
    else:
        return []
    stems = {splitext(place)[0] if place.endswith(JAVASCRIPT) else place for place in places}
    # A folder's own manifest may name another file than its index.
    stems |= {normpath(f"{p}/index") for p in places if normpath(f"{p}/package.json") not in paths}
    return [stem + end for stem in stems for end in (*JAVASCRIPT, ".d.ts") if stem + end in paths]
