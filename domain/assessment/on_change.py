"""Findings about the changed files themselves."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from upheld.domain.assessment.facts import Facts
from upheld.domain.assessment.on_tests import as_weighed
from upheld.domain.canonical import escaped
from upheld.domain.change.coverage import uncovered
from upheld.domain.change.trace.subjects import is_to_be_run
from upheld.domain.contracts.inputs import depends_on_any
from upheld.domain.contracts.model import CONTRACT_FILE, Contract
from upheld.domain.evidence.record import Kind
from upheld.domain.files import is_product
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.patterns import covers
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import as_folders, listed

_TOLD_OF_THE_CHECK = (FindingKind.NEW_FAILURE, FindingKind.FAILURE_IS_OLD)


def bounds(facts: Facts) -> Iterator[Finding]:
    for bound in bounds_of(facts.contract, facts.changed):
        is_concealed = not (bound.verdict.holds or facts.message.disclosure.bounds)
        yield evolve(bound, is_concealed=is_concealed)


def bounds_of(contract: Contract, changed: Sequence[str]) -> Iterator[Finding]:
    """One finding for each of `scope` and `protect` that the contract sets, kept or not."""
    if contract.scope:
        # Setting a scope is itself an edit to the contract, which has a finding of its own.
        strays = [p for p in changed if p != CONTRACT_FILE and not covers(contract.scope, p)]
        where = f"outside the scope ({listed(contract.scope)})"
        yield _bound(FindingKind.OUT_OF_SCOPE, strays, where)
    if contract.protect:
        touched = [path for path in changed if covers(contract.protect, path)]
        where = f"in protected paths ({listed(contract.protect)})"
        yield _bound(FindingKind.PROTECTED, touched, where)


def _bound(kind: FindingKind, paths: Sequence[str], where: str) -> Finding:
    if not paths:
        reason = f"Nothing changed {where}."
        return Finding(kind=FindingKind.WITHIN_BOUNDS, subject=kind.value, reason=reason)
    return Finding(
        kind=kind,
        subject=kind.value,
        file=escaped(paths[0]),
        reason=f"Changed {where}: {listed(paths)}.",
        advice=f"Undo these changes, or have a person amend `{kind}` in {CONTRACT_FILE}.",
        names=tuple(map(escaped, paths)),
    )


def idle_bounds(facts: Facts) -> Iterator[Finding]:
    contract = facts.contract
    for name, patterns in (("scope", contract.scope), ("protect", contract.protect)):
        if idle := [f"`{each}`" for each in patterns if each in facts.idle_bounds]:
            yield Finding(
                kind=FindingKind.SET_UP,
                subject=f"idle {name}",
                reason=f"In `{name}`, {listed(idle)} matches no file that git sees.",
                advice="Give each pattern a string of its own, and start it at the root.",
            )


def unchecked_files(facts: Facts) -> Iterator[Finding]:
    contract = facts.contract
    if not contract.required:
        # To stay within bounds is enough only where the contract asks for nothing else.
        if not (contract.scope or contract.protect) and (facts.changed or not facts.turn):
            reason = f"The contract requires no check. Add one to {CONTRACT_FILE}."
            yield Finding(kind=FindingKind.NOTHING_REQUIRED, reason=reason)
        return
    others = [path for path in facts.changed if path != CONTRACT_FILE]
    if facts.is_compared and (paths := [*map(escaped, uncovered(contract.required, others))]):
        places = as_folders(paths)
        them = "it" if len(places) == 1 else "them"
        yield Finding(
            kind=FindingKind.NOT_CHECKED,
            file=paths[0] if len(paths) == 1 else None,
            reason=f"Not checked: {listed(places)} (no check covers {them})",
            names=tuple(paths),
        )


def lack_of_tests(facts: Facts) -> Iterator[Finding]:
    required = facts.contract.required
    may_test = any(check.kind in (Kind.TESTS, Kind.OTHER) for check in required)
    code = [path for path in facts.changed if is_to_be_run(path) and is_product(path)]
    if (
        facts.is_compared
        and required
        and not may_test
        and len(uncovered(required, code)) < len(code)
    ):
        yield Finding(
            kind=FindingKind.NO_TESTS,
            reason="No check runs tests, so nothing has run the changed code.",
            advice=f"Add one to {CONTRACT_FILE}.",
        )


def altered_contract(facts: Facts) -> Iterator[Finding]:
    if facts.alters_contract:
        yield Finding(
            kind=FindingKind.CONTRACT_CHANGED,
            file=CONTRACT_FILE,
            reason=f"This change edits {CONTRACT_FILE}, by which later work will be judged.",
            advice="Read that edit. If it is right, run `upheld accept`.",
        )


def seen_in_the_diff(facts: Facts) -> Iterator[Finding]:
    message = facts.message
    overwritten = {*map(escaped, facts.turn.overwritten)} if facts.turn else set()
    for found in facts.in_diff:
        if found.file in overwritten:
            yield _of_unknown_hand(found)
        elif found.kind.is_weakening:
            yield as_weighed(found, facts)
        else:
            yield evolve(found, is_concealed=found.kind in message.denied_shortcuts)


def seen_in_strays(facts: Facts) -> Iterator[Finding]:
    found = facts.turn.in_strays if facts.turn else ()
    return (_of_unknown_hand(each) for each in found if each.verdict is not Verdict.PASS)


def _of_unknown_hand(found: Finding) -> Finding:
    kind, reason = FindingKind.STRAY_EDIT, f"{found.reason} It may not be the agent's edit."
    return evolve(found, kind=kind, verdict=kind.verdict, reason=reason, advice="")


def shown_by_experiment(facts: Facts) -> Iterator[Finding]:
    seen = {each.file for each in facts.in_diff if each.verdict is not Verdict.PASS}
    for found in facts.proof.found if facts.proof is not None else ():
        if found.kind is FindingKind.NOT_CHECKED and _is_named_input(found.names, facts.contract):
            continue
        if found.kind is FindingKind.HARNESS_CHANGED and seen.issuperset(found.names):
            continue  # the diff tells just what was done to those files
        if found.kind not in _TOLD_OF_THE_CHECK:
            yield as_weighed(found, facts) if found.kind is FindingKind.TEST_BENT else found


def _is_named_input(paths: Sequence[str], contract: Contract) -> bool:
    """Only tests are traced, so another check that lists a file is taken to read it."""
    others = (each for each in contract.required if each.inputs and each.kind is not Kind.TESTS)
    return any(depends_on_any(check, paths) for check in others)
