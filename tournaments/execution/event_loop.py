"""Runs trio for a caller that only waits: a command, a script, or a notebook's own event loop."""

import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar
from queue import Empty, SimpleQueue
from typing import TypeVar

import trio

from tournaments.model.errors import CTRL_C, Interrupted, first_cause

T = TypeVar("T")

_errands: ContextVar[SimpleQueue[Callable[[], None]] | None] = ContextVar("errands", default=None)


def run_to_end(work: Callable[[], Awaitable[T]]) -> T:
    """Trio gets a thread of its own. If the caller is interrupted, the work cleans up first."""
    errands, outcome, stop = SimpleQueue[Callable[[], None]](), Future[T](), threading.Event()

    async def stoppable() -> T:
        async def watch() -> None:
            await trio.to_thread.run_sync(stop.wait, abandon_on_cancel=True)
            raise Interrupted(CTRL_C)

        _errands.set(errands)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(watch)
            result = await work()
            nursery.cancel_scope.cancel()
        return result

    def main() -> None:
        try:
            outcome.set_result(trio.run(stoppable))
        except BaseException as error:
            outcome.set_exception(first_cause(error))
        errands.put(stop.set)

    threading.Thread(target=main, name="croupier").start()
    try:
        while not stop.is_set():
            with suppress(Empty):  # A signal that lands on another thread does not wake this one.
                errands.get(timeout=0.2)()
    finally:
        stop.set()
        while not outcome.done():
            with suppress(KeyboardInterrupt, TimeoutError):
                outcome.exception(0.2)
    return outcome.result()


def on_callers_thread(errand: Callable[[], None]) -> None:
    """So that a user's callback can neither hold up play nor meet another thread."""
    if errands := _errands.get():
        errands.put(errand)
    else:
        errand()
