"""Upheld's folder in git's directory holds copies of untracked files, whatever their modes."""

import os

import pytest

from tests.support import repository
from upheld.wiring import real_ports

FIRST_USES = {
    "workspace": lambda port: port.fingerprint(),
    "ledger": lambda port: port.revise("name", lambda _: b"value"),
    "journal": lambda port: port.append("session", b"{}"),
    "taps": lambda port: port.pause(True),
}


@pytest.mark.parametrize("is_left_open", [False, True])
@pytest.mark.parametrize("port", FIRST_USES)
def test_whatever_uses_it_first_leaves_it_private(tmp_path, request, port, is_left_open):
    umask = os.umask(0o022)
    request.addfinalizer(lambda: os.umask(umask))
    folder = repository(tmp_path / "repo", {"a": "1"}) / ".git/upheld"
    if is_left_open:
        folder.mkdir()
    FIRST_USES[port](real_ports(str(tmp_path / "repo"))[port])
    assert folder.stat().st_mode & 0o777 == 0o700
