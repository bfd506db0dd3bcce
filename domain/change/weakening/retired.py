"""Tests that go with the code that they tested. To remove those silences nothing."""

import re
from collections.abc import Iterable, Iterator

from attrs import evolve

from upheld.domain.canonical import escaped
from upheld.domain.change.model import Change
from upheld.domain.files import FileRole
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.wording import listed, titled

_DEFINITION = (
    r"(?m)(?:\b(?:def|class|function|fn|func|struct|enum)(?: \([^()\n]*\))?"
    r"|^(?:export |pub )?(?:const|let|var|type)) (\w+)"
)


def with_retired_tests(found: Iterable[Finding], change: Change) -> Iterator[Finding]:
    """The same findings, but that a removed test which used a removed definition is retired."""
    removed = {
        (escaped(test.path), escaped(test.title)): test
        for pair in change.tests
        if (test := pair.before) and not pair.after
    }
    gone = _removed_definitions(change) if removed else set()
    for each in found:
        test = removed.get((each.file or "", each.test or ""))
        if test and (subjects := sorted(gone.intersection(test.body))):
            name = titled(each.test or "")
            reason = f"Removed with the code under test ({listed(subjects, 3)}): {name}."
            kind = FindingKind.TEST_RETIRED
            yield evolve(each, kind=kind, reason=reason, names=tuple(subjects))
        else:
            yield each


def _removed_definitions(change: Change) -> set[str]:
    texts = [file.texts for file in change.files.values() if file.role is FileRole.SOURCE]
    defined = {name for before, _ in texts for name in re.findall(_DEFINITION, before)}
    return defined - {word for _, after in texts for word in re.findall(r"\w+", after)}
