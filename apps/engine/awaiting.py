"""Work that blocks, kept off a host's event loop, while the host's own coroutines stay on it."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import closing, suppress
from threading import Thread
from typing import TypeVar

Result = TypeVar("Result")


def is_in_a_loop() -> bool:
    with suppress(RuntimeError):
        return asyncio.get_running_loop().is_running()
    return False


async def in_own_thread(start: Callable[[], Awaitable[Result]]) -> Result:
    """Await work that blocks at times, on a loop that has nothing else to do."""
    loop = asyncio.new_event_loop()

    def serve() -> None:
        with closing(loop):
            loop.run_forever()

    Thread(target=serve, name="upheld", daemon=True).start()
    return await on_loop(loop, start, afterwards=loop.stop)


async def on_loop(
    loop: asyncio.AbstractEventLoop,
    start: Callable[[], Awaitable[Result]],
    afterwards: Callable[[], None] = lambda: None,
) -> Result:
    """Await work on another thread's loop.

    Unlike `run_coroutine_threadsafe`, a cancelled call waits until the work has tidied up.
    """
    begun: Future[asyncio.Task[Result]] = Future()
    ended: Future[asyncio.Task[Result]] = Future()

    async def work() -> Result:
        return await start()

    def begin() -> None:
        task = loop.create_task(work())
        task.add_done_callback(ended.set_result)
        task.add_done_callback(lambda _: afterwards())
        begun.set_result(task)

    loop.call_soon_threadsafe(begin)
    end = asyncio.wrap_future(ended)
    try:
        task = await asyncio.shield(end)
    except asyncio.CancelledError:
        with suppress(RuntimeError):  # the work has just ended, and its loop with it
            loop.call_soon_threadsafe(lambda: begun.result().cancel())
        await asyncio.shield(end)
        raise
    return task.result()
