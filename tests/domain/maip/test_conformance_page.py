"""The conformance page is true to the code. Run this file to print its diagram afresh."""

import re
from pathlib import Path

from upheld.domain.maip.states import GATES, TRANSITIONS

PAGE = Path(__file__).parents[3] / "docs" / "protocols" / "maip-conformance.md"


def diagram():
    arrows = [f"    {old} --> {new}: {event}" for (old, event), new in TRANSITIONS.items()]
    gates = [f"| {event} | {gate} |" for event, gate in GATES.items()]
    lines = ["```mermaid", "stateDiagram-v2", *arrows, "```", "", "| Event | Gate |", "|---|---|"]
    return "\n".join([*lines, *gates, ""])


def test_the_page_shows_the_table():
    assert f"\n\n{diagram()}\n" in PAGE.read_text("utf-8") + "\n"


def rows_under(heading):
    section = PAGE.read_text("utf-8").split(f"## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"(?m)^\| \d.*", section)


def test_each_clause_names_tests_that_exist():
    sources = (path.read_text("utf-8") for path in Path(__file__).parents[2].rglob("test_*.py"))
    defined = {name for source in sources for name in re.findall(r"def (test_\w+)\(", source)}
    assert rows_under("MUST")
    assert len(rows_under("SHOULD")) == 11
    for row in rows_under("MUST") + rows_under("SHOULD"):
        named = set(re.findall(r"`(test_\w+)`", row))
        assert named, row
        assert named - defined == set()


if __name__ == "__main__":
    print(diagram())
