"""What a Python module no longer offers, and the imports that still ask it for that."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from posixpath import dirname, join, normpath

from upheld.domain.change.languages.python import parse

_DEFINITION = re.compile(r"^(?:(?:async )?def |class )(\w+)|^(\w+)(?::[^=\n]+)? = ", re.MULTILINE)
_OFFERS_ANYTHING = r"import \*|(?m:^)def __getattr__|globals\(\)|sys\.modules"
_FUNCTIONS_AND_CLASSES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def removed(before: str, after: str) -> set[str]:
    old, new = ({a or b for a, b in _DEFINITION.findall(text)} for text in (before, after))
    if old <= new or re.search(_OFFERS_ANYTHING, after) or (module := parse(after)) is None:
        return set()
    return old - new - {*_bound_in(module)}


def uses(
    name: str, home: str, texts: Mapping[str, str], paths: Collection[str]
) -> Iterator[tuple[str, int]]:
    if any(each in paths for each in _files_of(join(dirname(home), name))):
        return  # it has become a module of its own
    for path, text in texts.items():
        if path != home and path.endswith(".py") and (module := parse(text)):
            nodes = [*_unguarded(module)]
            imports = [each for node in nodes for each in _imports(node)]
            lines = [
                line
                for line, _, dotted in imports
                if dotted.endswith(f".{name}")
                and _resolve(_parent_of(dotted), path, paths) == [home]
            ]
            aliases = {
                f"{alias}.{name}"
                for _, alias, dotted in imports
                if f"{alias}.{name}" in text and _resolve(dotted, path, paths) == [home]
            }
            lines += (
                node.lineno
                for node in nodes
                if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load)
                if node.attr == name and _dotted(node) in aliases
            )
            if lines:
                yield path, min(lines)


def _bound_in(module: ast.Module) -> Iterator[str]:
    """Under an `if` or a `try` too, and by a function that calls it global."""
    waiting: list[ast.AST] = [module]
    while waiting:
        node = waiting.pop()
        if isinstance(node, _FUNCTIONS_AND_CLASSES):
            yield node.name
            yield from (n for e in ast.walk(node) if isinstance(e, ast.Global) for n in e.names)
            continue
        if isinstance(node, ast.alias):
            yield (node.asname or node.name).partition(".")[0]
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        waiting += ast.iter_child_nodes(node)


def _unguarded(module: ast.Module) -> Iterator[ast.AST]:
    """All but the code that is ready for a name to be missing."""
    waiting: list[ast.AST] = [module]
    while waiting:
        yield (node := waiting.pop())
        guards: list[ast.AST] = []
        if isinstance(node, ast.Try):
            guards += (each.type for each in node.handlers if each.type)
        elif isinstance(node, ast.With):
            guards += node.items
        named = {_dotted(each) for guard in guards for each in ast.walk(guard)}
        if named.isdisjoint(("ImportError", "AttributeError")):
            waiting += ast.iter_child_nodes(node)


def _imports(node: ast.AST) -> Iterator[tuple[int, str, str]]:
    """The line of each thing that it imports, what that is called here, and its dotted name."""
    if isinstance(node, ast.Import):
        yield from ((each.lineno, each.asname or each.name, each.name) for each in node.names)
    elif isinstance(node, ast.ImportFrom):
        start = "." * node.level + (f"{node.module}." if node.module else "")
        yield from ((e.lineno, e.asname or e.name, start + e.name) for e in node.names)


def _parent_of(dotted: str) -> str:
    parent = dotted.rpartition(".")[0]
    return parent if parent.strip(".") else f"{parent}."


def _dotted(node: ast.AST) -> str:
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else ""


def _resolve(dotted: str, importer: str, paths: Collection[str]) -> list[str]:
    """The files that it may name. An absolute name starts in a folder that is no package."""
    relative = dotted.lstrip(".").replace(".", "/")
    if level := len(dotted) - len(dotted.lstrip(".")):
        roots = {join(dirname(importer), *[".."] * (level - 1))}
    else:
        above = {importer[:end] for end, char in enumerate(importer) if char == "/"} | {""}
        near = above | {join(folder, "src") for folder in above}
        roots = {root for root in near if not root or join(root, "__init__.py") not in paths}
    return [path for root in roots for path in _files_of(join(root, relative)) if path in paths]


def _files_of(module: str) -> tuple[str, str]:
    return f"{normpath(module)}.py", normpath(f"{module}/__init__.py")
