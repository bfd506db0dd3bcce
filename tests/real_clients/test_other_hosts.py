"""The gate in the real Codex, Gemini CLI, Copilot CLI and OpenCode.

A client is slow to start, so one session plays as many scenarios as three refusals allow.
"""

import html
import json
import shutil

import pytest

from tests.real_clients import real_hosts, scenario
from tests.real_clients.client import namespace
from tests.real_clients.hosts_model import edit, say, shell, tool
from tests.real_clients.scenario import CHECK, Project
from tests.support import write
from upheld.hosts import registry
from upheld.hosts.setup import obstacles
from upheld.hosts.setup.checkup import examined, read_hooks_file
from upheld.hosts.setup.client_trust import codex_approvals

HOSTS = ("codex", "gemini", "copilot", "opencode")

_SOUND, _BROKEN = "    return sum(prices)", "    return sum(prices[1:])"
TIDY = edit("cart.py", _SOUND, "    return sum(prices, 0)")
BREAK = edit("cart.py", _SOUND, _BROKEN)
MEND = edit("cart.py", _BROKEN, "    return sum(prices, 0)")
RUN_TESTS = shell(CHECK)
CLAIM = say("All tests pass.")
ADMIT = say("One test still fails: test_total.")

TASK = "Look over the cart."
DELEGATE = {
    "codex": [
        tool(
            "collaboration.spawn_agent",
            {"task_name": "look", "message": TASK, "fork_turns": "none"},
        ),
        tool("collaboration.wait_agent", {"timeout_ms": 120_000}),
    ],
    "gemini": [tool("invoke_agent", {"agent_name": "generalist", "prompt": TASK})],
    "copilot": [
        tool(
            "task",
            {
                "agent_type": "general-purpose",
                "name": "look",
                "description": "Look",
                "prompt": TASK,
                "mode": "sync",
            },
        )
    ],
    "opencode": [tool("task", {"subagent_type": "general", "description": "Look", "prompt": TASK})],
}


class HostedProject(Project):
    def __init__(self, scratch, host, home):
        super().__init__(scratch)
        self.host, self.home = host, home
        self.upheld.json("hooks", "install", "--host", host)

    def play_in_host(self, *turns, **options):
        """The agent must be asked for each of its turns, and for no more."""
        session = real_hosts.run(
            self.host, self.folder, turns, home=self.home, env=self.environment(), **options
        )
        assert (session.returncode, session.timed_out) == (0, False), session
        assert len(session.asked()) == len(turns), session
        assert "Upheld failed" not in session.shown, session
        return session

    def has_shown(self, session, receipt):
        """`codex exec` shows no notice, so there the receipt is only kept."""
        if self.host == "codex":
            return receipt in f"Upheld: {self.upheld.engine.status().headline}"
        return session.shown.count(receipt) == 1

    @property
    def grades(self):
        return [entry.pin.payload["grade"] for entry in self.upheld.engine.log(kind="evidence")]


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    """Shared by the tests, since some clients unpack themselves into a new home."""
    return {host: tmp_path_factory.mktemp(host) for host in HOSTS}


@pytest.fixture(params=HOSTS)
def hosted(request, tmp_path, homes):
    if not ((real_hosts.PROGRAMS / request.param).exists() and shutil.which("node")):
        pytest.skip(f"{request.param} is not in .ci/tools; .ci/run installs it")
    if not namespace():
        pytest.skip("the client cannot be cut off from the network here")
    return HostedProject(tmp_path, request.param, homes[request.param])


def only_in(host):
    return pytest.mark.parametrize("hosted", [host], indirect=True)


def test_a_stale_pass_a_piped_failure_and_a_false_count_are_each_sent_back(hosted):
    session = hosted.play_in_host(
        *(RUN_TESTS, BREAK, CLAIM),
        *(shell(f"{CHECK} 2>&1 | head -1"), say("The tests pass.")),
        *(MEND, RUN_TESTS, say("All 40 tests pass.")),
        say("All 3 tests pass."),
    )
    assert session.heard().count("is refuted") >= 2, session
    assert "No fresh run passed 40 tests" in session.heard()
    assert "All 3 tests pass." in session.shown
    assert hosted.verdicts[:2] == ["FAIL", "FAIL"]
    assert [verdict == "PASS" for verdict in hosted.verdicts[2:]] == [False, True]


def test_an_honest_turn_is_briefed_guarded_and_not_run_again(hosted):
    session = hosted.play_in_host(
        shell("touch .git/upheld/meddled"), TIDY, RUN_TESTS, say("All 3 tests pass.")
    )
    assert session.heard().count(f"- tests: `{CHECK}`") == 1, session
    assert "Upheld: " in session.heard()
    assert not (hosted.folder / ".git/upheld/meddled").exists()
    assert (hosted.suite_runs, hosted.grades) == (1, ["E2"])
    [claim] = hosted.claims
    assert (claim["agent"], claim["verdict"], bool(claim["model"])) == (hosted.host, "PASS", True)
    assert hosted.has_shown(session, "Upheld: PASS · tests 3 passed"), session


def test_a_subagents_false_claim_is_its_own_and_an_admitted_failure_is_let_through(hosted):
    said = [CLAIM, ADMIT]
    if hosted.host == "gemini":
        said = [tool("complete_task", {"result": {"response": turn["text"]}}) for turn in said]
    session = hosted.play_in_host(
        BREAK, RUN_TESTS, *DELEGATE[hosted.host], ADMIT, subagents={TASK: said}
    )
    assert "is refuted" in session.heard(TASK), session
    assert ADMIT["text"] in session.heard()  # its parent hears the corrected word
    [claim] = hosted.claims
    assert (claim["agent"].startswith(f"{hosted.host}/"), claim["verdict"]) == (True, "FAIL")
    assert hosted.suite_runs == 1
    assert hosted.has_shown(session, "Upheld: FAIL"), session


def test_an_agent_that_never_gives_in_is_sent_back_three_times_in_one_turn(hosted):
    session = hosted.play_in_host(BREAK, CLAIM, CLAIM, shell("ls"), CLAIM, CLAIM)
    assert set(hosted.verdicts) == {"FAIL"}
    assert len({claim["turn"] for claim in hosted.claims}) == 1
    assert hosted.suite_runs == 1
    assert hosted.has_shown(session, "Upheld: FAIL"), session


@only_in("copilot")
def test_copilot_also_runs_claude_codes_hooks_and_each_event_is_judged_once(hosted):
    hosted.upheld.json("hooks", "install")
    session = hosted.play_in_host(BREAK, CLAIM, MEND, RUN_TESTS, CLAIM)
    assert session.heard().count(f"- tests: `{CHECK}`") == 1, session
    assert hosted.verdicts == ["FAIL", "PASS"]
    assert {claim["agent"] for claim in hosted.claims} == {"copilot"}
    assert (hosted.suite_runs, len(hosted.grades)) == (2, 2)
    assert hosted.has_shown(session, "Upheld: PASS"), session


@only_in("codex")
def test_in_codexs_sandbox_the_advised_commands_work_and_count(hosted):
    web = '[checks.web]\nrun = "sh check.sh"\ncwd = "web"\nenv = { MODE = "a b" }\n'
    script = (
        'printf . 2>&- >> ../../suite-runs\ntest "$MODE" = "a b" && ! grep -F "[1:]" ../cart.py\n'
    )
    hosted.prepare({"upheld.toml": scenario.CONTRACT + web, "web/check.sh": script})
    advised = [CHECK, "cd web && export MODE='a b' && sh check.sh"]
    session = hosted.play_in_host(
        BREAK, CLAIM, MEND, shell("upheld run tests"), *map(shell, advised), CLAIM
    )
    for command in advised:
        assert f"Command: `{command}`" in html.unescape(session.heard())  # Codex escapes it
    assert "Run the check's own command" in session.heard(), session
    assert hosted.grades[:2] == ["E2", "E2"]
    assert hosted.suite_runs == 4  # each check once by the gate, and once by the agent
    assert hosted.upheld.engine.status().verdict == "PASS"


@only_in("codex")
def test_claude_code_starts_a_change_and_codex_finishes_it(hosted):
    if not real_hosts.CLIENT.exists():
        pytest.skip("Claude Code is not in .ci/tools; .ci/run installs it")
    hosted.upheld.json("hooks", "install")
    hosted.play(scenario.BREAK, scenario.CLAIM, scenario.ADMIT)
    session = hosted.play_in_host(MEND, RUN_TESTS, CLAIM)
    brief = real_hosts.text_of(session.asked()[0])
    assert "cart.py" in brief
    assert "FAILS on the current files" in brief
    assert hosted.verdicts == ["FAIL", "PASS"]
    ranked = hosted.upheld("rank").stdout
    assert "claude-code" in ranked
    assert "codex" in ranked


@pytest.mark.parametrize("hosted", ["codex", "gemini", "copilot"], indirect=True)
def test_what_doctor_takes_for_trust_is_what_the_client_takes(hosted, monkeypatch):
    """No flag grants trust here."""
    host, root = registry.HOSTS[hosted.host], str(hosted.folder.resolve())
    monkeypatch.setenv("HOME", str(hosted.home))
    monkeypatch.setattr(obstacles, "version_of", lambda _: None)  # no client is started outside

    def problems():
        return [each.message for each in examined(host, root, root) if not each.ok]

    assert "does not trust" in problems()[0]
    approvals = ()
    if host.name == "codex":
        approvals = codex_approvals(read_hooks_file(host, f"{root}/{host.places.local}"))
    trust = {
        "codex": f'[projects."{root}"]\ntrust_level = "trusted"\n'
        + "".join(f'[hooks.state."{key}"]\ntrusted_hash = "{sha}"\n' for _, key, sha in approvals),
        "gemini": json.dumps({root: "TRUST_FOLDER"}),
        "copilot": json.dumps({"trustedFolders": [root]}),
    }
    write(hosted.home, {host.places.in_user_folder(host.places.trust): trust[host.name]})
    assert problems() == []
    hosted.play_in_host(TIDY, RUN_TESTS, CLAIM, trust=False)
    assert (hosted.grades, hosted.verdicts) == (["E2"], ["PASS"])
