"""Settling the debts of one game after the deal of the next."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from referee.game import Event, Move
from referee.games.thirteen.combinations import BIT, ORDER, cards_of


class Debt(NamedTuple):
    creditor: int
    debtors: tuple[int, ...]
    """Clockwise from the creditor's left."""


class Settlement:
    """Moves cards between `hands`, one debt at a time, in the order incurred."""

    def __init__(self, hands: list[int], debts: Iterable[Debt]) -> None:
        self._hands = hands
        self._debts = deque(debts)
        self.creditor = 0
        self.awaiting: deque[int] = deque()
        """Debtors who have paid and are still to be given a card back."""

    def copy_for(self, hands: list[int]) -> "Settlement":
        twin = Settlement(hands, self._debts)
        twin.creditor, twin.awaiting = self.creditor, self.awaiting.copy()
        return twin

    def collect(self) -> list[Event]:
        """Have the next debt's debtors pay their highest cards, once the last debt is done."""
        if self.awaiting or not self._debts:
            return []
        self.creditor, debtors = self._debts.popleft()
        self.awaiting.extend(debtors)
        return [
            self._hand_over("tribute", seat, self.creditor, self._highest(seat)) for seat in debtors
        ]

    def moves(self) -> list[Move]:
        held = cards_of(self._hands[self.creditor])
        return [Move(f"give {card}", (card,), "give") for card in held]

    def give(self, move: Move) -> list[Event]:
        given = self._hand_over("give", self.creditor, self.awaiting.popleft(), move.cards[0])
        return [given, *self.collect()]

    def _highest(self, seat: int) -> str:
        return ORDER[self._hands[seat].bit_length() - 1]

    def _hand_over(self, kind: str, giver: int, taker: int, card: str) -> Event:
        self._hands[giver] ^= BIT[card]
        self._hands[taker] ^= BIT[card]
        return Event(kind, giver, (card,), taker, seen_by=(giver, taker))
