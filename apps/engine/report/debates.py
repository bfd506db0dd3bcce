"""A case in a report: its view, and how far this ledger's user may believe it."""

from collections import Counter

from attrs import asdict, evolve, frozen

from upheld.domain.assessment.assess import Assessment
from upheld.domain.errors import UpheldError
from upheld.domain.findings import FindingKind
from upheld.domain.ledger.pins import MALFORMED
from upheld.domain.maip.pins import OPENING
from upheld.domain.maip.view import Basis, CaseView
from upheld.domain.review.attached_tests import ReviewersTest, TestOutcome, reviewers_tests
from upheld.domain.review.comments import Comment, comments_of
from upheld.domain.review.dossier import tree_in
from upheld.domain.trust.keys import Purpose
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import listed
from upheld.engine.context import Context
from upheld.engine.maip.status import view_of
from upheld.engine.report.records import Credit, Records
from upheld.engine.stored_case import StoredCase
from upheld.engine.track_record import TrackRecord

_STANDING = (FindingKind.REVIEW_FAILED, FindingKind.REVIEW_PASSED)


@frozen(kw_only=True)
class Debate(CaseView):
    credit: Credit
    problem: str = ""  # why it cannot be shown
    ruling_doubted: bool = False  # its key is not trusted for rulings, so it gives no verdict
    time: str = ""  # of its opening
    tree: str | None = None  # the one that was reviewed, if this clone has the packet
    is_stale: bool = False  # the files have changed since
    outcome: str = ""  # what a person says was true, where the reviewers did not agree
    comments: tuple[Comment, ...] = ()
    tests: tuple[ReviewersTest, ...] = ()

    @property
    def stands(self) -> bool:
        return self.credit is Credit.TRUSTED and not self.is_stale

    @property
    def is_against(self) -> bool:
        if word := self.verdict or self.outcome:
            return word == Verdict.FAIL
        return 2 * sum(vote.verdict is Verdict.FAIL for vote in self.votes) > len(self.votes)

    @property
    def conclusion(self) -> str:
        """How it came out, in words. Empty while there are no votes."""
        if self.basis is Basis.RULING:
            return f"A person ruled {self.verdict or 'on it'}. {self.ruling}"
        outcome = f" A person found that {self.outcome} was right." if self.outcome else ""
        if self.basis is Basis.FAILING_TEST:
            tests = listed([t.path for t in self.tests if t.outcome is TestOutcome.REGRESSION])
            return (
                f"A reviewer's test, {tests}, fails on the change and passes without it.{outcome}"
            )
        tally = Counter(vote.verdict for vote in self.votes).most_common()
        votes = ", ".join(f"{count} {verdict}" for verdict, count in tally)
        return f"The votes are {votes}.{outcome}" if votes else outcome.strip()


def debate(context: Context, records: Records, case: str, judged: Assessment) -> Debate:
    try:
        return _debate(StoredCase(context, case), records, judged)
    except UpheldError as error:
        problem = str(error)
    except MALFORMED:  # anyone who can sync can open a case
        problem = "Its records are malformed."
    return Debate(case=case, next="", credit=Credit.UNREADABLE, problem=problem)


def _debate(stored: StoredCase, records: Records, judged: Assessment) -> Debate:
    view, humans = view_of(stored), records.trust.believed(Purpose.RULINGS)
    is_doubted = view.basis is Basis.RULING and not stored.rulings_by(humans)
    if is_doubted:
        view = evolve(view, verdict=None, basis=None)
    reviewed, current = tree_in(stored.dossier() or ""), stored.case.round
    still_counts = any(f.subject == view.case and f.kind in _STANDING for f in judged.found)
    outcomes = TrackRecord(stored.context).outcomes(stored) if humans else ()
    return Debate(
        **asdict(view, recurse=False),
        credit=records.credit(stored.orchestrator, Purpose.CLAIMS),
        ruling_doubted=is_doubted,
        time=min(pin.time for pin in stored.pins(OPENING)),
        tree=reviewed,
        is_stale=bool(judged.tree and reviewed) and reviewed != judged.tree and not still_counts,
        outcome=next((verdict for verdict, _ in outcomes), ""),
        comments=tuple(comments_of(current.positions.values() if current and view.votes else ())),
        tests=tuple(dict.fromkeys(reviewers_tests(stored.of_type("CHALLENGE")))),
    )
