"""Commands that end as a test has scripted, with no process and no waiting."""

from collections.abc import Callable

from attrs import frozen

from upheld.domain.confinement import Confiner
from upheld.domain.evidence.commands import Command, Ending
from upheld.fakes.clock import FakeClock

_NOT_FOUND = 127


@frozen
class _Script:
    play: Callable[[Command], tuple[int, str | bytes]]
    signal: str | None = None
    seconds: float = 0.0


class FakeCommands:
    """`ran` lists every command so far. A line's latest script is the one that plays.

    Set `can_confine` to False for a machine on which nothing confines.
    """

    def __init__(self, clock: FakeClock | None = None) -> None:
        self.ran: list[Command] = []
        self.can_confine = True
        self._clock = clock
        self._scripts: dict[str, _Script] = {}

    def on(
        self,
        line: str,
        *,
        output: str | bytes = b"",
        exit_code: int = 0,
        signal: str | None = None,
        seconds: float = 0.0,
        effect: Callable[[], None] | None = None,
    ) -> None:
        """Script `line`: it calls `effect`, prints `output`, takes `seconds` and ends."""

        def play(_: Command) -> tuple[int, str | bytes]:
            if effect:
                effect()
            return exit_code, output

        self._scripts[line] = _Script(play, signal, seconds)

    def respond(self, line: str, handler: Callable[[Command], tuple[int, str]]) -> None:
        """Let `handler` give the exit code and the output each time that `line` runs."""
        self._scripts[line] = _Script(handler)

    def confiner(self) -> Confiner:
        return Confiner("a fake") if self.can_confine else Confiner(advice="Install bubblewrap.")

    def run(self, command: Command, on_output: Callable[[bytes], None]) -> Ending:
        if command.confinement and not self.can_confine:
            return Ending(error="nothing on this machine can confine it")
        self.ran.append(command)
        script = self._scripts.get(command.line, _Script(_not_found))
        exit_code, output = script.play(command)
        if output:
            on_output(output.encode() if isinstance(output, str) else output)
        if command.timeout is not None and script.seconds > command.timeout:
            return Ending(
                signal="SIGTERM", timed_out=True, duration_ms=self._spend(command.timeout)
            )
        return Ending(
            exit_code=None if script.signal else exit_code,
            signal=script.signal,
            duration_ms=self._spend(script.seconds),
        )

    def _spend(self, seconds: float) -> int:
        if self._clock:
            self._clock.advance(seconds)
        return round(seconds * 1000)


def _not_found(command: Command) -> tuple[int, str]:
    program = command.line.strip().partition(" ")[0]
    return _NOT_FOUND, f"/bin/sh: 1: {program}: not found\n"
