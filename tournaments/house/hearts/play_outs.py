"""Samples Hearts and plays it out in one kernel, with every seat playing as `planner` would."""

from referee.games.hearts.kernel import (
    BEST,
    COUNTS_JACK,
    GONE,
    HANDS,
    SIZE,
    TO_MOVE,
    TRICK,
    legal_cards,
    play,
    worth,
)
from referee.integers import Ints, add_result, any_card, copy, roll
from tournaments.house.hearts.tactics import to_play

_EXCHANGES = 24


def _exchange(game: Ints, possible: Ints, dice: Ints) -> None:
    """Try to pass a card each round two or three rivals, who can hold only the `possible` ones."""
    seat, step = game[TO_MOVE], 1 + roll(dice, 3)
    one, other = seat + step & 3, seat + 1 + (step + roll(dice, 2)) % 3 & 3
    third = 6 - seat - one - other if roll(dice, 4) == 0 else other
    first, second = any_card(game[HANDS + one], dice), any_card(game[HANDS + other], dice)
    last = second if third == other else any_card(game[HANDS + third], dice)
    if first & possible[other] and last & possible[one] and second & possible[third]:
        game[HANDS + one] ^= first ^ last
        game[HANDS + other] ^= first ^ second
        game[HANDS + third] ^= second ^ last


def play_hearts_out(
    start: Ints,
    possible: Ints,
    moves: Ints,
    count: int,
    samples: int,
    at_random: int,
    totals: Ints,
    dice: Ints,
    game: Ints,
) -> int:
    """Play each of so many moves out in each sample. The last array is room to work in."""
    searching, first = start[TO_MOVE], 0
    for _ in range(samples):
        for _ in range(_EXCHANGES if possible[0] | possible[1] else 0):
            _exchange(start, possible, dice)
        for index in range(count):
            copy(start, 0, game, 0, SIZE)
            play(game, moves[index])
            while game[TO_MOVE] >= 0:
                card, hand = legal_cards(game), game[HANDS + game[TO_MOVE]]
                if at_random:
                    card = any_card(card, dice)
                elif card & card - 1:
                    card = to_play(
                        card, hand, game[TRICK], game[BEST], game[GONE], game[COUNTS_JACK]
                    )
                play(game, card)
            first = first if index else worth(game, searching)
            add_result(totals, index, worth(game, searching), first)
    return 0
