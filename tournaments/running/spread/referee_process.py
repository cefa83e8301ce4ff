"""A referee in a process of its own, which plays fixtures on request.

Both ends of the two pipes are this module, so they speak pickle. The pipes are not stdin and
stdout, which a game's own code can reach, and bots never hold either end.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import BinaryIO

import trio

from referee.errors import RefereeError
from referee.floor.terms import Capacity
from referee.records import Fixture, Report
from tournaments.model.bots import BotSpec
from tournaments.model.errors import SAFE_TO_RESUME, Failure, first_cause
from tournaments.model.setup import Setup
from tournaments.running.venue import open_venue


@dataclass(frozen=True)
class Brief:
    """What a referee needs before its first fixture."""

    setup: Setup
    bots: tuple[BotSpec, ...]
    capacity: Capacity


class RefereeProcess:
    """Blocking, for use from a thread. Its bots live from one request to the next."""

    def __init__(self, brief: Brief, environment: Mapping[str, str] | None = None) -> None:
        (inbox, requests), (replies, outbox) = os.pipe(), os.pipe()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import main; main({inbox}, {outbox})"],
            stdin=subprocess.DEVNULL,
            pass_fds=(inbox, outbox),
            env=environment,
            start_new_session=True,
        )
        os.close(inbox)
        os.close(outbox)
        self._requests, self._replies = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        _send(self._requests, brief)

    def play(self, fixtures: Sequence[Fixture]) -> Iterator[list[Report]]:
        """Reports as they come, until these fixtures are played. None at all ends its bots."""
        _send(self._requests, fixtures)
        while True:
            try:
                message = pickle.load(self._replies)
            except (EOFError, pickle.UnpicklingError):
                code = self._process.wait()
                raise Failure(
                    f"a referee process ended with code {code}. {SAFE_TO_RESUME}"
                ) from None
            if isinstance(message, Exception):
                raise message
            if message is None:
                return
            yield message

    def stop(self) -> None:
        """It hands over the games that it has finished, ends its bots and exits."""
        with suppress(OSError):
            self._requests.close()

    def wait(self) -> None:
        self._replies.close()
        self._process.wait()


def _send(pipe: BinaryIO, message: object) -> None:
    with suppress(BrokenPipeError, ValueError):
        pickle.dump(message, pipe)
        pipe.flush()


async def _serve(inbox: BinaryIO, outbox: BinaryIO) -> None:
    brief: Brief = pickle.load(inbox)
    reports: list[Report] = []
    offer, requests = trio.open_memory_channel[Sequence[Fixture]](1)

    def flush() -> None:
        if reports:
            _send(outbox, reports)
            reports.clear()

    async def keep_flushing() -> None:
        while True:
            await trio.sleep(0.05)
            flush()

    async def listen() -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                request = await trio.to_thread.run_sync(pickle.load, inbox, abandon_on_cancel=True)
                await offer.send(request)
        nursery.cancel_scope.cancel()  # The runner has finished, stopped or died.

    try:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(listen)
            nursery.start_soon(keep_flushing)
            async with open_venue(brief.setup, brief.bots, brief.capacity, reports.append) as venue:
                await venue.warm_up(brief.capacity)
                async for fixtures in requests:
                    await (venue.referee.play(fixtures) if fixtures else venue.clear())
                    venue.pass_on_output()
                    flush()
                    _send(outbox, None)
    finally:
        flush()


def main(requests: int, replies: int) -> None:
    for end in (requests, replies):
        os.set_inheritable(end, False)
    outbox = os.fdopen(replies, "wb")
    try:
        trio.run(_serve, os.fdopen(requests, "rb"), outbox)
    except* EOFError:
        pass
    except* (Failure, RefereeError) as group:
        _send(outbox, first_cause(group))
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(0)  # A thread may still be blocked on its pipe.
