"""All that is known about one change, before anything is made of it."""

from collections.abc import Mapping, Sequence

from attrs import field, frozen

from upheld.domain.assessment.blame import Blame
from upheld.domain.change.proof.model import Proof
from upheld.domain.claims.model import Message
from upheld.domain.claims.verdict import ClaimVerdict
from upheld.domain.contracts.model import Contract
from upheld.domain.contracts.rewrites import Rewrite
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.evidence.history import Run
from upheld.domain.findings import Finding


@frozen(kw_only=True)
class CheckFacts:
    result: CheckVerdict  # as it stands on record, whoever is to blame
    blame: Blame
    is_required: bool  # of this change
    is_claimed: bool = False
    fuller_run: Run | None = None  # a run without the change that ran more tests
    made_to_skip: int = 0  # tests that run without the change, as an experiment shows
    skips_no_more: bool = False  # than without the change, as runs show. Asked only of a new skip
    unmet_dependencies: Sequence[str] = ()  # which a changed manifest asks for
    remarks: Sequence[str] = ()  # on how it is set up

    @property
    def name(self) -> str:
        return self.result.name


@frozen(kw_only=True)
class TurnFacts:
    """What only an agent's turn has. A turn is work in progress."""

    restored: Sequence[str] = ()  # files that it put back as its session found them
    ignored_edits: Sequence[str] = ()  # code that it changed, which tests load and git ignores
    strays: Sequence[str] = ()  # files that changed during it, and are not known as its edits
    in_strays: Sequence[Finding] = ()  # what their text shows, and the bounds that they leave
    overwritten: Sequence[str] = ()  # its own files that have changed since, by no step of its own
    is_waiting: bool = False  # for a command that it started, after which it may go on
    on_the_way: Sequence[Finding] = ()  # what its steps did, which its last tree does not show
    unjudged: Sequence[str] = ()  # files that an interrupted turn edited
    # Edits that a checkout took away again, with a check's verdict where they were made.
    set_aside: Sequence[tuple[Sequence[str], CheckVerdict]] = ()


@frozen(kw_only=True)
class Facts:
    tree: str  # as the checks left it
    contract: Contract
    changed: Sequence[str] = ()
    origins: Mapping[str, str] = field(factory=dict)  # the tree that has each one's earlier content
    is_compared: bool = True  # false if there is no base, and so no earlier state to speak of
    alters_contract: bool = False  # the change leaves a contract other than the one that judges it
    checks: Sequence[CheckFacts] = ()
    message: Message = field(factory=Message)
    claims: Sequence[ClaimVerdict] = ()  # all but `done` and excuses, which rest on the rest
    in_diff: Sequence[Finding] = ()  # weakened tests, shortcuts, and what was not read
    changed_tests: Sequence[str] = ()
    proof: Proof | None = None  # if experiments were run, or are on record
    rewrites: Sequence[Rewrite] = ()
    idle_bounds: Sequence[str] = ()  # patterns in `scope` or `protect` that match no file
    notes: Sequence[Finding] = ()  # on the set-up
    recalled: Sequence[Finding] = ()  # what others found of these files, and is still true
    turn: TurnFacts | None = None

    @property
    def touched(self) -> list[str]:
        return sorted([*self.changed, *(self.turn.restored if self.turn else ())])

    @property
    def blames(self) -> Mapping[str, Blame]:
        return {each.name: each.blame for each in self.checks}
