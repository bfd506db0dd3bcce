"""Restricts this process with Landlock, then becomes the command: `GRANTS.json PROGRAM ARG...`.

It runs on the standard library alone. The libraries for Landlock do not yet know the right to
connect to a named socket, without which a test could reach a database.
"""

import ctypes
import json
import os
import signal
import struct
import sys

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _PATH_RULE, _PORT_RULE, _NO_NEW_PRIVILEGES = 1, 1, 2, 38
_LEAST_VERSION, _VERSION_WITH_UDP = 9, 10

_WRITE_FILE, _READ_FILE, _TRUNCATE, _CONNECT_TO_SOCKET = 1 << 1, 1 << 2, 1 << 14, 1 << 16
_CHANGE_FOLDER = sum(1 << bit for bit in range(4, 14))  # remove, make and move
_MAKE_DEVICE = 1 << 6 | 1 << 11
_WRITE = _WRITE_FILE | _TRUNCATE | _CHANGE_FOLDER & ~_MAKE_DEVICE
_CONNECT_TCP, _SEND_UDP = 1 << 1, 1 << 3
_OWN_SOCKETS_AND_PROCESSES = 1 << 0 | 1 << 1

_libc = ctypes.CDLL(None, use_errno=True)


def _call(number: int, *arguments: int | bytes | None) -> int:
    words = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    if (result := _libc.syscall(ctypes.c_long(number), *words)) < 0:
        sys.exit(f"Landlock: {os.strerror(ctypes.get_errno())}")
    return int(result)


def _grant(ruleset: int, path: str, rights: int) -> None:
    try:
        descriptor = os.open(path, os.O_PATH)
    except OSError:  # it has gone, or was never ours to use
        return
    if not os.path.isdir(path):
        rights &= ~_CHANGE_FOLDER
    _call(_ADD_RULE, ruleset, _PATH_RULE, struct.pack("=Qi", rights, descriptor), 0)
    os.close(descriptor)


def main(grants_file: str, *argv: str) -> None:
    with open(grants_file, encoding="ascii") as file:
        grants = json.load(file)
    version = _call(_CREATE_RULESET, None, 0, _ASK_VERSION)
    if version < _LEAST_VERSION:
        sys.exit("Landlock: this kernel's cannot refuse a connection to a socket")
    on_files = _READ_FILE | _WRITE | _MAKE_DEVICE | _CONNECT_TO_SOCKET
    on_ports = _CONNECT_TCP | (_SEND_UDP if version >= _VERSION_WITH_UDP else 0)
    handled = struct.pack(
        "=QQQ", on_files, 0 if grants["ports"] is None else on_ports, _OWN_SOCKETS_AND_PROCESSES
    )
    ruleset = _call(_CREATE_RULESET, handled, len(handled), 0)
    rights = {"read": _READ_FILE, "write": _WRITE, "reach": _WRITE | _CONNECT_TO_SOCKET}
    for kind, granted in rights.items():
        for path in grants[kind]:
            _grant(ruleset, path, granted)
    for port in grants["ports"] or ():
        _call(_ADD_RULE, ruleset, _PORT_RULE, struct.pack("=QQ", _CONNECT_TCP, port), 0)
    _libc.prctl(_NO_NEW_PRIVILEGES, *map(ctypes.c_long, (1, 0, 0, 0)))
    _call(_RESTRICT_SELF, ruleset, 0)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(argv[0], argv)


if __name__ == "__main__":
    main(*sys.argv[1:])
