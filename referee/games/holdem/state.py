"""One hand of hold'em. Every corner of the betting is settled as PokerKit settles it."""

from collections.abc import Sequence
from typing import Self

from referee.cards import Cards, Hands
from referee.game import NOBODY, Chance, Counter, Event, Move, Pile, RangedMove, State, View
from referee.games.holdem.luck import Dealing, luck_of
from referee.games.holdem.pots import winnings
from referee.games.holdem.stakes import Stakes
from referee.games.holdem.strength import numbers, rank_of

FOLD, CHECK, CALL = (Move(text, (), text) for text in ("fold", "check", "call"))
BOARD = (0, 3, 4, 5)
"""How many of its cards are out on each street."""
RIVER = 3

_FACE_DOWN = [Pile("hand", seat, 2) for seat in range(9)]


def move_of(kind: str, amount: int) -> Move:
    return RangedMove(kind, 0, 0, (), kind).at(amount) if kind == "raise" else Move(kind, (), kind)


class HoldemState(State):
    def __init__(self, hands: Hands, stakes: Stakes, number: int) -> None:
        """`number` counts the match's hands from 1."""
        self.holes, self.board, self.stakes, self.number = hands[:-1], hands[-1], stakes, number
        seats = len(self.holes)
        self.order = tuple((number - 1 + step) % seats for step in range(seats))
        """The seats in order, from the button's left round to the button."""
        self.live = self.order
        self.stacks = list(stakes.stacks)
        self.bets = [0] * seats
        """What each seat has bet in this round."""
        self.street = 0
        self.shown = False
        self.won: dict[int, int] = {}

        events = [Event("deal", s, self.holes[s], seen_by=(s,)) for s in range(seats)]
        if stakes.ante:
            self.stacks = [stack - stakes.ante for stack in self.stacks]
            events += [Event("ante", seat, value=stakes.ante) for seat in self.order]
        small, big = self.order[::-1] if seats == 2 else self.order[:2]
        for seat, blind in ((small, stakes.small_blind), (big, stakes.big_blind)):
            events.append(Event("blind", seat, value=self._put_in(seat, blind)))
        self.dealings: tuple[Dealing, ...] = (self._dealing(),)
        self._begin_round()
        self.opening = self._move_on(events)

    def clone(self) -> Self:
        return self.copy_with("stacks", "bets")

    def spent(self) -> list[int]:
        return [was - left for was, left in zip(self.stakes.stacks, self.stacks, strict=True)]

    def _dealing(self) -> Dealing:
        return Dealing(BOARD[self.street], self.live, self.spent())

    def _put_in(self, seat: int, total: int) -> int:
        """Raise the seat's bet towards `total`, as far as its stack goes, and return the chips
        added.
        """
        added = min(total - self.bets[seat], self.stacks[seat])
        self.bets[seat] += added
        self.stacks[seat] -= added
        return added

    def _after(self, seat: int) -> list[int]:
        """Return the seats that can still bet, from this one's left round to itself."""
        place = self.order.index(seat) + 1
        circle = self.order[place:] + self.order[:place]
        return [each for each in circle if self.stacks[each] and each in self.live]

    def _begin_round(self) -> None:
        bets = self.bets
        self._raises = self._full_raise = self._short_raises = 0
        self._acted: tuple[int, ...] = ()  # Since the last full raise.
        at_stake = sorted([bets[seat] + self.stacks[seat] for seat in self.live])[-2]
        last = max(reversed(self.order), key=bets.__getitem__)
        self._waiting = [seat for seat in self._after(last) if bets[seat] < at_stake]
        if len(self._waiting) == 1 and bets[self._waiting[0]] == max(bets):
            self._waiting = []

    def moves(self) -> Sequence[Move]:
        seat, top, stakes = self.to_move, max(self.bets), self.stakes
        owed, all_in = top - self.bets[seat], self.bets[seat] + self.stacks[seat]
        moves = [FOLD, CALL] if owed else [CHECK]
        reopened = owed >= self._full_raise and not (self._short_raises and seat in self._acted)
        if all_in > top and reopened and self._raises != stakes.most_raises(self.street):
            for rival in self.live:
                if rival != seat and self.bets[rival] + self.stacks[rival] > top:
                    least = min(top + max(self._full_raise, stakes.bet(self.street)), all_in)
                    most = least if stakes.limit else all_in
                    return [*moves, RangedMove("raise", least, most, (), "raise")]
        return moves

    def play(self, move: Move) -> Sequence[Event]:
        seat, top = self.to_move, max(self.bets)
        self._waiting = self._waiting[1:]
        self._acted += (seat,)
        if move.kind == "raise":
            self._raise(seat, move.amount - top)
            event = Event("raise", seat, value=move.amount)
        elif move.kind == "call":
            event = Event("call", seat, value=self._put_in(seat, top))
        else:
            event = Event(move.kind, seat)
            if move.kind == "fold":
                self.live = tuple([each for each in self.live if each != seat])
        return self._move_on([event])

    def _raise(self, seat: int, by: int) -> None:
        """Raise the bet.

        An all-in for less than a full raise reopens nothing, until several add up to one.
        """
        self._put_in(seat, max(self.bets) + by)
        self._waiting = [each for each in self._after(seat) if each != seat]
        self._raises += 1
        if by >= self._full_raise:
            self._full_raise, self._acted = by, (seat,)
        self._short_raises = 0 if self.stacks[seat] else self._short_raises + by
        if self._short_raises >= self._full_raise:
            self._short_raises = 0

    def _move_on(self, events: list[Event]) -> list[Event]:
        while len(self.live) > 1:
            if self._waiting:
                self.to_move = self._waiting[0]
                return events
            self.bets = [0] * len(self.bets)
            if not self.shown and (self.street == RIVER or len(self._after(self.live[0])) < 2):
                self.shown = True
                events += [Event("show", seat, self.holes[seat], public=True) for seat in self.live]
            if self.street == RIVER:
                break
            self.street += 1
            cards = self.board[BOARD[self.street - 1] : BOARD[self.street]]
            events.append(Event("board", cards=cards, public=True))
            self.dealings += (self._dealing(),)
            self._begin_round()
        return events + self._settle()

    def _settle(self) -> list[Event]:
        self.to_move, spent, self.bets = NOBODY, self.spent(), [0] * len(self.bets)
        if len(self.live) == 1:
            self.won = {self.live[0]: sum(spent)}
        else:
            board = numbers(self.board)
            ranks = {seat: rank_of(sum(numbers(self.holes[seat]) + board)) for seat in self.live}
            self.won = winnings(spent, ranks)
        second, most = sorted(spent)[-2:]
        taken = dict(self.won)
        if most > second:
            taken[spent.index(most)] -= most - second  # Nobody called it.
        return [Event("win", seat, value=chips) for seat, chips in taken.items() if chips]

    def view(self, seat: int) -> View:
        seats, out = len(self.holes), BOARD[self.street]
        piles = _FACE_DOWN[:seats]
        for each in (*(self.live if self.shown else ()), *([seat] if seat != NOBODY else ())):
            piles[each] = Pile("hand", each, 2, self.holes[each])
        piles += _board(self.board[:out], seats)
        counters = [Counter("button", self.order[-1], 1)]
        if self.to_move != NOBODY:
            counters.append(Counter("pot", NOBODY, sum(self.stakes.stacks) - sum(self.stacks)))
        for each, stack in enumerate(self.stacks):
            counters.append(Counter("stack", each, stack + self.won.get(each, 0)))
            if self.bets[each]:
                counters.append(Counter("bet", each, self.bets[each]))
            if each not in self.live:
                counters.append(Counter("folded", each, 1))
        return View(piles, counters)

    def scores(self) -> Sequence[int]:
        return [self.won.get(seat, 0) - chips for seat, chips in enumerate(self.spent())]

    def luck(self, chance: Chance) -> Sequence[float]:
        return luck_of(self.holes, self.board, self.stakes, self.dealings, chance)


def _board(cards: Cards, seats: int) -> tuple[Pile, Pile]:
    stock = Pile("stock", NOBODY, 52 - 2 * seats - len(cards))
    return Pile("pile", NOBODY, len(cards), cards), stock
