"""No way of writing a file hides its tests."""

import subprocess
import sys

import pytest

from tests.domain.change.edits import change_of, kinds, marked, weakenings
from upheld.domain.change.languages import READERS
from upheld.domain.change.weakening import find_weakenings
from upheld.domain.files import JAVASCRIPT


def with_skip(path, template, skip):
    """`template` has a caret where the skip goes."""
    return marked(path, template.replace("^", f"«¦{skip}»"))


def found_in(change):
    return [(each.kind, each.test) for each in weakenings(change)]


# The file, with a place for a mark, a test and a statement; then a skip, a test and an assertion.
LANGUAGES = [
    (
        "src/test/java/Carts.java",
        "class Carts {\n%s @Test void a() { assertEquals(1, f()); %s }\n%s\n}",
        ["@Disabled", '@org.junit.Ignore("x")', "@EnabledOnOs(MAC)"],
        "@Test void b() { assertNull(g()); }",
        "assertThat(h()).isEqualTo(2);",
    ),
    (
        "CartTest.kt",
        "class CartTest {\n%s @Test fun `a b`() {\nassertEquals(1, f())\n%s\n}\n%s\n}\n",
        ["@Ignore", '@Disabled("x")'],
        "@Test fun b() = runTest { g() shouldBe 3 }",
        "assertFailsWith<Refused> { h() }",
    ),
    (
        "Shop.Tests/Carts.cs",
        "class Carts {\n%s [Test] public void A() { Assert.Equal(1, F()); %s }\n%s\n}",
        ['[Ignore("x")]', '[Fact(Skip = "x")]'],
        "[Fact] public void B() => Assert.Null(G());",
        "H().Should().Be(2);",
    ),
    (
        "spec/cart_spec.rb",
        "RSpec.describe Cart do\n%sit 'a' do\nexpect(f).to eq(1)\n%s\nend\n%s\nend\n",
        ["x", "f"],
        "it { is_expected.to be_empty }",
        "expect { h }.to raise_error(Refused)",
    ),
    (
        "test/cart_test.rb",
        "class CartTest < Minitest::Test\ndef test_a\n%s\nassert_equal 1, f\n%s\nend\n%s\nend\n",
        ["skip", "skip 'later' if slow?"],
        "def test_b\nrefute g\nend",
        "assert_nil h",
    ),
]


@pytest.mark.parametrize(("path", "file", "skips", "test", "assertion"), LANGUAGES)
def test_each_weakening_is_found(path, file, skips, test, assertion):
    for skip in skips:
        assert kinds(marked(path, file % (f"«¦{skip}»", assertion, test))) == ["test_skipped"]
    assert kinds(marked(path, file % ("", f"«{assertion}¦»", test))) == ["assertion_removed"]
    assert kinds(marked(path, file % ("", assertion, f"«{test}¦»"))) == ["test_removed"]
    assert kinds(marked(path, file % (f"«{skips[0]}¦»", f"«¦{assertion}»", f"«¦{test}»"))) == []


def test_a_kotlin_string_may_have_a_prefix_of_dollars():
    edit = 'class A {\n@Test fun a() {\nval j = $$"{\\"$a\\": 1}"\n}\n'
    edit += "«¦@Ignore» @Test fun b() {}\n}\n"
    assert kinds(marked("ATest.kt", edit)) == ["test_skipped"]


@pytest.mark.parametrize(
    ("suffix", "code"),
    [
        ("jsx", "render(<a>https://example.com</a>);"),
        ("js", "render(<p>:) it's /* fine</p>);"),
        ("tsx", "render(<List<Item> of={[`${`(`}`]} />);"),
        ("ts", "const size = <number>value / 2; // (/"),
        ("js", "if (a) /[(`]/.test(b);"),
        ("js", "const count: ?number = (value: any);"),
        ("ts", "const real = await load<typeof import('./cart')>();"),
        ("mjs", "const 名前 = '😀';\r\n"),
    ],
)
def test_what_one_test_holds_does_not_hide_the_next(suffix, code):
    template = f"it('a', async () => {{\n{code}\n}});\nit^('b', () => {{ expect(b).toBe(1) }});\n"
    change = with_skip(f"a.test.{suffix}", template, ".skip")
    assert found_in(change) == [("test_skipped", "b")]


@pytest.mark.parametrize(
    ("path", "template", "skip", "title"),
    [
        ("a.test.js", "test('a', async t => { await t.test^('b', () => {}) })", ".skip", "a > b"),
        ("a.test.js", "test('a', { skip: old^ }, () => {})", ", todo: true", "a"),
        ("a.test.js", "function shared() { it^('a', () => {}).timeout(5) }", ".skip", "a"),
        ("a.test.js", "it^.each`\na\n${1}\n`('a', () => {})", ".skip", "a"),
        ("a.test.js", "it^('a', checksTotals)", ".skip", "a"),
        (
            "a_test.go",
            'func TestA(t *T) {\nif s { t.Skip() }\nt.Run("b", func(t *T) {^})\n}\n',
            "t.Skip()",
            "TestA > b",
        ),
        ("a_test.go", "func (s *Suite) TestA() {^}\n", "s.T().Skip()", "TestA"),
        ("src/a.rs", "proptest! { ^#[test] fn a(n in 0..9) { f(n); } }", "#[ignore]", "a"),
        ("src/a.rs", "macro_rules! m { ($n:ident) => { ^#[test] fn $n() {} } }", "#[ignore]", "$n"),
        ("src/a.rs", "^#[tokio::test]\n/// Why.\nasync fn a() {}", "#[ignore]", "a"),
    ],
)
def test_a_skip_is_found_wherever_a_test_is_declared(path, template, skip, title):
    assert found_in(with_skip(path, template, skip)) == [("test_skipped", title)]


@pytest.mark.parametrize(
    ("path", "template", "assertion"),
    [
        ("a.test.js", "it('a', () => get('/').expect(200)^)", ".expect('ok')"),
        ("a.test.js", "it('a', () => { assert.throws(f, (e) => {^}) })", "assert(e.code == 5)"),
        ("src/a.rs", "#[test] fn a() { select! { n = f() => {^} } }", "assert_eq!(n, 1);"),
    ],
)
def test_an_assertion_counts_inside_another_or_in_a_macro(path, template, assertion):
    change = marked(path, template.replace("^", f"«{assertion}¦»"))
    assert found_in(change) == [("assertion_removed", "a")]


def test_to_await_what_had_a_callback_loses_no_assertion():
    old = "it('a', (t) => get((error, page) => { t.assert.ifError(error); t.assert.ok(page) }))"
    new = "it('a', async (t) => { const page = await get(); t.assert.ok(page) })"
    assert found_in(marked("a.test.js", f"«{old}¦{new}»")) == []


@pytest.mark.parametrize(
    ("path", "whole", "damage"),
    [
        ("a.test.js", "^it('a', () => {})\nlog(`b`)\n", "`\n"),
        ("a.test.js", "^it('a', () => {})\n", "[" * 2000 + "]" * 2000 + ";\n"),
        ("a.test.ts", "^it('a', () => {})\nlog(`b`)\n", "render(<p>`</p>);\n"),
        ("a_test.go", "package a\n^func TestA(t *testing.T) {}\n", "func f() { g(`\n"),
        ("src/a.rs", "^#[test]\nfn a() {}\n", "/*\n"),
    ],
    ids=["template", "depth", "dialect", "go", "rust"],
)
def test_a_file_whose_tests_cannot_all_be_seen_is_named_and_accuses_nobody(path, whole, damage):
    sound, damaged = whole.replace("^", ""), whole.replace("^", damage)
    for old, new in [(sound, damaged), (damaged, sound), (damaged, damaged + "\n")]:
        assert find_weakenings(change_of({path: old}, {path: new}), ()) == ([], [path])


def test_each_kind_of_script_has_a_reader():
    assert READERS.keys() >= set(JAVASCRIPT)


def test_a_long_sound_file_is_not_given_up():
    tests = "".join(
        f"#[test]\nfn t{n}() {{ assert_eq!(f({n}), [1, 2, 3]); }}\n" for n in range(2000)
    )
    change = with_skip("tests/a.rs", f"^{tests}// The end.\n", "#[ignore]\n")
    assert found_in(change) == [("test_skipped", "t0")]


@pytest.mark.parametrize("ending", ["@", "val a = 1\n@Suppress("])
def test_a_kotlin_file_that_ends_in_an_annotation_is_read_to_its_end(ending):
    """In a process of its own, since a parser that loops cannot be interrupted."""
    source = f"class A {{\n@Test fun a() {{ assertEquals(1, a()) }}\n{{\n{ending}".encode()
    reading = (
        "from upheld.domain.change.languages import parse_versions;"
        f"print(len(parse_versions('ATest.kt', [{source!r}])))"
    )
    assert subprocess.check_output([sys.executable, "-c", reading], timeout=60) == b"1\n"
