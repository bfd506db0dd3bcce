"""The signing key that CI gives in a variable, kept from the code that Upheld runs.

No child inherits it. But the system shows a process's first environment, and its memory, to every
other process of the same user, whatever has been unset since.
"""

import os
import sys
from functools import cache

VARIABLE = "UPHELD_SIGNING_KEY"
_PR_SET_DUMPABLE = 4  # Linux


def given_key() -> str | None:
    if key := os.environ.get(VARIABLE):
        _hide_from_other_processes()
    return key


@cache
def _hide_from_other_processes() -> None:
    import ctypes

    libc = ctypes.CDLL(None)
    libc.getenv.restype = ctypes.c_void_p
    if original := libc.getenv(VARIABLE.encode()):
        os.unsetenv(VARIABLE)
        ctypes.memset(original, 0, len(ctypes.string_at(original)))
        os.putenv(VARIABLE, os.environ[VARIABLE])  # a host program keeps it, in a private copy
    if sys.platform == "linux":
        libc.prctl(_PR_SET_DUMPABLE, *[ctypes.c_ulong(0)] * 4)
