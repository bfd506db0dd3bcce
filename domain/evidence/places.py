"""Which file of the tree a failure is in. Runners give its path in several ways."""

from collections.abc import Collection
from posixpath import dirname, join, normpath


def file_of_failure(place: str, test: str, cwd: str, paths: Collection[str]) -> str | None:
    """`place` is a path and a line. The path is absolute, from `cwd`, or from a package."""
    file, _, line = place.removeprefix("file://").rpartition(":")
    if not line.isdecimal():
        return None
    if file.startswith("/"):  # the run may be another machine's, so its root is not known
        tails = (file[at + 1 :] for at, char in enumerate(file) if char == "/")
        return next((tail for tail in tails if tail in paths), None)
    found = [path for path in paths if f"/{path}".endswith(f"/{normpath(file)}")]
    # A Go test's name starts with its package, which ends as its folder does.
    if of_package := [path for path in found if f"/{dirname(path)}." in test]:
        return max(of_package, key=len)
    if (from_cwd := normpath(join(cwd, file))) in paths:
        return from_cwd
    return found[0] if len(found) == 1 else None
