"""The files of the work tree into which this command's own output goes."""

import os
import sys
from contextlib import suppress
from stat import S_ISFIFO, S_ISREG

from upheld.adapters.git.workspace import GitWorkspace
from upheld.domain.files import is_log


def own_logs(workspace: GitWorkspace) -> list[str]:
    """Where a pipe ends cannot be seen, so behind one each new log of this folder is included."""
    streams = []
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError, ValueError):  # it is closed, or is no file
            streams.append(os.fstat(stream.fileno()))
    is_piped = any(S_ISFIFO(each.st_mode) for each in streams)
    if not is_piped and not any(S_ISREG(each.st_mode) for each in streams):
        return []
    logs = []
    for change in workspace.diff(workspace.tree_of("HEAD"), workspace.fingerprint()):
        place = os.path.join(workspace.root, change.path)
        with suppress(OSError):  # it was deleted
            is_redirected = any(os.path.samestat(each, os.stat(place)) for each in streams)
            is_here = os.path.samefile(os.path.dirname(place), ".")
            if is_redirected or (is_piped and is_here and is_log(change.path)):
                logs.append(change.path)
    return logs
