"""One simple command, as the tool that it starts understands it. `commands.py` makes these."""

import re
from enum import Flag, auto

from attrs import frozen

from upheld.domain.evidence.record import Kind
from upheld.domain.shell.wrappers import bare_name
from upheld.domain.tools.tool import Tool


class Effect(Flag):
    """What an argument does. `Options` in `tool.py` says which of a tool's arguments do what."""

    NONE = 0
    COSMETIC = auto()
    STOPS_EARLY = auto()
    IDLE = auto()
    WATCHES = auto()
    REWRITES = auto()
    FILTERS = auto()
    PICKS_PACKAGE = auto()
    LENIENT = auto()
    FLOOR = auto()
    VERB = auto()


@frozen(kw_only=True)
class Argument:
    """An option with its value, if it takes one, or an operand."""

    words: tuple[str, ...]  # as they were typed
    option: str  # such as `-k`; empty for an operand
    value: str
    effects: Effect = Effect.NONE
    is_passed_on: bool = False  # it follows `--`

    @property
    def is_operand(self) -> bool:
        return not self.option and Effect.VERB not in self.effects


@frozen(kw_only=True)
class Invocation:
    words: tuple[str, ...]  # from its own program on
    launchers: tuple["Invocation", ...] = ()  # what starts it, outermost first
    tool: Tool | None = None
    name: tuple[str, ...] = ()  # those of its words that name the tool
    arguments: tuple[Argument, ...] = ()  # the rest of them, if the tool is known
    jobs: tuple[str, ...] = ()  # those that a task runner is asked for
    kind: Kind | None = None  # of check, going by the first job; None if it is not known for one
    kinds: frozenset[Kind] = frozenset()  # all that it checks on the way

    @property
    def is_direct(self) -> bool:
        """Whether the tool itself checks, and is no task that may run anything."""
        return self.tool is not None and self.tool.kind is not None and self.tool.tasks is None

    @property
    def is_task(self) -> bool:
        return self.tool is not None and self.tool.tasks is not None

    @property
    def is_idle(self) -> bool:
        """Whether it checks nothing, never ends, or succeeds whatever it finds."""
        return bool(self.having(Effect.IDLE | Effect.WATCHES))

    @property
    def launch_words(self) -> tuple[str, ...]:
        """Those before its own."""
        return self.launchers[0].words[: -len(self.words)] if self.launchers else ()

    @property
    def operands(self) -> tuple[str, ...]:
        return tuple(each.value for each in self.arguments if each.is_operand)

    @property
    def passed_on(self) -> tuple[str, ...]:
        return tuple(word for each in self.arguments if each.is_passed_on for word in each.words)

    @property
    def essential_words(self) -> tuple[str, ...]:
        """Two commands that agree in these, and that both pass, have shown the same."""
        if self.tool is None or not (self.tool.kind or self.tool.tasks):
            return (*self.launch_words, *self.words)
        needless = Effect.COSMETIC | Effect.STOPS_EARLY
        kept = [w for each in self.arguments if not each.effects & needless for w in each.words]
        if self.tool.tasks and self.tool.tasks.spelling:
            kept = self.tool.tasks.spelling([bare_name(self.name[0]), *kept])
        is_all_here = self.tool.options.defaults_to_here and kept == ["."]
        return (*self.launch_words, *self.name, *(() if is_all_here else kept))

    def having(self, effects: Effect) -> list[Argument]:
        """The arguments that have any of these."""
        return [each for each in self.arguments if each.effects & effects]

    def values_of(self, option: str) -> list[str]:
        """What its own options that match this pattern are given."""
        own = (each for each in self.arguments if not each.is_passed_on)
        return [each.value for each in own if re.fullmatch(option, each.option)]
