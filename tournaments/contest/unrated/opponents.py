"""A contest's bots, as opponents for people. Nothing of it is rated or logged."""

from contextlib import AsyncExitStack, nullcontext
from dataclasses import replace
from itertools import count

import trio

from referee.dispatch.bot_status import Trouble
from referee.dispatch.settings import Capacity
from referee.engine.records import Fixture
from tournaments.contest.submissions.build_queue import BuildQueue
from tournaments.contest.submissions.uploads import Refused
from tournaments.execution.sessions import BotSession, bot_session
from tournaments.model.bots import Bot
from tournaments.model.setup import Setup
from tournaments.store.contest.submissions import Submission

LIFE = 300
"""Seconds for which their processes are kept."""
_THINKING = 10


class Opponents:
    def __init__(self, setup: Setup, builds: BuildQueue) -> None:
        self._setup = setup.with_clocks(move_time=setup.clocks.move_time or _THINKING, time_bank=0)
        self._builds, self._matches = builds, count(1)
        self._open: tuple[BotSession, AsyncExitStack] | None = None
        self._asking = 0

    async def run(self) -> None:
        """Keep a session open while people are asking for moves."""
        capacity = Capacity(1, max(12, self._setup.seats))
        while True:
            while not self._asking:
                await trio.sleep(0.1)
            async with (
                AsyncExitStack() as builds,
                bot_session(self._setup, [], capacity) as session,
            ):
                self._open = session, builds
                try:
                    await trio.sleep(LIFE)
                    while self._asking:
                        await trio.sleep(0.1)
                finally:
                    self._open = None

    async def ask(self, bot: Submission | Bot, fixture: Fixture, seat: int) -> str | Trouble:
        """Ask the bot for the turn after the fixture's moves.

        Each time it is a new table to the bot.
        """
        self._asking += 1
        try:
            with trio.move_on_after(5) as patience:
                while not self._open:
                    await trio.sleep(0.05)
                patience.deadline = trio.current_time() + 60 + self._setup.clocks.move_time
                session, builds = self._open
                if bot.name not in session.executor.bots:
                    ready = (
                        self._builds.lent(bot) if isinstance(bot, Submission) else nullcontext(bot)
                    )
                    session.executor.add_bot(await builds.enter_async_context(ready))
                own = replace(fixture, match=next(self._matches), rotation=seat)
                answers = await session.ask(bot.name, own, len(fixture.done[-1].moves))
                return answers.fault or answers.last
        finally:
            self._asking -= 1
        raise Refused("That bot cannot play just now, as during a final. Try later.", 503)
