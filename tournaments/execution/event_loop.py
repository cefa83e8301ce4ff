"""Runs trio for a caller that only waits: a command, a script, or a notebook's own event loop."""

import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar
from queue import Empty, Queue
from typing import TypeVar

import trio

from tournaments.model.errors import CTRL_C, Interrupted, first_cause

T = TypeVar("T")

_callbacks: ContextVar[Queue[Callable[[], None]] | None] = ContextVar("callbacks", default=None)


def run_to_end(work: Callable[[], Awaitable[T]]) -> T:
    """Run an async function to its end, on a thread of its own.

    If the caller is interrupted, the work cleans up first.
    """
    callbacks, outcome, stop = Queue[Callable[[], None]](), Future[T](), threading.Event()

    async def stoppable() -> T:
        async def watch() -> None:
            await trio.to_thread.run_sync(stop.wait, abandon_on_cancel=True)
            raise Interrupted(CTRL_C)

        _callbacks.set(callbacks)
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
        callbacks.put(stop.set)

    threading.Thread(target=main, name="croupier").start()
    try:
        while not stop.is_set():
            with suppress(Empty):  # A signal that lands on another thread does not wake this one.
                callbacks.get(timeout=0.2)()
    finally:
        stop.set()
        while not outcome.done():
            with suppress(KeyboardInterrupt, TimeoutError):
                outcome.exception(0.2)
    return outcome.result()


def on_callers_thread(callback: Callable[[], None]) -> None:
    """Run a user's callback on the thread that started the work, so that it cannot hold up play."""
    if callbacks := _callbacks.get():
        callbacks.put(callback)
    else:
        callback()
