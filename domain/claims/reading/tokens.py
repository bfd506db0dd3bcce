"""Cut a line into tokens, each with its role."""

import re
from collections.abc import Iterator

from upheld.domain.claims.reading import chinese, english
from upheld.domain.claims.reading.commands import is_file, read_command, read_words, starts_check
from upheld.domain.claims.reading.roles import TESTS, Role, Token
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
_HASH_LENGTHS = range(7, 41)
_HEX_DIGITS = frozenset("0123456789abcdef")


def tokens_of(line: str) -> list[Token]:
    pieces: list[Token] = []
    for match in _PIECE.finditer(line.translate(_PLAIN_PUNCTUATION)):
        pieces.extend(_pieces(match))
    tokens = list(_look_up(pieces))
    return [_in_context(tokens, place) for place in range(len(tokens))]


def is_hash(text: str) -> bool:
    return len(text) in _HASH_LENGTHS and _HEX_DIGITS.issuperset(text) and not text.isalpha()


def numbers_in(token: Token) -> list[int]:
    """One number, or both sides of a ratio."""
    if token.text in english.NUMBER_WORDS:
        return [english.NUMBER_WORDS[token.text]]
    return [int(digits) for digits in re.findall(r"\d+", token.text.replace(",", ""))]


def _pieces(match: re.Match[str]) -> Iterator[Token]:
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
        case "foreign":
            yield from _chinese(text, start)
        case _ if text == "、":
            yield Token(Role.AND, text, start, end)
        case _ if text in english.WORDS:
            yield Token(english.WORDS[text][0], text, start, end)


def _code(text: str, start: int, end: int) -> Token:
    if command := read_command(text):
        return Token(Role.TOOL, text, start, end, *command)
    if text.startswith("git push"):
        return Token(Role.PUSH, text, start, end)
    return _name(text, start, end)


def _name(text: str, start: int, end: int) -> Token:
    last = text.rpartition("/")[2]
    is_test = last.startswith("test_") or any(
        sign in last for sign in ("_test.", ".test.", ".spec.", "_spec.")
    )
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


def _chinese(text: str, offset: int) -> Iterator[Token]:
    unknown = place = 0
    while place < len(text):
        entries = (text[place : place + length] for length in range(chinese.LONGEST, 0, -1))
        entry = next((entry for entry in entries if entry in chinese.WORDS), None)
        if entry is None:
            place += 1
            continue
        if unknown < place:
            yield Token(Role.WORD, text[unknown:place], offset + unknown, offset + place)
        role, kinds = chinese.WORDS[entry]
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
        return Token(Role.TOOL, " ".join(words), first.start, end, *command), len(words)
    return first, 1


def _in_context(tokens: list[Token], place: int) -> Token:
    """Settle the few words whose role depends on their neighbours."""
    token = tokens[place]
    if token.text in english.ALSO_VERBS and place:  # "the tests compile", "it type-checks"
        previous = tokens[place - 1]
        if previous.role in {Role.CHECK, Role.SELF, Role.THING, Role.FILLER, Role.ANY_CHECK}:
            return token._replace(role=Role.WORKS)
    if token.text in {"but", "outside", "examples"}:
        following = [after.role for after in tokens[place + 1 : place + 3]]
        if token.text == "but" and following in ([Role.NUMBER], [Role.NUMBER, Role.STOP]):
            return token._replace(role=Role.EXCEPT)  # "all pass but one"
        if token.text == "outside" and Role.NAME in following:
            return token._replace(role=Role.BOUNDS)
        if token.text == "examples" and following == [Role.COMMA, Role.NO]:
            return token._replace(role=Role.CHECK, kinds=(TESTS,))  # RSpec's tally
    return token
