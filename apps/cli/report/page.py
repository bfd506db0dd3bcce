"""The report as one page, whose policy allows its own style sheet and nothing else."""

import base64
import hashlib
import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import groupby

from jinja2 import Template
from markupsafe import Markup, escape

from upheld.cli.report.templating import clipped, environment
from upheld.engine.report.overview import Overview
from upheld.engine.report.records import RunEntry

_MAX_TEXT = 4_000


def as_page(overview: Overview) -> str:
    style = (files("upheld.cli.report") / "templates" / "page.css").read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    return _template().render(report=overview, style=Markup(style), style_digest=digest)


@cache
def _template() -> Template:
    templates = environment(_shown)
    templates.filters.update(
        along="{:.2%}".format,
        by_tree=_by_tree,
        found_in=lambda pins, runs: [runs[pin] for pin in pins],
        label=_label,
        with_code=_with_code,
    )
    return templates.get_template("page.html")


def _shown(value: object) -> str:
    return value if isinstance(value, Markup) else clipped(value, _MAX_TEXT)


def _with_code(text: str) -> Markup:
    """Messages set commands in backticks."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(_shown(text)))))


def _by_tree(runs: Sequence[RunEntry]) -> list[tuple[str, list[RunEntry]]]:
    """Neighbours on one tree. A tree comes back when an edit is undone."""
    stretches = groupby(runs, lambda run: run.evidence.tree if run.evidence else "")
    return [(tree, list(stretch)) for tree, stretch in stretches]


def _label(run: RunEntry) -> str:
    return str(run.evidence.check or run.evidence.kind) if run.evidence else "?"
