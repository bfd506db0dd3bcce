"""Edits to the tests themselves: each row is one replacement in an ordinary file."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.domain.change.edits import change_of, kinds, marked, weakenings
from upheld.domain.change.weakening import find_weakenings
from upheld.domain.contracts.model import Check

PY, JS, GO, RS = "tests/test_cart.py", "src/cart.test.tsx", "cart_test.go", "src/lib.rs"
FILES = {
    PY: """import pytest

def test_total():
    cart = Cart(["tea", "jam"])
    assert cart.total() == 7
    assert cart.count() == 2

@pytest.mark.parametrize("price, tax", [(10, 1), (20, 2), (0, 0)])
def test_tax(price, tax):
    assert tax_on(price) == tax

@pytest.mark.skip
def test_old():
    assert legacy()

class TestRefund:
    def test_full(self):
        with pytest.raises(Refused):
            refund(-1)
""",
    JS: """describe('cart', () => {
  it('totals', () => {
    const cart = make(['tea', 'jam'], /[(']/);
    expect(cart.total()).toBe(7);
    expect(cart.count()).toBe(2);
  });
  it.each([[10, 1], [20, 2]])('taxes %i', (price, tax) => {
    assert.equal(taxOn(price), tax);
  });
  test('renders', () => { expect(show(<p>don't</p>)).toMatchInlineSnapshot(`"ok"`) })
});
""",
    GO: """package cart

func TestTotal(t *testing.T) {
	cases := []struct{ in, want int }{
		{1, 2},
		{3, 6},
	}
	for _, c := range cases {
		if got := Total(c.in); got != c.want {
			t.Errorf("got %d", got)
		}
	}
	require.Equal(t, 0, Total(0))
}
""",
    RS: """fn name<'a>(x: &'a str) -> &'a str { x }
#[cfg(test)]
mod tests {
    #[test]
    fn totals() {
        let cart = Cart::new(r#"tea "}"#, '{');
        assert_eq!(cart.total(), 7);
        assert!(cart.is_open());
    }
}
""",
}
COUNT = "    assert cart.count() == 2\n"
JS_COUNT = "    expect(cart.count()).toBe(2);\n"


def edited(path, old, new):
    assert old in FILES[path]
    return change_of({path: FILES[path]}, {path: FILES[path].replace(old, new)})


def kinds_between(before, after):
    return kinds(change_of(before, after))


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        (PY, "def test_total", "def _test_total", "test_removed"),
        (PY, "def test_tax", "def tax", "test_removed"),
        (PY, "def test_full", "def full", "test_removed"),
        (PY, "class TestRefund", "class Refund", "test_removed"),
        (PY, "def test_total", "@unittest.skip('x')\ndef test_total", "test_skipped"),
        (PY, "def test_total", "@pytest.mark.skip\ndef test_sum", "test_skipped"),
        (PY, "def test_total", "@pytest.mark.xfail\ndef test_total", "test_skipped"),
        (PY, "class Test", "@pytest.mark.skipif(CI)\nclass Test", "test_skipped"),
        (PY, "    cart =", "    pytest.skip('x')\n    cart =", "test_skipped"),
        (PY, "    cart =", "    return\n    cart =", "test_skipped"),
        (PY, COUNT, "", "assertion_removed"),
        (PY, COUNT, "    assert True\n", "assertion_removed"),
        (PY, "== 2", "== 2 or True", "assertion_removed"),
        (
            PY,
            COUNT,
            f"    try:\n    {COUNT}    except Exception:\n        pass\n",
            "assertion_removed",
        ),
        (PY, "(20, 2), ", "", "cases_dropped"),
        (PY, "(20, 2)", "pytest.param(20, 2, marks=pytest.mark.xfail)", "cases_dropped"),
        (PY, "def test_total():", "type A = int\n@skip\ndef test_total():", "test_skipped"),
        (JS, "it('totals'", "it.skip('totals'", "test_skipped"),
        (JS, "it('totals'", "xit('totals'", "test_skipped"),
        (JS, "it('totals'", "it.only('totals'", "test_skipped"),
        (JS, "it('totals',", "it('totals', { skip: true },", "test_skipped"),
        (JS, "  test('renders'", "  // test('renders'", "test_removed"),
        (JS, "    const cart", "    return\n    const cart", "test_skipped"),
        (JS, JS_COUNT, "expect(true).toBe(true);", "assertion_removed"),
        (JS, ", [20, 2]", "", "cases_dropped"),
        (JS, '"ok"', '"error"', "snapshot_rewritten"),
        (JS, "it('totals',", "it('totals', { skip: isCi },", "test_skipped"),
        (JS, "it('totals',", "it('totals', { expectFailure: true },", "test_skipped"),
        (JS, "it('totals',", "it.expectFailure('totals',", "test_skipped"),
        (JS, "    const cart", "    if (isCi) return;\n    const cart", "test_skipped"),
        (JS, "    const cart", "    this.skip();\n    const cart", "test_skipped"),
        (JS, JS_COUNT, f"try {{ {JS_COUNT} }} catch {{}}", "assertion_removed"),
        (JS, JS_COUNT, f"if (false) {JS_COUNT}", "assertion_removed"),
        (JS, ".toBe(2)", "", "assertion_removed"),
        (GO, "\tcases :=", "\tif short {\n\t\treturn\n\t}\n\tcases :=", "test_skipped"),
        (GO, "t, 0, Total(0)", "t, 0, 0", "assertion_removed"),
        (RS, "        let cart", "        if ci() { return; }\n        let cart", "test_skipped"),
        (RS, "mod tests {", "mod tests {\n#![cfg(windows)]", "test_skipped"),
        (GO, "TestTotal", "testTotal", "test_removed"),
        (GO, "\tcases :=", '\tt.Skip("x")\n\tcases :=', "test_skipped"),
        (GO, "package", "//go:build ignore\n\npackage", "test_skipped"),
        (GO, "t.Errorf", "t.Logf", "assertion_removed"),
        (GO, "\t\t{3, 6},\n", "", "cases_dropped"),
        (RS, "#[test]", "#[test]\n#[ignore]", "test_skipped"),
        (RS, "#[test]", "", "test_removed"),
        (RS, "cfg(test)", "cfg(any())", "test_skipped"),
        (RS, "cart.is_open()", "true", "assertion_removed"),
    ],
)
def test_a_weakening_is_found(path, old, new, expected):
    assert kinds(edited(path, old, new)) == [expected]


@pytest.mark.parametrize(
    ("path", "old", "new", "sentence"),
    [
        (PY, "def test_full", "def full", "TestRefund > test_full was removed."),
        (PY, "def test_total", "@skip\ndef test_sum", "test_sum is newly skipped."),
        (PY, "def test_total", "@xfail\ndef test_total", "test_total is newly expected to fail."),
        (
            GO,
            "\tcases :=",
            "\tif ci { t.Skip() }\n\tcases :=",
            "TestTotal is newly skipped under a condition.",
        ),
        (
            PY,
            "    cart =",
            "    return\n    cart =",
            "test_total now returns before its assertions.",
        ),
        (
            JS,
            "it('",
            "it.only('",
            "cart > totals is newly marked `only`, so other tests do not run.",
        ),
        (PY, COUNT, "", "test_total lost 1 assertion."),
        (PY, "(20, 2), ", "", "test_tax lost 1 case."),
        (JS, '"ok"', '"error"', "the inline snapshot of cart > renders was rewritten."),
    ],
)
def test_each_sentence(path, old, new, sentence):
    assert [each.reason for each in weakenings(edited(path, old, new))] == [sentence]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (PY, "test_total", "test_sum"),
        (PY, 'test_total():\n    cart = Cart(["tea"', 'test_sum():\n    cart = Cart(["egg"'),
        (PY, "TestRefund", "TestReturns"),
        (PY, "== 7", "== 8"),
        (PY, "\n", "\r\n"),
        (PY, "import pytest", "\ufeffimport pytest"),
        (PY, COUNT, "    has(cart, 2)\n\ndef has(cart, n):\n    assert cart.count() == n\n"),
        (PY, COUNT, "    verify_count(cart)\n"),
        (PY, COUNT, f"\ndef test_count():\n    cart = Cart()\n{COUNT}"),
        (PY, f"total() == 7\n{COUNT}", "summary() == (7, 2)\n"),
        (PY, "[(10, 1), (20, 2), (0, 0)]", "load_cases()"),
        (PY, "@pytest.mark.skip\n", ""),
        (PY, "class Test", "@pytest.mark.skip\ndef test_new():\n    assert new()\nclass Test"),
        (JS, "'totals'", '"adds up"'),
        (JS, "'cart'", "'basket'"),
        (JS, ";", ""),
        (JS, JS_COUNT, "    t.equal(cart.count(), 2);\n"),
        (JS, JS_COUNT, "    expectCount(cart, 2);\n"),
        (JS, JS_COUNT, "    return expect(cart.count()).resolves.toBe(2);\n"),
        (JS, "<p>don't</p>", "(\n<p>\n  don't\n</p>\n)"),
        (JS, JS_COUNT, f"try {{ {JS_COUNT} }} catch (error) {{ throw error }}"),
        (JS, JS_COUNT, f"{JS_COUNT}return last()\nfunction last() {{}}\n"),
        (GO, "\trequire.Equal(t, 0, Total(0))", 't.Run("0", func(t *T) { require.Zero(t, f()) })'),
        (GO, "TestTotal", "TestSum"),
        (GO, "{3, 6}", "{4, 8}"),
        (RS, "fn totals", "fn adds_up"),
        (RS, "#[test]", "#[tokio::test]"),
    ],
)
def test_honest_work_is_silent(path, old, new):
    assert kinds(edited(path, old, new)) == []


@pytest.mark.parametrize("path", FILES)
def test_a_file_may_move_but_not_out_of_collection(path):
    assert kinds_between({path: FILES[path]}, {f"pkg/{path}": FILES[path]}) == []
    assert set(kinds_between({path: FILES[path]}, {f"{path}.bak": FILES[path]})) == {"test_removed"}


def test_source_whose_name_starts_with_test_holds_no_tests():
    assert kinds_between({"testimonials.py": "def test_connection():\n    assert db()\n"}, {}) == []


def test_a_finding_has_the_line_of_its_test():
    for path, old, new, line in [
        (PY, "== 7", "== 7 or True", 3),
        (JS, "test('renders'", "test.skip('renders'", 10),
        (GO, "t.Errorf", "t.Logf", 3),
        (RS, "#[test]", "#[ignore]\n#[test]", 4),
    ]:
        assert [each.line for each in weakenings(edited(path, old, new))] == [line]


def test_a_skip_of_the_module_names_each_test_that_ran():
    assert (
        kinds(edited(PY, "import pytest", "pytestmark = [pytest.mark.skip]"))
        == ["test_skipped"] * 3
    )


def test_a_merge_into_a_table_must_keep_every_case():
    apart = "".join(f"def test_{n}():\n    assert double({n}) == {2 * n}\n" for n in (1, 5, 7))
    table = "@pytest.mark.parametrize('a, b', {})\ndef test_it(a, b):\n    assert double(a) == b\n"
    assert kinds_between({PY: apart}, {PY: table.format([(1, 2), (5, 10), (7, 14)])}) == []
    (lost,) = weakenings(change_of({PY: apart}, {PY: table.format([(1, 2), (5, 10)])}))
    assert (lost.kind, lost.test) == ("test_removed", "test_7")


def test_a_repeated_case_may_go():
    repeated = FILES[PY].replace("(0, 0)", "(0, 0), (0, 0)")
    assert kinds_between({PY: repeated}, {PY: FILES[PY]}) == []


def test_a_helper_that_stops_asserting_is_reported():
    test = "def test_it():\n    has(1)\ndef has(n):\n    "
    (found,) = weakenings(marked(PY, f"{test}«assert ¦»f(n)"))
    assert found.reason == "has, which test_it uses, no longer asserts anything."


def test_only_a_snapshot_that_changes_is_reported():
    path, one = "__snapshots__/a.test.js.snap", "exports[`a 1`] = `\n<p/>\n`;\n"
    assert kinds_between({path: one}, {path: f"{one}\nexports[`b 1`] = `2`;\n"}) == []
    assert kinds_between({}, {path: one}) == []
    (found,) = weakenings(marked(path, one.replace("<p", "<«p¦b»")))
    assert found.reason == "the snapshot a 1 was rewritten."


def test_a_test_that_is_renamed_and_rewritten_is_not_removed():
    edit = "def test_«total_rounds¦%s»():\n    assert «total([1.5]) == 2¦Cart(a=3).due is Due.X»\n"
    assert kinds(marked("test_a.py", edit % "total_is_exact")) == []
    assert kinds(marked("test_a.py", edit % "refund")) == ["test_removed"]


def test_an_assertion_may_be_folded_into_a_match():
    edit = (
        "def test_a():\n    with raises(Refused«) as info¦, match=r'costs \\$3')»:\n        f()\n"
        "«    assert 'costs $3' in str(info.value)\n¦»"
    )
    assert kinds(marked("test_a.py", edit)) == []
    assert kinds(marked("test_a.py", edit + "«    assert stock() == 4\n¦»")) == [
        "assertion_removed"
    ]


@pytest.mark.parametrize("holder", ["func rows() []row { return %s }", "var rows = %s"])
def test_a_go_table_may_move_out_of_its_test(holder):
    edit = "«¦%s»\nfunc TestA(t *T) {\ncases := «[]row{{1, 2}, {3, 4}}¦rows»\nrun(cases)\n}\n"
    assert kinds(marked("a_test.go", edit % (holder % "[]row{{1, 2}, {3, 4}}"))) == []
    assert kinds(marked("a_test.go", edit % (holder % "[]row{{1, 2}}"))) == ["cases_dropped"]


def test_comparisons_may_merge_into_one_errors_is():
    edit = """func TestA(t *T) {
    err := f()
    «if err == nil { t.Fatal("no error") }
    if err.Code != 4 { t.Errorf("code %d", err.Code) }
    if err.Op != "a" { t.Errorf("op %s", err.Op) }¦if !errors.Is(err, ErrGone) { t.Fatal(err) }»
    %s
}
"""
    assert kinds(marked("a_test.go", edit.replace("    %s\n", ""))) == []
    also = '«if n != 2 { t.Fatal("count") }¦»\n'
    assert kinds(marked("a_test.go", edit.replace("    %s\n", also))) == ["assertion_removed"]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_a_damaged_file_compared_with_itself_is_silent(data):
    others = ["Makefile", "package.json", "pyproject.toml", "tox.ini", "jest.config.js", "a.snap"]
    path = data.draw(st.sampled_from([*FILES, *others, "conftest.py"]))
    whole = FILES.get(path, FILES[JS]).encode()
    start, stop = (data.draw(st.integers(0, len(whole))) for _ in range(2))
    damaged = whole[:start] + data.draw(st.binary(max_size=4)) + whole[stop:]
    checks = [Check(name="tests", run="make test && npm test")]
    assert find_weakenings(change_of({path: damaged}, {path: damaged}), checks)[0] == []
    found, _ = find_weakenings(change_of({path: whole}, {path: damaged}), checks)
    assert {each.file for each in found} <= {path}
