from upheld.domain.confinement import Confinement
from upheld.hosts import entry
from upheld.hosts.registry import HOSTS, with_settings_read_only


def test_the_hook_knows_every_host_by_name():
    assert set(entry.HOST_NAMES) == set(HOSTS)


def test_a_sandbox_keeps_its_own_limits_and_gains_every_hosts_settings():
    found = with_settings_read_only(Confinement(read_only=(".aws",), hidden=("/h/.ssh",)))
    assert {".aws", ".codex", ".github/hooks", "upheld.toml"} <= set(found.read_only)
    assert found.hidden == ("/h/.ssh",)
