"""An error in one connection, build or background task stays there."""

import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

import trio

from referee.errors import RefereeError
from tournaments.model.errors import Failure, first_cause

log = logging.getLogger("croupier")

RETRY_SECONDS = 5


def describe_error(error: BaseException) -> str:
    cause = first_cause(error)
    return str(cause) if isinstance(cause, Failure | RefereeError) else f"{cause!r:.300}"


@contextmanager
def errors_logged(what: str, level: int = logging.ERROR) -> Iterator[None]:
    try:
        yield
    except* Exception as errors:
        log.log(level, "%s failed: %s", what, describe_error(errors))


async def run_and_restart(what: str, task: Callable[[], Awaitable[None]]) -> None:
    """Start the task again whenever it fails."""
    while True:
        with errors_logged(what):
            await task()
        await trio.sleep(RETRY_SECONDS)
