"""An error in one connection, build or background task stays there."""

import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

import trio

from referee.errors import RefereeError
from tournaments.model.errors import Failure, first_cause

log = logging.getLogger("croupier")

RETRY_SECONDS = 5


def in_a_line(error: BaseException) -> str:
    cause = first_cause(error)
    return str(cause) if isinstance(cause, Failure | RefereeError) else f"{cause!r:.300}"


@contextmanager
def contained(what: str, level: int = logging.ERROR) -> Iterator[None]:
    try:
        yield
    except* Exception as errors:
        log.log(level, "%s failed: %s", what, in_a_line(errors))


async def keep_going(what: str, task: Callable[[], Awaitable[None]]) -> None:
    """Start the task again whenever it fails."""
    while True:
        with contained(what):
            await task()
        await trio.sleep(RETRY_SECONDS)
