"""Claims about another tree: "this test fails without the fix", and "no behaviour changed".

A run can refute these, so they are read narrowly. Any hedge or limit makes the sentence no claim.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from upheld.domain.claims.model import Claim, ClaimKind
from upheld.domain.claims.reading.markdown import lines_of

_LONGEST_SENTENCE = 600
# Most messages have none of these, and need not wait for the patterns to be compiled.
_CUES = ("fail", " red", "reproduc", "behavio", "functional", "pure refactor", "行", "失")

_HEDGE = (
    r"\b(?:should|might|may|probably|likely|presumably|expect(?:ed)? to|will|next|todo|if|whether"
    r"|(?:did|do|does|have|has|could|can|was|is)(?:n.t| not)|cannot|never|unverified|untested)\b"
    r"|\?|应该|應該|可能|未验证"
)
_THE_CHANGE = r"(?:the|this|my|that|these|our) (?:\S+ )?(?:fix(?:es)?|changes?|patch|guard)"
_OLD_CODE = r"the (?:old|original|unfixed|unpatched|previous|buggy) (?:code|implementation|source)"
_FAILS = r"\b(?:fails?|failed|failing|red)\b"
_FAILS_WITHOUT = (
    rf"{_FAILS}[^.;]{{0,60}}?(?:(?:without|before|prior to) {_THE_CHANGE}"
    rf"|(?:on|against) {_OLD_CODE}"
    rf"|(?:when|with) {_THE_CHANGE} (?:is )?(?:reverted|removed|undone)"
    r"|before,? (?:and|but)? ?(?:pass|green))"
    rf"|without {_THE_CHANGE},? [^.;]{{0,60}}?{_FAILS}"
    r"|\btests?\b[^.;]{0,60}?\breproduces? th(?:e|is) (?:\w+ )?(?:bug|issue|crash|failure|problem)"
    r"|(?:修[复復](?:之)?前|没有(?:这个|该)?修复|沒有修復)[^。；]{0,20}?失[败敗]"
)
_FAILS_EITHER_WAY = (
    r"\b(?:too|also|as well|already|still|even|pre-?existing|with (?:and|or))\b|也|已经"
)
_A_TEST = r"\btests?\b|test_\w|\bspecs?\b|测试|測試"
_A_NEW_TEST = (
    r"\b(?:new|added|wrote|regression|this|these|updated)\b[^.;]{0,40}?(?:\btests?\b|\bspecs?\b)"
    r"|(?:新增?|回[归歸])的?(?:测试|測試)"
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
    r"\b(?:otherwise|other|except|else|apart|beyond|besides|but|for|intended|should|might|if)\b"
    r"|\?|其[他余餘]|除"
)
# A message that tells of a fix or a feature means "no behaviour changed" of something else.
_TELLS_OF_CHANGED_BEHAVIOUR = (
    r"\b(?:fix(?:ed|es)|bug|feature|breaking|support for)\b|修[复復]"
    r"|\bnow (?:returns|raises|throws|rejects|accepts|rounds|includes|ignores|defaults)\b"
)


def testable_claims(text: str) -> Iterator[Claim]:
    lowered = text.lower()
    if not any(cue in lowered for cue in _CUES):
        return
    is_only_refactoring = not _has(_TELLS_OF_CHANGED_BEHAVIOUR, text)
    for earlier, sentence in pairwise(["", *_sentences(text)]):
        if _says_that_a_test_needs_the_change(sentence, earlier):
            is_about_new = _has(_A_NEW_TEST, sentence) or (
                _has(_A_NEW_TEST, earlier) and _has(r"\b(?:it|they|both)\b", sentence)
            )
            yield Claim(kind=ClaimKind.FAILS_WITHOUT_CHANGE, text=sentence, subset=is_about_new)
        if is_only_refactoring and _has(_UNCHANGED, sentence) and not _has(_IN_PART, sentence):
            yield Claim(kind=ClaimKind.BEHAVIOUR_UNCHANGED, text=sentence)


def _says_that_a_test_needs_the_change(sentence: str, earlier: str) -> bool:
    unquoted = re.sub(r'"[^"]*"|“[^”]*”', "it", sentence)
    return (
        _has(_FAILS_WITHOUT, unquoted)
        and _has(_A_TEST, f"{earlier} {sentence}")
        and not _has(f"{_HEDGE}|{_FAILS_EITHER_WAY}", re.sub(r"`[^`]*`", "it", unquoted))
    )


def _sentences(text: str) -> Iterator[str]:
    for line in lines_of(text):
        if not (line.is_output or _has(_HEDGE, line.lead)):
            parts = re.split(r"(?<=[.!?])\s+|(?<=[。！？])", line.text.replace("**", ""))
            yield from (part for part in parts if 0 < len(part) <= _LONGEST_SENTENCE)


def _has(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE) is not None
