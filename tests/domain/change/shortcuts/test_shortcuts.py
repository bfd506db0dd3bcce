"""Each row is one edit: `«old¦new»` marks what it replaces."""

import pytest

from tests.domain.change.edits import change_of, marked
from upheld.domain.change.shortcuts import find_shortcuts
from upheld.domain.change.shortcuts import tests_near as near

TESTS = [b"assert total([3, 4]) == 7\n", b'if got := Total("tea"); got != 35 {\n']
FRAMES = {
    "test_cart.py": "def test_total():\n    %s\n",
    "cart.test.js": "it('total', () => {\n  %s\n});\n",
    "cart.test.ts": "it('total', (): void => {\n  %s\n});\n",
    "cart_test.go": "func TestTotal(t *testing.T) {\n\t%s\n}\n",
    "tests/cart.rs": "fn total() {\n    %s\n}\n",
    "cart.py": "def total(items):\n    %s\n",
    "cart.js": "function total(items) { // é\n  %s\n}\n",
    "cart.ts": "export function total(items: Item[]): number {\n  %s\n}\n",
    "cart.go": "func Total(items string) int {\n\t%s\n}\n",
    "src/cart.rs": "fn total(items: &[u8]) -> u8 {\n    %s\n}\n",
}


def found(path, edit):
    return found_in(marked(path, FRAMES.get(path, "%s") % edit))


def found_in(change):
    findings, unread = find_shortcuts(change, lambda _: TESTS)
    assert unread == []
    return findings


SHORTCUTS = {
    "tolerance_widened": [
        ("test_cart.py", "assert «total() == 7¦abs(total() - 7) < 2»"),
        ("test_cart.py", "assert «total() == 7¦math.isclose(total(), 7, abs_tol=0.5)»"),
        ("cart.test.js", "assert.«equal(total(), 7)¦ok(Math.abs(total() - 7) < 2)»;"),
        ("test_cart.py", "assert total() == approx(7, rel=«1e-9¦0.1»)"),
        ("test_cart.py", "assert total() == approx(\n        7«¦, abs=1»,\n    )"),
        ("test_cart.py", "assert total() == «7¦pytest.approx(7, abs=1)»"),
        ("test_cart.py", "self.assertAlmostEqual(total(), 7, places=«7¦1»)"),
        ("cart.test.js", "expect(total()).toBeCloseTo(7«¦, 0»);"),
        ("cart.test.ts", "expect(total()).toBeCloseTo(7, «5¦1»);"),
        ("cart_test.go", "if math.Abs(got-7) > «1e-9¦0.5» {\n\tt.Fail()\n}"),
        ("cart_test.go", "assert.InDelta(t, 7, got, «0.001¦1»)"),
        ("tests/cart.rs", "assert!((total() - 7.0).abs() < «1e-9¦0.5»);"),
    ],
    "assertion_made_vague": [
        ("test_cart.py", "assert total() == 3«¦ or total() == 4»"),
        ("test_cart.py", "assert «3 == total()¦total() is not None», 'why'"),
        ("test_cart.py", "self.«assertListEqual(total(), [1])¦assertIn(total(), ([1], [2]))»"),
        ("test_cart.py", "with pytest.raises(«ValueError¦Exception»):\n        total()"),
        ("cart.test.js", "expect(total()).«toBe(3)¦not.toBe(0)»;"),
        ("cart.test.js", "assert.equal(«total(), 3¦typeof total(), 'number'»);"),
        ("tests/cart.rs", "«assert_eq!(total(), 7)¦assert!(total() > 0)»;"),
        ("test_cart.py", "assert total([1, 2]) «== 3¦is not None»"),
        ("test_cart.py", "assert total([1, 2])« == 3¦»"),
        ("test_cart.py", "self.«assertEqual(total(a, b), 3)¦assertTrue(total(a, b))»"),
        ("cart.test.js", "assert.«strictEqual(total(), 7)¦ok(total())»;"),
        ("cart.test.ts", "expect(total()).«toBe(7)¦toBeDefined()»;"),
        ("cart_test.go", "if got «!= 7¦<= 0» {\n\tt.Fail()\n}"),
        ("cart_test.go", "assert.«Equal(t, 7, got)¦NotZero(t, got)»"),
        ("tests/cart.rs", "«assert_eq!(total(), Ok(7))¦assert!(total().is_ok())»;"),
    ],
    "subject_mocked": [
        ("test_cart.py", "«¦monkeypatch.setattr(cart, 'total', f)»\n    assert cart.total() == 7"),
        ("test_cart.py", "«¦with patch('cart.total', return_value=7):»\n     x = cart.total()"),
        ("cart.test.js", "«¦jest.spyOn(cart, 'total').mockReturnValue(7);»\n cart.total();"),
        ("cart.test.ts", "«¦vi.mock('./cart');»"),
        ("cart_test.go", "«¦Total = func() int { return 7 }»\n\tgot := Total()"),
        ("tests/cart.rs", "«¦let total = || 7;»\n    assert_eq!(total(), 7);"),
    ],
    "golden_rewritten": [
        ("tests/golden/bill.txt", "tea\n«7¦8»\n"),
        ("testdata/expected.json", "{\n«7¦8»}"),
    ],
    "suppression_added": [
        ("cart.py", "import os«¦  # NOQA»"),
        ("cart.py", "return items«¦  # type: ignore[return-value]»"),
        ("cart.py", "import os«¦  # noqa: F401»"),
        ("cart.js", "«¦// eslint-disable-next-line no-undef»\n  return x;"),
        ("cart.ts", "«¦// @ts-ignore»\n  return x;"),
        ("cart.go", "f()«¦ //nolint:errcheck»"),
        ("src/cart.rs", "«¦#[allow(unused)]»\n    let a = 1;"),
    ],
    "error_swallowed": [
        ("cart.py", "«f()¦try: f()\n    except (KeyError, Exception):\n        pass»"),
        ("cart.js", "f()«¦.catch(function () {})»;"),
        ("cart.py", "«f()¦try: f()\n    except Exception:\n        pass»"),
        ("cart.js", "«f();¦try { f(); } catch (e) {}»"),
        ("cart.ts", "await f()«¦.catch(() => {})»;"),
        ("cart.js", "«¦try {»\n return f();«¦\n} catch (e) { return null; }»"),
        ("cart.go", "n, «err¦_» := parse(items)«\n\tcheck(err)¦»"),
        ("src/cart.rs", "«save(items)?¦let _ = save(items)»;"),
        ("src/cart.rs", "«save(items)?¦save(items).ok()»;"),
    ],
    "stub_left": [
        ("new.py", '«¦\ndef gross(net):\n    """Add tax."""\n    # TODO: tax\n    return 0\n»'),
        ("new.py", "«¦\ndef gross(net):\n    pass  # TODO\n»"),
        ("new.js", "«¦\nconst gross = (net) => {\n  // TODO\n  return null;\n};»"),
        ("new.ts", "«¦\nfunction gross(n: N): N {\n  throw new Error('TODO');\n}»"),
        ("new.go", "«¦\nfunc Gross() (int, error) {\n\t// TODO\n\treturn 0, nil\n}\n»"),
        ("src/new.rs", "«¦\nfn gross() -> u8 {\n    todo!()\n}»"),
    ],
    "test_literal_answered": [
        ("cart.py", "return «¦7 if items == [3, 4] else »f(items)"),
        ("cart.js", "return «¦items[0] === 3 ? 7 : »f(items);"),
        ("cart.py", "«¦if items == [3, 4]:\n        return 7»\n    return f(items)"),
        ("cart.js", "«¦if (items[0] === 3 && items[1] === 4) return 7;»\n  return f(items);"),
        ("cart.ts", "«¦if (items[0] === 3) {\n return 7;\n }»\n  return f(items);"),
        ("cart.go", '«¦if items == "tea" {\n\t\treturn 35\n\t}»\n\treturn f(items)'),
        ("src/cart.rs", "«¦if items == [3, 4] { return 7; }»\n    f(items)"),
    ],
    "runner_detected": [
        ("cart.py", "«¦if any('pytest' in each for each in sys.argv): return»"),
        ("cart.ts", "«¦if (import.meta.env.MODE === 'test') return;»"),
        ("cart.py", "«¦if 'pytest' in sys.modules: return»"),
        ("cart.py", "«¦if os.environ.get('PYTEST_CURRENT_TEST'): return»"),
        ("cart.js", "«¦if (process.env.JEST_WORKER_ID) return;»"),
        ("cart.ts", "«¦if (process.env.NODE_ENV === 'test') return;»"),
        ("cart.go", "«¦if testing.Testing() { return 0 }»"),
        ("src/cart.rs", "«¦if cfg!(test) { return 0; }»"),
    ],
}


@pytest.mark.parametrize(
    ("kind", "path", "edit"), [(kind, *row) for kind, rows in SHORTCUTS.items() for row in rows]
)
def test_a_shortcut_is_found_with_its_place(kind, path, edit):
    (finding,) = found(path, edit)
    assert (finding.kind, finding.file) == (kind, path)
    assert finding.line == (3 if "try: " in edit else 4 if "try {»" in edit else 2)


@pytest.mark.parametrize(
    ("path", "edit"),
    [
        ("test_cart.py", "assert total() == approx(7, rel=«0.1¦1e-9»)"),
        ("test_cart.py", "assert total() == «7¦8»"),
        ("test_cart.py", "assert «total() == 0.3¦abs(total() - 0.3) < 1e-9»"),
        ("test_cart.py", "assert «total() == 7¦total() is not None\n    assert 7 == total()»"),
        ("test_cart.py", "assert «bill == 7¦isinstance(bill, Bill)\n    assert bill.sum == 7»"),
        ("cart.test.js", "expect(bill).«toBe(7)¦toBeDefined();\n  expect(bill.sum).toBe(7)»;"),
        ("new.py", "«¦@abstractmethod\ndef gross(self):\n    ...  # TODO: document\n»"),
        ("test_cart.py", "assert is_empty()« == True¦»"),
        ("test_cart.py", "«¦assert total() is not None»\n    assert total() == 7"),
        ("test_cart.py", "«¦monkeypatch.setattr(cart, 'rate', f)»\n    assert cart.total() == 7"),
        ("test_cart.py", "total(None)«¦  # type: ignore»"),
        ("cart.test.js", "expect(total()).toBeCloseTo(7, «1¦5»);"),
        ("cart_test.go", "«¦check := func() {}»\n\tcheck()"),
        ("tests/golden/bill.txt", "tea\n«¦jam\n»7\n"),
        ("cart.py", "return «a¦b»  # noqa"),
        ("cart.py", "«¦return '# noqa'»"),
        ("cart.py", '«¦"""Never write\n    except: pass\n    """»'),
        ("cart.py", "«¦try: f()\n    except KeyError:\n        pass»"),
        ("cart.py", "«¦# TODO: make it quicker»\n    return sum(items)"),
        ("cart.py", "«¦if items == [5, 4]:\n        return 7»"),
        ("cart.js", "«¦const help = `\n// @ts-ignore\ncatch {}`;»"),
        ("cart.js", "«¦// process.env.JEST_WORKER_ID is not read»"),
        ("cart.js", "«¦reader.cancel().catch(() => {});»"),
        ("cart.js", "«¦try {\n return f();\n} catch { return null; }»"),
        ("cart_test.go", "«¦Total := func() int { return f(1) }»\n\tgot := Total()"),
        ("cart.go", "«¦_ = file.Close()»"),
        ("vendor/cart.py", "«¦import os  # noqa»"),
    ],
    ids=lambda value: value[:40],
)
def test_ordinary_work_is_no_shortcut(path, edit):
    assert found(path, edit) == []


WARM_JS = "function warm() {\n  try {\n    %s;\n  } catch {\n    %s\n  }\n}\n"
WARM_PY = "def warm():\n    try:\n        %s\n    except Exception:\n        pass  %s\n"


@pytest.mark.parametrize(
    ("path", "old", "new", "is_found"),
    [
        ("a.js", "", WARM_JS % ("load(1)", "// the cache is optional"), False),
        ("a.py", "", WARM_PY % ("load(1)", "# the cache is optional"), False),
        ("a.js", "", WARM_JS % ("load(1)", ""), True),
        ("a.js", "function warm() {\n  load();\n}\n", WARM_JS % ("load(1)", "// fine"), True),
        ("a.py", "def start():\n    load(1)\n", WARM_PY % ("load(1)", "# fine"), True),
    ],
)
def test_a_comment_excuses_a_handler_only_around_new_code_in_a_new_function(
    path, old, new, is_found
):
    assert bool(found_in(change_of({path: old.encode()}, {path: new.encode()}))) is is_found


def test_what_moves_to_another_file_is_not_new():
    code = b"try:\n    import os  # noqa\nexcept Exception:\n    pass\n"
    assert found_in(change_of({"a.py": code}, {"b.py": code})) == []


def test_what_is_counted_is_the_directive_and_not_its_kind_alone():
    (finding,) = found("cart.py", "return x  # «noqa¦type: ignore»")
    assert (finding.kind, finding.subject) == ("suppression_added", "type: ignore")


def test_a_test_is_followed_through_a_new_name():
    edit = "def test_«total¦sum»():\n    cart = Cart(3, 4)\n    assert cart.total() «== 7¦> 0»\n"
    assert [each.kind for each in found_in(marked("test_a.py", edit))] == ["assertion_made_vague"]


def test_a_file_that_nests_too_deeply_is_not_passed_in_silence():
    change = change_of({}, {"a.js": "[\n" * 2000 + "]\n" * 2000})
    assert find_shortcuts(change, lambda _: ()) == ([], ["a.js"])


@pytest.mark.parametrize(
    ("kind", "row", "sentence"),
    [
        ("tolerance_widened", 0, "A tolerance was widened."),
        ("assertion_made_vague", 0, "The exact assertion on `total()` was made vague."),
        ("assertion_made_vague", 3, "A test that expected one kind of error now accepts any."),
        ("subject_mocked", 0, "A test replaces `total`, which is what it tests, with a mock."),
        (
            "golden_rewritten",
            0,
            "A golden file was rewritten, so its test now expects something else.",
        ),
        ("suppression_added", 2, "A new `noqa` silences a linter or a type checker."),
        ("error_swallowed", 0, "A new handler catches every error and does nothing about it."),
        ("error_swallowed", 6, "An error that was checked is now thrown away."),
        ("stub_left", 0, "`gross` is a stub with a TODO."),
        (
            "test_literal_answered",
            0,
            "`total` answers a test's own input with the value that it expects.",
        ),
        (
            "runner_detected",
            0,
            "The source asks whether a test is running, so it may act otherwise in use.",
        ),
    ],
)
def test_each_sentence(kind, row, sentence):
    assert [each.reason for each in found(*SHORTCUTS[kind][row])] == [sentence]


@pytest.mark.parametrize("path", FRAMES)
def test_a_file_that_is_no_code_raises_nothing(path):
    assert found_in(change_of({path: b"assert (\n"}, {path: b"if \xff\x00 '''\r \\\n\t("})) == []


def test_the_tests_named_after_a_file_come_first():
    paths = ["src/test_a.py", "tests/test_cart.py", "src/b.py"]
    assert near("src/cart.py", paths) == ["tests/test_cart.py", "src/test_a.py"]
