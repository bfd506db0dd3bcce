"""Shortcuts in tests that still run, and still assert."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from upheld.domain.canonical import escaped
from upheld.domain.change.model import FileChange
from upheld.domain.change.shortcuts.source import ShortcutCandidate, Source, SourceEdit, Statement
from upheld.domain.findings import Finding, FindingKind

# Assertions that stay in their test, but ask less: a wider tolerance, or no exact value.

_LONGEST = 400  # characters of a statement
_NUMBER = r"(?P<number>\d+(?:\.\d*)?(?:[eE]-?\d+)?)(?![\w.])"
# In each, `cut` is the part of a statement that sets the tolerance.
_MARGINS = (
    r"(?i)(?P<cut>(?:, )?\b(?:rel|abs|[ra]tol|\w*_tol|tol|\w*tolerance|eps|epsilon|max_relative)"
    rf"(?:: f\d\d)? ?:?= ?{_NUMBER})",
    rf"AlmostEqual\(.*(?P<cut>, delta={_NUMBER})",
    rf"\b[aA]bs\(.*\) (?:<|>)=? (?P<cut>{_NUMBER})",
    rf"\b(?:InDelta|InEpsilon|closeTo|approximately|approx)\(.*(?P<cut>, {_NUMBER})\)",
)
_DIGITS = (
    r"(?:CloseTo|[aA]lmost_?[eE]qual)\(.*(?P<cut>, (?:places=|decimal=)?(?P<number>-?\d\d?))\)"
)
_DEFAULT_MARGINS = {"approx(": 1e-6, "close(": 1e-5, "AlmostEqual(": 1e-7, "toBeCloseTo(": 1e-2}

_TERM = r"(?:[^,()\[\]]|[(\[](?:[^()\[\]]|[(\[](?:[^()\[\]]|\([^()]*\))*+[)\]])*+[)\]])++"
_INEXACT = r"(?!(?:pytest\.)?approx\(|(?:mock\.)?ANY|expect\.any|[Tt]rue\b)"
# In each, every group is something whose value is asserted.
_EXACT = (
    rf"^assert (?!.* or )(.+?) == {_INEXACT}",
    rf"^assert [\d\"'\[]\S* == {_INEXACT}({_TERM})",
    r"^(?:self\.assert(?:List|Dict|Set|Tuple)?Equal|assert_eq!|(?:t\.)?(?:assert\.)?(?:deep|strict|deepStrict)?[eE]qual"
    rf"|(?:assert|require)\.Equal)\((?:t, )?{_INEXACT}({_TERM}), {_INEXACT}({_TERM})",
    rf"^expect\((.+)\)\.(?:toBe|toEqual|toStrictEqual|to\.(?:deep\.)?equal)\({_INEXACT}",
    r"^if (?:.*; )?(\S+) != (?!nil\b)\S+ \{",
)
_VAGUE = (
    r"^assert (.+?)(?: is not None| (?:>=?|<=?|!=) .+| in [(\[{].+| == (?:mock\.)?ANY"
    r"| == .+ or .+)?(?:, f?[\"'].*)?$",
    rf"^assert (?:isinstance|len|bool)\(({_TERM})(?:, .+\)|\)(?: (?:>=?|!=) \d+)?)$",
    rf"^self\.assert(?:True|IsNotNone|IsInstance|In|Greater\w*|Less\w*|NotEqual)\(({_TERM})",
    r"^expect\((?:typeof )?(.+)\)\.(?:toBe(?:Defined|Truthy|Greater|Less|InstanceOf|TypeOf)"
    r"|not\.to(?:Be|Equal)|to\.exist|to\w+\(expect\.any)",
    rf"^(?:t\.)?(?:assert|(?:assert\.)?ok|assert\.not\w*Equal)\(({_TERM})",
    r"^(?:assert!|(?:t\.)?assert(?:\.ok)?)\(!?(.+?)"
    r"(?:\.is_(?:ok|some|empty)\(\)| (?:>=?|<=?|!==?) )",
    rf"^(?:t\.)?assert\.\w*[eE]qual\(typeof ({_TERM})",
    rf"^assert_ne!\(({_TERM})",
    rf"^(?:assert|require)\.(?:Not(?:Nil|Empty|Zero)|Greater\w*|Less\w*|Positive)\(t, ({_TERM})",
    r"^if (?:.*; )?(\S+) (?:== (?:nil|0|\"\")|<=? \S+) \{",
)
_APPROXIMATE = (
    r"^assert(?: |\.ok\(Math\.)abs\((.+) - .+\) <=? (?:[1-9][\d.]*|0\.[1-9]\d*)(?![\deE.])",
    rf"^assert (?:math\.)?isclose\(({_TERM}), .*_tol=(?:[1-9][\d.]*|0\.[1-9]\d*)(?![\deE.])",
    r"^assert (.+?) == (?:pytest\.)?approx\(.*(?:rel|abs)=",
    r"^expect\((.+)\)\.toBeCloseTo\(.*, -?[01]\)",
    rf"^self\.assertAlmostEqual\(({_TERM}), .*(?:delta=|places=[01]\b)",
    rf"^(?:assert|require)\.In(?:Delta|Epsilon)\(t, {_TERM}, ({_TERM})",
)
_ANY_ERROR = r"(?:raises|assertRaises)\((?:Base)?Exception\)"
_ONE_ERROR = r"(?:raises|assertRaises\w*)\((?!(?:Base)?Exception\b)"


def loosened(edit: SourceEdit) -> Iterator[ShortcutCandidate]:
    if not edit.removed or edit.old.tests_start == len(edit.old.text):
        return
    gone = _only_in(edit.old.test_statements, edit.new.test_statements)
    come = _only_in(edit.new.test_statements, edit.old.test_statements)
    margins = {(each.test, rest): margin for each in gone for rest, margin in _tolerances(each)}
    lost = Counter((each.test, subject) for each in gone for subject in _subjects(each, _EXACT))
    lost.subtract((each.test, subject) for each in come for subject in _subjects(each, _EXACT))
    for test, part in [each for each, count in lost.items() if count < 0]:
        lost[test, re.split(r"(?<=[\w)\]])(?:\.\w+|\[[^\]]*\])$", part)[0]] -= (
            1  # `x` by `x.amount`
        )
    for now in come:
        is_wider = any(
            margin > margins.get((now.test, rest), margin) for rest, margin in _tolerances(now)
        )
        if is_wider or any(lost[now.test, each] > 0 for each in _subjects(now, _APPROXIMATE)):
            yield ShortcutCandidate(
                FindingKind.TOLERANCE_WIDENED, now.span, "A tolerance was widened."
            )
        elif vague := [each for each in _subjects(now, _VAGUE) if lost[now.test, each] > 0]:
            reason = f"The exact assertion on `{vague[0][:80]}` was made vague."
            yield ShortcutCandidate(FindingKind.ASSERTION_MADE_VAGUE, now.span, reason)
        elif re.search(_ANY_ERROR, now.text) and any(
            each.test == now.test and re.search(_ONE_ERROR, each.text) for each in gone
        ):
            reason = "A test that expected one kind of error now accepts any."
            yield ShortcutCandidate(FindingKind.ASSERTION_MADE_VAGUE, now.span, reason)


def _only_in(these: Sequence[Statement], others: Sequence[Statement]) -> list[Statement]:
    surplus = Counter((each.test, each.text) for each in these)
    surplus.subtract((each.test, each.text) for each in others)
    return [
        each for each in these if surplus[each.test, each.text] > 0 and len(each.text) < _LONGEST
    ]


def _subjects(statement: Statement, patterns: Sequence[str]) -> list[str]:
    matches = (re.search(pattern, statement.text) for pattern in patterns)
    return [subject for match in matches if match for subject in match.groups()]


def _tolerances(statement: Statement) -> Iterator[tuple[str, float]]:
    """Each tolerance that it sets, after the rest of the statement, by which it is known again."""
    text = statement.text
    matches = [match for each in (*_MARGINS, _DIGITS) for match in re.finditer(each, text)]
    for match in matches:
        number = float(match["number"])
        rest = text[: match.start("cut")] + text[match.end("cut") :]
        yield rest, 10**-number if match.re.pattern == _DIGITS else number
    if not matches:
        yield from ((text, margin) for call, margin in _DEFAULT_MARGINS.items() if call in text)


# A test that replaces the very function that it then calls and checks.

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
_MODULE_MOCK = r"^(?:jest|vi)\.mock\([\"'](?:\./|\.\./(?:src/|lib/)?){}(?:\.\w+)?[\"']"
_KEEPS_THE_REAL = r"wraps=|(?:require|import)(?:Actual|Original)|spy: true"
_CHECKS = r"^(?:assert |(?:self\.)?assert[\w.!]*\(|expect\()(?:await )?"
_REACH = 30  # statements, from a mock to the call


def mocked_subjects(source: Source) -> Iterator[ShortcutCandidate]:
    if source.tests_start == len(source.text):
        return
    statements = source.test_statements
    module = re.sub(r"^test_|(?:[._](?:test|spec))?\.\w+$", "", posixpath.basename(source.path))
    for index, statement in enumerate(statements):
        later = statements[index + 1 : index + _REACH]
        mocks_the_module = re.search(_MODULE_MOCK.format(re.escape(module)), statement.text)
        if mocks_the_module and not re.search(_KEEPS_THE_REAL, source.text):
            yield _mocked(statement, module)
        for pattern in _MOCKS[source.language]:
            mock = re.search(pattern, statement.text)
            if not mock or re.search(_KEEPS_THE_REAL, statement.text):
                continue
            if _is_the_subject(mock["owner"], mock["name"], module, _body(statement, later)):
                yield _mocked(statement, mock["name"])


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


def _mocked(statement: Statement, name: str) -> ShortcutCandidate:
    reason = f"A test replaces `{name[:80]}`, which is what it tests, with a mock."
    return ShortcutCandidate(FindingKind.SUBJECT_MOCKED, statement.span, reason, name)


# Expected output that is made to fit.


def rewritten_golden(file: FileChange) -> Iterator[Finding]:
    """A golden file that only gains lines, or is only laid out anew, still expects what it did."""
    old, new = file.contents
    words = iter(new.replace(b",", b" ").split())
    if new and not all(word in words for word in old.replace(b",", b" ").split()):
        lines = new.splitlines()
        pairs = enumerate(zip(old.splitlines(), lines, strict=False), start=1)
        yield Finding(
            kind=FindingKind.GOLDEN_REWRITTEN,
            file=escaped(file.path),
            line=next((number for number, (was, now) in pairs if was != now), len(lines)),
            reason="A golden file was rewritten, so its test now expects something else.",
        )
