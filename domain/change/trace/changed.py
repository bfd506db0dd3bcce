"""The statements and functions that a change wrote. Layout, comments and moves change none."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from attrs import frozen

from upheld.domain.change.model import FileChange
from upheld.domain.change.trace.model import Spot
from upheld.domain.change.trace.outline import statements_of
from upheld.domain.change.trace.statements import Function, Statement

_Name = tuple[str, ...]  # of a function and those around it; empty outside any


@frozen
class ChangedCode:
    statements: Sequence[Statement]
    functions: Sequence[Function]  # also one that only lost a statement
    bodies: Mapping[Function, frozenset[Spot]]  # of each function, with those within it
    is_only_new_functions: bool
    alters_loading: bool  # what runs at import may now matter to any test


def changed_code(file: FileChange) -> ChangedCode:
    """Of a file that cannot be parsed, it is known only that loading it may have changed."""
    before, after = file.contents
    now = (statements_of(file.path, after) if file.code[1] else None) or ()
    old, new = _by_function(statements_of(file.path, before) or ()), _by_function(now)
    statements: list[Statement] = []
    functions: list[Function] = []
    for name, body in new.items():
        was, function = old.get(name, []), body[0].function
        written = [*_written(was, body)]
        statements += written
        if function and (written or _shape(was) != _shape(body)):
            functions += dict.fromkeys(each.function or function for each in written or body[:1])
    is_only_added_to = not any(_written(new.get((), []), old.get((), [])))
    return ChangedCode(
        sorted(statements, key=lambda each: each.spot),
        functions,
        _bodies(now),
        is_only_new_functions=all(
            _words(old.get(name, [])) == _words(new.get(name, [])) for name in ((), *old)
        ),
        alters_loading=not (functions and is_only_added_to),
    )


def around(function: Function | None) -> list[Function]:
    """It and the functions around it, outermost first."""
    return [*around(function.outer), function] if function else []


def _by_function(statements: Sequence[Statement]) -> dict[_Name, list[Statement]]:
    groups = defaultdict(list)
    for each in statements:
        groups[tuple(function.name for function in around(each.function))].append(each)
    return dict(groups)


def _written(old: Sequence[Statement], new: Sequence[Statement]) -> Iterator[Statement]:
    before, after = _words(old), _words(new)
    if before != after:
        for tag, _, _, start, end in SequenceMatcher(None, before, after).get_opcodes():
            yield from new[start:end] if tag != "equal" else ()


def _words(body: Sequence[Statement]) -> list[Hashable]:
    return [each.words for each in body]


def _shape(body: Sequence[Statement]) -> list[object]:
    return [each.function and each.function.signature for each in body]


def _bodies(statements: Sequence[Statement]) -> dict[Function, frozenset[Spot]]:
    spots = defaultdict(set)
    for each in statements:
        for function in around(each.function):
            spots[function].add(each.spot)
    return {function: frozenset(each) for function, each in spots.items()}
