"""A pass on other packages than the manifest asks for is noted."""

import json

import pytest

from tests.engine.project import Project

INSTALLED = {
    ".gitignore": "node_modules/\n.venv/\n",
    "node_modules/left/package.json": '{"version": "1.2.0"}',
    ".venv/lib/python3.11/site-packages/some_lib-1.2.0.dist-info/METADATA": "",
}


def node(**wanted):
    return "package.json", json.dumps({"devDependencies": wanted})


def python(*wanted):
    return "pyproject.toml", f"[project]\ndependencies = {json.dumps(wanted)}"


@pytest.mark.parametrize(
    ("manifest", "said"),
    [
        (node(left="^2.0.0"), "package.json asks for left ^2.0.0, and 1.2.0 is installed"),
        (node(right="1"), "package.json asks for right 1, and none is installed"),
        (python("Some.Lib>=2"), "pyproject.toml asks for Some.Lib >=2, and 1.2.0 is installed"),
        (("requirements.txt", "\ufeffother==1  # new\r\n"), "other ==1, and none is installed"),
        (node(left="^1.1", own="workspace:*", tagged="latest"), None),
        (python("some-lib~=1.0", "colours; os_name == 'nt'"), None),
        (("package.json", "{"), None),
    ],
)
def test_what_is_declared_is_compared_with_what_is_installed(manifest, said):
    project = Project(**INSTALLED)
    project.files.write(*manifest)
    findings = project.engine.verify().findings
    assert [said in each.reason for each in findings] == ([True] if said else [])
    assert project.engine.verify().findings == findings
