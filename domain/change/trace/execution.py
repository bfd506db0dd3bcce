"""What the traces of a change come to."""

from collections.abc import Iterator, Mapping

from attrs import frozen

from upheld.domain.canonical import escaped
from upheld.domain.change.trace.changed import ChangedCode, around
from upheld.domain.change.trace.model import FileTrace, Trace, TracedTest
from upheld.domain.change.trace.statements import Function
from upheld.domain.wording import counted


@frozen
class ChangedStatement:
    file: str
    line: int
    last_line: int
    ran: bool


@frozen
class Execution:
    statements: tuple[ChangedStatement, ...] = ()
    is_of_likely_tests: bool = False  # the others were not traced

    @property
    def in_words(self) -> str:
        """What follows "tests". Empty if no statement changed."""
        total, ran = len(self.statements), sum(each.ran for each in self.statements)
        if total == ran:
            return {0: "", 1: "ran the changed statement"}.get(
                total, f"ran all {total} changed statements"
            )
        return f"ran {ran} of {counted(total, 'changed statement')}"


def execution_of(code: Mapping[str, ChangedCode], trace: Trace, *, is_partial: bool) -> Execution:
    statements = tuple(
        ChangedStatement(
            escaped(path), each.spot.line, each.last_line, each.spot in trace[path].ran
        )
        for path in code
        if path in trace
        for each in code[path].statements
    )
    return Execution(statements, is_partial and not all(each.ran for each in statements))


def unentered(code: ChangedCode, file: FileTrace) -> list[Function]:
    """The changed functions that never ran, or the outermost such function around each."""

    def outermost(changed: Function) -> Iterator[Function]:
        return (each for each in around(changed) if code.bodies[each].isdisjoint(file.ran))

    found = (next(outermost(each), None) for each in code.functions)
    return sorted(dict.fromkeys(filter(None, found)), key=lambda each: each.line)


def tests_reaching(code: ChangedCode | None, file: FileTrace) -> frozenset[TracedTest] | None:
    """None if it runs outside any test, so that each may depend on it."""
    if not file.is_reached:
        return frozenset()
    if code is None or code.alters_loading:
        return None  # what was opened or loaded once may be kept for later tests
    hits = [
        file.ran[spot] for each in code.functions for spot in code.bodies[each] if spot in file.ran
    ]
    return frozenset().union(*hits) if all(hits) else None
