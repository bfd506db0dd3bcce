"""What a host tells the gate, and what it hears back. Paths are absolute.

A hook loads this on every tool call, so these are tuples, which need no library.
"""

from typing import NamedTuple

from upheld.domain.confinement import Confinement
from upheld.domain.shell.result import CommandResult


class Agent(NamedTuple):
    """Who is acting."""

    session: str  # the host's id for the conversation
    name: str  # the name on its record, such as "claude-code"
    subagent: str = ""  # tells a session's agents apart; empty for the main one
    model: str = ""
    is_sandboxed: bool = False  # then the gate confines its code, and does not advise `upheld run`
    sandbox: Confinement = Confinement()  # what that sandbox allows; it matters only at a stop


class SessionStarts(NamedTuple):
    """A session or a subagent begins, or goes on after its context was compacted."""

    agent: Agent
    sets_up_shell: bool = False  # the host will run the answer's `shell_setup` before each command


class TurnBegins(NamedTuple):
    """A prompt arrives. One that only reports background work does not begin a new turn."""

    agent: Agent
    by_person: bool = True


class FileWillChange(NamedTuple):
    """A tool is about to write one file."""

    agent: Agent
    path: str


class CommandStarts(NamedTuple):
    """A shell line is about to run, or, with no `command`, a tool that could write anything."""

    agent: Agent
    call_id: str  # pairs it with its end
    command: str | None
    folder: str


class CommandEnded(NamedTuple):
    """The call has returned. It has no `result` if it did not reach its own end."""

    agent: Agent
    call_id: str
    command: str | None
    result: CommandResult | None = None
    in_background: bool = False  # it is still running, and its end will not be reported


class WillCompact(NamedTuple):
    """The agent's context is about to be summarised."""

    agent: Agent


class Stops(NamedTuple):
    """The agent wants to stop, and `message` is the last thing that it said."""

    agent: Agent
    message: str = ""
    waiting: bool = False  # background work is running, and will wake it if it ends
    seconds: float | None = None  # how long the host will wait for checks
    running: tuple[str, ...] = ()  # the shell lines of that work, if it is nothing else


class TaskEnds(NamedTuple):
    """The agent marks a task as complete, which asserts the goal in its `text`."""

    agent: Agent
    text: str


class Answer(NamedTuple):
    refusal: str = ""  # why the agent may not go ahead; empty if it may
    briefing: tuple[str, ...] = ()  # for the agent
    notices: tuple[str, ...] = ()  # for the person
    shell_setup: str = ""  # at a session's start: a line for bash or zsh, which taps the checks
    receipt: str = ""  # at a stop: one line for the person, with the verdict; `notices` follow it

    @property
    def for_the_person(self) -> str:
        """The receipt and the notices as one text. Empty if there are none."""
        lines = [self.receipt, *self.notices] if self.receipt else self.notices
        return "Upheld: " + ("\n  " if self.receipt else "\n").join(lines) if lines else ""


Event = (
    SessionStarts
    | TurnBegins
    | FileWillChange
    | CommandStarts
    | CommandEnded
    | WillCompact
    | Stops
    | TaskEnds
)
