"""How much of a hand's result the cards gave: the chance part of AIVAT (Burch and others, 2018).

A seat's value is its expected share of the pots, with every hole card known and the rest of the
board still to come. Each dealing's luck is that value just after it, less the value just before,
for the same pots. A share's expectation does not change by looking, so the mean is zero whatever
the bots do. Once all are in, the terms add up to the dealt pot less the expected one.

Shares before the turn are sampled, apart from the real board, which adds noise but no bias.
Stored tournaments are verified against this, so it is all in whole numbers, and can never change.
"""

from collections.abc import Sequence
from itertools import accumulate, islice

import numpy as np
from numpy.typing import NDArray

from referee.cards import DECK, Cards, Hands
from referee.game import Chance
from referee.games.holdem.betting import Betting, Dealing
from referee.games.holdem.many_hands import CARDS, Numbers, ranks_of
from referee.games.holdem.pots import pots_of
from referee.games.holdem.stakes import Stakes

_INDEX = {card: index for index, card in enumerate(DECK)}
_WHOLE = 2520
"""Any number of seats divides it."""
_MOST_SHUFFLES = {0: 12, 3: 6}
"""Each gives over 100 boards, whose noise is a hundredth of the real board's variance."""
GROWTH = {0: 4, 3: 3, 4: 2, 5: 1}
"""How many halves of a pot later betting is taken to add, by the number of cards on the board."""


def luck_of(holes: Hands, board: Cards, betting: Betting, chance: Chance) -> list[float]:
    """Return each seat's luck in one hand.

    The values after one dealing and before the next rest on the same cards, so they are found once.
    """
    stakes, dealings = betting.stakes, betting.dealings
    after = [_prizes(dealing, stakes) for dealing in dealings]
    luck = [0] * len(holes)  # In parts of a chip.
    for seats, chips in after[0].items():  # Before the deal, all have the same chance.
        for seat in seats:
            luck[seat] -= chips * _WHOLE // len(seats)
    cards = _Cards(holes, board)
    changes, boards = [], []
    for dealing, prizes, following in zip(dealings, after, [*after[1:], {}], strict=True):
        change = {k: prizes.get(k, 0) - following.get(k, 0) for k in prizes | following}
        if change := {seats: chips for seats, chips in change.items() if chips}:
            effort = 1 + sum(map(abs, change.values())) // (12 * stakes.big_blind)
            changes.append(change)
            boards.append(cards.boards(dealing.board, effort, chance))
    if boards:
        ranks, sizes = cards.ranks(np.concatenate(boards)), list(map(len, boards))
        for seats in {seats for change in changes for seats in change}:
            for seat, shares in zip(seats, _shares(ranks.take(seats, 0), sizes), strict=True):
                for change, share, size in zip(changes, shares, sizes, strict=True):
                    luck[seat] += change.get(seats, 0) * share // size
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


class _Cards:
    """One hand's cards, as `many_hands` counts them."""

    def __init__(self, holes: Hands, board: Cards) -> None:
        self._indices = np.array([_INDEX[card] for cards in (*holes, board) for card in cards])
        self._held = 2 * len(holes)
        dealt = CARDS.take(self._indices, 0)
        self._holes = dealt[0 : self._held : 2] + dealt[1 : self._held : 2]
        self._board_so_far = dealt[self._held :].cumsum(0)

    def boards(self, out: int, shuffles: int, chance: Chance) -> Numbers:
        """Return the sums of whole boards that begin with the cards that are out.

        Each is as likely as the real one.
        """
        if not (wanted := 5 - out):
            return self._board_so_far[4:]
        is_left = np.ones(len(DECK), bool)
        is_left[self._indices[: self._held + out]] = False
        to_come = left = CARDS.compress(is_left, 0)
        if wanted > 1:
            lots = islice(chance.lots(str(wanted), len(left)), min(shuffles, _MOST_SHUFFLES[out]))
            orders = np.frombuffer(b"".join(lots), ">u8").reshape(-1, len(left)).argsort()
            picks = orders[:, : len(left) // wanted * wanted].reshape(-1, wanted)
            to_come = left.take(picks.T, 0).sum(0)
        return to_come + self._board_so_far[out - 1] if out else to_come

    def ranks(self, boards: Numbers) -> NDArray[np.int32]:
        """Return a row for each seat, with the rank of its hand on each of these boards."""
        hands = self._holes[:, None] + boards
        return ranks_of(hands.reshape(-1, 2)).reshape(len(self._holes), -1)


def _shares(ranks: NDArray[np.int32], sizes: Sequence[int]) -> list[list[int]]:
    """Return each row's parts of a pot, added up over runs of boards that have these sizes."""
    wins = ranks == ranks.min(0)
    parts = wins * (_WHOLE // wins.sum(0))
    shares: list[list[int]] = np.add.reduceat(parts, [0, *accumulate(sizes[:-1])], 1).tolist()
    return shares
