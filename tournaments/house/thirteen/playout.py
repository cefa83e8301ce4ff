"""Plays a guessed position of Thirteen to its end, with every seat playing as `planner` would."""

from collections.abc import Sequence
from dataclasses import dataclass

from referee.memo import Memo
from tournaments.house.thirteen import tactics

CHOICES = Memo[tuple[int, int, int, bool, bool], int](lambda key: tactics.choose(*key), 50_000)
"""The play-outs of one guess keep meeting the same choices."""


@dataclass(frozen=True)
class Position:
    """What everyone can see, when `seat` is to move."""

    seat: int
    pile: int
    last: int
    passed: int
    """One bit for each seat."""
    lockout: bool
    twos_only: bool


def score(position: Position, dealt: Sequence[int], move: int) -> float:
    """The share of its remaining rivals that the seat beats, if it plays `move` (0 passes)."""
    hands, twos_only = list(dealt), position.twos_only
    me = seat = position.seat
    pile, last, passed = position.pile, position.last, position.passed
    order = [other for other, hand in enumerate(hands) if hand]
    rivals = len(order) - 1
    while True:
        after = order.index(seat) + 1
        following = order[after:] + order[: after - 1]
        if move:
            hands[seat] ^= move
            pile, last, passed = move, seat, passed if position.lockout else 0
            if not hands[seat]:
                order.remove(seat)
                if seat == me or len(order) == 1:
                    return len(order) / rivals if seat == me else 0.0
        else:
            passed |= 1 << seat
        for seat in following:
            if seat != last and not passed >> seat & 1:
                break
        else:
            seat = next((other for other in order if other >= last), order[0])
            pile = passed = 0
        if len(order) == 2:
            theirs = order[0] + order[1] - seat
            mine, rival = hands[seat], hands[theirs]
            if seat == me:
                return _duel(mine, rival, pile, twos_only, True) / rivals
            return _duel(rival, mine, pile, twos_only, False) / rivals
        nearest = min([hands[other].bit_count() for other in order if other != seat])
        move = CHOICES[hands[seat], pile, min(nearest, 4), twos_only, False]


def _duel(mine: int, theirs: int, pile: int, twos_only: bool, my_turn: bool) -> bool:
    """With two players left, a pass hands over the lead, so it seldom pays."""
    if my_turn:
        pile = CHOICES[mine, pile, min(theirs.bit_count(), 4), twos_only, True]
        mine ^= pile
    while mine:
        pile = CHOICES[theirs, pile, min(mine.bit_count(), 4), twos_only, False]
        theirs ^= pile
        if not theirs:
            return False
        pile = CHOICES[mine, pile, min(theirs.bit_count(), 4), twos_only, True]
        mine ^= pile
    return True
