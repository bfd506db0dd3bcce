"""Seatbelt, on macOS. As with Landlock, a test's own loopback server is refused too."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from upheld.adapters.confinement.walls import Walls, is_within

PROGRAM = "/usr/bin/sandbox-exec"


class Seatbelt:
    name = "Seatbelt"
    has_layer = False

    @contextmanager
    def around(
        self, argv: Sequence[str], environment: Mapping[str, str], walls: Walls
    ) -> Iterator[list[str]]:
        """Paths go in as parameters, so that none is read as part of the profile."""
        paths: dict[str, str] = {}

        def under(path: str) -> str:
            name = paths.setdefault(path, f"P{len(paths)}")
            return f'(subpath (param "{name}"))'

        replaced = [place for _, place in walls.shown_at]
        inner = [path for path in walls.reached if is_within(path, replaced)]
        rules = [  # the last that matches decides
            "(version 1) (allow default) (deny file-write* network-outbound signal)",
            "(deny appleevent-send lsopen job-creation) (allow signal (target same-sandbox))",
            '(allow file-write-data (regex #"^/dev/(null|zero|ptmx|ttys[0-9]+|fd/[0-9]+)$"))',
            *(f"(allow file-write* {under(path)})" for path in walls.reached),
            *(f"(deny file-write* {under(path)})" for path in replaced),
            *(f"(allow file-write* {under(path)})" for path in (*inner, *walls.writable)),
            *(f"(deny file-write* {under(path)})" for path in walls.read_only),
            *(f"(deny file-read* file-write* {under(path)})" for path in walls.hidden),
            *(
                f"(allow network-outbound (remote unix-socket {under(path)}))"
                for path in (*walls.reached, environment["TMPDIR"])
            ),
            *(f'(allow network-outbound (remote tcp "localhost:{port}"))' for port in walls.ports),
        ]
        if walls.network:
            resolver = '(remote unix-socket (path-literal "/private/var/run/mDNSResponder"))'
            rules.append(f'(allow network-outbound (remote ip "*:*") {resolver})')
        parameters = [f"-D{name}={path}" for path, name in paths.items()]
        yield [PROGRAM, "-p", "\n".join(rules), *parameters, "--", *argv]
