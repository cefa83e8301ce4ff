"""Thirteen for points: what a hand costs at the end, and the hands that win at once."""

from collections import Counter
from typing import NamedTuple

from referee.cards import Cards
from referee.game import Rules
from referee.games.thirteen.combinations import RANKS

INSTANT_WIN = 13
"""What each other player pays for a hand that wins at once."""


class Penalties(NamedTuple):
    black_two: int
    red_two: int
    frozen: int

    @classmethod
    def of(cls, rules: Rules) -> "Penalties":
        return cls(*(int(rules[name]) for name in cls._fields))

    def cost(self, left: Cards, has_played: bool) -> int:
        """Return what a player pays for the cards that they are left with."""
        twos = (card for card in left if card[0] == "2")
        total = len(left) + sum(self.red_two if two[1] in "dh" else self.black_two for two in twos)
        return total if has_played else total * self.frozen

    @property
    def most(self) -> int:
        return (13 + 2 * self.black_two + 2 * self.red_two) * self.frozen


def wins_at_once(hand: Cards) -> str:
    """Return what makes this hand win at once, if anything does."""
    held = Counter(card[0] for card in hand)
    pairs = "".join("x" if held[rank] >= 2 else " " for rank in RANKS)
    reasons = {
        "all four 2s": held["2"] == 4,
        "every rank from 3 to A": all(held[rank] for rank in RANKS[:-1]),
        "five pairs in a row": "xxxxx" in pairs[:-1],
        "six pairs": pairs.count("x") >= 6,
    }
    return next((reason for reason, holds in reasons.items() if holds), "")
