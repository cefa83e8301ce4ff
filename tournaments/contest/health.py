"""Whether a contest that is being served still does its work."""

import faulthandler
import time
from collections.abc import Iterator
from contextlib import contextmanager

import trio

STALL_SECONDS = 600
"""A task has stalled when it is this much later than its own time limits allow."""
STUCK_SECONDS = 120


class Pulse:
    """A task beats this whenever it makes progress, or has nothing to do."""

    def __init__(self, allowed_seconds: float = 0) -> None:
        self._allowed, self._last = allowed_seconds, time.monotonic()

    def beat(self) -> None:
        self._last = time.monotonic()

    @property
    def has_stalled(self) -> bool:
        return time.monotonic() - self._last > self._allowed + STALL_SECONDS


@contextmanager
def watchdog() -> Iterator[None]:
    """Surround an event loop that runs `feed_watchdog`, including its cleaning up."""
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()


async def feed_watchdog() -> None:
    """If the loop stops running this, the process writes each thread's stack and exits with 1.

    The watching thread is not Python's, so it works whatever the others are stuck in.
    """
    while True:
        faulthandler.dump_traceback_later(STUCK_SECONDS, exit=True)
        await trio.sleep(STUCK_SECONDS / 20)
