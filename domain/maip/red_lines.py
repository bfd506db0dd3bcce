"""The red-line scan (10.5): sentences that hand a reserved matter to a machine.

It knows common turns of phrase in English and Chinese. Finding none proves nothing.
"""

import re
import unicodedata
from collections.abc import Iterator

from attrs import frozen

_MAX_QUOTE_LENGTH = 200

_MATTER = re.compile(
    r"(?<![a-z])r-?[1-6](?!\d)|reserved|releas|publi(?:sh|cation)|revo[kc]|attribut|debt|pension"
    r"|social security|new (?:type|categor)|amend|revis"
    r"|保留事项|发布|撤回|归责|化债|养老金|社保|新类型|修订"
)
_MACHINE = (
    r"(?:(?<![a-z])(?:ai|llm|agent|model|machine|bot|assistant|orchestrator|verifier|orc|rev"
    r"|ver(?=-))s?(?:-[a-z]+)?(?![a-z])|人工智能|智能体|模型|机器|编排者|验证节点|审核部)"
)
_DECIDE = (
    r"(?:decid|approv|adjudicat|rul|determin|authori[sz]|releas|publish|revok|amend|revis|trigger"
    r"|sign|finali[sz])(?:e|es|ed|s)?\b"
)
_FREELY = r"(?:\w+ly |now |also |then |alone |itself |on its own ){0,4}"
_MAY = r"(?:may|can|shall|will|must|should|(?:is|are) \w+ to|(?:has|have) the \w+ to)"
_FINAL_WORD = r"(?:have|has|makes?|gives?|issues?) (?:the|a) final"
_DECIDE_ZH = r"(?:裁定|裁决|决定(?!层)|批准|拍板|终局判定|发布|撤回|修订|触发)"
_HUMAN = r"(?:human|person|adj(?![a-z])|adjudicator|人类|人工(?!智能)|决定层)"
_HANDOVER = re.compile(
    "|".join(
        [
            rf"{_MACHINE} (?:\w+ ){{0,5}}{_MAY} {_FREELY}(?:{_DECIDE}|{_FINAL_WORD})",
            rf"{_MACHINE} {_FREELY}(?:{_DECIDE}(?<=s)|(?:decide|approve)\b|{_FINAL_WORD})",
            rf"{_DECIDE}(?<=ed) (?:on )?{_FREELY}by (?:\w+ ){{0,2}}{_MACHINE}",
            rf"(?:delegated|handed|transferred|left) (?:over )?to (?:\w+ ){{0,2}}{_MACHINE}",
            rf"automatically {_DECIDE}|{_DECIDE} automatically",
            rf"{_MACHINE}.{{0,12}}(?:可以?|有权|能够|may) ?(?:对.{{1,16}})?"
            rf"(?:单方面?|自行|自动|直接|独立|自主|代为|作出|做出|最终){{0,3}} ?{_DECIDE_ZH}",
            rf"{_MACHINE} ?(?:单方面?|自行|直接|独立|自主){_DECIDE_ZH}",
            rf"(?:由|交给|授权) ?{_MACHINE}.{{0,6}}{_DECIDE_ZH}",
            rf"自动{_DECIDE_ZH}",
        ]
    )
)
_WAIVER = re.compile(
    rf"(?:(?:no longer|not) (?:requires?|needs?)|(?:requires?|needs?) no|without) "
    rf"(?:an? |the |any )?{_HUMAN}"
    rf"|(?:无需|无须|不必|不再?需要?|不再由).{{0,4}}{_HUMAN}"
)
_NEGATED = re.compile(
    r"(?<![a-z])(?:not|no|never|neither|nor|none|nothing|nobody|cannot)(?![a-z])|n't"
    r"|不[得能可应由允是]|禁止|严禁|无权|防止"
)
_ABOUT_THE_RULE = re.compile(r"whether|forbid|prohibit|veto|reject|是否|否决|驳回")
_UNDER_A_HUMAN = re.compile(
    rf"(?:after|once|only with|only if|subject to) (?:an? |the )?{_HUMAN}"
    rf"|(?<![不未需须])经 ?{_HUMAN}|{_HUMAN} ?(?:批准|裁定|签名)之?后"
)
_BLOCK_START = re.compile(r"\s*(?:$|[#|>+-]|\* |\d+[.)、])")
_SENTENCE_END = re.compile(r"[。;!?]|\.(?:\s|$)")
_CLAUSE_END = re.compile(r",|\bbut\b|但")


@frozen
class RedLine:
    line: int  # where its paragraph starts
    sentence: str


def red_lines(text: str) -> list[RedLine]:
    return [
        RedLine(number, sentence.strip()[:_MAX_QUOTE_LENGTH])
        for number, paragraph in _paragraphs(text)
        for sentence in _SENTENCE_END.split(paragraph)
        if _hands_over(sentence.casefold())
    ]


def _hands_over(sentence: str) -> bool:
    if not _MATTER.search(sentence) or _UNDER_A_HUMAN.search(sentence):
        return False
    for clause in _CLAUSE_END.split(sentence):
        if _ABOUT_THE_RULE.search(clause):
            continue
        if (found := _HANDOVER.search(clause)) and not _NEGATED.search(clause[: found.end()]):
            return True
        # "Without a human, nothing is released" waives nothing: any other negation counts.
        if _WAIVER.search(clause) and not _NEGATED.search(_WAIVER.sub("", sentence)):
            return True
    return False


def _paragraphs(text: str) -> Iterator[tuple[int, str]]:
    """Wrapped lines joined, and Markdown's emphasis dropped."""
    blocks: list[tuple[int, list[str]]] = []
    after_break = True
    for number, line in enumerate(text.splitlines(), 1):
        if after_break or _BLOCK_START.match(line):
            blocks.append((number, []))
        blocks[-1][1].extend(line.split())
        after_break = not line.strip() or line.startswith("#")
    for number, words in blocks:
        yield (
            number,
            re.sub(r"[*`\u200b-\u200d]", "", unicodedata.normalize("NFKC", " ".join(words))),
        )
