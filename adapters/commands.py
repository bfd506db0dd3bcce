"""Shell lines, each run in a process group of its own."""

import os
import re
import shlex
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from signal import SIGHUP, SIGINT, SIGKILL, SIGTERM
from time import monotonic

from upheld.adapters.confinement.trial import confiner, enclosed
from upheld.adapters.confinement.walls import Walls, around_work_tree
from upheld.adapters.kill_on_exit import KillOnExit
from upheld.adapters.process import ProcessGroup, inherited_environment, signal_name
from upheld.domain.confinement import Confiner
from upheld.domain.evidence.commands import Command, Ending


class ShellCommands:
    """A background child, such as a build daemon, may outlive a command that ends by itself.

    `caches` gives the folder in which confined commands keep their tools' caches.
    """

    def __init__(self, root: Callable[[], str], caches: Callable[[], str] | None = None) -> None:
        self._root = root
        self._caches = caches

    def confiner(self) -> Confiner:
        return confiner()

    def run(self, command: Command, on_output: Callable[[bytes], None]) -> Ending:
        root, environment = self._root(), {**inherited_environment(), **command.env}
        walls = None
        if command.confinement:
            walls = around_work_tree(command.confinement, root, self._caches and self._caches())
        with closing(KillOnExit(gently=True)) as watcher:
            ending = run_in_shell(command, root, environment, on_output, watcher, walls)
            watcher.spare()
        return ending


def run_in_shell(
    command: Command,
    root: str,
    environment: Mapping[str, str],
    on_output: Callable[[bytes], None],
    watcher: KillOnExit,
    walls: Walls | None,
    give_up: Callable[[], bool] = lambda: False,
) -> Ending:
    folder = os.path.join(root, command.cwd)
    argv = ["/bin/sh", "-c", _loader_variables(environment) + command.line]
    with ExitStack() as stack:
        try:
            if walls:
                argv, environment = stack.enter_context(enclosed(argv, environment, walls))
            started = monotonic()
            shell = ProcessGroup(
                watcher.around(argv), environment, folder, on_output, stdin=watcher.stdin
            )
        except OSError as error:
            subject = f"the folder {command.cwd}" if error.filename == folder else error.filename
            return Ending(error=f"cannot use {subject or '/bin/sh'}: {error.strerror}")
        except ValueError as error:
            return Ending(error=str(error))
        with shell:
            timed_out = not shell.wait(command.timeout, give_up)
            if timed_out:
                shell.end()
        duration_ms = round((monotonic() - started) * 1000)
    status = _confined_status(shell.status) if walls else shell.status
    return Ending(
        exit_code=status if status >= 0 else None,
        signal=signal_name(-status) if status < 0 else None,
        timed_out=timed_out,
        duration_ms=duration_ms,
    )


def _loader_variables(environment: Mapping[str, str]) -> str:
    """macOS drops these as it starts `/bin/sh`, so the shell has to set them again."""
    names = (name for name in environment if re.fullmatch(r"DYLD_[A-Z_]+", name))
    return "".join(f"export {name}={shlex.quote(environment[name])}; " for name in names)


def _confined_status(status: int) -> int:
    """Bubblewrap reports a signal as a shell does. A run that was stopped has not failed."""
    return 128 - status if status - 128 in (SIGHUP, SIGINT, SIGKILL, SIGTERM) else status
