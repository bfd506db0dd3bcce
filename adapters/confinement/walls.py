"""A confinement, in terms of real paths."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from upheld.adapters.git.location import locate
from upheld.domain.confinement import Confinement


class Walls(NamedTuple):
    """All else can be read, and cannot be written or connected to."""

    writable: tuple[str, ...] = ()
    read_only: tuple[str, ...] = ()  # though they may lie in a writable folder
    reserved: tuple[str, ...] = ()  # those of `read_only` that are folders, and must not be made
    hidden: tuple[str, ...] = ()
    reached: tuple[str, ...] = ()  # writable, and the sockets there can be connected to
    needed: tuple[str, ...] = ()  # to be read, though they may lie in a temporary folder
    ports: tuple[int, ...] = ()
    network: bool = False
    # Where the confiner can do it, the first of each pair is seen at the second, in this order.
    shown_at: tuple[tuple[str, str], ...] = ()
    caches: str | None = None  # a folder that is kept from one run to the next


def around_work_tree(confinement: Confinement, root: str, caches: str | None) -> Walls:
    folders = [path for path in confinement.read_only if path.endswith("/")]
    history = [locate(root).common_dir] if os.path.exists(f"{root}/.git") else []
    history += filter(os.path.exists, _real(root, (f"{p}/.git" for p in confinement.reach.paths)))
    kept = _real(root, [".git", *history, *confinement.read_only])
    return _beyond_the_project(confinement, root, caches)._replace(
        writable=(root,) if confinement.writes_project else (),
        read_only=kept if confinement.writes_project else (root, *kept),
        reserved=_real(root, folders) if confinement.writes_project else (),
    )


def around_copy(
    confinement: Confinement, root: str, writable: Iterable[str], caches: str | None
) -> Walls:
    """`root` is the work tree's, which is only ever read."""
    return _beyond_the_project(confinement, root, caches)._replace(writable=tuple(writable))


def is_within(path: str, folders: Iterable[str]) -> bool:
    return any(f"{path}/".startswith(f"{folder.rstrip('/')}/") for folder in folders)


def _beyond_the_project(confinement: Confinement, root: str, caches: str | None) -> Walls:
    reach = confinement.reach
    return Walls(
        hidden=tuple(filter(os.path.exists, _real(root, confinement.hidden))),
        reached=tuple(filter(os.path.exists, _real(root, reach.paths))),
        ports=reach.ports,
        network=reach.network,
        caches=caches,
    )


def _real(root: str, paths: Iterable[str]) -> tuple[str, ...]:
    places = (os.path.join(root, os.path.expanduser(path)) for path in paths)
    return tuple(dict.fromkeys(map(os.path.realpath, places)))
