"""Uncommitted work that a session found in a file, and threw away.

To edit such a file is no loss, whatever the edit. To remove it is, and so is to put it back as git
has it. Work that a later step brings back, as from a stash, is not lost.
"""

from collections.abc import Sequence

from attrs import frozen

from upheld.domain.canonical import digest, escaped
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.gate.course import Version
from upheld.domain.wording import listed


@frozen
class Loss:
    path: str
    tree: str  # has the file with that work
    is_kept: bool  # its content can still be read


def discarding_step(
    committed: bytes | None, found: bytes, versions: Sequence[tuple[Version, bytes | None]]
) -> int | None:
    """Which of the versions, each with its content, took the work away for good."""
    old, then = _lines(committed), _lines(found)
    added, removed = then - old, old - then
    step = None
    for number, (version, content) in enumerate(versions):
        now = _lines(content)
        is_bare = content in (None, committed)
        # One command may put a file back and then edit it, or only switch branches and edit it.
        is_put_back = version.by_git and (now <= old | then or added.isdisjoint(now))
        if not is_bare and added <= now and removed.isdisjoint(now):
            step = None
        elif step is None and (is_bare or is_put_back):
            step = number
    return step


def name_of(losses: Sequence[Loss]) -> str:
    """By which `recover` finds them."""
    return digest([[escaped(loss.path), loss.tree] for loss in losses])[-8:]


def told(losses: Sequence[Loss]) -> Finding:
    paths = list(dict.fromkeys(loss.path for loss in losses))
    sentences = [f"The agent discarded uncommitted work that it had not made, in {listed(paths)}."]
    if any(loss.is_kept for loss in losses):
        sentences.append(f"`upheld recover {name_of(losses)}` brings it back, overwriting nothing.")
    if unkept := [loss.path for loss in losses if not loss.is_kept]:
        sentences.append(f"Upheld has no copy of {listed(unkept)}.")
    return Finding(
        kind=FindingKind.WORK_DISCARDED,
        subject=name_of(losses),
        file=escaped(paths[0]),
        reason=" ".join(sentences),
        names=tuple(map(escaped, paths)),
    )


def _lines(content: bytes | None) -> set[bytes]:
    return set((content or b"").splitlines())
