"""How good a hand is. A card's number is its place in the deck, and a lower rank is better."""

from collections.abc import Callable, Iterable

from phevaluator._pheval import evaluate_7cards

from referee.cards import DECK, Card

_NUMBER = {card: number for number, card in enumerate(DECK)}

rank_of: Callable[..., int] = evaluate_7cards
"""Returns the rank of the best five among seven card numbers."""


def numbers(cards: Iterable[Card]) -> list[int]:
    return [_NUMBER[card] for card in cards]
