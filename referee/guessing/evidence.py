"""What one seat has seen of one game, and how far something else is from that."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from referee.game import HIDDEN, Event, Move, Pile, View

_WORD = re.compile(r"\w+|[^\w\s]")


class Sight(NamedTuple):
    """What a seat was shown at one of its turns."""

    events: int
    """How many events it had heard of by then."""
    piles: tuple[Pile, ...]
    counters: tuple[object, ...]
    moves: tuple[Move, ...]
    text: str

    @classmethod
    def of(
        cls, events: int, view: View, moves: Sequence[Move], text: str, ignored: Container[str]
    ) -> "Sight":
        """The counters that are `ignored` come from earlier games, which no world has."""
        piles = tuple(
            p if type(p.cards) is tuple else p._replace(cards=tuple(p.cards)) for p in view.piles
        )
        counters = tuple(each for each in view.counters if each.name not in ignored)
        return cls(events, piles, counters, tuple(moves), text)

    def symbols(self) -> list[str]:
        """Return its cards, in order. In a game of words, its moves' kinds stand for cards."""
        cards = [card for pile in self.piles for card in pile.cards]
        return cards if self.piles else [move.kind for move in self.moves]

    def words(self) -> list[str]:
        return _WORD.findall(self.text)

    def parts(self) -> Counter[object]:
        """Return its smallest parts. Two sights are alike as far as they share those."""
        words, cards = self.words(), self.symbols()
        lines = self.text.splitlines()
        in_lines = [
            (number, piece)
            for number, line in enumerate(lines)
            for piece in (*line.split(), *2 * line.replace(" ", ""))  # `AKQ` may be three cards.
        ]
        return Counter(
            [*self.piles, *self.counters, *self.moves, *cards, *pairwise(words), *in_lines]
        )


@dataclass
class Evidence:
    seat: int
    events: list[Event] = field(default_factory=list)
    """Hidden cards are `HIDDEN` in them."""
    sights: list[Sight] = field(default_factory=list)
    has_every_turn: bool = True

    def last_seen(self) -> dict[str, int]:
        """Return how many events there had been when each card was last in sight."""
        seen = {card: sight.events for sight in self.sights for card in sight.symbols()}
        for count, event in enumerate(self.events, 1):
            seen |= {card: max(count, seen.get(card, 0)) for card in event.cards}
        return seen


def as_heard(event: Event, seat: int) -> Event:
    cards = tuple(event.cards_for(seat)) or (HIDDEN,) * len(event.cards)
    return Event(event.kind, event.seat, cards, event.target, event.value)


def surplus(these: Iterable[str], those: Iterable[str]) -> list[str]:
    """Return what the first have that the others lack."""
    return list((Counter(these) - Counter(those)).elements())
