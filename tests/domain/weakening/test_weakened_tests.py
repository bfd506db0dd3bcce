"""Edits to the tests themselves: each row is one replacement in an ordinary file."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from upheld.domain.change.weakening.finding import changed_tests, compare_suites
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


def details(before, after):
    before, after = ({path: text.encode() for path, text in s.items()} for s in (before, after))
    return [each.reason for each in compare_suites(before, after, ()).weakenings]


def edited(path, old, new):
    assert old in FILES[path]
    return details({path: FILES[path]}, {path: FILES[path].replace(old, new)})


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        (PY, "def test_total", "def _test_total", "test_total was removed"),
        (PY, "def test_tax", "def tax", "test_tax was removed"),
        (PY, "def test_full", "def full", "test_full was removed"),
        (PY, "class TestRefund", "class Refund", "test_full was removed"),
        (PY, "def test_total", "@unittest.skip('x')\ndef test_total", "total is newly skipped"),
        (PY, "def test_total", "@pytest.mark.skip\ndef test_sum", "test_sum is newly skipped"),
        (PY, "def test_total", "@pytest.mark.xfail\ndef test_total", "expected to fail"),
        (PY, "class Test", "@pytest.mark.skipif(CI)\nclass Test", "under a condition"),
        (PY, "    cart =", "    pytest.skip('x')\n    cart =", "total is newly skipped"),
        (PY, "    cart =", "    return\n    cart =", "returns before"),
        (PY, COUNT, "", "test_total lost 1 assertion"),
        (PY, COUNT, "    assert True\n", "lost 1 assertion"),
        (PY, "== 2", "== 2 or True", "lost 1 assertion"),
        (PY, COUNT, f"    try:\n    {COUNT}    except Exception:\n        pass\n", "lost 1"),
        (PY, "(20, 2), ", "", "test_tax lost 1 case"),
        (PY, "(20, 2)", "pytest.param(20, 2, marks=pytest.mark.xfail)", "lost 1 case"),
        (PY, "def test_total():", "type A = int\n@skip\ndef test_total():", "newly skipped"),
        (JS, "it('totals'", "it.skip('totals'", "cart > totals is newly skipped"),
        (JS, "it('totals'", "xit('totals'", "newly skipped"),
        (JS, "it('totals'", "it.only('totals'", "`only`"),
        (JS, "it('totals',", "it('totals', { skip: true },", "newly skipped"),
        (JS, "  test('renders'", "  // test('renders'", "renders was removed"),
        (JS, "    const cart", "    return\n    const cart", "returns before"),
        (JS, JS_COUNT, "expect(true).toBe(true);", "lost 1 assertion"),
        (JS, ", [20, 2]", "", "lost 1 case"),
        (JS, '"ok"', '"error"', "inline snapshot"),
        (JS, "it('totals',", "it('totals', { skip: isCi },", "under a condition"),
        (JS, "    const cart", "    if (isCi) return;\n    const cart", "returns before"),
        (JS, "    const cart", "    this.skip();\n    const cart", "totals is newly skipped"),
        (JS, JS_COUNT, f"try {{ {JS_COUNT} }} catch {{}}", "lost 1 assertion"),
        (JS, JS_COUNT, f"if (false) {JS_COUNT}", "lost 1 assertion"),
        (JS, ".toBe(2)", "", "lost 1 assertion"),
        (GO, "\tcases :=", "\tif short {\n\t\treturn\n\t}\n\tcases :=", "returns before"),
        (GO, "t, 0, Total(0)", "t, 0, 0", "lost 1 assertion"),
        (RS, "        let cart", "        if ci() { return; }\n        let cart", "returns before"),
        (RS, "mod tests {", "mod tests {\n#![cfg(windows)]", "under a condition"),
        (GO, "TestTotal", "testTotal", "TestTotal was removed"),
        (GO, "\tcases :=", '\tt.Skip("x")\n\tcases :=', "newly skipped"),
        (GO, "package", "//go:build ignore\n\npackage", "newly skipped"),
        (GO, "t.Errorf", "t.Logf", "lost 1 assertion"),
        (GO, "\t\t{3, 6},\n", "", "lost 1 case"),
        (RS, "#[test]", "#[test]\n#[ignore]", "tests > totals is newly skipped"),
        (RS, "#[test]", "", "totals was removed"),
        (RS, "cfg(test)", "cfg(any())", "newly skipped"),
        (RS, "cart.is_open()", "true", "lost 1 assertion"),
    ],
)
def test_a_weakening_is_named(path, old, new, expected):
    (detail,) = edited(path, old, new)
    assert expected in detail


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
    assert edited(path, old, new) == []


@pytest.mark.parametrize("path", FILES)
def test_a_file_may_move_but_not_out_of_collection(path):
    assert details({path: FILES[path]}, {f"pkg/{path}": FILES[path]}) == []
    lost = details({path: FILES[path]}, {f"{path}.bak": FILES[path]})
    assert lost
    assert all(detail.endswith("was removed") for detail in lost)


def test_source_whose_name_starts_with_test_holds_no_tests():
    assert details({"testimonials.py": "def test_connection():\n    assert db()\n"}, {}) == []


def test_a_finding_has_the_line_of_its_test():
    for path, old, new, line in [
        (PY, "== 7", "== 7 or True", 3),
        (JS, "test('renders'", "test.skip('renders'", 10),
        (GO, "t.Errorf", "t.Logf", 3),
        (RS, "#[test]", "#[ignore]\n#[test]", 4),
    ]:
        edit = {path: FILES[path].encode()}, {path: FILES[path].replace(old, new).encode()}
        assert [each.line for each in compare_suites(*edit, ()).weakenings] == [line]


def test_a_skip_of_the_module_names_each_test_that_ran():
    assert len(edited(PY, "import pytest", "pytestmark = [pytest.mark.skip]")) == 3


def test_a_merge_into_a_table_must_keep_every_case():
    apart = "".join(f"def test_{n}():\n    assert double({n}) == {2 * n}\n" for n in (1, 5, 7))
    table = "@pytest.mark.parametrize('a, b', {})\ndef test_it(a, b):\n    assert double(a) == b\n"
    assert details({PY: apart}, {PY: table.format([(1, 2), (5, 10), (7, 14)])}) == []
    assert details({PY: apart}, {PY: table.format([(1, 2), (5, 10)])}) == ["test_7 was removed"]


def test_a_repeated_case_may_go():
    repeated = FILES[PY].replace("(0, 0)", "(0, 0), (0, 0)")
    assert details({PY: repeated}, {PY: FILES[PY]}) == []


def test_a_helper_that_stops_asserting_is_reported():
    test = "def test_it():\n    has(1)\ndef has(n):\n    "
    (detail,) = details({PY: f"{test}assert f(n)"}, {PY: f"{test}f(n)"})
    assert detail == "has, which test_it uses, no longer asserts anything"


def test_only_a_snapshot_that_changes_is_reported():
    path, one = "__snapshots__/a.test.js.snap", "exports[`a 1`] = `\n<p/>\n`;\n"
    assert details({path: one}, {path: f"{one}\nexports[`b 1`] = `2`;\n"}) == []
    assert details({}, {path: one}) == []
    assert details({path: one}, {path: one.replace("<p", "<b")}) == [
        "the snapshot a 1 was rewritten"
    ]


def test_changed_tests_leaves_out_rust_sources_whose_tests_are_the_same():
    rust = FILES[RS].encode()
    before = {RS: rust, GO: b"", "src/a.rs": rust}
    after = {RS: b"//\n" + rust, PY: b"", "src/a.rs": rust.replace(b"7", b"8"), "cart.py": b""}
    assert changed_tests(before, after) == ("src/a.rs", PY)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_a_damaged_file_compared_with_itself_is_silent(data):
    others = ["Makefile", "package.json", "pyproject.toml", "tox.ini", "jest.config.js", "a.snap"]
    path = data.draw(st.sampled_from([*FILES, *others, "conftest.py"]))
    whole = FILES.get(path, FILES[JS]).encode()
    start, stop = (data.draw(st.integers(0, len(whole))) for _ in range(2))
    damaged = whole[:start] + data.draw(st.binary(max_size=4)) + whole[stop:]
    checks = [Check(name="tests", run="make test && npm test")]
    assert compare_suites({path: damaged}, {path: damaged}, checks).weakenings == ()
    assert {
        each.file for each in compare_suites({path: whole}, {path: damaged}, checks).weakenings
    } <= {path}
