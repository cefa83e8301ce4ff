"""Samples Thirteen and plays it out in one kernel, with every seat playing as `planner` would."""

from referee.games.thirteen.kernel import (
    CHOPS,
    FINISH_ON_TWO,
    HANDS,
    PASSED,
    PILE,
    SEATS,
    SIZE,
    TO_MOVE,
    legal_moves,
    play,
    worth,
)
from referee.integers import Ints, add_result, copy, roll
from tournaments.house.thirteen.inference import next_sample
from tournaments.house.thirteen.tactics import choose, with_twos_early, would_finish_on_twos


def _planned_move(game: Ints, searching: int, legal: Ints, memo: Ints) -> int:
    seat, nearest, rivals = game[TO_MOVE], 13, 0
    if game[PASSED] >> seat & 1:  # It chops if it can.
        return legal[legal_moves(game, legal, memo) - 1]
    for other in range(game[SEATS]):
        if game[HANDS + other] and other != seat:
            nearest, rivals = min(nearest, game[HANDS + other].bit_count()), rivals + 1
    eager = 1 if rivals == 1 and seat == searching else 0  # A pass then hands over the lead.
    hand = game[HANDS + seat]
    move = choose(hand, game[PILE], nearest, game[CHOPS], eager, memo)
    if not game[FINISH_ON_TWO] and would_finish_on_twos(move, hand):
        return with_twos_early(move, hand, legal, legal_moves(game, legal, memo))
    return move


def play_thirteen_out(
    start: Ints,
    walk: Ints,
    moves: Ints,
    count: int,
    samples: int,
    at_random: int,
    totals: Ints,
    dice: Ints,
    game: Ints,
    legal: Ints,
    memo: Ints,
) -> int:
    """Play each of so many moves out in each sample. The last three arrays are room to work in."""
    searching, first = start[TO_MOVE], 0
    for _ in range(samples):
        next_sample(walk, dice, memo)
        copy(walk, 0, start, HANDS, start[SEATS])
        for index in range(count):
            copy(start, 0, game, 0, SIZE)
            play(game, moves[index])
            while game[TO_MOVE] >= 0:
                if at_random:
                    play(game, legal[roll(dice, legal_moves(game, legal, memo))])
                else:
                    play(game, _planned_move(game, searching, legal, memo))
            first = first if index else worth(game, searching)
            add_result(totals, index, worth(game, searching), first)
    return 0
