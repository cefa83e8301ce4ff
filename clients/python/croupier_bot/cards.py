"""Helpers for cards, which are strings such as `3s` and `Th`."""

from collections.abc import Iterable

SUITS = "scdh"
THIRTEEN = "3456789TJQKA2"
"""Ranks from low to high in Thirteen. This is the default order."""
ACE_HIGH = "23456789TJQKA"
"""Ranks from low to high in Hearts, Spades and poker."""

DECK = tuple(rank + suit for rank in THIRTEEN for suit in SUITS)


def rank(card: str) -> str:
    """Return a card's rank, such as `T` for `Th`."""
    return card[0]


def suit(card: str) -> str:
    """Return a card's suit, such as `h` for `Th`."""
    return card[1]


def strength(card: str, ranks: str = THIRTEEN) -> int:
    """Return 0 for the lowest card, up to 51 for the highest. Suits break ties."""
    return 4 * ranks.index(card[0]) + SUITS.index(card[1])


def by_rank(cards: Iterable[str], ranks: str = THIRTEEN) -> dict[str, list[str]]:
    """Return the cards of each rank, weakest first."""
    groups: dict[str, list[str]] = {}
    for card in sorted(cards, key=lambda card: strength(card, ranks)):
        groups.setdefault(card[0], []).append(card)
    return groups


def pretty(cards: Iterable[str]) -> str:
    """Return cards as people write them: `10♠ 2♥`."""
    return " ".join(card[0].replace("T", "10") + "♠♣♦♥"[SUITS.index(card[1])] for card in cards)
