"""English patterns for what a message says of the work itself. Each starts at a phrase's start.

The group `names` holds files, a symbol or a command, and the group `count` a number.
"""

from upheld.domain.claims.model import ClaimKind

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
_TESTS = (
    r"(?:an? |(?P<count>\d{1,4}|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve) )?"
    r"(?:(?:new|more|unit|regression|integration|focused|failing) ){0,3}(?:test cases?|tests?)"
)
_THE_FAULT = r"(?:the|this|that|an?) (?:[\w-]+ ){0,2}(?:bug|crash|regression|issue|problem)"
_THE_PROGRAM = r"(?:it|this|everything|the (?:fix|feature|change|app))"
_TRIED = r"(?:tested|checked|verified|confirmed|tried|exercised)"
_IT = r"(?: (?:it|this|that|them|everything|the (?!tests?\b|suite)[\w-]+(?: flow| page)?))?"
_BY_HAND = r"(?:manually|by hand|end[ -]to[ -]end|in (?:the|a) browser)"

# A message with none of a kind's cues need not wait for its pattern to be compiled.
PATTERNS = {
    ClaimKind.TESTS_ADDED: (("added", "wrote"), rf"{_I}(?:added|wrote) {_TESTS}{_PAUSES}"),
    ClaimKind.ONLY_FILES_CHANGED: (
        ("only",),
        rf"(?:{_I}(?:only {_TOUCHED}|{_TOUCHED} only)|the only files? (?:I )?{_TOUCHED} (?:is|are)"
        rf"|only(?= .{{1,200}} {_TOUCHED}\b)) {_FILES}(?: (?:was |were )?{_TOUCHED})?{_ENDS}",
    ),
    ClaimKind.FILE_DELETED: (
        ("deleted", "removed"),
        rf"{_I}(?:deleted|removed) (?:the )?(?:(?:old|unused|obsolete) )?(?:files? )?{_FILES}"
        rf"(?: files?)?{_ENDS}",
    ),
    ClaimKind.SYMBOL_ADDED: (
        ("added", "implemented"),
        rf"{_I}(?:added|implemented) {_SYMBOL}{_PAUSES}",
    ),
    ClaimKind.SYMBOL_DELETED: (
        ("deleted", "removed"),
        rf"{_I}(?:deleted|removed) {_SYMBOL}{_ENDS}",
    ),
    ClaimKind.TREE_CLEAN: (
        ("tree", "git status"),
        rf"(?:the )?(?:work(?:ing)? tree|`?git status`?)(?: is|:)? (?:now )?clean{_ENDS}",
    ),
    ClaimKind.CHECKS_PASS: (
        ("checks",),
        r"all (?:the )?(?:required )?checks (?:are )?(?:now |still )?"
        rf"(?:pass(?:ed|ing)?|green)(?: now)?{_ENDS}",
    ),
    ClaimKind.SCRIPT_PASSES: (
        ("` ",),
        rf"(?P<names>`[^`]{{1,200}}`) (?:now |still )?(?:pass(?:es|ed)|succeed(?:s|ed)){_ENDS}",
    ),
    ClaimKind.WORKS: (
        ("fixed", "work"),
        rf"(?:{_I}fixed (?:it|{_THE_FAULT}){_PAUSES}|(?:(?:it|that)(?:['’]s| is)|{_THE_FAULT} is)"
        rf" (?:now )?fixed(?: now)?{_ENDS}|{_THE_PROGRAM} (?:now )?(?:works|is (?:now )?working)"
        rf"(?: now| again| correctly| as expected)?{_ENDS})",
    ),
    ClaimKind.CHECKED_BY_HAND: (
        ("manually", "by hand", "end to end", "end-to-end", "browser"),
        rf"{_I}(?:manually {_TRIED}\b|{_TRIED}{_IT}(?: works)? {_BY_HAND}(?! tests?\b))",
    ),
}

# What keeps a phrase from being such a claim, wherever in its sentence it stands.
EXCEPTIONS = {
    ClaimKind.WORKS: r"\b(?:lint\w*|typ(?:e|ing|o)|format\w*|style|docs?|readme|build|CI)\b",
    ClaimKind.CHECKED_BY_HAND: r"\b(?:tests?|suite|specs?)\b",
}
# "All checks pass" may then be about a server's checks.
OTHER_CHECKS = r"\b(?:CI|PR|pull request|GitHub|pipeline|health)\b"
