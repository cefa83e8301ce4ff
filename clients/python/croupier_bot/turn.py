"""One question to a bot."""

from collections import Counter
from collections.abc import Sequence

from croupier.v1 import referee_pb2 as pb
from croupier_bot.cards import DECK


class Turn:
    """Everything a seat knows, and its legal moves."""

    __slots__ = ("message", "moves", "welcome")

    def __init__(self, message: pb.Turn, welcome: pb.Welcome) -> None:
        self.message = message
        self.welcome = welcome
        """The rule options and time limits."""
        self.moves: Sequence[pb.Move] = message.moves
        """The legal moves, the most passive first."""

    @property
    def game(self) -> str:
        """The game's name, such as `thirteen`."""
        return self.message.game

    @property
    def table(self) -> str:
        """An opaque id for this seat in this match."""
        return self.message.table

    @property
    def seat(self) -> int:
        """Your seat, from 0."""
        return self.message.seat

    @property
    def seats(self) -> int:
        """How many seats the table has."""
        return self.message.seats

    @property
    def number(self) -> int:
        """The number of this game in its match, from 1."""
        return self.message.number

    @property
    def seed(self) -> int:
        """A random number for this turn. Use it, and your games can be repeated."""
        return self.message.seed

    @property
    def events(self) -> Sequence[pb.Event]:
        """The events of this game since your last turn."""
        return self.message.events

    @property
    def piles(self) -> Sequence[pb.Pile]:
        """Every pile of cards, each with a `name`, `owner`, `size` and the `cards` that you see."""
        return self.message.piles

    @property
    def hand(self) -> list[str]:
        """Your cards."""
        return self.cards("hand", self.seat)

    @property
    def pile(self) -> list[str]:
        """The cards on the table, such as the play to beat. Empty when you lead."""
        return self.cards("pile")

    @property
    def hand_sizes(self) -> list[int]:
        """How many cards each seat has."""
        sizes = [0] * self.seats
        for pile in self.piles:
            if pile.name in ("hand", "stack") and pile.owner >= 0:
                sizes[pile.owner] += pile.size
        return sizes

    @property
    def unseen(self) -> list[str]:
        """The cards that you cannot see in any pile."""
        deck = Counter(self.welcome.deck.cards if self.welcome.HasField("deck") else DECK)
        return list((deck - Counter(card for pile in self.piles for card in pile.cards)).elements())

    @property
    def partners(self) -> list[int]:
        """The other seats on your side. Other processes of this bot play them."""
        sides = self.message.sides
        return [s for s, side in enumerate(sides) if s != self.seat and side == sides[self.seat]]

    @property
    def time_left(self) -> float:
        """The seconds in your time bank for this match. With no bank it is infinite."""
        return self.message.time_left if self.message.HasField("time_left") else float("inf")

    @property
    def text(self) -> str:
        """All that you know, in a game that is played in words and has no piles."""
        return self.message.text

    def cards(self, name: str, owner: int | None = None) -> list[str]:
        """Return the visible cards of the first pile with this name, and this owner if one is
        given.
        """
        for pile in self.piles:
            if pile.name == name and owner in (None, pile.owner):
                return list(pile.cards)
        return []

    def counter(self, name: str, owner: int | None = None) -> int:
        """Return a counter's value, or 0 if there is none."""
        for counter in self.message.counters:
            if counter.name == name and owner in (None, counter.owner):
                return counter.value
        return 0

    def __repr__(self) -> str:
        moves = [move.text for move in self.moves]
        return f"Turn(seat={self.seat}, hand={self.hand}, pile={self.pile}, moves={moves})"
