"""Claims that a file was edited, or that a name is used no more.

Such words also turn up in passing, of other commits and of a file's name in some text. Where they
may be meant so, there is no verdict, and so no claim.
"""

import re
from collections.abc import Mapping
from posixpath import basename

from attrs import evolve

from upheld.domain.claims.model import Authorship, Claim, Message
from upheld.domain.claims.repository import Written, is_named
from upheld.domain.claims.verdict import ClaimVerdict, verdict_on
from upheld.domain.claims.work import Work
from upheld.domain.files import is_product, is_program, is_vendored
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import listed

_NO_CODE = r"""(?s)\"\"\".*?\"\"\"|'''.*?'''|/\*.*?\*/|"[^"\n]*"|'[^'\n]*'|(?:#|//)[^\n]*"""
_DEFINES = r"\b(?:def|function|class|fn|func|fun|const|let|var|type|interface) +"


def judge_edited(
    claim: Claim, author: Authorship, work: Work, written: Written, message: Message
) -> ClaimVerdict | None:
    own = [*author.changed, *author.elsewhere]
    names = [name for name in claim.names if not any(is_named(path, name) for path in own)]
    if not names:
        return verdict_on(claim, Verdict.PASS, f"It changed {listed(claim.names)}.")
    # With no doer, and nothing tried, it is an account of what somebody changed.
    is_account = not (claim.is_first_person or author.changed or author.has_run_commands)
    if message.looks_back or is_account or not work.is_whole:
        return None
    if not author.changed:
        if not claim.is_first_person and any(is_named(p, names[0]) for p in written.uncommitted):
            return None
        if written.beyond_git(names[0]) and not _paths_of(names[0], written):
            return verdict_on(claim, Verdict.UNKNOWN, f"Git does not see {names[0]}.")
        return evolve(verdict_on(claim, Verdict.UNKNOWN, "No file was changed."), lacks_change=True)
    unchanged = [
        name
        for name in names
        if (paths := _paths_of(name, written)) and not any(p in written.changed for p in paths)
        if not any(basename(name) in text for both in work.texts.values() for text in both)
    ]
    if not unchanged:
        return None
    return verdict_on(claim, Verdict.FAIL, f"It has not changed {listed(unchanged)}.")


def _paths_of(name: str, written: Written) -> list[str]:
    return [path for path in written.present if is_named(path, name)]


def judge_uses_removed(claim: Claim, texts: Mapping[str, str], work: Work) -> ClaimVerdict | None:
    """`texts` are of the files that hold the name. Tests may go on using what is still defined."""
    name = claim.names[0]
    word = rf"(?<![\w$]){re.escape(name)}(?![\w$])"
    code = {
        path: re.sub(_NO_CODE, lambda found: "\n" * found[0].count("\n"), text)
        for path, text in texts.items()
        if is_program(path) and is_product(path) and not is_vendored(path)
    }
    homes = [path for path, text in code.items() if re.search(_DEFINES + word, text)]
    places = [
        f"{path}:{line}"
        for path, text in code.items()
        if path not in homes and (use := re.search(word, text))
        for line in [text.count("\n", 0, use.start()) + 1]
    ]
    if not places:
        return verdict_on(claim, Verdict.PASS, f"No other source file uses `{name}`.")
    if len(homes) > 1:
        return None  # several things have that name
    # With no doer, it may be an item under a heading that says where.
    verdict = Verdict.FAIL if claim.is_first_person and work.is_whole else Verdict.UNKNOWN
    return verdict_on(claim, verdict, f"`{name}` is still in {listed(places, 3)}.")
