"""A contest's bots, as opponents for people. Nothing of it is rated or logged."""

from contextlib import AsyncExitStack, nullcontext
from dataclasses import replace
from itertools import count

import trio

from referee.floor.conduct import Trouble
from referee.floor.terms import Capacity
from referee.records import Fixture
from tournaments.contest.intake import Intake
from tournaments.contest.submissions import Refused
from tournaments.model.bots import BotSpec
from tournaments.model.setup import Setup
from tournaments.running.venue import Venue, open_venue
from tournaments.store.contest import Submission

LIFE = 300
"""Seconds for which their processes are kept."""
_THINKING = 10


class Opponents:
    def __init__(self, setup: Setup, intake: Intake) -> None:
        self._setup = replace(setup, move_time=setup.move_time or _THINKING, time_bank=0)
        self._intake, self._matches = intake, count(1)
        self._open: tuple[Venue, AsyncExitStack] | None = None
        self._asking = 0

    async def run(self) -> None:
        """Beside the ladder."""
        capacity = Capacity(1, max(12, self._setup.seats))
        while True:
            while not self._asking:
                await trio.sleep(0.1)
            async with (
                AsyncExitStack() as builds,
                open_venue(self._setup, [], capacity, lambda _: None) as venue,
            ):
                self._open = venue, builds
                try:
                    await trio.sleep(LIFE)
                    while self._asking:
                        await trio.sleep(0.1)
                finally:
                    self._open = None

    async def ask(self, bot: Submission | BotSpec, fixture: Fixture, seat: int) -> str | Trouble:
        """For the turn after the fixture's moves. Each time it is a new table to the bot."""
        self._asking += 1
        try:
            with trio.move_on_after(5) as patience:
                while not self._open:
                    await trio.sleep(0.05)
                patience.deadline = trio.current_time() + 60 + self._setup.move_time
                venue, builds = self._open
                if bot.name not in venue.referee.conduct:
                    ready = (
                        self._intake.lent(bot) if isinstance(bot, Submission) else nullcontext(bot)
                    )
                    venue.enter(await builds.enter_async_context(ready))
                bots = (bot.name,) * len(fixture.bots)
                own = replace(fixture, match=next(self._matches), rotation=seat, bots=bots)
                return await venue.referee.rehearse(own, len(fixture.done[-1].moves))
        finally:
            self._asking -= 1
        raise Refused("That bot cannot play just now, as during a final. Try later.", 503)
