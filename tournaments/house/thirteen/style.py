"""Thirteen, as a search plays it out: every seat plays as `planner` would."""

from referee.game import Move, Seen, State
from referee.games.thirteen.combinations import COMBINATION, mask_of
from referee.games.thirteen.kernel import MOST_MOVES, SIZE, counts_of
from referee.games.thirteen.state import PASS, ThirteenState
from referee.integers import ints, zeros
from referee.simulation import Simulation
from tournaments.house.search import Packed, QuickWay, Style
from tournaments.house.thirteen import tactics
from tournaments.house.thirteen.inference import likely_samples, new_walk
from tournaments.house.thirteen.plans import cost, own_memo
from tournaments.house.thirteen.play_outs import play_thirteen_out

CANDIDATES = 10
_ROOM = zeros(SIZE), zeros(MOST_MOVES)


def choose(searching: int, state: State) -> Move:
    assert isinstance(state, ThirteenState)
    seat, hands, pile = state.to_move, state.hands, state.pile
    if not state.has_usual_choice():
        return state.moves()[-1] if pile else candidates(state)[0]
    sizes = [hand.bit_count() for other, hand in enumerate(hands) if hand and other != seat]
    eager = len(sizes) == 1 and seat == searching  # A pass then hands over the lead.
    terms = min(sizes), state.chops.as_number, eager, own_memo()
    mask = tactics.choose(hands[seat], pile.mask if pile else 0, *terms)
    legal = [mask_of(move.cards) for move in state.moves()]
    if not state.may_finish_on_two and tactics.would_finish_on_twos(mask, hands[seat]):
        mask = tactics.with_twos_early(mask, hands[seat], legal, len(legal))
    if mask not in legal:  # A variant forbids it.
        return candidates(state)[:2][-1] if pile else candidates(state)[0]
    return COMBINATION[mask].move if mask else PASS


def candidates(state: State) -> list[Move]:
    """Return a pass, and the moves that harm the plan least, one for each set of ranks."""
    assert isinstance(state, ThirteenState)
    hand = state.hands[state.to_move]
    distinct = {counts_of(mask_of(move.cards)): move for move in reversed(state.moves())}

    def harm(move: Move) -> int:
        if move.kind == "give":
            return cost(counts_of(hand ^ mask_of(move.cards)), own_memo())
        return tactics.harm(hand, mask_of(move.cards), own_memo()) if move.cards else -1

    weakest_first = list(distinct.values())[::-1]
    return sorted(weakest_first, key=harm)[:CANDIDATES]


def _packed(game: Simulation, seen: Seen | None, infers: bool) -> Packed | None:
    state = game.state
    if type(state) is not ThirteenState or state.is_giving:
        return None
    walk = new_walk(state, seen, infers)
    return Packed(ints(state.as_numbers()), walk, mask_of, (*_ROOM, own_memo()))


STYLE = Style(choose, candidates, likely_samples, True, quick=QuickWay(play_thirteen_out, _packed))
