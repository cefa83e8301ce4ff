"""Spades, as a search plays it out: every seat plays as `planner` would."""

from collections.abc import Sequence

from referee.game import Move, State
from referee.games.spades import BIDS, NIL, SpadesState
from referee.games.tricks import SEATS
from tournaments.house.search import Style
from tournaments.house.spades.planner import to_bid, to_play


def choose(_searching: int, state: State) -> Move:
    assert isinstance(state, SpadesState)
    seat, hand = state.to_move, state.hands[state.to_move]
    if len(state.bids) < 4:
        return [NIL, *BIDS][to_bid(hand, state.bids.get((seat + 2) % 4))]
    if len(moves := state.moves()) == 1:
        return moves[0]
    legal, bids = [move.text for move in moves], [state.bids[each] for each in SEATS]
    won = [len(cards) // 4 for cards in state.taken]
    return moves[legal.index(to_play(legal, seat, state.trick, state.gone.union(hand), bids, won))]


def candidates(state: State) -> Sequence[Move]:
    """Return the moves to try. The only bids are nil and those near `planner`'s."""
    moves = state.moves()
    if moves[0].cards:
        return moves
    usual = moves.index(choose(state.to_move, state)) % len(moves[:-1] or moves)
    return [*moves[max(usual - 1, 0) : usual + 2], NIL]


STYLE = Style(choose, candidates)
