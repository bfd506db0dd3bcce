"""Java, Kotlin, C# and Ruby, and honest rewrites. `«old¦new»` marks what an edit replaces."""

import re
import subprocess
import sys

import pytest

from upheld.domain.change.weakening.finding import compare_suites


def kinds(path, edit):
    old, new = (re.sub(r"(?s)«(.*?)¦(.*?)»", side, edit).encode() for side in (r"\1", r"\2"))
    change = compare_suites({path: old}, {path: new}, ())
    assert change.unparsed == ()
    return [each.kind for each in change.weakenings]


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
        assert kinds(path, file % (f"«¦{skip}»", assertion, test)) == ["test_skipped"]
    assert kinds(path, file % ("", f"«{assertion}¦»", test)) == ["assertion_removed"]
    assert kinds(path, file % ("", assertion, f"«{test}¦»")) == ["test_removed"]
    assert kinds(path, file % (f"«{skips[0]}¦»", f"«¦{assertion}»", f"«¦{test}»")) == []


def test_a_kotlin_string_may_have_a_prefix_of_dollars():
    edit = 'class A {\n@Test fun a() {\nval j = $$"{\\"$a\\": 1}"\n}\n'
    edit += "«¦@Ignore» @Test fun b() {}\n}\n"
    assert kinds("ATest.kt", edit) == ["test_skipped"]


def test_a_test_that_is_renamed_and_rewritten_is_not_removed():
    edit = "def test_«total_rounds¦%s»():\n    assert «total([1.5]) == 2¦Cart(a=3).due is Due.X»\n"
    assert kinds("test_a.py", edit % "total_is_exact") == []
    assert kinds("test_a.py", edit % "refund") == ["test_removed"]


def test_an_assertion_may_be_folded_into_a_match():
    edit = (
        "def test_a():\n    with raises(Refused«) as info¦, match=r'costs \\$3')»:\n        f()\n"
        "«    assert 'costs $3' in str(info.value)\n¦»"
    )
    assert kinds("test_a.py", edit) == []
    assert kinds("test_a.py", edit + "«    assert stock() == 4\n¦»") == ["assertion_removed"]


@pytest.mark.parametrize("holder", ["func rows() []row { return %s }", "var rows = %s"])
def test_a_go_table_may_move_out_of_its_test(holder):
    edit = "«¦%s»\nfunc TestA(t *T) {\ncases := «[]row{{1, 2}, {3, 4}}¦rows»\nrun(cases)\n}\n"
    assert kinds("a_test.go", edit % (holder % "[]row{{1, 2}, {3, 4}}")) == []
    assert kinds("a_test.go", edit % (holder % "[]row{{1, 2}}")) == ["cases_dropped"]


def test_comparisons_may_merge_into_one_errors_is():
    edit = """func TestA(t *T) {
    err := f()
    «if err == nil { t.Fatal("no error") }
    if err.Code != 4 { t.Errorf("code %d", err.Code) }
    if err.Op != "a" { t.Errorf("op %s", err.Op) }¦if !errors.Is(err, ErrGone) { t.Fatal(err) }»
    %s
}
"""
    assert kinds("a_test.go", edit.replace("    %s\n", "")) == []
    also = '«if n != 2 { t.Fatal("count") }¦»\n'
    assert kinds("a_test.go", edit.replace("    %s\n", also)) == ["assertion_removed"]


@pytest.mark.parametrize("ending", ["@", "val a = 1\n@Suppress("])
def test_a_kotlin_file_that_ends_in_an_annotation_is_read_to_its_end(ending):
    """In a process of its own, since a parser that loops cannot be interrupted."""
    source = f"class A {{\n@Test fun a() {{ assertEquals(1, a()) }}\n{{\n{ending}".encode()
    reading = (
        "from upheld.domain.change.weakening.finding import compare_suites;"
        f"print(len(compare_suites({{}}, {{'ATest.kt': {source!r}}}, ()).weakenings))"
    )
    assert subprocess.check_output([sys.executable, "-c", reading], timeout=60) == b"0\n"
