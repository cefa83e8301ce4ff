"""Hearts, as a search plays it out: every seat plays as `planner` would."""

from referee.game import Move, Seen, State
from referee.games.hearts import HeartsState, possible_holders
from referee.games.hearts.kernel import SIZE, mask_of
from referee.games.tricks import SEATS
from referee.integers import ints, zeros
from referee.simulation import Simulation
from tournaments.house.hearts.planner import card_to_play, to_pass
from tournaments.house.hearts.play_outs import play_hearts_out
from tournaments.house.search import Packed, QuickWay, Style


def choose(_searching: int, state: State) -> Move:
    assert isinstance(state, HeartsState)
    if len(moves := state.moves()) == 1:
        return moves[0]
    legal, hand = [move.cards[0] for move in moves], state.hands[state.to_move]
    if state.direction:
        return moves[legal.index(to_pass(legal))]
    return moves[legal.index(card_to_play(legal, hand, state.trick, state.gone, state.counts_jack))]


def _packed(game: Simulation, seen: Seen | None, _infers: bool) -> Packed | None:
    state = game.state
    if type(state) is not HeartsState or state.direction:
        return None
    holders = possible_holders(game.ruleset.rules, seen) if seen else {}
    possible = [mask_of(card for card in holders if holders[card] >> seat & 1) for seat in SEATS]
    return Packed(ints(state.as_numbers()), ints(possible), mask_of, [zeros(SIZE)])


STYLE = Style(choose, quick=QuickWay(play_hearts_out, _packed))
