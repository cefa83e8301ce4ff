"""The turns that a new process is asked on its start-up time, from a deal that does not count.

A bot that compiles its code or loads its model on its first move does so then, off the move clock.
"""

from contextlib import suppress

from croupier.v1 import referee_pb2 as pb
from referee.errors import RefereeError
from referee.floor.terms import Terms
from referee.game import NOBODY
from referee.records import Fixture
from referee.table import Table, heard_turn

TABLE = "warm-up"
"""The id of each of their tables begins with this."""
MOST_TURNS = 3
_MOVES_SEARCHED = 60


def warm_up_turns(terms: Terms) -> list[pb.Turn]:
    """The first choice in each phase of a game, such as bidding and playing."""
    turns: list[pb.Turn] = []
    with suppress(RefereeError):  # The first real table will report a fault of the game's.
        for turn_id, moves_before in enumerate(_phase_starts(terms), 1):
            table = _new_table(terms)
            for _ in range(moves_before):
                table.stand_in()
            turns.append(heard_turn(table, turn_id))
            turns[-1].table = f"{TABLE}-{turn_id}"
    return turns


def _new_table(terms: Terms) -> Table:
    fixture = Fixture.friendly(("",) * terms.ruleset.seats, TABLE.encode())
    return Table(terms.ruleset, fixture, terms.time_bank)


def _phase_starts(terms: Terms) -> list[int]:
    """How many moves come before each. A new phase offers only kinds of move that are new."""
    table, starts, kinds_seen = _new_table(terms), list[int](), set[str]()
    while table.to_move != NOBODY and len(table.moves) < _MOVES_SEARCHED:
        moves = table.legal_moves()
        kinds = {move.kind for move in moves}
        if len(moves) > 1 and kinds.isdisjoint(kinds_seen):
            starts.append(len(table.moves))
            kinds_seen |= kinds
        table.stand_in()
    return starts[:MOST_TURNS] or ([0] if table.moves else [])
