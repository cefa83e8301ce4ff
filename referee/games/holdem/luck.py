"""How much of a hand's result the cards gave: the chance part of AIVAT (Burch and others, 2018).

A seat's value is its expected share of the pots, with every hole card known and the rest of the
board still to come. Each dealing's luck is that value just after it, less the value just before,
for the same pots. A share's expectation does not change by looking, so the mean is zero whatever
the bots do. Once all are in, the terms add up to the dealt pot less the expected one.

Shares before the turn are sampled, apart from the real board, which adds noise but no bias.
Stored tournaments are verified against this, so it is all in whole numbers, and can never change.
"""

from collections.abc import Collection, Sequence
from itertools import islice
from typing import NamedTuple

from referee.cards import Cards, Hands
from referee.game import Chance
from referee.games.holdem.pots import pots_of
from referee.games.holdem.stakes import Stakes
from referee.games.holdem.strength import NUMBERS, numbers, rank_of

_WHOLE = 2520
"""Any number of seats divides it."""
_MOST_SHUFFLES = {0: 12, 3: 6}
"""Each gives over 100 boards, whose noise is a hundredth of the real board's variance."""
GROWTH = {0: 4, 3: 3, 4: 2, 5: 1}
"""How many halves of a pot later betting is taken to add, by the number of cards on the board."""


class Dealing(NamedTuple):
    """The table when some cards were dealt."""

    board: int
    """How many of its cards were then out."""
    live: Sequence[int]
    spent: Sequence[int]


def luck_of(
    holes: Hands, board: Cards, stakes: Stakes, dealings: Sequence[Dealing], chance: Chance
) -> list[float]:
    """Return each seat's luck in one hand.

    The values after one dealing and before the next rest on the same cards, so they are found once.
    """
    held, dealt = [numbers(hole) for hole in holes], numbers(board)
    after = [_prizes(dealing, stakes) for dealing in dealings]
    luck = [0] * len(holes)  # In parts of a chip.
    for seats, chips in after[0].items():  # Before the deal, all have the same chance.
        for seat in seats:
            luck[seat] -= chips * _WHOLE // len(seats)
    for dealing, prizes, following in zip(dealings, after, [*after[1:], {}], strict=True):
        change = {k: prizes.get(k, 0) - following.get(k, 0) for k in prizes | following}
        if change := {seats: chips for seats, chips in change.items() if chips}:
            effort = 1 + sum(map(abs, change.values())) // (12 * stakes.big_blind)
            boards = _boards(held, dealt[: dealing.board], effort, chance)
            sums = {seat: sum(held[seat]) for seat in dealing.live}
            ranks = {seat: [rank_of(own + each) for each in boards] for seat, own in sums.items()}
            for seats, chips in change.items():
                for seat, share in zip(seats, _shares([ranks[s] for s in seats]), strict=True):
                    luck[seat] += chips * share // len(boards)
    return [(1000 * parts + _WHOLE // 2) // _WHOLE / 1000 for parts in luck]


def _prizes(dealing: Dealing, stakes: Stakes) -> dict[tuple[int, ...], int]:
    """Return the chips that each set of seats is playing for, with what they can be expected to
    add.
    """
    prizes = {p.seats: p.chips for p in pots_of(dealing.spent, dealing.live) if len(p.seats) > 1}
    behind = {s: left for s in dealing.live if (left := stakes.at_risk(s) - dealing.spent[s])}
    if len(behind) > 1:
        pot = sum(dealing.spent) if not stakes.limit else 4 * stakes.big_blind
        more = min(pot * GROWTH[dealing.board] // 2, 2 * sorted(behind.values())[-2])
        prizes[tuple(behind)] = prizes.get(tuple(behind), 0) + more
    return prizes


def _boards(
    held: Collection[list[int]], out: list[int], shuffles: int, chance: Chance
) -> list[int]:
    """Return the sums of whole boards that begin with the cards that are out.

    Each is as likely as the real one.
    """
    known = sum(out)
    if not (wanted := 5 - len(out)):
        return [known]
    left = sorted(set(NUMBERS).difference(out, *held))
    if wanted == 1:
        return [known + card for card in left]
    orders = islice(chance.samples(str(wanted), left), min(shuffles, _MOST_SHUFFLES[len(out)]))
    starts = range(0, len(left) - wanted + 1, wanted)
    return [sum(order[start : start + wanted], known) for order in orders for start in starts]


def _shares(ranks: Sequence[Sequence[int]]) -> list[int]:
    """Return each seat's parts of a pot, added up over the boards."""
    shares = [0] * len(ranks)
    for board in zip(*ranks, strict=True):
        best = min(board)
        if (tied := board.count(best)) == 1:
            shares[board.index(best)] += _WHOLE
        else:
            for index, rank in enumerate(board):
                shares[index] += _WHOLE // tied * (rank == best)
    return shares
