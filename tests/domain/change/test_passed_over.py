import pytest

from tests.engine.project import Project

CODE = "def f():\n    g()\n"
SWALLOWS = "def f():\n    try:\n        g()\n    except Exception:\n        pass\n"
MARK = "# @generated\n"


@pytest.mark.parametrize(
    ("path", "before", "after", "kind", "verdict"),
    [
        ("a.py", CODE, MARK + SWALLOWS, "error_swallowed", "CONDITIONAL"),
        ("a.py", CODE, f"{SWALLOWS}X = '{'x' * 3000}'\n", "error_swallowed", "CONDITIONAL"),
        ("a.py", None, MARK + SWALLOWS, "not_searched", "CONDITIONAL"),
        ("a.py", MARK + CODE, MARK + SWALLOWS, "not_searched", "PASS"),
        ("tests/CartTest.php", "one\ntwo\n", "one\n", "not_searched", "CONDITIONAL"),
        ("tests/CartTest.php", "one\n", "one\ntwo\n", "not_searched", "PASS"),
    ],
)
def test_a_file_is_searched_or_named(path, before, after, kind, verdict):
    project = Project(**{path: before} if before else {})
    project.files.write(path, after.encode())
    [found] = project.engine.verify(base="HEAD").found
    assert (found.kind, found.verdict) == (kind, verdict)
