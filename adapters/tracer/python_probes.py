"""The probes inside the project's own Python, 3.8 or later. Upheld never imports this.

Ground rules:
- The run must go as it would have. No name is added to the project's modules, no probed code is
  cached, and next to nothing is imported.
- Tests replace `open`, `os` and the like, so the system's own functions are bound here first.
- A watched file that runs without probes, for whatever reason, is logged as unwatched.
"""

from __future__ import annotations

import _ast
import atexit
import posix
import sys
import warnings
from builtins import compile, exec
from itertools import compress
from os import fsdecode
from os.path import basename, dirname, normpath
from posix import close, getcwd, getpid, putenv, read, stat, unsetenv, write
from posix import open as open_descriptor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
    from types import CodeType
    from typing import Any

_TEST = "UPHELD_TRACE_TEST"  # tells a child process which test started it
_LENT = "UPHELD_TRACE_LENT"  # the PYTHONPATH that a child was meant to have, after a `=` if any
_MAX_TEST_CHARS = 4000
_PLACEHOLDER = "\0the probes of this file"
_INSTALLED = ("/site-packages/", "/dist-packages/", ".egg/", "/build/lib/")
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
_BYTECODE_COMPILERS = (
    b"import numba",
    b"from numba",
    b"torch.compile",
)  # they would refuse a probe
_LAUNCHERS = ("python", "sh", "bash", "env", "make", "uv", "poetry")  # by how their names start
_BLOCKS = ("body", "orelse", "finalbody")
_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(32), 34, 92, *range(0xD800, 0xE000))}

_SourceFileLoader: Any = sys.modules["_frozen_importlib_external"].SourceFileLoader


def _first_module(*names: str) -> Any:
    for name in names[:-1]:
        try:
            return __import__(name)
        except ImportError:
            continue
    return __import__(names[-1])


_sha256 = _first_module("_sha2" if sys.hexversion >= 0x30C0000 else "_sha256", "hashlib").sha256


def start(folder: str, entrance: str, plan: Mapping[str, str]) -> None:
    log = _Log(folder)
    files = _WatchedFiles(plan, log)
    children = _Children(entrance, plan, log)
    _Hooks(files, log, children).install()
    _quietly(_hide_from_coverage, f"{entrance}/sitecustomize.py")


def _hide_from_coverage(file: str) -> None:
    """If a .pth file started it first, its report would count this file, or fail to find it."""
    sys.modules["coverage"].Coverage.current()._collector.data.pop(file)


# The log


def _quoted(text: str) -> str:
    return f'"{text.translate(_ESCAPES)}"'


class _OwnPath(str):
    """The audit hook passes over what is opened by such a path."""


class _Log:
    """A test's hits are written at its end, and others at once, since a child may be killed."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._probes: dict[str, _Probes] = {}
        self._said: set[str] = set()
        self._unwritten: list[str] = []
        self.running: object = None  # what stands for the test that this process is running
        owner, _, test = fsdecode(posix.environ.get(_TEST.encode(), b"")).partition("\n")
        self.test = test if owner == folder else "null"  # as JSON

    def probes_of(self, path: str, spots: Sequence[str]) -> _Probes:
        return self._probes.setdefault(path, _Probes(self, path, spots))

    def watching(self) -> None:
        """Not said at the start: this may be a launcher, whose tests run out of sight."""
        self._say('{"runtime":"python"}')

    def reached(self, path: str) -> None:
        self._say(f'{{"file":{_quoted(path)},"ran":[],"test":{self.test}}}')

    def mark(self, path: str, fact: str) -> None:
        self._say(f'{{"file":{_quoted(path)},"{fact}":true}}')

    def begin_test(self, running: object, file: str, name: str) -> None:
        """A test that another one runs is a part of that one."""
        if self.test == "null":
            self.watching()
            self._turn_to(running, f"[{_quoted(file)},{_quoted(name)}]")

    def end_test(self, running: object) -> None:
        if running is self.running:
            self._turn_to(None, "null")

    def for_children(self) -> dict[str, str]:
        is_told = self.test != "null" and len(self.test) < _MAX_TEST_CHARS
        return {_TEST: f"{self._folder}\n{self.test}"} if is_told else {}

    def ran(self, path: str, spots: Iterable[str]) -> None:
        line = f'{{"file":{_quoted(path)},"ran":[{",".join(spots)}],"test":{self.test}}}'
        self._unwritten.append(line)

    def leave_test(self) -> None:
        """After a fork, and at the exit: no end of the test will come here."""
        self._turn_to(None, self.test)

    def flush(self) -> None:
        """What cannot be written now is kept for the next time."""
        lines = _drained(self._unwritten)
        try:
            if lines:
                self._append("\n".join(["", *lines, ""]).encode())
        except (OSError, RecursionError):
            self._unwritten += lines

    def _turn_to(self, running: object, test: str) -> None:
        self.running = running
        for probes in [*self._probes.values()]:
            probes.start_over()
        self.test = test
        self.flush()
        unsetenv(_TEST)
        for name, value in self.for_children().items():
            putenv(name, value.encode())  # not through os.environ, which tests compare

    def _say(self, line: str) -> None:
        if line not in self._said:
            self._unwritten.append(line)
            self._said.add(line)
            self.flush()

    def _append(self, content: bytes) -> None:
        """No descriptor stays open, since tests count them and daemons close them."""
        flags = posix.O_WRONLY | posix.O_APPEND | posix.O_CREAT
        descriptor = open_descriptor(_OwnPath(f"{self._folder}/{getpid()}.log"), flags, 0o600)
        try:
            while content:
                content = content[write(descriptor, content) :]
        finally:
            close(descriptor)


def _drained(shared: list[Any]) -> list[Any]:
    """Takes no lock, and loses nothing that another thread or a signal's handler adds."""
    taken = []
    try:
        while True:
            taken.append(shared.pop())
    except IndexError:
        return taken


# Probing a file

# What a pickled function gets for its probes. It may be loaded where nothing is traced.
_UNPICKLED = """getattr(
    __import__("importlib.machinery").machinery.SourceFileLoader,
    "upheld_probes_of",
    lambda path, spots: type("Unwatched", (), {"ran": [True] * len(spots)}),
)(path, spots)"""


class _Probes:
    """A constant of the probed code: `if not PROBES.ran[7]: PROBES.ran[7] = PROBES.hit(7)`."""

    __slots__ = ("_log", "hit", "path", "ran", "spots")

    def __init__(self, log: _Log, path: str, spots: Sequence[str]) -> None:
        self._log, self.path, self.spots = log, path, spots
        self.ran = [False] * len(spots)
        self.start_over()

    def start_over(self) -> None:
        # Within a test any true answer will do, and `type` gives one without a frame.
        self.hit: Any = self._write_now if self._log.running is None else type
        if any(self.ran):
            ran, self.ran = self.ran, [False] * len(self.spots)
            self._log.ran(self.path, compress(self.spots, ran))

    def _write_now(self, number: int) -> bool:
        try:
            self._log.ran(self.path, [self.spots[number]])
            self._log.flush()
        except Exception:  # such as a RecursionError. It is written again at the exit
            return True
        return True

    def __reduce__(self) -> tuple[Any, ...]:
        return eval, (_UNPICKLED, {"path": self.path, "spots": self.spots})


def _blocks_in(node: Any) -> Iterator[list[Any]]:
    for part in (*getattr(node, "handlers", ()), *getattr(node, "cases", ())):
        yield from _blocks_in(part)
    for name in _BLOCKS:
        if block := getattr(node, name, None):
            yield block
            for statement in block:
                yield from _blocks_in(statement)


def _insert_probes(tree: Any) -> list[str]:
    """The answer has each statement's spot, as `domain/change/trace/python.py` counts them."""
    blocks = [*_blocks_in(tree)]
    statements = [statement for block in blocks for statement in block]
    statements.sort(key=lambda each: (each.lineno, each.col_offset))
    spots: list[str] = []
    numbers, line, order = {}, 0, 0
    for statement in statements:
        line, order = statement.lineno, order + 1 if statement.lineno == line else 0
        numbers[statement] = len(spots)
        spots.append(f"[{line},{order}]")
    for block in blocks:
        block[:] = [each for one in block for each in (*_probe_for(one, numbers[one]), one)]
    return spots


def _probe_for(statement: Any, number: int) -> list[Any]:
    if _takes_no_probe(statement):
        return []
    line = min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))
    at: Any = {"lineno": line, "end_lineno": line, "col_offset": 0, "end_col_offset": 0}
    ast: Any = _ast
    probes, index = ast.Constant(_PLACEHOLDER, **at), ast.Constant(number, **at)
    subscript = ast.Index(index) if hasattr(ast, "Index") else index
    ran = ast.Attribute(probes, "ran", ast.Load(), **at)
    hit = ast.Call(ast.Attribute(probes, "hit", ast.Load(), **at), [index], [], **at)
    is_new = ast.UnaryOp(ast.Not(), ast.Subscript(ran, subscript, ast.Load(), **at), **at)
    note = ast.Assign([ast.Subscript(ran, subscript, ast.Store(), **at)], hit, **at)
    return [ast.If(is_new, [note], [], **at)]


def _takes_no_probe(statement: Any) -> bool:
    """These do nothing when they are reached, and some of them must stay first."""
    if isinstance(statement, _ast.Expr):
        return isinstance(statement.value, _ast.Constant)
    if isinstance(statement, _ast.ImportFrom):
        return statement.module == "__future__"
    if isinstance(statement, _ast.AnnAssign):
        return statement.value is None
    return isinstance(statement, (_ast.Global, _ast.Nonlocal))


def _bound(code: CodeType, probes: _Probes) -> CodeType:
    def constant(value: Any) -> Any:
        if isinstance(value, type(code)):
            return _bound(value, probes)
        return probes if isinstance(value, str) and value == _PLACEHOLDER else value

    return code.replace(co_consts=tuple(map(constant, code.co_consts)))


# Which file is which


def _content_of(file: str, limit: int = sys.maxsize) -> bytes:
    descriptor = open_descriptor(_OwnPath(file), posix.O_RDONLY | posix.O_NONBLOCK)
    try:
        return read(descriptor, min(limit, stat(descriptor).st_size))
    finally:
        close(descriptor)


def _is_file(path: str) -> bool:
    try:
        return stat(path).st_mode & 0o170000 == 0o100000
    except (OSError, ValueError):
        return False


def _absolute(file: str) -> str:
    return normpath(file if file.startswith("/") else f"{getcwd()}/{file}")


def _shared_ending(one: str, other: str) -> int:
    """How many names two paths end with alike."""
    ones, others = one.split("/"), other.split("/")
    count = 0
    while ones and others and ones.pop() == others.pop():
        count += 1
    return count


class _WatchedFiles:
    """A file is known by its content and the end of its path, wherever the run takes place."""

    def __init__(self, plan: Mapping[str, str], log: _Log) -> None:
        self._plan, self._log = plan, log
        self.by_name: dict[str, list[str]] = {}
        for path in plan:
            self.by_name.setdefault(basename(path), []).append(path)
        self._roots = [getcwd()]  # the project's is likely among them
        while self._roots[-1] != "/":
            self._roots.append(dirname(self._roots[-1]))

    def find(self, file: str) -> tuple[str, bytes] | None:
        """The watched path that this file is, with its content."""
        paths = self.by_name.get(basename(file))
        if not paths or not _is_file(file):
            return None
        file, content = _absolute(file), _content_of(file)
        digest = _sha256(content).hexdigest()
        same = [path for path in paths if self._plan[path] == digest and self._may_be(file, path)]
        if same:
            return max(same, key=lambda path: (_shared_ending(file, path), -len(path))), content
        for path in paths:
            if self._is_in_place(file, path):  # the command has changed it
                self._log.mark(path, "unwatched")
            elif path.endswith(".py") and self._is_installed_from(file, path):
                self._log.mark(path, "other_copy")
        return None

    def with_content(self, content: bytes) -> list[str]:
        digest = _sha256(content).hexdigest()
        return [path for path, its in self._plan.items() if its == digest and content]

    def _may_be(self, file: str, path: str) -> bool:
        """Of two files with the same content."""
        if self._is_in_place(file, path) or self._is_installed_from(file, path):
            return True
        is_installed = any(mark in file for mark in _INSTALLED)
        return f"/{file}".endswith(f"/{path}") or (is_installed and _shared_ending(file, path) > 1)

    def _is_in_place(self, file: str, path: str) -> bool:
        """Also by way of a link."""
        places = (f"{root}/{path}" for root in self._roots)
        return any(_is_file(place) and stat(place)[1:3] == stat(file)[1:3] for place in places)

    def _is_installed_from(self, file: str, path: str) -> bool:
        """`app/yaml/nodes.py` is not the source of `site-packages/yaml/nodes.py`."""
        names = (file.rpartition(mark)[2] for mark in _INSTALLED if mark in file)
        return any(
            f"/{path}".endswith(f"/{name}") and self._is_import_root(path[: -len(name)])
            for name in names
        )

    def _is_import_root(self, folder: str) -> bool:
        def holds(name: str) -> bool:
            return any(_is_file(f"{root}/{folder}{name}") for root in self._roots)

        is_usual = basename(folder.rstrip("/")) in ("src", "lib", "python")
        return not folder or (
            (is_usual or any(map(holds, _MANIFESTS))) and not holds("__init__.py")
        )


# Child processes


class _Children:
    """Tests, tox and nox give a child variables of their own choice. A Python is lent the rest."""

    def __init__(self, entrance: str, plan: Mapping[str, str], log: _Log) -> None:
        self._entrance, self._plan, self._log = entrance, plan, log
        environ = sys.modules["os"].environ
        if _LENT in environ:
            meant = environ.pop(_LENT)
            environ.pop(_TEST, None)
            if environ.get("PYTHONPATH") == self._leading(meant[1:]):
                del environ["PYTHONPATH"]
                environ.update({"PYTHONPATH": meant[1:]} if meant else {})

    def variables_for(self, command: Any, given: Any, folder: Any, is_line: bool) -> Any:
        own = posix.environ if given is None else given
        variables = {fsdecode(name): fsdecode(value) for name, value in own.items()}
        words = [*map(fsdecode, command if isinstance(command, (list, tuple)) else [command])]
        words = " ".join(words).split() if is_line else words
        meant = variables.get("PYTHONPATH")
        is_python = not is_line and _is_python(words[0], variables, fsdecode(folder or "."))
        is_reached = self._entrance in (meant or "").split(":")
        path = {} if is_reached else {"PYTHONPATH": self._leading(meant)}
        if _ignores_variables(words) or any(word.startswith("PYTHONPATH=") for word in words):
            self._lose_sight(words)
        elif path and self._log.test == "null" and {"tox", "nox"} & sys.modules.keys():
            return {**variables, **path}
        elif is_python and (path or given is not None):
            lent = {_LENT: "" if meant is None else f"={meant}"} if path else {}
            return {**variables, **path, **lent, **self._log.for_children()}
        elif path and (is_line or any(basename(word).startswith(_LAUNCHERS) for word in words)):
            self._lose_sight(words)
        return given

    def _leading(self, meant: str | None) -> str:
        return f"{self._entrance}:{meant}" if meant else self._entrance

    def _lose_sight(self, words: Sequence[str]) -> None:
        """Of the files that this command names, or of all if it runs the tests."""
        names = set("".join(c if c.isalnum() or c == "_" else " " for c in " ".join(words)).split())
        runs_tests = not {"pytest", "unittest", "test"}.isdisjoint(words) and "pip" not in words
        for path in self._plan:
            is_named = not names.isdisjoint(path.rpartition(".")[0].split("/"))
            if is_named if self._log.test != "null" else runs_tests:
                self._log.mark(path, "unwatched")


def _is_python(program: str, variables: Mapping[str, str], folder: str) -> bool:
    if basename(program).startswith(("python", "pypy")):
        return True
    folders = [folder] if "/" in program else variables.get("PATH", "").split(":")
    places = [program] if program.startswith("/") else [f"{each}/{program}" for each in folders]
    file = next(filter(_is_file, places), None)
    head = _content_of(file, 512) if file else b""
    first, _, rest = head.partition(b"\n")
    # pip writes the second form where the path of Python is long.
    return first.startswith(b"#!") and (b"python" in first or rest.startswith(b"'''exec'"))


def _ignores_variables(words: Sequence[str]) -> bool:
    """Whether it starts a Python with -I, -E or -S."""
    is_option = False
    for word in words:
        if is_option and word.startswith("-"):
            letters = word[1:].split("W")[0].split("X")[0].split("m")[0].split("c")[0]
            if not set(letters).isdisjoint("IES"):
                return True
            is_option = word not in ("-m", "-c")
        else:
            is_option = basename(word).startswith("python")
    return False


# Where Python and the runners are hooked


def _quietly(action: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return action(*arguments)
    except Exception:
        return None


def _then(code: CodeType, action: Callable[[dict[str, Any]], None]) -> CodeType:
    """A module's code, followed by an action on its names."""

    def run(names: dict[str, Any]) -> None:
        exec(code, names)
        _quietly(action, names)

    both = compile("'run'.__call__(globals())", "<upheld>", "exec", dont_inherit=True)
    return both.replace(co_consts=tuple(run if c == "run" else c for c in both.co_consts))


class _Hooks:
    def __init__(self, files: _WatchedFiles, log: _Log, children: _Children) -> None:
        self._files, self._log, self._children = files, log, children
        self._probed: dict[int, tuple[CodeType, str]] = {}  # by the code's id
        self._last_source = b""
        self._patches = {
            "subprocess": self._patch_subprocess,
            "unittest.result": self._patch_unittest,
            "_pytest.runner": self._patch_pytest,
            "_pytest.assertion.rewrite": self._patch_assertion_rewriting,
        }

    def install(self) -> None:
        self._listen()
        self._patch_loader()
        posix.register_at_fork(after_in_child=lambda: _quietly(self._log.leave_test))
        atexit.register(_quietly, self._log.leave_test)
        for name, module in [*sys.modules.items()]:  # a .pth file has loaded these
            if name in self._patches:
                _quietly(self._patches[name], vars(module))
            elif found := _quietly(lambda each: self._files.find(vars(each)["__file__"]), module):
                self._log.mark(found[0], "unwatched")

    def _compiled(self, file: str, rewrite: Any = None, is_quiet: bool = True) -> CodeType | None:
        """None if it is not watched. Python has already warned of the plain code, if it would."""
        found = self._files.find(file)
        if not found or any(words in found[1] for words in _BYTECODE_COMPILERS):
            return None
        path, source = found
        with warnings.catch_warnings():
            if is_quiet:
                warnings.simplefilter("ignore")
            tree: Any = compile(source, file, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
            probes = self._log.probes_of(path, _insert_probes(tree))
            if rewrite:
                rewrite(tree, source)
            code = _bound(compile(tree, file, "exec", dont_inherit=True), probes)
        self._probed[id(code)] = code, path
        return code

    def _patch_loader(self) -> None:
        plain, usual = _SourceFileLoader.get_code, _SourceFileLoader.source_to_code

        def get_code(loader: Any, fullname: str) -> Any:
            code = plain(loader, fullname)
            if fullname in self._patches:
                return _then(code, self._patches[fullname])
            if getattr(loader.source_to_code, "__func__", None) is not usual:
                return code  # as under typeguard, which rewrites it too
            return _quietly(self._compiled, loader.path) or code

        _SourceFileLoader.get_code = get_code
        _SourceFileLoader.upheld_probes_of = self._log.probes_of

    def _listen(self) -> None:
        listeners: dict[str, Any] = {
            "compile": self._on_compile,
            "exec": self._on_exec,
            "open": self._on_open,
            "sqlite3.connect": self._on_open,
        }

        def hear(event: str, arguments: tuple[Any, ...]) -> None:
            if event in listeners:
                _quietly(listeners[event], *arguments)
            elif event == "cpython.run_file":
                self._run_script(arguments[0])

        if self._files.by_name.keys() & map(basename, sys.argv[:1]):
            vars(hear)["__cantrace__"] = True  # or the script could use no coverage tool
        sys.addaudithook(hear)

    def _on_exec(self, code: CodeType) -> None:
        if id(code) in self._probed:
            self._log.watching()
            self._log.reached(self._probed[id(code)][1])
        elif code.co_filename == "<string>":  # as in `exec(file.read())`
            for path in self._files.with_content(self._last_source):
                self._log.mark(path, "unwatched")
        # A compiled template has its file's name too, and is not probed.
        elif code.co_filename.endswith(".py") and (found := self._files.find(code.co_filename)):
            self._log.mark(found[0], "unwatched")

    def _on_compile(self, source: object, _file: object) -> None:
        self._last_source = source if isinstance(source, bytes) else b""

    def _on_open(self, file: Any, _mode: object = None, flags: int = 0) -> None:
        if isinstance(file, (int, _OwnPath)) or flags & posix.O_WRONLY:
            return
        file = fsdecode(file)
        if basename(file) not in self._files.by_name:
            return
        if not file.endswith(".py"):
            if found := self._files.find(file):
                self._log.reached(found[0])
        elif "runpy" in sys.modules:  # which may be frozen, and so pass by the loader
            vars(sys.modules["runpy"])["compile"] = self._compile_for_runpy

    def _compile_for_runpy(self, source: bytes, file: str, mode: str) -> Any:
        code = compile(source, file, mode, dont_inherit=True)
        return _quietly(self._compiled, file) or code

    def _run_script(self, file: str) -> None:
        """Python compiles `python file.py` out of reach, so this runs it and ends in its place."""
        code = None if sys.flags.inspect else _quietly(self._compiled, file, None, False)
        if code is None:
            return
        names = vars(sys.modules["__main__"])
        names.update(__file__=file, __cached__=None, __loader__=_SourceFileLoader("__main__", file))
        try:
            exec(code, names)
        except SystemExit:
            raise
        except BaseException as error:
            frames = error.__traceback__ and error.__traceback__.tb_next
            sys.excepthook(type(error), error.with_traceback(frames), frames)
            raise SystemExit(130 if isinstance(error, KeyboardInterrupt) else 1) from None
        raise SystemExit

    def _patch_assertion_rewriting(self, names: dict[str, Any]) -> None:
        """pytest takes the probed code for what it had cached, and so does not cache it."""
        plain = names["_read_pyc"]

        def read_pyc(file: Any, *others: Any, **named: Any) -> Any:
            cached, caller = plain(file, *others, **named), sys._getframe(1)

            def rewrite(tree: Any, source: bytes) -> None:
                names["rewrite_asserts"](tree, source, str(file), caller.f_locals["self"].config)

            return _quietly(self._compiled, str(file), rewrite, cached is not None) or cached

        names["_read_pyc"] = read_pyc

    def _patch_pytest(self, names: dict[str, Any]) -> None:
        plain = names["_update_current_test_var"]

        def note(item: Any, phase: str | None) -> None:
            if phase in ("setup", None):  # after a teardown that fails, no end is told
                self._log.end_test(item.session)
            if phase == "setup":
                file = str(getattr(item, "path", None) or item.fspath)
                self._log.begin_test(item.session, file, item.nodeid.partition("::")[2])

        def update_current_test_var(item: Any, when: str | None) -> None:
            _quietly(note, item, when)
            plain(item, when)

        names["_update_current_test_var"] = update_current_test_var

    def _patch_unittest(self, names: dict[str, Any]) -> None:
        results = names["TestResult"]
        plain_start, plain_stop = results.startTest, results.stopTest

        def begin(test: Any) -> None:
            module = type(test).__module__
            is_own = module.partition(".")[0] not in ("doctest", "unittest")
            file = getattr(sys.modules.get(module), "__file__", None) if is_own else None
            self._log.begin_test(test, _absolute(file) if file else "", test.id())

        def start_test(result: Any, test: Any) -> Any:
            _quietly(begin, test)
            return plain_start(result, test)

        def stop_test(result: Any, test: Any) -> Any:
            _quietly(self._log.end_test, test)
            return plain_stop(result, test)

        results.startTest, results.stopTest = start_test, stop_test

    def _patch_subprocess(self, names: dict[str, Any]) -> None:
        plain = names["Popen"]._execute_child
        places = plain.__code__.co_varnames[1:]
        command, env, cwd, shell = map(places.index, ("args", "env", "cwd", "shell"))

        def execute_child(popen: Any, *given: Any, **named: Any) -> Any:
            def lending() -> tuple[Any, ...]:
                asked = given[command], given[env], given[cwd], given[shell]
                return (*given[:env], self._children.variables_for(*asked), *given[env + 1 :])

            return plain(popen, *(_quietly(lending) or given), **named)

        names["Popen"]._execute_child = execute_child
