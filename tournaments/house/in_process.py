"""Asks a house bot for moves without starting a process. It is shown the same bytes."""

from croupier.v1 import referee_pb2 as pb
from croupier_bot import Turn
from croupier_bot.bot import index_of
from referee import wire
from referee.game import Move
from referee.table import Table
from tournaments.house.roster import house_bot


class InProcessBot:
    """One house bot in one seat of one match."""

    def __init__(self, name: str, welcome: bytes, samples: int | None = None) -> None:
        bot = house_bot(name, samples)
        self._memory = bot() if isinstance(bot, type) else None
        self._function = None if isinstance(bot, type) else bot
        self._welcome = pb.PlayResponse.FromString(welcome).welcome

    def choose(self, table: Table) -> Move:
        parts = [*table.ends(table.to_move), table.turn(1)]
        batch = pb.PlayResponse.FromString(wire.batch(parts)).batch
        turn = Turn(batch.turns[0], self._welcome)
        if self._memory:
            for end in batch.ends:
                self._memory.game_over(end)
            return table.legal[index_of(self._memory.choose(turn), turn) or 0]
        assert self._function
        return table.legal[self._function(turn)]
