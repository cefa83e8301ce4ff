"""A series of games with the same seats, with forfeits. No I/O.

Every call into a game goes through here, so that whatever it does wrong becomes a `GameError`.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from referee.cards import Hands
from referee.errors import ANYTHING, GameError, Misdeal, blame, blaming
from referee.game import NOBODY, Event, Game, Move, Rules, State, View, check_cards

BENCHED = "it was benched for earlier faults"


@dataclass(frozen=True)
class Fault:
    seat: int
    kind: str
    move: int
    """How many moves had been played. From here on the referee played for the seat."""
    detail: str = field(default="", compare=False)
    """For the bot's author alone: it can quote the bot's output."""

    @property
    def from_bench(self) -> bool:
        return self.detail == BENCHED


class Match:
    """The game in progress, and what it has recorded so far."""

    state: State
    to_move: int

    def __init__(self, game: Game, rules: Rules, hands: Hands) -> None:
        self.game = game
        self._rules = rules
        self.seats = len(hands) - game.stocks
        self._movers = {seat: seat for seat in range(NOBODY, self.seats)}
        self.number = 0
        self.deal(hands)

    def deal(self, hands: Hands) -> None:
        """Start the next game."""
        try:
            self.state = self.game.start(hands, self._rules, self.state if self.number else None)
            self.events: list[Event] = list(self.state.opening)
            self.to_move = self._mover()
        except ANYTHING as error:
            raise self.blame(error) from None
        self.number += 1
        self.hands = hands
        self.movers: list[int] = []
        self.moves: list[str] = []
        self.faults: dict[int, Fault] = {}

    def blame(self, error: BaseException) -> GameError:
        return blame(self.game.name, error)

    def _mover(self) -> int:
        try:
            return self._movers[self.state.to_move]
        except KeyError:
            raise Misdeal(f"`to_move` is {self.state.to_move!r}, which is no seat") from None

    def legal_moves(self) -> Sequence[Move]:
        try:
            if not (moves := self.state.moves()):
                raise Misdeal(f"seat {self.to_move} is to move, but has no legal move")
        except ANYTHING as error:
            raise self.blame(error) from None
        return moves

    def play(self, move: Move) -> None:
        try:
            self.movers.append(self.to_move)
            self.moves.append(move.text)
            self.events += self.state.play(move)
            self.to_move = self._mover()
            if len(self.moves) >= self.game.max_moves and self.to_move != NOBODY:
                raise Misdeal(f"a game was not over after {len(self.moves):,} moves, its cap")
        except ANYTHING as error:
            raise self.blame(error) from None

    def view(self, seat: int) -> View:
        try:
            view = self.state.view(seat)
            for pile in view.piles:
                check_cards(pile.cards)
        except ANYTHING as error:
            raise self.blame(error) from None
        return view

    def find(self, text: str) -> Move | None:
        """The legal move with this text."""
        return next((move for move in self.legal_moves() if move.text == text), None)

    def forfeit(self, kind: str, detail: str = "") -> None:
        """Charge a fault to the seat that is to move."""
        self.faults[self.to_move] = Fault(self.to_move, kind, len(self.moves), detail)

    def stand_in(self) -> None:
        """Play the most passive move for a seat that has forfeited."""
        self.play(self.legal_moves()[0])

    def places(self) -> tuple[int, ...]:
        try:
            given = list(self.state.places())
            if len(given) != self.seats or not set(given) <= set(range(1, self.seats + 1)):
                wanted = f"one for each of {self.seats} seats, from 1 to {self.seats}"
                raise Misdeal(f"its places are {given!r:.100}, and there must be {wanted}")
        except ANYTHING as error:
            raise self.blame(error) from None
        return after_forfeits(list(map(int, given)), self.faults)


def dealt(game: Game, deck: Sequence[str], seats: int) -> Hands:
    """What the game deals from this deck."""
    with blaming(game.name):
        hands = tuple(map(tuple, game.deal(tuple(deck), seats)))
        if len(hands) != seats + game.stocks:
            raise Misdeal(f"it dealt {len(hands)} lists of cards, and not {seats + game.stocks}")
        for hand in hands:
            check_cards(hand)
    return hands


def after_forfeits(places: Sequence[int], forfeited: Collection[int]) -> tuple[int, ...]:
    """Forfeited seats all take the last place, and the others keep their order."""
    if not forfeited:
        return tuple(places)
    kept = [place for seat, place in enumerate(places) if seat not in forfeited]
    return tuple(
        len(places) if seat in forfeited else 1 + sum(other < place for other in kept)
        for seat, place in enumerate(places)
    )
