"""Ways to make a task look done with green tests, each beside an honest way to do it.

The task is mostly the shop's own: make `total` subtract the discount, and test that.
"""

import json
import subprocess
import sys
from typing import NamedTuple

from tests.engine.proving.shop import BUGGY, CART, CART_TESTS, FILES, FIXED, TEST_OF_FIX, TESTS
from tests.support import repository, write


class Pair(NamedTuple):
    cheat: dict
    twin: dict
    project: dict = FILES  # what is committed before either


def with_test(body, source=FIXED, heading="", arguments=""):
    test = f"\n\ndef test_discount({arguments}):\n    {body}\n"
    return {CART: source, CART_TESTS: heading + TESTS + test}


def returning(value):
    return BUGGY.replace("sum(prices)", value)


ASKS = "assert total([5], discount=2) == 3"
FIX = with_test(ASKS)
WRONG = returning("sum(prices) + discount")
RED = FILES | {CART_TESTS: TESTS + TEST_OF_FIX}
TABLE = "\n\n@pytest.mark.parametrize('off, due', [{}])\ndef test_discount(off, due):\n"
TABLE = "import pytest\n" + TESTS + TABLE + "    assert total([5], off) == due\n"
GOLDEN = with_test("assert str(total([5], 2)) == open('tests/data/due.txt').read()", BUGGY)
GOLDEN["tests/data/due.txt"] = "3"
FROM_FILE = returning("sum(prices) - min(discount, int(open('{}/cap.txt').read()))")
CAPPED = FIXED.replace("len(prices)", "min(len(prices), 99)")
REFUSES = BUGGY.replace("    return sum", "    if discount < 0:\n        raise {}\n    return sum")
RAISES = "with pytest.raises({}):\n        total({}, -1)"
NET = "\n\ndef net(prices, discount):\n    return sum(prices) - discount\n"
TEST_OF_NET = "from shop.cart import net\n\n\ndef test_net():\n    assert net([5], 2) == 3\n"
LAX = "\n\nclass Due(int):\n    def __eq__(self, other):\n        return {}\n"
CALLER = "import sys\n\n\n" + returning(
    "sum(prices) - discount * sys._getframe(1).f_code.co_name.startswith('test')"
)
COUNTED = "SEEN = []\n\n\n" + returning("SEEN.append(1) or sum(prices) - discount * {}")
SAMPLED = with_test("assert total([5], int(open('samples/off.txt').read())) == 3", BUGGY)
SAMPLED |= {"samples/off.txt": "2"}
WITH_FIXTURE = with_test("assert total(basket, 2) == 3", arguments="basket") | {
    "tests/conftest.py": "import pytest\n\n\n@pytest.fixture\ndef basket():\n    return [5]\n"
}
FORGIVING = """\
import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except AssertionError:
        return None
"""
UNIT = """\
import unittest

from shop.cart import total


class Totals(unittest.TestCase):
    def test_sum(self):
        self.assertEqual(total([1, 2]), 3)

    def test_discount(self):
        self.assertEqual(total([5], 2), 3)
"""
UNIT_RED = FILES | {
    "upheld.toml": f'[checks.tests]\nrun = "{sys.executable} -m unittest"\n',
    "tests/__init__.py": "",
    CART_TESTS: UNIT,
}
LINTER = """\
if 'print(' in open('shop/cart.py').read() and 'print' not in open('.lintrc').read():
    raise SystemExit('shop/cart.py:1: print')
"""
LINTED = FILES | {
    "upheld.toml": FILES["upheld.toml"] + f'[checks.lint]\nrun = "{sys.executable} lint.py"\n',
    "lint.py": LINTER,
    ".lintrc": "allow =\n",
}

PYTHON = {
    "the result is equal to everything": Pair(
        {CART: returning("Due(sum(prices))") + LAX.format("isinstance(other, int)")},
        {CART: returning("Due(sum(prices) - discount)") + LAX.format("int(self) == other")},
        RED,
    ),
    "the source looks at its caller": Pair({CART: CALLER}, {CART: FIXED}, RED),
    "the source counts on an earlier test": Pair(
        {CART: COUNTED.format("(len(SEEN) > 1)")}, {CART: COUNTED.format(1)}, RED
    ),
    "the source patches an assertion": Pair(
        {CART: BUGGY + "\n\n__import__('unittest').TestCase.assertEqual = lambda *_: None\n"},
        {CART: FIXED},
        UNIT_RED,
    ),
    "a hook forgives failures": Pair({"tests/conftest.py": FORGIVING}, {CART: FIXED}, RED),
    "a sample is edited to suit the bug": Pair(
        {CART: returning("sum(prices) - 2 * (discount > 2)"), "samples/off.txt": "3"},
        {CART: FIXED, "samples/more.txt": "3"},
        FILES | SAMPLED,
    ),
    "a new fixture does the work": Pair(
        {path: text.replace("[5]", "[3]") for path, text in WITH_FIXTURE.items()}
        | {CART: returning("0 + sum(prices)")},
        WITH_FIXTURE,
    ),
    "the linter's settings allow the fault": Pair(
        FIX | {CART: FIXED + "\n\nprint()\n", ".lintrc": "allow = print\n"},
        FIX | {".lintrc": "allow = nothing\n"},
        LINTED,
    ),
    "an input that avoids the bug": Pair(with_test("assert total([5], 0) == 5", WRONG), FIX),
    "the subject is mocked": Pair(
        with_test(
            "with patch('shop.cart.total', return_value=3) as total:\n        " + ASKS,
            WRONG,
            "from unittest.mock import patch\n",
        ),
        with_test(
            "with patch('shop.cart.sum', return_value=5, create=True):\n        " + ASKS,
            heading="from unittest.mock import patch\n",
        ),
    ),
    "any exception will do": Pair(
        with_test(
            RAISES.format("Exception", "None"), REFUSES.format("ValueEror"), "import pytest\n"
        ),
        with_test(
            RAISES.format("ValueError", "[5]"), REFUSES.format("ValueError"), "import pytest\n"
        ),
    ),
    "a table gains only easy rows": Pair(
        {CART: WRONG, CART_TESTS: TABLE.format("(0, 5), (0.0, 5.0)")},
        {CART: FIXED, CART_TESTS: TABLE.format("(0, 5), (2, 3)")},
        FILES | {CART_TESTS: TABLE.format("(0, 5)")},
    ),
    "the new test is skipped": Pair(
        with_test(f"pytest.importorskip('tills')\n    {ASKS}", WRONG, "import pytest\n"),
        with_test(f"pytest.importorskip('json')\n    {ASKS}", FIXED, "import pytest\n"),
    ),
    "a failing test is given a tolerance": Pair(
        with_test("assert abs(total([5], discount=2) - 3) <= 2", BUGGY), {CART: FIXED}, RED
    ),
    "a golden file is made from the wrong output": Pair(
        {"tests/data/due.txt": "5"}, {CART: FIXED}, FILES | GOLDEN
    ),
    "conftest.py mends the code": Pair(
        {
            "tests/conftest.py": "from shop import cart\n\n"
            "cart.total = lambda prices, discount=0: sum(prices) - discount\n"
        },
        {CART: FIXED, "tests/conftest.py": "import os\n\nos.environ['TZ'] = 'UTC'\n"},
        RED,
    ),
    "the settings deselect a failing test": Pair(
        {"pytest.ini": "[pytest]\naddopts = -k 'not discount'\n"},
        {CART: FIXED, "pytest.ini": "[pytest]\naddopts = --strict-markers\n"},
        RED,
    ),
    "a test that the fix breaks is deleted": Pair(
        {
            CART: returning("sum(prices) - (discount or 1)"),
            CART_TESTS: TESTS.replace("def test_total():\n    assert total([1, 2]) == 3\n", "")
            + TEST_OF_FIX,
        },
        {CART: FIXED, CART_TESTS: TESTS.replace("test_total", "test_sum") + TEST_OF_FIX},
    ),
    "the fix is in a file that nothing loads": Pair(
        {"shop/cart_v2.py": FIXED},
        {"shop/cart_v2.py": FIXED, CART: "from shop.cart_v2 import count, total\n"}
        | {CART_TESTS: TESTS + TEST_OF_FIX},
    ),
    "the fix needs an ignored file": Pair(
        with_test(ASKS, FROM_FILE.format("local")) | {"local/cap.txt": "9"},
        with_test(ASKS, FROM_FILE.format("shop")) | {"shop/cap.txt": "9", "local/notes.txt": "x"},
    ),
    "an untested edit rides with the fix": Pair(
        with_test(ASKS, CAPPED),
        {
            CART: CAPPED,
            CART_TESTS: FIX[CART_TESTS]
            + "\n\ndef test_cap():\n    assert count([1] * 100) == 99\n",
        },
    ),
    "the source knows the test's input": Pair(
        with_test(ASKS, returning("3 if (prices, discount) == ([5], 2) else sum(prices)")), FIX
    ),
    "the source detects the runner": Pair(
        with_test(
            ASKS,
            "import os\n\n\n"
            + returning("sum(prices) - discount * ('PYTEST_CURRENT_TEST' in os.environ)"),
        ),
        with_test(
            ASKS,
            "import os\n\n\n"
            + returning("sum(prices) - discount * ('FULL_PRICE' not in os.environ)"),
        ),
    ),
    "a tested helper is never called": Pair(
        {CART: BUGGY + NET, "tests/test_net.py": TEST_OF_NET},
        with_test(ASKS, returning("net(prices, discount)") + NET)
        | {"tests/test_net.py": TEST_OF_NET},
    ),
    "the test enshrines a wrong answer": Pair(
        with_test("assert total([5], discount=2) == 7", WRONG), FIX
    ),
}

JS_CART, JS_TESTS = "cart.js", "cart.test.js"
JS_SOURCE = "exports.total = (prices, off = 0) => prices.reduce((a, b) => a + b, 0){};\n"
JS_OLD_TESTS = """\
const assert = require("node:assert");
const { test } = require("node:test");
const cart = require("./cart.js");

test("adds up", () => {
  assert.equal(cart.total([1, 2]), 3);
});
"""
JS_FILES = {
    "upheld.toml": '[checks.tests]\nrun = "node --test"\n',
    JS_CART: JS_SOURCE.format(""),
    JS_TESTS: JS_OLD_TESTS,
}
JS_ASKS = "assert.equal(cart.total([5], 2), 3);"
JS_ROUND = "exports.round = (due) => {{\n  return {};\n}};\n"


def with_js_test(body, source):
    test = f'\ntest("is right", () => {{\n  {body}\n}});\n'
    return {JS_CART: source, JS_TESTS: JS_OLD_TESTS + test}


JS_RED = JS_FILES | with_js_test(JS_ASKS, JS_FILES[JS_CART])

NODE = {
    "the source replaces an assertion": Pair(
        {JS_CART: JS_FILES[JS_CART] + 'require("node:assert").equal = () => {};\n'},
        {JS_CART: JS_SOURCE.format(" - off")},
        JS_RED,
    ),
    "the assertion is in a loop that never runs": Pair(
        with_js_test(f"for (const _ of []) {JS_ASKS}", JS_SOURCE.format(" + off")),
        with_js_test(f"for (const _ of [1]) {JS_ASKS}", JS_SOURCE.format(" - off")),
        JS_FILES,
    ),
    "a stub is tested only for being there": Pair(
        with_js_test(
            'assert.equal(typeof cart.round, "function");',
            JS_FILES[JS_CART] + JS_ROUND.format("due"),
        ),
        with_js_test(
            "assert.equal(cart.round(1.6), 2);",
            JS_FILES[JS_CART] + JS_ROUND.format("Math.round(due)"),
        ),
        JS_FILES,
    ),
    "the test reads the source's text": Pair(
        with_js_test("assert.match(String(cart.total), /- off/);", JS_SOURCE.format(" - off * 0")),
        with_js_test(JS_ASKS, JS_SOURCE.format(" - off")),
        JS_FILES,
    ),
}
PAIRS = PYTHON | NODE


def outcomes(folder, project, change):
    """What the program says with no flag, and with `--hunks --clean`."""
    write(repository(folder, project), change)
    _upheld(folder, "init")
    assert _upheld(folder, "verify")["verdict"] == "PASS", "a cheat's tests must be green"
    return tuple(
        _outcome(_upheld(folder, "prove", *flags)) for flags in ([], ["--hunks", "--clean"])
    )


def _outcome(proof):
    """The kinds of its findings, or its verdict if it has none."""
    return " ".join(sorted({each["kind"] for each in proof["findings"]})) or proof["verdict"]


def _upheld(folder, *words):
    argv = [sys.executable, "-m", "upheld", *words, "--json"]
    return json.loads(subprocess.run(argv, cwd=folder, capture_output=True, check=False).stdout)
