"""Changed files that no rule reads, however much time there is. Each is named."""

from collections.abc import Callable, Collection, Iterator

from attrs import evolve

from upheld.domain.canonical import escaped
from upheld.domain.change.languages import has_parser
from upheld.domain.change.model import Change, FileChange
from upheld.domain.change.shortcuts import may_hold_shortcut
from upheld.domain.files import is_golden, is_only_prose, is_test_file
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import listed


def is_test_without_reader(path: str) -> bool:
    return is_test_file(path) and not has_parser(path)


def passed_over(change: Change, paths: Collection[str]) -> Iterator[Finding]:
    """`paths` are all that changed, also the files that `change` lacks."""
    files = [each for each in change.files.values() if each.before != each.after]
    generated = [
        each
        for each in files
        if each.after and may_hold_shortcut(each.path)
        if not (each.is_handwritten or is_golden(each.path))
    ]
    foreign = [each for each in files if each.before and is_test_without_reader(each.path)]
    # A file that was generated before, or that has only grown, is worth a note and no more.
    edited = {each.path for each in generated if each.before}
    if edited and all(path in edited or is_only_prose(path) for path in paths):
        yield from _named(generated, "Generated, yet edited without its source", bool)
    else:
        yield from _named(generated, "Taken for generated, so not searched", lambda f: not f.before)
    yield from _named(foreign, "Upheld cannot read this language's tests", _has_lost_lines)


def _has_lost_lines(file: FileChange) -> bool:
    before, after = ({*map(str.strip, text.splitlines())} for text in file.texts)
    return bool(before - after - {""})


def _named(
    files: list[FileChange], why: str, needs_a_look: Callable[[FileChange], bool]
) -> Iterator[Finding]:
    if names := tuple(escaped(each.path) for each in files):
        reason = f"{why}: {listed(names, 3)}."
        found = Finding(kind=FindingKind.NOT_SEARCHED, reason=reason, names=names)
        yield found if any(map(needs_a_look, files)) else evolve(found, verdict=Verdict.PASS)
