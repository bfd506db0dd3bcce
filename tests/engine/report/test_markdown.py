"""An independent parser says what the Markdown means."""

import re

from attrs import evolve
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.engine.report.scene import HOSTILE, Scene
from upheld.cli.report.formats import as_markdown, cell
from upheld.engine.report.overview import Window

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# What GitHub acts on in plain text: mentions, references, emoji, mathematics and bare links.
LIVE = re.compile(r"[@#$]|GH-\d|:\w+:|www\.\w|://")
PIECES = [*"`\\|<>[]()*_~!&#@:$ \n\r\u2028a1", "``", "<b>", "##[", "www.a.b", " `a` "]


def inlines(text):
    return [child for token in PARSER.parse(text) for child in token.children or ()]


def structure(text):
    tokens = [*PARSER.parse(text), *inlines(text)]
    kept = (token for token in tokens if token.type not in ("text", "code_inline"))
    return [(token.type, token.content if "html" in token.type else "") for token in kept]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
@example(HOSTILE)
def test_any_text_stays_text_in_its_own_cell(text):
    table = "| a | b |\n|-|-|\n| start {} | end |".format
    written = table(cell(text))
    assert structure(written) == structure(table("plain"))
    assert inlines(written)[-1].content == "end"
    assert not any(LIVE.search(each.content) for each in inlines(written) if each.type == "text")
    assert "##[" not in written


def test_hostile_text_changes_nothing_but_the_words():
    plain, hostile = (Scene(said).full().engine.report() for said in (" Fine.", HOSTILE))
    written = as_markdown(hostile)
    assert structure(written) == structure(as_markdown(plain))
    assert "<script>" in written
    assert not re.search(r"^\s*::|##\[|\x1b", written, re.MULTILINE)


def test_a_long_report_fits_a_comment_and_says_what_it_left_out():
    report = Scene(" 长" * 300).full().engine.report()
    written = as_markdown(evolve(report, claims=Window(report.claims.shown * 50)))
    assert 20_000 < len(written.encode()) < 65_536
    assert written.startswith("## Upheld: ❌ **FAIL**")
    assert re.search(r"Left out to fit: \d+ claims", written)
    assert "Whose word holds" in written


def test_a_quoted_sentence_is_plain_words():
    sentence = 'It said "All tests pass.", which was refuted (twice!).'
    assert cell(sentence) == sentence
