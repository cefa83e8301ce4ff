"""Puts a recorded turn to a bot again."""

from collections.abc import Sequence
from dataclasses import replace

from croupier.v1 import referee_pb2 as pb
from referee import wire
from referee.records import Fixture, Record
from tournaments.model.errors import InputError
from tournaments.model.setup import Setup
from tournaments.results.replaying import steps, table_before


def turn_at(setup: Setup, records: Sequence[Record], secret: bytes, move: int) -> pb.Turn:
    """What the seat was sent for one move (from 1) of the last of a match's games."""
    last = records[-1]
    if not 1 <= move <= len(last.moves):
        raise InputError(f"{last.name} has moves 1 to {len(last.moves)}, and no move {move}")
    table, seat, turn_id = table_before(setup, records[:1], secret), last.movers[move - 1], 0
    for record in records:
        if record.number > 1:
            table.end_game()
            table.deal(record.hands)
        for index, _ in enumerate(steps(table, record), 1):
            wanted = record is last and index == move
            if wanted or (table.to_move == seat and seat not in table.faults):
                turn_id += 1
                batch = wire.batch([*table.ends(seat), table.turn(turn_id)])
            if wanted:
                break
    return pb.PlayResponse.FromString(batch).batch.turns[0]


def turn_text(turn: pb.Turn) -> str:
    piles = [f"{pile.name}: {' '.join(pile.cards)}" for pile in turn.piles if pile.cards]
    return "\n".join([*piles, "moves: " + ", ".join(move.text for move in turn.moves)])


def rehearsal(bot: str, records: Sequence[Record], secret: bytes) -> Fixture:
    """The earlier turns of the match go first, so that a bot with memory remembers them."""
    fixture = Fixture.of(records, secret)
    return replace(fixture, bots=(bot,) * len(fixture.bots), done=tuple(records))
