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
    project.files.write("app.py", b"edited")
    [found] = (each for each in project.engine.verify(base="HEAD").found if each.kind == kind)
    assert found.verdict == verdict


def test_a_generated_file_that_changes_alone_was_edited_by_hand():
    project = Project(**{"a.py": MARK + CODE})
    project.files.write("a.py", (MARK + SWALLOWS).encode())
    [found] = project.engine.verify(base="HEAD", prove=False).findings
    assert found.reason == "Generated, yet edited without its source: a.py."
