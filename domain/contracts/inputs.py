"""Which files a check depends on, and what it means when a run changes them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from hashlib import sha256
from posixpath import dirname, join, normpath

from upheld.domain.canonical import digest
from upheld.domain.contracts.model import Check
from upheld.domain.patterns import matcher
from upheld.domain.tool_artifacts import is_report
from upheld.domain.trees import Entry
from upheld.domain.wording import listed

_LINK, _SUBMODULE = "120000", "160000"
NO_INPUTS = sha256().hexdigest()


def inputs_among(
    check: Check, entries: Sequence[Entry], link_text: Callable[[str], str]
) -> list[Entry]:
    """What the patterns select, and what the links among those lead to.

    Every submodule is an input, since a pattern cannot see what changed inside it.
    """
    matches = matcher(check.inputs)
    inputs: set[Entry] = set()
    found = {entry for entry in entries if entry.mode == _SUBMODULE or matches(entry.path)}
    while found:
        inputs |= found
        links = [entry.path for entry in found if entry.mode == _LINK]
        targets = tuple(
            normpath(join("/", dirname(p), link_text(p))).rstrip("/") + "/" for p in links
        )
        found = (
            {e for e in entries if f"/{e.path}/".startswith(targets)} - inputs if links else set()
        )
    return sorted(inputs)


def depends_on_any(check: Check, paths: Collection[str]) -> bool:
    return bool(paths) and any(
        not each.inputs or any(map(matcher(each.inputs), paths)) for each in (check, *check.needs)
    )


def inputs_digest(inputs: Iterable[Entry]) -> str:
    listing = "".join(f"{entry.mode} {entry.id} {entry.path}\0" for entry in inputs)
    return sha256(listing.encode(errors="surrogateescape")).hexdigest()


def subject_of(check: Check, inputs: str, built: Sequence[str] = ()) -> str:
    """What evidence is about: this command, on these inputs. Runs that share it are comparable.

    `built` has, for each check that it needs, the subject of the run that built its output.
    """
    return digest([check.invocation, inputs, *built])


def run_lock(check: Check, tree: str) -> str:
    """The name that callers who want the same run agree on."""
    return f"run/{check.invocation}/{tree}"


def undeclared(check: Check, changed: Sequence[str]) -> list[str]:
    """The changed paths that the check's `writes` do not allow."""
    allowed = matcher(check.writes)
    return [path for path in changed if not allowed(path) and not is_own_report(check, path)]


def is_own_report(check: Check, path: str) -> bool:
    return check.junit_path is not None and is_report([check.junit_path], path)


def idle_inputs(check: Check, paths: Sequence[str]) -> Iterator[str]:
    """A note on the patterns that select nothing, as a misspelt one does."""
    idle = [p for p in check.inputs if not p.startswith("!") and not any(map(matcher((p,)), paths))]
    if idle:
        where = "" if check.cwd == "." else " Patterns start at the root, not at `cwd`."
        yield f"Among its `inputs`, no file matches {listed(idle)}.{where}"
