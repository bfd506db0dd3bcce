"""A work tree that knows, without Upheld, whether its tests pass in each state that it has had."""

import os
import subprocess
from hashlib import sha1
from threading import Lock
from types import SimpleNamespace


class KnownTree:
    """Every edit goes through `write`. The files lie side by side, in no folder."""

    def __init__(self, root, files):
        self.root = root
        self.files = dict(files)
        self.states = [_state_of(self.files)]
        self._lock = Lock()

    def write(self, name, text):
        """The file appears whole, so the tree is never in a state that is not on the list."""
        with self._lock:
            self.files[name] = text
            draft = self.root.with_suffix(".draft")
            draft.write_text(text)
            self.states.append(_state_of(self.files))
            os.replace(draft, self.root / name)

    def mark(self):
        """The place of the present state, so that `states[mark:]` are all that it has had since."""
        with self._lock:
            return len(self.states) - 1

    def has_passed_since(self, mark):
        return any(state.passes for state in self.states[mark:])

    def really_passes(self, command):
        return (
            subprocess.run(command, shell=True, cwd=self.root, capture_output=True).returncode == 0
        )


def source(answers):
    return "".join(f"def f{n}():\n    return {answer}\n\n\n" for n, answer in enumerate(answers))


def tests_of(module, count):
    """The function `fN` must return N."""
    cases = (
        f"    def test_f{n}(self):\n        self.assertEqual({module}.f{n}(), {n})\n\n"
        for n in range(count)
    )
    return f"import unittest\n\nimport {module}\n\n\nclass Test(unittest.TestCase):\n" + "".join(
        cases
    )


def _state_of(files):
    return SimpleNamespace(id=_git_tree_id(files), passes=_passes(files))


def _passes(files):
    for name in files:
        if name.startswith("part_"):
            functions = {}
            exec(files[name], functions)
            count = files[f"test_{name}"].count("def test_")
            if any(functions[f"f{n}"]() != n for n in range(count)):
                return False
    return True


def _git_tree_id(files):
    entries = (
        b"100644 %s\0%s" % (name.encode(), _git_id(b"blob", files[name].encode()))
        for name in sorted(files)
    )
    return _git_id(b"tree", b"".join(entries)).hex()


def _git_id(kind, content):
    return sha1(b"%s %d\0%s" % (kind, len(content), content)).digest()
