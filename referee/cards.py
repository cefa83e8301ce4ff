"""Cards, written as a rank and a suit: `3s`, `Tc`, `2h`."""

from typing import TypeAlias

Card: TypeAlias = str
Cards: TypeAlias = tuple[Card, ...]
Hands: TypeAlias = tuple[Cards, ...]

RANKS = "23456789TJQKA"
SUITS = "scdh"

# Deals are permutations of this order, so stored tournaments depend on it.
DECK: Cards = tuple(rank + suit for rank in RANKS for suit in SUITS)

_AS_WRITTEN = {card: card for card in DECK}  # A million deals then share 52 strings.
# Phones add a variation selector after a suit symbol.
_SYMBOLS = str.maketrans("♠♣♦♥♤♧♢♡", SUITS * 2, "\ufe0e\ufe0f")


def parse_card(text: str) -> Card:
    """Read a card as a person types it: `10♥`, `TH` and `th` are all `Th`."""
    if card := _AS_WRITTEN.get(text):
        return card
    plain = text.strip().translate(_SYMBOLS)
    rank = plain[:-1].upper()
    card = ("T" if rank == "10" else rank) + plain[-1:].lower()
    if card not in _AS_WRITTEN:
        raise ValueError(
            f"{text[:20]!r} is not a card: write a rank ({' '.join(RANKS)}) "
            f"and a suit ({' '.join(SUITS)}), such as 3s or Th"
        )
    return _AS_WRITTEN[card]
