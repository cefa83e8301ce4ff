"""The turns that a new process is asked on its start-up time, from a deal that does not count.

A bot that compiles its code or loads its model on its first move does so then, off the move clock.
"""

from contextlib import suppress

from croupier.v1 import referee_pb2 as pb
from referee.dispatch.settings import TableSettings
from referee.engine.match import Match
from referee.engine.records import Fixture
from referee.errors import RefereeError
from referee.game import NOBODY
from referee.protocol.feed import Feed

TABLE = "warm-up"
"""The id of each of their tables begins with this."""
MOST_TURNS = 3
_MOVES_SEARCHED = 60


def warm_up_turns(settings: TableSettings) -> list[pb.Turn]:
    """Return a turn with a choice from each phase of a game, such as bidding and playing."""
    turns: list[pb.Turn] = []
    with suppress(RefereeError):  # The first real table will report a fault of the game's.
        for turn_id, moves_before in enumerate(_phase_starts(settings), 1):
            match = _new_match(settings)
            for _ in range(moves_before):
                match.play_passively()
            turns.append(Feed(match).decoded_turn(turn_id, settings.time_bank or None))
            turns[-1].table = f"{TABLE}-{turn_id}"
    return turns


def _new_match(settings: TableSettings) -> Match:
    fixture = Fixture.friendly(("",) * settings.ruleset.seats, TABLE.encode())
    return Match(settings.ruleset, fixture)


def _phase_starts(settings: TableSettings) -> list[int]:
    """Return how many moves come before each phase.

    A new phase offers only kinds of move that are new.
    """
    match, starts, kinds_seen = _new_match(settings), list[int](), set[str]()
    while match.to_move != NOBODY and len(match.moves) < _MOVES_SEARCHED:
        moves = match.legal_moves()
        kinds = {move.kind for move in moves}
        if len(moves) > 1 and kinds.isdisjoint(kinds_seen):
            starts.append(len(match.moves))
            kinds_seen |= kinds
        match.play_passively()
    return starts[:MOST_TURNS] or ([0] if match.moves else [])
