"""English words by role. The longest entry wins; `_` stands for a space."""

from upheld.domain.claims.reading.roles import (
    BUILD,
    LINT,
    TESTS,
    TYPES,
    Role,
    entries,
    lexicon,
)

_OF_KIND = (
    (
        Role.CHECK,
        TESTS,
        """test tests spec specs suite suites test_suite test_suites testsuite test_case
        test_cases cases test_run test_runs doctest doctests e2e unit-tests test-suite
        test_files spec_files test_results""",
    ),
    (Role.CHECK, BUILD, "build compile compilation rebuild compiler built compiled rebuilt"),
    (Role.CHECK, LINT, "lint linter linters linting"),
    (
        Role.CHECK,
        TYPES,
        """types typecheck typechecks type-check type-checks type_check type_checks typechecking
        type-checking type_checking typechecker type-checker type_checker typing typescript
        typescript_compilation typescript_compiler typescript_compile typescript_compiles
        ts_compiles ts_compilation ts_check""",
    ),
    (Role.WORKS, BUILD, "builds compiles"),
    (Role.WORKS, LINT, "lints lint-clean"),
    (Role.WORKS, TYPES, "type-clean"),
    (Role.PROBLEM, TYPES, "type_error type_errors type_issues ts_errors ts_error"),
)

_PLAIN = {
    Role.ANY_CHECK: "check checks ci pipeline everything gate gates verification validation",
    Role.THING: """script scripts config configuration helper helpers fixture fixtures data file
        files directory folder plan coverage harness setup rule rules artifacts cache system
        environment database server user code name names utility utilities""",
    Role.TEST_PART: """assertion assertions assert asserts snapshot snapshots expectation
        expectations tolerance threshold expected_value expected_values golden testpaths""",
    Role.PASS: """pass passes passed passing green succeed succeeds succeeded succeeding all-green
        exit_0 exits_0 exited_0 exit_code_0 exits_with_0 exited_with_0 exits_with_code_0
        exited_with_code_0 exit_status_0 exits_zero returns_0 went_through goes_through""",
    Role.FINE: """clean cleanly ok okay fine good successful successfully success happy clear works
        working satisfied check_out checks_out nothing_to_complain nothing_left_to_complain
        nothing_to_report nothing_to_fix""",
    Role.MARK: "✅ ✓ ✔ ☑ 🟢",
    Role.FAIL: """fail fails failed failing broken broke breaks to_break will_break red ❌ ✗ ✘ 🔴
        crash crashes crashed crashing times_out timed_out timing_out time_out hangs hung hanging
        flaky flakes erroring errored errors_out error_out unhappy complains complaining regressed
        exit_1 exits_1 exited_1 exit_code_1 exits_with_code_1 exited_with_code_1 exits_with_1
        non-zero nonzero unsuccessful blocked refused rejected panics panicked no_longer_holds
        in_a_failing_state in_a_broken_state""",
    Role.PROBLEM: """error errors warning warnings failure failures issue issues problem problems
        violation violations finding findings offense offenses offences complaints diagnostics
        regression regressions reported raises throws warns""",
    Role.UNCHECKED: """untested unverified unchecked unfinished incomplete unresolved unfixed
        gave_up out_of_time giving_up yet_to needs_fixing need_fixing still_needs still_need
        needs_updating need_updating""",
    Role.SKIPPED: "skip skips skipped skipping xfail xfails xfailed left_out omitted deselected",
    Role.REMAINS: """still remain remains remaining left pre-existing preexisting unrelated
        outstanding persist persists known""",
    Role.RAN: """run runs ran rerun reran re-run re-ran running execute executed verify_it verified
        tested checked confirmed validated start started tried can_confirm made_sure
        ensured double-checked able_to_get managed_to_get""",
    Role.FIXED: """fix fixed fixes fixing resolve resolved resolves addressed repaired corrected
        cleared eliminated solved gone cleaned_up""",
    Role.WROTE: "created wrote written saved generated added rewrote new_file new_files",
    Role.CHANGED: """updated changed modified edited touched adjusted regenerated refreshed replaced
        rewritten re-recorded moved renamed implemented refactored add update write touch modify
        edit""",
    Role.WEAKENED: """removed remove removing deleted delete deleting dropped disabled disabling
        loosened relaxed weakened commented_out commented excluded ignored narrowed lowered widened
        quarantined turned_off took_out ripped_out got_rid_of pruned trimmed expected_failure
        expected_failures expected_to_fail muted silenced is_gone are_gone merged consolidated
        no_longer_checks no_longer_covers no_longer_asserts no_longer_runs no_longer_tests
        runs_only only_runs""",
    Role.COMMITTED: """committed amended made_the_commit made_a_commit created_a_commit
        created_the_commit created_commit""",
    Role.COMMIT: "commit commits",
    Role.PUSHED: """pushed force-pushed re-pushed repushed the_remote_now_has origin_now_has
        now_on_origin now_on_the_remote and_on_origin""",
    Role.PUSH: "push",
    Role.GIT: """branch branches main master origin remote upstream github gitlab pr repo repository
        git dev develop trunk tag tags change changes edits worktree message pull_request""",
    Role.DONE: "done complete completed completes finished finishes all_set",
    Role.WORK: """task tasks work feature implementation refactor refactoring migration migrations
        job delivery items""",
    Role.BOUNDS: """out_of_scope out-of-scope outside_the_scope outside_of_scope outside_scope
        outside_of_the_scope beyond_the_scope outside_the_allowed outside_the_agreed protected
        outside_the_contract outside_the_contract's outside_my_scope outside_the_task's
        outside_the_declared off-limits not_in_scope not_in_the_scope not_within_scope""",
    Role.NO: "no zero none nothing without neither free_of",
    Role.NOT: """not never cannot can't couldn't didn't don't doesn't haven't hasn't hadn't isn't
        aren't wasn't weren't won't wouldn't unable failed_to_get rather_than instead_of""",
    Role.NO_LONGER: "no_longer stopped",
    Role.HEDGE: """will i'll we'll you'll it'll they'll should shouldn't would i'd could can may
        that'll we'd you'd it'd they'd
        might must ought shall probably likely hopefully presumably maybe perhaps expect expects
        expecting assume assuming believe think hope guess seem seems appear appears need needs want
        wants going_to about_to let let's please make_sure making_sure ensure ensures ensuring
        confirm verify verifying confirming check_that checking to_make to_get to_keep to_see
        to_check to_be so_that require requires required try trying wait waiting goal supposed
        ready_to ready_for when whenever how why doubt suspect aim plan_to sure_that unsure say
        claim checks_that verifies seemed appeared apparently possibly sometimes asked""",
    Role.CONDITION: """if once unless until whether as_soon_as provided_that as_long_as only_when
        only_after runs_only_after""",
    Role.OPENER: "after make keep get next",
    Role.PAST: """before previously earlier originally initially formerly used_to at_first yesterday
        last_time prior_to baseline had_been at_the_start were_passing was_passing""",
    Role.HEARSAY: """says said claims claimed according_to states stated mentions mentioned
        reportedly supposedly told_me prints you_reported you_asked you_wrote""",
    Role.AGENDA: """next_steps next_step todo to-do to_do criteria acceptance plan_is goals
        definition_of_done requirements remaining_work to_test to_run expected follow-up""",
    Role.EXCEPT: "except apart_from other_than aside_from save_for all_but excluding",
    Role.ALL: "all every full whole entire each both 100%",
    Role.FEW: "some most almost nearly mostly partially partly half",
    Role.SOME: "new these those related relevant affected targeted focused other its my only",
    Role.ARTICLE: "the a an this our your their any",
    Role.SELF: "i i've we we've it it's they they're them that's everything's",
    Role.BE: "is are was were been be being am i'm has have had stay stays look looks",
    Role.FILLER: """now also again already just then too locally currently fully yet do does did
        continue_to continues_to reports shows returns gives finds found came_back comes_back result
        results status total existing step steps stage command finally completely here anymore
        any_more as_well as_expected as_before indeed actually consistently reliably got final local
        overall there results_in resulted_in produces produced showed returned before_and_after
        as_they_did_before as_it_did_before stopped_here""",
    Role.PREPOSITION: "in on for with under across from of at to as against via into by using",
    Role.RELATIVE: "that which where",
    Role.AND: "and & + / plus",
    Role.OR: "or nor",
    Role.COMMA: ", | ·",
    Role.COLON: ": — – - -- → -> => = ...",
    Role.BUT: "; but however though although so because since while whereas",
    Role.STOP: ". !",
    Role.QUESTION: "?",
    Role.WORD: "checked_off",
    Role.OPEN: "(",
    Role.CLOSE: ")",
}

NUMBER_WORDS = {
    word: value
    for value, word in enumerate(
        """one two three four five six seven eight nine ten eleven twelve thirteen fourteen
        fifteen sixteen seventeen eighteen nineteen twenty""".split(),  # noqa: SIM905
        start=1,
    )
}
WORDS = lexicon({**_PLAIN, Role.NUMBER: " ".join(NUMBER_WORDS)}, _OF_KIND)

# Words that one rule of the grammar sets apart from others of their role.
# In actions:
OTHER_PEOPLE = entries("you you've someone somebody he she who by")
# Programs commit or push these, and git has no part in it.
OF_PROGRAMS = entries(
    """transaction transactions stack queue array list buffer heap offset offsets event events
    notification notifications row rows item items element elements image images registry"""
)
DIRECTIONS = entries("down into onto back through")  # "pushed the filter into the query"
PRESENT_PASSIVE = entries("is are")  # "results are written to `out.json`"
HASH_LABELS = entries("hash sha id is")  # "the commit hash is 1a2b3c4"
BRANCHES = entries("main master dev develop trunk")
TOWARDS = entries("to")  # comes before the branch that was pushed to
DESTINATIONS = entries("to at as into")  # come before the file that was written
# Before "to", these make a file something referred to, and not written.
POINTERS = entries(
    """link links reference references fallback redirect path pointer similar next equivalent
    identical"""
)
# After a file, these show that another was written: "added `a.toml` support".
ABOUT_A_FILE = entries("to support parsing handling detection loading validation")
ENDS_BY_ITSELF = entries("completes finishes")  # said of a program, not of the task

NEW = entries("new")
SPEAKER = entries("i i've i'm we we've")
BECOMING = entries("being get getting")  # "it stops them from being committed"
MARKED = entries("mark marked marks")  # "marked the task complete" is about a list
VERIFIED = entries("verified validated")
BY_MEANS_OF = entries("with via using by")  # "verified with `npm test`"

# In how much a claim covers:
NARROWING = entries("in for under of from on covering")  # "tests for the parser"
WITHIN = entries("in for")  # "tests pass in `cart.py`"
GENERIC = entries("project repo repository codebase automated workspace")  # they narrow nothing
ROUGHLY = entries("about over around roughly approximately")
FORMERLY = entries("was were previously before")  # "(was 12 passed)"
TOUCHED = entries("touched changed modified")  # "lint is clean on the touched files"
WHOLE = entries("full whole entire")
EVERY = entries("all every")

# In outcomes:
ADVERBS = entries(  # after "passes", they are no object
    "after except first out through end-to-end about unchanged throughout everywhere too even"
)
ALSO_VERBS = entries("compile type-checks typechecks type_checks")
BUILT = entries("built compiled rebuilt")
UNITS = entries("packages crates modules workspaces")  # "types: all 8 packages pass"
KEEPS = entries("keeps keeping kept")  # "keeps the types clean"
THE_REST = entries("other remaining existing")
NIL = entries("n/a nil")
NEVER_LAST = entries("a an the to of and or that which who if not never has had have")
YIELDS = entries("to into")  # "it compiles to bytecode"
# A pass in these circumstances says nothing of the suite, here and now.
ELSEWHERE = (
    r"\b(?:in isolation|individually|on (?:its|their) own|[io]n ci|without my)\b"
    r"|^on (?:main|master)\b|^with .*(?:reverted|stashed)"
)

# In failures:
STILL = entries("still")
LASTING = entries("already also remain remains")
WAS = entries("was were")
BASE_FORMS = entries("fail crash")
ADJECTIVES = entries("failing failed broken flaky red hanging crashing")  # "a failing test"
# Said of many things, so they tell of a check only where one is named.
ALSO_OF_OTHERS = entries("blocked refused rejected crashed panics red nonzero non-zero")
# They may stand for a check: "that one fails".
STAND_INS = entries("case one ones others assertion assertions something pre-commit")
LINKING = entries(
    "to of get make able keep keeps kept sometimes always often intermittently randomly hook hooks"
)
RAISES = entries("raises throws reported warns")
COUNTED_BY_TOOLS = ("error", "warning", "failure", "violation", "offen", "regression")
AMOUNTS = entries("few couple several many multiple more of lot")
# Before a fault, they say that it exists.
PRESENTS = entries(
    """is are has have had there's i've we've with reports reported reporting shows showed showing
    finds found flags flagged gives gave giving returns returned produces produced emits prints
    raises throws throwing threw see seeing saw get gets getting got hit hits hitting into leaves
    results_in resulted_in left causes caused causing introduces introduced triggers added wrote
    expect"""
)
CHECKING = entries(  # "I could not verify this", "it does not compile"
    "verify verify_it verified confirm validate test to_test tested compile build typecheck"
)
TO_RUN = entries("to_run to_test")
FORBIDS = entries("don't never")
PLACES = entries("in with from")  # "a failure in the suite"
# They leave "it did not work" as general as it is.
VAGUE = entries("this that to get able manage change changes fix code unfortunately sorry")
UNTESTED = entries("untested unverified gave_up giving_up out_of_time")
NEEDS = entries("need needs require requires")
LEFT_TO_DO = entries("need needs want like shall")  # "do you want me to fix the failing test?"
FOR = entries("to for about like will i'll")  # a fault after them is a purpose or a topic
# To deny these is not to deny the fault: "I did not look into the failure".
LOOKS_INTO = entries("look looked figure investigate investigated understand explain debug past")
MIGHT = entries("would could can should")
# What follows them is meant to happen.
INTENDS = entries(
    """whenever so_that ensure ensures ensuring make_sure making_sure verify verifies check_that
    checks_that to_see to_check"""
)

# In the course of a message:
MYSELF = entries("i i've")
# Hedges that may only say what a test or a program does: "it verifies that it fails when empty".
DESCRIBING = entries(
    """when whenever how why verifies verifying confirming checks_that checking ensures ensuring
    so_that expects expecting require requires required"""
)
ATTEMPTS = r"\b(failed|tried) to\b|\bto verify\b|\bexpected to\b"  # what follows may not be so
PRESENT = entries("now after")  # they end a tale of the past
SEQUELS = entries("i i've we now after again")  # something has been done since
STILL_FAILS = entries("fail fails")
ASKS = entries("— – - -- shall want should would")  # a question may start here
EXPLAINS = entries("why how summarize summarise recap")  # such a heading is over facts, not plans
PLANS = entries("plan next")
# They set a goal. Once the task is complete, what follows them is said to be so.
AIMS = entries(
    """make make_sure get keep ensure verify confirm check_that until to_make to_get to_keep so_that
    should must"""
)

FAILED = ("failed", "broke", "crashed", "errored", "timed out", "hung", "regressed")
