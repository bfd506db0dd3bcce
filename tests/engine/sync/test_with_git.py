"""Syncing through real git, with a bare repository in a local folder as the remote."""

import os
import random
import signal
import subprocess
import sys
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

import upheld
from tests.cli.program import Program
from tests.support import git, repository, write
from upheld.adapters.remote import connection
from upheld.adapters.remote.clone import complaint_in
from upheld.domain.errors import RemoteError
from upheld.domain.sync import MAX_BATCH_BYTES, Writer

CONTRACT = '[checks.tests]\nrun = "sh check.sh"\n'
CHECK = "echo only-in-the-log; seq 3000"


class Team:
    def __init__(self, folder):
        self.folder, self.hub = folder, folder / "hub"
        repository(folder / "seed", {"upheld.toml": CONTRACT, "check.sh": CHECK})
        git(folder, "clone", "-q", "--bare", "seed", "hub")

    def join(self, name, *options):
        git(self.folder, "clone", "-q", *options, self.hub.as_uri(), name)
        engine = upheld.open(self.folder / name, identity=name)
        engine.init()
        return engine

    def refs(self):
        return git(self.hub, "for-each-ref", "--format=%(refname)", "refs/upheld/").split()


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def ids(engine):
    return {entry.pin.id for entry in engine.log(limit=None)}


def test_nothing_else_is_touched_and_nothing_private_leaves(team, monkeypatch):
    giver, taker = team.join("giver"), team.join("taker", "--depth=1")
    giver.run()
    clone = team.folder / "giver"
    git(clone, "tag", "-a", "-m", "private", "ours")
    git(team.hub, "tag", "theirs")
    for setting in ("push.followTags", "commit.gpgSign", "fetch.prune", "remote.origin.mirror"):
        git(clone, "config", setting, "true")
    git(team.hub, "config", "receive.fsckObjects", "true")
    for hook in ("pre-push", "reference-transaction"):
        script(clone / ".git" / "hooks" / hook, "touch hooked; exit 1")
    for name in [name for name in os.environ if name.startswith(("GIT_AUTHOR", "GIT_COMMITTER"))]:
        monkeypatch.delenv(name)

    def state():
        refs = [*git(clone, "show-ref").splitlines(), *git(team.hub, "show-ref").splitlines()]
        return [ref for ref in refs if " refs/upheld" not in ref], git(clone, "status", "-s")

    before = state()
    assert all(engine.sync().ok for engine in (taker, giver, taker))
    assert ids(giver) == ids(taker)
    assert state() == before
    assert not (clone / ".git" / "FETCH_HEAD").exists()
    shared = git(team.hub, "log", "-p", *team.refs())
    assert giver.log(kind="evidence")[0].pin.id in shared
    assert "only-in-the-log" in giver.show(giver.log(kind="evidence")[0].pin.id).log
    assert "only-in-the-log" not in shared


def test_junk_holds_up_nobody_and_is_not_read(team):
    giver, taker = team.join("giver"), team.join("taker")
    giver.sync()
    (own,) = team.refs()
    seed = team.folder / "seed"
    write(seed, {"pins.jsonl": b"\n" * (MAX_BATCH_BYTES + 1)})
    git(seed, "add", "pins.jsonl")
    git(seed, "fetch", "-q", team.hub, own)
    oversized = git(seed, "commit-tree", "-p", "FETCH_HEAD", "-m", "big", git(seed, "write-tree"))
    blob, code = Writer("a" * 64, "blob").ref, Writer("a" * 64, "code").ref
    junk = {own: oversized, blob: ":pins.jsonl", code: "HEAD", "refs/upheld/x/y": "HEAD"}
    refspecs = [f"{git(seed, 'rev-parse', name)}:{ref}" for ref, name in junk.items()]
    git(seed, "push", "-q", team.hub, *refspecs)

    giver.handoff.note("after the junk")
    assert len(giver.sync().sent) == 1
    tracemalloc.start()
    result = taker.sync()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert {each.ref: each.kind for each in result.problems} == dict.fromkeys(junk, "junk")
    assert result.received == 2
    assert peak < MAX_BATCH_BYTES / 8


def test_a_ref_whose_objects_are_lost_holds_up_no_other(team):
    first, second, taker = map(team.join, ("first", "second", "taker"))
    first.sync()
    (ref,) = team.refs()
    second.sync()
    blob = git(team.hub, "rev-parse", f"{ref}:pins.jsonl")
    (team.hub / "objects" / blob[:2] / blob[2:]).unlink()
    result = taker.sync()
    assert ([each.ref for each in result.problems], result.received) == ([ref], 1)


def test_a_cut_exits_with_1_and_is_mended(team):
    giver = team.join("giver")
    giver.sync(), giver.handoff.note("one"), giver.sync()
    (ref,) = team.refs()
    tip = git(team.hub, "rev-parse", ref)
    git(team.hub, "update-ref", ref, f"{tip}^")
    done = Program(team.folder / "giver")("sync")
    assert done.returncode == 1
    assert "ended at number 2, and now ends at 1" in done.stdout
    assert git(team.hub, "rev-parse", ref) == tip


def test_stale_locks_and_syncs_at_once(team):
    giver, _ = team.join("giver"), team.join("taker").sync()
    giver.sync()
    for copy in (team.folder / "giver/.git/refs/upheld-fetched").glob("*/*"):
        copy.with_suffix(".lock").touch()
    for ref in team.refs():
        (lock := team.hub / f"{ref}.lock").touch()
        os.utime(lock, (0, 0))
    for name in ("giver", "taker"):
        upheld.open(team.folder / name, identity=name).handoff.note("more")
    upheld.open(team.folder / "taker").sync()
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: upheld.open(team.folder / "giver").sync(), range(3)))
    assert sorted((each.ok, each.received, len(each.sent)) for each in results) == [
        (True, 0, 0),
        (True, 0, 0),
        (True, 1, 1),
    ]


def test_a_refused_push_says_why_and_goes_next_time(team):
    giver = team.join("giver")
    hook = script(team.hub / "hooks" / "pre-receive", "echo no permission >&2; exit 1")
    result = giver.sync()
    assert (result.sent, [each.kind for each in result.problems]) == ((), ["unsent"])
    assert "no permission" in result.problems[0].message
    hook.unlink()
    assert len(giver.sync().sent) == 1


@pytest.mark.parametrize(
    ("service", "behaviour", "said"),
    [
        ("uploadpack", "exit 1", "Cannot reach origin"),
        ("uploadpack", "read answer < /dev/tty || exit 1", "Cannot reach origin"),
        ("receivepack", "printf 00; exit 1", "Cannot push to origin"),
        ("receivepack", "sleep 30", "no answer"),
    ],
)
def test_a_dropped_connection_loses_nothing(team, monkeypatch, service, behaviour, said):
    giver, clone = team.join("giver"), team.folder / "giver"
    git(clone, "config", f"remote.origin.{service}", script(team.folder / "server", behaviour))
    with monkeypatch.context() as patch:
        if said == "no answer":
            patch.setattr(connection, "TRANSFER_SECONDS", 0.2)
        with pytest.raises(RemoteError, match=said):
            giver.sync()
    git(clone, "config", "--unset", f"remote.origin.{service}")
    assert len(giver.sync().sent) == 1


def test_choosing_a_remote(team):
    giver, clone = team.join("giver"), team.folder / "giver"
    git(clone, "remote", "rename", "origin", "hub")
    assert giver.sync().remote == "hub"
    assert giver.sync("../hub").ok
    git(clone, "remote", "add", "gone", f"file://me:hunter2@{team.folder}/gone")
    for name, said in ((None, "Name the remote"), ("hob", "mean `hub`"), ("gone", "Cannot reach")):
        with pytest.raises(RemoteError, match=said) as raised:
            giver.sync(name)
        assert "hunter2" not in str(raised.value)
    assert "has no remote" in Program(team.folder / "seed").json("sync", exit_code=2)["error"]


@pytest.mark.parametrize("url", ["me:p@ss@host/r", "ss@host/r", "host/r?token=ss"])
def test_credentials_are_complaint_in(url):
    assert complaint_in(f"cannot read 'https://{url}'") == "cannot read 'https://host/r'"


MEMBER = """
import sys, upheld
engine = upheld.open(".", identity=sys.argv[1])
engine.run()
engine.sync()
print(flush=True)
for number in range(int(sys.argv[2])):
    engine.handoff.note(f"note {number}")
    assert engine.sync().ok
"""


@pytest.mark.slow
def test_eight_clones_at_once_end_alike_though_some_are_killed(team):
    chance = random.Random(8)
    engines = {f"clone{number}": team.join(f"clone{number}") for number in range(8)}
    lifetimes = {name: chance.uniform(0, 0.8) for name in chance.sample(sorted(engines), 4)}

    def work(name):
        rounds = 1000 if name in lifetimes else 2
        command = [sys.executable, "-c", MEMBER, name, str(rounds)]
        options = {"cwd": team.folder / name, "stdout": subprocess.PIPE, "process_group": 0}
        with subprocess.Popen(command, **options) as process:
            process.stdout.readline()
            if name in lifetimes:
                time.sleep(lifetimes[name])
                os.killpg(process.pid, signal.SIGKILL)
        assert process.returncode == (-signal.SIGKILL if name in lifetimes else 0)

    with ThreadPoolExecutor(len(engines)) as pool:
        list(pool.map(work, engines))
    for engine in engines.values():
        for name in engines:
            engine.trust(name)
    written = set().union(*map(ids, engines.values()))
    for engine in [*engines.values()] * 2:
        assert engine.sync().problems == ()

    verdicts = set()
    for engine in engines.values():
        audit, report = engine.audit(), engine.verify(run=False)
        assert (ids(engine), audit.problems, audit.partial) == (written, (), ())
        verdicts.add((report.verdict, report.checks[0].pin))
    assert [verdict for verdict, _ in verdicts] == ["PASS"]


def test_a_remote_that_pushes_elsewhere_is_not_taken_for_a_cut(team):
    engine, clone = team.join("giver"), team.folder / "giver"
    git(team.folder, "init", "-q", "--bare", "fork")
    git(clone, "config", "remote.origin.pushurl", str(team.folder / "fork"))
    for _ in range(2):
        (problem,) = engine.sync().problems
        assert (problem.kind, "by its URL" in problem.message) == ("unsent", True)
    git(clone, "config", "remote.origin.pushurl", str(team.hub))  # another address of the same
    assert (engine.sync().ok, len(team.refs())) == (True, 1)
