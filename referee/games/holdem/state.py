"""One hand of hold'em: its betting, and the cards that are dealt and shown as that goes on."""

from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from typing import Self

from referee.cards import Cards, Hands
from referee.game import NOBODY, Chance, Counter, Event, Move, Pile, Played, State, View
from referee.games.holdem.betting import BOARD, Betting, after_blinds
from referee.games.holdem.pots import winnings
from referee.games.holdem.stakes import Stakes
from referee.games.holdem.strength import rank_of, total_of

_FACE_DOWN = [Pile("hand", seat, 2) for seat in range(9)]
_STOCKS = [Pile("stock", NOBODY, size) for size in range(53)]
_NO_BOARD = Pile("pile", NOBODY, 0)
_new_counter = partial(tuple.__new__, Counter)  # It is twice as quick as the usual constructor.


class HoldemState(State):
    def __init__(self, hands: Hands, stakes: Stakes, number: int) -> None:
        """`number` counts the match's hands from 1."""
        self.holes, self.board, self.number = hands[:-1], hands[-1], number
        self.betting = betting = after_blinds(stakes, (number - 1) % len(self.holes))
        self.to_move = betting.to_move
        self.won: dict[int, int] = {}
        self._blinds = betting.events + self._cards()

    @cached_property
    def opening(self) -> Sequence[Event]:  # type: ignore[override]
        deals = [Event("deal", seat, hole, seen_by=(seat,)) for seat, hole in enumerate(self.holes)]
        return deals + self._blinds

    def clone(self) -> Self:
        return self.copy_with()

    def moves(self) -> Sequence[Move]:
        return [*self.betting.moves]

    def play(self, move: Move) -> Sequence[Event]:
        self.betting = betting = self.betting.after(move)
        self.to_move = betting.to_move
        if betting.turned_up or betting.to_move == NOBODY:
            return betting.events + self._cards()
        return [*betting.events]

    def _cards(self) -> list[Event]:
        """Turn up the cards that the betting has come to, and settle a hand that is over."""
        betting, events = self.betting, []
        for part in betting.turned_up:
            if part:
                events.append(Event("board", NOBODY, self.board[part], public=True))
            else:
                events += [Event("show", s, self.holes[s], public=True) for s in betting.live]
        if betting.to_move == NOBODY:
            self.won, wins = _settled(betting, self._showdown() if betting.shown else (0,))
            events += wins
        return events

    def _showdown(self) -> tuple[int, ...]:
        """Return, for each seat that is still in, how many hands beat it."""
        board = total_of(self.board)
        ranks = [rank_of(board + total_of(self.holes[seat])) for seat in self.betting.live]
        return tuple(map(sorted(ranks).index, ranks))

    def view(self, seat: int) -> View:
        betting, seats = self.betting, len(self.holes)
        piles = _FACE_DOWN[:seats]
        for shown in betting.live if betting.shown else ():
            piles[shown] = Pile("hand", shown, 2, self.holes[shown])
        if seat != NOBODY:
            piles[seat] = Pile("hand", seat, 2, self.holes[seat])
        piles += _board(self.board[: BOARD[betting.street]], seats)
        counters = [("button", betting.order[-1], 1)]
        if self.to_move != NOBODY:
            counters.append(("pot", NOBODY, sum(betting.stakes.stacks) - sum(betting.stacks)))
        for each, stack in enumerate(betting.stacks):
            counters.append(("stack", each, stack + self.won.get(each, 0)))
            if betting.bets[each]:
                counters.append(("bet", each, betting.bets[each]))
            if each not in betting.live:
                counters.append(("folded", each, 1))
        return View(piles, list(map(_new_counter, counters)))

    def scores(self) -> Sequence[int]:
        return [self.won.get(seat, 0) - chips for seat, chips in enumerate(self.betting.spent())]

    def luck(self, chance: Chance) -> Sequence[float]:
        return HoldemState.luck_of_many([(self, chance)])[0]

    @classmethod
    def luck_of_many(cls, games: Sequence[tuple[Self, Chance]]) -> Sequence[Sequence[float]]:
        from referee.games.holdem import luck  # It loads NumPy, which no bot should pay for.

        hands = [luck.Hand(each.holes, each.board, each.betting, chance) for each, chance in games]
        return luck.luck_of(hands)

    @classmethod
    def luck_with_draws(cls, games: Sequence[Played[Self]]) -> Sequence[Sequence[float]]:
        from referee.games.holdem.drawn_luck import luck_of_draws
        from referee.games.holdem.luck import Hand

        of_cards = cls.luck_of_many([game[:2] for game in games])
        hands = [(Hand(s.holes, s.board, s.betting, c), moves, mix) for s, c, moves, mix in games]
        return [
            [round(one + other, 3) + 0.0 for one, other in zip(cards, draws, strict=True)]
            for cards, draws in zip(of_cards, luck_of_draws(hands), strict=True)
        ]


@lru_cache(maxsize=4096)
def _settled(betting: Betting, ranks: tuple[int, ...]) -> tuple[dict[int, int], list[Event]]:
    """Return what each winner gets from the pots, and the events that tell of it."""
    spent = betting.spent()
    won = winnings(spent, dict(zip(betting.live, ranks, strict=True)))
    second, most = sorted(spent)[-2:]
    taken = dict(won)
    if most > second:
        taken[spent.index(most)] -= most - second  # Nobody called it.
    return won, [Event("win", seat, value=chips) for seat, chips in taken.items() if chips]


def _board(cards: Cards, seats: int) -> tuple[Pile, Pile]:
    shown = Pile("pile", NOBODY, len(cards), cards) if cards else _NO_BOARD
    return shown, _STOCKS[52 - 2 * seats - len(cards)]
