"""The conventional targets of a Makefile."""

import re
from collections.abc import Iterator

from upheld.domain.contracts.discovery.project import Folder, Proposal

_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")  # in the order that make tries them
# The targets of a rule: not a recipe, a comment, an assignment or a target's own variable.
_RULE = r"(?m)^(?!\t)([^:=#\n]+):(?![^=#;\n]*=)"


def checks(folder: Folder) -> Iterator[Proposal]:
    makefile = next((folder.text(name) for name in _MAKEFILES if folder.has(name)), "")
    targets = {target for rule in re.findall(_RULE, makefile) for target in rule.split()}
    if tests := next((name for name in ("test", "tests", "check") if name in targets), None):
        yield Proposal("tests", f"make {tests}")
    if "lint" in targets:
        yield Proposal("lint", "make lint")
