"""How much of a hand's result the cards gave: the chance part of AIVAT (Burch and others, 2018).

A seat's value is its expected share of the pots, with every hole card known and the rest of the
board still to come. Each dealing's luck is that value just after it, less the value just before,
for the same pots. A share's expectation does not change by looking, so the mean is zero whatever
the bots do. Once all are in, the terms add up to the dealt pot less the expected one.

Shares before the turn are sampled, apart from the real board, which adds noise but no bias.
Stored tournaments are verified against this, so it is all in whole numbers, and can never change.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeAlias

from referee.cards import DECK, Cards, Hands
from referee.game import Chance
from referee.games.holdem.betting import Betting, Dealing
from referee.games.holdem.pots import pots_of
from referee.games.holdem.shares import WHOLE, Question, shares_of
from referee.games.holdem.stakes import Stakes

Prizes: TypeAlias = dict[tuple[int, ...], int]
"""The chips that each set of seats is playing for."""

PLACE_IN_DECK = {card: place for place, card in enumerate(DECK)}
MOST_SHUFFLES = {0: 12, 3: 6}
"""Each gives over 100 boards, whose noise is a hundredth of the real board's variance."""
GROWTH = {0: 4, 3: 3, 4: 2, 5: 1}
"""How many halves of a pot later betting is taken to add, by the number of cards on the board."""


class Hand(NamedTuple):
    """A hand that is over."""

    holes: Hands
    board: Cards
    betting: Betting
    chance: Chance


def luck_of(hands: Sequence[Hand]) -> list[list[float]]:
    """Return each seat's luck in each of these hands, which all have the same number of seats.

    The values after one dealing and before the next rest on the same cards, so they are found once.
    """
    seats = len(hands[0].holes)
    lucks = [[0] * seats for _ in hands]  # In parts of a chip.
    by_board: dict[int, list[tuple[Question, Prizes, list[int]]]] = defaultdict(list)
    for hand, luck in zip(hands, lucks, strict=True):
        after = [_prizes(dealing, hand.betting.stakes) for dealing in hand.betting.dealings]
        for rivals, chips in after[0].items():  # Before the deal, all have the same chance.
            for seat in rivals:
                luck[seat] -= chips * WHOLE // len(rivals)
        for out, question, change in _questions(hand, after):
            by_board[out].append((question, change, luck))
    for asked in by_board.values():
        all_shares, boards_in_a_shuffle = shares_of([each[0] for each in asked], seats)
        next_shares = iter(all_shares).__next__
        for question, change, luck in asked:
            boards = boards_in_a_shuffle * (len(question.lots) or 1)
            for chips in change.values():
                for seat, share in enumerate(next_shares()):
                    luck[seat] += chips * share // boards
    return [[(1000 * parts + WHOLE // 2) // WHOLE / 1000 for parts in luck] for luck in lucks]


def _questions(hand: Hand, after: Sequence[Prizes]) -> Iterator[tuple[int, Question, Prizes]]:
    """Yield each dealing whose prizes differ from the next one's: the cards on its board, what must
    be known of it, and that difference.
    """
    cards = [PLACE_IN_DECK[card] for some in (*hand.holes, hand.board) for card in some]
    held, big_blind = 2 * len(hand.holes), hand.betting.stakes.big_blind
    for (out, _, _), prizes, following in zip(
        hand.betting.dealings, after, [*after[1:], {}], strict=True
    ):
        if prizes == following:
            continue
        change = {k: prizes.get(k, 0) - following.get(k, 0) for k in prizes | following}
        lots: list[bytes] = []
        if out in MOST_SHUFFLES:
            effort = 1 + sum(map(abs, change.values())) // (12 * big_blind)
            endless = hand.chance.lots(str(5 - out), len(DECK) - held - out)
            lots += islice(endless, min(effort, MOST_SHUFFLES[out]))
        yield out, Question(cards[: held + out], lots, list(change)), change


def _prizes(dealing: Dealing, stakes: Stakes) -> Prizes:
    """Return the pots, with what the seats can be expected to add."""
    out, live, spent = dealing
    prizes = {seats: chips for chips, seats in pots_of(spent, live) if len(seats) > 1}
    behind = {seat: left for seat in live if (left := stakes.at_risk(seat) - spent[seat])}
    if len(behind) > 1:
        pot = sum(spent) if not stakes.limit else 4 * stakes.big_blind
        more = min(pot * GROWTH[out] // 2, 2 * sorted(behind.values())[-2])
        prizes[tuple(behind)] = prizes.get(tuple(behind), 0) + more
    return prizes
