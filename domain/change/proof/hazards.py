"""Signs that a check reaches beyond its files.

A copy is no sandbox. It shares databases, ports and containers, and runs old code against them. So
where there is such a sign, no experiment is run unless a person has asked for it.
"""

import posixpath
import re
from collections.abc import Sequence

from upheld.domain.canonical import escaped
from upheld.domain.contracts.model import Check
from upheld.domain.tools.tasks import TextOf, Trace

_CONTAINERS = r"(?:\S*/)?(?:docker|podman|nerdctl)(?:-compose)?|supabase|wp-env|ddev|sail"
_STARTS_CONTAINERS = r"(?i)testcontainers|pytest[-_]docker|dockertest"
_MANIFESTS = (
    *("pyproject.toml", "requirements.txt", "requirements-dev.txt", "package.json", "go.mod"),
    *("Cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts", "Gemfile"),
)


def hazard_of(checks: Sequence[Check], ignored: Sequence[str], text_of: TextOf) -> str | None:
    """The first sign, as a clause."""
    for check in (step for each in checks for step in (*each.needs, each)):
        words = (w for each in Trace(check.run, check.cwd, text_of).commands for w in each.words)
        manifests = (text_of(posixpath.normpath(f"{check.cwd}/{name}")) for name in _MANIFESTS)
        if any(re.fullmatch(_CONTAINERS, word) for word in words) or any(
            re.search(_STARTS_CONTAINERS, text) for text in manifests if text
        ):
            return f"the check `{check.name}` starts containers"
    for path in ignored:
        if posixpath.basename(path).startswith(".env"):
            return f"{escaped(path)} may lead the tests to a database"
    return None
