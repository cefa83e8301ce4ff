"""Asks a house bot for moves without starting a process. It is shown the same bytes."""

from croupier.v1 import referee_pb2 as pb
from croupier_bot import Bot, Turn
from croupier_bot.answers import find_answer
from referee.game import Move, RangedMove
from referee.protocol.feed import Feed
from tournaments.house.registry import Strategy, house_bot


class InProcessBot:
    """One house bot in one seat of one match."""

    def __init__(self, name: str, welcome: bytes, samples: int | None = None) -> None:
        bot = house_bot(name, samples)
        self._memory: Bot | None = None
        if isinstance(bot, type):
            self._memory = bot()
            self._choose: Strategy = self._memory.choose
        else:
            self._choose = bot
        self._welcome = pb.PlayResponse.FromString(welcome).welcome

    def choose(self, feed: Feed) -> Move:
        batch = feed.decoded_batch()
        turn = Turn(batch.turns[0], self._welcome)
        if self._memory:
            for end in batch.ends:
                self._memory.game_over(end)
        index, amount = find_answer(self._choose(turn), turn.moves) or (0, None)
        move = feed.encoder.offered[index]
        return move.at(amount) if isinstance(move, RangedMove) and amount is not None else move
