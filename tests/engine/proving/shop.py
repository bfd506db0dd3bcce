"""A small real project, whose `total` forgets the discount, and changes to prove in it."""

import sys

import upheld
from tests.support import repository, write

PYTEST = f"{sys.executable} -m pytest -q -p no:cacheprovider"
CONTRACT = (
    f'[checks.tests]\nrun = "{PYTEST}"\n[checks.tests.env]\nPYTEST_DISABLE_PLUGIN_AUTOLOAD = "1"\n'
)
BUGGY = """\
def total(prices, discount=0):
    return sum(prices)


def count(prices):
    return len(prices)
"""
FIXED = BUGGY.replace("sum(prices)", "sum(prices) - discount")
TESTS = """\
from shop.cart import count, total


def test_total():
    assert total([1, 2]) == 3


def test_count():
    assert count([1, 2]) == 2
"""
TEST_OF_FIX = "\n\ndef test_discount():\n    assert total([5], discount=2) == 3\n"
VACUOUS_TEST = "\n\ndef test_discount():\n    assert total([5], discount=0) == 5\n"
CART, CART_TESTS = "shop/cart.py", "tests/test_cart.py"
FILES = {
    "upheld.toml": CONTRACT,
    ".gitignore": "__pycache__\nlocal/\n.env\n",
    "shop/__init__.py": "",
    CART: BUGGY,
    CART_TESTS: TESTS,
}


def shop(folder, change, before=None):
    """An engine on the project, with `before` committed and `change` not."""
    engine = upheld.open(repository(folder, FILES | (before or {})))
    engine.init()
    write(folder, change)
    return engine


def kinds(proof):
    return [(finding.kind, finding.file, finding.line) for finding in proof.findings]
