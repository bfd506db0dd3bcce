"""Group a line's tokens into clauses and phrases, and tell which are asserted as present fact."""

from collections.abc import Iterator

from attrs import evolve, frozen

from upheld.domain.claims.reading import chinese, english
from upheld.domain.claims.reading.roles import DOUBTS, Role, Token
from upheld.domain.claims.reading.tokens import tokens_of

_JOINTS = frozenset({Role.AND, Role.OR, Role.COMMA, Role.COLON})
_OUTCOMES = frozenset({Role.PASS, Role.FINE, Role.FAIL, Role.WORKS, Role.COMMITTED, Role.PUSHED})
_LISTED = frozenset({Role.CHECK, Role.TOOL, Role.NAME})
_PRESENT = english.PRESENT | chinese.PRESENT
_ASKS = english.ASKS | chinese.ASKS
_LONGEST_PHRASE = 60  # tokens; it bounds what any rule can spend on one phrase
_LONGEST_QUOTATION = 300


@frozen
class Phrase:
    """The words between two commas, colons or conjunctions."""

    tokens: tuple[Token, ...]
    roles: tuple[Role, ...]
    joint: Role  # what joins it to the phrase before
    aside: tuple["Phrase", ...]  # what it has in parentheses
    asserted: int  # how many of its tokens come before any doubt
    negated: bool = False  # an earlier "not" reaches it: "not staged, committed or pushed"

    @property
    def kinds(self) -> frozenset[str]:
        """The kinds of check that it names."""
        return frozenset(kind for token in self.tokens for kind in token.kinds)

    def has(self, *roles: Role) -> bool:
        return any(map(self.roles.__contains__, roles))

    def role_at(self, place: int) -> Role | None:
        return self.roles[place] if 0 <= place < len(self.roles) else None


@frozen
class Clause:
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
            tokens.append(evolve(token, role=Role.COMMA))
        else:
            yield from _clauses(line, tokens, doubted, token.role is Role.QUESTION)
            tokens = []
    yield from _clauses(line, tokens, doubted, False)


def _clauses(line: str, tokens: list[Token], doubted: bool, asks: bool) -> Iterator[Clause]:
    if asks:  # "Tests pass — shall I commit?" asks only its last part
        breaks = [place for place, token in enumerate(tokens) if token.text in _ASKS]
        if breaks:
            yield from _clauses(line, tokens[: breaks[-1]], doubted, False)
            tokens = tokens[breaks[-1] :]
    if phrases := _phrases(tokens, doubted or asks):
        yield Clause(line, phrases, asks)


def _phrases(tokens: list[Token], doubted: bool) -> tuple[Phrase, ...]:
    phrases: list[Phrase] = []
    carried = in_past = denied = False
    parts = list(_split(tokens))
    for number, (joint, words, aside) in enumerate(parts):
        roles = tuple(token.role for token in words)
        carried = carried and not _ends_doubt(phrases[-1], joint, roles)
        in_past = in_past and not any(token.text in _PRESENT for token in words)
        asserted = 0 if doubted or carried or in_past else _asserted(words, roles)
        inner = _phrases(aside, asserted == 0) if aside else ()
        is_alternative = any(part[0] is Role.OR for part in parts[number : number + 2])
        phrases.append(
            Phrase(tuple(words), roles, joint, inner, asserted, denied and is_alternative)
        )
        denied = (denied and is_alternative) or Role.NOT in roles or Role.NO in roles
        carried = carried or asserted < len(roles)
        doubted = doubted or roles[0] in {Role.CONDITION, Role.AGENDA}
        in_past = in_past or (roles[0] is Role.PAST and not asserted and words[0].text.isascii())
    return tuple(phrases)


def _split(tokens: list[Token]) -> Iterator[tuple[Role, list[Token], list[Token]]]:
    joint, depth = Role.STOP, 0
    words: list[Token] = []
    aside: list[Token] = []
    for token in _with_commas_after_ticks(tokens):
        if token.role in {Role.OPEN, Role.CLOSE}:
            depth = max(0, depth + (1 if token.role is Role.OPEN else -1))
            aside.append(evolve(token, role=Role.COMMA))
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


def _with_commas_after_ticks(tokens: list[Token]) -> Iterator[Token]:
    """In "lint ✓ tests ✓", each tick ends an item. In "✓ lint ✓ tests" it does not."""
    ticks = [place for place, token in enumerate(tokens) if token.role is Role.MARK]
    is_row = len(ticks) > 1 and ticks[0] > 0 and tokens[ticks[0] - 1].role not in _JOINTS
    for token in tokens:
        yield token
        if is_row and token.role is Role.MARK:
            yield evolve(token, role=Role.COMMA)


def _asserted(words: list[Token], roles: tuple[Role, ...]) -> int:
    if Role.CONDITION in roles or roles[0] is Role.AGENDA or _opens_condition(words, roles):
        return 0
    if Role.PAST in roles and not _contrasts_past(roles):
        return 0
    if Role.NOT in roles and Role.RELATIVE in roles[roles.index(Role.NOT) :]:
        return roles.index(Role.NOT)  # "I have not checked that ..."
    return next((place for place, role in enumerate(roles) if role in DOUBTS), len(roles))


def _opens_condition(words: list[Token], roles: tuple[Role, ...]) -> bool:
    """One opens "after the tests pass", but not "after the change all tests pass"."""
    if roles[0] is not Role.OPENER or _OUTCOMES.isdisjoint(roles):
        return False
    nouns = sum(role in {Role.ARTICLE, Role.ALL} for role in roles)
    names_event = nouns > 1 or words[1].text.endswith("ing") or Role.FIXED in roles
    return not (words[0].text == "after" and names_event)


def _contrasts_past(roles: tuple[Role, ...]) -> bool:
    """As in "the previously failing test passes", or "tests that failed before now pass"."""
    after = roles[roles.index(Role.PAST) :]
    return Role.FAIL in roles and Role.PASS in after


def _ends_doubt(previous: Phrase, joint: Role, roles: tuple[Role, ...]) -> bool:
    """A doubt runs on through "and" and through a list, but not into a new statement."""
    if joint in {Role.AND, Role.OR}:
        return roles[0] is Role.SELF and previous.asserted > 0
    if joint is Role.COLON:
        return previous.roles[-1] not in DOUBTS and not previous.has(Role.HEARSAY)
    return previous.roles[-1] not in _LISTED | DOUBTS
