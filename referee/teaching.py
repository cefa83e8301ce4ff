"""How a game is shown and taught to people. A game may inherit from `Teacher`, and need not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from referee.cards import Cards
from referee.game import Game, Move, RangedMove, Rules, Seen, View


class Face(NamedTuple):
    """How a card with a name of its own is drawn."""

    label: str = ""
    """The words on it. The default is its name."""
    colour: str = ""
    """The colour of its band, as CSS writes one, such as `green` or `#c5221f`."""


@dataclass(frozen=True)
class Look:
    """Hints for drawing the table."""

    tricks: bool = False
    """Whether each `play` event lays a card before its seat, until after a `trick` event."""
    chips: Sequence[str] = ()
    """Counters that are drawn as chips: in front of their seat, or else in the middle."""
    out: str = ""
    """A counter that greys its seat."""
    telling: Cards = ()
    """Of a seat's other piles, these cards are always shown."""
    recalled: Mapping[str, str] = field(default_factory=dict)
    """Kinds of event whose cards stay listed through the game, and a word for each.

    Such cards are also marked in the hand of the event's target.
    """
    stack: str = ""
    """A counter that is drawn as its seat's stack of chips."""
    button: str = ""
    """A counter that is drawn as the dealer's button."""
    total: str = ""
    """A counter that is not drawn, because the table shows the match's totals itself."""
    faces: Mapping[str, Face] = field(default_factory=dict)
    """A label and a colour for any of the game's own cards, by name."""


class Example(NamedTuple):
    """Drawn on a rules page: whether some cards may be played on others."""

    pile: Cards
    play: Cards
    allowed: bool
    why: str


class Teacher:
    """In a prompt or an objection, write cards as `Ts`. People see them as they are drawn."""

    look = Look()

    def explain(self, rules: Rules, seats: int) -> Sequence[str | Example]:
        """Return the rules in force, as paragraphs and examples.

        With none, `Game.guide` is shown.
        """
        return ()

    def goal(self, rules: Rules) -> str:
        """If the rules end a match, return a short sentence that says when, and who wins it."""
        return ""

    def unused_options(self, rules: Rules) -> Sequence[str]:
        """Return the options that make no difference under these rules, and so are not listed."""
        return ()

    def comment(self, rules: Rules, seen: Seen) -> str:
        """Return what a newcomer needs to be told of the last of these events, beyond its caption.

        The view is the one after the whole move. Write `seat N` for a player's name.
        """
        return ""

    def equity(self, view: View) -> Sequence[float] | None:
        """Return each seat's expected share of the pot, from a view with every hand in it.

        A replay charts this, in place of the chances that it would find by searching.
        """
        return None

    def label(self, view: View, seat: int, move: Move) -> str:
        """Return the words on a move's button.

        Those of a move with a range are followed by its amount.
        """
        return move.text[:1].upper() + move.text[1:]

    def amounts(self, view: View, seat: int, move: RangedMove) -> Mapping[str, int]:
        """Return the usual amounts for a move with a range, each with the words for its button."""
        return {}

    def phrases(self, view: View, seat: int, moves: Sequence[Move]) -> Mapping[str, Move]:
        """Return other words that a person or a language model may write for these legal moves.

        `N` stands for any whole number, which is the amount of a move with a range, as in `bet N`.
        A move's text, its cards, and its kind followed by its cards are always understood.
        """
        return {}

    def sorted_hand(self, cards: Cards) -> Cards:
        return cards

    def prompt(self, view: View, seat: int, moves: Sequence[Move]) -> str:
        """Return what the seat that is to move must do."""
        return "Your turn." if len(moves) > 1 else f"Your only move is {moves[0].text}."

    def objection(self, rules: Rules, view: View, seat: int, cards: Cards) -> str:
        """Return why these cards of the seat's are no legal move."""
        return "Those cards make no legal move."

    def at_once(self, view: View, seat: int) -> int:
        """Return how many one-card moves the seat makes in a row. A person picks them together."""
        return 1


def teacher_of(game: Game) -> Teacher:
    return game if isinstance(game, Teacher) else Teacher()


def cards_in(view: View, name: str, owner: int | None = None) -> Cards:
    return next((p.cards for p in view.piles if p.name == name and owner in (None, p.owner)), ())


def count_in(view: View, name: str, owner: int | None = None) -> int:
    return next((c.value for c in view.counters if c.name == name and owner in (None, c.owner)), 0)
