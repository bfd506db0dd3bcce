"""Claims about another tree: "this test fails without the fix", and "no behaviour changed".

A run can refute these, so they are read narrowly. Any hedge or limit makes the sentence no claim.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from upheld.domain.claims.model import Claim, ClaimKind
from upheld.domain.claims.reading.markdown import lines_of
from upheld.domain.claims.reading.senses import is_hedged

_LONGEST_SENTENCE = 600

_THE_FIX = r"(?:the|this|my|that|these|our) (?:\S+ )?(?:fix(?:es)?|patch|guard)\b"
_THE_CHANGE = r"(?:the|this|my|that|these|our) (?:\S+ )?(?:fix(?:es)?|changes?|patch|guard)\b"
_OLD_CODE = r"the (?:old|original|unfixed|unpatched|previous|buggy) (?:code|implementation|source)"
_A_TEST = r"(?:\btests?\b|\btest_\w+|\bspecs?\b|测试|測試)"
# What fails must be the test itself, and not something that it covers.
_TEST_FAILS = (
    rf"(?:{_A_TEST}(?: cases?)?`?(?: \(?`[^`]+`\)?)?[:,]?(?: that| which)?"
    rf"|{_A_TEST} (?:for|of|in|to) [^,;]{{1,60}},? (?:that|which)(?= fails\b)"
    r"|(?:^|[;:,—] ?|\b(?:and|confirmed|verified|checked)(?: that)? )(?:it|they|both))"
    r"(?: pass(?:es)? [^.;]{1,30} (?:and|but))?"
    r"(?: (?:both|all|correctly|really|indeed|was|were|is|are|does|did))*"
    r" (?:fails?|failed|failing|red)\b"
)
_HOW = r"(?:(?!\b(?:and|but|which|because)\b)[^.;]){0,60}?"  # such as "with a KeyError"
_WITHOUT_IN_CHINESE = r"没有(?:这个|该)?修复|沒有修復"  # its first word is elsewhere a denial
_FAILS_WITHOUT = (
    rf"{_TEST_FAILS}{_HOW}(?:(?:without|before|prior to) {_THE_CHANGE}"
    rf"|(?:on|against) {_OLD_CODE}"
    rf"|(?:when|with) {_THE_CHANGE} (?:is )?(?:reverted|removed|undone|stashed)"
    r"|(?:before|on main|on master),? (?:and |but )?(?:now )?(?:pass|green))"
    rf"|(?:without|\b(?:revert|stash|undo)(?:ed|ing)) {_THE_CHANGE},? [^.;]{{0,60}}?{_TEST_FAILS}"
    rf"|(?:\bfixed\b|{_THE_CHANGE})[^.;]{{0,80}}?{_TEST_FAILS} without it\b"
    rf"|(?:修[复復](?:之)?前|{_WITHOUT_IN_CHINESE})[^。；]{{0,20}}?失[败敗]"
)
_REPRODUCES = (
    rf"{_A_TEST}[^.;]{{0,60}}?\breproduces? th(?:e|is) (?:\w+ )?(?:bug|issue|crash|failure|problem)"
)
_FIX_IS_TO_COME = r"\b(?:fails|failing|yet)\b|(?:\bnot|n['\u2019]t) (?:\w+ )?fix"
_FAILS_EITHER_WAY = (
    r"\b(?:too|(?<!\bI )(?<!^)also(?! (?:add|wrote))|as well|already|still|even|pre-?existing"
    r"|unrelated|same|identical(?:ly)?|either way|regardless|with (?:and|or)|both (?:before|with)"
    r"|before and after)\b|也|已经"
)
_NO_TEST = r"\b(?:no|none|neither)\b"
_A_NEW_TEST = (
    rf"\b(?:new|added|wrote|regression|updated)\b[^.;]{{0,40}}?{_A_TEST}"
    r"|(?:新增?|回[归歸])的?(?:测试|測試)"
)
_THIS_TEST = r"\b(?:this|these)\b[^.;]{0,40}?\b(?:tests?|specs?)\b"
# Of an old test, "it failed before my change" is an excuse, unless the change is said to mend it.
_IS_MENDED = (
    rf"(?:without|with|when|revert\w*) {_THE_FIX}|\bfails? without the change\b"
    r"|\bpass(?:es)?\b|\bgreen\b|通[过過]"
)

_BEHAVIOUR = r"(?:(?:runtime|observable|external) )?behaviou?r"
_UNCHANGED = (
    rf"(?:\bno (?:{_BEHAVIOUR}(?:al)?|functional) (?:has )?change[sd]?"
    rf"|\bno changes? (?:in|to) {_BEHAVIOUR}"
    rf"|(?:^|[,;:(—-] ?|\b(?:and|so) )(?:the )?{_BEHAVIOUR} (?:is |stays |remains )?"
    r"(?:unchanged|identical|the same|preserved)"
    rf"|\bwithout (?:changing|altering) (?:any |its |the )?{_BEHAVIOUR}"
    rf"|\b(?:does(?:n.t| not)|did(?:n.t| not)) change (?:any |its |the )?{_BEHAVIOUR}"
    r"|\bpure refactor(?:ing)?|行[为為](?:没有|沒有|不|未)(?:改)?[变變]化?)"
    r"(?: at all| whatsoever)?\s*(?:$|[.,;:!)—。，；]|and\b|- )"
)
_IN_PART = (
    r"\b(?:otherwise|other|except|else|apart|beyond|besides|but|for|intended|when|unless|default"
    r"|rest|commit|step|part)\b|^\W*(?:on|in|with|under)\b|^\W*`[^`]+` ?[:—-]|其[他余餘]|除"
)
# A message that tells of a fix or a feature means "no behaviour changed" of something else.
_TELLS_OF_CHANGED_BEHAVIOUR = (
    r"\b(?:fix(?:ed|es)|bug|feature|breaking|support for)\b|修[复復]"
    r"|\bnow (?:returns|raises|throws|rejects|accepts|rounds|includes|ignores|defaults)\b"
)


def testable_claims(text: str) -> Iterator[Claim]:
    is_only_refactoring = not _has(_TELLS_OF_CHANGED_BEHAVIOUR, text)
    for earlier, sentence in pairwise(["", *_sentences(text)]):
        is_about_new = _has(_A_NEW_TEST, sentence) or (
            _has(_A_NEW_TEST, earlier) and _has(r"\b(?:it|they|both)\b", sentence)
        )
        if (is_about_new or _has(_IS_MENDED, sentence)) and _says_red(sentence, earlier, text):
            subset = is_about_new or _has(_THIS_TEST, sentence)
            yield Claim(kind=ClaimKind.FAILS_WITHOUT_CHANGE, text=sentence, subset=subset)
        if is_only_refactoring and _says_unchanged(sentence):
            yield Claim(kind=ClaimKind.BEHAVIOUR_UNCHANGED, text=sentence)


def _says_red(sentence: str, earlier: str, message: str) -> bool:
    unquoted = _unquoted(sentence)
    says_so = _has(_FAILS_WITHOUT, unquoted) or (
        _has(_REPRODUCES, unquoted) and not _has(_FIX_IS_TO_COME, message)
    )
    prose = re.sub(rf"`[^`]*`|{_WITHOUT_IN_CHINESE}", "it", unquoted)
    return (
        says_so
        and _has(_A_TEST, f"{earlier} {sentence}")
        and not (_has(f"{_FAILS_EITHER_WAY}|{_NO_TEST}", prose) or is_hedged(prose))
    )


def _says_unchanged(sentence: str) -> bool:
    rest, count = re.subn(_UNCHANGED, " ", _unquoted(sentence), flags=re.IGNORECASE)
    return count > 0 and not (_has(_IN_PART, rest) or is_hedged(rest))


def _unquoted(sentence: str) -> str:
    return re.sub(r'"[^"]*"|“[^”]*”', "it", sentence)


def _sentences(text: str) -> Iterator[str]:
    is_doubted = cache(is_hedged)  # many lines have one lead
    for line in lines_of(text):
        if not (line.is_output or is_doubted(line.lead)):
            parts = re.split(r"(?<=[.!?])\s+|(?<=[。！？])", line.text.replace("**", ""))
            yield from (part for part in parts if 0 < len(part) <= _LONGEST_SENTENCE)


def _has(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE) is not None
