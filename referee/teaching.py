"""How a game is shown and taught to people. A game may inherit from `Teacher`, and need not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from referee.cards import Cards
from referee.game import Game, Move, Rules, View


@dataclass(frozen=True)
class Look:
    """Hints for drawing the table."""

    tricks: bool = False
    """Whether each `play` event lays a card before its seat, until after a `trick` event."""
    chips: Sequence[str] = ()
    """Counters that are drawn as chips."""
    out: str = ""
    """A counter that greys its seat."""
    telling: Cards = ()
    """Of a seat's other piles, these cards are always shown."""
    recalled: Mapping[str, str] = field(default_factory=dict)
    """Kinds of event whose cards stay listed through the game, and a word for each."""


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
        """The rules in force, as paragraphs and examples. With none, `Game.guide` is shown."""
        return ()

    def sorted_hand(self, cards: Cards) -> Cards:
        return cards

    def prompt(self, view: View, seat: int, moves: Sequence[Move]) -> str:
        """What the seat that is to move must do."""
        return "Your turn." if len(moves) > 1 else f"Your only move is {moves[0].text}."

    def objection(self, rules: Rules, view: View, seat: int, cards: Cards) -> str:
        """Why these cards of the seat's are no legal move."""
        return "Those cards make no legal move."

    def at_once(self, view: View, seat: int) -> int:
        """How many one-card moves the seat makes in a row. A person picks them together."""
        return 1


def teacher_of(game: Game) -> Teacher:
    return game if isinstance(game, Teacher) else Teacher()


def cards_in(view: View, name: str, owner: int | None = None) -> Cards:
    return next((p.cards for p in view.piles if p.name == name and owner in (None, p.owner)), ())


def count_in(view: View, name: str, owner: int | None = None) -> int:
    return next((c.value for c in view.counters if c.name == name and owner in (None, c.owner)), 0)
