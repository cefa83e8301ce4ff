"""Runs a bot: a function from a turn to a move, or a class with one object for each table."""

import operator
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TypeAlias

from croupier.v1 import referee_pb2 as pb
from croupier_bot.stream import connect, mark
from croupier_bot.turn import Turn

Choice: TypeAlias = pb.Move | int | str | tuple[pb.Move | int | str, int]
"""One of `turn.moves`, its index or its text. With an amount: `(move, 250)` or `"raise 250"`."""

_WITH_AMOUNT = re.compile(r"(.+) ([0-9]{1,10})")


class Bot(ABC):
    """A bot with memory. One object is made for each table, and lasts for one match."""

    @abstractmethod
    def choose(self, turn: Turn) -> Choice:
        """Pick one of `turn.moves`."""

    def game_over(self, end: pb.GameEnd) -> None:  # noqa: B027
        """Hear how a game ended. This runs on the clock, so keep it quick."""


class _Tables(dict[str, Bot]):
    def __init__(self, make: Callable[[], Bot]) -> None:
        self._make = make

    def __missing__(self, table: str) -> Bot:
        bot = self[table] = self._make()
        return bot

    def choose(self, turn: Turn) -> Choice:
        return self[turn.table].choose(turn)

    def game_over(self, end: pb.GameEnd) -> None:
        self[end.table].game_over(end)
        if end.last:
            del self[end.table]


def index_of(choice: pb.Move | int | str, turn: Turn) -> int | None:
    """Which of the turn's moves a choice means, if any."""
    if isinstance(choice, pb.Move):
        choice = choice.text
    if isinstance(choice, str):
        for index, move in enumerate(turn.moves):
            if move.text == choice:
                return index
        return None
    try:
        index = operator.index(choice)  # Also takes numpy's integers.
    except TypeError:
        return None
    return index if 0 <= index < len(turn.moves) else None


def answer_of(choice: Choice, turn: Turn) -> tuple[int, int | None] | None:
    """The move's index and any amount, if the choice means a move. The referee checks the range."""
    if not isinstance(choice, tuple):
        if (index := index_of(choice, turn)) is not None:
            return index, None
        if not isinstance(choice, str) or not (found := _WITH_AMOUNT.fullmatch(choice)):
            return None
        index = index_of(found[1], turn)
        ranged = index is not None and turn.moves[index].HasField("range")
        return answer_of((found[1], int(found[2])), turn) if ranged else None
    try:
        move, amount = choice
        index, whole = index_of(move, turn), int(amount)
    except (TypeError, ValueError, OverflowError):
        return None
    return (index, whole) if index is not None and whole == amount and abs(whole) < 2**31 else None


def run(bot: Callable[[Turn], Choice] | type[Bot]) -> None:
    """Play until the referee goes away."""
    if isinstance(bot, Bot):
        raise TypeError("pass the class, not an object: run makes one object for each table")
    tables: _Tables | None = None
    if isinstance(bot, type):
        tables = _Tables(bot)
        choose: Callable[[Turn], Choice] = tables.choose
    else:
        choose = bot
    with connect("python") as stream:
        for batch in stream.batches():
            written = batch.mark.encode()
            for end in batch.ends:
                mark(written)
                if tables is not None:
                    tables.game_over(end)
            for message in batch.turns:
                if written:
                    mark(written)
                turn = Turn(message, stream.welcome)
                choice = choose(turn)
                if type(choice) is int and 0 <= choice < len(turn.moves):
                    stream.answer(message.id, choice)
                elif answer := answer_of(choice, turn):
                    stream.answer(message.id, *answer)
                else:
                    problem = f"it returned {_shown(choice)!r}, which is not a legal move"
                    stream.give_up(message.id, problem)
            mark(written)


def _shown(choice: object) -> object:
    if isinstance(choice, tuple):
        return tuple(map(_shown, choice))
    return choice.text if isinstance(choice, pb.Move) else choice
