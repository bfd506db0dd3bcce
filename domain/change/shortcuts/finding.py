"""Tell which shortcuts a change brought in, as against those that it found or moved."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from upheld.domain.canonical import escaped
from upheld.domain.change.shortcuts.assertions import loosened
from upheld.domain.change.shortcuts.errors import discarded_errors, empty_handlers, wrapped_code
from upheld.domain.change.shortcuts.mocks import mocked_subjects
from upheld.domain.change.shortcuts.source import Edit, Sighting, Source
from upheld.domain.change.shortcuts.special_cases import answered_literals, runner_checks
from upheld.domain.change.shortcuts.stubs import stubs
from upheld.domain.change.shortcuts.suppressions import suppressions
from upheld.domain.findings import Finding

# What these see in one version of a file is a shortcut only if the change leaves more of it.
_COUNTED: Sequence[Callable[[Source], Iterable[Sighting]]] = (
    suppressions,
    empty_handlers,
    stubs,
    runner_checks,
    mocked_subjects,
)


def shortcuts_in(
    code: Mapping[str, tuple[bytes, bytes]],
    suspects: Sequence[str],
    tests_of: Callable[[str], Iterable[bytes]],
) -> Iterator[Finding]:
    edits = {path: Edit(path, *versions) for path, versions in code.items()}
    found = [
        (edits[path], sighting)
        for path in suspects
        for sighting in (
            *loosened(edits[path]),
            *discarded_errors(edits[path]),
            *wrapped_code(edits[path]),
            *answered_literals(edits[path], tests_of),
        )
    ]
    for look in _COUNTED:
        found += _newcomers(look, [edits[path] for path in suspects], edits.values())
    findings = {
        Finding(
            kind=sighting.kind,
            file=escaped(edit.new.path),
            line=edit.new.line_at(sighting.span.start),
            reason=escaped(sighting.reason),
        ): None
        for edit, sighting in found
    }
    yield from sorted(findings, key=lambda finding: (finding.file, finding.line))


def _newcomers(
    look: Callable[[Source], Iterable[Sighting]], suspects: Sequence[Edit], edits: Iterable[Edit]
) -> Iterator[tuple[Edit, Sighting]]:
    """Sightings with the same reason are counted over all files, so one that moved is not new."""
    seen = [(edit, each) for edit in suspects for each in look(edit.new) if edit.adds(each.span)]
    if not seen:
        return
    growth: Counter[str] = Counter()
    for edit in edits:
        growth.update(each.reason for each in look(edit.new))
        growth.subtract(each.reason for each in look(edit.old))
    for edit, sighting in sorted(seen, key=lambda pair: not pair[0].is_surely_new(pair[1].span)):
        if growth[sighting.reason] > 0:
            growth[sighting.reason] -= 1
            yield edit, sighting
