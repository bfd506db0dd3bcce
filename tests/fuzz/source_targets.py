"""Fuzz targets for changed source files: weakened tests, shortcuts, hunks and canaries."""

import time
from functools import partial

from tree_sitter import Parser

from tests.domain.change.edits import change_of
from tests.fuzz import seeds
from upheld.domain.change.languages import READERS
from upheld.domain.change.languages.syntax import _language
from upheld.domain.change.proof import canary, hunks
from upheld.domain.change.proof.split import SplitChange
from upheld.domain.change.shortcuts import find_shortcuts
from upheld.domain.change.weakening import find_weakenings
from upheld.domain.errors import OutOfTimeError

_LONGEST_SEED = 120
# By language: a test file, its content, and marks by which other seeds are known to be of it.
TESTS = {
    "python": ("test_a.py", b"def test_a():\n    assert a(2) == 1\n", b"def ", b"assert "),
    "javascript": (
        "a.test.ts",
        b"test('a', () => { expect(a(2)).toBe(1) })\n",
        b"=> {",
        b"expect(",
    ),
    "go": ("a_test.go", b"func TestA(t *testing.T) { t.Fatal(1) }\n", b"func ", b":= "),
    "rust": ("tests/a.rs", b"#[test]\nfn a() { assert_eq!(a(2), 1); }\n", b"fn ", b"#["),
    "java": ("ATest.java", b"class A { @Test void a() { assertEquals(1, a()); } }\n", b"@Test"),
    "kotlin": ("ATest.kt", b"class A {\n@Test fun a() { assertEquals(1, a()) }\n}\n", b"fun "),
    "csharp": ("ATests.cs", b"class A { [Fact] void A() { Assert.Equal(1, a()); } }\n", b"Assert."),
    "ruby": ("a_spec.rb", b"it 'a' do\n  expect(a).to eq(1)\nend\n", b" do\n", b"\nend"),
}
SOURCES = {
    "python": ("a.py", b"def a(x):\n    return x - 1\n"),
    "javascript": ("a.ts", b"function a(x) { return x - 1 }\n"),
    "go": ("a.go", b"package a\nfunc a(x int) int { return x - 1 }\n"),
    "rust": ("src/a.rs", b"fn a(x: i32) -> i32 { x - 1 }\n"),
}
SETTINGS_FILES = ("pyproject.toml", "setup.cfg", "jest.config.js", "package.json", ".mocharc.yml")


def refuse_if_slow_to_parse(path, data):
    """In use a deadline ends such a parse, from a process whose coverage the fuzzer cannot see."""
    reader, until = READERS.get(path[path.rindex(".") :]), time.process_time() + 0.1
    for loader in reader.grammar.loaders if reader else ():
        try:
            Parser(_language(loader)).parse(
                lambda offset, _: data[offset : offset + 4096] or b"\n"[offset - len(data) :],
                progress_callback=lambda *_: time.process_time() > until,
            )
        except ValueError:
            raise OutOfTimeError from None


def edited_test(language, data):
    path, content, *_ = TESTS[language]
    refuse_if_slow_to_parse(path, data)
    change = change_of({path: content}, {path: data})
    find_weakenings(change, ())
    find_shortcuts(change, lambda _: ())


def edited_source(language, data):
    path, content = SOURCES[language]
    refuse_if_slow_to_parse(path, data)
    change = change_of({path: content}, {path: data})
    find_shortcuts(change, lambda _: [TESTS[language][1]])
    canary.with_canary(path, data)
    split = SplitChange("", change)
    _ = split.inert, split.inseparable
    list(hunks.mutations_of(change.files[path]))


def edited_settings(data):
    find_weakenings(change_of({}, dict.fromkeys(SETTINGS_FILES, data)), ())


def written_in(language):
    _, test, *marks = TESTS[language]
    known = seeds.literals("change/*/test_*.py")
    short = (text for text in known if len(text) <= _LONGEST_SEED)
    return [test, *(text for text in short if any(mark in text for mark in marks))]


TARGETS = {
    **{f"{n}-tests": (partial(edited_test, n), partial(written_in, n)) for n in TESTS},
    **{f"{n}-source": (partial(edited_source, n), partial(written_in, n)) for n in SOURCES},
    "runner-settings": (
        edited_settings,
        lambda: seeds.excerpts(seeds.literals("weakening/test_settings.py"), _LONGEST_SEED),
    ),
}
