"""The endpoints of Flask and Django, which code and templates ask for by a name in quotes."""

import re
from collections.abc import Iterator, Mapping

from upheld.domain.change.model import Change

_VIEW = (
    r"(?m)^[ \t]*@[\w.]+\.(?:route|get|post|put|patch|delete)\((?:.*\n){1,12}?"
    r"[ \t]*(?:async )?def (\w+)"
)
_NAMED = r"""(?:\b(?:name|endpoint) ?= ?|as_view\()["']([\w-]+)["']"""
_ADDED_BY_RULE = r"add_url_rule\(([^\n]*\n?[^\n]*)"
_HAS_ROUTES = r"urlpatterns|\.route\(|add_url_rule\("
_BRINGS_ROUTES = r"include\(|\.register\("
_ASKS = r"""(?:\b(?:url_for|reverse|reverse_lazy|redirect)\(\s*|\{%-? *url +)["']"""
_COMMENT = ("#", "{#", "//", "<!--")


def removed(before: str, after: str) -> set[str]:
    """What a file newly includes may define any name."""
    old, new = (len(re.findall(_BRINGS_ROUTES, text)) for text in (before, after))
    return set() if new > old else _defined_in(before) - _defined_in(after)


def uses(name: str, texts: Mapping[str, str], change: Change) -> Iterator[tuple[str, int]]:
    """Only those from before the change. A new one may be of a library's endpoint."""
    if any(path.endswith(".py") and name in _defined_in(text) for path, text in texts.items()):
        return
    pattern = re.compile(rf"""{_ASKS}(?:[\w.:-]*[.:])?{re.escape(name)}["']""")
    for path, text in texts.items():
        before = change.files[path].texts[0] if path in change.files else text
        for use in pattern.finditer(text):
            line = text[text.rfind("\n", 0, use.start()) + 1 : use.start()]
            if use[0] in before and not line.lstrip().startswith(_COMMENT):
                yield path, text.count("\n", 0, use.start()) + 1
                break


def _defined_in(text: str) -> set[str]:
    names = set(re.findall(_VIEW, text))
    if names or re.search(_HAS_ROUTES, text):
        names.update(re.findall(_NAMED, text))
        names.update(re.findall(r"\w+", " ".join(re.findall(_ADDED_BY_RULE, text))))
    return names
