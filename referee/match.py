"""A series of games with the same seats, with forfeits. No I/O.

Every call into a state goes through here, so that whatever it does wrong becomes a `GameError`.
"""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cache

from referee.cards import Hands
from referee.chance import Chance
from referee.errors import ANYTHING, GameError, Misdeal, blame, blaming
from referee.game import CHANCE, NOBODY, Event, Move, RangedMove, State, View, check_cards
from referee.ruleset import Ruleset

MAX_SCORE = 1e15
BENCHED = "it was benched for earlier faults"


@dataclass(frozen=True)
class Fault:
    seat: int
    kind: str
    move: int
    """How many moves had been played. From here on the referee played for the seat's side."""
    detail: str = field(default="", compare=False)
    """For the bot's author alone: it can quote the bot's output."""

    @property
    def from_bench(self) -> bool:
        return self.detail == BENCHED


@cache
def _movers(seats: int) -> dict[int, int]:
    """It turns whatever equals a seat, or `NOBODY`, into that plain number."""
    return {seat: seat for seat in range(NOBODY, seats)}


class Match:
    """The game in progress, and what it has recorded so far."""

    state: State
    to_move: int

    def __init__(self, ruleset: Ruleset, hands: Hands, secret: bytes = b"", deal: str = "") -> None:
        """Chance in mid-game follows from the secret and the label of the match's deals."""
        self.ruleset, self.game, self.seats = ruleset, ruleset.game, ruleset.seats
        self._secret, self._deal = secret, deal
        self._movers = _movers(self.seats)
        self.number = 0
        self.deal(hands)

    def deal(self, hands: Hands) -> None:
        """Start the next game."""
        previous = self.state if self.number else None
        with blaming(self.game.name):
            state = self.game.start(hands, self.ruleset.rules, previous)
        self._begin(self.number + 1, hands, state)

    def skip_to(self, number: int, hands: Hands) -> bool:
        """Start a later game, if the rules can do that without the games before it."""
        with blaming(self.game.name):
            state = self.game.start_numbered(hands, self.ruleset.rules, number)
        if state:
            self._begin(number, hands, state)
        return state is not None

    def _begin(self, number: int, hands: Hands, state: State) -> None:
        self.number, self.hands, self.state = number, hands, state
        self.chance = Chance(self._secret, f"chance/{self._deal}/{self.number}")
        self.movers: list[int] = []
        self.moves: list[str] = []
        self.faults: list[Fault] = []
        self.forfeited: set[int] = set()
        """The seats for which the referee plays."""
        try:
            self.events: list[Event] = list(state.opening)
            self.to_move = self._mover()
        except ANYTHING as error:
            raise self.blame(error) from None

    def blame(self, error: BaseException) -> GameError:
        return blame(self.game.name, error)

    def _mover(self) -> int:
        """Once chance has had its turns."""
        for _ in range(self.game.max_moves):
            if (seat := self.state.to_move) in self._movers:
                return self._movers[seat]
            if seat != CHANCE:
                raise Misdeal(f"`to_move` is {seat!r}, which is no seat")
            self.events += self.state.let_chance(self.chance)
        raise Misdeal(f"it was still chance's turn after {self.game.max_moves:,} events, its cap")

    def legal_moves(self) -> Sequence[Move]:
        try:
            if not (moves := self.state.moves()):
                raise Misdeal(f"seat {self.to_move} is to move, but has no legal move")
        except ANYTHING as error:
            raise self.blame(error) from None
        return moves

    def play(self, move: Move) -> None:
        try:
            if type(move) is RangedMove:
                move = settled(move)
            self.movers.append(self.to_move)
            self.moves.append(move.text)
            self.events += self.state.play(move)
            seat = self._movers.get(self.state.to_move)
            self.to_move = self._mover() if seat is None else seat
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

    def text(self, seat: int) -> str:
        with blaming(self.game.name):
            return str(self.state.text(seat)) if self.ruleset.features.text else ""

    def find(self, text: str) -> Move | None:
        """The legal move that is recorded as this text."""
        try:
            return self.state.legal(text) or find(self.legal_moves(), text)
        except ANYTHING as error:
            raise self.blame(error) from None

    def forfeit(self, kind: str, detail: str = "") -> None:
        """Charge a fault to the seat that is to move."""
        self.faults.append(Fault(self.to_move, kind, len(self.moves), detail))
        self.forfeited.update(self.ruleset.partners[self.to_move])

    def passive_move(self) -> Move:
        return settled(self.legal_moves()[0])

    def stand_in(self) -> None:
        """Play for a seat that has forfeited."""
        self.play(self.passive_move())

    def places(self) -> tuple[int, ...]:
        try:
            given = list(self.state.places())
            if len(given) != self.seats or not set(given) <= set(range(1, self.seats + 1)):
                wanted = f"one for each of {self.seats} seats, from 1 to {self.seats}"
                raise Misdeal(f"its places are {given!r:.100}, and there must be {wanted}")
            self._check_partners("places", given)
        except ANYTHING as error:
            raise self.blame(error) from None
        if not (self.forfeited or self.ruleset.features.sides):
            return tuple(map(int, given))
        return by_side(given, self.ruleset.sides, self.forfeited)

    def scores(self) -> tuple[float, ...] | None:
        """A forfeit scores the worst that the game allows, and nobody else gains by it."""
        if not self.ruleset.features.scoring:
            return None
        worst = self.ruleset.worst
        with blaming(self.game.name):
            found = self.state.scores()
            given = [] if found is None else list(map(float, found))
            if len(given) != self.seats or not all(abs(score) < MAX_SCORE for score in given):
                wanted = f"a number below {MAX_SCORE:.0e} for each of {self.seats} seats"
                raise Misdeal(f"its scores are {found!r:.100}, and there must be {wanted}")
            if any(score < least for score, least in zip(given, worst, strict=True)):
                raise Misdeal(f"its scores are {found!r:.100}, so a forfeit is not the worst")
            self._check_partners("scores", given)
        charged = [worst[s] if s in self.forfeited else given[s] for s in range(self.seats)]
        return tuple(int(score) if score == math.floor(score) else score for score in charged)

    def luck(self) -> tuple[float, ...] | None:
        """A forfeit leaves it as it is: nothing that a bot does afterwards may change it."""
        scoring = self.ruleset.features.scoring
        if not (scoring and scoring.luck):
            return None
        with blaming(self.game.name):
            given = tuple(map(float, self.state.luck(self.chance)))
            if len(given) != self.seats or not all(abs(luck) < MAX_SCORE for luck in given):
                raise Misdeal(f"its luck is {given!r:.100}, and not a number for each seat")
            self._check_partners("luck", given)
        return given

    def _check_partners(self, what: str, given: Sequence[float]) -> None:
        if self.ruleset.features.sides and any(
            given[seat] != given[side[0]] for seat, side in enumerate(self.ruleset.partners)
        ):
            raise Misdeal(f"its {what} are {given!r:.100}, but partners must have the same")

    def ends_match(self) -> bool:
        """Of the finished game. It follows the play, and not a forfeit."""
        if not self.ruleset.features.ends_matches:
            return False
        with blaming(self.game.name):
            return bool(self.state.ends_match())


def settled(move: Move) -> Move:
    """Where an amount is needed and none was chosen, it is the least."""
    return move.at(move.least) if type(move) is RangedMove else move


def find(moves: Sequence[Move], text: str) -> Move | None:
    for move in moves:
        if not isinstance(move, RangedMove):
            if move.text == text:
                return move
        elif found := re.fullmatch(rf"{re.escape(move.text)} (0|[1-9][0-9]{{0,9}})", text):
            return move.at(int(found[1])) if move.least <= int(found[1]) <= move.most else None
    return None


def list_moves(moves: Sequence[Move], most: int = 12) -> str:
    """The first few moves on one line, for a message."""
    texts = [
        f"{move.text} {move.least} to {move.most}" if isinstance(move, RangedMove) else move.text
        for move in moves[:most]
    ]
    more = f" and {len(moves) - most:,} more" if len(moves) > most else ""
    return ", ".join(texts) + more


def by_side(
    places: Sequence[int], sides: Sequence[int], forfeited: Collection[int]
) -> tuple[int, ...]:
    """1 plus the sides that did better. Those that forfeited all take the last place."""
    kept = {sides[seat]: place for seat, place in enumerate(places) if seat not in forfeited}
    return tuple(
        max(sides) + 1 if seat in forfeited else 1 + sum(other < place for other in kept.values())
        for seat, place in enumerate(places)
    )
