"""Which tests a runner is told to run, by its settings or its arguments, and when that shrinks."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from fnmatch import fnmatchcase

from attrs import Factory, define

from upheld.domain.tools.tool import Tool
from upheld.domain.wording import listed

_EVERYWHERE = {"", ".", "test", "tests"}  # naming the usual folder leaves nothing out
_NEVER_TESTS = (
    r"(?<![\w-])(node_modules|dist|build|target|coverage|vendor|site-packages|__pycache__|venv"
    r"|\.(venv|git|tox|nox|next|cache|hypothesis|eggs|idea))(?![\w-])|^\.\*$|\.egg|^\.\.\."
)
_MOST_PATTERNS = 200  # each is matched against each

# Beside each tool's own: those that take a value in most tools that have them.
_VALUED = "-c|-p|-r|-j|--config|--timeout|--reporter|--require|--import|--color|--format"
_VERBS = ("run", "discover")  # `vitest run` names no folder


@define
class Selection:
    """Each mapping is keyed by the name of a setting, as the user wrote it."""

    included: dict[str, set[str]] = Factory(lambda: defaultdict(set))
    excluded: dict[str, set[str]] = Factory(lambda: defaultdict(set))
    floors: dict[str, float] = Factory(dict)

    def add_arguments(self, tool: Tool, arguments: Sequence[str]) -> None:
        options, paths = tool.options, set()
        takes_value = f"{_VALUED}|{options.valued}|{options.filters}|{options.floors}"
        remaining = iter(arguments[1:] if arguments and arguments[0] in _VERBS else arguments)
        for argument in remaining:
            flag, has_value, value = argument.partition("=")
            if not has_value and re.fullmatch(takes_value, flag):
                value = next(remaining, "")
            if re.fullmatch(options.filters, flag):
                self.excluded[tool.name].add(f"{flag} {value}")
            elif re.fullmatch(f"--exit-zero|{options.lenient}", flag):
                self.excluded[tool.name].add(flag)
            elif re.fullmatch(options.floors, flag):
                self.add_floor(flag, value)
            elif not re.match(r"-|\d+$|.*\$", argument):  # no option, number or variable
                is_module = options.takes_modules and argument != "."
                paths.add(argument.removesuffix(".py").replace(".", "/") if is_module else argument)
        self.included[tool.name] |= paths or {"."}

    def add_floor(self, name: str, value: object) -> None:
        if re.fullmatch(r"\d{1,3}(\.\d+)?", str(value)):
            self.floors[name] = float(str(value))


def narrowings(old: Selection, new: Selection) -> Iterator[str]:
    for name, values in sorted(new.excluded.items()):
        known = old.excluded.get(name, set())
        if added := sorted(each for each in values - known if not re.search(_NEVER_TESTS, each)):
            yield f"{name} now has {_quoted(added)}"
    for name, values in sorted(new.included.items()):
        if values and _is_narrower(old.included.get(name, set()), values):
            yield f"{name} is now limited to {_quoted(sorted(values))}"
    for name, floor in sorted(old.floors.items()):
        if name not in new.floors:
            if floor > max(new.floors.values(), default=0) or new.floors.keys() < old.floors.keys():
                yield f"{name} of {floor:g} was removed"
        elif new.floors[name] < floor:
            yield f"{name} fell from {floor:g} to {new.floors[name]:g}"


def _is_narrower(old: Set[str], new: Set[str]) -> bool:
    was, now = _plain(old), _plain(new)
    if not was or was == {"."}:
        return not any(_is_broad(pattern) for pattern in now)
    lost = [each for each in was if not any(_covers(pattern, each) for pattern in now)]
    # A path that gives way to an unrelated one is a folder that was renamed.
    unrelated = [each for each in now if not any(_covers(pattern, each) for pattern in was)]
    return len(lost) > len(unrelated)


def _plain(patterns: Iterable[str]) -> set[str]:
    return {
        posixpath.normpath(pattern.removeprefix("<rootDir>/").removesuffix("..."))
        for pattern in sorted(patterns)[:_MOST_PATTERNS]
    }


def _is_broad(pattern: str) -> bool:
    folder, star, _ = pattern.partition("*")
    return folder.rstrip("/_") in _EVERYWHERE | {"src", "packages", "lib"} or star == pattern[:1]


def _covers(pattern: str, other: str) -> bool:
    if pattern in (".", other) or other.startswith((f"{pattern}/", f"{pattern}::")):
        return True
    return fnmatchcase(other, pattern.replace("**/", "*"))


def _quoted(values: Sequence[str]) -> str:
    return listed([f"`{value}`" for value in values], most=3)
