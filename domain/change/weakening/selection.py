"""Which tests a runner is told to run, by its settings or its arguments, and when that shrinks."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from fnmatch import fnmatchcase

from attrs import Factory, define

from upheld.domain.tools.invocation import Effect, Invocation
from upheld.domain.wording import listed

_EVERYWHERE = {"", ".", "test", "tests"}  # naming the usual folder leaves nothing out
_NEVER_TESTS = (
    r"(?<![\w-])(node_modules|dist|build|target|coverage|vendor|site-packages|__pycache__|venv"
    r"|\.(venv|git|tox|nox|next|cache|hypothesis|eggs|idea))(?![\w-])|^\.\*$|\.egg|^\.\.\."
)
_MOST_PATTERNS = 200  # each is matched against each


@define
class Selection:
    """Each mapping is keyed by the name of a setting, as the user wrote it."""

    included: dict[str, set[str]] = Factory(lambda: defaultdict(set))
    excluded: dict[str, set[str]] = Factory(lambda: defaultdict(set))
    floors: dict[str, float] = Factory(dict)

    def add_command(self, command: Invocation) -> None:
        if (tool := command.tool) is None:
            return
        named = {*command.jobs, *command.operands}
        for each in command.arguments:
            if command.is_task and each.is_passed_on:  # to a tool that is not known here
                named.add(each.value)
            elif Effect.FILTERS in each.effects:
                self.excluded[tool.name].add(f"{each.option} {each.value}")
            elif Effect.LENIENT in each.effects:
                self.excluded[tool.name].add(each.option)
            elif Effect.FLOOR in each.effects:
                self.add_floor(each.option, each.value)
        paths = {
            each for each in named if not re.match(r"\d*$|.*\$", each)
        }  # no number or variable
        if tool.options.takes_modules:
            paths = {each.removesuffix(".py").replace(".", "/") for each in paths - {"."}}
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
