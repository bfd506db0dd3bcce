"""Whether a confined run ran into its limits, and what the contract would have to allow."""

import re

from upheld.domain.evidence.record import Evidence

# The system's words for a refused write or connection, and the common libraries' for the same.
_WRITE = (
    r"(?i:read-only file system|permission denied|operation not permitted)|\bE(?:ROFS|ACCES|PERM)\b"
    r"|readonly database|unable to open database file"
)
_CONNECTION = (
    r"(?i:connection refused|network is unreachable|name resolution|could(?:n't| not) resolve)"
    r"|\bE(?:CONNREFUSED|NETUNREACH|AI_AGAIN|NOTFOUND)\b|\bConnect(?:ion)?Error\b|fetch failed"
    r"|(?i:can(?:not|'t) connect to|could not connect to|connection to server)"
)
# As a program reports the system's answer, and not as a test's source would quote it.
_REPORTED = (
    r"(?i)[:\]] (?:read-only file system|connection refused|network is unreachable)"
    r"|temporary failure in name resolution|connection to server .* failed:"
)
_HOME = r"^(?:/(?:home|Users)/[^/]+|/root)(?=/)"  # by now the user's name is masked
_PORT = r"(?:localhost|127\.0\.0\.1|::1\]?)(?:\D{1,20}port[ =]|:)(\d{2,5})"
_PATH = r"""(?<![\w.:/])(/[^\s'"`\u2019:,()]+)"""
_SAID_ELSEWHERE = "a refusal, of which only the machine that ran it has the words"


def refusal_in(evidence: Evidence) -> str:
    """The line of a failing run that tells of a refusal. Empty if there is none.

    Where each failure is explained, the rest of the output counts only for the system's own words,
    which a program that a test started may have printed. Tools warn of caches, and go on.
    """
    counts = evidence.counts
    lines = [each.assertion for each in counts.failures if each.assertion] if counts else []
    output = [line for line in evidence.tail.splitlines() if "warn" not in line.lower()]
    if counts and lines and len(lines) >= len(counts.failing):
        output = [line for line in output if re.search(_REPORTED, line) and "cache" not in line]
    lines += output
    refusals = (line.strip() for line in lines if re.search(f"{_WRITE}|{_CONNECTION}", line))
    return next(refusals, _SAID_ELSEWHERE if evidence.was_refused else "")


def what_to_allow(refusal: str) -> str:
    """Advice for the person, as exact as the refusal allows.

    The refusal is output. It is quoted here, since a reason may be recorded and advice never is.
    """
    seen = f"The confined run met this: {refusal[:200].rstrip('.')}. " if refusal else ""
    example = '["~/data", 5432, "network"]'
    if port := re.search(_PORT, refusal):
        example = f"[{port[1]}]"
    elif re.search(f"{_WRITE}|on socket", refusal) and (paths := re.findall(_PATH, refusal)):
        path = re.sub(_HOME, "~", paths[-1])
        folder = path.rpartition("/")[0]
        is_too_wide = "/" not in folder[1:]  # the home, or a folder at the top
        example = f'["{path if is_too_wide else folder}"]'
    return (
        f"{seen}If the tests need a folder, a port, a socket or the network, and old code can do "
        f"no harm there, allow it under [contract], as in `reach = {example}`."
    )
