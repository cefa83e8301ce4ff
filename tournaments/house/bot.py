"""A house bot, as a kind of bot."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from referee.service.link import Running
from referee.service.local_bot import LocalBot
from tournaments.bots.program import ProgramBot
from tournaments.bots.views import empty_snapshot
from tournaments.house import QUICK_BOTS, objection
from tournaments.house.in_process import play_in_process
from tournaments.model.bots import Bot, BotHost
from tournaments.model.setup import Setup


@dataclass(frozen=True)
class HouseBot(Bot):
    """A quick one plays inside the referee's process. One that searches gets its own."""

    arguments: tuple[str, ...] = ()
    """Which house bot it is, and then any number of samples."""

    def needs_sandbox(self, setup: Setup) -> bool:
        return setup.sandbox

    def objection(self, setup: Setup) -> str | None:
        return objection(self.arguments[0], setup.load_game())

    def as_program(self) -> ProgramBot:
        # -P keeps the working folder off the import path, where its files could shadow ours.
        command = sys.executable, "-P", "-m", "tournaments.house", *self.arguments
        return ProgramBot(self.name, command=command, folder=empty_snapshot(), runs_in_place=True)

    async def start(self, host: BotHost, variables: Mapping[str, str]) -> Running:
        if is_quick(self):
            return LocalBot(host.nursery, partial(play_in_process, self.arguments[0]))
        return await self.as_program().start(host, variables)


def is_quick(bot: Bot) -> bool:
    return isinstance(bot, HouseBot) and bot.arguments[0] in QUICK_BOTS


def house(name: str, which: str, samples: int = 0) -> HouseBot:
    arguments = (which, str(samples)) if samples else (which,)
    return HouseBot(name, f"house {' '.join(arguments)}", arguments=arguments)
