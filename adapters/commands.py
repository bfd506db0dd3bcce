"""Shell lines, each run in a process group of its own."""

import os
from collections.abc import Callable, Mapping
from subprocess import DEVNULL
from time import monotonic

from upheld.adapters.process import ProcessGroup, inherited_environment, signal_name
from upheld.domain.evidence.commands import Command, Ending


class ShellCommands:
    """A background child, such as a build daemon, may outlive a command that ends by itself."""

    def __init__(self, root: Callable[[], str]) -> None:
        self._root = root

    def run(self, command: Command, on_output: Callable[[bytes], None]) -> Ending:
        environment = {**inherited_environment(), **command.env}
        return run_in_shell(command, self._root(), environment, on_output)


def run_in_shell(
    command: Command,
    root: str,
    environment: Mapping[str, str],
    on_output: Callable[[bytes], None],
    give_up: Callable[[], bool] = lambda: False,
    stdin: int = DEVNULL,
) -> Ending:
    folder = os.path.join(root, command.cwd)
    started = monotonic()
    try:
        argv = ["/bin/sh", "-c", command.line]
        shell = ProcessGroup(argv, environment, folder, on_output, stdin=stdin)
    except OSError as error:
        subject = f"the folder {command.cwd}" if error.filename == folder else "/bin/sh"
        return Ending(error=f"cannot use {subject}: {error.strerror}")
    except ValueError as error:
        return Ending(error=str(error))
    with shell:
        timed_out = not shell.wait(command.timeout, give_up)
        if timed_out:
            shell.end()
    return Ending(
        exit_code=shell.status if shell.status >= 0 else None,
        signal=signal_name(-shell.status) if shell.status < 0 else None,
        timed_out=timed_out,
        duration_ms=round((monotonic() - started) * 1000),
    )
