"""Runs a bot: a function from a turn to a move, or a class with one object for each table."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from croupier.v1 import referee_pb2 as pb
from croupier_bot.answers import Choice, find_answer
from croupier_bot.stream import connect, mark
from croupier_bot.turn import Turn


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
        if hear := getattr(self[end.table], "game_over", None):  # The class need not extend `Bot`.
            hear(end)
        if end.last:
            del self[end.table]


def run(bot: Callable[[Turn], Choice] | type[Bot]) -> None:
    """Play until the referee goes away."""
    if not callable(bot) and hasattr(bot, "choose"):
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
                elif answer := find_answer(choice, turn.moves):
                    stream.answer(message.id, *answer)
                else:
                    problem = f"it returned {_shown(choice)!r:.200}, which is not a legal move"
                    if choice is None:
                        problem += ". Is a `return` missing?"
                    stream.give_up(message.id, problem)
            mark(written)


def _shown(choice: object) -> object:
    if isinstance(choice, tuple):
        return tuple(map(_shown, choice))
    return choice.text if isinstance(choice, pb.Move) else choice
