"""What a change leaves behind is found where it is, and not where a text only looks like it."""

import pytest

from upheld.domain.change.leftovers.in_text import conflict_markers, env_values
from upheld.domain.change.leftovers.names import dangling_names
from upheld.domain.change.model import Change, FileChange

CONFLICT = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n"
OLD_PY, NEW_PY = "def total():\n    pass\n", "def amount():\n    pass\n"
OLD_JS, NEW_JS = "export function total() {}\n", "// Was total.\nexport function amount() {}\n"
VIEW = "@bp.route('/in',\n    methods=['GET'])\n@public\ndef login():\n    pass\n"
URLS = "urlpatterns = [path('in', views.enter, name='login')]\n"


def change(path, before, after):
    return Change({path: FileChange(path, before.encode(), after.encode())})


def places(findings):
    return [each.place for each in findings]


@pytest.mark.parametrize(
    ("path", "before", "after", "found"),
    [
        ("a.py", "", CONFLICT.replace("\n", "\r\n"), ["a.py:1"]),
        ("test_a.py", "", "x\n>>>>>>> topic\n", ["test_a.py:2"]),
        ("a.py", CONFLICT, CONFLICT + "x", []),
        ("a.rst", "", "Merging\n=======\n", []),
        ("a.md", "", f"```\n{CONFLICT}```\n", []),
        ("test_a.py", "", f'SAMPLE = """\n{CONFLICT}"""\n', []),
        ("tests/samples/a.txt", "", CONFLICT, []),
    ],
)
def test_conflict_markers(path, before, after, found):
    assert places(conflict_markers(change(path, before, after))) == found


ENV = "API_KEY=s3cr3t-k3y\nDEBUG=1\nHOST=localhost\nBUCKET=shop-assets\nREGION=committed-1\n"


@pytest.mark.parametrize(
    ("path", "text", "is_found"),
    [
        ("a.py", "'s3cr3t-k3y'", True),
        ("a.py", "'shop-assets'", True),
        (".env.example", "API_KEY=s3cr3t-k3y", True),
        (".env.example", "BUCKET=shop-assets", False),
        ("a.py", "1, 'localhost', 'committed-1', 'workshop-assets'", False),
        (".env.test", ENV, False),
        (".env", ENV, True),
    ],
)
def test_values_from_env(path, text, is_found):
    found = [*env_values(change(path, "", text), [ENV.encode()], "committed-1".__eq__)]
    assert bool(found) == is_found
    assert "s3cr3t" not in repr(found)


def dangling(home, before, after, others):
    texts = {home: after, "shop/__init__.py": ""} | others

    def naming(word):
        return {path: text for path, text in texts.items() if word in text}

    return bool([*dangling_names(change(home, before, after), naming, lambda: texts)])


@pytest.mark.parametrize(
    ("after", "others", "is_found"),
    [
        (NEW_PY, {"cli.py": "from shop.cart import total as t"}, True),
        (NEW_PY, {"shop/cli.py": "from .cart import total"}, True),
        (NEW_PY, {"shop/web/cli.py": "from .. import cart\ncart.total()"}, True),
        (NEW_PY, {"cli.py": "import shop.cart\nshop.cart.total()"}, True),
        ("from .sums import total\n", {"cli.py": "from shop.cart import total"}, False),
        ("from .sums import *\n", {"cli.py": "from shop.cart import total"}, False),
        ("if True:\n    total = 1\n", {"cli.py": "from shop.cart import total"}, False),
        (NEW_PY, {"shop/cli.py": "from cart import total"}, False),
        (NEW_PY, {"cli.py": "from shop import cart\ntotal = order.total  # cart.total"}, False),
        (NEW_PY, {"a.py": "try:\n from shop.cart import total\nexcept ImportError:\n pass"}, False),
        (NEW_PY, {"CHANGELOG.md": "from shop.cart import total"}, False),
    ],
)
def test_a_python_name(after, others, is_found):
    assert dangling("shop/cart.py", OLD_PY, after, others) == is_found


@pytest.mark.parametrize(
    ("after", "user", "is_found"),
    [
        (NEW_JS, "import {\n  a,\n  total as t,\n} from '../cart.js'", True),
        (NEW_JS, "export { total } from '@/cart'", True),
        (NEW_JS, "const { total } = require('../cart')", True),
        (NEW_JS, "import { amount as total } from '../cart'", False),
        (NEW_JS, "import { total } from 'cart'", False),
        (NEW_JS, "// import { total } from '../cart'", False),
        ("export * from './sums'", "import { total } from '../cart'", False),
        ("export { total } from './sums'", "import { total } from '../cart'", False),
    ],
)
def test_a_javascript_name(after, user, is_found):
    assert dangling("src/cart.ts", OLD_JS, after, {"src/web/page.ts": user}) == is_found


def test_a_package_may_have_another_entry_than_its_index():
    user = {"lib/web/page.js": "const { total } = require('..')"}
    assert dangling("lib/index.js", OLD_JS, "", user)
    assert not dangling("lib/index.js", OLD_JS, "", user | {"lib/package.json": "{}"})


@pytest.mark.parametrize(
    ("before", "others", "is_found"),
    [
        (VIEW, {"templates/a.html": "{{ url_for('auth.login') }}"}, True),
        (URLS, {"templates/a.html": "{% url 'auth:login' %}"}, True),
        (URLS, {"shop/b.py": "reverse('login')"}, True),
        (VIEW, {"templates/a.html": "{{ url_for('login') }}", "shop/b.py": VIEW}, False),
        (VIEW, {"templates/a.html": "Please login. {{ url_for('relogin') }}"}, False),
        (VIEW, {"README.md": "url_for('auth.login')"}, False),
    ],
)
def test_an_endpoint(before, others, is_found):
    assert dangling("shop/web.py", before, before.replace("login", "enter"), others) == is_found
