"""`recover`: bringing back uncommitted work that an agent discarded, from the kept trees."""

from collections.abc import Sequence
from itertools import chain, count
from posixpath import basename, dirname
from typing import Any

from attrs import astuple, frozen

from upheld.domain.errors import InputError
from upheld.domain.gate.discarded import Loss, name_of
from upheld.domain.private_state import DISCARDED
from upheld.engine.context import Context
from upheld.engine.private_state import PrivateValue

_EXECUTABLE = "100755"


@frozen
class RecoveredFile:
    file: str
    recovered_as: str | None  # None if its content is no longer kept


@frozen
class Recovery:
    files: tuple[RecoveredFile, ...]

    def __bool__(self) -> bool:
        return all(each.recovered_as for each in self.files)


def keep_losses(context: Context, losses: Sequence[Loss]) -> None:
    _kept(context, name_of(losses)).put([astuple(loss) for loss in losses])


def recover(context: Context, name: str) -> Recovery:
    stored = _kept(context, name).get() if name.isalnum() else None
    if stored is None:
        raise InputError(
            f"No discarded work is called {name!a} in this work tree. See `upheld status`."
        )
    losses = [Loss(*each) for each in stored]
    contents = context.workspace.read_many([(loss.tree, loss.path) for loss in losses])
    trees = {tree for tree, _ in contents}
    modes = {(t, entry.path): entry.mode for t in trees for entry in context.workspace.entries(t)}
    places = []
    for loss in losses:
        content, place = contents.get((loss.tree, loss.path)), None
        if content is not None:
            is_executable = modes[loss.tree, loss.path] == _EXECUTABLE
            place = _put_down(context, loss.path, content, is_executable=is_executable)
        places.append(RecoveredFile(loss.path, place))
    return Recovery(tuple(places))


def _put_down(context: Context, path: str, content: bytes, *, is_executable: bool) -> str:
    """In its own place if that is free, and else beside it."""
    files = context.files
    # A link or a file may now stand where its folder was.
    is_reachable = files.is_plain_place(f"{path}.recovered")
    stem = path if is_reachable else path.replace("/", "-")
    beside = (f"{stem}.recovered" + (f"-{number}" if number > 1 else "") for number in count(1))
    for place in chain([path] if is_reachable else [], beside):
        if basename(place) not in files.names(dirname(place) or ".") and not files.stamp(place):
            files.write(place, content)
            files.set_executable(place, is_executable)
            break
        if _holds(context, place, content):
            break
    return place


def _holds(context: Context, path: str, content: bytes) -> bool:
    try:
        return context.files.read(path, len(content)) == content
    except InputError:  # it is larger, or no plain file
        return False


def _kept(context: Context, name: str) -> PrivateValue[Any]:
    return context.private(DISCARDED, context.workspace.checkout().worktree, name)
