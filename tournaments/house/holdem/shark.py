"""`shark`: plays each hand by where it stands in the range that the pot's size implies.

It calls about as often as stops a bluff from paying, bluffs with its worst hands, and sometimes
checks its best, so that no move gives its hand away.
"""

from bisect import bisect
from typing import NamedTuple

from croupier_bot import Choice, Turn
from tournaments.house.holdem.planner import steady_equity

_BETTER = (1, 0.9, 0.7, 0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0)
_EQUITIES = {
    0: (0.28, 0.37, 0.43, 0.49, 0.56, 0.59, 0.62, 0.67, 0.75, 0.87),
    3: (0.12, 0.24, 0.37, 0.48, 0.61, 0.69, 0.8, 0.86, 0.92, 1),
    4: (0.05, 0.18, 0.33, 0.46, 0.64, 0.75, 0.85, 0.91, 0.95, 1),
    5: (0, 0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 1),
}
"""By the size of the board, the equity above which each share in `_BETTER` of all hands lies."""


class Habits(NamedTuple):
    narrowing: float
    """How fast a range narrows as the pot grows."""
    defence: float
    """How much it calls, where 1 is just enough that a bluff with any cards gains nothing."""
    value: float
    """The share of its range that it bets for value."""
    bluffing: float
    """How often it bets the worst third of its range."""
    reraising: float
    """The share of what it would call with that it raises."""
    opening: float
    """The share of hands that it raises when nobody has."""
    size: float = 0.75
    """A bet's share of the pot."""


NO_LIMIT = Habits(0.3, 1, 0.25, 0.4, 0.2, 0.7)
LIMIT = Habits(0.17, 0.9, 0.5, 0.2, 0.2, 0.7)
_TRAPPING = 0.15


def share_of_better_hands(equity: float, board: int) -> float:
    marks = _EQUITIES[board]
    above = min(max(bisect(marks, equity), 1), len(marks) - 1)
    along = (equity - marks[above - 1]) / (marks[above] - marks[above - 1])
    return min(max(_BETTER[above - 1] + along * (_BETTER[above] - _BETTER[above - 1]), 0), 1)


def _within(place: float, edge: float) -> float:
    """Return 1 well inside an edge and 0 well outside, with a slope between."""
    return min(max(0.5 + 2.5 * (1 - place / edge), 0), 1)


def chances(
    better: float, pot: float, owed: float, board: int, habits: Habits
) -> tuple[float, float]:
    """Return how likely it is to go on at all, and to raise. The chips are in big blinds."""
    if not board and pot - owed <= 1 + (not owed):  # Only the blinds are in.
        raising = _within(better, habits.opening / (1 if owed else 2))
        return _within(better, 1.05) if owed else 1, raising * (1 - _TRAPPING)
    before = max(pot - owed, 2)
    place = (
        better * (before / 2) ** habits.narrowing
    )  # 0 is the best of its range, and 1 the worst.
    if not owed:
        bluff = habits.bluffing * (1 - _within(place, 0.67)) / max(place, 1) * bool(board)
        return 1, max(_within(place, habits.value) * (1 - _TRAPPING), bluff)
    edge = habits.defence * before / pot * (1.3 if not board else 1)
    going_on, raising = _within(place, edge), _within(place, habits.reraising * edge)
    bluff = 0.12 * (1 - going_on) * _within(place, 1.5 * edge)
    return going_on + bluff, raising * (1 - _TRAPPING) + bluff


def shark(turn: Turn) -> Choice:
    seats, last, blind = range(turn.seats), turn.moves[-1], int(turn.welcome.rules["big_blind"])
    rivals = sum(not turn.counter("folded", seat) for seat in seats) - 1
    pot, top = turn.counter("pot"), max(turn.counter("bet", seat) for seat in seats)
    uncalled = max(top - turn.counter("bet", turn.seat) - turn.counter("stack", turn.seat), 0)
    pot, owed = pot - uncalled, top - turn.counter("bet", turn.seat) - uncalled
    hole, board = tuple(turn.hand), tuple(turn.pile)
    equity = steady_equity(hole, board, 1) if board else steady_equity(hole, board, 1, 2_000)
    if board and equity > 0.8 and pot > 12 * blind:  # A small error could now cost much.
        equity = steady_equity(hole, board, 1, 900)
    habits = LIMIT if turn.welcome.rules["betting"] == "limit" else NO_LIMIT
    better = min(share_of_better_hands(equity, len(board)) * rivals**0.7, 1.5)
    going_on, raising = chances(better, pot / blind, owed / blind, len(board), habits)
    mix = {"call" if owed else "check": going_on, "fold": 1 - going_on}
    if last.HasField("range"):
        wanted = top + round((pot + owed) * habits.size)
        mix[f"raise {min(max(wanted, last.range.least), last.range.most)}"] = raising
        mix["call" if owed else "check"] -= raising
    return {text: chance for text, chance in mix.items() if chance > 1e-9}
