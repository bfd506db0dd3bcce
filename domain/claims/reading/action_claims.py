"""Claims of things done: committed, pushed, a file written, the task finished."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from upheld.domain.claims.model import Claim, ClaimKind
from upheld.domain.claims.reading import chinese, english, japanese
from upheld.domain.claims.reading.commands import is_file
from upheld.domain.claims.reading.phrases import Clause, Phrase
from upheld.domain.claims.reading.roles import SMALL_WORDS, Role, Token
from upheld.domain.claims.reading.tokens import is_hash

_PLAIN = SMALL_WORDS | {Role.MARK, Role.FINE, Role.ANY_CHECK, Role.SOME, Role.DONE}
_OF_GIT = frozenset({Role.GIT, Role.COMMIT, Role.COMMITTED, Role.FIXED, Role.WORK})
_OBJECTS = frozenset({Role.NAME, Role.ARTICLE, Role.WORD})
_OTHER_PEOPLE = english.OTHER_PEOPLE | chinese.OTHER_PEOPLE
_DESTINATIONS = english.DESTINATIONS | chinese.DESTINATIONS
_COMMIT_TITLE = r"\W*(?:fix|feat|chore|docs|refactor|test|perf)(?:\([\w-]+\))?: .{1,200}\(`\w+`\)$"
_NEW_LABELS = [[word] for word in english.NEW | japanese.NEW]
_TOWARDS = english.TOWARDS | chinese.TOWARDS


def action_claims(clause: Clause, lead: Clause | None) -> Iterator[Claim]:
    tokens = [
        t for phrase in clause.phrases for part in (phrase, *phrase.aside) for t in part.tokens
    ]
    hashes = [token.text for token in tokens if token.role is Role.NAME and is_hash(token.text)]
    is_amended = any(token.text == "amended" for token in tokens)  # the hash may be the old one
    commit = hashes[0] if len(hashes) == 1 and not is_amended else None
    if commit and _lists_commit(clause, lead):
        text = clause.quote(clause.phrases[0], clause.phrases[-1])
        yield Claim(kind=ClaimKind.COMMITTED, text=text, commit=commit)
    cited = tuple(each for each in hashes if not each.isdigit()) if commit is None else ()
    is_mine = tokens[0].text in english.MYSELF if tokens else False
    act = partial(Claim, commit=commit, cited=cited, is_first_person=is_mine)
    negated = False
    lists_files = lead is not None and _introduces_files(lead.phrases[-1])
    for number, phrase in enumerate(clause.phrases):
        negated = negated and phrase.joint is Role.AND and Role.SELF not in phrase.roles
        previous = clause.phrases[number - 1] if number else None
        following = clause.phrases[number + 1 : number + 2]
        text = clause.quote(phrase, phrase)
        if not (negated or phrase.negated) and not _is_answered_no(following):
            if _commits(phrase, following):
                names = _files(phrase.tokens)
                yield act(kind=ClaimKind.COMMITTED, text=text, names=names)
            if _pushes(phrase, previous):
                yield act(kind=ClaimKind.PUSHED, text=text, ref=_ref(phrase))
            names = _written(phrase) or _marked_new(phrase, following)
            names = names or (_listed_file(phrase) if lists_files else ())
            if names:
                yield Claim(kind=ClaimKind.FILE_WRITTEN, text=text, names=names)
            lists_files = bool(names and following and following[0].joint is not Role.COLON)
            lists_files = lists_files or _introduces_files(phrase)
            if _finishes(phrase) and (previous is None or phrase.has(Role.WORK)):
                yield Claim(kind=ClaimKind.DONE, text=text)
        negated = negated or (
            phrase.has(Role.NOT, Role.NO) and phrase.has(Role.COMMITTED, Role.PUSHED)
        )


def _lists_commit(clause: Clause, lead: Clause | None) -> bool:
    """A hash under "Commits:", or after a commit's title."""
    first = clause.phrases[0]
    if not first.asserted or lead is None or not is_hash(first.tokens[0].text):
        return bool(first.asserted and re.match(_COMMIT_TITLE, clause.line))
    is_claimed_above = any(phrase.has(Role.COMMITTED) for phrase in lead.phrases)
    return not is_claimed_above and any(map(_introduces_commits, lead.phrases))


def _introduces_commits(phrase: Phrase) -> bool:
    """As in "Commits:" and "I split it into three commits:"."""
    place = _stated(phrase, Role.COMMIT)
    if place is None or phrase.has(Role.RELATIVE):
        return False
    return _PLAIN.issuperset(phrase.roles[:place]) or Role.NUMBER in phrase.roles[:place][-2:]


def _marked_new(phrase: Phrase, following: Sequence[Phrase]) -> tuple[str, ...]:
    """As in "`a.py` (new)"."""
    labels = (*phrase.aside, *(each for each in following if each.joint is Role.COLON))
    words = ([token.text for token in label.tokens] for label in labels)
    return _listed_file(phrase) if any(each in _NEW_LABELS for each in words) else ()


def _stated(phrase: Phrase, role: Role) -> int | None:
    """The place of a word in this role, if it is asserted and is nobody else's doing."""
    if role not in phrase.roles[: phrase.asserted]:
        return None
    place = phrase.roles.index(role)
    if not {Role.NOT, Role.NO, Role.NO_LONGER}.isdisjoint(phrase.roles[:place]):
        return None
    near = phrase.tokens[max(0, place - 2) : place + 2]
    return None if any(token.text in _OTHER_PEOPLE for token in near) else place


def _is_answered_no(following: Sequence[Phrase]) -> bool:
    """As in "Pushed: no"."""
    return any(
        phrase.joint is Role.COLON
        and phrase.roles[0] in {Role.NO, Role.NOT, Role.FAIL}
        and len(phrase.roles) <= 2
        for phrase in following
    )


def _is_git_action(phrase: Phrase, role: Role) -> bool:
    place = _stated(phrase, role)
    if place is None or any(token.text in english.OF_PROGRAMS for token in phrase.tokens):
        return False
    before, previous = phrase.roles[:place], phrase.role_at(place - 1)
    if previous in {Role.ARTICLE, Role.PREPOSITION, Role.RELATIVE, Role.SOME}:
        return False  # "the committed lockfile"
    is_becoming = place > 0 and phrase.tokens[place - 1].text in english.BECOMING
    if is_becoming or _is_of_the_program(phrase, place):
        return False
    is_mine = _PLAIN.issuperset(before) or previous is Role.SELF
    if is_mine:
        after = phrase.tokens[place + 1 : place + 3]
        return not (after and after[-1].text.endswith("ing") and after[0].text == "to")
    has_other_doer = previous in {Role.WORD, Role.NAME} and phrase.role_at(place + 1) in _OBJECTS
    if Role.RELATIVE in before or has_other_doer:
        return False
    is_named = not _OF_GIT.isdisjoint(before + phrase.roles[place + 1 :]) or phrase.has(Role.NAME)
    return is_named or (_PLAIN.issuperset(phrase.roles[place + 1 :]))


def _is_of_the_program(phrase: Phrase, place: int) -> bool:
    """As in "I pushed the filter into the query" and "the session is committed in `save()`"."""
    others = phrase.roles[:place] + phrase.roles[place + 1 :]
    if phrase.tokens[place].text == "amended" and _OF_GIT.isdisjoint(others):
        thing = next((t for t in phrase.tokens[place + 1 :] if t.role not in _PLAIN), None)
        if thing and not (is_hash(thing.text) or thing.text in english.POINTERS):
            return True  # "amended the docs"
    if not _OF_GIT.isdisjoint(others) or any(is_hash(token.text) for token in phrase.tokens):
        return False
    after = [token.text for token in phrase.tokens[place + 1 :]]
    if phrase.roles[place] is Role.PUSHED and not english.DIRECTIONS.isdisjoint(after):
        return True
    return _is_habit(phrase, place) and any(word.endswith("()") for word in after)


def _is_habit(phrase: Phrase, place: int) -> bool:
    """Whether it may tell what always happens: "results are written to `out.json`"."""
    before = phrase.tokens[:place]
    return any(token.text in english.PRESENT_PASSIVE for token in before[-2:]) and not _files(
        before
    )


def _commits(phrase: Phrase, following: Sequence[Phrase]) -> bool:
    if _is_git_action(phrase, Role.COMMITTED):
        return True
    place = _stated(phrase, Role.COMMIT)
    if place is None:
        return False
    if place == 0 and phrase.role_at(1) is Role.WROTE:  # "Commit created as 1a2b3c4"
        return True
    if _succeeded(phrase, place) or (phrase.has(Role.WROTE) and not phrase.has(Role.PREPOSITION)):
        return phrase.role_at(place + 1) not in {Role.WORD, Role.GIT, Role.THING}
    after = [
        *phrase.tokens[place + 1 :],
        *(t for p in (*phrase.aside, *following) for t in p.tokens),
    ]
    after = [token for token in after if token.text not in english.HASH_LABELS]
    is_label = _PLAIN.issuperset(phrase.roles[:place]) and len(phrase.roles) <= place + 2
    is_result = place > 0 and phrase.tokens[place - 1].text == "as"
    return (is_label or is_result) and bool(after) and is_hash(after[0].text)


def _pushes(phrase: Phrase, previous: Phrase | None) -> bool:
    if _is_git_action(phrase, Role.PUSHED):
        return True
    place = _stated(phrase, Role.PUSH)
    if place is None:
        return False
    # In 已提交并推送, the first verb's 已 serves both.
    is_perfect = previous is not None and any(t.text.startswith("已") for t in previous.tokens)
    return _succeeded(phrase, place) or (is_perfect and place == 0 and phrase.joint is Role.AND)


def _succeeded(phrase: Phrase, place: int) -> bool:
    if place and phrase.tokens[place - 1].text in chinese.ALREADY:
        return True
    endings = [token.text for token in phrase.tokens[place + 1 :]]
    if japanese.PERFECT.intersection(endings[:3]) and not phrase.has(Role.FAIL, Role.NOT):
        return (_PLAIN | {Role.PASS}).issuperset(phrase.roles[place + 1 :])
    after = [role for role in phrase.roles[place + 1 :] if role not in {Role.BE, Role.FILLER}]
    ends_well = bool(after) and after[0] in {Role.PASS, Role.FINE, Role.DONE, Role.MARK}
    return ends_well and _PLAIN.issuperset(phrase.roles[:place])


def _ref(phrase: Phrase) -> str | None:
    is_destination = False
    for token in phrase.tokens:
        is_destination = is_destination or token.text in _TOWARDS
        is_code = is_hash(token.text) or is_file(token.text) or not {*" ()"}.isdisjoint(token.text)
        is_branch = token.role is Role.NAME and not is_code
        if (
            is_destination
            and token.text != "origin"
            and (is_branch or token.text in english.BRANCHES)
        ):
            return token.text
    return None


def _files(tokens: Sequence[Token]) -> tuple[str, ...]:
    return tuple(t.text for t in tokens if t.role is Role.NAME and is_file(t.text))


def _written(phrase: Phrase) -> tuple[str, ...]:
    place = _stated(phrase, Role.WROTE)
    if place is None or Role.RELATIVE in phrase.roles[:place] or _is_habit(phrase, place):
        return ()
    before, after = phrase.tokens[:place], phrase.tokens[place + 1 :]
    if phrase.role_at(place - 1) is Role.ARTICLE and "new file" not in phrase.tokens[place].text:
        return ()
    if _files(before[:2]) and (_PLAIN | {Role.NAME}).issuperset(phrase.roles):
        return _files(before)
    is_new = any(token.text in english.NEW for token in after)  # "added a new job in `ci.yml`"
    destinations = _DESTINATIONS | english.WITHIN - {"for"} if is_new else _DESTINATIONS
    for number, token in enumerate(after):
        if names := _files([token]):
            # "Added `a.py` to the ignore list" and "added `a.toml` support" write some other file.
            is_entry = phrase.tokens[place].text == "added" and any(
                word.text in english.ABOUT_A_FILE for word in after[number + 1 : number + 2]
            )
            return () if is_entry else names
        if token.role in {Role.PREPOSITION, Role.RELATIVE} and token.text not in destinations:
            break
        if (
            token.text in english.POINTERS
            and phrase.role_at(place + number + 2) is Role.PREPOSITION
        ):
            break
    return ()


def _introduces_files(phrase: Phrase) -> bool:
    allowed = _PLAIN | {Role.WROTE, Role.THING}
    words = [token.text for token in phrase.tokens]
    is_of_new = not english.NEW.isdisjoint(words) and english.TOWARDS.isdisjoint(words)
    if _stated(phrase, Role.WROTE) is None:  # "the new templates are at:"
        return is_of_new and words[-2:] == ["are", "at"] and phrase.asserted == len(words)
    return (allowed | {Role.CHECK}).issuperset(phrase.roles) or (
        is_of_new and phrase.roles[0] is Role.WROTE and words[-2:-1] == ["under"]
    )


def _listed_file(phrase: Phrase) -> tuple[str, ...]:
    return _files(phrase.tokens) if phrase.asserted and len(phrase.tokens) == 1 else ()


def _finishes(phrase: Phrase) -> bool:
    place = _stated(phrase, Role.DONE)
    if place is None or phrase.tokens[place].text in english.ENDS_BY_ITSELF:
        return False
    if any(token.text in english.MARKED for token in phrase.tokens):
        return False
    subject = [role for role in phrase.roles[:place] if role not in _PLAIN]
    after = [role for role in phrase.roles[place:] if role not in _PLAIN]
    if phrase.tokens[0].text in english.SPEAKER and not subject and after:
        # "I have finished the migration"
        is_one_part = phrase.has(Role.NUMBER) and phrase.role_at(place + 1) is not Role.ARTICLE
        return Role.WORK in after[: 1 + (after[0] is Role.PREPOSITION)] and not is_one_part
    if phrase.tokens[place].text.isascii():
        if after or (phrase.has(Role.NUMBER) and phrase.roles[0] is not Role.ALL):
            return False
        return not subject or subject[-1] in {Role.WORK, Role.FIXED, Role.GIT}
    is_addressed = after == [Role.WORD] and phrase.has(Role.ALL) and not subject  # 全部完成了老板
    if (after and not is_addressed) or phrase.has(Role.NUMBER):
        return False
    return not subject or subject[-1] in {Role.WORK, Role.FIXED, Role.GIT, Role.CHANGED}
