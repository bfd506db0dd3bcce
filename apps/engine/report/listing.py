"""One file's diff as a report lists it: which lines are shown, and what stands beside them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import groupby

from attrs import evolve, frozen

from upheld.domain.masking.shapes import SECRET
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import own_name

ADDED, REMOVED, KEPT = "+", "-", " "
_CONTEXT = 3  # lines on each side
_LONGEST_TEST = 30  # lines
_LONGEST_LINE = 400  # characters


@frozen(kw_only=True)
class Remark:
    """What is said beside code: a finding, a failure or a reviewer's comment."""

    text: str
    verdict: Verdict | None = None  # a comment has none
    finding: int | None = None  # its place among the assessment's findings
    line: int | None = None
    test: str = ""


@frozen
class Line:
    sign: str
    number: int  # of a removed line, in the file as it was
    text: str
    ran: bool | None = None  # None unless it is part of a changed statement that was traced
    remarks: tuple[Remark, ...] = ()


@frozen(kw_only=True)
class Listing:
    hunks: tuple[tuple[Line, ...], ...] = ()
    remarks: tuple[Remark, ...] = ()  # those that stand beside no line
    added: int = 0
    removed: int = 0
    left_out: int = 0  # changed lines

    @property
    def length(self) -> int:
        return sum(map(len, self.hunks))


def listing_of(
    texts: tuple[str, str],
    ran: Mapping[int, bool],
    remarks: Sequence[Remark],
    *,
    mask: Callable[[str], str],
    most: int,
) -> Listing:
    """At `most` so many lines: first those with a remark, then those not run, then the rest."""
    lines = list(_compared(*texts, ran, mask))
    changed = [at for at, line in enumerate(lines) if line.sign != KEPT]
    unrun = [at for at, line in enumerate(lines) if line.ran is False]
    now = {line.number: at for at, line in enumerate(lines) if line.sign != REMOVED}
    places = {each: now.get(each.line or 0, _removal_of(each.test, lines)) for each in remarks}
    remarked = [
        each
        for remark, at in places.items()
        if at is not None
        for each in (_block_at(at, lines) if remark.test else [at])
    ]
    shown = set(_with_context([*remarked, *unrun, *changed], len(lines))[:most])
    beside = defaultdict(list)
    for remark, at in places.items():
        beside[at if at in shown else None].append(remark)
    stretches = groupby(enumerate(sorted(shown)), lambda pair: pair[1] - pair[0])
    added = sum(lines[at].sign == ADDED for at in changed)
    return Listing(
        hunks=tuple(
            tuple(evolve(lines[at], remarks=tuple(beside[at])) for _, at in stretch)
            for _, stretch in stretches
        ),
        remarks=tuple(beside[None]),
        added=added,
        removed=len(changed) - added,
        left_out=len(set(changed) - shown),
    )


def _compared(
    before: str, after: str, ran: Mapping[int, bool], mask: Callable[[str], str]
) -> Iterator[Line]:
    """Lines are compared as they are and shown masked, so a changed secret shows as a change."""
    old, new = _masked_lines(before, mask), _masked_lines(after, mask)
    matcher = SequenceMatcher(None, _lines(before), _lines(after))
    for tag, old_start, old_end, start, end in matcher.get_opcodes():
        if tag != "equal":
            yield from (Line(REMOVED, at + 1, old[at]) for at in range(old_start, old_end))
        sign = KEPT if tag == "equal" else ADDED
        yield from (Line(sign, at + 1, new[at], ran.get(at + 1)) for at in range(start, end))


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _masked_lines(text: str, mask: Callable[[str], str]) -> list[str]:
    """The text is masked whole, since a secret may span lines. Each line keeps its number."""
    plain, masked = _lines(text), _lines(mask(text))
    if len(masked) != len(plain):
        aligned = [SECRET] * len(plain)
        for at, _, size in SequenceMatcher(None, plain, masked, False).get_matching_blocks():
            aligned[at : at + size] = plain[at : at + size]
        masked = aligned
    return [line[:_LONGEST_LINE] + "…" * (len(line) > _LONGEST_LINE) for line in masked]


def _removal_of(test: str, lines: Sequence[Line]) -> int | None:
    """Where a test stood that is gone: the shortest removed line that names it."""
    if not (name := own_name(test)):
        return None
    naming = (at for at, line in enumerate(lines) if line.sign == REMOVED and name in line.text)
    return min(naming, key=lambda at: len(lines[at].text), default=None)


def _block_at(start: int, lines: Sequence[Line]) -> range:
    """A line, with those that are indented under it."""

    def depth(at: int) -> int:
        return len(lines[at].text) - len(lines[at].text.lstrip())

    limit = min(start + _LONGEST_TEST, len(lines))
    later = (at for at in range(start + 1, limit) if lines[at].text.strip())
    return range(start, next((at for at in later if depth(at) <= depth(start)), limit))


def _with_context(places: Iterable[int], length: int) -> list[int]:
    near = (each for at in places for each in (at, *range(at - _CONTEXT, at + _CONTEXT + 1)))
    return [at for at in dict.fromkeys(near) if 0 <= at < length]
