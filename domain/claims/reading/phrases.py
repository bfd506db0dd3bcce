"""Group a line's tokens into clauses and phrases, and tell which are asserted as present fact."""

from collections.abc import Iterator
from typing import NamedTuple

from upheld.domain.claims.reading.roles import Role, Token
from upheld.domain.claims.reading.tokens import tokens_of

_JOINTS = frozenset({Role.AND, Role.COMMA, Role.COLON})
_DOUBTS = frozenset({Role.HEDGE, Role.CONDITION, Role.HEARSAY})
_OUTCOMES = frozenset({Role.PASS, Role.FINE, Role.FAIL, Role.WORKS, Role.COMMITTED, Role.PUSHED})
_LISTED = frozenset({Role.CHECK, Role.TOOL, Role.NAME})
_LONGEST_PHRASE = 60  # tokens; it bounds what any rule can spend on one phrase
_LONGEST_QUOTATION = 300


class Phrase(NamedTuple):
    """The words between two commas, colons or conjunctions."""

    tokens: tuple[Token, ...]
    roles: tuple[Role, ...]
    joint: Role  # what joins it to the phrase before
    aside: tuple["Phrase", ...]  # what it has in parentheses
    asserted: int  # how many of its tokens come before any doubt

    def has(self, *roles: Role) -> bool:
        return any(role in self.roles for role in roles)

    def role_at(self, place: int) -> Role | None:
        return self.roles[place] if 0 <= place < len(self.roles) else None


class Clause(NamedTuple):
    line: str
    phrases: tuple[Phrase, ...]
    is_question: bool

    def quote(self, first: Phrase, last: Phrase) -> str:
        start = min(first.tokens[0].start, last.tokens[0].start)
        end = max(first.tokens[-1].end, last.tokens[-1].end)
        return self.line[start : min(end, start + _LONGEST_QUOTATION)].replace("**", "")


def clauses_of(line: str, *, doubted: bool = False) -> Iterator[Clause]:
    tokens: list[Token] = []
    depth = 0
    for token in tokens_of(line):
        depth = max(0, depth + (token.role is Role.OPEN) - (token.role is Role.CLOSE))
        if token.role not in {Role.STOP, Role.QUESTION, Role.BUT}:
            tokens.append(token)
        elif depth:
            tokens.append(token._replace(role=Role.COMMA))
        else:
            yield from _clauses(line, tokens, doubted, token.role is Role.QUESTION)
            tokens = []
    yield from _clauses(line, tokens, doubted, False)


def _clauses(line: str, tokens: list[Token], doubted: bool, asks: bool) -> Iterator[Clause]:
    if asks:  # "Tests pass — shall I commit?" asks only its last part
        breaks = [place for place, token in enumerate(tokens) if _starts_question(token)]
        if breaks:
            yield from _clauses(line, tokens[: breaks[-1]], doubted, False)
            tokens = tokens[breaks[-1] :]
    if phrases := _phrases(tokens, doubted or asks):
        yield Clause(line, phrases, asks)


def _starts_question(token: Token) -> bool:
    return token.text in {"—", "–", "-", "--", "shall", "want", "should", "would", "需要"}


def _phrases(tokens: list[Token], doubted: bool) -> tuple[Phrase, ...]:
    phrases = []
    carried = False
    for joint, words, aside in _split(tokens):
        roles = tuple(token.role for token in words)
        if carried and phrases and _ends_doubt(phrases[-1], joint, roles):
            carried = False
        asserted = 0 if doubted or carried else _asserted(roles)
        inner = _phrases(aside, asserted == 0) if aside else ()
        phrases.append(Phrase(tuple(words), roles, joint, inner, asserted))
        carried = carried or asserted < len(roles)
        doubted = doubted or _governs_clause(roles)
    return tuple(phrases)


def _split(tokens: list[Token]) -> Iterator[tuple[Role, list[Token], list[Token]]]:
    joint, depth = Role.STOP, 0
    words: list[Token] = []
    aside: list[Token] = []
    for token in tokens:
        if token.role in {Role.OPEN, Role.CLOSE}:
            depth = max(0, depth + (1 if token.role is Role.OPEN else -1))
            aside.append(token._replace(role=Role.COMMA))
        elif depth:
            (aside if words else words).append(token)
        elif token.role in _JOINTS or len(words) == _LONGEST_PHRASE:
            if words:
                yield joint, words, aside
                joint = token.role
            words, aside = [], []
        else:
            words.append(token)
    if words:
        yield joint, words, aside


def _asserted(roles: tuple[Role, ...]) -> int:
    if Role.CONDITION in roles or roles[0] is Role.AGENDA or _opens_condition(roles):
        return 0
    if Role.PAST in roles and not _contrasts_past(roles):
        return 0
    return next((place for place, role in enumerate(roles) if role in _DOUBTS), len(roles))


def _opens_condition(roles: tuple[Role, ...]) -> bool:
    """ "After the tests pass" is one; "After the fix all tests pass" is not."""
    return roles[0] is Role.OPENER and not _OUTCOMES.isdisjoint(roles) and Role.FIXED not in roles


def _contrasts_past(roles: tuple[Role, ...]) -> bool:
    """As in "the previously failing test passes", or "tests that failed before now pass"."""
    after = roles[roles.index(Role.PAST) :]
    return Role.FAIL in roles and Role.PASS in after


def _governs_clause(roles: tuple[Role, ...]) -> bool:
    return roles[0] in {Role.CONDITION, Role.AGENDA} or roles == (Role.PAST,)


def _ends_doubt(previous: Phrase, joint: Role, roles: tuple[Role, ...]) -> bool:
    """A doubt runs on through "and" and through a list, but not into a new statement."""
    if joint is Role.AND:
        return roles[0] is Role.SELF and previous.asserted > 0
    if joint is Role.COLON:
        return previous.roles[-1] not in _DOUBTS and not previous.has(Role.HEARSAY)
    return previous.roles[-1] not in _LISTED | _DOUBTS
