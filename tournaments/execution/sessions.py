"""Asks bots single turns, for the callers that want no whole games."""

import secrets
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import NamedTuple

from referee.dispatch.bot_status import Trouble
from referee.dispatch.settings import Capacity
from referee.dispatch.table import Rehearsal
from referee.engine.mixes import Mix
from referee.engine.records import Fixture
from referee.service.server import token_hash
from tournaments.bots import toolchains, transports
from tournaments.bots.program import ProgramBot
from tournaments.execution.executors.executor import OnNews, ignore
from tournaments.execution.executors.local import LocalExecutor, local_executor
from tournaments.house.bot import HouseBot
from tournaments.model import game_files, text
from tournaments.model.bots import Bot
from tournaments.model.errors import InputError
from tournaments.model.setup import Setup
from tournaments.platform.programs import shell_lines


class Answers(NamedTuple):
    """What a bot chose at each turn that it was asked, and any fault that came before the last."""

    moves: Sequence[str]
    fault: Trouble | None
    note: str
    """Its note with the last move."""
    mixes: Sequence[Mix | None]
    """For each move, any probabilities that it was drawn from."""

    @property
    def last(self) -> str:
        return self.moves[-1] if self.moves else ""


class BotSession:
    """It starts a bot when that is first asked, and keeps it alive. Nothing of it is recorded."""

    def __init__(self, executor: LocalExecutor) -> None:
        self.executor = executor

    async def ask(self, bot: str, fixture: Fixture, move: int) -> Answers:
        """Ask for one move, by its index, of the fixture's last stored game.

        That seat's earlier turns of the match go first, so that a bot with memory remembers them.
        """
        return await self.rehearse(bot, fixture, Rehearsal(move))

    async def rehearse(self, bot: str, fixture: Fixture, rehearsal: Rehearsal) -> Answers:
        seated = replace(fixture, bots=(bot,) * len(fixture.bots))
        fault = await self.executor.referee.rehearse(seated, rehearsal)
        return Answers(rehearsal.answers, fault, rehearsal.note, rehearsal.mixes)

    async def stop(self, bot: str) -> None:
        await self.executor.referee.dismiss([bot])


@asynccontextmanager
async def bot_session(
    setup: Setup, bots: Sequence[Bot], capacity: Capacity, on_news: OnNews = ignore
) -> AsyncIterator[BotSession]:
    async with local_executor(setup, bots, capacity, on_news) as executor:
        yield BotSession(executor)


class Debugged(NamedTuple):
    """A bot that its author starts by hand, and a way to tell them how."""

    bot: ProgramBot
    say: Callable[[str], None]

    @classmethod
    def of(cls, bot: Bot, say: Callable[[str], None]) -> "Debugged":
        if not isinstance(bot, ProgramBot | HouseBot):
            raise InputError(f"{bot.name} has no program to start by hand, so leave --wait out")
        return cls(bot.as_program() if isinstance(bot, HouseBot) else bot, say)


async def wait_for_author(executor: LocalExecutor, debugged: Debugged) -> None:
    """Tell the author how to start the bot, and wait until it has connected."""
    bot, say = debugged
    token = secrets.token_hex(16)
    executor.referee.allow_token(bot.name, token_hash(token))
    argv = transports.command(bot.protocol, bot.command)
    if argv[0] == "python3":
        argv[0] = toolchains.find_program("python3") or argv[0]
    given = {k: v for k, v in bot.variables().items() if k.startswith("CROUPIER_")}
    given |= game_files.variables(executor.setup.game_hash)
    given |= {"PYTHONPATH": str(bot.packages)} if bot.packages else {}
    say("Waiting, with no clock. Start the bot elsewhere, under a debugger if you like:")
    say(text.indent(shell_lines(executor.referee.variables(token) | given, bot.folder, argv)))
    await executor.referee.wait_for(bot.name)
    say(f"{bot.name} has connected.")
