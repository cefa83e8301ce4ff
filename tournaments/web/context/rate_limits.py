"""How often things may be asked of the site."""

import time
from collections import OrderedDict

import trio
from limits import RateLimitItemPerSecond
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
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
    """Allows each key at most `count` events in any `seconds`."""

    def __init__(self, count: int, seconds: int) -> None:
        self._limit = RateLimitItemPerSecond(count, seconds)
        self._limiter = MovingWindowRateLimiter(MemoryStorage())

    def check(self, key: str, what: str) -> None:
        """Refuse the request if the key has used up its allowance of `what`."""
        window = self._limiter.get_window_stats(self._limit, key)
        if not window.remaining:
            raise _too_many(what, window.reset_time - time.time())

    def count(self, key: str) -> None:
        self._limiter.hit(self._limit, key)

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
