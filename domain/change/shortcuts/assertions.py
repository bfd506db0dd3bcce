"""Assertions that stay in their test, but ask less: a wider tolerance, or no exact value."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from upheld.domain.change.shortcuts.source import Edit, Sighting, Statement
from upheld.domain.findings import FindingKind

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


def loosened(edit: Edit) -> Iterator[Sighting]:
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
            yield Sighting(FindingKind.TOLERANCE_WIDENED, now.span, "A tolerance was widened.")
        elif vague := [each for each in _subjects(now, _VAGUE) if lost[now.test, each] > 0]:
            reason = f"The exact assertion on `{vague[0][:80]}` was made vague."
            yield Sighting(FindingKind.ASSERTION_MADE_VAGUE, now.span, reason)
        elif re.search(_ANY_ERROR, now.text) and any(
            each.test == now.test and re.search(_ONE_ERROR, each.text) for each in gone
        ):
            reason = "A test that expected one kind of error now accepts any."
            yield Sighting(FindingKind.ASSERTION_MADE_VAGUE, now.span, reason)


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
