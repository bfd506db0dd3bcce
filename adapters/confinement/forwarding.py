"""Leading allowed ports from a command's own network to this machine's loopback.

A launcher on the inside listens on each port, and hands the listening sockets out to Upheld, which
answers on them. So nothing of ours goes on running beside the command.
"""

import os
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Event, Thread

_LAUNCHER = """
import os, signal, socket, sys
door, ports, *argv = sys.argv[1:]
listeners = []
for port in map(int, ports.split(",")):
    for host, family in (("127.0.0.1", socket.AF_INET), ("::1", socket.AF_INET6)):
        try:
            listeners.append(socket.create_server((host, port), family=family))
        except OSError:  # there is no IPv6, or the port is below 1024
            pass
with socket.socket(socket.AF_UNIX) as outside:
    outside.connect(door)
    socket.send_fds(outside, [b"."], [each.fileno() for each in listeners])
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
os.execv(argv[0], argv)
"""
_POLL_SECONDS = 0.1


@contextmanager
def forwarded(ports: Sequence[int], argv: Sequence[str], folder: str) -> Iterator[list[str]]:
    """What to run on the inside. Both sides can use the `folder`."""
    ports, path, is_over = sorted(set(ports)), os.path.join(folder, "ports"), Event()
    with socket.create_server(path, family=socket.AF_UNIX) as door:
        Thread(target=_take_listeners, args=(door, ports, is_over), daemon=True).start()
        try:
            yield [sys.executable, "-IS", "-c", _LAUNCHER, path, ",".join(map(str, ports)), *argv]
        finally:
            is_over.set()


def _take_listeners(door: socket.socket, ports: Sequence[int], is_over: Event) -> None:
    launcher = next(_callers(door, is_over), None)
    if launcher is None:
        return
    with launcher:
        _, descriptors, _, _ = socket.recv_fds(launcher, 1, 2 * len(ports))
    for descriptor in descriptors:
        Thread(target=_serve, args=(descriptor, is_over), daemon=True).start()


def _serve(descriptor: int, is_over: Event) -> None:
    with socket.socket(fileno=descriptor) as listener:
        port = listener.getsockname()[1]
        for caller in _callers(listener, is_over):
            Thread(target=_relay, args=(caller, port), daemon=True).start()


def _callers(listener: socket.socket, is_over: Event) -> Iterator[socket.socket]:
    with suppress(OSError):
        listener.settimeout(_POLL_SECONDS)
        while not is_over.is_set():
            with suppress(TimeoutError):
                yield listener.accept()[0]


def _relay(caller: socket.socket, port: int) -> None:
    with caller, suppress(OSError), socket.create_connection(("localhost", port)) as server:
        answers = Thread(target=_copy, args=(server, caller), daemon=True)
        answers.start()
        _copy(caller, server)
        answers.join()


def _copy(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while chunk := source.recv(1 << 16):
            sink.sendall(chunk)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)
