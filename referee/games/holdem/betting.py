"""The chips and the order of play in one hand. Every corner is settled as PokerKit settles it.

Betting does not depend on the cards. So every hand in which the same moves have been made shares
one `Betting`, and each common line of play is worked out only once.
"""

from collections.abc import Sequence
from functools import lru_cache
from operator import sub
from typing import NamedTuple

from referee.game import NOBODY, Event, Move, RangedMove
from referee.games.holdem.stakes import Stakes

FOLD, CHECK, CALL = (Move(text, (), text) for text in ("fold", "check", "call"))
BOARD = (0, 3, 4, 5)
"""How many of its cards are out on each street."""
RIVER = 3


def move_of(kind: str, amount: int) -> Move:
    return RangedMove(kind, 0, 0, (), kind).at(amount) if kind == "raise" else Move(kind, (), kind)


class Dealing(NamedTuple):
    """The table when some cards were dealt."""

    board: int
    """How many of its cards were then out."""
    live: Sequence[int]
    spent: Sequence[int]


class Betting:
    """One moment of a hand. It is shared, so nothing may change it once it has been made."""

    to_move: int
    moves: Sequence[Move]
    turned_up: tuple[slice | None, ...]
    """The cards that follow `events`, in order: parts of the board, and None for the hands."""

    def __init__(self, stakes: Stakes, first: int) -> None:
        """Post the antes and the blinds. `first` is the seat on the button's left."""
        seats = len(stakes.stacks)
        self.stakes = stakes
        self.order = tuple((first + step) % seats for step in range(seats))
        """The seats in order, from the button's left round to the button."""
        self.live = self.order
        self.stacks = [stack - stakes.ante for stack in stakes.stacks]
        self.bets = [0] * seats
        """What each seat has bet in this round."""
        self.street = 0
        self.shown = False
        """Whether the hands that are still in are face up."""
        self.events = [Event("ante", s, value=stakes.ante) for s in self.order if stakes.ante]
        """What led here from the moment before."""
        small, big = self.order[::-1] if seats == 2 else self.order[:2]
        for seat, blind in ((small, stakes.small_blind), (big, stakes.big_blind)):
            self.events.append(Event("blind", seat, value=self._put_in(seat, blind)))
        self.dealings: tuple[Dealing, ...] = ()
        self._begin_round()
        self._move_on()

    @lru_cache(maxsize=4096)  # noqa: B019 (keeping these alive is the point)
    def after(self, move: Move) -> "Betting":
        """Return the moment that follows a move."""
        following = object.__new__(Betting)
        following.__dict__ = self.__dict__.copy()
        following.stacks, following.bets = self.stacks.copy(), self.bets.copy()
        following._play(move)
        return following

    def spent(self) -> list[int]:
        return list(map(sub, self.stakes.stacks, self.stacks))

    def _put_in(self, seat: int, total: int) -> int:
        """Raise the seat's bet towards `total`, as far as its stack goes, and return the chips
        added.
        """
        added = min(total - self.bets[seat], self.stacks[seat])
        self.bets[seat] += added
        self.stacks[seat] -= added
        return added

    def _able_after(self, seat: int) -> list[int]:
        """Return the seats that can still bet, from this one's left round to itself."""
        place = self.order.index(seat) + 1
        circle = self.order[place:] + self.order[:place]
        return [each for each in circle if self.stacks[each] and each in self.live]

    def _begin_round(self) -> None:
        bets = self.bets
        self.dealings += (Dealing(BOARD[self.street], self.live, self.spent()),)
        self._raises = self._full_raise = self._short_raises = 0
        self._acted: tuple[int, ...] = ()  # Since the last full raise.
        self._waiting: list[int] = []
        if not self.shown:
            at_stake = sorted([bets[seat] + self.stacks[seat] for seat in self.live])[-2]
            last = max(reversed(self.order), key=bets.__getitem__)
            waiting = [seat for seat in self._able_after(last) if bets[seat] < at_stake]
            if len(waiting) != 1 or bets[waiting[0]] != max(bets):
                self._waiting = waiting

    def _legal_moves(self) -> Sequence[Move]:
        seat, top, stakes = self.to_move, max(self.bets), self.stakes
        owed, all_in = top - self.bets[seat], self.bets[seat] + self.stacks[seat]
        moves = (FOLD, CALL) if owed else (CHECK,)
        reopened = owed >= self._full_raise and not (self._short_raises and seat in self._acted)
        if all_in > top and reopened and self._raises != stakes.most_raises(self.street):
            for rival in self.live:
                if rival != seat and self.bets[rival] + self.stacks[rival] > top:
                    least = min(top + max(self._full_raise, stakes.bet(self.street)), all_in)
                    most = least if stakes.limit else all_in
                    return (*moves, RangedMove("raise", least, most, (), "raise"))
        return moves

    def _play(self, move: Move) -> None:
        seat, top = self.to_move, max(self.bets)
        self._waiting = self._waiting[1:]
        self._acted += (seat,)
        if move.kind == "raise":
            self._raise(seat, move.amount, move.amount - top)
            self.events = [Event("raise", seat, value=move.amount)]
        elif move.kind == "call":
            self.events = [Event("call", seat, value=self._put_in(seat, top))]
        else:
            self.events = [Event(move.kind, seat)]
            if move.kind == "fold":
                self.live = tuple([each for each in self.live if each != seat])
        self._move_on()

    def _raise(self, seat: int, to: int, by: int) -> None:
        """Raise the bet.

        An all-in for less than a full raise reopens nothing, until several add up to one.
        """
        self._put_in(seat, to)
        self._waiting = [each for each in self._able_after(seat) if each != seat]
        self._raises += 1
        if by >= self._full_raise:
            self._full_raise, self._acted = by, (seat,)
        self._short_raises = 0 if self.stacks[seat] else self._short_raises + by
        if self._short_raises >= self._full_raise:
            self._short_raises = 0

    def _move_on(self) -> None:
        """Go on to the next seat that is to move, through any streets on which nobody can."""
        self.turned_up = ()
        while len(self.live) > 1:
            if self._waiting:
                self.to_move = self._waiting[0]
                self.moves = self._legal_moves()
                return
            self.bets = [0] * len(self.bets)
            if not self.shown and (self.street == RIVER or len(self._able_after(self.live[0])) < 2):
                self.shown = True
                self.turned_up += (None,)
            if self.street == RIVER:
                break
            self.street += 1
            self.turned_up += (slice(BOARD[self.street - 1], BOARD[self.street]),)
            self._begin_round()
        self.to_move, self.moves, self.bets = NOBODY, (), [0] * len(self.bets)


@lru_cache(maxsize=256)
def after_blinds(stakes: Stakes, first: int) -> Betting:
    return Betting(stakes, first)
