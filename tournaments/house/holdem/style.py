"""Hold'em, as a search plays it out: every seat checks or calls to the end."""

from referee.game import Move, State
from tournaments.house.search import Style


def choose(_searching: int, state: State) -> Move:
    moves = state.moves()
    return moves[moves[0].kind == "fold"]


STYLE = Style(choose)
