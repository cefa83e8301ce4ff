"""Everything random in a tournament, derived from one secret by HMAC-SHA256.

Stored tournaments are verified against these derivations, so they can never change.
"""

import hashlib
import hmac
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, count, islice

from referee.cards import DECK, Cards


def derive(secret: bytes, label: str) -> bytes:
    return hmac.digest(secret, label.encode(), "sha256")


def commitment(secret: bytes) -> str:
    """Return the hash that is published before play, so that the secret cannot be changed
    afterwards.
    """
    return hashlib.sha256(secret).hexdigest()


def _bytes(secret: bytes, label: str) -> Iterator[int]:
    return chain.from_iterable(derive(secret, f"{label}/{counter}") for counter in count())


@lru_cache
def _draws(cards: int) -> list[tuple[int, int, int]]:
    """For each draw, return the cards left, the bytes that it takes, and the first value that is
    unfair.
    """
    widths = [(size, ((size - 1).bit_length() + 7) // 8) for size in range(cards, 1, -1)]
    return [(size, width, 256**width // size * size) for size, width in widths]


@lru_cache(maxsize=2048)
def shuffled(secret: bytes, label: str, cards: Cards = DECK) -> Cards:
    """Return the cards after a Fisher-Yates shuffle.

    Draws that would favour some cards are thrown away.

    A draw is as few bytes as can name every card that is left.
    """
    deck = list(cards)
    stream = _bytes(secret, label)
    for size, width, fair in _draws(len(deck)):
        draw = fair
        while draw >= fair:
            draw = next(stream) if width == 1 else int.from_bytes(islice(stream, width))
        pick = draw % size
        deck[size - 1], deck[pick] = deck[pick], deck[size - 1]
    return tuple(deck)
