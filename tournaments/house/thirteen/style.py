"""Thirteen, as a search plays it out: every seat plays as `planner` would."""

from referee.game import Move, State
from referee.games.thirteen.combinations import COMBINATION, mask_of
from referee.games.thirteen.state import PASS, ThirteenState
from tournaments.house.search import Style
from tournaments.house.thirteen import tactics
from tournaments.house.thirteen.inference import likely_samples
from tournaments.house.thirteen.plans import COST, counts_of

CANDIDATES = 10


def choose(searching: int, state: State) -> Move:
    assert isinstance(state, ThirteenState)
    seat, hands, pile = state.to_move, state.hands, state.pile
    if not state.has_usual_choice():
        return state.moves()[-1] if pile else candidates(state)[0]
    nearest, rivals = 4, -1
    for other, hand in enumerate(hands):
        if hand:
            rivals += 1
            if other != seat and (size := hand.bit_count()) < nearest:
                nearest = size
    eager = rivals == 1 and seat == searching  # A pass then hands over the lead, so seldom pays.
    mask = tactics.CHOICES[hands[seat], pile.mask if pile else 0, nearest, state.chops, eager]
    if not state.may_finish_on_two or type(state) is not ThirteenState:
        legal = [mask_of(move.cards) for move in state.moves()]
        if not state.may_finish_on_two:
            mask = tactics.with_twos_early(mask, hands[seat], legal, to_finish=False)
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
            return COST[counts_of(hand ^ mask_of(move.cards))]
        return tactics.harm(hand, mask_of(move.cards)) if move.cards else -1

    weakest_first = list(distinct.values())[::-1]
    return sorted(weakest_first, key=harm)[:CANDIDATES]


STYLE = Style(choose, candidates, likely_samples, assumes_planner=True)
