import os

import pytest
from hypothesis import settings

from tests.support import SHARED

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("conformance") and not SHARED.is_dir():
        pytest.skip("the outside data is not here")


@pytest.fixture(autouse=True)
def scratch_settings(monkeypatch, tmp_path_factory):
    """No test sees the keys, ledger or git settings of whoever runs it."""
    for name in list(os.environ):
        if name.startswith(("UPHELD_", "GIT_", "CLAUDE")):
            monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / ".config"))
    monkeypatch.setenv("UPHELD_HOME", str(home / "upheld"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
