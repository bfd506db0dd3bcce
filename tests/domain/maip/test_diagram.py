"""The manual's state diagram is the table. Run this file to print the diagram afresh."""

from pathlib import Path

from upheld.domain.maip.states import GATES, TRANSITIONS

PAGE = Path(__file__).parents[3] / "docs" / "maip-conformance.md"


def diagram():
    arrows = [f"    {old} --> {new}: {event}" for (old, event), new in TRANSITIONS.items()]
    gates = [f"| {event} | {gate} |" for event, gate in GATES.items()]
    lines = ["```mermaid", "stateDiagram-v2", *arrows, "```", "", "| Event | Gate |", "|---|---|"]
    return "\n".join([*lines, *gates, ""])


def test_the_page_shows_the_table():
    assert f"\n\n{diagram()}\n" in PAGE.read_text("utf-8")


if __name__ == "__main__":
    print(diagram())
