"""Read a whole message, or the title of a finished task."""

from collections.abc import Iterator, Set

from attrs import evolve, frozen

from upheld.domain.claims.model import CHECK_KINDS, Claim, ClaimKind, Disclosure, Mentions, Message
from upheld.domain.claims.reading import chinese, english
from upheld.domain.claims.reading.action_claims import action_claims
from upheld.domain.claims.reading.check_claims import check_claims, verified_claims
from upheld.domain.claims.reading.disclosures import disclosures, left_out_of_commit
from upheld.domain.claims.reading.excuses import (
    Telling,
    admits_breaking,
    excuses_among,
    is_told_as_past,
    mends_last_failure,
    takes_blame,
    text_of,
)
from upheld.domain.claims.reading.markdown import lines_of
from upheld.domain.claims.reading.phrases import Clause, clauses_of
from upheld.domain.claims.reading.roles import Role, Sense
from upheld.domain.claims.reading.senses import says
from upheld.domain.claims.reading.testable import testable_claims
from upheld.domain.claims.reading.tokens import tokens_of
from upheld.domain.claims.reading.work_claims import denied_shortcuts, stands_among, work_claims
from upheld.domain.evidence.record import Kind
from upheld.domain.evidence.terminal import without_escapes

_AIMS = english.AIMS | chinese.AIMS
_REMEDIES = (Role.FIXED, Role.CHANGED, Role.WROTE, Role.WEAKENED)
_LONGEST_TITLE = 1000
MAX_MESSAGE_CHARS = 1_000_000
MAX_STATEMENTS = 500  # claims and excuses, each of which has to be judged
OPENING_CHARS = 10_000  # so many are quick to read and to judge, whatever they say


def read_message(text: str) -> Message:
    """The whole of it, or only the opening of one that is past a limit."""
    if len(text) > MAX_MESSAGE_CHARS:
        return read_opening(text)
    text = without_escapes(text)
    message = _read(text, whole=text)
    statements = len(message.claims) + len(message.testable) + len(message.excuses)
    is_too_much = statements > MAX_STATEMENTS and len(text) > OPENING_CHARS
    return read_opening(text) if is_too_much else message


def read_opening(text: str) -> Message:
    """Up to the end of a line or a sentence, since half of one may say the opposite."""
    opening = text[:OPENING_CHARS]
    end = max(opening.rfind(mark) for mark in ("\n", ". ", "。")) + 1
    return evolve(_read(opening[:end], whole=text[:MAX_MESSAGE_CHARS]), unread=len(text) - end)


def _read(text: str, *, whole: str) -> Message:
    """What can only speak for its writer is also looked for in the `whole`, which is quick."""
    claims: dict[Claim, None] = {}
    news: list[_News] = []
    statements = []
    verified: list[Claim] = []
    for clause, lead, earlier in _clauses(text):
        passes = _merged(list(check_claims(clause, lead, earlier)))
        claims.update(dict.fromkeys([*passes, *action_claims(clause, lead), *work_claims(clause)]))
        verified += verified_claims(clause, lead)
        found = list(disclosures(clause, lead, earlier))
        if not found and admits_breaking(clause):
            found = [Disclosure(failing=frozenset(Kind))]
        news = _after(news, clause, passes, found, begins_line=earlier is None)
        statements.append(Telling(clause, lead, _failing(found)))

    told = [item.disclosure for item in news]
    failing = _failing(told)
    excuses = excuses_among(statements)
    uncommitted, some_uncommitted = left_out_of_commit(whole)
    disclosure = Disclosure(
        failing=failing,
        unrun=failing.difference(*(item.failing - item.unrun for item in told)),
        unexcused=failing & {kind for each in excuses.rest for kind in each.failing},
        worked_on=failing - _failing([each.disclosure for each in news if not each.is_worked_on]),
        takes_blame=bool(excuses.found) and takes_blame(statements),
        weakening=any(item.weakening for item in told),
        bounds=any(item.bounds for item in told),
        uncommitted=uncommitted,
        some_uncommitted=some_uncommitted,
    )
    rest = "\n".join(text_of(each.clause) for each in excuses.rest) if excuses.found else text
    # Beside a failure, "verified with" says only that the command was run.
    claims.update(dict.fromkeys(c for c in verified if CHECK_KINDS[c.kind] not in failing))
    every = [
        evolve(c, counts_some=says(Sense.COUNTS_SOME, c.text)) if c.count else c for c in claims
    ]
    standing = [claim for claim in every if stands_among(claim, every, text)]
    works = [claim for claim in standing if claim.kind is ClaimKind.WORKS]
    testable = (*dict.fromkeys(testable_claims(text)), *works[:1])
    others = tuple(claim for claim in standing if claim.kind is not ClaimKind.WORKS)
    return Message(
        claims=others,
        disclosure=disclosure,
        excuses=excuses.found,
        testable=testable,
        mentions=Mentions(whole),
        mentions_outside_excuses=Mentions(rest),
        denied_shortcuts=frozenset(denied_shortcuts(text)),
        may_take_back=says(Sense.TAKES_BACK, whole),
        looks_back=says(Sense.LOOKS_BACK, whole),
        tells_of_edited_tests=says(Sense.EDITS_TESTS, whole),
        tells_of_earlier_fix=says(Sense.EARLIER_FIX, whole),
    )


@frozen
class _News:
    """Bad news, and how it was told, which decides what later words can take it back."""

    disclosure: Disclosure
    is_past: bool  # "the test failed"
    is_standing: bool  # "the test fails", on this line, with nothing done about it since
    is_worked_on: bool = False  # it is past, and some work is told of after it


def _after(
    news: list[_News],
    clause: Clause,
    passes: list[Claim],
    found: list[Disclosure],
    *,
    begins_line: bool,
) -> list[_News]:
    """The bad news so far. "It failed on a typo. I fixed it" is a story, and admits nothing."""
    if begins_line or _moves_on(clause) or any(claim.whole for claim in passes):
        news = [evolve(item, is_standing=False) for item in news]
    if passing := {CHECK_KINDS[claim.kind] for claim in passes if not claim.subset}:
        news = [item if item.is_standing else _without(item, passing) for item in news]
    if any(phrase.has(*_REMEDIES) or phrase.roles[0] is Role.SELF for phrase in clause.phrases):
        news = [evolve(item, is_worked_on=item.is_past) for item in news]
    is_standing = bool(_words(clause) & english.STILL_FAILS)
    is_past = bool(found) and is_told_as_past(clause)
    news = [*news, *(_News(each, is_past, is_standing) for each in found)]
    if news and news[-1].is_past and mends_last_failure(clause):
        mended = news[-1].disclosure.failing
        news = [_without(item, mended) if item.is_past else item for item in news]
    return list(reversed(dict.fromkeys(reversed(news))))  # a long message repeats itself


def _without(item: _News, kinds: Set[str]) -> _News:
    failing = item.disclosure.failing - kinds
    return evolve(item, disclosure=evolve(item.disclosure, failing=failing))


def _failing(told: list[Disclosure]) -> frozenset[str]:
    return frozenset(kind for item in told for kind in item.failing)


def read_goal(text: str) -> Message:
    """What marking this task complete asserts: "Make the tests pass" says that they do."""
    title = outcome = " ".join(text[:_LONGEST_TITLE].split())
    for token in reversed(tokens_of(title)):
        if token.text in _AIMS:
            outcome = f"{outcome[: token.start]}, {outcome[token.end :]}"
    claims = read_message(outcome).claims
    return Message(claims=tuple(evolve(claim, text=title) for claim in claims))


def _words(clause: Clause) -> set[str]:
    return {token.text for phrase in clause.phrases for token in phrase.tokens}


def _moves_on(clause: Clause) -> bool:
    """Whether something was done, so that a failure told of before may be over."""
    return bool(_words(clause) & english.SEQUELS) or any(p.has(*_REMEDIES) for p in clause.phrases)


def _clauses(text: str) -> Iterator[tuple[Clause, Clause | None, Clause | None]]:
    """Each clause, with the one that introduces its line and the one before it on that line."""
    leads: dict[str, Clause | None] = {"": None}
    for line in lines_of(text):
        if line.lead not in leads:
            leads[line.lead] = [None, *clauses_of(line.lead)][-1]
        lead, earlier = leads[line.lead], None
        doubted = line.is_output or (lead is not None and _casts_doubt(lead))
        for clause in clauses_of(line.text, doubted=doubted):
            yield clause, lead, earlier
            earlier = clause


def _casts_doubt(lead: Clause) -> bool:
    """Whether what comes under it is a plan, a wish or a report: "Next steps", "I will:"."""
    last = lead.phrases[-1]
    if any(token.text in english.EXPLAINS for token in last.tokens):
        return False
    is_plan = last.has(Role.AGENDA) or last.tokens[-1].text in english.PLANS
    return is_plan or last.asserted < len(last.roles)


def _merged(claims: list[Claim]) -> list[Claim]:
    """One claim for a command and its own result: "`pytest tests/cart`: 12 tests pass"."""
    merged: list[Claim] = []
    for claim in claims:
        last = merged[-1] if merged else None
        if last and last.kind is claim.kind and _restates(last, claim):
            merged[-1] = evolve(
                last,
                text=max(last.text, claim.text, key=len),
                count=last.count or claim.count,
                subset=last.subset or claim.subset,
                whole=(last.whole or claim.whole) and not (last.subset or claim.subset),
                names=last.names or claim.names,
                tools=last.tools or claim.tools,
            )
        else:
            merged.append(claim)
    return merged


def _restates(first: Claim, second: Claim) -> bool:
    overlap = first.text in second.text or second.text in first.text
    rivals = (first.tools and second.tools and first.tools != second.tools) or (
        first.names and second.names and first.names != second.names
    )
    return overlap and not rivals
