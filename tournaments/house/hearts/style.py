"""Hearts, as a search plays it out: every seat plays as `planner` would."""

from referee.game import Move, State
from referee.games.hearts import HeartsState
from tournaments.house.hearts.planner import to_pass, to_play
from tournaments.house.search import Style


def choose(_searching: int, state: State) -> Move:
    assert isinstance(state, HeartsState)
    if len(moves := state.moves()) == 1:
        return moves[0]
    legal, hand = [move.cards[0] for move in moves], state.hands[state.to_move]
    if state.direction:
        return moves[legal.index(to_pass(legal))]
    return moves[legal.index(to_play(legal, hand, state.trick, state.gone, state.counts_jack))]


STYLE = Style(choose)
