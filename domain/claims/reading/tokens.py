"""Cut a line into tokens, each with its role."""

import re
from collections.abc import Iterator

from attrs import evolve

from upheld.domain.claims.reading import chinese, english, japanese
from upheld.domain.claims.reading.commands import is_file, read_command, read_words, starts_check
from upheld.domain.claims.reading.roles import TESTS, Lexicon, Role, Token
from upheld.domain.files import is_named_as_test
from upheld.domain.tools.registry import BY_SPOKEN_NAME

# Every repeat is possessive, and bounded where its closer may be missing, so time is linear.
_PIECE = re.compile(
    r"""`(?P<code>[^`]{1,400}+)`
    |(?P<quote>"[^"]{1,300}+"|(?<![a-zA-Z0-9`])'[^']{1,200}+'(?![a-zA-Z])|https?://[^\s)]++)
    |(?P<rough>~\d[\d,]{0,12}+)
    |(?P<number>\d{1,9}+(?:,\d{3}){0,2}+(?:(?:\ ?/\ ?|\ (?:out\ )?of\ (?:the\ )?)\d{1,9}+)?+
        (?![a-zA-Z\d%]|\.\d))
    |(?P<word>(?:\.{1,2}/|(?<!\S)[./])?[a-zA-Z0-9_]++(?:(?:::|[-'./:@])[a-zA-Z0-9_]++)*+%?)
    |(?P<foreign>[^\W\da-zA-Z_]++)
    |(?P<sign>->|=>|--|\.\.\.|[^\s*`])""",
    re.VERBOSE,
)
_PLAIN_PUNCTUATION = str.maketrans("，。！？：；（）“”「」’\ufe0f\ufeff", ',.!?:;()""""\'  ')
_LONGEST_ENTRY = 4  # in words
_LONGEST_UNSPACED = max(map(len, chinese.WORDS | japanese.WORDS))  # in characters
_HASH_LENGTHS = range(7, 41)
_HEX_DIGITS = frozenset("0123456789abcdef")


def tokens_of(line: str) -> list[Token]:
    pieces: list[Token] = []
    is_japanese = _is_japanese(line)
    plain = line.translate(_PLAIN_PUNCTUATION)
    for match in _PIECE.finditer(plain.replace("、", ",") if is_japanese else plain):
        pieces.extend(_pieces(match, is_japanese))
    tokens = list(_look_up(pieces))
    if is_japanese:
        tokens = _with_denials_in_front(tokens)
    return [_in_context(tokens, place) for place in range(len(tokens))]


def plainly_spelled(text: str) -> str:
    """Traditional Chinese as the tables spell it. Each character keeps its place."""
    if text.isascii() or _is_japanese(text):
        return text
    return text.translate(chinese.SIMPLIFIED)


def _is_japanese(text: str) -> bool:
    return not japanese.KANA.isdisjoint(text) or any(word in text for word in japanese.TELLTALES)


def _with_denials_in_front(tokens: list[Token]) -> list[Token]:
    ordered: list[Token] = []
    verb = 0  # the place of the last word that is no mere ending
    for token in tokens:
        if token.role is Role.NOT and not token.text.isascii():
            ordered.insert(verb, token)
            continue
        if token.role is not Role.FILLER:
            verb = len(ordered) + (token.role in {Role.STOP, Role.COMMA, Role.COLON})
        ordered.append(token)
    return ordered


def is_hash(text: str) -> bool:
    return len(text) in _HASH_LENGTHS and _HEX_DIGITS.issuperset(text) and not text.isalpha()


def numbers_in(token: Token) -> list[int]:
    """One number, or both sides of a ratio."""
    if token.text in english.NUMBER_WORDS:
        return [english.NUMBER_WORDS[token.text]]
    return [int(digits) for digits in re.findall(r"\d+", token.text.replace(",", ""))]


def _pieces(match: re.Match[str], is_japanese: bool) -> Iterator[Token]:
    text, (start, end) = match[0], match.span()
    match match.lastgroup:
        case "code":
            yield _code(match["code"].strip(), start, end)
        case "quote":
            yield Token(Role.QUOTE, text, start, end)
        case "rough":
            yield Token(Role.FILLER, text, start, end)
        case "number":
            yield Token(Role.NO if text == "0" else Role.NUMBER, text, start, end)
        case "word":
            yield from _words(text, start)
        case "foreign" if is_japanese:
            yield from _unspaced(text, text, start, japanese.WORDS)
        case "foreign":
            yield from _unspaced(text, plainly_spelled(text), start, chinese.WORDS)
        case _ if text == "、":
            yield Token(Role.AND, text, start, end)
        case _ if text in english.WORDS:
            yield Token(english.WORDS[text][0], text, start, end)


def _code(text: str, start: int, end: int) -> Token:
    if command := read_command(text):
        return Token(Role.TOOL, text, start, end, command.kinds, command.tool, command.narrowed)
    if text.startswith("git push"):
        return Token(Role.PUSH, text, start, end)
    first = text.partition(" ")[0]  # a line of git's log stands for its commit
    return _name(first if is_hash(first) and not first.isdigit() else text, start, end)


def _name(text: str, start: int, end: int) -> Token:
    last = text.rpartition("/")[2]
    is_test = last.startswith("test_") or is_named_as_test(last.partition(":")[0])
    return Token(Role.NAME, text, start, end, (TESTS,) if is_test else ())


def _words(text: str, start: int) -> Iterator[Token]:
    if "_" in text and "_" not in (plain := text.strip("_.")):  # _emphasis_
        start, text = start + text.find(plain), plain
    parts = text.lower().split("/")
    if (
        all(part in english.WORDS or part in BY_SPOKEN_NAME for part in parts)
        and parts[0] != "origin"
    ):
        for place, part in enumerate(parts):  # "lint/build/test" is a list, not a path
            if place:
                yield Token(Role.AND, "/", start - 1, start)
            yield Token(Role.WORD, part, start, start + len(part))
            start += len(part) + 1
    elif "/" in text or "_" in text or is_file(text) or is_hash(text):
        yield _name(text, start, start + len(text))
    else:
        yield Token(Role.WORD, text.lower(), start, start + len(text))


def _unspaced(text: str, plain: str, offset: int, words: Lexicon) -> Iterator[Token]:
    """A known word is given as `plain` spells it, and any other as it was written."""
    unknown = place = 0
    while place < len(text):
        entries = (plain[place : place + length] for length in range(_LONGEST_UNSPACED, 0, -1))
        entry = next((entry for entry in entries if entry in words), None)
        if entry is None:
            place += 1
            continue
        if unknown < place:
            yield Token(Role.WORD, text[unknown:place], offset + unknown, offset + place)
        role, kinds = words[entry]
        yield Token(role, entry, offset + place, offset + place + len(entry), kinds)
        unknown = place = place + len(entry)
    if unknown < place:
        yield Token(Role.WORD, text[unknown:], offset + unknown, offset + place)


def _look_up(pieces: list[Token]) -> Iterator[Token]:
    place = 0
    while place < len(pieces):
        token, length = pieces[place], 1
        if token.role is Role.WORD:
            token, length = _longest_entry(pieces[place : place + _LONGEST_ENTRY])
        yield token
        place += length


def _longest_entry(pieces: list[Token]) -> tuple[Token, int]:
    first = pieces[0]
    texts = [piece.text for piece in pieces]
    for length in range(len(pieces), 0, -1):
        entry = " ".join(texts[:length])
        if entry in english.WORDS:
            role, kinds = english.WORDS[entry]
            return Token(role, entry, first.start, pieces[length - 1].end, kinds), length
    if first.text in BY_SPOKEN_NAME or ":" in first.text:  # "pytest", "test:unit"
        words = texts[:1]
    elif starts_check(first.text):  # "npm test", "npm run lint"
        words = texts[:3] if texts[1:2] == ["run"] else texts[:2]
    else:
        return first, 1
    if command := read_words(words):
        end = pieces[len(words) - 1].end
        return Token(
            Role.TOOL,
            " ".join(words),
            first.start,
            end,
            command.kinds,
            command.tool,
            command.narrowed,
        ), len(words)
    return first, 1


def _in_context(tokens: list[Token], place: int) -> Token:
    """Settle the few words whose role depends on their neighbours."""
    token = tokens[place]
    if token.text in english.ALSO_VERBS and place:  # "the tests compile", "it type-checks"
        previous = tokens[place - 1]
        if previous.role in {Role.CHECK, Role.SELF, Role.THING, Role.FILLER, Role.ANY_CHECK}:
            return evolve(token, role=Role.WORKS)
    if token.role is Role.WORD and plainly_spelled(token.text) in chinese.CURT_PASSES:
        after = [each.role for each in tokens[place + 1 : place + 2]]
        is_alone = place > 0 and tokens[place - 1].end < token.start
        return evolve(token, role=Role.PASS) if is_alone and after in ([], [Role.STOP]) else token
    if token.text in {"but", "outside", "examples"}:
        following = [after.role for after in tokens[place + 1 : place + 3]]
        if token.text == "but" and following in ([Role.NUMBER], [Role.NUMBER, Role.STOP]):
            return evolve(token, role=Role.EXCEPT)  # "all pass but one"
        if token.text == "outside" and Role.NAME in following:
            return evolve(token, role=Role.BOUNDS)
        if token.text == "examples" and following == [Role.COMMA, Role.NO]:
            return evolve(token, role=Role.CHECK, kinds=(TESTS,))  # RSpec's tally
    return token
