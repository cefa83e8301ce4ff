"""One question to a bot."""

from collections import Counter
from collections.abc import Sequence

from croupier.v1 import referee_pb2 as pb
from croupier_bot.answers import Choice, find_answer
from croupier_bot.cards import DECK


class Turn:
    """Everything a seat knows, and its legal moves."""

    __slots__ = ("message", "moves", "noted", "welcome")

    def __init__(self, message: pb.Turn, welcome: pb.Welcome) -> None:
        self.message = message
        self.welcome = welcome
        """The rule options and time limits."""
        self.moves: Sequence[pb.Move] = message.moves
        """The legal moves, the most passive first."""
        self.noted = ""
        """What `note` has been given."""

    @property
    def game(self) -> str:
        """The game's name, as `croupier games` lists it."""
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
        """All that you know, in words, if `run` was given `text=True` or the game has no piles."""
        return self.message.text

    @property
    def refusal(self) -> str:
        """If this turn is being asked again, why your last answer was illegal."""
        return self.message.refusal

    def find(self, choice: Choice) -> pb.Move | None:
        """Return the legal move with this text, or that any other choice means, or else None."""
        found = find_answer(choice, self.moves)
        return self.moves[found[0]] if found else None

    def note(self, text: object) -> None:
        """Keep some text with the move that you choose, such as the reasons for it."""
        self.noted = str(text)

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


def new_turn(hand: str, pile: str, *moves: str) -> Turn:
    """Build a turn for a unit test, for seat 0 of two.

    Spaces separate the cards. Write a move that has a range as `raise 200..1000`.
    """
    held, top = hand.split(), pile.split()
    piles = [
        pb.Pile(name="hand", owner=0, size=len(held), cards=held),
        pb.Pile(name="hand", owner=1, size=len(held)),
        pb.Pile(name="pile", owner=-1, size=len(top), cards=top),
    ]
    return Turn(pb.Turn(seats=2, number=1, piles=piles, moves=map(_new_move, moves)), pb.Welcome())


def _new_move(text: str) -> pb.Move:
    words, span = text.split(), None
    if ".." in words[-1]:
        least, most = map(int, words.pop().split(".."))
        span = pb.Range(least=least, most=most)
    cards, kind = [word for word in words if word in DECK], "play" if words[0] in DECK else words[0]
    return pb.Move(text=" ".join(words), cards=cards, kind=kind, range=span)
