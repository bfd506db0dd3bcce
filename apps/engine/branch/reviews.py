"""The reviews that were held on a branch's files."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from attrs import evolve

from upheld.domain.errors import UpheldError
from upheld.domain.files import is_log, is_only_prose
from upheld.domain.findings import Finding
from upheld.domain.ledger.pins import MALFORMED
from upheld.domain.maip.view import Basis
from upheld.domain.review.comments import comments_of
from upheld.domain.review.dossier import tree_in
from upheld.domain.review.standing import finding_of
from upheld.domain.trust.keys import Purpose
from upheld.engine.context import Context
from upheld.engine.maip.status import view_of
from upheld.engine.stored_case import StoredCase, case_names

_CASES_SEARCHED = 50


def standing_reviews(context: Context, tree: str, changed: Collection[str]) -> Iterator[Finding]:
    """Each review of these very files. Failing that, the newest of an earlier state of them."""
    is_reviewed = False
    earlier: list[Finding] = []
    for name in case_names(context)[:_CASES_SEARCHED]:
        with suppress(UpheldError, *MALFORMED):  # the report and `audit` tell of a damaged case
            stored = StoredCase(context, name)
            if (reviewed := tree_in(stored.dossier() or "")) is None:
                continue
            since = {each.path for each in context.workspace.diff(reviewed, tree)}
            if since.issuperset(changed):  # it saw nothing of this work
                continue
            found, is_current = _told(stored, since, changed)
            if found and is_current:
                is_reviewed = True
                yield found
            elif found:
                earlier.append(found)
    yield from () if is_reviewed else earlier[:1]


def _told(
    stored: StoredCase, since: Collection[str], changed: Collection[str]
) -> tuple[Finding | None, bool]:
    view, trust, last = view_of(stored), stored.context.trust(), stored.case.round
    if stored.orchestrator not in trust.believed(Purpose.CLAIMS):
        return None, False
    if view.basis is Basis.RULING and not stored.rulings_by(trust.believed(Purpose.RULINGS)):
        view = evolve(view, verdict=None, basis=None)
    comments = comments_of(last.positions.values() if last and view.votes else (), changed)
    challenges = last.challenges.values() if last else ()
    tests = [each.payload["test"]["path"] for each in challenges if each.shows_regression]
    cited = {each.file for each in comments}
    is_of_prose = all(map(is_only_prose, changed))
    matter = (path for path in since if is_of_prose or not is_only_prose(path))
    altered = {path for path in matter if not is_log(path)} | cited.intersection(since)
    return finding_of(view, comments, tests, altered), not altered
