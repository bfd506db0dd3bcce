import os
import sys
from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import settings

from tests.support import ROOT, SHARED
from upheld.adapters.confinement.trial import confiner

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

CONFINEMENT = os.environ.get("UPHELD_CONFINEMENT")  # to try the suite under another confiner

# Every test in these folders drives a real client, or a storm of faults.
SLOW_FOLDERS = (ROOT / "tests" / "real_clients", ROOT / "tests" / "faults")


@pytest.hookimpl(tryfirst=True)  # before `-m` chooses
def pytest_collection_modifyitems(items):
    for item in items:
        if any(map(item.path.is_relative_to, SLOW_FOLDERS)):
            item.add_marker(pytest.mark.slow)


def pytest_runtest_setup(item):
    if item.get_closest_marker("conformance") and not SHARED.is_dir():
        pytest.skip(f"conformance is not checked: there is no outside data in {SHARED}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Where the outside data is at hand, a conformance test that skips has failed."""
    report = yield
    has_skipped = report.skipped and not hasattr(report, "wasxfail")
    if has_skipped and item.get_closest_marker("conformance") and SHARED.is_dir():
        _path, _line, reason = report.longrepr
        report.outcome = "failed"
        report.longrepr = f"The outside data is here, so this test must run. {reason}"
    return report


@pytest.fixture(scope="session")
def folder_of_homes(tmp_path_factory):
    """Apart from pytest's numbered folders, which it lists anew for each one that it makes."""
    return tmp_path_factory.mktemp("scratch-homes")


@pytest.fixture(scope="session")
def can_confine():
    return bool(confiner().name)


@pytest.fixture
def confining(can_confine):
    if not can_confine:
        pytest.skip("nothing on this machine confines a command")


@pytest.fixture(params=["seatbelt"] if sys.platform == "darwin" else ["bubblewrap", "landlock"])
def each_confiner(request, monkeypatch, scratch_settings):
    monkeypatch.setenv("UPHELD_CONFINEMENT", request.param)
    if not confiner().name:
        pytest.skip(f"{request.param} does not confine here")
    return request.param


@pytest.fixture(autouse=True)
def scratch_settings(monkeypatch, folder_of_homes, can_confine):
    """No test sees the keys, ledger or git settings of whoever runs it."""
    for name in list(os.environ):
        if name.startswith(("UPHELD_", "GIT_", "CLAUDE")):
            monkeypatch.delenv(name)
    home = Path(mkdtemp(dir=folder_of_homes))
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / ".config"))
    monkeypatch.setenv("UPHELD_HOME", str(home / "upheld"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    if not can_confine:
        monkeypatch.setenv("UPHELD_CONFINEMENT", "disposable")  # the tests harm nothing
    elif CONFINEMENT:
        monkeypatch.setenv("UPHELD_CONFINEMENT", CONFINEMENT)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
