"""Plays out a line of betting that someone has written down, to see where it leads."""

from collections.abc import Sequence
from typing import NamedTuple

from referee.game import NOBODY, Game
from referee.games.holdem.betting import CALL, CHECK
from referee.games.holdem.state import HoldemState
from referee.move_reader import MoveReader


class Line(NamedTuple):
    moves: list[str]
    """The moves that were played, from the start of the hand."""
    unplayed: Sequence[str]
    """The written moves from the first that was not legal."""
    to_move: int
    street: int

    def fit(self, street: int) -> tuple[bool, int, bool]:
        """Return a key that is greatest for the line that is nearest to a turn on this street."""
        is_open = self.to_move != NOBODY
        return is_open and self.street == street and not self.unplayed, -len(self.unplayed), is_open


def line_from(game: Game, start: HoldemState, street: int, written: Sequence[str]) -> Line:
    """Let everyone check or call until a street begins, and then play the written moves."""
    state, moves, unplayed = start.clone(), [], list(written)
    while state.to_move != NOBODY and state.betting.street < street:
        state.play(passive := CALL if CALL in state.moves() else CHECK)
        moves.append(passive.text)
    while unplayed and (seat := state.to_move) != NOBODY:
        if not (move := MoveReader(game, state.view(seat), seat, state.moves()).read(unplayed[0])):
            break
        state.play(move)
        moves.append(move.text)
        del unplayed[0]
    return Line(moves, unplayed, state.to_move, state.betting.street)
