"""Runs a bot: a function from a turn to a move, or a class with one object for each table."""

import inspect
import sys
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from croupier.v1 import referee_pb2 as pb
from croupier_bot import playing
from croupier_bot.answers import Choice
from croupier_bot.simulator import Simulator
from croupier_bot.stream import connect
from croupier_bot.turn import Turn

MAX_CONCURRENCY = 1024
MAX_BATCH = 4096


class Bot(ABC):
    """A bot with memory. One object is made for each table, and lasts for one match."""

    @abstractmethod
    def choose(self, turn: Turn) -> Choice | Awaitable[Choice]:
        """Pick one of `turn.moves`. It may be an `async def`."""

    def game_over(self, end: pb.GameEnd) -> None:  # noqa: B027
        """Hear how a game ended. This runs on the clock, so keep it quick."""


class _Tables(dict[str, Bot]):
    def __init__(self, make: Callable[[], Bot]) -> None:
        self._make = make

    def __missing__(self, table: str) -> Bot:
        bot = self[table] = self._make()
        return bot

    def choose(self, turn: Turn) -> Any:
        return self[turn.table].choose(turn)

    def game_over(self, end: pb.GameEnd) -> None:
        if hear := getattr(self[end.table], "game_over", None):  # The class need not extend `Bot`.
            hear(end)
        if end.last:
            del self[end.table]


def run(
    bot: Callable[[Turn], Choice | Awaitable[Choice]] | type[Bot] | None = None,
    *,
    concurrency: int = 1,
    batch: Callable[[list[Turn]], Sequence[Choice]] | None = None,
    batch_size: int = 256,
    text: bool = False,
    stateless: bool = False,
) -> None:
    """Play until the referee goes away.

    A bot that waits, as on a network, can work on `concurrency` turns at once. An `async def` then
    runs in asyncio tasks, and a plain function on threads.

    In place of `bot`, `batch` is a function that is given up to `batch_size` turns, and returns a
    choice for each.

    With `text`, each turn has its `text`. `stateless` promises that the bot keeps nothing between
    turns, so that it can play many hands of one match at once.
    """
    if (bot is None) == (batch is None) or (batch and concurrency != 1):
        raise TypeError("give run either a bot and perhaps its `concurrency`, or else `batch`")
    if not callable(bot) and hasattr(bot, "choose"):
        raise TypeError("pass the class, not an object: run makes one object for each table")
    if not (1 <= concurrency <= MAX_CONCURRENCY and 1 <= batch_size <= MAX_BATCH):
        raise ValueError(
            f"`concurrency` can be 1 to {MAX_CONCURRENCY:,}, and `batch_size` 1 to {MAX_BATCH:,}"
        )
    hello = pb.Hello(
        client="python",
        concurrency=concurrency,
        batch_size=batch_size if batch else 0,
        wants_text=text,
        wants_history=Simulator.is_started or "referee.learning" in sys.modules,
        stateless=stateless,
        skips_ends=not isinstance(bot, type),
    )
    choose: Any = bot
    game_over: playing.GameOver = _ignore
    if isinstance(bot, type):
        tables = _Tables(bot)
        choose, game_over = tables.choose, tables.game_over
    is_async = inspect.iscoroutinefunction(getattr(bot, "choose", bot))
    with connect(hello) as stream:
        if batch:
            playing.together(stream, batch)
        elif is_async:
            playing.as_tasks(stream, choose, game_over)
        elif concurrency > 1:
            playing.on_threads(stream, choose, game_over)
        else:
            playing.in_order(stream, choose, game_over)


def _ignore(_end: pb.GameEnd) -> None:
    """A function has no use for a game's end."""
