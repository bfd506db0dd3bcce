"""Python's probes in real processes: they see what runs, and change nothing."""

import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest

from tests.support import write
from upheld.adapters.tracer import logs
from upheld.adapters.tracer.folder_tracer import FolderTracer
from upheld.domain.change.trace.model import Spot, TracedTest
from upheld.domain.change.trace.outline import statements_of

PYTHON = os.environ.get("UPHELD_TRACED_PYTHON", sys.executable)  # to try another version
SHOP = "def price():\n    return 2\ndef refund():\n    return 0\n"
PRICE, REFUND = Spot(2), Spot(4)
PYTEST = "python -m pytest -q -p no:cacheprovider"


class Project:
    def __init__(self, root):
        self.root = root
        write(root, {"shop.py": SHOP, "unused.py": "A = 1\n"})

    def run(self, line, added=()):
        variables = {**self._variables(), **dict(added)}
        done = subprocess.run(line, shell=True, cwd=self.root, env=variables, capture_output=True)
        said = re.sub(r"in \d+\.\d+s", "", (done.stdout + done.stderr).decode())
        return done.returncode, said

    def trace(self, line, files=(), watched=("shop.py", "unused.py"), status=0):
        """It also holds the traced run to the result of a plain one."""
        write(self.root, dict(files))
        contents = {path: (self.root / path).read_bytes() for path in watched}
        with FolderTracer().watching(contents, self._variables()) as watch:
            result = self.run(line, watch.variables)
            trace = watch.seen()
        assert result == self.run(line)
        assert result[0] == status, result[1]
        return trace

    def test(self, file, name):
        return TracedTest(str(self.root / file), name)

    def _variables(self):
        path = f"{os.path.dirname(PYTHON)}:{os.environ['PATH']}"
        return {"PATH": path, "HOME": str(self.root), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path.resolve() / "project")


def needs(module):
    is_missing = sys.executable == PYTHON and not find_spec(module)
    return pytest.mark.skipif(is_missing, reason=f"{module} is not installed")


UNUSUAL = '''\
"""The module."""
from __future__ import annotations
import asyncio, copy, dataclasses, doctest, enum, inspect, pickle, sys, traceback, typing
class Colour(enum.Enum):
    "Of a thing."
    RED = 1; BLUE = 2
@dataclasses.dataclass
class Box:
    size: int = 1
    def __del__(self): print("gone")
class Pair(typing.NamedTuple):
    left: int
def double(n):
    """
    >>> double(2)
    4
    """
    global box
    if n < 0: return 0
    elif n: n *= 2; return n
async def count():
    for n in range(2):
        try: yield 1 // n
        except ZeroDivisionError: continue
        else: n = None
        finally: n = 0
    else:
        yield "end"
async def collect():
    return [n async for n in count()]
box = pickle.loads(pickle.dumps(Box()))
print(__doc__, double(-1), [*Colour], Colour.__doc__, Pair(1), asyncio.run(collect()))
print(inspect.getsource(Box), doctest.testmod(sys.modules[__name__]), sorted(globals()))
try:
    double(None)
except TypeError:
    print(traceback.format_exc())
print(sorted(vars(Box)), sys.path, sys.argv, __file__, "sitecustomize" in sys.modules)
'''


@pytest.mark.parametrize(
    "line", ["python odd.py 1", "python -m odd", "python -Werror -c 'import odd'"]
)
def test_every_statement_has_the_spot_that_the_outline_gives_it(project, line):
    trace = project.trace(line, {"odd.py": UNUSUAL}, ["odd.py"])
    assert {each.spot for each in statements_of("odd.py", UNUSUAL.encode())} <= {
        *trace["odd.py"].ran
    }


def test_a_file_is_read_as_python_reads_it(project):
    (project.root / "shop.py").write_bytes(b"# coding: latin-1\r\nprint(ascii('\xe9')); A = 1\r\n")
    assert {*project.trace("python -c 'import shop'")["shop.py"].ran} == {Spot(2, 0), Spot(2, 1)}


@pytest.mark.parametrize(
    ("ending", "status"), [("1 / 0", 1), ("raise SystemExit(3)", 3), ("exit('no')", 1), ("(", 1)]
)
def test_a_script_ends_as_it_would(project, ending, status):
    script = f"import atexit\natexit.register(print, 'last')\n{ending}\n"
    project.trace("python shop.py", {"shop.py": script}, status=status)


@pytest.mark.parametrize(
    "code",
    [
        "import runpy; runpy.run_path('shop.py')['price']()",
        "import os, shop; os.environ.clear(); shop.price(); os._exit(0)",
        "import os, shop; os.closerange(3, 99); shop.price()",
        "import os, builtins; builtins.open = os.open = os.write = None; import shop; shop.price()",
        "import shop, threading; threading.Thread(target=shop.price).start()",
    ],
)
def test_what_a_program_does_to_itself_hides_nothing(project, code):
    ran = project.trace(f'python -c "{code}"')["shop.py"].ran
    assert (PRICE in ran, REFUND in ran) == (True, False)


def test_a_statement_at_the_limit_of_recursion_is_seen(project):
    deep = "def f():\n    try:\n        f()\n    except RecursionError:\n        return\nf()\n"
    assert Spot(5) in project.trace("python -m shop", {"shop.py": deep})["shop.py"].ran


def test_no_probed_code_is_cached_and_no_cache_hides_a_run(project):
    for _ in range(2):
        assert PRICE in project.trace("python -c 'import shop; shop.price()'")["shop.py"].ran
    [cached] = project.root.glob("__pycache__/*")
    assert b"hit" not in cached.read_bytes()


def test_the_projects_own_sitecustomize_still_runs(project, monkeypatch):
    variables = project._variables() | {"PYTHONPATH": str(project.root / "custom")}
    monkeypatch.setattr(project, "_variables", lambda: variables)
    files = {"custom/sitecustomize.py": "NAME = 'own'\n"}
    line = "python -c \"import sys, shop; print(sys.modules['sitecustomize'].NAME, sys.path)\""
    assert project.trace(line, files)["shop.py"].is_reached


@pytest.mark.parametrize(
    "line",
    [
        "python -I -c \"import sys; sys.path.append('.'); import shop\"",
        "python -c \"import os; os.system('env -u PYTHONPATH python shop.py')\"",
        "python -c \"exec(compile(open('shop.py').read(), 'shop.py', 'exec')); import unused\"",
        "python -c \"exec(open('shop.py').read()); import unused\"",
        "echo '# formatted' >> shop.py; python -c 'import shop, unused'",
    ],
)
def test_a_file_that_ran_without_probes_is_not_called_unrun(project, line):
    assert "shop.py" not in project.trace(line)


@pytest.mark.parametrize(
    ("source", "installed", "content", "expected"),
    [
        ("src/store/cart.py", "store/cart.py", SHOP, (True, False)),
        ("src/store/cart.py", "store/cart.py", "OLD = 1\n", (False, True)),
        ("app/store/cart.py", "store/cart.py", "OTHER = 1\n", (False, False)),
        ("app/cart.py", "cart.py", "OTHER = 1\n", (False, False)),
        ("cart.py", "store/cart.py", "OTHER = 1\n", (False, False)),
    ],
)
def test_an_installed_module_is_known_by_its_content(project, source, installed, content, expected):
    module = installed.removesuffix(".py").replace("/", ".")
    line = f"python -c \"import sys, shop; sys.path[0] = '../site-packages'; import {module}\""
    files = {source: SHOP, f"../site-packages/{installed}": content}
    file = project.trace(line, files, [source, "shop.py"])[source]
    assert (file.is_reached, file.has_other_copy) == expected


def test_a_template_that_is_compiled_to_python_stays_watched(project):
    line = "python -c \"import shop; open('a.html'); exec(compile('1', 'a.html', 'exec'))\""
    assert project.trace(line, {"a.html": "<p>"}, ["shop.py", "a.html"])["a.html"].is_reached


def test_to_write_a_file_or_to_open_its_namesake_is_not_to_check_it(project):
    files = {"a/page.html": "<p>", "b/page.html": "<b>"}
    line = "python -c \"import shop; open('a/page.html', 'a'); open('b/page.html')\""
    trace = project.trace(line, files, ["shop.py", *files])
    assert [trace[path].is_reached for path in files] == [False, True]


@pytest.mark.slow
@pytest.mark.parametrize("options", ["", "--import-mode=importlib", "-p xdist -n 2"])
def test_pytests_tests_are_named_and_its_assertions_still_explain(project, options):
    if "xdist" in options and project.run("python -c 'import xdist'")[0]:
        pytest.skip("xdist is not installed")
    tests = (
        "import pytest, shop\nclass TestShop:\n"
        "    @pytest.mark.parametrize('n', ['a::\"b'])\n"
        "    def test_price(self, n, price):\n        assert price == 3\n"
        "@pytest.fixture\ndef price():\n    return shop.price()\n"
    )
    files = {"tests/test_shop.py": tests, "pytest.ini": "[pytest]\nfilterwarnings = error\n"}
    line = f"{PYTEST} {options} | grep '^E'"
    trace = project.trace(line, files, ["shop.py", "unused.py", *files])
    test = project.test("tests/test_shop.py", 'TestShop::test_price[a::"b]')
    assert trace["shop.py"].ran == {Spot(1): set(), PRICE: {test}, Spot(3): set()}
    assert trace["tests/test_shop.py"].ran[Spot(5)] == {test}
    assert (trace["pytest.ini"].is_reached, trace["unused.py"].is_reached) == (True, False)


CHILDREN = """\
import multiprocessing, os, subprocess, sys, unittest, shop
CODE = "import os, shop; shop.price(); print(os.getenv('PYTHONPATH', '')[-3:])"
CALL = [sys.executable, "-c", CODE]
class Children(unittest.TestCase):
    def test_shell(self):
        os.system("python -c 'import shop; shop.price()'")
    def test_no_variables(self):
        assert subprocess.check_output(CALL, env={}) == b"\\n"
    def test_own_path(self):
        assert subprocess.check_output(CALL, env={**os.environ, "PYTHONPATH": "."}) == b".\\n"
    def test_fork(self):
        if not os.fork():
            shop.price(), os._exit(0)
        os.wait()
    def test_spawn(self):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            pool.apply(shop.price)
"""


@pytest.mark.slow
def test_a_child_process_counts_for_the_test_that_started_it(project):
    ran = project.trace("python -m unittest", {"test_all.py": CHILDREN})["shop.py"].ran
    names = re.findall(r"def (test_\w+)", CHILDREN)
    assert ran[PRICE] == {project.test("test_all.py", f"test_all.Children.{n}") for n in names}


@pytest.mark.parametrize(
    "call",
    [
        "subprocess.run([sys.executable, '-I', 'shop.py'])",
        "subprocess.run('PYTHONPATH=. python -m shop', shell=True)",
    ],
)
def test_a_child_that_is_out_of_sight_leaves_the_files_that_it_names_unwatched(project, call):
    tests = f"import subprocess, sys, unittest\nclass T(unittest.TestCase):\n def test(_): {call}\n"
    assert [*project.trace("python -m unittest", {"test_it.py": tests})] == ["unused.py"]


@pytest.mark.slow
@needs("django")
@pytest.mark.parametrize("options", ["", "--parallel 2"])
def test_djangos_runner(project, options):
    tests = """\
import shop
from django.template.loader import render_to_string
from django.test import SimpleTestCase
class Page(SimpleTestCase):
    def test_it(self): render_to_string("page.html", {"price": shop.price})
class Other(SimpleTestCase):
    def test_it(self): pass
"""
    engine = {"BACKEND": "django.template.backends.django.DjangoTemplates", "DIRS": ["pages"]}
    files = {
        "manage.py": "import django.core.management as m\nm.execute_from_command_line()\n",
        "settings.py": f"SECRET_KEY = 'x'\nTEMPLATES = [{engine}]\n",
        "pages/page.html": "{{ price }}",
        "tests.py": tests,
    }
    line = f"python manage.py test --settings settings {options}"
    trace = project.trace(line, files, ["shop.py", *files])
    test = project.test("tests.py", "tests.Page.test_it")
    assert trace["shop.py"].ran[PRICE] == trace["pages/page.html"].opened_by == {test}


@pytest.mark.slow
@needs("pytest_cov")
def test_coverage_reports_what_it_would(project):
    files = {"odd.py": UNUSUAL, "test_it.py": "import odd, shop\ndef test_it(): shop.price()\n"}
    line = f"{PYTEST} -p pytest_cov --cov --cov-branch --cov-report=term-missing"
    assert PRICE in project.trace(line, files, ["shop.py", *files])["shop.py"].ran


@pytest.mark.slow
@needs("pytest_cov")
def test_coverage_of_child_processes_counts_no_file_of_the_tracer(project):
    tests = "import os\ndef test_it(): os.system('python -m shop')\n"
    files = {"test_it.py": tests, ".coveragerc": "[run]\npatch = subprocess\n"}
    assert project.trace(f"{PYTEST} -p pytest_cov --cov", files)["shop.py"].is_reached


@pytest.mark.slow
@needs("cloudpickle")
@pytest.mark.parametrize("start", ["python", "env -u PYTHONPATH python"])
def test_a_function_that_is_pickled_whole_runs_anywhere(project, start):
    dump = "import cloudpickle as c, shop; c.register_pickle_by_value(shop)"
    dump += "; c.dump(shop.price, open('f', 'wb'))"
    load = "import pickle; print(pickle.load(open('f', 'rb'))())"
    ran = project.trace(f'python -c "{dump}" && {start} -c "{load}"')["shop.py"].ran
    assert (PRICE in ran) == (start == "python")


@pytest.mark.slow
@needs("tox")
def test_tox_passes_the_probes_on(project):
    settings = "[testenv]\nskip_install = true\ncommands = python -c 'import shop; shop.price()'\n"
    trace = project.trace("python -m tox -e py > /dev/null", {"tox.ini": settings})
    assert PRICE in trace["shop.py"].ran


def test_damaged_lines_are_skipped_and_logs_that_are_too_long_say_nothing(monkeypatch):
    lines = ['{"runtime":"python"}', "{", "[" * 9999, '{"file":["a.py"],"ran":[]}', "\udcff"]
    lines += ['{"file":"b.py","ran":[]}', '{"file":"a.py","ran":[[1,0],[[],0],7],"test":[1]}']
    with FolderTracer().watching({"a.py": b"A = 1"}, {}) as watch:
        with open(f"{watch.folder}/1.log", "w", errors="surrogateescape") as log:
            log.write("\n".join(lines))
        os.mkfifo(f"{watch.folder}/2.log")
        assert {path: file.ran for path, file in watch.seen().items()} == {"a.py": {(1, 0): set()}}
        monkeypatch.setattr(logs, "_MAX_BYTES", 100)
        assert watch.seen() == {}
        shutil.rmtree(watch.folder)
        assert watch.seen() == {}
