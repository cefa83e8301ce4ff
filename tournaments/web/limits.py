"""How often things may be asked of the site."""

import time
from collections import OrderedDict, deque
from threading import Lock

import trio
from starlette.exceptions import HTTPException

_KEYS = 10_000
_PAGE_SECONDS = 0.02
"""A page that takes longer to make counts as several."""


def _too_many(what: str, wait: float) -> HTTPException:
    seconds = str(int(wait) + 1)
    return HTTPException(
        429, f"Too many {what}. Try again in {seconds} s.", {"Retry-After": seconds}
    )


class RateLimit:
    """At most `count` events in any `seconds`, for each key."""

    def __init__(self, count: int, seconds: float) -> None:
        self._count, self._seconds = count, seconds
        self._times: OrderedDict[str, deque[float]] = OrderedDict()
        self._lock = Lock()

    def check(self, key: str, what: str) -> None:
        with self._lock:
            times = self._times.get(key, deque())
            wait = times[0] + self._seconds - time.monotonic() if len(times) == self._count else 0
        if wait > 0:
            raise _too_many(what, wait)

    def count(self, key: str) -> None:
        with self._lock:
            self._times.setdefault(key, deque(maxlen=self._count)).append(time.monotonic())
            self._times.move_to_end(key)
            if len(self._times) > _KEYS:
                self._times.popitem(last=False)

    def take(self, key: str, what: str) -> None:
        self.check(key, what)
        self.count(key)


class Reads:
    """Each address has an allowance. And all readers together must leave the ladder its time."""

    SPACING = 0.008
    BURST = 12
    """Seconds' worth of an allowance that can be used at once."""

    def __init__(self, per_minute: int) -> None:
        self._each = 60 / per_minute
        self._booked: OrderedDict[str, float] = OrderedDict()
        self._next = 0.0

    async def admit(self, address: str) -> None:
        now = trio.current_time()
        wait = self._booked.get(address, 0) - now - self.BURST
        if wait <= 0:
            self._book(address, 1)
        self._next = max(self._next, now - 100 * self.SPACING) + self.SPACING
        if self._next > now:
            await trio.sleep_until(self._next)
        if wait > 0:
            raise _too_many("requests", wait)

    def charge(self, address: str, seconds: float) -> None:
        self._book(address, min(seconds // _PAGE_SECONDS, 10))

    def _book(self, address: str, reads: float) -> None:
        since = max(self._booked.pop(address, 0), trio.current_time())
        self._booked[address] = since + reads * self._each
        if len(self._booked) > _KEYS:
            self._booked.popitem(last=False)
