import asyncio
import json
import os
import select
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from types import MappingProxyType

import pytest
from attrs import asdict, evolve

from upheld.adapters import reviewers as adapter
from upheld.adapters.reviewers import ShellReviewers
from upheld.domain.errors import ReviewerError
from upheld.fakes import FakeReviewers
from upheld.ports import Request

pytestmark = pytest.mark.asyncio

MIB = 1 << 20
HOT = Request(
    case="c", agent="alpha", role="VER-TECH", tier="HOT", phase="position", round=1, prompt="Só?\n"
)
COLD = evolve(HOT, tier="COLD")
SCRIPTS = {
    "cat": lambda request: request.prompt,
    'echo "$UPHELD_PHASE"; echo thinking >&2': lambda request: f"{request.phase}\n",
    "sleep 600": lambda _: asyncio.Event().wait(),
}


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setattr(adapter, "_GRACE_SECONDS", 0.2)
    return ShellReviewers(lambda: str(tmp_path))


@pytest.fixture(params=["real", "fake"])
def reviewers(request, shell):
    fake = FakeReviewers()
    for command, handler in SCRIPTS.items():
        fake.on(command, handler)
    return shell if request.param == "real" else fake


@pytest.fixture
def lifeline(tmp_path):
    """A named pipe that reaches its end once every process that opened it has died."""
    os.mkfifo(tmp_path / "lifeline")
    with open(os.open(tmp_path / "lifeline", os.O_RDONLY | os.O_NONBLOCK), "rb", 0) as pipe:
        yield pipe


async def next_from(lifeline):
    assert (await asyncio.to_thread(select.select, [lifeline], [], [], 10))[0]
    return lifeline.read(100)


async def failure(reviewers, command, request=HOT):
    with pytest.raises(ReviewerError) as caught:
        await reviewers.ask(command, request)
    return str(caught.value)


async def environment(shell, request):
    printed = await shell.ask("env", request)
    return dict(line.partition("=")[::2] for line in printed.splitlines())


class TestEveryReviewers:
    async def test_answers_the_prompt(self, reviewers):
        assert await reviewers.ask("cat", HOT) == "Só?\n"

    async def test_knows_the_phase_and_only_standard_output_counts(self, reviewers):
        command = 'echo "$UPHELD_PHASE"; echo thinking >&2'
        assert await reviewers.ask(command, evolve(HOT, phase="probe")) == "probe\n"

    async def test_a_missing_program_is_named(self, reviewers):
        said = await failure(reviewers, "no-such-reviewer -p")
        assert said.startswith("It exited with 127")
        assert "no-such-reviewer" in said

    async def test_an_answer_may_reach_the_limit_but_not_pass_it(self, reviewers):
        full = "é" * (MIB // 2)
        assert await reviewers.ask("cat", evolve(HOT, prompt=full)) == full
        assert "1 MiB" in await failure(reviewers, "cat", evolve(HOT, prompt=full + "!"))

    async def test_one_that_hangs_holds_up_no_other_and_can_be_cancelled(self, reviewers):
        hanging = asyncio.create_task(reviewers.ask("sleep 600", HOT))
        calls = [reviewers.ask("cat", evolve(HOT, prompt=prompt)) for prompt in "abc"]
        assert await asyncio.gather(*calls) == ["a", "b", "c"]
        hanging.cancel()
        with pytest.raises(asyncio.CancelledError):
            await hanging


class TestWhatAShellIsGiven:
    async def test_the_request_is_a_private_file_that_is_removed(self, shell):
        request = evolve(HOT, question="\udcff", messages=(MappingProxyType({"msg_id": "m"}),))
        command = 'cd "${UPHELD_REQUEST%/*}"; pwd; ls -l "$UPHELD_REQUEST"; cat *.json'
        folder, listing, content = (await shell.ask(command, request)).splitlines()
        assert listing[:10] == "-rw-------"
        assert json.loads(content) == asdict(request) | {"messages": [{"msg_id": "m"}]}
        assert not os.path.exists(folder)

    async def test_a_long_prompt_need_not_be_read(self, shell):
        assert await shell.ask("echo no", evolve(HOT, prompt="x" * MIB)) == "no\n"

    async def test_a_hot_reviewer_works_in_the_root(self, shell, tmp_path):
        assert await shell.ask("pwd", HOT) == f"{tmp_path}\n"

    async def test_a_cold_reviewer_works_in_an_empty_folder_that_is_removed(self, shell, tmp_path):
        (folder,) = (await shell.ask("pwd; ls -A; touch notes", COLD)).splitlines()
        assert not folder.startswith(str(tmp_path))
        assert not os.path.exists(folder)

    async def test_no_variable_leads_a_cold_one_to_the_root(self, shell, tmp_path, monkeypatch):
        for name in ("PWD", "OLDPWD", "GIT_ANYTHING", "CLAUDE_PROJECT_DIR", "UPHELD_LEDGER"):
            monkeypatch.setenv(name, f"{tmp_path}/inside")
        monkeypatch.setenv("GITHUB_WORKSPACE", f"{tmp_path}/")
        cold = await environment(shell, COLD)
        assert not {str(tmp_path) + end for end in ("", "/", "/inside")} & set(cold.values())
        assert "UPHELD_LEDGER" in await environment(shell, HOT)

    @pytest.mark.parametrize("asked", [HOT, COLD])
    async def test_it_keeps_its_login_but_not_our_key_or_session(self, shell, monkeypatch, asked):
        withheld = {"UPHELD_SIGNING_KEY", "GIT_DIR", "CLAUDECODE", "CLAUDE_CODE_SESSION_ID"}
        kept = {"CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_BEDROCK", "OPENAI_API_KEY"}
        for name in withheld | kept:
            monkeypatch.setenv(name, "1")
        assert (withheld | kept) & set(await environment(shell, asked)) == kept


async def test_reviewers_do_not_wait_for_the_loops_threads(shell, tmp_path):
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(max_workers=1))
    os.mkfifo(tmp_path / "meeting")
    calls = shell.ask("cat meeting", HOT), shell.ask("echo here >meeting", HOT)
    assert await asyncio.wait_for(asyncio.gather(*calls), 10) == ["here\n", ""]


class TestHowAShellEnds:
    @pytest.mark.parametrize(
        ("command", "message"),
        [
            ("echo {}; printf 'a\\nno quota\\r\\n\\n' >&2; exit 3", "It exited with 3: no quota"),
            ("echo Not logged in; exit 1", "It exited with 1: Not logged in"),
            ("exit 2", "It exited with 2."),
            ("kill -KILL $$", "It died of SIGKILL."),
            ("yes", "It printed more than the limit of 1 MiB."),
        ],
    )
    async def test_a_failure_says_why(self, shell, command, message):
        assert await failure(shell, command) == message

    async def test_a_complaint_is_masked_and_stays_text(self, shell):
        token = "ghp_" + "a1B2" * 9
        said = await failure(shell, f"printf '\\033[2Jbad key {token}' >&2; exit 1")
        assert "bad key" in said
        assert token not in said
        assert "\x1b" not in said

    async def test_bytes_that_are_not_text_are_replaced(self, shell):
        assert await shell.ask(r"printf 'a\377'", HOT) == "a\ufffd"

    async def test_one_that_cannot_start_says_so(self, shell, tmp_path):
        assert "could not be started" in await failure(shell, "echo \0")
        assert "gone" in await failure(ShellReviewers(lambda: str(tmp_path / "gone")), "cat")

    async def test_standard_error_is_drained_in_constant_memory(self, shell):
        tracemalloc.start()
        try:
            assert await shell.ask(f"head -c {40 * MIB} /dev/zero >&2; echo ok", HOT) == "ok\n"
            assert tracemalloc.get_traced_memory()[1] < 4 * MIB
        finally:
            tracemalloc.stop()

    async def test_a_child_that_holds_the_pipe_is_ended_and_not_awaited(self, shell, lifeline):
        command = "exec 3>lifeline; trap '' TERM; sleep 600 & echo done"
        assert await asyncio.wait_for(shell.ask(command, HOT), 10) == "done\n"
        assert await next_from(lifeline) == b""

    @pytest.mark.parametrize("cancels", [1, 2, 3])
    async def test_cancelling_ends_even_children_that_ignore_it(self, shell, lifeline, cancels):
        command = "exec 3>lifeline; trap '' TERM; sleep 600 & echo up >&3; wait"
        call = asyncio.create_task(shell.ask(command, HOT))
        assert await next_from(lifeline) == b"up\n"
        for _ in range(cancels):
            call.cancel()
            await asyncio.sleep(0)
        with pytest.raises(asyncio.CancelledError):
            await call
        assert await next_from(lifeline) == b""

    @pytest.mark.parametrize("cancels", [1, 2])
    async def test_cancelling_during_the_start_ends_its_children(self, shell, lifeline, cancels):
        call = asyncio.create_task(shell.ask("exec 3>lifeline; sleep 600 & echo >&3; wait", HOT))
        # The loop turns once between looks, so the shell is up before asyncio has reported it.
        while not select.select([lifeline], [], [], 0.1)[0]:
            await asyncio.sleep(0)
        assert lifeline.read(100) == b"\n"
        for _ in range(cancels):
            call.cancel()
            await asyncio.sleep(0)
        with pytest.raises(asyncio.CancelledError):
            await call
        assert await next_from(lifeline) == b""


async def test_the_fake_lists_its_requests_and_lets_a_handler_raise():
    fake = FakeReviewers()
    fake.on("broken", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        await fake.ask("broken", HOT)
    await failure(fake, "unscripted", COLD)
    assert fake.asked == [HOT, COLD]


async def test_the_phase_also_has_a_name_that_gemini_passes_to_its_hooks(shell):
    assert await shell.ask("printenv GEMINI_CLI_UPHELD_PHASE", HOT) == "position\n"
