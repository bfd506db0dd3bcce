"""A test that replaces the very function that it then calls and checks."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from upheld.domain.change.shortcuts.source import Sighting, Source, Statement
from upheld.domain.findings import FindingKind

_BY_OWNER = r"\((?:\w+\.)*(?P<owner>\w+), [\"'](?P<name>\w+)[\"']"
_MOCKS = {
    "py": (
        r"(?:patch|setattr)\([\"'](?:\w+\.)*(?P<owner>\w+)\.(?P<name>\w+)[\"']",
        rf"(?:patch\.object|monkeypatch\.setattr){_BY_OWNER}",
        r"^(?P<owner>\w+)\.(?P<name>\w+) = (?:lambda|(?:\w+\.)?(?:Magic)?Mock\()",
    ),
    "js": (
        rf"spyOn{_BY_OWNER}\)\.mock(?:Return|Resolved|Impl)",
        rf"(?:\.stub|mock\.method){_BY_OWNER}(?:\)\.(?:returns|resolves)|, )",
        r"^(?P<owner>\w+)\.(?P<name>\w+) = (?:jest|vi)\.fn\(",
    ),
    "go": (r"^(?P<owner>)(?P<name>\w+) = func\(", r"ApplyFunc\w*\((?P<owner>)(?P<name>\w+),"),
    "rs": (r"^let (?P<owner>)(?P<name>\w+) = \|",),
}
# Every mock has one of these, and to cut a file into statements is slow.
_CLUES = r"[Mm]ock|patch|setattr|lambda|spyOn|stub|\bfn\b|[Ff]unc|\|"
_MODULE_MOCK = r"^(?:jest|vi)\.mock\([\"'](?:\./|\.\./(?:src/|lib/)?){}(?:\.\w+)?[\"']"
_KEEPS_THE_REAL = r"wraps=|(?:require|import)(?:Actual|Original)|spy: true"
_CHECKS = r"^(?:assert |(?:self\.)?assert[\w.!]*\(|expect\()(?:await )?"
_REACH = 30  # statements, from a mock to the call


def mocked_subjects(source: Source) -> Iterator[Sighting]:
    if source.tests_start == len(source.text) or not re.search(_CLUES, source.text):
        return
    statements = source.test_statements
    module = re.sub(r"^test_|(?:[._](?:test|spec))?\.\w+$", "", posixpath.basename(source.path))
    for index, statement in enumerate(statements):
        later = statements[index + 1 : index + _REACH]
        mocks_the_module = re.search(_MODULE_MOCK.format(re.escape(module)), statement.text)
        if mocks_the_module and not re.search(_KEEPS_THE_REAL, source.text):
            yield _sighting(statement, module)
        for pattern in _MOCKS[source.language]:
            mock = re.search(pattern, statement.text)
            if not mock or re.search(_KEEPS_THE_REAL, statement.text):
                continue
            if _is_the_subject(mock["owner"], mock["name"], module, _body(statement, later)):
                yield _sighting(statement, mock["name"])


def _body(mock: Statement, later: Sequence[Statement]) -> list[Statement]:
    """What runs under a mock. A decorator stands before the heading of its test."""
    rest = [each for each in later if not each.text.startswith("@")]
    test = rest[0].test if rest and mock.text.startswith("@") else mock.test
    return [each for each in rest if each.test == test]


def _is_the_subject(owner: str, name: str, module: str, body: Sequence[Statement]) -> bool:
    call = rf"(?:{owner}\.)?{name}\(" if owner else rf"{name}\("
    if not any(re.search(rf"(?<![\w.])(?<!def )(?<!fn ){call}", each.text) for each in body):
        return False
    title = re.sub(r"^test|[\W_]", "", body[0].test.lower())
    plain_name = name.lower().replace("_", "")
    if not owner:  # most local functions are a test's own helpers
        return title == plain_name
    is_checked = any(re.search(_CHECKS + call, each.text) for each in body)
    return owner.lower() == module.lower() or (is_checked and plain_name in title)


def _sighting(statement: Statement, name: str) -> Sighting:
    reason = f"A test replaces `{name[:80]}`, which is what it tests, with a mock."
    return Sighting(FindingKind.SUBJECT_MOCKED, statement.span, reason)
