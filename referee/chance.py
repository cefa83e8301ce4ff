"""Chance in mid-game. Stored tournaments are verified against it, so it can never change.

Each card or outcome draws its own lot, from the event's key and its own name. So where play has
differed between two rotations, whatever is still common to both falls the same way.
"""

import hashlib
import math
import struct
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from referee.cards import Card, Cards
from referee.deals import derive

T = TypeVar("T", int, str)


class Chance:
    """One game's chance events. Each shuffle or pick is the next one."""

    def __init__(self, secret: bytes, label: str) -> None:
        self._secret, self._label = secret, label
        self.outcomes: list[str] = []
        """What each event gave, for the record."""

    def _key(self) -> bytes:
        return derive(self._secret, f"{self._label}/{len(self.outcomes)}")

    def shuffle(self, cards: Iterable[Card]) -> Cards:
        key, copies, lots = self._key(), Counter[Card](), []
        for card in cards:
            lots.append((hashlib.sha256(key + f"{card}/{copies[card]}".encode()).digest(), card))
            copies[card] += 1
        order = tuple(card for _, card in sorted(lots))
        self.outcomes.append(" ".join(order))
        return order

    def samples(self, name: str, items: Sequence[T]) -> Iterator[list[T]]:
        """Endless quick shuffles, for estimates. They are not events, and are not recorded."""
        for lots in map(struct.Struct(f">{len(items)}Q").unpack, self.lots(name, len(items))):
            yield [item for _, item in sorted(zip(lots, items, strict=True))]

    def lots(self, name: str, count: int) -> Iterator[bytes]:
        """Yield what `samples` sorts its items by: a big-endian number of 8 bytes for each."""
        stream = hashlib.shake_128(derive(self._secret, f"{self._label}/samples/{name}"))
        while True:
            stream.update(b".")
            yield stream.digest(8 * count)

    def pick(self, weights: Mapping[T, float]) -> T:
        """Pick one of the keys in proportion to its weight, as the winner of a race of
        exponentials.
        """
        key = self._key()

        def time(outcome: T) -> float:
            lot = int.from_bytes(hashlib.sha256(key + str(outcome).encode()).digest()[:6])
            return -math.log((lot + 0.5) / 2**48) / weights[outcome]

        picked = min((outcome for outcome, weight in weights.items() if weight > 0), key=time)
        self.outcomes.append(str(picked))
        return picked
