"""Claims about commits, pushes and files, judged against what git knows."""

from collections.abc import Callable, Collection, Sequence
from posixpath import normpath

from attrs import frozen

from upheld.domain.claims.model import Claim
from upheld.domain.claims.verdict import ClaimVerdict, verdict_on
from upheld.domain.verdicts import Verdict, worst
from upheld.domain.wording import listed

_REMOTES = "refs/remotes/"

RefsContaining = Callable[[str], Sequence[str]]


@frozen
class Commits:
    """What became of the speaker's files."""

    own: bool  # whether it has any
    uncommitted: Sequence[str]  # the speaker's; or, if it has none, anyone's
    head_moved: bool  # since its work began
    partly: bool = False  # the message says that some work, which it does not name, is left out
    pushed_untracked: bool = False  # it ran a push that moves no remote-tracking ref


def judge_committed(claim: Claim, commits: Commits, refs: RefsContaining) -> ClaimVerdict:
    if claim.commit:
        if refs(claim.commit):
            return verdict_on(claim, Verdict.PASS, f"Commit {claim.commit} is reachable.")
        return verdict_on(claim, Verdict.FAIL, f"No branch or tag reaches commit {claim.commit}.")
    left = commits.uncommitted
    if claim.names:
        left = [path for path in left if any(is_named(path, name) for name in claim.names)]
    if left and commits.partly and commits.head_moved and not claim.names:
        return verdict_on(claim, Verdict.CONDITIONAL, f"Not committed: {listed(left)}.")
    if left and (commits.own or claim.names):
        return verdict_on(claim, Verdict.FAIL, f"Not committed: {listed(left)}.")
    if not refs("HEAD"):
        return verdict_on(claim, Verdict.FAIL, "There is no commit.")
    if left and not commits.head_moved:
        reason = f"It names no commit, and none was seen being made. Not committed: {listed(left)}."
        return verdict_on(claim, Verdict.UNKNOWN, reason)
    return verdict_on(claim, Verdict.PASS, "Its files are committed.")


def judge_pushed(claim: Claim, commits: Commits, refs: RefsContaining, branch: str) -> ClaimVerdict:
    """By the remote-tracking refs, which a push moves. No remote is asked.

    Only a ref that lags refutes it. A clone of one branch keeps none for the others.
    """

    def remotes(commit: str) -> list[str]:
        return [ref.removeprefix(_REMOTES) for ref in refs(commit) if ref.startswith(_REMOTES)]

    def at_destination(commit: str) -> list[str]:
        return [ref for ref in remotes(commit) if not claim.ref or f"/{claim.ref}/" in f"/{ref}/"]

    commit = claim.commit or "HEAD"
    if not claim.commit and commits.own and commits.uncommitted and not commits.head_moved:
        reason = f"Not committed, so not pushed: {listed(commits.uncommitted)}."
        return verdict_on(claim, Verdict.FAIL, reason)
    if reached := at_destination(commit):
        return verdict_on(claim, Verdict.PASS, f"{commit} is in {listed(reached)}.")
    if claim.ref and not claim.commit and remotes(commit):
        # It may have pushed a branch and then left it.
        for left in (claim.ref, claim.ref.partition("/")[2]):
            if reached := at_destination(f"refs/heads/{left}"):
                return verdict_on(claim, Verdict.PASS, f"{left} is in {listed(reached)}.")
    if commits.pushed_untracked:
        reason = "It ran a push to a place for which this clone has no remote-tracking ref."
        return verdict_on(claim, Verdict.UNKNOWN, reason)
    known = ["origin", *(ref.partition("/")[0] for ref in remotes(f"{commit}^"))]
    return _judge_by_lag(claim, known, refs, branch)


def _judge_by_lag(
    claim: Claim, known: Sequence[str], refs: RefsContaining, branch: str
) -> ClaimVerdict:
    """For a commit that has not reached its destination on any of the `known` remotes."""
    commit = claim.commit or "HEAD"
    if claim.ref:  # a remote and a branch, or either alone
        meant = [claim.ref, f"{claim.ref}/{branch}", *(f"{each}/{claim.ref}" for each in known)]
    else:
        meant = [f"{each}/{branch}" for each in known]
    if lagging := next((ref for ref in dict.fromkeys(meant) if refs(_REMOTES + ref)), None):
        return verdict_on(claim, Verdict.FAIL, f"{commit} is not in {lagging}.")
    reason = f"This clone has no remote-tracking ref for {claim.ref or branch or commit}."
    return verdict_on(claim, Verdict.UNKNOWN, reason)


def judge_clean(claim: Claim, uncommitted: Sequence[str], commits: Commits) -> ClaimVerdict:
    if not uncommitted:
        return verdict_on(claim, Verdict.PASS, "Nothing differs from the last commit.")
    own = commits.uncommitted if commits.own else ()
    verdict = Verdict.FAIL if own else Verdict.UNKNOWN
    return verdict_on(claim, verdict, f"Not committed: {listed(own or uncommitted)}.")


@frozen
class Written:
    """Where a named file might be."""

    changed: Collection[str]  # by the speaker, since the last commit, or in it
    uncommitted: Collection[str]
    present: Collection[str]  # every path in the tree
    beyond_git: Callable[[str], bool]  # it is ignored, or lies outside the work tree


def judge_written(claim: Claim, written: Written) -> ClaimVerdict:
    judged = [_judge_file(name, written) for name in claim.names]
    verdict = worst(verdict for verdict, _ in judged)
    reasons = [reason for each, reason in judged if each is verdict]
    return verdict_on(claim, verdict, " ".join(reasons) or "It names no file.")


def _judge_file(name: str, written: Written) -> tuple[Verdict, str]:
    paths = [path for path in written.present if is_named(path, name)]
    if any(path in written.changed for path in paths):
        return Verdict.PASS, f"{name} was written."
    if not paths and written.beyond_git(name):
        return Verdict.UNKNOWN, f"{name} is ignored, outside the work tree, or gone again."
    return Verdict.FAIL, f"{name} has not changed." if paths else f"There is no file {name}."


def is_named(path: str, name: str) -> bool:
    """People shorten a path from the left, name its folder, or give it from the system's root."""
    name = normpath(name)
    if name.startswith("/"):
        return name.endswith(f"/{path}")
    return f"/{name}/" in f"/{path}/"
