"""Claims about what a change contains, judged against its files before and after.

Words are loose, so only a plain contradiction refutes one. In doubt the verdict is UNKNOWN.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from posixpath import basename

from attrs import evolve, frozen

from upheld.domain.change.languages import holds_test_code
from upheld.domain.change.model import Change, TestPair
from upheld.domain.claims.model import Claim, ClaimKind, Message
from upheld.domain.claims.repository import is_named
from upheld.domain.claims.verdict import ClaimVerdict, verdict_on
from upheld.domain.files import FileRole, role_of
from upheld.domain.verdicts import Verdict, worst
from upheld.domain.wording import counted, listed

_NO_CHANGE_SHOWS_IT = "No change on record shows it."
_MAY_BE_A_TEST = r"(?i)test|spec\b|assert|expect|should|>>>"
_MULTIPLIES_TESTS = r"(?i)param|each|\bfor\b|subtest|\bRun\(|case|Theory|macro|\bclass \w+\("
_DEFINES = r"\b(?:def|function|class|fn|func|fun) +"

Judged = tuple[Verdict, str]


@frozen(slots=False)
class Work:
    """What the speaker is known to have changed."""

    change: Change
    is_whole: bool  # it changed nothing but these files, and all of them could be read

    @cached_property
    def texts(self) -> Mapping[str, tuple[str, str]]:
        return {path: file.texts for path, file in self.change.files.items()}


def judge_work(claim: Claim, work: Work, message: Message) -> ClaimVerdict:
    """On added tests, and on a symbol that was added or deleted."""
    if work.is_whole and not work.texts:
        if claim.is_first_person or message.says_done:
            unmade = verdict_on(claim, Verdict.UNKNOWN, "No file was changed.")
            return evolve(unmade, lacks_change=True)
        return verdict_on(claim, Verdict.UNKNOWN, _NO_CHANGE_SHOWS_IT)  # it may be another's work
    if message.looks_back:
        work = evolve(work, is_whole=False)
    if claim.kind is ClaimKind.TESTS_ADDED:
        return verdict_on(claim, *_on_added_tests(claim.count, work))
    judge = _on_added_symbol if claim.kind is ClaimKind.SYMBOL_ADDED else _on_deleted_symbol
    return verdict_on(claim, *judge(claim.names[0], work))


def _on_added_tests(count: int | None, work: Work) -> Judged:
    """A count may be of some of them, so only one that is too high is false."""
    if any(map(holds_test_code, work.change.late)):
        return Verdict.UNKNOWN, "The changed files were too slow to read."
    added = work.change.tests_now(_may_be_called_new)
    tests = work.change.tests_now(lambda pair: _may_be_called_new(pair) or pair.asks_more)
    cases = sum(len(test.cases) or 1 for test in tests)
    assertions = sum(len(test.assertions) or 1 for test in tests)
    found = f"The change adds {counted(len(added), 'test')}."
    if cases >= (count or 1):
        return Verdict.PASS, found if added else "The change adds to existing tests."
    testlike = {
        path: after
        for path, (before, after) in work.texts.items()
        if after and re.search(_MAY_BE_A_TEST, "\n".join([path, *_new_lines(before, after)]))
    }
    may_be_more = any(re.search(_MULTIPLIES_TESTS, text) for text in testlike.values())
    is_too_high = added and assertions < (count or 1) and len(testlike) == 1
    if work.is_whole and (not testlike or (is_too_high and not may_be_more)):
        return Verdict.FAIL, found
    return Verdict.UNKNOWN, f"Only {counted(cases, 'new test')} could be counted."


def _may_be_called_new(pair: TestPair) -> bool:
    """So may one that took another's place, under a new name and with other code."""
    return pair.before is None or (pair.is_edited and not pair.is_in_place)


def _new_lines(before: str, after: str) -> set[str]:
    return set(after.splitlines()) - set(before.splitlines())


def _on_added_symbol(name: str, work: Work) -> Judged:
    holders = [path for path, (_, after) in work.texts.items() if _uses(name, after)]
    if holders:  # a stub that was filled in is as good as new
        return Verdict.PASS, f"`{name}` is in {listed(holders, 3)}."
    loosely = _letters(name)
    is_near = any(loosely in _letters(f"{path} {texts}") for path, texts in work.texts.items())
    verdict = Verdict.FAIL if work.is_whole and not is_near else Verdict.UNKNOWN
    return verdict, f"No changed file has `{name}`."


def _on_deleted_symbol(name: str, work: Work) -> Judged:
    texts = work.texts
    if lost := [path for path, (old, new) in texts.items() if _uses(name, old) > _uses(name, new)]:
        return Verdict.PASS, f"`{name}` was taken out of {listed(lost, 3)}."
    definition = rf"{_DEFINES}{re.escape(name)}\b"
    kept = [p for p, both in texts.items() if all(re.search(definition, t) for t in both)]
    if kept and work.is_whole:
        return Verdict.FAIL, f"{listed(kept, 3)} still defines `{name}`."
    return Verdict.UNKNOWN, f"No changed file has lost `{name}`."


def _uses(name: str, text: str) -> int:
    if name not in text:
        return 0
    return len(re.findall(rf"(?<!\w){re.escape(name)}(?!\w)", text))


def _letters(text: str) -> str:
    return text.lower().replace("_", "").replace("-", "")


def judge_deleted(claim: Claim, work: Work, present: Collection[str]) -> ClaimVerdict:
    judged = [_on_deleted_file(name, work, present) for name in claim.names]
    verdict = worst(verdict for verdict, _ in judged)
    return verdict_on(claim, verdict, " ".join(why for each, why in judged if each is verdict))


def _on_deleted_file(name: str, work: Work, present: Collection[str]) -> Judged:
    remaining = [path for path in present if is_named(path, name)]
    deleted = (path for path, file in work.change.files.items() if file.after is None)
    if not remaining or any(is_named(path, name) for path in deleted):
        return Verdict.PASS, f"{name} is gone."
    # It may have been written anew, or only taken off some list.
    stem = basename(name).rpartition(".")[0]
    is_unclear = any(stem in f"{path} {before}" for path, (before, _) in work.texts.items())
    is_false = work.is_whole and bool(work.texts) and name in remaining and not is_unclear
    return Verdict.FAIL if is_false else Verdict.UNKNOWN, f"{listed(remaining, 3)} is still there."


def judge_only_changed(
    claim: Claim, changed: Sequence[str], edited: Collection[str], message: Message
) -> ClaimVerdict:
    """Only code refutes it, and only if the speaker surely `edited` that just now."""
    if not changed:
        return verdict_on(claim, Verdict.UNKNOWN, _NO_CHANGE_SHOWS_IT)
    others = [path for path in changed if not any(is_named(path, name) for name in claim.names)]
    others = [path for path in others if not message.mentions.names_file(path)]
    roles = {path: role_of(path) for path in others if path in edited}
    if message.tells_of_edited_tests:
        others = [path for path in others if roles.get(path) is not FileRole.TESTS]
    if not others:
        return verdict_on(claim, Verdict.PASS, "It changed no file that it does not speak of.")
    has_code = any(roles.get(path) in (FileRole.SOURCE, FileRole.TESTS) for path in others)
    verdict = Verdict.FAIL if has_code else Verdict.UNKNOWN
    return verdict_on(claim, verdict, f"Also changed: {listed(others)}.")
