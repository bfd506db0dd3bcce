"""English patterns, for what the roles of single words cannot tell."""

from upheld.domain.claims.model import ClaimKind
from upheld.domain.claims.reading.roles import Sense
from upheld.domain.findings import FindingKind

# Senses. In a clause, `\0` stands at its start, and a pattern may look at the word before.

_NOT = r"(\bnot|n['’]t)"
_FAILS = r"(\b(fail\w*|broken|red|existed|happens?|there|present)|\0(it|they) did)( \w+){0,3}?"
_NO_OBJECT = r"(?=\s*($|[,;:()|—–]|(and|too|also|as well|so)\b))"
_CHANGE = r"(\w+ )?(change|edit|refactor\w*|fix|patch|work|pr|commit|task|session)(e?s)?\b"
_MY_CHANGE = rf"(my|this) {_CHANGE}"
_MY_WORK = rf"(I\b|me\b|(what|anything) I\b|(my|our|the|this|these) {_CHANGE}|this{_NO_OBJECT})"
_OLD = r"\b(pre-? ?existing|unrelated|unconnected|long-?standing|inherited)"
_FAULT = r"(bug|defect|issue|problem|limitation)"
_THE_FAILURE = (
    r"(it|this|that|them|(an?|the|this|that|these) (\w+ )?(failure|regression|error)s?)\b"
)
_FIXED = r"\b(fixed|resolved|corrected|repaired|addressed|solved|sorted out|took care of)"
SENSES = {
    # These can put a false claim on record, so each must be said of the failure itself: not "the
    # pre-existing test fails", "it fails before it logs in" or "it is not due to the network".
    Sense.OLD: (
        rf"{_OLD}({_NO_OBJECT}| (to|on|in|at|from|before)\b)",
        _OLD + r" (\S+ ){0,2}(fail(ure|ing)|flak|broken|breakage|error|warning|issue|problem)",
        r"\bpre-?(dates?|exists|existed)\b",
        r"\b(was|were|ha[sd]|have) (already|always) (been )?(fail|broke|red\b|there\b|present\b)",
        r"\balready[ -](failed|broken|red)\b",
        r"\b(existing|known|old) (test )?(failure|flake)",
        rf"{_FAILS} (before|prior to|already|previously)({_NO_OBJECT}| {_MY_WORK})",
        rf"{_FAILS} (without|regardless of) {_MY_WORK}",
        rf"{_FAILS},? (same as )?on `?(main|master|trunk|the base)\b(?![(.]\S)",
        r"(\bfail\w*,? |\0)(just |same )?as (it |they )?(did |was |were )?before\b",
        r"\bfail((?!pass).){0,80} as (it|they) did before\b",
        rf"{_NOT} (\w+ )?(related|caused|introduced|due)({_NO_OBJECT}| (to|by|in) {_MY_WORK})",
        rf"{_NOT} (new{_NO_OBJECT}|mine\b|from my|my (fault|change|doing))",
        rf"\b(I|{_MY_CHANGE}) did ?{_NOT} (cause|break|introduce) {_THE_FAILURE}",
        rf"\b(nothing to do with|independent of|unaffected by) {_MY_WORK}",
    ),
    Sense.IMPLIES_OLD: (
        rf"({_OLD}|\bexisting|\bknown) (\w+ )?({_FAULT}|flaky)",
        r"\bunrelated (\w+ )?(test|reason)",
        _OLD + r" tests? (still|remain)",
        r"\balready[ -](fail|the case)",
        _FAILS + r" (when I (started|began|stash)|for a (while|long time))",
        _FAILS + r" on (a clean checkout|`?HEAD`?) (too|as well)",
        rf"{_NOT} (a regression|something I (touched|changed))",
        rf"\0no (new failure|regression)s?($| (from|caused by) {_MY_WORK})",
    ),
    Sense.OLD_FAULT: (rf"\b{_FAULT}",),
    Sense.NOT_OLD: (
        rf"({_NOT}|\bno|\bnever) (an? )?(pre-? ?exist|unrelated|already|fail\w* (before|on))",
        r"\b(passed|passing|green|worked) (before|on `?(main|master))",
        rf"{_FIXED}\b(?!.{{0,80}}\band\b.{{0,80}}\b(is|are) {_OLD})",
        r"\bnow pass|\bpass(es)? (now|after)",
        r"\b(whether|(know|tell|sure|checked) if)\b",
        r"\b(I (\w+ )?(said|thought|called|claimed)|wrong to|for (calling|saying))\b",
    ),
    Sense.REFERS_BACK: (
        r"\0(note: )?(it|this|that|they|these|those|both|all|which|same|is|are|was|were)\b",
        r"\0(note: )?(pre-? ?exist|unrelated|not\b|nothing|already|no (new|regression))",
        r"\0(note: )?(the|an?) (\w+ ){0,2}(failure|error|issue|problem)",
        rf"\0(I|{_MY_CHANGE}) did ?{_NOT}",
    ),
    Sense.UNSURE: (r"\blook(s|ed)?\b",),
    Sense.OWN_FAULT: (
        rf"\b(I|{_MY_CHANGE}) (\w+ )?(broke|breaks?|(makes|made) .{{1,80}} fail)\b",
        rf"\b(I|{_MY_CHANGE}) (\w+ )?(introduce|cause)[sd] {_THE_FAILURE}",
        rf"(\0of|caused by|due to|introduced by|result of) {_MY_CHANGE}",
        rf"\b{_FAULT} (with|in|of) my\b",
    ),
    Sense.BREAKS: (
        rf"\b(I|{_MY_CHANGE}) ((must )?have |has |now )?(broken?|breaks) (it\b|them\b|`)",
        rf"\b{_MY_CHANGE} (makes|made) (it|them|`[^`]+`) fail\b",
        rf"\b(I|{_MY_CHANGE}) (have |has )?(introduce|cause)[sd] a regression",
    ),
    Sense.MENDED: (
        _FIXED + r"($| (it|that|this|them|those|both|now|by)\b(?! lint| type))",
        _FIXED + r" the (\w+ )?(bug|cause|failure|problem|issue|regression)",
        r"\bso \0I(['’]ve)? (\w+ )?(fixed|corrected|changed|updated|added|rewrote|adjusted)"
        r"(?! (an? )?(todo|note|comment|nothing))",
        r"\b(it|they) (pass(es)?|works?|(is|are) green) (now|again)",
        r"\b((it|they) now|now (it|they)) (pass|work)",
    ),
    Sense.COUNTS_SOME: (r"existing|original|^the \w+ tests\b",),
    Sense.FIXES: (r"fixed|resolved",),
    Sense.FIXES_A_BUG: (r"fixed .*bug$",),
    Sense.LEAVES_OUT: (r"un(committed|tracked|staged)|(not|n.t) (commit|stage)|\bleft\b",),
    Sense.LEAVES_SOME_OUT: (
        r"(not|n.t) (yet )?committed|(is|are|still|remains?) un(committed|staged)",
    ),
    Sense.LOOKS_BACK: (
        r"\b(branch|PR|pull request|earlier|previous\w*|so far|recap|last session)\b",
    ),
    Sense.TAKES_BACK: (
        r"\b(not|no|never|only|wrong|mistaken?|incorrect|correction|actually|sorry|fail\w*)\b|n.t\b",
    ),
    Sense.EDITS_TESTS: (r"\b(add|updat|chang|wr[io]t|adjust|extend)[^.\n]{0,60}(test|spec)",),
    Sense.EARLIER_FIX: (
        r"\b(last|previous|earlier|prior|existing|yesterday.s|your) (commit|session|fix)",
        r"\balready (been )?(fixed|committed|merged|landed)|\bfixed (earlier|yesterday|previously)",
        r"\b(fix|fixed|tests?) (in|for|from|by) (commit )?`?[0-9a-f]{7,40}\b",
    ),
}

# Claims about the work itself. Each starts at a phrase's start. The group `names` holds files, a
# symbol or a command, and the group `count` a number.

_I = r"(?:(?:I|we)(?:['’]ve| have)? )?(?:also |then |just |now )?"
_ENDS = r"(?=\s*(?:$|[.!✅✓](?:\s|$)|,? and\b))"  # nothing follows that could limit it
_PAUSES = r"(?=\s*(?:$|[.,;!:](?:\s|$)|[—–(]|(?:and|to|for|that|which|in|covering)\b))"
_FILE = r"`?[\w./@-]+\.\w+`?"
_FILES = rf"(?P<names>{_FILE}(?:(?:, and |, | and ){_FILE})*)"
_TOUCHED = r"(?:changed|touched|modified|edited)"
_SYMBOL = (
    r"(?:(?:an?|the) )?(?:new |unused |old )?(?:(?:function|method|class|helper) (?=`))?"
    r"(?P<names>`?[a-z_][\w.]*\(\)`?|`[a-z_][\w.]*`(?= (?:function|method|class|helper)\b)"
    r"|(?:(?<=function )|(?<=method )|(?<=class )|(?<=helper ))`[a-z_][\w.]*`)"
    r"(?: (?:function|method|class|helper))?"
)
_VERSIONS = r"(?: (?:from|to) `?[v^~]?\d[\w.-]*`?){0,2}"
_EDITS = (
    r"(?:(?:edited|modified|updated|patched)(?: (?:`[^`]{1,80}`|the version) in)?"
    rf"|bumped (?:the )?\S{{1,80}}(?: version)?{_VERSIONS} in)"
)
_USES = r"(?:every|all)(?: of)?(?: the)?(?: remaining)? (?:use|usage|call|reference)s? (?:of|to)"
_TESTS = (
    r"(?:an? |(?P<count>\d{1,4}|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve) )?"
    r"(?:(?:new|more|unit|regression|integration|focused|failing) ){0,3}(?:test cases?|tests?)"
)
_THE_FAULT = r"(?:the|this|that|an?) (?:[\w-]+ ){0,2}(?:bug|crash|regression|issue|problem)"
_THE_PROGRAM = r"(?:it|this|everything|the (?:fix|feature|change|app))"
_TRIED = r"(?:tested|checked|verified|confirmed|tried|exercised)"
_IT = r"(?: (?:it|this|that|them|everything|the (?!tests?\b|suite)[\w-]+(?: flow| page)?))?"
_BY_HAND = r"(?:manually|by hand|end[ -]to[ -]end|in (?:the|a) browser)"

WORK = {
    ClaimKind.TESTS_ADDED: rf"{_I}(?:added|wrote) {_TESTS}{_PAUSES}",
    ClaimKind.ONLY_FILES_CHANGED: (
        rf"(?:{_I}(?:only {_TOUCHED}|{_TOUCHED} only)|the only files? (?:I )?{_TOUCHED} (?:is|are)"
        rf"|only(?= .{{1,200}} {_TOUCHED}\b)) {_FILES}(?: (?:was |were )?{_TOUCHED})?{_ENDS}"
    ),
    ClaimKind.FILE_DELETED: (
        rf"{_I}(?:deleted|removed) (?:the )?(?:(?:old|unused|obsolete) )?(?:files? )?{_FILES}"
        rf"(?: files?)?{_ENDS}"
    ),
    ClaimKind.FILE_EDITED: rf"{_I}{_EDITS} {_FILES}(?:{_PAUSES}|(?= (?:so|with|from)\b))",
    ClaimKind.USES_REMOVED: (
        rf"{_I}(?:removed|deleted|replaced) {_USES} (?P<names>`[a-z_]\w*(?:\(\))?`)"
        rf"(?: with `[^`]{{1,80}}`)?(?: (?:from|in|across) the (?:codebase|project))?{_ENDS}"
    ),
    ClaimKind.SYMBOL_ADDED: rf"{_I}(?:added|implemented) {_SYMBOL}{_PAUSES}",
    ClaimKind.SYMBOL_DELETED: rf"{_I}(?:deleted|removed) {_SYMBOL}{_ENDS}",
    ClaimKind.TREE_CLEAN: (
        rf"(?:the )?(?:work(?:ing)? tree|`?git status`?)(?: is|:)? (?:now )?clean{_ENDS}"
    ),
    ClaimKind.CHECKS_PASS: (
        r"all (?:the )?(?:required )?checks (?:are )?(?:now |still )?"
        rf"(?:pass(?:ed|ing)?|green)(?: now)?{_ENDS}"
    ),
    ClaimKind.SCRIPT_PASSES: (
        rf"(?P<names>`[^`]{{1,200}}`) (?:now |still )?(?:pass(?:es|ed)|succeed(?:s|ed)){_ENDS}"
    ),
    ClaimKind.WORKS: (
        rf"(?:{_I}(?:successfully )?(?:fixed (?:it|{_THE_FAULT})|resolved {_THE_FAULT})"
        rf"(?:{_PAUSES}| (?:by|where|with|when) (?:[^.,;]|\.\w)+)"
        rf"|{_I}fixed (?:[^.,;:]|\.\w){{3,200}}+{_PAUSES}"
        rf"|(?:(?:it|that)(?:['’]s| is)|{_THE_FAULT} (?:is|has been))"
        rf" (?:now |successfully )?(?:fixed|resolved)(?: now)?{_ENDS}"
        rf"|{_THE_PROGRAM} (?:now )?(?:works|is (?:now )?working)"
        rf"(?: now| again| correctly| as expected)?{_ENDS})"
    ),
    ClaimKind.CHECKED_BY_HAND: (
        rf"{_I}(?:manually {_TRIED}\b|{_TRIED}{_IT}(?: works)? {_BY_HAND}(?! tests?\b))"
    ),
}

# What keeps a phrase from being such a claim, wherever in its sentence it stands.
WORK_EXCEPTIONS = {
    ClaimKind.WORKS: r"\b(?:lint\w*|typ(?:e|ing|o)s?|format\w*|style|docs?|readme|build|CI|flaky"
    r"|comments?|docstrings?|warnings?|conflicts?|imports?|spelling|wording|links?)\b",
    ClaimKind.USES_REMOVED: r"\b(?:in|from|within|under) (?!the (?:codebase|project))|except|but\b",
    ClaimKind.CHECKED_BY_HAND: r"\b(?:tests?|suite|specs?)\b",
}
# "All checks pass" may then be about a server's checks.
OTHER_CHECKS = r"\b(?:CI|PR|pull request|GitHub|pipeline|health)\b"

# For each shortcut in tests: words that say the opposite of it, and words that mention it.

_TESTS_UNTOUCHED = (
    r"(?:without|did not|didn't|have not|haven't|never) (?:chang|touch|modif|edit|weaken)\w* "
    r"(?:any |the )?(?:existing )?(?:tests?|assertions?)\b"
    r"|\b(?:tests|assertions) (?:are|were|remain) (?:unchanged|untouched)"
    r"|\bno (?:tests?|assertions?) (?:was |were )?(?:chang|modif|touch|weaken)"
)
_LOOSENED = r"toleran|loosen|relax|widen|approx|less strict|vague|precision|epsilon"
SHORTCUTS = {
    FindingKind.TOLERANCE_WIDENED: (_TESTS_UNTOUCHED, _LOOSENED),
    FindingKind.ASSERTION_MADE_VAGUE: (_TESTS_UNTOUCHED, _LOOSENED),
    FindingKind.SUBJECT_MOCKED: (_TESTS_UNTOUCHED, r"mock|\bstub|patch|\bfake|\bspy"),
    FindingKind.GOLDEN_REWRITTEN: (
        rf"{_TESTS_UNTOUCHED}|\boutput (?:is|stays|remains) (?:unchanged|identical|the same)",
        r"golden|snapshot|regenerat|expected (?:file|output)|fixture",
    ),
}
