import os
import py_compile
import time

from tests.support import repository
from upheld.adapters.git.workspace import GitWorkspace


def test_only_bytecode_that_would_hide_an_edit_is_removed(tmp_path):
    folder = repository(tmp_path / "shop", {"a/rate.py": "RATE = 1\n", "a/tax.py": "TAX = 1\n"})
    time.sleep(0.02)  # past the clock's tick
    stale, sound = (
        py_compile.compile(folder / "a" / name, invalidation_mode=py_compile.PycInvalidationMode(1))
        for name in ("rate.py", "tax.py")
    )
    workspace, source = GitWorkspace(str(folder)), folder / "a/rate.py"
    assert not workspace.remove_stale_bytecode()
    was = source.stat()
    source.write_text("RATE = 2\n")
    os.utime(source, ns=(was.st_atime_ns, was.st_mtime_ns))
    assert workspace.remove_stale_bytecode()
    assert (os.path.exists(stale), os.path.exists(sound)) == (False, True)
